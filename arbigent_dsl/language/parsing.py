"""From the text of a check, a selector or a reading to its tree. Each raises `LanguageError`."""

import re
from functools import lru_cache
from typing import Any, Literal, cast

from arbigent_dsl.language.builder import TreeBuilder
from arbigent_dsl.language.errors import LanguageError
from arbigent_dsl.language.grammars import parser
from arbigent_dsl.language.syntax_errors import explain
from arbigent_dsl.language.tree import Check, Reading, Selector, Tolerance

DEEPEST = 100
# A text or a pattern that is never closed runs to the end, so that nothing is searched twice.
_LITERAL = "|".join(rf"{mark}[^{mark}\\]*(?:\\.[^{mark}\\]*)*{mark}?" for mark in "\"'/")
_NESTING = re.compile(rf"{_LITERAL}|(?P<opener>\(|(?<![^\W\d])(?:not|in)\b)", re.DOTALL)


def parse_check(text: str) -> Check:
    return cast(Check, _parse(text, "check"))


def parse_selector(text: str) -> Selector:
    return cast(Selector, _parse(text, "selector"))


def parse_reading(text: str) -> Reading:
    """What a `capture` reads: `text(…)`, `count(…)`, `url`, `title` or `platform`."""
    return cast(Reading, _parse(text, "reading"))


def parse_tolerance(text: str) -> Tolerance:
    """One item of `tolerate`: a request, an exception or a selector."""
    return cast(Tolerance, _parse(text, "tolerance"))


def parse_for_answer(text: str, start: Literal["check", "reading"], builder: type) -> Any:
    """`builder` is one of those in `answers`."""
    return _parse(text, start, builder)


@lru_cache(maxsize=4096)
def _parse(text: str, start: str, builder: type = TreeBuilder) -> Any:
    from lark import UnexpectedInput

    if len(text) > DEEPEST and sum(bool(part["opener"]) for part in _NESTING.finditer(text)) > DEEPEST:
        raise LanguageError(f'more than {DEEPEST} of "(", "not" and "in"', hint="split it into a list of checks")
    try:
        return parser("checks", "check", "selector", "reading", "tolerance", builder=builder).parse(text, start=start)
    except UnexpectedInput as error:
        raise explain(error, text, start) from None
