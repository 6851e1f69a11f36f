import pytest

from arbigent_dsl.plan.variables import written_secrets
from arbigent_dsl.project.settings import is_secret_name
from tests.dsl.projects import plan_of, round_trip, steps_of

SECRET = """password MAESTRO_E2E_API_KEY apiKey APIKEY x-api-key PRIVATE_KEY privatekey MAESTRO_PRIVATE
    WALLET_MNEMONIC NSEC PKEY_1 seedPhrase DB_PASS passphrase pin userPin pwd awsAccessKey credentials"""
PUBLIC = "keyboard key sortKey monkey hotkey boardingPass passenger shipping mapPin isPrivate privacy insecure PWD"


def test_a_name_is_secret_by_its_whole_words():
    assert [name for name in (SECRET + " " + PUBLIC).split() if is_secret_name(name)] == SECRET.split()


def test_every_secret_that_is_spelled_out_is_found_under_a_name_of_its_own():
    project = """
        settings: {secrets: {password: SHOP_PASSWORD}}
        reusableScenarios:
          - id: login
            inputs: {password: {default: from-default}, user: {}}
            goal: Sign in with {{inputs.password}}
        scenarios:
          - {uses: login}
          - {uses: login, with: {password: from-with, user: alice}}
          - {uses: login, with: {password: "{{password}}"}}
          - steps: [{maestro: flow.yaml, env: {apiKey: from-step, again_token: from-with}}]
    """
    flow = """
        appId: shop
        env: {PASSWORD: from-header, TOKEN: "${TOKEN || 'from-fallback'}", SHOW_PASSWORD: true, TOKENS: 5, USER: bob}
        ---
        - runFlow: {commands: [back], env: {PIN: 4711, SECRET: "${output.secret}"}}
        - launchApp: {arguments: {authKey: from-argument}}
    """
    secrets = written_secrets(round_trip(plan_of(project, {"flow.yaml": flow})))
    assert {secrets.pop("password-2"), secrets.pop("password-3")} == {"from-default", "from-with"}
    assert secrets == {
        "apiKey": "from-step",
        "PASSWORD": "from-header",
        "TOKEN": "from-fallback",
        "PIN": "4711",
        "authKey": "from-argument",
    }


def goal_given(name, value):
    return steps_of(
        plan_of(f"""
            reusableScenarios: [{{id: r, inputs: {{{name}: {{}}}}, goal: "Enter {{{{inputs.{name}}}}}"}}]
            scenarios: [{{id: s, uses: r, with: {{{name}: "{value}"}}}}]
        """)
    )[0]


@pytest.mark.parametrize(("value", "key"), [("{{key}}", "enter-key-ca3c5701"), ("sk-live-1", "enter-7d59d31e")])
def test_a_route_keeps_the_hash_that_it_was_stored_under_and_its_name_shows_no_secret(value, key):
    assert goal_given("api_key", value).key == key


def test_a_secret_that_is_passed_on_under_another_name_is_in_no_breadcrumb_or_route_name():
    plan = plan_of("""
        reusableScenarios:
          - {id: type, inputs: {text: {}}, goal: "Type {{inputs.text}}"}
          - {id: login, inputs: {password: {}}, uses: type, with: {text: "{{inputs.password}}"}}
        scenarios: [{id: s, uses: login, with: {password: hunter2}}]
    """)
    (goal,) = steps_of(plan)
    assert (goal.breadcrumb, goal.key[:-9]) == ("s › login (password=***) › type (text=***)", "type")
