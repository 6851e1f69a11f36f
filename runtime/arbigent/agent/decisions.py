"""From a tool call to a move on the screen that its solver saw. What is not allowed is refused here, in code."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from arbigent.actions.base import MOST_REPEATS, Spot, UserAction, spot_of
from arbigent.actions.catalogue import ACTIONS
from arbigent.actions.keys import PressKey
from arbigent.actions.pointer import Click
from arbigent.actions.text import InputText
from arbigent.agent.solver import Act, Choice, Claim, GiveUp, Move, Search, Unusable
from arbigent.agent.view import View
from arbigent.core.errors import ActionRefused, StepFailure
from arbigent.models.contract import Tool, ToolCall
from arbigent.screen.describing import describe
from arbigent.screen.matching import find
from arbigent.screen.model import Element
from arbigent.screen.text import clip, tidy
from arbigent_dsl.language.templates import Template, Variable
from arbigent_dsl.language.tree import Pattern, Selector

_LONGEST_TEXT = 10_000
_LONGEST_NOTE = 300
_WHOLE_CONTROLS = frozenset({"button", "link", "checkbox", "radio", "switch", "tab", "menuitem"})


@dataclass(frozen=True, slots=True)
class _Common:
    """The arguments that belong to no one action."""

    element: int | None = None
    to_element: int | None = None
    x: float | None = None
    y: float | None = None
    to_x: float | None = None
    to_y: float | None = None
    text: str | int = ""
    count: int = 1
    popup: bool = False
    evidence: list[int] = field(default_factory=list)
    reason: str = ""


def choice_of(call: ToolCall, tools: Iterable[Tool], view: View, named: Collection[str]) -> Choice:
    """`named` are the secrets that may be typed."""
    try:
        move = move_of(call, tools, view, named)
    except ActionRefused as refusal:
        move = Unusable(refusal.message)
    return choice_for(call, move)


def choice_for(call: ToolCall, move: Move) -> Choice:
    note = "".join(filter(str.isprintable, clip(tidy(str(call.arguments.get("note") or "")), _LONGEST_NOTE)))
    name = clip(tidy(call.name), 64).replace("_", " ")
    return Choice(move, name, note, identity=(call.name, {**call.arguments, "note": ""}))


def move_of(call: ToolCall, tools: Iterable[Tool], view: View, named: Collection[str]) -> Move:
    """Raises `ActionRefused` with feedback for the solver."""
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        raise ActionRefused("there is no such tool")
    # Models send null for what they leave out.
    given = {
        key: value
        for key, value in call.arguments.items()
        if key in tool.parameters["properties"] and value is not None
    }
    if missing := [name for name in tool.parameters["required"] if name not in given and name != "evidence"]:
        raise ActionRefused(f"{call.name} needs {' and '.join(missing)}")
    common = _converted(call.name, given, _Common)
    match call.name:
        case "search":
            return Search(str(common.text))
        case "goal_failed":
            return GiveUp(clip(tidy(common.reason), 600))
        case "goal_achieved":
            return Claim(list(filter(None, map(view.listing.element, common.evidence))))
        case "click_text":
            return Act(Click(), _usable(_with_text(str(common.text), view), view))
        case "click_at":
            element, at = _place(None, common.x, common.y, view)
            is_control = element is not None and element.role in _WHOLE_CONTROLS and bool(element.name)
            return Act(Click(at=None if is_control else at), element)
    return _act(PressKey if call.name == "dpad" else ACTIONS[call.name], given, common, view, named)


def _act(kind: type[UserAction], given: dict[str, Any], common: _Common, view: View, named: Collection[str]) -> Act:
    element, destination = _listed(common.element, view), None
    own: dict[str, Any] = {}
    for name, argument in kind.arguments().items():
        if (key := argument.in_tool or name) not in given:
            continue
        if isinstance(argument.default, Template):
            own[name] = _text(str(_converted(kind.name, given[key], str | int)), view, named)
        else:
            own[name] = _converted(kind.name, given[key], type(argument.default))
    if kind.has_destination:
        element, own["at"] = _place(element, common.x, common.y, view)
        destination, own["to_at"] = _place(_listed(common.to_element, view), common.to_x, common.to_y, view, element)
    elif not kind.target_is_an_area:
        element = _usable(element, view)
    if kind is InputText and element is None and (focused := view.screen.focused) and focused.facts.editable:
        element = focused
    action, count = kind.from_tool(own, min(max(common.count, 1), MOST_REPEATS))
    for name, argument in kind.arguments().items():
        if argument.choices and getattr(action, name) not in argument.choices:
            raise ActionRefused(f"bad arguments for {kind.name}: {name} is one of {', '.join(argument.choices)}")
    return Act(action, element, destination, common.popup, count)


def _converted(tool: str, value: object, wanted: Any) -> Any:
    """Models send "3" for 3."""
    try:
        return msgspec.convert(value, wanted, strict=False)
    except msgspec.ValidationError as error:
        raise ActionRefused(f"bad arguments for {tool}: {error}") from None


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


def _text(text: str, view: View, named: Collection[str]) -> Template:
    """Only the placeholders of secrets mean anything, and only those that the goal names are typed."""
    if len(text) > _LONGEST_TEXT:
        raise ActionRefused(f"the text is longer than {_LONGEST_TEXT} characters")
    placeholders = {str(Variable(name)): Variable(name) for name in view.screen.secrets.names}
    if unnamed := [written for written, one in placeholders.items() if written in text and one.name not in named]:
        raise ActionRefused(f"the goal does not name {unnamed[0]}, so it may not be typed")
    pieces = re.split(f"({'|'.join(map(re.escape, placeholders))})", text) if placeholders else [text]
    return Template.of(*(placeholders.get(piece, piece) for piece in pieces))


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
