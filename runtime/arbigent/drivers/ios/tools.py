"""Running the Mac's command-line tools."""

import shutil
import subprocess
from collections.abc import Sequence

from arbigent.core.clock import Clock
from arbigent.core.errors import EnvironmentFault, FatalFault

TOOL_S = 60.0
_INSTALL = {
    "xcrun": "iOS simulators need a Mac with Xcode",
    "idb": "install it: `brew install facebook/fb/idb-companion` and `pipx install fb-idb`",
}


def run_tool(
    command: Sequence[str], clock: Clock, *, stdin: str = "", seconds: float = 0
) -> subprocess.CompletedProcess[str]:
    tool, seconds = command[0], seconds or TOOL_S
    if shutil.which(tool) is None:
        raise FatalFault(f"{tool} is not on the PATH", hint=_INSTALL[tool])

    def run() -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", errors="replace", timeout=seconds
        )

    try:
        return clock.call(run, seconds + 5)
    except (subprocess.TimeoutExpired, TimeoutError) as error:
        raise EnvironmentFault(f"`{' '.join(command[:3])}` did not end within {seconds:g} s") from error
    except (OSError, ValueError) as error:
        raise EnvironmentFault(f"{tool} cannot be run: {error}") from error


def complaint(result: subprocess.CompletedProcess[str]) -> str:
    return " ".join((result.stderr or result.stdout).split())[-400:] or f"exit code {result.returncode}"
