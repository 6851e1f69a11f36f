import subprocess
import sys
from dataclasses import replace

import pytest

from arbigent.core.errors import FatalFault
from arbigent.maestro.contract import FlowCall
from arbigent.maestro.engines import choose_runner
from arbigent_dsl.maestro.model import FlowLibrary
from tests.maestro.cli_bridge.faulty_cli import LentPhone, starts, write_cli
from tests.support.maestro_cli import Bench, library_of, write_files

CURRENT = "print('Picked up JAVA_TOOL_OPTIONS: -Xmx1g'); print('2.10.0')"


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    for name, folder in {"HOME": "home", "PATH": "bin", "XDG_CACHE_HOME": "cache"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    for name in ("ARBIGENT_MAESTRO", "SE_CHROMEDRIVER", "ANDROID_ADB_SERVER_HOST", "ANDROID_ADB_SERVER_PORT"):
        monkeypatch.delenv(name, raising=False)


def choose(engine, platform="android"):
    warnings = []
    runner = choose_runner(engine, platform, lambda level, line: level == "warn" and warnings.append(line))
    return runner.name, warnings


def test_without_the_cli_auto_is_built_in_and_says_nothing():
    assert choose("auto") == ("builtin", [])


def test_without_the_cli_none_of_the_bridge_is_loaded():
    script = (
        "import sys; from arbigent.maestro.engines import choose_runner; choose_runner('auto', 'web', print); "
        "print([name.rpartition('.')[2] for name in sys.modules if 'cli_bridge.' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60) == "['installation']\n"


def test_asking_for_a_missing_cli_says_what_to_do():
    with pytest.raises(FatalFault, match="not installed") as raised:
        choose("cli")
    assert "--maestro-engine builtin" in raised.value.hint


@pytest.mark.parametrize("place", ["bin", "home/.maestro/bin"])
def test_an_installed_cli_is_found_and_asked_for_its_version_once(tmp_path, place):
    write_cli(tmp_path / place, CURRENT)
    assert choose("auto") == choose("cli") == ("cli", [])
    assert choose("builtin") == ("builtin", [])
    (start,) = starts(tmp_path / place)
    assert start["env"]["MAESTRO_CLI_NO_ANALYTICS"]


def test_the_variable_comes_before_the_path(tmp_path, monkeypatch):
    write_cli(tmp_path / "bin", "sys.exit(1)")
    write_cli(tmp_path / "home/my tools", CURRENT)
    monkeypatch.setenv("ARBIGENT_MAESTRO", "~/my tools/maestro")
    assert choose("auto") == ("cli", [])


def test_a_wrong_variable_is_never_passed_over(monkeypatch):
    monkeypatch.setenv("ARBIGENT_MAESTRO", "nowhere/maestro")
    with pytest.raises(FatalFault, match="ARBIGENT_MAESTRO names nowhere/maestro"):
        choose("auto")


@pytest.mark.parametrize(
    ("script", "platform", "reason"),
    [
        ("print('1.41.0')", "android", "is version 1.41.0, and 2.7.0 or later is needed"),
        ("sys.exit('ERROR: JAVA_HOME is not set')", "ios", "JAVA_HOME is not set"),
        (CURRENT, "web", "needs chromedriver"),
    ],
)
def test_an_unusable_cli_is_passed_over_with_the_reason(tmp_path, script, platform, reason):
    write_cli(tmp_path / "bin", script)
    name, (warning,) = choose("auto", platform)
    assert name == "builtin" and reason in warning
    with pytest.raises(FatalFault, match=reason):
        choose("cli", platform)


def test_an_updated_cli_is_asked_again(tmp_path):
    write_cli(tmp_path / "bin", "print('2.6.1')")
    assert choose("auto")[0] == "builtin"
    write_cli(tmp_path / "bin", CURRENT)
    assert choose("auto")[0] == "cli"


def test_another_adb_server_than_maestros_is_reached_by_the_built_in_engine(tmp_path, monkeypatch):
    write_cli(tmp_path / "bin", CURRENT)
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", "5599")
    name, (warning,) = choose("auto")
    assert name == "builtin" and "ANDROID_ADB_SERVER_PORT" in warning
    # An emulator of this machine is known to both servers.
    assert choose("cli")[0] == choose("auto", "ios")[0] == "cli"
    monkeypatch.setenv("ANDROID_ADB_SERVER_HOST", "lab.test")
    with pytest.raises(FatalFault, match="ANDROID_ADB_SERVER_HOST"):
        choose("cli")


@pytest.mark.parametrize(
    ("engine", "ignored"), [("cli", ["testOutputDir"]), ("builtin", ["testOutputDir", "snapshotKeyHonorModalViews"])]
)
def test_a_workspaces_setting_that_an_engine_ignores_is_named_once(tmp_path, engine, ignored):
    write_cli(tmp_path / "bin", CURRENT)
    config = "testOutputDir: out\nplatform: {ios: {snapshotKeyHonorModalViews: false}}\n"
    write_files(tmp_path, {"e2e/config.yaml": config, "e2e/cart/pay.yaml": "appId: shop\n---\n- back\n"})
    bench = Bench(tmp_path, library_of(tmp_path, "e2e/cart/pay.yaml"), LentPhone())
    bench.context.driver.platform = "ios"
    choose_runner(engine, "ios", print).run([FlowCall(flow="e2e/cart/pay.yaml")] * 2, bench.context)
    assert [line.split()[:2] for line in bench.log] == [["e2e/config.yaml:", name] for name in ignored]


def test_a_config_that_was_named_comes_before_the_nearest(tmp_path):
    files = {"config.yaml": "flows: '*'", "ci.yaml": "testOutputDir: out", "pay.yaml": "appId: shop\n---\n- back\n"}
    write_files(tmp_path, files)
    flow = replace(library_of(tmp_path, "pay.yaml").flows["pay.yaml"], config="ci.yaml")
    bench = Bench(tmp_path, FlowLibrary({flow.key: flow}), LentPhone())
    choose_runner("builtin", "android", print).run([FlowCall(flow=flow.key)], bench.context)
    assert [line.split()[:2] for line in bench.log] == [["ci.yaml:", "testOutputDir"]]
