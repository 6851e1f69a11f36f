"""What the Android and iOS drivers share: knowing the screen's size, and aiming a finger within it."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from arbigent.core.actions import Scroll, Swipe
from arbigent.core.driver import Driver
from arbigent.core.errors import ActionRefused, RefusedAfterTap
from arbigent.core.geometry import Point, Rect
from arbigent.core.raw_tree import RawTree

# A stroke that starts nearer to an edge is the system's gesture for Back, Home or the notifications.
_EDGE_SHARE = 0.08
# Slow enough for a list to stop near where the finger leaves it.
_SCROLL_MS = 700


@contextmanager
def after_tap() -> Iterator[None]:
    """A refusal inside comes after a tap that may have had an effect, which a route has to keep."""
    try:
        yield
    except ActionRefused as refusal:
        raise RefusedAfterTap(refusal.message, hint=refusal.hint) from refusal


class TouchDriver(Driver):
    """Only `read` raises `AppCrashed`. Were an action to, it would go undone in a scenario that allows crashes."""

    _last_tree: RawTree | None = None
    """Forgotten whenever the screen may have turned."""

    @abstractmethod
    def _look(self) -> RawTree:
        """Read the screen without looking for a crash, and keep it as `_last_tree`."""

    @abstractmethod
    def keyboard_area(self, tree: RawTree) -> Rect | None: ...

    def _known_tree(self) -> RawTree:
        return self._last_tree or self._look()

    def _on_screen(self, point: Point) -> Point:
        """Devices accept a touch outside the screen, and do nothing."""
        if not self._known_tree().viewport.holds(point) and not (screen := self._look().viewport).holds(point):
            raise ActionRefused(f"{point.x},{point.y} is outside the screen of {screen.width}x{screen.height}")
        return point

    def _within_screen(self, swipe: Swipe) -> Swipe:
        """Flows swipe from and to "100%", which is one past the last pixel."""
        screen = self._known_tree().viewport
        start, end = (
            Point(max(0, min(point.x, screen.right - 1)), max(0, min(point.y, screen.bottom - 1)))
            for point in (swipe.start, swipe.end)
        )
        return Swipe(start, end, swipe.duration_ms)

    def _stroke(self, scroll: Scroll) -> Swipe:
        tree = self._known_tree()
        screen = tree.viewport
        node = scroll.target.node if scroll.target else None
        whole = node.bounds.intersection(screen) if node else screen
        margin_x, margin_y = int(screen.width * _EDGE_SHARE), int(screen.height * _EDGE_SHARE)
        keyboard = self.keyboard_area(tree)
        floor = min(screen.bottom - margin_y, keyboard.top) if keyboard else screen.bottom - margin_y
        area = whole.intersection(Rect(margin_x, margin_y, screen.width - 2 * margin_x, floor - margin_y))
        # A strip that lies along an edge, such as a tab bar, has no part outside the margin.
        area = area if area.area else whole
        if not area.area:
            raise ActionRefused("what is to be scrolled is outside the screen")
        x, y = area.centre
        sign = 1 if scroll.direction in ("down", "right") else -1
        if scroll.direction in ("up", "down"):
            reach = sign * int(min(whole.height * scroll.share, area.height - 2) / 2)
            return Swipe(Point(x, y + reach), Point(x, y - reach), _SCROLL_MS)
        reach = sign * int(min(whole.width * scroll.share, area.width - 2) / 2)
        return Swipe(Point(x + reach, y), Point(x - reach, y), _SCROLL_MS)
