"""Compares a check with a second observation of the same text, in which only numbers may differ."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from arbigent.core.evidence import Download
from arbigent.screen.checks import Events, bind, holds, read
from arbigent.screen.matching import search
from arbigent.screen.model import Screen
from arbigent.screen.wording import Wording, escaped
from arbigent_dsl.language.templates import Template, Variable
from arbigent_dsl.language.tree import AllOf, AnyOf, Check, Comparison, Downloaded, Pattern, Selector, TextOf, Visible

Text = Template | Pattern

# In a pattern's source: a word with a digit, with those that are joined to it, and the noun that it may count.
_NUMBER = re.compile(r"(?<![\\{\w])([^\W_]*\d[^\W_]*(?:(?:\\\.|[,-])[^\W_]*\d[^\W_]*)*)(?![^\W_]|\})( [^\W\d]{3,}\b)?")
_ANY_NUMBER = r"[\w.,-]*\d[\w.,-]*"
_MOST_TRIED = 20


def loosened(check: Check, screen: Screen, events: Events, wording: Wording) -> Check | None:
    """The check, with a pattern for each number that differs now. Nothing if more than that differs."""
    return _Second(screen, events, wording, exact=False).agreeing(check)


def updated(check: Check, screen: Screen, events: Events, wording: Wording) -> Check | None:
    """The check as it would be recorded now, where only numbers differ or the same element has another text."""
    return _Second(screen, events, wording, exact=True).agreeing(check)


class _Second:
    def __init__(self, screen: Screen, events: Events, wording: Wording, *, exact: bool) -> None:
        self._screen = screen
        self._events = events
        self._wording = wording
        self._exact = exact

    def agreeing(self, check: Check) -> Check | None:
        return next(filter(self._holds, self._variants(check)), None)

    def _holds(self, check: Check) -> bool:
        return holds(bind(check, self._wording.values), self._screen, self._events)

    def _variants(self, check: Check) -> Iterator[Check]:
        yield check
        match check:
            case AnyOf(checks) | AllOf(checks):
                kept = tuple(filter(None, map(self.agreeing, checks)))
                if kept and (isinstance(check, AnyOf) or len(kept) == len(checks)):
                    yield replace(check, checks=kept) if len(kept) > 1 else kept[0]
            case Visible(selector):
                yield from map(Visible, self._selectors(selector))
            case Downloaded(name):
                files = [event.name for event in self._events or () if isinstance(event, Download)]
                yield from map(Downloaded, self._texts(name, files))
            case Comparison(TextOf(selector), "==" | "matches", Template() | Pattern() as text):
                for sought in (selector, *self._selectors(selector)):
                    yield from self._comparisons(TextOf(sought), text)

    def _comparisons(self, reading: TextOf, text: Text) -> Iterator[Check]:
        if (now := read(bind(reading, self._wording.values), self._screen)) is not None:
            texts = [self._wording.lasting(str(now), any_case=False)] if self._exact else self._texts(text, [str(now)])
            yield from (
                Comparison(reading, "matches" if isinstance(one, Pattern) else "==", one) for one in (text, *texts)
            )

    def _selectors(self, selector: Selector) -> Iterator[Selector]:
        if selector.text is not None:
            labels = [label for element in self._screen.elements for label in element.labels]
            yield from (replace(selector, text=text) for text in self._texts(selector.text, labels))

    def _texts(self, text: Text, candidates: Sequence[str]) -> list[Text]:
        pieces = _pieces(text, self._wording)
        if not any(isinstance(piece, tuple) for piece in pieces):
            return []
        source = "".join(_open(piece, self._wording.values) for piece in pieces)
        found = [one for one in dict.fromkeys(candidates) if search(source, one)][:_MOST_TRIED]
        return [self._wording.lasting(one) if self._exact else _pattern(pieces, source, one) for one in found]


Piece = str | Variable | tuple[str, str]
"""Regular expression, a variable, or a number with the noun after it."""


def _pieces(text: Text, wording: Wording) -> list[Piece]:
    """A number that the goal asks for is no piece of its own, and so always stays."""
    if isinstance(text, Pattern):
        parts = list(text.source.parts)
    else:
        parts = ["^", *(escaped(part) if isinstance(part, str) else part for part in text.parts), "$"]
    pieces: list[Piece] = []
    for part in parts:
        done = 0
        for number in _NUMBER.finditer(part) if isinstance(part, str) else ():
            if not wording.asked_for(number[1].replace("\\", "")):
                pieces += [str(part)[done : number.start()], (number[1], number[2] or "")]
                done = number.end()
        pieces.append(part[done:] if isinstance(part, str) else part)
    return pieces


def _open(piece: Piece, values: Mapping[str, str]) -> str:
    if isinstance(piece, tuple):
        return f"(?P<number>{_ANY_NUMBER})(?P<noun>{_any_count_of(piece[1])})"
    return re.escape(values.get(piece.name, str(piece))) if isinstance(piece, Variable) else piece


def _any_count_of(noun: str) -> str:
    return noun and f"{noun.removesuffix('s')}s?"


def _pattern(pieces: Sequence[Piece], source: str, seen: str) -> Pattern:
    import regex

    match = regex.search(source, seen, regex.IGNORECASE)
    assert match is not None
    now = zip(match.captures("number"), match.captures("noun"), strict=True)
    parts: list[str | Variable] = []
    for piece in pieces:
        if not isinstance(piece, tuple):
            parts.append(piece)
            continue
        (was, noun), (number, new_noun) = piece, next(now)
        any_number = r"\d+" if (was + number).isdecimal() else _ANY_NUMBER
        parts += [was if was == escaped(number) else any_number, noun if noun == new_noun else _any_count_of(noun)]
    return Pattern(Template.of(*parts))
