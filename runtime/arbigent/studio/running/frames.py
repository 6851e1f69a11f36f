"""The live screen, as a series of pictures with the elements that each shows."""

import time
from collections import deque
from dataclasses import dataclass, field
from functools import cached_property

from arbigent.agent.listing import Listing, list_screen
from arbigent.core.driver import Driver
from arbigent.core.errors import UsageError
from arbigent.core.raw_tree import RawTree
from arbigent.core.secrets import Secrets
from arbigent.screen.model import Screen
from arbigent.screen.projection import project
from arbigent.screen.screenshots import screenshot
from arbigent.studio.pulse import Pulse

_FRAMES_KEPT = 20
_DURING_A_RUN_S = 0.3


@dataclass(frozen=True)
class Frame:
    number: int
    screen: Screen
    picture: bytes = field(repr=False)
    """With secrets masked."""

    @cached_property
    def listing(self) -> Listing:
        return list_screen(self.screen)


class Frames:
    def __init__(self, pulse: Pulse) -> None:
        self._pulse = pulse
        self._frames: deque[Frame] = deque(maxlen=_FRAMES_KEPT)
        self._count = 0
        self._taken_at = 0.0

    @property
    def latest(self) -> Frame | None:
        return self._frames[-1] if self._frames else None

    @property
    def age_s(self) -> float:
        return time.monotonic() - self._taken_at

    def frame(self, number: int) -> Frame:
        if found := next((frame for frame in list(self._frames) if frame.number == number), None):
            return found
        raise UsageError("the screen has changed since then", hint="try again")

    def take(self, driver: Driver, screen: Screen) -> None:
        picture, last = screenshot(driver, screen, lossless=False), self.latest
        self._taken_at = time.monotonic()
        if last is None or last.picture != picture or last.screen.layout != screen.layout:
            self._count += 1
            self._frames.append(Frame(self._count, screen, picture))
            self._pulse.beat()

    def glimpse(self, driver: Driver, tree: RawTree, secrets: Secrets) -> None:
        """During a run, which must not be slowed down much. Nor may a secret move between tree and picture."""
        if self.age_s >= _DURING_A_RUN_S and not tree.busy:
            screen, last = project(tree, secrets), self.latest
            if last is None or last.screen.layout != screen.layout:
                self.take(driver, screen)

    def clear(self) -> None:
        self._frames.clear()
        self._pulse.beat()
