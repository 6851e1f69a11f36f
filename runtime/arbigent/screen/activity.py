"""What an app has done behind its screen, and which part of that belongs to which step."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from arbigent.core.driver import Driver
from arbigent.core.evidence import AppEvent, Download, HttpRequest


class Activity:
    """One attempt's. `long_polls` are the addresses of reads that never end, shared by the whole run."""

    def __init__(self, driver: Driver, long_polls: set[str]) -> None:
        self._driver = driver
        self._long_polls = long_polls
        self._scope = self._last_action = self._taken = self.mark()
        self._held_back: list[int] = []
        self._given_up: set[int] = set()
        self.is_expected: Callable[[HttpRequest], bool] = lambda _: False
        """Whether the present step tolerates a request, so that nothing waits for it."""

    @property
    def is_reported(self) -> bool:
        return self._driver.events() is not None

    def mark(self) -> int:
        """The place of the next event."""
        return len(self._driver.events() or ())

    def since(self, start: int, end: int | None = None) -> Sequence[AppEvent]:
        return (self._driver.events() or ())[start:end]

    @property
    def in_scope(self) -> Sequence[AppEvent] | None:
        """What checks are about: all since the last step that acts began."""
        return self.since(self._scope) if self.is_reported else None

    def begin_acting_step(self) -> None:
        # Before the first step has ended, the page that was opened for it counts as its own.
        self._scope = self._last_action = self._taken

    def begin_action(self) -> None:
        self._last_action = self.mark()

    def take(self, *, failed: bool = False) -> list[AppEvent]:
        """Each event once, for the step that ends now. What is under way and not overdue waits for a later one."""
        events = self.since(0)
        places, self._taken = [*self._held_back, *range(self._taken, len(events))], len(events)
        held = [at for at in places if _is_open_read(events[at]) or (not failed and self._is_under_way(at, events[at]))]
        self._held_back = held
        return [events[at] for at in sorted(set(places) - set(held))]

    def to_judge(self, is_wanted: Callable[[HttpRequest], bool]) -> list[AppEvent]:
        """All in scope. A write that has just begun, such as a session's ping, counts as cancelled unless wanted."""
        return [
            replace(event, pending=False, cancelled=True)
            if isinstance(event, HttpRequest) and self._is_under_way(at, event) and not is_wanted(event)
            else event
            for at, event in enumerate(self.since(self._scope), self._scope)
        ]

    def _is_under_way(self, at: int, event: AppEvent) -> bool:
        return isinstance(event, HttpRequest) and event.unanswered and event.may_write and at not in self._given_up

    def pending_writes(self, until: int, is_write: Callable[[HttpRequest], bool]) -> list[int]:
        """Downloads count too. Past the mark `until`, only what was prompted does, or polling would never end."""

        def is_awaited(at: int, event: AppEvent) -> bool:
            if isinstance(event, HttpRequest):
                wanted = event.unanswered and is_write(event) and (at < until or event.prompted)
                return wanted and not self.is_expected(event)
            return isinstance(event, Download) and event.pending

        events = self.since(0)
        places = (*self._held_back, *range(self._taken, len(events)))
        return [at for at in places if at not in self._given_up and is_awaited(at, events[at])]

    def pending_reads(self) -> list[int]:
        """Those that the last action or page load caused."""
        return [
            at
            for at, event in enumerate(self.since(self._last_action), self._last_action)
            if isinstance(event, HttpRequest) and _is_open_read(event) and event.prompted
            if event.address not in self._long_polls and not self.is_expected(event)
        ]

    def give_up_on(self, places: Sequence[int]) -> None:
        self._given_up.update(places)
        events = self.since(0)
        reads = (event for at in places if isinstance(event := events[at], HttpRequest) and not event.may_write)
        self._long_polls.update(read.address for read in reads)


def _is_open_read(event: AppEvent) -> bool:
    return isinstance(event, HttpRequest) and event.pending and not event.may_write and event.kind != "beacon"
