"""A slip that would remove or weaken a check is an error. What is not ambiguous is accepted, with no warning."""

import pytest

from tests.dsl.projects import compiled, messages, plan_of, round_trip, steps_of

SCENARIO = "scenarios: [{id: a, goal: Go}]\n"


def flow(commands):
    return compiled("flows: f.yaml", {"f.yaml": f"appId: a.b\n---\n{commands}"})


def errors(result):
    return [each.message for each in result.errors]


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("expcet", 'scenarios: [{id: a, goal: Go, expcet: visible "A"}]'),
        ("step", "scenarios: [{id: a, goal: Go, step: []}]"),
        ("depends_on", "scenarios: [{id: a, goal: Go, depends_on: b}]"),
        ("verify", "scenarios: [{id: a, steps: [{goal: Go, verify: b}]}]"),
        ("baseURL", SCENARIO + "settings: {web: {baseURL: 'http://a'}}"),
        ("includes", SCENARIO + "includes: [more.yaml]"),
        ("Flows", SCENARIO + "Flows: [e2e]"),
        ("reusable", SCENARIO + "reusable: []"),
        ("os", SCENARIO + "os: web"),
        ("expect", SCENARIO + 'expect: visible "A"'),
    ],
)
def test_an_unknown_key_is_an_error(key, text):
    assert errors(compiled(text)) == [f'unknown key "{key}"']


@pytest.mark.parametrize("key", ["name", "aiModel", "aiOptions", "version", "definitions"])
def test_a_top_level_key_of_arbigents_or_like_none_of_ours_is_only_a_warning(key):
    result = compiled(f"{SCENARIO}{key}: 1")
    assert result.plan and messages(result) == [f'unknown key "{key}" is ignored']


def test_keys_that_start_with_x_are_the_users_anywhere():
    project = """
        settings: {x-a: 1, web: {x-b: 1}, aiOptions: {x-c: 1}}
        flows: [{path: f.yaml, x-d: 1}]
        scenarios:
          - {id: a, x-owner: qa, steps: [{goal: Go, x-e: [1], initializationMethods: [{type: Back, x-f: 1}]}]}
    """
    assert compiled(project, {"f.yaml": "appId: a\nx-g: 1\n---\n- back"}).diagnostics == ()


@pytest.mark.parametrize(
    ("commands", "said"),
    [
        ("- assertTrue: 1 > 2", "cannot fail"),
        ("- assertTrue: output.ok", "cannot fail"),
        ("- assertTrue: {condition: '${output.total} == 2'}", "cannot fail"),
        ("- assertTrue: ${a} > ${b}", "cannot fail"),
        ("- assertVisible: Order #42", 'ends before this "#"'),
        ("- assertNotVisible:\n    text: Order #42", 'ends before this "#"'),
        ("- assertVisible:\n    text: Pay\n    id: #pay", 'ends before this "#"'),
        ("- assertVisible:\n    text:", "matches any element"),
        ("- assertVisible: {label: Paid}", "matches any element"),
        ("- assertNotVisible: No", 'reads No as "false"'),
        ("- assertVisible: A\n  assertVisible: B", "appears twice"),
        ("- back\n---\n- assertVisible: A", "does not read past"),
        ("[]", "nothing can fail"),
    ],
)
def test_a_flows_check_that_cannot_fail_or_never_runs_is_an_error(commands, said):
    (message,) = errors(flow(commands))
    assert said in message


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ('goal: |\n    Pay\n    expect: visible "Paid"', "part of the text above it"),
        ('goal: >\n    Pay\n    expect:\n      - visible "Paid"', "part of the text above it"),
        ("goal: Pay\n  expect:", '"expect" has no value'),
        ("goal: Pay\n  expect: #paid", '"expect" has no value'),
        ("maestro: [back]\n  expect:", '"expect" cannot go with'),
        ("assert: Order #42 is paid", 'ends before this "#"'),
        ("maestro: []", "nothing can fail"),
    ],
)
def test_a_steps_check_that_is_lost_is_an_error(step, said):
    (message,) = errors(compiled(f"scenarios:\n- steps:\n  - {step.replace(chr(10), chr(10) + '  ')}\n"))
    assert said in message


