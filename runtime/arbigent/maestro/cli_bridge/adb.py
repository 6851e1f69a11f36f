"""The CLI and adb. It lists Android devices on every platform, starts a server if it finds none, and knows one port."""

import os
import re
import shutil
import sys
from pathlib import Path

from arbigent_dsl.language.tree import Platform

_PORT = "5037"
_THIS_MACHINE = ("", "localhost", "127.0.0.1", "::1")
_NEEDED_BY_ADB = re.compile(
    r"PATH|HOME|USER|TMPDIR|TEMP|TMP|USERPROFILE|LOCALAPPDATA|SYSTEMROOT|LD_LIBRARY_PATH|ADB_\w+"
    r"|ANDROID_(\w+_)?(HOME|ROOT)|ANDROID_SERIAL|ANDROID_ADB_\w+"
)
_WITH_ONLY = (
    "import os, subprocess, sys; names = sys.argv[1].split(','); "
    "sys.exit(subprocess.call(sys.argv[2:], env={name: os.environ[name] for name in names if name in os.environ}))"
)


def stand_in_command(platform: Platform) -> list[str]:
    """What the CLI runs as `adb`. A server outlives the run, so it must not inherit the secrets in our environment."""
    python = [sys.executable, "-I", "-S", "-c"]
    adb = _find_adb() if platform == "android" else None
    if adb is None:
        return [*python, "raise SystemExit(1)"]
    return [*python, _WITH_ONLY, ",".join(filter(_NEEDED_BY_ADB.fullmatch, os.environ)), adb]


def other_host() -> str | None:
    """Why the CLI cannot reach our devices, if their adb server is on another machine."""
    host = os.environ.get("ANDROID_ADB_SERVER_HOST", "")
    if host in _THIS_MACHINE:
        return None
    return f"the Maestro CLI uses only this machine's adb server, and ANDROID_ADB_SERVER_HOST names {host}"


def other_port() -> str | None:
    """Why the CLI may not find our devices. An emulator of this machine is known to every server here."""
    port = os.environ.get("ANDROID_ADB_SERVER_PORT", "")
    if port in ("", _PORT):
        return None
    return f"the Maestro CLI uses only the adb server on port {_PORT}, and ANDROID_ADB_SERVER_PORT is {port}"


def _find_adb() -> str | None:
    homes = filter(None, map(os.environ.get, ("ANDROID_HOME", "ANDROID_SDK_ROOT")))
    in_the_sdk = os.pathsep.join(str(Path(home, "platform-tools")) for home in homes)
    found = shutil.which("adb") or shutil.which("adb", path=in_the_sdk)
    return found and str(Path(found).absolute())
