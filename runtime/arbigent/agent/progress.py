"""Notices when the model is getting nowhere."""

from collections import Counter

from arbigent.core.errors import SolverFailure

_MOST_REPEATS = 3
_MOST_MISSES = 5


class Progress:
    def __init__(self) -> None:
        self._tried: Counter[str] = Counter()
        self._misses = 0

    def note(self, attempt: object, *, got_somewhere: bool, last_feedback: str) -> str:
        """`attempt` is equal for the same call, screen and result. Returns a warning, or ends the goal."""
        self._tried[repr(attempt)] += 1
        self._misses = 0 if got_somewhere else self._misses + 1
        repeats = self._tried[repr(attempt)]
        if repeats > _MOST_REPEATS:
            raise SolverFailure("the model keeps doing the same thing on the same screen", found=last_feedback)
        if self._misses >= _MOST_MISSES:
            raise SolverFailure(f"the model got nowhere in {_MOST_MISSES} steps in a row", found=last_feedback)
        if repeats > 1:
            return "You did just this on this screen before. Try another way, or call goal_failed."
        return "Your last steps got nowhere. Try another way, or call goal_failed." if self._misses >= 3 else ""
