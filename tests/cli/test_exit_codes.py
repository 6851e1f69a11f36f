import errno
import json
import signal
import subprocess
import sys

import pytest

from arbigent.cli.main import COMMANDS
from arbigent.core.errors import FatalFault, StepFailure, UsageError
from arbigent_dsl.version import VERSION
from tests.support.command import ARBIGENT, arbigent, finish, started


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_exists(cli, name):
    assert name in cli("--help").out
    assert f"Usage: arbigent {name}" in cli(*name.split(), "--help").out


def test_no_command_or_an_unknown_one_is_exit_2(cli):
    assert "Commands:" in cli(code=2).err
    assert cli("complie", code=2).err == 'error: there is no command "complie"\n  did you mean "compile"?\n'
    assert cli("--version").out == f"arbigent {VERSION}\n"


@pytest.mark.parametrize(
    ("error", "code", "shown"),
    [
        (StepFailure("no such button"), 1, "error: no such button\n"),
        (UsageError("bad", hint="fix it"), 2, "error: bad\n  fix it\n"),
        (FatalFault("no browser"), 3, "error: no browser\n"),
        (OSError(errno.ENOSPC, "No space left on device", "out"), 3, "error: out: No space left on device\n"),
        (KeyError("x"), 3, "error: internal error: KeyError: 'x'\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_each_kind_of_error_has_its_exit_code(cli, shop, monkeypatch, error, code, shown):
    def fail(*_):
        raise error

    monkeypatch.setattr("arbigent.cli.commands.run.run_selected", fail)
    assert cli("run", code=code).err.startswith(shown)


def test_a_reader_that_stops_early_causes_no_message(write):
    write("arbigent.yaml", json.dumps({"scenarios": [{"id": f"s{n}", "goal": "x" * 80} for n in range(1500)]}))
    with subprocess.Popen([ARBIGENT, "scenarios"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(120), process.stderr.read()) == (141, b"")


def test_a_terminal_that_cannot_show_a_text_gets_escapes(write, folder):
    write("arbigent.yaml", "scenarios: [{id: a, goal: 設定}]")
    shown = arbigent("scenarios", cwd=folder, env={"PYTHONIOENCODING": "latin-1"}, code=0).out
    assert shown == "- a: \\u8a2d\\u5b9a\n"


WAITING = """
import sys, time
from arbigent.cli.signals import cancelled_by_signals
with cancelled_by_signals(0.1, shutdown_s=float(sys.argv[1])) as cancellation:
    print("ready", flush=True)
    assert cancellation.flag.wait(60)
    print("cleaning up", flush=True)
    time.sleep(float(sys.argv[2]))
    print("done")
sys.exit(cancellation.exit_code)
"""


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_the_first_signal_decides_and_a_second_does_not_cut_clean_up_short(folder, number, code):
    with started("-c", WAITING, 60, 0.5, program=sys.executable, cwd=folder) as process:
        for each in (number, signal.SIGTERM):
            process.stdout.readline()
            process.send_signal(each)
        finished = finish(process)
    assert (finished.code, finished.out) == (code, "done\n")


def test_a_run_that_will_not_stop_is_ended(folder):
    with started("-c", WAITING, 0.1, 60, program=sys.executable, cwd=folder) as process:
        process.stdout.readline()
        process.terminate()
        finished = finish(process)
    assert finished.code == 143
    assert "did not stop in time" in finished.err and "done" not in finished.out


WITH_CHILDREN = """
import subprocess, sys
from arbigent.cli.signals import cancelled_by_signals
callers = subprocess.Popen(["sleep", "60"])
with cancelled_by_signals(0.1, spared={callers.pid}):
    own = subprocess.Popen(["sleep", "60"])
    print("ready", flush=True)
    own.wait()
callers.terminate()
print(own.returncode, callers.wait())
"""


def test_at_the_end_of_the_grace_period_only_the_runs_own_children_are_killed(folder):
    with started("-c", WITH_CHILDREN, program=sys.executable, cwd=folder) as process:
        process.stdout.readline()
        process.terminate()
        assert finish(process).out == f"{-signal.SIGKILL} {-signal.SIGTERM}\n"
