"""How many workers `--workers auto` means."""

import os
from contextlib import suppress
from pathlib import Path

from arbigent.engine.options import RunOptions
from arbigent_dsl.language.tree import Platform

_BYTES_PER_BROWSER = 700 * 10**6
# All workers share one interpreter, which more of them would only queue for.
_MOST = 8
_CGROUP = Path("/sys/fs/cgroup")


def workers_for(options: RunOptions, platform: Platform) -> int:
    if options.workers != "auto":
        return options.workers
    if platform != "web":
        return max(1, len(options.devices.devices))
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = psutil.virtual_memory().available
    # A container sees the whole machine, and may use only its share. Without a limit, these files say "max".
    with suppress(OSError, ValueError):
        quota, period = map(int, (_CGROUP / "cpu.max").read_text(encoding="utf-8").split())
        cores = min(cores, quota // period)
    with suppress(OSError, ValueError):
        memory = min(memory, int((_CGROUP / "memory.max").read_text(encoding="utf-8")))
    return max(1, min(cores, memory // _BYTES_PER_BROWSER, _MOST))
