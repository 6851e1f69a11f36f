"""Finds elements as Maestro does: in its own view of the tree, and within its time budgets."""

from collections.abc import Iterator
from dataclasses import replace

from arbigent.core.actions import Action
from arbigent.core.geometry import Rect
from arbigent.core.raw_tree import RawTree
from arbigent.maestro.builtin.clipping import for_flows
from arbigent.maestro.builtin.matching import Matcher
from arbigent.maestro.builtin.view import Element, View, project
from arbigent.screen.waiter import Waiter
from arbigent_dsl.maestro.model import ElementSelector

LOOKUP_S = 17.0
OPTIONAL_LOOKUP_S = 7.0
GLANCE_S = 0.5
"""An element counts as not visible once a search of this length finds nothing."""
SETTLE_S = 2.0
_EVERYWHERE = Rect(-(10**8), -(10**8), 2 * 10**8, 2 * 10**8)


class Finder:
    def __init__(self, waiter: Waiter) -> None:
        self._waiter = waiter
        self._clock = waiter.clock
        self._interacted_at = waiter.clock.now()
        self._projected: list[tuple[RawTree, View]] = []

    def perform(self, action: Action) -> None:
        self._waiter.perform(action)

    def note_interaction(self) -> None:
        self._interacted_at = self._clock.now()

    def budget(self, seconds: float) -> float:
        """Maestro counts a timeout from the last command that changed something, not from the one that waits."""
        return max(0.0, seconds - (self._clock.now() - self._interacted_at))

    def current(self) -> View:
        return self._view_of(self._waiter.recent_tree())

    def settle(self, seconds: float = SETTLE_S) -> View:
        """The screen once two reads agree and nothing is loading, or as it is after `seconds`."""
        view = self.current()
        return self._view_of(self._waiter.settled_tree(seconds, self._view_of, seconds)) if seconds else view

    def wait_for_reads(self) -> bool:
        """Until the page has the data that the last command made it ask for."""
        return self._waiter.wait_for_reads()

    def match(self, selector: ElementSelector, view: View) -> Element | None:
        return Matcher(view, self._waiter.driver.select_css).find(selector)

    def match_clipped(self, selector: ElementSelector, *, off_screen: bool = False) -> Element | None:
        """Also among what a scroll box hides."""
        tree = for_flows(self._waiter.recent_tree(), keep_clipped=True)
        return self.match(selector, project(replace(tree, viewport=_EVERYWHERE) if off_screen else tree))

    def wait_for(self, selector: ElementSelector, seconds: float) -> Element | None:
        return next(filter(None, (self.match(selector, view) for view in self.views(seconds))), None)

    def wait_until_gone(self, selector: ElementSelector, seconds: float) -> bool:
        return any(
            self.match(selector, view) is None and self.wait_for(selector, GLANCE_S) is None
            for view in self.views(seconds)
        )

    def views(self, seconds: float) -> Iterator[View]:
        """The screen again and again, at least once, until `seconds` have passed."""
        return map(self._view_of, self._waiter.trees(seconds))

    def _view_of(self, tree: RawTree) -> View:
        for known, view in self._projected:
            if known.root is tree.root and known.viewport == tree.viewport:
                return view if view.busy == tree.busy else View(view.elements, tree.viewport, tree.busy)
        view = project(for_flows(tree))
        self._projected = [(tree, view), *self._projected[:1]]
        return view