def test_a_check_on_an_input_that_has_no_value_is_an_error():
    result = compiled("""
        reusableScenarios: [{id: gone, inputs: {item: {}}, expect: 'not visible "{{inputs.item}}"'}]
        scenarios: [{uses: gone}]
    """)
    assert [each.rule for each in result.errors] == ["inputs"]


@pytest.mark.parametrize(
    "commands",
    [
        "- assertTrue: ${1 > output.n}\n- assertTrue: false",
        "- assertVisible: Order # 42 is below\n- back #leave\n- tapOn: {point: '1,2'}",
        "- assertVisible:\n    text: Paid\n    label: Ticket #42",
        "- tapOn: {id: a, id: a}\n- runFlow: {commands: []}",
    ],
)
def test_what_changes_nothing_in_a_flow_draws_no_warning(commands):
    assert flow(commands).diagnostics == ()


def test_a_name_that_is_cut_short_draws_a_warning_only_where_it_is_data():
    result = compiled("""
        settings:
          variables:
            name: Order #42
        scenarios:
          - steps:
              - name: Ticket #42
                expect: visible "Paid" #43
    """)
    assert [each.position.line for each in result.diagnostics] == [4]
    assert round_trip(result.plan).warnings == result.warnings


def test_a_choice_may_be_in_any_letter_case():
    plan = plan_of("""
        settings: {os: Web, maestro: {engine: BUILTIN}, deviceFormFactor: {type: TV}, aiOptions: {imageDetail: Low}}
        scenarios:
          - os: [iOS, Android]
            tags: smoke, fast
            initializationMethods: [{type: launchApp, packageName: a, launchArguments: {n: {type: int, value: 1}}}]
            steps: [{maestro: [{setAirplaneMode: Enabled}, {action: Back}]}, {goal: Look, type: execution}, {goal: Go}]
    """)
    (scenario,), (flow,), settings = plan.scenarios.values(), plan.flows.flows.values(), plan.settings
    launch, _, look, go = steps_of(plan)
    assert (settings.platform, settings.maestro.engine, settings.ai_options.image_detail) == ("web", "builtin", "low")
    assert (scenario.platforms, scenario.tags) == (("ios", "android"), ("smoke", "fast"))
    assert (launch.operation, launch.arguments, look.kind, go.tv) == ("launch_app", {"n": 1}, "assert", True)
    assert flow.commands[0].options == {"value": "enabled"}
    assert flow.text.endswith('- setAirplaneMode: "enabled"\n- action: "back"\n')


@pytest.mark.parametrize(
    ("step", "refused"),
    [
        ("""{expect: 'not sent POST "/a"'}""", True),
        ("""{goal: Pay, expect: 'status(POST "/a") == 201'}""", True),
        ("""{capture: {sent: 'body(POST "/a")'}}""", True),
        ("""{goal: Pay, when: 'downloaded "a.csv"'}""", True),
        ("{uses: saved}", True),
        ("""{uses: saved, when: 'platform == "web"'}""", False),
        ("""{expect: 'platform != "web" or sent POST "/a"'}""", False),
    ],
)
@pytest.mark.parametrize("platforms", ["[android, ios]", "[ios, web]"])
def test_a_check_on_requests_or_downloads_is_an_error_where_only_a_phone_runs_it(step, refused, platforms):
    result = compiled(f"""
        reusableScenarios: [{{id: saved, expect: 'downloaded "a.csv"'}}]
        scenarios:
          - {{id: parent, os: {platforms}, goal: Open}}
          - {{id: child, dependency: parent, steps: [{step}]}}
    """)
    assert ["seen only on the web" in message for message in errors(result)] == [True] * (
        refused and "web" not in platforms
    )


def test_a_platform_in_a_check_may_be_in_any_letter_case():
    loose, exact = steps_of(
        plan_of("""scenarios: [{steps: [{expect: platform != "iOS"}, {expect: platform != "ios"}]}]""")
    )
    assert loose.checks == exact.checks
