"""A CLI that cannot start, crashes, hangs or contradicts itself is an error, and leaves nothing behind."""

import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from arbigent.core.clock import Clock
from arbigent.core.errors import EnvironmentFault, FatalFault, Interrupted, TimeLimitReached
from arbigent.maestro.cli_bridge.installation import Installation
from arbigent.maestro.cli_bridge.runner import CliRunner
from arbigent.maestro.contract import FlowCall
from tests.maestro.cli_bridge.faulty_cli import LentPhone, faulty_runner, is_running, starts
from tests.support.maestro_cli import Bench, library_of, write_files

SECRET = "hunter 2/é"
CALL = FlowCall(flow="pay.yaml", env={"password": SECRET})
PASSES = "record('flow-1'); report(None)"


class CuedClock(Clock):
    """Stands still until a file appears, so that no deadline depends on how fast a script starts."""

    def __init__(self, cue):
        super().__init__()
        self.cue, self.time = cue, 0.0

    def now(self):
        return self.time

    def sleep(self, seconds):
        time.sleep(0.005)
        self.time += seconds if self.cue.exists() else 0
        self.checkpoint()


@pytest.fixture
def bench(tmp_path):
    write_files(tmp_path, {"pay.yaml": "appId: shop\n---\n- tapOn: Pay\n"})
    clock = CuedClock(tmp_path / "cue")
    return Bench(tmp_path, library_of(tmp_path, "pay.yaml"), LentPhone(), secrets={"password": SECRET}, clock=clock)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("sys.exit('Device emulator-5554 is not connected')", r"wrote no report \(exit code 1\)\nDevice .* connected"),
        ("pass", r"wrote no report \(exit code 0\)"),
        ("os.kill(os.getpid(), signal.SIGKILL)", r"wrote no report \(killed by signal 9\)"),
        ("record('flow-1'); option('--output').write_text('<testsuites><test')", "wrote no report"),
        ("record('flow-1'); report()", "left no record of running pay"),
        ("report(None)", "left no record of running pay"),
        (f"{PASSES}; sys.exit(1)", "exit code that its report does not explain"),
        ("record('flow-1', 'FAILED', 'no'); report('no')", "exit code that its report does not explain"),
        ("record('flow-1', 'RUNNING'); report('device offline'); sys.exit(1)", "could not finish pay: device offline"),
        ("record('flow-1', 'RUNNING'); report(None)", "could not finish pay"),
        ("record('flow-1', 'FAILED', 'invalid session id'); report('x'); sys.exit(1)", "pay: invalid session id"),
        ("record('flow-1', 'FAILED', 'null cannot be cast to non-null type'); report('x'); sys.exit(1)", "not finish"),
        (f"{PASSES}; (option('--debug-output') / 'flow-1/commands.json').write_text('[1]')", "of an unknown form"),
    ],
)
def test_a_broken_cli_is_an_error(bench, tmp_path, script, message):
    with pytest.raises(EnvironmentFault, match=message):
        list(faulty_runner(tmp_path, script).run([CALL], bench.context))
    assert not bench.context.driver.lent


def test_a_failed_command_is_a_failure_whatever_the_report_says(bench, tmp_path):
    runner = faulty_runner(tmp_path, "record('flow-1', 'FAILED', 'Element not found'); report(None)")
    (result,) = runner.run([CALL], bench.context)
    assert str(result.failure.position) == "pay.yaml:3:3"


def test_a_cli_that_cannot_start_ends_the_run(bench, tmp_path):
    with pytest.raises(FatalFault, match="cannot start"):
        list(CliRunner(Installation(tmp_path / "removed", "2.10.0")).run([CALL], bench.context))


def test_a_crash_is_laid_on_the_flow_that_was_running(bench, tmp_path):
    results = faulty_runner(tmp_path, "record('flow-1'); sys.exit(137)").run([CALL] * 3, bench.context)
    assert next(results).failure is None
    assert not bench.context.driver.lent
    with pytest.raises(EnvironmentFault, match="exit code 137"):
        next(results)


