"""Swiping and scrolling. Directions here are the finger's, unless they are said to be the content's."""

from contextlib import suppress
from typing import cast

from arbigent.core import actions
from arbigent.core.actions import Direction
from arbigent.core.errors import TargetMoved
from arbigent.core.geometry import Point, Rect
from arbigent.core.raw_tree import RawNode
from arbigent.maestro.builtin.clipping import is_clipped
from arbigent.maestro.builtin.errors import CommandFailed
from arbigent.maestro.builtin.finder import GLANCE_S
from arbigent.maestro.builtin.handlers.places import place_in, place_on_element, whole_page
from arbigent.maestro.builtin.session import Handler, Session
from arbigent.maestro.builtin.view import Element, visible_share
from arbigent.maestro.summaries import describe_selector
from arbigent_dsl.maestro.model import Command

_DURATION_MS = 400
_SEARCH_MS = 20_000
_SPEED = 40
_CENTRING_SWIPES = 5
_OPPOSITE: dict[Direction, Direction] = {"up": "down", "down": "up", "left": "right", "right": "left"}
_STARTS = {"up": "50%,50%", "down": "50%,20%", "left": "90%,50%", "right": "10%,50%"}
_IOS_STARTS = {**_STARTS, "up": "50%,90%"}


def _swipe(session: Session, command: Command) -> None:
    options, viewport = command.options, session.finder.current().viewport
    duration = int(session.number(command, "duration", _DURATION_MS))
    if "direction" not in options:
        start, end = (place_in(viewport, options[name]) for name in ("start", "end"))
        session.act(actions.Swipe(start, end, duration), command)
        return
    direction = cast(Direction, options["direction"].lower())
    if command.selector:
        start = place_on_element(session.find(command.selector, optional=command.optional).bounds, options.get("point"))
    else:
        start = place_in(viewport, (_IOS_STARTS if session.platform == "ios" else _STARTS)[direction])
    session.act(_stroke(session, start, direction, duration), command)


def _scroll(session: Session, _: Command) -> None:
    session.act(_stroke(session, session.finder.current().viewport.centre, "up", _DURATION_MS))


def _scroll_until_visible(session: Session, command: Command) -> None:
    selector, finder = command.selector, session.finder
    assert selector is not None
    direction = _OPPOSITE[cast(Direction, command.options.get("direction", "down").lower())]
    deadline = session.clock.deadline(session.number(command, "timeout", _SEARCH_MS) / 1000)
    speed = session.number(command, "speed", _SPEED)
    duration = int(10 * (100 - (speed if 0 <= speed <= 100 else _SPEED))) + 1
    # Maestro divides whole numbers here, so any percentage under 100 asks for no more than being on the screen.
    least_share = session.number(command, "visibilityPercentage", 100) // 100
    centring = _CENTRING_SWIPES if command.options.get("centerElement") == "true" else 0
    glance = GLANCE_S
    at_their_end: set[object] = set()
    while True:
        element, before = finder.wait_for(selector, glance), finder.current()
        if element:
            share = 1 if element.select else visible_share(element.bounds, before.viewport)
            if centring and share > 0.1:
                centring -= 1
                if _is_near_centre(element, before.viewport, direction):
                    return
            elif share >= least_share:
                return
        if deadline.passed:
            break
        if session.platform == "web":
            _scroll_page_or_box(session, command, _OPPOSITE[direction], at_their_end)
        else:
            session.act(_stroke(session, before.viewport.centre, direction, duration), command)
        # A screen that moved has just settled. One that did not may be waiting for more content.
        glance = GLANCE_S if finder.current() == before and not (element and centring) else 0
    if element is None:
        raise session.not_found(selector, f"scrolling {_OPPOSITE[direction]} did not reveal")
    message = f"scrolling never brought all of {describe_selector(selector)} onto the screen"
    raise CommandFailed(message, hint="if a part is enough, lower visibilityPercentage")


def _scroll_page_or_box(session: Session, command: Command, direction: Direction, at_their_end: set[object]) -> None:
    """The box that hides the element, if one does. Else the window, and after it each box, the largest first."""
    assert command.selector is not None
    finder, waiter = session.finder, session.context.waiter
    sought, before = finder.match_clipped(command.selector, off_screen=True), waiter.recent_tree().root
    boxes = [node for node in before.walk() if ":scrollable" in node.attributes and ":hidden" not in node.attributes]
    hiding = [sought.node] if sought and is_clipped(sought.node) else []
    for node in (*hiding, before, *sorted(boxes, key=lambda box: -box.bounds.area)):
        if node.handle not in at_their_end:
            with suppress(TargetMoved):
                session.act(actions.Scroll(direction, actions.Target(node.bounds.centre, node), share=0.5), command)
            if _places(waiter.recent_tree().root) != _places(before):
                return
            at_their_end.add(node.handle)
    # More may be loading.
    at_their_end.clear()


def _places(root: RawNode) -> list[Rect]:
    return [node.bounds for node in root.walk()]


def _stroke(session: Session, start: Point, direction: Direction, duration_ms: int) -> actions.Action:
    """From `start` to a tenth of the screen from its edge. On the web, Maestro moves the page by half a screen."""
    if session.platform == "web":
        return actions.Scroll(_OPPOSITE[direction], whole_page(session.finder.current()), share=0.5)
    edge = place_in(session.finder.current().viewport, "10%,10%" if direction in ("up", "left") else "90%,90%")
    end = Point(start.x, edge.y) if direction in ("up", "down") else Point(edge.x, start.y)
    return actions.Swipe(start, end, duration_ms)


def _is_near_centre(element: Element, viewport: Rect, direction: Direction) -> bool:
    """Within a fifth of the screen of the middle, or past it."""
    axis, length = (1, viewport.height) if direction in ("up", "down") else (0, viewport.width)
    beyond = element.bounds.centre[axis] - viewport.centre[axis]
    return (beyond if direction in ("up", "left") else -beyond) < length // 5


HANDLERS: dict[str, Handler] = {"swipe": _swipe, "scroll": _scroll, "scrollUntilVisible": _scroll_until_visible}
