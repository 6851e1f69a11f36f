"""Decides from a page's requests whether it is still at work."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

REQUEST_TIMEOUT_S = 3.0
"""A request that takes longer is a long poll or a stream, or too slow to count as part of settling."""
ACTIVITY_TIMEOUT_S = 5.0
"""This long after the last action or navigation, whatever still goes on is the page's background noise."""
_REPOLL_S = 1.0
_AWAITED_KINDS = frozenset({"document", "stylesheet", "script", "xhr", "fetch", "image", "font"})


@dataclass(frozen=True, slots=True)
class _Pending:
    address: str
    started: float
    is_poll: bool


class Traffic:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._pending: dict[Hashable, _Pending] = {}
        self._polls_ended: dict[str, float] = {}
        self._stirred = now()

    def stir(self) -> None:
        """An action or a navigation has given the page a reason to work."""
        self._stirred = self._now()

    def started(self, request: Hashable, url: str, kind: str) -> None:
        if kind not in _AWAITED_KINDS:
            return
        address = url.partition("?")[0]
        ended = self._polls_ended.pop(address, None)
        is_poll = ended is not None and self._now() - ended < _REPOLL_S
        self._pending[request] = _Pending(address, self._now(), is_poll)

    def ended(self, request: Hashable) -> None:
        pending = self._pending.pop(request, None)
        if pending and (pending.is_poll or self._now() - pending.started > REQUEST_TIMEOUT_S):
            self._polls_ended[pending.address] = self._now()

    def forget(self, is_stale: Callable[[Hashable], bool]) -> None:
        """The end of a request is not always reported once its document has gone."""
        self._pending = {request: pending for request, pending in self._pending.items() if not is_stale(request)}

    def is_busy(self, *, page_is_moving: bool) -> bool:
        now = self._now()
        if now - self._stirred > ACTIVITY_TIMEOUT_S:
            return False
        return page_is_moving or any(
            not pending.is_poll and now - pending.started < REQUEST_TIMEOUT_S for pending in self._pending.values()
        )
