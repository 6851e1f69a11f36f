"""From a model's tool call to a move on the screen that it saw. What is not allowed is refused here, in code."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import cast

import msgspec

from arbigent.agent.moves import KEYS, Move, Spot, Verb, spot_of
from arbigent.agent.tools import LONGEST_WAIT_MS, MOST_PRESSES
from arbigent.agent.view import View
from arbigent.core.actions import Direction, Key
from arbigent.core.errors import ActionRefused, StepFailure
from arbigent.models.contract import Tool, ToolCall
from arbigent.screen.describing import describe
from arbigent.screen.matching import find
from arbigent.screen.model import Element
from arbigent_dsl.language.templates import Template, Variable
from arbigent_dsl.language.tree import Pattern, Selector

_LONGEST_TEXT = 10_000
_SWITCHING_OFF = (Key.LOCK, Key.POWER)
_WHOLE_CONTROLS = frozenset({"button", "link", "checkbox", "radio", "switch", "tab", "menuitem"})


@dataclass(frozen=True, slots=True)
class Arguments:
    """Those of all our tools."""

    element: int | None = None
    to_element: int | None = None
    x: float | None = None
    y: float | None = None
    to_x: float | None = None
    to_y: float | None = None
    text: str | int = ""
    option: str | int = ""
    key: str = ""
    direction: Direction = "down"
    count: int = 1
    milliseconds: int = 1000
    clear: bool = False
    submit: bool = False
    popup: bool = False
    evidence: list[int] = field(default_factory=list)
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Decision:
    move: Move
    element: Element | None = None
    destination: Element | None = None
    popup: bool = False
    count: int = 1


def arguments_of(call: ToolCall, tool: Tool) -> Arguments:
    """Models send "3" for 3 and null for what they leave out; both are understood."""
    known = tool.parameters["properties"]
    given = {name: value for name, value in call.arguments.items() if name in known and value is not None}
    if missing := [name for name in tool.parameters["required"] if name not in given and name != "evidence"]:
        raise ActionRefused(f"{call.name} needs {' and '.join(missing)}")
    try:
        return msgspec.convert(given, Arguments, strict=False)
    except msgspec.ValidationError as error:
        raise ActionRefused(f"bad arguments for {call.name}: {error}") from None


def decide(name: str, arguments: Arguments, view: View, named: Collection[str]) -> Decision:
    """Raises `ActionRefused` with feedback for the model. `named` are the secrets that the goal names."""
    element = _listed(arguments.element, view)
    count = min(max(arguments.count, 1), MOST_PRESSES)
    match name:
        case "input_text":
            return _typing(arguments, element, view, named)
        case "select_option":
            return Decision(Move("select_option", _text(str(arguments.option), view, named)), _usable(element, view))
        case "select_text":
            return Decision(Move("select_text", _text(str(arguments.text), view, named)), _usable(element, view))
        case "press_key" | "dpad":
            return Decision(Move("press_key", key=_key(arguments.key), times=count))
        case "scroll" | "swipe":
            return Decision(Move(cast(Verb, name), direction=arguments.direction), element, count=count)
        case "wait":
            return Decision(Move("wait", milliseconds=min(max(arguments.milliseconds, 0), LONGEST_WAIT_MS)))
        case "click_text":
            return Decision(Move("click"), _usable(_with_text(str(arguments.text), view), view))
        case "click_at":
            element, at = _place(None, arguments.x, arguments.y, view)
            is_control = element is not None and element.role in _WHOLE_CONTROLS and bool(element.name)
            return Decision(Move("click", at=None if is_control else at), element)
        case "drag":
            element, at = _place(element, arguments.x, arguments.y, view)
            end, to_at = _place(_listed(arguments.to_element, view), arguments.to_x, arguments.to_y, view, element)
            return Decision(Move("drag", at=at, to_at=to_at), element, end)
    return Decision(Move(cast(Verb, name)), _usable(element, view), popup=arguments.popup, count=count)


def _listed(number: int | None, view: View) -> Element | None:
    element = None if number is None else view.listing.element(number)
    if number is not None and element is None:
        raise ActionRefused(f"there is no element {number}; the list ends at {len(view.listing.elements)}")
    return element


def _usable(element: Element | None, view: View) -> Element | None:
    if element and not element.facts.enabled:
        raise ActionRefused(f"{describe(element, view.screen)} cannot be used yet")
    if element and element.facts.covered:
        raise ActionRefused(f"{describe(element, view.screen)}: deal with what lies over it first")
    return element


def _typing(arguments: Arguments, element: Element | None, view: View, named: Collection[str]) -> Decision:
    focused = view.screen.focused
    element = _usable(element, view) or (focused if focused and focused.facts.editable else None)
    text = _text(str(arguments.text), view, named)
    return Decision(Move("input_text", text, clear=arguments.clear, submit=arguments.submit), element)


def _text(text: str, view: View, named: Collection[str]) -> Template:
    """Only the placeholders of secrets mean anything, and only those that the goal names are typed."""
    if len(text) > _LONGEST_TEXT:
        raise ActionRefused(f"the text is longer than {_LONGEST_TEXT} characters")
    placeholders = {str(Variable(name)): Variable(name) for name in view.screen.secrets.values}
    if unnamed := [written for written, one in placeholders.items() if written in text and one.name not in named]:
        raise ActionRefused(f"the goal does not name {unnamed[0]}, so it may not be typed")
    pieces = re.split(f"({'|'.join(map(re.escape, placeholders))})", text) if placeholders else [text]
    return Template.of(*(placeholders.get(piece, piece) for piece in pieces))


def _key(written: str) -> str:
    spoken = written.strip().lower().removeprefix("arrow").replace("_", " ").strip()
    key = KEYS.get(spoken.replace(" ", "_")) or next((key for key in Key if key == spoken), None)
    if key is None:
        raise ActionRefused(f'there is no key "{written}"')
    if key in _SWITCHING_OFF:
        raise ActionRefused("that key would leave the device unusable")
    return next(name for name, known in KEYS.items() if known is key)


def _with_text(written: str, view: View) -> Element:
    numbered = re.fullmatch(r"(.*)\[(\d{1,4})\]", written, re.DOTALL)
    source, index = (numbered[1], int(numbered[2])) if numbered else (written, 0)
    for pattern in (f"^(?:{source})$", source):
        try:
            matching = find(Selector(text=Pattern(Template.of(pattern))), view.screen)
        except StepFailure as unusable:
            raise ActionRefused(unusable.message) from None
        found = [one for one in matching if not one.facts.obscured]
        if len(found) > 1 and not numbered:
            raise ActionRefused(f"{len(found)} elements match; choose one with [n]")
        if index < len(found):
            return found[index]
    raise ActionRefused("no element has that text")


def _place(
    element: Element | None, x: float | None, y: float | None, view: View, carried: Element | None = None
) -> tuple[Element | None, Spot | None]:
    """A pixel is kept as a place within the smallest thing around it, which a route can find again."""
    if x is None or y is None:
        if element is None:
            raise ActionRefused("give an element, or both coordinates, for each end")
        return element, None
    if not (0 <= x < view.size[0] and 0 <= y < view.size[1]):
        raise ActionRefused(f"{x:g},{y:g} is outside the picture, which is {view.size[0]}x{view.size[1]}")
    point = view.point(x, y)
    around = [
        one
        for one in view.screen.elements
        if one.bounds.holds(point)
        and one is not carried
        and (one.facts.actionable or one.facts.ids or one.shows_text)
        and not (one.facts.covered or one.facts.obscured or one.facts.scrolled_away)
    ]
    smallest = min(reversed(around), key=lambda one: one.bounds.area, default=None)
    return smallest, spot_of(point, smallest.bounds if smallest else view.screen.tree.viewport)
