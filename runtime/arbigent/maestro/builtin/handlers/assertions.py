"""Assertions and waits."""

from arbigent.maestro.builtin.errors import CommandFailed
from arbigent.maestro.builtin.evaluating import is_true
from arbigent.maestro.builtin.finder import LOOKUP_S, SETTLE_S
from arbigent.maestro.builtin.session import Handler, Session
from arbigent.screen.text import quote
from arbigent_dsl.maestro.model import Command, Condition

_ANIMATION_MS = 15_000
_BETWEEN_PICTURES_S = 0.05


def _wait(session: Session, command: Command) -> None:
    if command.name == "assertVisible":
        condition = Condition(visible=command.selector)
    else:
        condition = command.condition or Condition(not_visible=command.selector)
    if failure := session.unmet(condition, session.number(command, "timeout", LOOKUP_S * 1000) / 1000):
        raise failure


def _assert_true(_: Session, command: Command) -> None:
    value = command.options["condition"]
    if not is_true(value):
        raise CommandFailed(f"the condition came to {quote(value)}", expected="true", found=quote(value))


def _wait_for_animation(session: Session, command: Command) -> str | None:
    driver, clock = session.context.driver, session.clock
    deadline = clock.deadline(session.number(command, "timeout", _ANIMATION_MS) / 1000)
    session.finder.settle(min(SETTLE_S, deadline.remaining))
    last = driver.screenshot(lossless=False)
    while not deadline.passed:
        clock.sleep(_BETWEEN_PICTURES_S)
        last, previous = driver.screenshot(lossless=False), last
        if last == previous:
            return None
    return "the screen was still moving"


HANDLERS: dict[str, Handler] = {
    "assertVisible": _wait,
    "assertNotVisible": _wait,
    "extendedWaitUntil": _wait,
    "assertTrue": _assert_true,
    "waitForAnimationToEnd": _wait_for_animation,
}
