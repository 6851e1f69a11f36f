from arbigent_dsl.plan.variables import needed, unbound, unbound_anywhere
from tests.dsl.projects import plan_of

PLAN = plan_of(r"""
    settings:
      variables: {email: "{{unique}}@{{domain}}"}
      web: {baseUrl: "https://{{host}}"}
    scenarios:
      - id: parent
        steps:
          - goal: Sign up as {{email}}, not \{{escaped}}
          - expect: visible "{{early}}"
          - capture: {early: url, order: url}
        finally:
          - goal: Cancel {{order}} and {{refund}}
      - id: child
        dependency: parent
        steps:
          - maestro: [{inputText: "{{order}} {{coupon}} {{local}}"}]
            env: {local: "{{source}}"}
            when: url contains "{{baseUrl}}"
            capture: {refund: output.refund}
""")


def test_a_chain_needs_what_it_reads_before_capturing_it():
    assert set(needed(PLAN, "child")) == {"email", "unique", "domain", "early", "coupon", "source", "baseUrl", "host"}
    assert needed(PLAN, "child")["domain"].line == 8


def test_finally_needs_what_only_a_dependant_would_capture():
    assert set(unbound(PLAN, "parent")) == {"domain", "early", "refund"}


def test_a_given_variable_needs_nothing_that_its_default_reads():
    assert set(unbound(PLAN, "child", {"email", "baseUrl", "early"})) == {"coupon", "source"}


def test_a_base_url_that_reads_its_own_variable_leaves_it_to_be_given():
    plan = plan_of("settings: {web: {baseUrl: '{{baseUrl}}'}}\nscenarios: [{id: a, goal: 'Open {{baseUrl}}'}]")
    assert set(unbound(plan, "a")) == {"baseUrl"}


def test_a_capture_binds_a_name_for_dependants_and_not_for_their_siblings():
    assert unbound_anywhere(PLAN, {"baseUrl"}) == {"domain", "early", "refund", "coupon", "source"}
    plan = plan_of("""
        scenarios:
          - {id: before, goal: "Use {{a}}"}
          - {id: parent, steps: [{capture: {a: url, b: url, c: url}}]}
          - {id: child, dependency: parent, goal: "Use {{b}}"}
          - {id: other, dependency: parent, steps: [{capture: {b: url}}]}
          - {id: after, goal: "Use {{c}}"}
    """)
    assert unbound_anywhere(plan) == {"a", "c"}
