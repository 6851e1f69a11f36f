"""Moves the focus to an element with a TV's D-pad."""

from collections.abc import Callable

from arbigent.core.actions import Key, PressKey
from arbigent.core.errors import ActionRefused
from arbigent.core.geometry import Rect
from arbigent.screen.describing import describe
from arbigent.screen.model import Element, Screen
from arbigent.screen.waiter import Waiter

_MOST_PRESSES = 80
_OPPOSITE = {Key.UP: Key.DOWN, Key.DOWN: Key.UP, Key.LEFT: Key.RIGHT, Key.RIGHT: Key.LEFT}


class DeadEnd(ActionRefused):
    """No presses bring the focus to the element."""


def move_focus(locate: Callable[[Screen], Element | None], waiter: Waiter) -> None:
    """Press towards the element, and round what is in the way. No key is tried twice from one place."""
    tried: set[tuple[object, Key]] = set()
    screen, key = waiter.settled(), Key.DOWN
    for _ in range(_MOST_PRESSES):
        target, focused = locate(screen), screen.focused
        if target and focused and has_focus(target, screen):
            return
        # A press can scroll the target out of the tree, and then the way to it is the way back.
        wanted = _towards(focused.bounds, target.bounds) if target and focused else [_OPPOSITE[key], *_OPPOSITE]
        place = focused and (focused.role, focused.name, focused.facts.ids, focused.bounds)
        untried = [one for one in wanted if (place, one) not in tried]
        if not untried:
            break
        key = untried[0]
        tried.add((place, key))
        waiter.perform(PressKey(key))
        screen = waiter.settled()
    stuck = f"it stops on {describe(screen.focused, screen)}" if screen.focused else "nothing takes the focus"
    raise DeadEnd("the D-pad cannot bring the focus to that element", found=stuck)


def has_focus(target: Element, screen: Screen) -> bool:
    """It has the focus itself, or is just the face of what has."""
    focused = screen.focused
    if focused is None or target.holds(focused):
        return focused is not None
    controls = [part for part in screen.within(focused)[1:] if part.facts.actionable]
    return focused.holds(target) and focused.facts.actionable and all(part.holds(target) for part in controls)


def _towards(start: Rect, end: Rect) -> list[Key]:
    """All four keys, the likeliest first. Rows are changed before columns, as TV layouts are stacks of rows."""
    vertical = Key.DOWN if end.centre.y >= start.centre.y else Key.UP
    horizontal = Key.RIGHT if end.centre.x >= start.centre.x else Key.LEFT
    same_row = end.top < start.bottom and start.top < end.bottom
    first, second = (horizontal, vertical) if same_row else (vertical, horizontal)
    return [first, second, _OPPOSITE[second], _OPPOSITE[first]]
