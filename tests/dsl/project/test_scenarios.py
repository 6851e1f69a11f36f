import pytest

from arbigent_dsl.compiler import compile_project
from arbigent_dsl.language.parsing import parse_selector
from arbigent_dsl.language.templates import Template, parse_template
from arbigent_dsl.project.settings import AiOptions, McpServer, Prices, Server
from tests.dsl.projects import SAMPLE, compiled, plan_of, steps_of

FLOW = "appId: a\ntags: [{}]\n---\n- back"


@pytest.fixture(scope="module")
def sample():
    result = compile_project(SAMPLE)
    assert result.diagnostics == ()
    return result.plan


def test_every_kind_of_step_becomes_its_node(sample):
    nodes = steps_of(sample, "signed-in") + steps_of(sample, "buy-a-mug")
    assert [(node.kind, node.title) for node in nodes] == [
        ("maestro", "Run flows/login.yaml"),
        ("check", 'Expect visible "Welcome, {{user}}"'),
        ("maestro", 'Run tapOn "Accept"'),
        ("maestro", "Run Search"),
        ("goal", "Open the blue mug among the mugs"),
        ("goal", "Fill the cart"),
        ("goal", "Pay with the visa card"),
        ("capture", "Capture order"),
        ("assert", "Assert: The receipt lists order {{order}} for {{email}}"),
        ("snapshot", "Snapshot receipt"),
    ]
    login, check, *_, capture, judged, snapshot = nodes
    assert (login.env["USER"], login.captures) == (parse_template("{{user}}"), {"account": "output.user.id"})
    assert (check.timeout_ms, capture.captures[0].regex, judged.statements[0].required_score) == (2000, r"\d+", 90)
    assert (snapshot.tolerance, snapshot.masks) == (0.5, (parse_selector('id "order-no"'),))
    assert str(snapshot.position) == "arbigent.yaml:83:9"


def test_every_initialization_method_becomes_its_node(sample):
    *methods, goal = steps_of(sample, "010")
    assert [node.title for node in methods] == [
        "Clear the data of com.example.shop",
        "Launch com.example.shop",
        "Open shop://home",
        "Press Back 2 times",
        "Wait 100 ms",
        "Reconnect to the device",
    ]
    assert methods[1].arguments == {"user": parse_template("{{user}}"), "level": 3, "debug": True}
    assert (goal.kind, goal.replay, goal.max_looks) == ("assert", False, 10)
    assert [each.text for each in goal.statements] == [Template.of("The home screen shows")]


def test_settings_reach_the_plan(sample):
    settings = sample.settings
    assert (settings.platform, settings.timeout_ms, settings.web.viewport) == ("web", 5000, (1024, 768))
    assert (settings.web.server, settings.ios.server) == (Server("npm start", None, 30000), Server("./start-wda"))
    assert (settings.prices, settings.secrets) == (Prices(2.5, 10, 0.5, "EUR"), {"password": "SHOP_PASSWORD"})
    assert settings.mcp_servers == (McpServer("mail", "mailbox", ("--quiet",)),)
    assert [each.max_retry for each in sample.scenarios.values()] == [1, 1, 1, 0]


def test_options_merge_from_settings_to_scenario_to_step():
    first, second = steps_of(
        plan_of("""
            settings:
              deviceFormFactor: Tv
              additionalActions: [ClickWithText]
              aiOptions: {temperature: 1, imageDetail: low, extraBody: {a: "1", b: {c: no}}}
              mcpJson: '{"mcpServers": {"on": {"command": "x"}, "off": {"url": "y", "enabled": false}}}'
            scenarios:
              - maxStep: 5
                aiOptions: {temperature: 0, extraBody: {b: [true, null, 1.5]}}
                steps:
                  - goal: First
                  - goal: Second
                    maxStep: 2
                    deviceFormFactor: {type: Mobile}
                    additionalActions: [ClickAtCoordinates, ClickWithText]
                    mcpOptions: {mcpServerOptions: [{name: "off", enabled: true}]}
        """)
    )
    assert first.ai_options == AiOptions(0, "low", extra_body={"a": 1, "b": [True, None, 1.5]}) == second.ai_options
    assert (first.max_step, first.tv, first.mcp_servers) == (5, True, ("on",))
    assert (second.max_step, second.tv, second.mcp_servers) == (2, False, ("on", "off"))
    assert second.additional_actions == ("ClickWithText", "ClickAtCoordinates")


