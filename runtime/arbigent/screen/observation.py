from collections.abc import Sequence
from dataclasses import dataclass

from arbigent.core.evidence import AppEvent, Download, HttpRequest, PageError
from arbigent.core.results import Problem
from arbigent.screen.model import Element, Screen


@dataclass(frozen=True, slots=True)
class Observation:
    """The screen, and what has happened since an earlier one."""

    screen: Screen | None = None
    """Left out where only the events matter, which saves reading it."""
    events: Sequence[AppEvent] = ()
    messages: Sequence[Element] = ()
    """What the app has newly said."""
    twins: Sequence[str] = ()
    """Values that the last action sent, and that have come back in several new rows which are alike."""
    obstacle: Problem | None = None
    """Why the next action has no usable target."""

    @property
    def requests(self) -> list[HttpRequest]:
        return [event for event in self.events if isinstance(event, HttpRequest)]

    @property
    def errors(self) -> list[PageError]:
        return [event for event in self.events if isinstance(event, PageError)]

    @property
    def downloads(self) -> list[Download]:
        return [event for event in self.events if isinstance(event, Download)]
