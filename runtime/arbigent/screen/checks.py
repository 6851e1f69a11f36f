"""Decides checks on a screen, and says what was found. Their variables are already filled in.

`events` are what the app did behind that screen. They are `None` where the driver cannot tell.
"""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import unquote

from arbigent.core.errors import StepFailure
from arbigent.core.evidence import AppEvent, Download, HttpRequest
from arbigent.screen.describing import describe_matches, describe_miss, without_repeats
from arbigent.screen.matching import find, search
from arbigent.screen.model import Screen
from arbigent.screen.requests import downloads_named, readable_bodies, requests_named
from arbigent.screen.text import quote, tidy
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import (
    AllOf,
    AnyOf,
    BodyOf,
    Check,
    Comparison,
    CountOf,
    Downloaded,
    DownloadText,
    EventReading,
    Not,
    Operand,
    Pattern,
    Property,
    Reading,
    RequestPattern,
    Sent,
    StatusOf,
    Visible,
    substitute,
    variable_names,
    walk,
)
from arbigent_dsl.plan.nodes import Capture
from arbigent_dsl.project.settings import is_secret_key

Tree = TypeVar("Tree")
Events = Sequence[AppEvent] | None

OPERATORS: dict[str, Callable[[Any, Any], object]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": operator.contains,
    "matches": lambda text, pattern: search(pattern, text),
}
_EMPTY = "the screen is empty"
_NO_EVENTS = "this driver reports neither requests nor downloads"
_MOST_NAMED = 5
_BODY_FIELD = re.compile(r'([\w.-]+)(=|"\s*:\s*"|"\s+)((?:\\.|[^&"\n])*)')


def bind(tree: Tree, values: Mapping[str, str]) -> Tree:
    """Fill in variables. A value is data: it cannot change what kind of check or selector this is."""
    used = {name: Template.of(values[name]) for name in variable_names(tree) if name in values}
    return substitute(tree, used) if used else tree


def holds(check: Check, screen: Screen, events: Events = None) -> bool:
    return _decide(check, screen, events) is True


def all_hold(checks: Iterable[Check], screen: Screen, events: Events = None) -> bool:
    return all(holds(check, screen, events) for check in checks)


def unmet(
    checks: Sequence[Check], screen: Screen, events: Events = None, message: str = "the check does not hold"
) -> StepFailure | None:
    failing = [check for check in checks if not holds(check, screen, events)]
    if not failing:
        return None
    found = without_repeats((explain(check, screen, events) for check in failing), screen)
    return StepFailure(message, expected="\n".join(map(write, failing)), found="\n".join(found))


def is_negative(checks: object) -> bool:
    """Whether any of them could hold merely because the page's data has not arrived yet."""

    def holds_of_nothing(part: object) -> bool:
        if not isinstance(part, Comparison):
            return isinstance(part, Not)
        counts = isinstance(part.left, CountOf) or isinstance(part.right, CountOf)
        at_least = isinstance(part.left, CountOf) and part.operator in (">", ">=")
        return part.operator == "!=" or Template() in (part.left, part.right) or (counts and not at_least)

    return any(map(holds_of_nothing, walk(tuple(checks) if isinstance(checks, list) else checks)))


def read(reading: Reading, screen: Screen, events: Events = None) -> str | int | None:
    """Nothing where the screen is empty, where `text()` has no match or several, or where no request fits."""
    if isinstance(reading, EventReading):
        return _read_event(reading, events or ())
    if isinstance(reading, Property):
        return {"url": screen.tree.url, "title": tidy(screen.tree.title), "platform": screen.tree.platform}[
            reading.name
        ]
    if screen.empty:
        return None
    found = find(reading.selector, screen)
    if isinstance(reading, CountOf):
        return len(found)
    return screen.text_of(found[0]) if len(found) == 1 else None


def captured(capture: Capture, screen: Screen, events: Events = None) -> str:
    """An empty text is most likely one that has not loaded yet, and would make every later check of it pass."""
    found = read(capture.reading, screen, events)
    if found is None or capture.regex is None:
        return "" if found is None else str(found)
    groups = search(capture.regex, str(found), ignore_case=False)
    return groups[min(1, len(groups) - 1)] or "" if groups else ""


def explain(check: Check, screen: Screen, events: Events = None) -> str:
    """What the screen shows in place of a check that does not hold."""
    return _explain(check, screen, events, wanted=True)


def explain_reading(reading: Reading, screen: Screen, events: Events = None) -> str:
    if isinstance(reading, EventReading):
        return _explain_event(reading, screen, events)
    if isinstance(reading, Property):
        return f"{reading.name} is {quote(screen.show(str(read(reading, screen)), 300))}"
    if screen.empty:
        return _EMPTY
    found = find(reading.selector, screen)
    if isinstance(reading, CountOf):
        return f"{write(reading)} is {len(found)}"
    if len(found) != 1:
        return describe_matches(found, screen) if found else describe_miss(reading.selector, screen)
    text = screen.show_content(found[0], screen.text_of(found[0]), 300)
    shown = "another text" if found[0].facts.password else quote(text)
    return f"{write(reading)} is {shown}"


