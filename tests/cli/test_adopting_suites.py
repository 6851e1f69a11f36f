"""`init` on the layouts that Maestro's users have, and `run` on their command lines."""

import re
import shutil
from pathlib import Path

import pytest

from arbigent.engine.loading import compile_afresh
from tests.dsl.maestro.reading import copy_of_corpus

APP = "appId: com.shop\n---\n- launchApp\n"
WEB = "url: http://shop/\n---\n- launchApp\n"


def tagged(*tags):
    return f"tags: [{', '.join(tags)}]\n{APP}"


@pytest.fixture
def adopt(cli, write):
    def run(files, *flags):
        for name, text in files.items():
            write(name, text)
        run.said = cli("init", *flags).output
        cli("compile", "--strict")
        cli("run", "--dry-run", "--maestro-engine", "builtin")
        plan = compile_afresh(Path("arbigent.yaml")).plan
        run.settings = plan.settings
        return {name: "+".join(scenario.platforms) for name, scenario in plan.scenarios.items()}

    return run


def test_flows_are_found_wherever_they_are_and_other_yaml_is_not(adopt):
    flows = {"e2e/a.yaml": APP, "e2e/cart [new]/b.yml": APP, "apps/shop/.maestro/c.yaml": APP, "top.yaml": APP}
    others = {
        "pubspec.yaml": "name: shop",
        "e2e/compose.yaml": "url: http://db\n",
        "server/config.yaml": "theme: dark",
        "node_modules/lib/e2e/d.yaml": APP,
        ".github/workflows/ci.yml": "on: [",
    }
    assert sorted(adopt(flows | others)) == ["apps/shop/.maestro/c", "e2e/a", "e2e/cart [new]/b", "top"]


def test_flows_that_others_call_are_left_out_and_a_new_flow_is_taken_in(adopt, write):
    files = {"e2e/buy.yaml": f"{APP}- runFlow: login.yaml\n- retry: {{file: parts/pay.yaml}}", "e2e/login.yaml": APP}
    assert list(adopt(files | {"e2e/parts/pay.yaml": APP, "e2e/helpers/unused.yaml": APP})) == ["e2e/buy"]
    assert "Left out 2 flows that other flows call." in adopt.said and "1 flow in a folder of helpers" in adopt.said
    write("e2e/new.yaml", APP)
    assert list(compile_afresh(Path("arbigent.yaml")).plan.scenarios) == ["e2e/buy", "e2e/new"]


def test_a_configuration_further_down_chooses_its_flows(adopt):
    files = {
        "qa/ui/config.yaml": "flows: ['tests/**']\nexcludeTags: [wip]",
        "qa/ui/tests/cart/a.yaml": APP,
        "qa/ui/tests/ios/b.yaml": APP,
        "qa/ui/tests/ios/c.yaml": tagged("wip"),
        "qa/ui/drafts/d.yaml": APP,
        "smoke/config.yml": "excludeTags: [wip]",
        "smoke/deep/e.yaml": APP,
        "smoke/deep/f.yaml": tagged("wip"),
    }
    assert adopt(files) == {
        "qa/ui/tests/cart/a": "android+ios",
        "qa/ui/tests/ios/b": "ios",
        "smoke/deep/e": "android+ios",
    }


@pytest.mark.parametrize(
    ("files", "platform"),
    [
        ({"e2e/a.yaml": WEB, "e2e/b.yaml": WEB, "e2e/c.yaml": APP}, "web"),
        ({"e2e/a.yaml": "appId: https://shop/\n---\n- launchApp"}, "web"),
        ({"e2e/a.yaml": WEB, "e2e/b.yaml": APP, "e2e/c.yaml": tagged("ios-only")}, "android"),
        ({"e2e/ios/a.yaml": APP}, "ios"),
        ({"e2e/a.yaml": APP, "Shop.xcodeproj/project.pbxproj": ""}, "ios"),
        ({"e2e/a.yaml": APP, "ios/Shop.xcodeproj/project.pbxproj": "", "android/build.gradle": ""}, "android"),
    ],
)
def test_the_platform_comes_from_the_flows(adopt, files, platform):
    adopt(files)
    assert adopt.settings.platform == platform


