"""The CLI's logs: keeping what it types out of them, and reading from them how far a flow got."""

import re
import time
from collections.abc import Iterable, Iterator

from arbigent.maestro.cli_bridge.executions import HEADER, Execution

_RECORD = re.compile(r"[\d\- ]{0,11}?(\d\d):(\d\d):(\d\d\.\d{3})")
"""How a record starts, in Maestro's log and in a device's. Any other line goes on with the record before it."""
_STATUS = r" (RUNNING|COMPLETED|FAILED|SKIPPED|WARNED)$"
# Maestro's own words, those of its iOS runner, which logs a text in two parts, and Selenium's in an error.
_TYPING = re.compile(
    r"(\b(?:Input text|input text|Inputting text:|Set Maestro clipboard to|first character:|remaining text:)"
    rf"|^Command: \[[^,]*, (?:sendKeys\w*|actions)) .*?({_STATUS}|$)"
)
_EVENT = re.compile(rf": (.*){_STATUS}", re.DOTALL)
_KINDS = {"Apply configuration": HEADER, "Run ${0}": "evalScriptCommand"}
_DAY_S = 24 * 3600


def without_typing(line: str) -> str:
    return _TYPING.sub(r"\1 (not logged)\2", line, count=1)


class TypingFilter:
    """For one log, whose lines may come in several batches. A typed text can take up many lines."""

    def __init__(self) -> None:
        self._in_typed_text = False

    def filter(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if _RECORD.match(line) or not self._in_typed_text:
                self._in_typed_text = bool(_TYPING.search(line))
                yield without_typing(line)


def logged_flows(log: str) -> list[Execution]:
    """Each entry flow's `runFlow`, for a CLI that was stopped before it wrote `commands.json`."""
    top: list[Execution] = []
    running: list[tuple[str, Execution]] = []
    for record in re.split(rf"(?m)^(?={_RECORD.pattern.replace('(', '(?:')})", log):
        stamp, event = _RECORD.match(record), _EVENT.search(record.rstrip())
        if not stamp or not event or event[1].strip() == "Define variables":
            continue
        command, status, when = event[1].strip(), event[2], _epoch(stamp)
        if status == "RUNNING":
            kind = "runFlowCommand" if not running and ".arbigent-flow-" in command else _KINDS.get(command, "")
            execution = Execution(kind=kind, status=status, started=when, seconds=time.time() - when)
            (running[-1][1].inner if running else top).append(execution)
            running.append((command, execution))
        elif running and running[-1][0] == command:
            _, execution = running.pop()
            execution.status, execution.seconds = status, when - execution.started
    return [execution for execution in top if execution.kind == "runFlowCommand"]


def _epoch(stamp: re.Match[str]) -> float:
    """The log has only the time of day."""
    now = time.time()
    logged = int(stamp[1]) * 3600 + int(stamp[2]) * 60 + float(stamp[3])
    return now - (now + time.localtime(now).tm_gmtoff - logged) % _DAY_S
