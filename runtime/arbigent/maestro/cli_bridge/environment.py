"""The CLI's environment: one in which it calls nobody, and finds our browser."""

import os
import shlex
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_SWITCHES = {
    "MAESTRO_CLI_NO_ANALYTICS": "1",
    "MAESTRO_CLI_ANALYSIS_NOTIFICATION_DISABLED": "true",
    "MAESTRO_DISABLE_UPDATE_CHECK": "true",
    "SE_AVOID_STATS": "true",
    "SE_OFFLINE": "true",
}


@contextmanager
def quiet_environment() -> Iterator[dict[str, str]]:
    """Ours, with analytics, update checks, error reports and driver downloads turned off."""
    # No switch stops the version request or error reports. They go to a port that we hold and never listen on.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        # We read its log, so that must keep its form.
        ours = {name: value for name, value in os.environ.items() if name != "MAESTRO_CLI_LOG_PATTERN_FILE"}
        yield {**ours, **_SWITCHES, "MAESTRO_API_URL": f"http://127.0.0.1:{closed.getsockname()[1]}"}


def write_chromedriver_stand_in(folder: Path, chromedriver: Path, debugger_address: str, devtools: int = 0) -> Path:
    """A program for `SE_CHROMEDRIVER` that starts `relay.py` for this browser."""
    relay = Path(__file__).with_name("relay.py")
    command = [sys.executable, "-I", "-S", str(relay), str(chromedriver), debugger_address, str(devtools)]
    return write_program(folder / "chromedriver", command)


def write_program(program: Path, command: Sequence[str]) -> Path:
    """A script that runs the command with its own arguments added."""
    program.parent.mkdir(exist_ok=True)
    if sys.platform == "win32":
        program = program.with_suffix(".bat")
        # cmd reads a batch file in the console's code page.
        program.write_text(f"@{subprocess.list2cmdline(command).replace('%', '%%')} %*\n", encoding="oem")
    else:
        program.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'))
        program.chmod(0o700)
    return program