@pytest.mark.parametrize("broken", [f"{APP}- tapOnn: Go", "appId: com.shop\n- launchApp", "- tapOn: Go"])
def test_a_flow_with_errors_is_shown_and_left_out_so_that_the_rest_can_run(adopt, broken):
    assert list(adopt({"e2e/a.yaml": APP, "e2e/b.yaml": broken})) == ["e2e/a"]
    assert re.search(r"e2e/b.yaml:\d:\d: error", adopt.said) and "left out 1 flow with errors: e2e/b.yaml" in adopt.said
    assert "- e2e/b.yaml    # has errors" in Path("arbigent.yaml").read_text()


def test_the_app_that_is_given_is_the_one_that_the_flows_expect(adopt):
    adopt({"e2e/a.yaml": "appId: ${APP_ID}\n---\n- launchApp"}, "--app-id", "com.shop")
    assert adopt.settings.variables["APP_ID"].render({}) == "com.shop"


@pytest.fixture(scope="module")
def third_party(tmp_path_factory):
    return copy_of_corpus(tmp_path_factory.mktemp("corpus")) / "third-party"


SUITES = {
    "duckduckgo-android": 38,
    "react-native-enriched": 45,
    "react-native-pager-view": 10,
    "react-navigation": 39,
    "rocketchat": 29,
    "stripe-react-native": 60,
}


@pytest.mark.parametrize("place", [".", ".maestro", "example/e2e"])
@pytest.mark.parametrize(("suite", "count"), SUITES.items())
def test_every_third_party_suite_is_adopted_unedited(cli, folder, third_party, suite, count, place):
    assert {each.name for each in third_party.iterdir()} == SUITES.keys()
    shutil.copytree(third_party / suite, folder / place, dirs_exist_ok=True)
    assert f"Adopted {count} flows" in cli("init").out
    assert f"{count} scenarios" in cli("compile").out
    dry = cli("run", "--dry-run", "--maestro-engine", "builtin", "-e", "APP_ID=com.example")
    assert "On android" in dry.out and "has no value" not in dry.err


def test_files_and_folders_run_with_no_project(asked, write):
    Path("arbigent.yaml").unlink()
    for name, text in {"e2e/a.yaml": WEB, "e2e/b.yaml": WEB, "e2e/config.yaml": "", "e2e/deep/c.yaml": WEB}.items():
        write(name, text)
    call = asked("run", "e2e/deep/c.yaml", "e2e", "e2e/a.yaml", "e2e/config.yaml")
    assert (call.selected.ids, call.project.plan.settings.platform) == (("e2e/deep/c", "e2e/a", "e2e/b"), "web")
    assert not Path(".arbigent").exists() and not Path("arbigent.yaml").exists()


def test_with_a_project_they_get_its_settings_and_take_the_place_of_its_scenarios(asked, write):
    write("a.yaml", APP)
    write("b.yaml", APP)
    write("arbigent.yaml", "settings: {os: ios}\nflows: {path: a.yaml, os: android}\nscenarios: [{goal: Go}]")
    plan = asked("run", ".").project.plan
    assert {name: each.platforms for name, each in plan.scenarios.items()} == {
        "a": ("android",),
        "b": ("android", "ios"),
    }
    assert plan.settings.platform == "ios" and len(asked("run").selected.ids) == 2


def test_maestros_flags_are_taken(asked, write):
    for name, text in {"a": tagged("smoke"), "b": tagged("smoke", "slow"), "c": APP}.items():
        write(f"e2e/{name}.yaml", text)
    write("ci.yaml", "excludeTags: [slow]")
    write(".arbigent/settings.yml", "variables: {A: setting, C: kept}")
    call = asked("run", "-e", 'A=x, y="z"', "--env=B=", "--include-tags=smoke", "--exclude-tags=absent", "e2e")
    assert (call.selected.ids, call.options.variables) == (("e2e/a", "e2e/b"), {"A": 'x, y="z"', "B": "", "C": "kept"})
    assert asked("run", "--config", "ci.yaml", "e2e").selected.ids == ("e2e/a", "e2e/c")
    write("arbigent.yaml", "flows: e2e")
    assert asked("run", "--config", "ci.yaml").selected.ids == ("e2e/a", "e2e/c")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["e2e/logn.yaml"], 'did you mean "login.yaml"'),
        (["arbigent.yaml"], "--project-file"),
        (["e2e/login.yaml", "--config", "absent.yaml"], '"absent.yaml" does not exist'),
        (["e2e", "--plan", "plan.json"], "--plan cannot be used"),
        (["e2e", "-e", "hunter2"], "not NAME=value"),
    ],
)
def test_a_bad_path_or_flag_is_refused(cli, shop, write, arguments, said):
    write("e2e/login.yaml", APP)
    refusal = cli("run", *arguments, code=2).err
    assert said in refusal and "hunter2" not in refusal


