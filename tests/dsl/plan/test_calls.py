from arbigent_dsl.language.parsing import parse_check
from arbigent_dsl.language.templates import Template
from tests.dsl.projects import plan_of, steps_of

LIBRARY = """
reusableScenarios:
  - id: login
    inputs: {user: {default: guest}, password: {default: "{{password}}"}}
    goal: Sign in as {{inputs.user}} with {{inputs.password}}
    maxStep: 4
    expect: visible /Hello {{inputs.user}}/
  - id: visit
    inputs: {who: {required: true}}
    steps:
      - {uses: login, with: {user: "dr. {{inputs.who}}"}}
      - {snapshot: home, timeoutMs: 7}
"""


def calling(steps):
    return steps_of(plan_of(f"{LIBRARY}scenarios: [{{id: s, steps: {steps}}}]"))


def keys(steps):
    return [node.key for node in calling(steps) if node.kind == "goal"]


def test_calls_nest_and_pass_inputs_down():
    goal, _ = calling("[{uses: visit, with: {who: '{{name}}'}}]")
    assert goal.title == "Sign in as dr. {{name}} with {{password}}"
    assert goal.goal.names == ("name", "password")
    assert goal.breadcrumb == "s › visit (who={{name}}) › login (user=dr. {{name}}, password={{password}})"
    assert goal.max_step == 4


def test_an_input_is_data_in_a_check():
    (goal,) = calling("[{uses: login, with: {user: 'a/ or visible /.*'}}]")
    (check,) = goal.expect
    assert check.selector.text.source == Template.of(r"Hello a/\ or\ visible\ /\.\*")


def test_an_input_is_data_in_a_flow():
    plan = plan_of("""
        fixedScenarios:
          - {id: f, yamlText: "appId: a\\n---\\n- inputText: {{inputs.text}}"}
        reusableScenarios:
          - {id: r, inputs: {text: }, initializationMethods: [{type: MaestroYaml, scenarioId: f}]}
        scenarios:
          - steps: [{uses: r, with: {text: "x\\n- clearState"}}, {uses: r, with: {text: y}}]
    """)
    flows = [plan.flows.flows[node.flow] for node in steps_of(plan)]
    assert [[each.options["text"] for each in flow.commands] for flow in flows] == [["x\n- clearState"], ["y"]]
    assert len(plan.flows.flows) == 2


def test_an_empty_input_is_a_value_and_an_unbound_one_stays_as_written():
    plan = plan_of("""
        reusableScenarios: [{id: r, inputs: {a: , b: }, goal: "<{{inputs.a}}><{{inputs.b}}>"}]
        scenarios: [{uses: r, with: {a: ""}}]
    """)
    assert steps_of(plan)[0].goal == Template.of("<><{{inputs.b}}>")


def test_a_calls_when_and_time_limit_reach_all_of_its_steps():
    goal, snapshot, other = calling("""[
        {uses: visit, with: {who: a}, when: visible "Login", timeoutMs: 50},
        {expect: visible "Home", when: visible "Login"}]""")
    assert goal.guards == snapshot.guards != other.guards
    assert goal.guards[0].check == parse_check('visible "Login"')
    assert (goal.timeout_ms, snapshot.timeout_ms) == (50, 7)


def test_a_goals_when_covers_its_initialization():
    method, goal = calling("[{goal: Go, when: visible 'a', initializationMethods: [{type: Back}]}]")
    assert method.guards == goal.guards != ()


def test_a_calls_name_shows():
    single, first, _ = calling("[{uses: login, name: Enter}, {uses: visit, with: {who: a}, name: Tour}]")
    assert (single.title, first.breadcrumb.split(" › ")[1]) == ("Enter", "Tour (who=a)")


def test_a_literal_secret_is_in_no_breadcrumb_or_key():
    (goal,) = calling("[{uses: login, with: {password: hunter2}}]")
    assert "hunter2" not in goal.breadcrumb + goal.key
    assert [goal.key] == keys("[{uses: login, with: {password: rotated}}]")


def test_a_goals_key_is_fixed_for_ever():
    assert keys("[{goal: Put it in the cart}]") == ["put-it-in-the-cart-ce2bd220"]


def test_a_key_survives_other_steps_options_and_reflowing():
    assert keys('[{goal: Other}, {goal: "Pay  the\\nbill ", maxStep: 3}]')[1:] == keys("[{goal: Pay the bill}]")


def test_words_inputs_and_repeats_each_give_another_key():
    found = keys("[{goal: 支払う}, {goal: 戻る}, {goal: 戻る}, {uses: login}, {uses: login, with: {user: b}}]")
    assert len(set(found)) == 5


def test_repeated_snapshots_get_pictures_of_their_own():
    nodes = calling("[{snapshot: home-2}, {snapshot: Home}, {uses: visit, with: {who: a}}]")
    assert [node.picture for node in nodes if node.kind == "snapshot"] == ["home-2", "Home", "home-2-2"]
