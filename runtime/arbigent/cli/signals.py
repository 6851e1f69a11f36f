"""Turns SIGINT, SIGTERM and SIGHUP into a run's cancel flag, so that clean-up runs and reports are written."""

import os
import signal
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from queue import SimpleQueue

import click

from arbigent.cli.output import show_error, show_warning
from arbigent.core.processes import kill_descendants

# By then `finally` has been cut off. Killing what still runs ends every wait for it, and leaves time for the reports.
_SHARE_BEFORE_KILLING = 0.85
# Past the grace period, for a device that does not answer.
_SHUTDOWN_S = 30


@dataclass
class Cancellation:
    flag: threading.Event = field(default_factory=threading.Event)
    exit_code: int | None = None
    """128 plus the number of the first signal, once one has come."""


@contextmanager
def cancelled_by_signals(
    grace_s: float, shutdown_s: float = _SHUTDOWN_S, *, spared: Collection[int] = ()
) -> Iterator[Cancellation]:
    """Later signals change nothing: CI services send several, and clean-up has its own deadline.

    `spared` are the ids of child processes that are not the run's to kill.
    """
    cancellation, ended = Cancellation(), threading.Event()
    # A handler may interrupt code that holds any lock. Putting on this queue takes none.
    received: SimpleQueue[int | None] = SimpleQueue()

    def watch() -> None:
        if (number := received.get()) is None:
            return
        cancellation.exit_code = 128 + number
        cancellation.flag.set()
        with suppress(OSError):
            click.echo(f"Stopping on {signal.Signals(number).name}, within {grace_s:g} s.", err=True)
        if ended.wait(grace_s * _SHARE_BEFORE_KILLING):
            return
        if killed := kill_descendants(spared):
            with suppress(OSError):
                show_warning(f"killed what was still running at the end of the grace period: {', '.join(killed)}")
        if not ended.wait(grace_s * (1 - _SHARE_BEFORE_KILLING) + shutdown_s):
            kill_descendants(spared)
            with suppress(OSError):
                show_error("the run did not stop in time, so its reports may be incomplete")
            os._exit(cancellation.exit_code)

    waiter = threading.Thread(target=watch, daemon=True)
    waiter.start()
    earlier = {number: signal.signal(number, lambda number, _: received.put(number)) for number in _signals()}
    try:
        yield cancellation
    finally:
        ended.set()
        received.put(None)
        waiter.join()
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def ended_by_signals() -> Iterator[None]:
    """For a command that serves until it is told to stop. A signal ends the block, which is no error."""
    earlier = {number: signal.signal(number, signal.default_int_handler) for number in _signals()}
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _signals() -> Iterator[signal.Signals]:
    yield from (signal.SIGINT, signal.SIGTERM)
    if sys.platform == "win32":
        yield signal.SIGBREAK
    # `nohup` ignores it.
    elif signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        yield signal.SIGHUP