@pytest.mark.parametrize(("platform", "skipped"), [("web", "app"), ("android", "web")])
def test_a_flow_for_another_platform_is_skipped_and_reported(cli, write, platform, skipped):
    write("e2e/app.yaml", APP)
    write("e2e/web.yaml", WEB)
    out = cli("run", "e2e", "--os", platform, "--dry-run", "--maestro-engine", "builtin").out
    assert f"e2e/{skipped}: skipped, as it is only for" in out and out.count("[builtin]") == 1


@pytest.mark.parametrize(
    ("flow", "unset"),
    [
        ("appId: ${APP}\n---\n- launchApp", True),
        ("url: https://${APP}/\n---\n- launchApp", True),
        ("appId: ${APP}\nenv: {APP: '${APP}'}\n---\n- launchApp", True),
        ("appId: a\n---\n- clearState: ${APP}", True),
        ("appId: a\n---\n- runFlow: sub.yaml", True),
        ("appId: a\n---\n- runFlow: {file: sub.yaml, env: {APP: com.shop}}", False),
        ("appId: a\n---\n- runFlow: {file: sub.yaml, when: {platform: iOS}}", False),
        ("appId: ${APP}\nenv: {APP: com.shop}\n---\n- launchApp", False),
        ("appId: ${APP || 'com.shop'}\n---\n- launchApp", False),
        ("appId: ${APP}\n---\n- evalScript: ${APP = 'com.shop'}\n- launchApp", False),
    ],
)
def test_an_app_that_nothing_names_stops_the_run_before_a_device_starts(cli, write, flow, unset):
    write("flow.yaml", flow)
    write("sub.yaml", "appId: ${APP}\n---\n- launchApp")
    dry = "run", "flow.yaml", "--dry-run", "--maestro-engine", "builtin"
    assert ('"APP" has no value' in cli(*dry).err) == unset
    assert cli(*dry, "-e", "APP=com.shop").err == ""
    if unset:
        assert '"APP" has no value' in cli("run", "flow.yaml", code=2).err


def test_an_app_that_is_empty_or_missing_from_the_environment_stops_the_run(cli, write, monkeypatch):
    write("given.yaml", "appId: ${APP}\n---\n- launchApp")
    assert '"APP" is empty' in cli("run", "given.yaml", "-e", "APP=", code=2).err
    write("inherited.yaml", "appId: ${MAESTRO_APP}\n---\n- launchApp")
    assert '"MAESTRO_APP" has no value' in cli("run", "inherited.yaml", code=2).err
    monkeypatch.setenv("MAESTRO_APP", "com.shop")
    assert cli("run", "inherited.yaml", "--dry-run", "--maestro-engine", "builtin").err == ""


def test_a_dry_run_counts_the_flows_whose_ai_commands_need_the_model(cli, write):
    write("e2e/plain.yaml", APP)
    write("e2e/asks.yaml", f"{APP}- runFlow: parts/ask.yaml")
    write("e2e/on-ios.yaml", f"{APP}- runFlow: {{file: parts/ask.yaml, when: {{platform: iOS}}}}")
    write("e2e/parts/ask.yaml", f"{APP}- assertWithAI: The cart is empty")
    out = cli("run", "e2e", "--dry-run", "--maestro-engine", "builtin").out
    assert "Run e2e/asks.yaml  [builtin, needs the model]" in out and "On android, 1 step will need the model." in out
