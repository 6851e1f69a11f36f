"""Looks at a device over time: reads it, waits for it to settle, and waits for something to be so."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from arbigent.core.actions import Action
from arbigent.core.clock import Clock
from arbigent.core.driver import Driver
from arbigent.core.errors import StepFailure
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent.core.secrets import Secrets
from arbigent.screen.checks import all_hold, explain, holds
from arbigent.screen.describing import without_repeats
from arbigent.screen.model import Screen
from arbigent.screen.projection import project
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.tree import Check

_RESTLESS_S = 1.5
"""A screen that changes at every read for this long, as under a stopwatch, is taken as it is."""
_REACTION_S = 1.5
_UNMET = "the check does not hold"
_SHORTEST_PAUSE_S = 0.01
_LONGEST_PAUSE_S = 0.1


class Waiter:
    """One attempt's view of its device. `timeout` is how many seconds a wait may take."""

    def __init__(self, driver: Driver, clock: Clock, secrets: Secrets, timeout: float) -> None:
        self.driver = driver
        self.clock = clock
        self.secrets = secrets
        self.timeout = timeout
        self.saw_work = False
        """Whether the device was busy at any read since the last action."""
        self._last: Screen | None = None
        self._settled = False

    def perform(self, action: Action) -> None:
        self.clock.checkpoint()
        self.forget()
        self.saw_work = False
        self.driver.perform(action)

    def forget(self) -> None:
        """Something else has acted on the device."""
        self._last, self._settled = None, False

    def grow_stale(self) -> None:
        """Time has passed, so the last screen needs a read to confirm it."""
        self._settled = False

    def read(self) -> Screen:
        self.clock.checkpoint()
        tree, last = self.driver.read(), self._last
        self.saw_work |= tree.busy
        if last is None or last.secrets is not self.secrets or not _same_elements(last.tree, tree):
            self._last = project(tree, self.secrets)
        else:
            self._last = last if replace(last.tree, root=tree.root) == tree else replace(last, tree=tree)
        self._settled = False
        return self._last

    def settled(self, timeout: float | None = None) -> Screen:
        """The screen once no request is pending and two reads agree, or as it is when timeout runs out."""
        if self._last and self._settled and self._last.secrets is self.secrets:
            return self._last
        deadline = self.clock.deadline(self.timeout if timeout is None else timeout)
        restless = self.clock.deadline(_RESTLESS_S)
        previous = self._last or self.read()
        while True:
            self.driver.next_frame()
            screen = self.read()
            if screen.tree.busy or previous.tree.busy:
                restless = self.clock.deadline(_RESTLESS_S)
            elif screen is previous or screen.layout == previous.layout or restless.passed:
                break
            if deadline.passed:
                break
            if screen.tree.busy or screen.layout != previous.layout:
                self.clock.sleep(_SHORTEST_PAUSE_S)
            previous = screen
        self._settled = True
        return screen

    def after_reaction(self) -> Screen:
        """The settled screen, once the app has also done what it put off for a moment."""
        self.settled()
        self.until(lambda screen: not screen.tree.reacting, _REACTION_S)
        return self.settled()

    def screens(self, timeout: float | None = None) -> Iterator[Screen]:
        """Settled screens, at least one, until timeout runs out."""
        deadline = self.clock.deadline(self.timeout if timeout is None else timeout)
        pause = _SHORTEST_PAUSE_S
        yield self.settled(deadline.remaining)
        while not deadline.passed:
            self.clock.sleep(min(pause, deadline.remaining))
            pause = min(2 * pause, _LONGEST_PAUSE_S)
            self.grow_stale()
            yield self.settled(deadline.remaining)

    def until(self, condition: Callable[[Screen], object], timeout: float | None = None) -> bool:
        return any(map(condition, self.screens(timeout)))

    def expect(self, checks: Sequence[Check], message: str = _UNMET) -> None:
        """Wait until all the checks hold on one screen; else fail with what was found."""
        self.until(lambda screen: all_hold(checks, screen))
        if failure := unmet(checks, self.settled(), message):
            raise failure


def unmet(checks: Sequence[Check], screen: Screen, message: str = _UNMET) -> StepFailure | None:
    failing = [check for check in checks if not holds(check, screen)]
    if not failing:
        return None
    found = without_repeats((explain(check, screen) for check in failing), screen)
    return StepFailure(message, expected="\n".join(map(write, failing)), found="\n".join(found))


def _same_elements(one: RawTree, other: RawTree) -> bool:
    """Comparing is much cheaper than projecting, and most reads only confirm the last."""
    if (one.platform, one.viewport) != (other.platform, other.viewport):
        return False
    return one.root is other.root or all(map(_same_node, zip_longest(one.root.walk(), other.root.walk())))


def _same_node(pair: tuple[RawNode | None, RawNode | None]) -> bool:
    one, other = pair
    return (
        one is not None
        and other is not None
        and (one.tag, one.bounds, one.handle, one.attributes, len(one.children))
        == (other.tag, other.bounds, other.handle, other.attributes, len(other.children))
    )