def test_the_older_initialization_applies_only_without_the_newer():
    plan = plan_of("""
        scenarios:
          - {id: old, goal: Go, initializeMethods: {type: Back}, initializationMethods: []}
          - {id: both, goal: Go, initializeMethods: {type: Back}, initializationMethods: [{type: Noop}]}
          - {id: cleanup, goal: Go, cleanupData: {type: Cleanup, packageName: a}}
    """)
    assert [[node.title for node in steps_of(plan, name)] for name in plan.scenarios] == [
        ["Press Back 3 times", "Go"],
        ["Go"],
        ["Go"],
    ]


def test_expect_without_a_goal_is_a_final_check():
    plan = plan_of("scenarios: [{steps: [{goal: Go}], expect: visible 'Done'}]")
    assert [node.kind for node in steps_of(plan)] == ["goal", "check"]


@pytest.mark.parametrize(
    ("strategy", "used"),
    [
        ("{}", True),
        ("{aiDecisionCacheStrategy: {type: Disabled}}", False),
        ("{aiDecisionCacheStrategy: {type: Disabled}, replayWithFallback: true}", True),
    ],
)
def test_only_an_explicitly_disabled_cache_turns_routes_off(strategy, used):
    assert plan_of(f"scenarios: []\nsettings: {{cacheStrategy: {strategy}}}").settings.use_routes is used


def test_a_scenario_without_an_id_keeps_the_one_it_gets():
    alone = list(plan_of("scenarios: [{goal: Sign in}, {steps: [{expect: visible 'a'}]}]").scenarios)
    moved = plan_of("scenarios: [{goal: Other}, {goal: Sign in, maxStep: 3}, {steps: [{expect: visible 'a'}]}]")
    assert alone == list(moved.scenarios)[1:]
    assert alone[0].startswith("sign-in-")
    assert len(plan_of("scenarios: [{goal: Same}, {goal: Same}]").scenarios) == 2


def test_included_files_come_first_once_and_resolve_their_own_paths():
    plan = plan_of(
        "scenarios: [{id: own, goal: Go, dependency: b}]\ninclude: [parts/*.yaml, '*.yaml']",
        {
            "parts/a.yaml": "include: b.yaml\nscenarios: [{id: a, steps: [{maestro: flows/x.yaml}]}]",
            "parts/b.yaml": "scenarios: [{id: b, goal: Go}]",
            "parts/flows/x.yaml": FLOW.format(""),
            "side.yaml": "include: parts/b.yaml",
        },
    )
    assert list(plan.scenarios) == ["b", "a", "own"]
    assert steps_of(plan, "a")[0].flow == "parts/flows/x.yaml"


def test_adopted_flows_keep_their_tags_and_get_no_retries():
    plan = plan_of("flows: [e2e/**/*.yaml]", {"e2e/shop/pay.v2.yaml": FLOW.format("smoke")})
    assert [(each.id, each.tags, each.max_retry) for each in plan.scenarios.values()] == [
        ("e2e/shop/pay.v2", ("smoke",), 0)
    ]


def test_one_suite_serves_two_platforms():
    result = compiled(
        """
        flows:
          - {path: "e2e/*.yaml", os: android, excludeTags: ios-only}
          - {path: "e2e/*.yaml", os: ios, excludeTags: android-only}
        """,
        {f"e2e/{name}.yaml": FLOW.format(name) for name in ("android-only", "both", "ios-only")},
    )
    assert {each.id: each.platforms for each in result.plan.scenarios.values()} == {
        "e2e/android-only": ("android",),
        "e2e/both": ("android", "ios"),
        "e2e/ios-only": ("ios",),
    }
