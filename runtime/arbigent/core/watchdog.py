"""A program that ends a process group once arbigent is gone, which it knows from its standard input closing.

    python watchdog.py MARK GROUP SCRATCH

GROUP is a group's id. Where it is empty, the groups are those of the processes that have the environment variable
MARK. SCRATCH is a folder to remove, or empty. It imports nothing of ours, so that it starts quickly.
"""

import os
import sys

_GRACE_S = 2
_POLL_S = 0.05


def main(mark: str, group: str, scratch: str) -> None:
    sys.stdin.buffer.read()
    import shutil

    for each in {int(group)} if group else _marked_groups(mark):
        _end(each)
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)


def _marked_groups(mark: str) -> set[int]:
    from contextlib import suppress

    import psutil

    groups = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if mark in process.environ():
                groups.add(process.pid if sys.platform == "win32" else os.getpgid(process.pid))
    return groups


def _end(group: int) -> None:
    import signal
    import subprocess
    import time
    from contextlib import suppress

    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(group)], capture_output=True, timeout=30)
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGTERM)
        give_up = time.monotonic() + _GRACE_S
        while time.monotonic() < give_up:
            time.sleep(_POLL_S)
            os.killpg(group, 0)
        os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
