"""Every guess from wording or color. A guess may rank selectors, or pick the texts that the judge is asked about."""

import re
from collections.abc import Iterator

from arbigent.screen.model import Element

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_UNIT = r"(?:(?:sec|second|min|minute|hr|hour|day|week|month|year)s?|mo|[smhdwy])"
# From what is plainly a time to the pattern that is stored for it.
_TIMES = {
    r"\b\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?": r"\d+:[\d:.]+( ?[ap]\.?m\.?)?",
    r"\b(?:\d{4}-\d\d-\d\d|\d{1,2}[./]\d{1,2}[./](?:\d{4}|\d\d))\b": r"[\d./-]+",
    rf"\b{_WEEKDAY}(?:{_MONTH} \d{{1,2}},?|\d{{1,2}} {_MONTH}) \d{{4}}\b": r"[\w., ]+ \d{4}",
    rf"\b(?:(?:(?:\d+ ?|an? ){_UNIT},? )+ago|just now)\b|^now$": r"(.+ ago|(just )?now)",
}
# Likewise for what looks generated. An amount can look so too, so these never enter a proof.
_GENERATED = {
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b": r"[\w-]+",
    r"(?<![$€£¥₹\d.,])(?<![$€£¥₹] )(?<![\w])[a-z]*\d{4,}\w*(?![.,]\d| ?[$€£¥₹円%])": r"\w*\d\w*",
    r"\b(?=(?:[a-z]*\d){2})(?=\d*[a-z])(?!\d+[a-z]+\b)[a-z\d]{6,}\b": r"\w+",
    r"(?<=#)\d+\b": r"\d+",
}
_STORED_AS = [*_TIMES.values(), *_GENERATED.values()]
_ANY_TIME, _ANY_VOLATILE = (
    re.compile("|".join(f"({found})" for found in kinds), re.IGNORECASE) for kinds in (_TIMES, _TIMES | _GENERATED)
)
# A counter, a hash, or the ids of React, Ember, Radix and their kin.
_GENERATED_ID = re.compile(r"\d{2,}|[-_:.]\d|\d[a-z]+\d|^\d|^[:«_]+r\w*[:»_]|^(ember|radix|headlessui|mui)", re.I)
_STATE_CLASS = re.compile(r"active|selected|current|checked|clicked|hover|focus|disabled|\b(is|on|off)\b", re.I)
_ERROR = re.compile(
    r"^\W*(error|failed|failure|oops)\b|went wrong|\berror(:| occurred| \d{3}\b)|\b(failed|declined|denied|error)\W*$"
    r"|^\W*problem \w+ing\b|\b(there was a problem|too many (requests|attempts))\b"
    r"|\b(could not|couldn.t|unable to|failed to|was not saved)\b",
    re.IGNORECASE,
)
# A count of none, and a question.
_NO_ERROR = re.compile(r"\b(0|no|none) (\w+ )?(failed|errors?|failures?)\b|(^|(?<=[.!?]))[^.!?]*\?", re.IGNORECASE)
_DISMISSES = re.compile(r"(close|dismiss|no,? thanks|not now|(maybe |remind me )?later|skip|got it|[x×✕])\W*", re.I)
_INTRUDES = re.compile(r"\b(cookies?|consent|newsletter)\b", re.IGNORECASE)
_LONGEST_ERROR = 200
_FEWEST_LETTERS_IN_RED = 10


def volatile_parts(text: str, *, generated: bool) -> Iterator[tuple[re.Match[str], str]]:
    """The times in a text, and if asked what looks `generated`, each with a pattern that will fit it next time."""
    for found in (_ANY_VOLATILE if generated else _ANY_TIME).finditer(text):
        yield found, _STORED_AS[(found.lastindex or 1) - 1]


def is_time(text: str) -> bool:
    return _ANY_TIME.fullmatch(text) is not None


def without_times(text: str) -> str:
    return _ANY_TIME.sub(" ", text)


def is_generated_id(name: str) -> bool:
    return _GENERATED_ID.search(name) is not None


def is_record_key(segment: str) -> bool:
    """Whether a segment of a path names one record. `v2` and `oauth2` do not."""
    return segment.isdecimal() or any(volatile_parts(segment, generated=True))


def is_state_class(name: str) -> bool:
    return _STATE_CLASS.search(name) is not None


def is_passing_attribute(word: str) -> bool:
    """What the pointer and the focus bring to any element."""
    return any(part in word.lower() for part in ("focus", "hover", "ripple", "describedby"))


def reads_as_error(text: Element) -> bool:
    """By English wording, or by being a sentence in red, which a price or a badge is not."""
    in_red = text.facts.color == "red" and sum(map(str.isalpha, text.name)) >= _FEWEST_LETTERS_IN_RED
    by_words = len(text.name) <= _LONGEST_ERROR and _ERROR.search(_NO_ERROR.sub("", text.name))
    return (in_red and text.role != "heading") or bool(by_words)


def is_alarming(text: Element) -> bool:
    """Many libraries make every toast an alert, and tell good news by its color."""
    alerts = [one for one in (text, *text.ancestors()) if one.role == "alert"]
    is_green = {one.facts.color for one in (text, *alerts)} - {""} == {"green"}
    return reads_as_error(text) or (bool(alerts) and not is_green)


def dismisses(label: str) -> bool:
    return _DISMISSES.fullmatch(label) is not None


def intrudes(text: str) -> bool:
    return _INTRUDES.search(text) is not None


def goes_back(label: str) -> bool:
    return label.casefold() in ("back", "cancel", "close", "navigate up")
