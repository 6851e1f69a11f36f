"""Taps, double taps and long presses."""

from arbigent.core import actions
from arbigent.core.geometry import Point
from arbigent.maestro.builtin.handlers.places import place_in, place_on_element, whole_page
from arbigent.maestro.builtin.session import Handler, Session
from arbigent.maestro.builtin.view import Element, View, option_label
from arbigent_dsl.maestro.model import Command, ElementSelector

_LONG_PRESS_MS = 3000
_DELAY_MS = 100
_UNCOVER_S = 10


def _tap(session: Session, command: Command) -> None:
    finder, selector = session.finder, command.selector
    if selector is None:
        _tap_at(session, command, place_in(finder.current().viewport, command.options["point"]))
        return
    element = _aim(session, command, selector)
    if element.select is not None:
        select = actions.Target(element.select.bounds.centre, element.select)
        session.act(actions.SelectOption(select, option_label(element.node)), command)
        return
    point = place_on_element(element.bounds, command.options.get("point"))
    changed = _tap_at(session, command, point)
    if (
        command.options.get("waitUntilVisible") == "true"
        and not changed
        and _covered(session, selector, finder.current())
    ):
        for view in finder.views(_UNCOVER_S):
            if not _covered(session, selector, view):
                break
        _tap_at(session, command, point)


def _aim(session: Session, command: Command, selector: ElementSelector) -> Element:
    """The element where it has come to rest. As in Maestro, whatever covers it gets the tap."""
    finder = session.finder
    element = session.find(selector, optional=command.optional)
    view = finder.settle(session.settle_seconds(command))
    element = finder.match(selector, view) or session.find(selector, optional=command.optional)
    height, off_centre = view.viewport.height, element.bounds.centre.y - view.viewport.centre.y
    if session.platform == "web" and element.select is None and abs(off_centre) > height / 2:
        session.act(
            actions.Scroll("down" if off_centre > 0 else "up", whole_page(view), share=abs(off_centre) / height)
        )
        handle = element.node.handle
        return next((each for each in finder.current().elements if each.node.handle == handle), element)
    return element


def _tap_at(session: Session, command: Command, point: Point) -> bool:
    """Whether the screen changed."""
    before = session.finder.current()
    for _ in range(2 if command.options.get("retryTapIfNoChange") == "true" else 1):
        _press(session, command, actions.Target(point))
        if session.finder.settle(session.settle_seconds(command)) != before:
            return True
    return False


def _press(session: Session, command: Command, target: actions.Target) -> None:
    perform, clock = session.finder.perform, session.clock
    double = command.name == "doubleTapOn"
    if command.name == "longPressOn":
        perform(actions.Tap(target, hold_ms=_LONG_PRESS_MS))
    elif double and "delay" not in command.options:
        perform(actions.Tap(target, count=2))
    else:
        next_tap = clock.deadline(0)
        for _ in range(2 if double else max(1, int(session.number(command, "repeat", 1)))):
            clock.sleep(next_tap.remaining)
            next_tap = clock.deadline(session.number(command, "delay", _DELAY_MS) / 1000)
            perform(actions.Tap(target))


def _covered(session: Session, selector: ElementSelector, view: View) -> bool:
    element = session.finder.match(selector, view)
    return element is None or view.topmost_at(element.bounds.centre) is not element


HANDLERS: dict[str, Handler] = {"tapOn": _tap, "doubleTapOn": _tap, "longPressOn": _tap}
