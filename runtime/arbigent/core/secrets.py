"""Keeping secrets out of everything that is shown, sent to a model or stored."""

import html
import json
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


class Secrets:
    """Turns each secret's value back into its `{{name}}`, also where it is URL-, JSON- or HTML-encoded."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self.values = {name: value for name, value in (values or {}).items() if value}
        self._names = sorted(self.values, key=lambda name: len(self.values[name]), reverse=True)
        # Placeholders match first and are kept, so that redacting twice changes nothing.
        placeholders = [re.escape("{{" + name + "}}") for name in self._names]
        groups = [f"({any_spelling(self.values[name])})" for name in self._names]
        self._pattern = re.compile("|".join(placeholders + groups)) if groups else None

    def __bool__(self) -> bool:
        return bool(self.values)

    def redact(self, text: str) -> str:
        return self._pattern.sub(self._placeholder, text) if self._pattern else text

    def occur_in(self, text: str) -> bool:
        return self.redact(text) != text

    def redact_all(self, value: T) -> T:
        """A copy of a text, tuple, list, dict or dataclass with all the text in it redacted."""
        result: T = self._copy(value) if self._pattern else value
        return result

    def _placeholder(self, match: re.Match[str]) -> str:
        return match[0] if match.lastindex is None else "{{" + self._names[match.lastindex - 1] + "}}"

    def _copy(self, value: Any) -> Any:
        if isinstance(value, str) and not isinstance(value, Enum):
            return self.redact(value)
        if isinstance(value, tuple | list):
            return type(value)(map(self._copy, value))
        if isinstance(value, dict):
            return {key: self._copy(item) for key, item in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            public = (field.name for field in fields(value) if not field.metadata.get("verbatim"))
            return replace(value, **{name: self._copy(getattr(value, name)) for name in public})
        return value


VERBATIM = {"verbatim": True}
"""Metadata for a dataclass field that holds an id or a path, which a short secret must not garble."""


def any_spelling(value: str) -> str:
    """A pattern for a value in which each character may be escaped or not, since encoders differ in which they do."""
    words = ("".join(map(_character, word)) for word in value.split())
    # Screens and logs collapse white space, and forms write it as a plus.
    spaces = "|".join([r"\s", _percent_encoded("+"), *map(_character, {" ", *filter(str.isspace, value)})])
    spelled = f"(?:(?>{spaces}))+?".join(words)
    exact = re.escape(value)
    if not spelled:
        return exact
    return spelled if value == value.strip() else f"{exact}|{spelled}"


@cache
def _character(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    escapes = {json.dumps(character)[1:-1], html.escape(character), f"&#{ord(character)};"}
    escapes |= {"".join(f"\\u{case(unit)}" for unit in units) for case in (str.lower, str.upper)}
    if character in "/'":
        escapes.add(f"\\{character}")
    longest_first = sorted({*escapes, character}, key=lambda spelling: (-len(spelling), spelling))
    return f"(?:{'|'.join(''.join(map(_percent_encoded, spelling)) for spelling in longest_first)})"


def _percent_encoded(character: str) -> str:
    """Any number of times, as in an address within an address, or not at all."""
    if character.isascii() and character.isalnum():
        return character
    encoded = "".join(f"%(?:25)*(?i:{byte:02x})" for byte in character.encode(errors="replace"))
    return f"(?:{encoded}|{re.escape(character)})"
