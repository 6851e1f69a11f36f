"""What a person does to a screen. A model's tool call and a route's action both become one of these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from arbigent.agent.remote import move_focus
from arbigent.core import actions
from arbigent.core.actions import Action, Direction, Key, Target
from arbigent.core.errors import ActionRefused
from arbigent.core.geometry import Point, Rect
from arbigent.screen.model import Element, Screen
from arbigent.screen.text import quote
from arbigent.screen.waiter import Waiter
from arbigent_dsl.language.templates import Template

Verb = Literal[
    "click",
    "double_click",
    "long_press",
    "hover",
    "focus",
    "input_text",
    "select_option",
    "select_text",
    "press_key",
    "scroll",
    "swipe",
    "drag",
    "back",
    "wait",
]
Spot = tuple[float, float]
"""A place within an element, or else within the screen, in percent from its top left."""
Locator = Callable[[Screen], Element | None]

KEYS: dict[str, Key] = {
    key.value.removeprefix("remote ").removeprefix("dpad ").removeprefix("media ").replace(" ", "_"): key for key in Key
}
_LONG_PRESS_MS = 800
_SWIPES: dict[Direction, tuple[Spot, Spot]] = {
    "left": ((85, 50), (15, 50)),
    "right": ((15, 50), (85, 50)),
    "up": ((50, 80), (50, 20)),
    "down": ((50, 20), (50, 80)),
}


@dataclass(frozen=True, slots=True)
class Move:
    verb: Verb
    text: Template = field(default_factory=Template)
    """What to type, the option to choose, or the words to highlight."""
    clear: bool = False
    submit: bool = False
    key: str = ""
    """A name out of `KEYS`."""
    direction: Direction = "down"
    times: int = 1
    at: Spot | None = None
    to_at: Spot | None = None
    milliseconds: int = 0

    def summary(self, target: str = "", destination: str = "") -> str:
        """For reports. Variables stay placeholders."""
        verb, text = self.verb.replace("_", " "), quote(self.text.render({}))
        place = _place(target, self.at)
        words = {
            "input_text": ["type", text, target and f"into {target}", "and submit" * self.submit],
            "select_option": ["choose", text, "in", target],
            "select_text": ["highlight", text if self.text.parts else "all", "in", target],
            "press_key": ["press", self.key],
            "scroll": [verb, self.direction, target and f"in {target}"],
            "swipe": [verb, self.direction, target and f"on {target}"],
            "drag": [verb, place, "to", _place(destination, self.to_at)],
            "wait": [verb, f"{self.milliseconds} ms"],
        }.get(self.verb, [verb, place])
        return " ".join(filter(None, [*words, f"{self.times} times" * (self.times > 1)]))


@dataclass(frozen=True, slots=True)
class Aim:
    """A move's elements on the screen as it is now."""

    screen: Screen
    element: Element | None = None
    destination: Element | None = None
    find_again: Locator | None = None
    """Given on a TV, where the focus must travel to the element and the screen changes on the way."""


def make(move: Move, aim: Aim, waiter: Waiter, values: Mapping[str, str]) -> None:
    """Perform a move. Raises `TargetMoved` if its element changed before anything was done."""
    if aim.find_again and aim.element:
        move_focus(aim.find_again, waiter)
        aim = Aim(aim.screen)
        if move.verb != "input_text":
            if move.verb == "click":
                waiter.perform(actions.PressKey(Key.CENTER))
            return
    if move.verb == "wait":
        waiter.clock.sleep(move.milliseconds / 1000)
        waiter.forget()
        return
    for _ in range(move.times):
        waiter.perform(_action(move, aim, values))
    if move.submit:
        waiter.perform(actions.PressKey(Key.ENTER))


def spot_of(point: Point, area: Rect) -> Spot:
    across, down = (point.x - area.left) / max(1, area.width), (point.y - area.top) / max(1, area.height)
    return round(100 * across, 1), round(100 * down, 1)


def _action(move: Move, aim: Aim, values: Mapping[str, str]) -> Action:
    target = _target(aim.screen, aim.element, move.at)
    on_element = target if aim.element else None
    match move.verb:
        case "click" | "double_click" | "long_press":
            hold_ms = _LONG_PRESS_MS if move.verb == "long_press" else 0
            return actions.Tap(target, count=2 if move.verb == "double_click" else 1, hold_ms=hold_ms)
        case "hover":
            return actions.Hover(target)
        case "input_text":
            return actions.TypeText(move.text.render(values), on_element, move.clear)
        case "select_option":
            return actions.SelectOption(target, move.text.render(values))
        case "select_text":
            return actions.SelectText(target, move.text.render(values))
        case "press_key":
            return actions.PressKey(KEYS[move.key])
        case "scroll":
            return actions.Scroll(move.direction, on_element)
        case "swipe":
            start, end = (_target(aim.screen, aim.element, spot).point for spot in _SWIPES[move.direction])
            return actions.Swipe(start, end)
        case "drag":
            return actions.Drag(target, _target(aim.screen, aim.destination, move.to_at))
        case "back":
            return actions.Back()
    raise ActionRefused(f"{move.verb} needs an element and deviceFormFactor Tv")


def _target(screen: Screen, element: Element | None, spot: Spot | None) -> Target:
    if element and spot is None:
        return screen.target(element)
    area, (across, down) = element.bounds if element else screen.tree.viewport, spot or (50, 50)
    point = Point(area.left + round(area.width * across / 100), area.top + round(area.height * down / 100))
    if not screen.tree.viewport.holds(point):
        raise ActionRefused("that place is outside the screen", hint="scroll to it first")
    return Target(point)


def _place(element: str, spot: Spot | None) -> str:
    return element if spot is None else f"{element} at {spot[0]:g}%,{spot[1]:g}%".strip()
