from pathlib import Path

import pytest

from arbigent.drivers.options import DeviceOptions
from arbigent.engine.options import RunOptions
from arbigent.models.options import ModelOptions
from arbigent.reports.standard import ReportOptions


def test_without_flags_the_engine_gets_its_own_defaults(asked):
    call = asked("run")
    assert (call.options, call.reports) == (RunOptions(), ReportOptions())


def test_every_flag_reaches_its_option(asked):
    call = asked(
        *"""run --os WEB --variables a=1,b=2 --variables b=3 --results-dir out --working-directory work --path /opt/bin
        --routes frozen --routes-dir staging --update-snapshots --maestro-engine builtin --workers 3 --fail-fast
        --fail-on-heal --fail-on-flaky --scenario-timeout 2m --grace-period 3 --trace --screenshots actions
        --device a,b --device c --driver own --headed --playwright-server ws://pw --wda-url http://wda
        --ios-backend idb --ios-real-device-id phone --ios-real-device-port 22087 --ios-xctest-apple-team-id team
        --ai-type AzureOpenAI --azure-openai-endpoint https://azure --azure-openai-model-name big --azure-openai-key k
        --azure-openai-api-version 2025-01-01 --ai-timeout 9s --ai-api-logging --max-tokens 500
        --log-level debug --log-file run.log --junit-strict""".split()  # noqa: SIM905
    )
    assert call.options == RunOptions(
        platform="web",
        variables={"a": "1", "b": "3"},
        results_folder=Path("work/out"),
        working_directory=Path("work"),
        path="/opt/bin",
        routes="frozen",
        routes_dir=Path("staging"),
        update_snapshots=True,
        maestro_engine="builtin",
        workers=3,
        fail_fast=True,
        fail_on_heal=True,
        fail_on_flaky=True,
        scenario_timeout_s=120,
        grace_s=3,
        trace="on",
        screenshots="actions",
        devices=DeviceOptions(
            devices=("a", "b", "c"),
            driver="own",
            headed=True,
            playwright_server="ws://pw",
            wda_url="http://wda",
            ios_backend="idb",
            ios_real_device_id="phone",
            ios_real_device_port=22087,
            ios_xctest_apple_team_id="team",
        ),
        model=ModelOptions(
            provider="azureopenai",
            endpoint="https://azure",
            model_name="big",
            api_key="k",
            api_version="2025-01-01",
            timeout_s=9,
            api_logging=True,
            max_tokens=500,
        ),
    )
    assert call.reports == ReportOptions(log_level="debug", log_file=Path("work/run.log"), junit_strict=True)
    assert Path("work/.arbigent/plan.json").exists()


def test_one_providers_key_never_goes_to_another(asked, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    assert asked("run", "--ai-type", "gemini").options.model == ModelOptions(provider="gemini")
    assert asked("run", "--ai-type", "Own").options.model == ModelOptions(provider="Own")


def test_the_old_form_without_the_word_run(asked):
    call = asked("--os=android", "--project-file=arbigent.yaml", "--open-ai-endpoint=http://e/", "--open-ai-api-key=k")
    assert call.options.platform == "android"
    assert call.options.model == ModelOptions(endpoint="http://e/", api_key="k")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--workers 0", "'--workers': \"0\" is neither"),
        ("--shard 0/2", "counting from 1"),
        ("--tgs smoke", "--tags"),
        ("--scenario-timeout soon", "such as 90s or 5m"),
        ("--plan p.json --project-file arbigent.yaml", "--project-file and --plan cannot be used together"),
        ("--plan absent.json", 'cannot read the plan "absent.json"'),
        ("--project-file arbigent.yml", 'did you mean "arbigent.yaml"?'),
    ],
)
def test_a_bad_flag_is_exit_2(cli, shop, arguments, message):
    assert message in cli("run", *arguments.split(), code=2).err


def test_a_task_is_one_scenario_whose_goal_stays_text(asked):
    goal = 'Type "a: b" # and\n- then {x} 🙂'
    call = asked("run", "task", goal, "--max-retry", "0", "--url", "http://app/", "--expect", 'visible "Done"')
    plan = call.project.plan
    link, node = plan.nodes.values()
    assert (call.selected.ids, plan.scenarios["task"].max_retry) == (("task",), 0)
    assert (str(link.target), str(node.goal), len(node.expect)) == ("http://app/", goal, 1)
    assert call.options.routes_dir == Path("arbigent-cache/routes")


def test_a_bad_task_is_refused(cli):
    assert "the goal is empty" in cli("run", "task", " ", code=2).err
    assert "in: visble 1" in cli("run", "task", "Look", "--expect", "visble 1", code=2).err


def test_a_misspelt_variable_is_refused_since_the_default_would_be_tested_in_its_place(cli, shop, write):
    for name, meant in {"baseurl": "baseUrl", "BASE_URL": "baseUrl", "usr": "user"}.items():
        assert f'did you mean "{meant}"?' in cli("run", "--variables", f"{name}=x", code=2).err
    assert cli("run", "--dry-run", "--variables", "user2=bob,region=eu").err.splitlines() == [
        'warning: --variables sets "user2", which the project does not use; did you mean "user"?'
    ]
    flags = "run", "--dry-run", "--variables", "baseurl=http://staging,usr=bob,region=eu"
    cli(*flags, code=2)
    write(
        "arbigent.yaml",
        shop.read_text().replace("Search for mugs", "Search {{usr}}").replace("{{baseUrl}}", "${baseurl}"),
    )
    assert "does not use" not in cli(*flags).err