def without_credentials(body: str) -> str:
    """The app may have put a password or a token of its own there."""
    return _BODY_FIELD.sub(lambda field: f"{field[1]}{field[2]}***" if is_secret_key(field[1]) else field[0], body)


def _decide(check: Check, screen: Screen, events: Events) -> bool | None:
    """`None` where it cannot be told, and `not` never turns that into a pass."""
    match check:
        case Visible(selector):
            return None if screen.empty else any(not found.facts.obscured for found in find(selector, screen))
        case Sent(request):
            return None if events is None else bool(requests_named(request, events))
        case Downloaded(name):
            files = downloads_named(name, events or ())
            unknown = events is None or any(file.pending for file in files)
            return any(file.complete for file in files) or (None if unknown else False)
        case Not(inner):
            outcome = _decide(inner, screen, events)
            return None if outcome is None else not outcome
        case AllOf(checks) | AnyOf(checks):
            outcomes = [_decide(inner, screen, events) for inner in checks]
            # One true part settles an `or`, and one false part an `and`, whatever the others are.
            decisive = isinstance(check, AnyOf)
            if decisive in outcomes:
                return decisive
            return None if None in outcomes else not decisive
        case Comparison():
            return _compare(check, screen, events)


def _compare(check: Comparison, screen: Screen, events: Events) -> bool | None:
    left, right = _value(check.left, screen, events), _value(check.right, screen, events)
    if left is None or right is None:
        return None
    # People write an address or a form's value as they see it, not as it is encoded.
    lefts: Sequence[object] = (left, unquote(str(left))) if check.left == Property("url") else (left,)
    if isinstance(check.left, BodyOf):
        lefts = list(map(tidy, readable_bodies(str(left))))
    outcomes = [OPERATORS[check.operator](one, right) for one in lefts]
    return all(outcomes) if check.operator == "!=" else any(outcomes)


def _value(operand: Operand, screen: Screen, events: Events) -> str | int | Pattern | None:
    if isinstance(operand, Template):
        return tidy(operand.render({}))
    if isinstance(operand, Reading):
        return read(operand, screen, events)
    return operand if isinstance(operand, int | Pattern) else None


def _read_event(reading: EventReading, events: Sequence[AppEvent]) -> str | int | None:
    """Of several that fit, the last one counts."""
    if isinstance(reading, DownloadText):
        files = downloads_named(reading.name, events)
        return tidy(files[-1].content.decode("utf-8-sig", "replace")) if files and files[-1].complete else None
    requests = requests_named(reading.request, events)
    if not requests:
        return None
    return requests[-1].status if isinstance(reading, StatusOf) else requests[-1].body


def _explain(check: Check, screen: Screen, events: Events, *, wanted: bool) -> str:
    match check:
        case Not(inner):
            return _explain(inner, screen, events, wanted=not wanted)
        case AllOf(checks) | AnyOf(checks):
            failing = (inner for inner in checks if _decide(inner, screen, events) is not wanted)
            return "; ".join(without_repeats((_explain(one, screen, events, wanted=wanted) for one in failing), screen))
        case Visible(selector):
            if screen.empty:
                return _EMPTY
            found = find(selector, screen)
            return describe_matches(found, screen) if found else describe_miss(selector, screen)
        case Sent(request):
            return _explain_requests(request, events)
        case Downloaded():
            return _explain_downloads(events)
        case Comparison(left, _, right):
            readings = (side for side in (left, right) if isinstance(side, Reading))
            return "; ".join(explain_reading(reading, screen, events) for reading in readings) or "it is not so"


def _explain_event(reading: EventReading, screen: Screen, events: Events) -> str:
    value = _read_event(reading, events or ())
    if isinstance(value, str):
        return f"{write(reading)} is {quote(screen.show(without_credentials(value), 300))}"
    if isinstance(reading, DownloadText):
        return _explain_downloads(events)
    if isinstance(reading, BodyOf) and requests_named(reading.request, events or ()):
        return "the browser does not tell the body of that request"
    return _explain_requests(reading.request, events)


def _explain_requests(pattern: RequestPattern, events: Events) -> str:
    if events is None:
        return _NO_EVENTS
    if named := requests_named(pattern, events):
        return str(named[-1])
    others = [one for one in events if isinstance(one, HttpRequest) and one.kind != "asset"]
    likely = [one for one in others if one.may_write or one.method == pattern.method]
    sent = list(dict.fromkeys(f"{one.method} {one.address}" for one in likely))[-_MOST_NAMED:]
    return f"no {write(pattern)} was sent" + (f"; the app sent {', '.join(sent)}" if sent else "")


def _explain_downloads(events: Events) -> str:
    def state(file: Download) -> str:
        return "is still downloading" if file.pending else "failed to download" if file.failure else "was downloaded"

    files = [f"{quote(one.name)} {state(one)}" for one in events or () if isinstance(one, Download)]
    return _NO_EVENTS if events is None else ", ".join(files[-_MOST_NAMED:]) or "nothing was downloaded"