HANGS = """
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen(["sleep", "600"])
    signal.signal(signal.SIGTERM, lambda *_: (here / "asked-to-stop").touch())
    (here / "child").write_text(str(child.pid))
    log('12:00:00 [ INFO] maestro.cli: Tap on "Pay" RUNNING\\n')
    (here / "cue").touch()
    while True:
        time.sleep(1)
"""


@pytest.mark.parametrize("reason", ["silence", "overall", "time limit", "signal"])
def test_a_stopped_cli_is_asked_first_and_leaves_no_process(bench, tmp_path, reason):
    clock = bench.context.clock
    timeout = {"silence": {"silence_s": 2}, "overall": {"flow_s": 2}}.get(reason, {})
    raised, message = {
        "silence": (EnvironmentFault, 'did nothing for 2 s, and was stopped at: Tap on "Pay"'),
        "overall": (EnvironmentFault, "still running after 2 s"),
        "time limit": (TimeLimitReached, "out of time"),
        "signal": (Interrupted, None),
    }[reason]
    if reason == "signal":
        clock.cancel.is_set = clock.cue.exists
    runner = faulty_runner(tmp_path, HANGS, stop_s=1, **timeout)

    with pytest.raises(raised, match=message), clock.limit(2 if reason == "time limit" else None, "out of time"):
        list(runner.run([CALL], bench.context))

    assert (tmp_path / "asked-to-stop").exists()
    assert not is_running(int((tmp_path / "child").read_text()))
    assert not is_running(starts(tmp_path)[0]["pid"])
    assert not bench.context.driver.lent


def test_the_cli_gets_the_device_and_a_folder_of_its_own(bench, tmp_path):
    list(faulty_runner(tmp_path, PASSES).run([CALL], bench.context))

    (start,) = starts(tmp_path)
    argv = start["argv"]
    assert "--platform android --device emulator-5554" in " ".join(argv)
    assert "--flatten-debug-output" in argv and "--test-output-dir" not in argv
    run_folder = Path(argv[argv.index("--debug-output") + 1])
    assert not run_folder.is_relative_to(tmp_path) and not run_folder.parent.exists()


def test_the_cli_has_nobody_to_call(bench, tmp_path, monkeypatch):
    monkeypatch.setenv("MAESTRO_DISABLE_UPDATE_CHECK", "false")
    script = f"""
        import socket
        port = int(os.environ["MAESTRO_API_URL"].rpartition(":")[2])
        assert socket.socket().connect_ex(("127.0.0.1", port)) != 0
        {PASSES}
    """
    list(faulty_runner(tmp_path, script).run([CALL], bench.context))

    env = starts(tmp_path)[0]["env"]
    assert urlsplit(env["MAESTRO_API_URL"]).hostname == "127.0.0.1"
    assert env["MAESTRO_CLI_NO_ANALYTICS"]
    assert env["MAESTRO_DISABLE_UPDATE_CHECK"] == env["SE_OFFLINE"] == env["SE_AVOID_STATS"] == "true"


def test_a_secret_is_in_no_argument_file_or_message(bench, tmp_path):
    script = """
        from urllib.parse import unquote
        secret = unquote(os.environ["MAESTRO_ARBIGENT_0"][1:])
        given = [file for file in option("--config").parent.rglob("*") if file.is_file()]
        assert given and not any(b"hunter" in file.read_bytes() for file in given)
        log("typing " + secret[:6])
        (here / "cue").touch()
        time.sleep(0.3)
        log(secret[6:] + "\\n")
        sys.exit("no luck with " + secret)
    """
    with pytest.raises(EnvironmentFault, match=r"no luck with \{\{password\}\}"):
        list(faulty_runner(tmp_path, script).run([CALL], bench.context))

    assert "hunter" not in " ".join(starts(tmp_path)[0]["argv"])
    assert sorted(bench.log) == ["maestro: no luck with {{password}}", "maestro: typing {{password}}"]
