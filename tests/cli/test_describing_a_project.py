import json

import pytest
from jsonschema.validators import validator_for


def test_scenarios_with_their_last_goal_or_step(cli, shop, folder):
    assert cli("scenarios", "--log-level", "debug").out.splitlines() == [
        "- signed-in: Sign in as {{user}}",
        "- buy: Buy the blue mug",
        "- search: Search for mugs",
        '- help: Expect visible "Help"',
    ]
    assert list(folder.iterdir()) == [shop]


def test_a_long_goal_is_cut_to_one_line(cli, write):
    write("arbigent.yaml", json.dumps({"scenarios": [{"id": "a", "goal": "word\n" * 50}]}))
    assert cli("scenarios").out == "- a: " + "word " * 16 + "...\n"


def test_tags_are_sorted(cli, shop):
    assert cli("tags").out == "- cart\n- slow\n- smoke\n"


def test_the_graph_in_both_languages(cli, shop):
    assert cli("graph").out.startswith("graph LR\n")
    assert cli("graph", "--format", "dot").out.startswith("digraph plan {\n")


def test_the_schema_is_one_that_editors_can_use(cli):
    schema = json.loads(cli("schema").out)
    validator_for(schema).check_schema(schema)
    assert "scenarios" in schema["properties"]
    assert "'project'" in cli("schema", "projekt", code=2).err


def test_instructions_follow_the_chain_and_keep_secrets(cli, write):
    write(
        "arbigent.yaml",
        """\
settings:
  variables: {user: alice}
  secrets: {password: SHOP_PASSWORD}
  prompt: {appUiStructure: Home has a cart}
scenarios:
  - id: signed-in
    noteForHumans: The account is shared
    initializationMethods: [{type: LaunchApp, packageName: com.shop}]
    goal: Sign in as {{user}} with {{password}}
    imageAssertions: [{assertionPrompt: A greeting shows}]
    finally: [{goal: Sign out}]
  - id: buy
    dependency: signed-in
    steps:
      - goal: "Buy {{item_name}}, the <b>*best*</b> one"
        when: visible "Shop"
        expect: visible "Thanks"
""",
    )
    expected = """\
# buy

Form factor: touch or pointer.

## Values

- `{{user}}`: `alice`
- `{{password}}`: a secret, from the environment variable `SHOP_PASSWORD`
- `{{item_name}}`: not set; choose a value

## signed-in

Note: The account is shared

1. Launch com.shop

2. Sign in as {{user}} with {{password}}

   Check by eye: A greeting shows

## buy

3. Only if `visible "Shop"`:

   Buy {{item_name}}, the \\<b>\\*best\\*\\</b> one

   Check: `visible "Thanks"`

## Afterwards, whatever happened

4. Sign out
"""
    assert cli("instruction", "--scenario-ids", "buy").out == expected
    assert "Home has a cart" in cli("instruction", "--scenario-ids=buy", "--include-app-ui-structure").out


def test_instructions_show_a_flow_and_need_a_known_scenario(cli, shop):
    assert "openLink" in cli("instruction", "--scenario-ids", "buy").out
    assert "--scenario-ids" in cli("instruction", code=2).err
    assert 'did you mean "buy"?' in cli("instruction", "--scenario-ids", "by", code=2).err


@pytest.mark.parametrize(
    "command",
    [
        "graph",
        "graph --format dot",
        "scenarios",
        "routes list",
        "run --dry-run --maestro-engine builtin",
        "instruction --scenario-ids a",
    ],
)
def test_a_secret_that_is_spelled_out_is_not_shown(cli, write, command):
    write("login.yaml", "appId: shop\nenv: {PIN: 'hunter*1'}\n---\n- inputText: ${PIN}\n")
    write(
        "arbigent.yaml",
        """
reusableScenarios:
  - id: login
    inputs: {password: {}}
    steps:
      - {maestro: login.yaml, env: {API_KEY: hunter_2_}}
      - maestro: [{inputText: "{{inputs.password}}"}]
      - goal: Sign in with {{inputs.password}}
scenarios: [{id: a, uses: login, with: {password: "hunter<3>"}}]
""",
    )
    shown = cli(*command.split()).output
    assert "Sign in with {{password}}" in shown
    assert "hunter" not in shown
