"""Where every stage reports its problems, so that it can carry on and find the next."""

from collections.abc import Collection, Iterable, Iterator

from arbigent_dsl.source.diagnostics import Diagnostic, Related, Severity, did_you_mean
from arbigent_dsl.source.position import Position

_COMPARISONS = 50_000


class Collector:
    """Keeps each problem once, however many aliases or calls lead to it."""

    def __init__(self, *, unknown_keys: Severity = Severity.ERROR) -> None:
        self.unknown_keys = unknown_keys
        """How a key of a project that nothing reads is graded."""
        self._found: dict[tuple[Position, str, str], Diagnostic] = {}
        self.error_count = 0
        """Counts repeats too, so comparing it before and after a stage tells whether that stage failed."""
        self._comparisons_left = _COMPARISONS

    def add(self, diagnostic: Diagnostic) -> None:
        self.error_count += diagnostic.severity is Severity.ERROR
        self._found.setdefault((diagnostic.position, diagnostic.rule, diagnostic.message), diagnostic)

    def error(
        self, position: Position, rule: str, message: str, hint: str = "", related: Iterable[Related] = ()
    ) -> None:
        self.add(Diagnostic(position, rule, message, Severity.ERROR, hint, tuple(related)))

    def warning(
        self, position: Position, rule: str, message: str, hint: str = "", related: Iterable[Related] = ()
    ) -> None:
        self.add(Diagnostic(position, rule, message, Severity.WARNING, hint, tuple(related)))

    def suggest(self, word: str, known: Collection[str]) -> str:
        """`did_you_mean` on a budget, so that thousands of mistakes among thousands of names stay quick."""
        if self._comparisons_left <= 0:
            return ""
        self._comparisons_left -= len(known)
        return did_you_mean(word, known)

    def __iter__(self) -> Iterator[Diagnostic]:
        """By file, line and column."""
        return iter(sorted(self._found.values(), key=lambda diagnostic: diagnostic.position))
