"""The one record of a problem in a source file. Every output format derives from it."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from arbigent_dsl.source.position import Position


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Related:
    """Another place that explains a diagnostic: an earlier definition, or a call that led here."""

    position: Position
    message: str


@dataclass(frozen=True, slots=True)
class Diagnostic:
    position: Position
    rule: str
    message: str
    severity: Severity = Severity.ERROR
    hint: str = ""
    related: tuple[Related, ...] = ()
    source_line: str = ""


LIKELY_TYPO = 0.8
"""A likeness at which a word is taken for a misspelling, and not merely given a hint."""


def did_you_mean(word: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """A hint that names the closest known word, or nothing when none is close."""
    from difflib import get_close_matches

    by_folded = {_folded(name): name for name in known}
    closest = get_close_matches(_folded(word), by_folded, n=1, cutoff=likeness)
    return f'did you mean "{by_folded[closest[0]]}"?' if closest else ""


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word[:200]).casefold()
