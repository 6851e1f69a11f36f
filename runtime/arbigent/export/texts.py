"""Texts and regular expressions as Maestro reads them, so that neither a literal nor a value becomes code."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from arbigent.export.losses import Inexpressible


@dataclass(frozen=True, slots=True)
class Script:
    """A JavaScript expression. It holds no "$", which would end it for Maestro."""

    source: str


Piece = str | Script

_SPACES = r"\s+"
_TOKEN = re.compile(r"\\[pP]\{[A-Z][a-z]?\}|\\x\w\w|\\u\w{4}|\\.|\(\?<?[:=!]|\[\^?|\{\d+(?:,\d*)?\}|\(\?|.", re.DOTALL)
_WORD = r"\p{L}\p{M}\p{N}_"
# Java's own classes are ASCII only.
_CLASSES = {r"\w": f"[{_WORD}]", r"\W": f"[^{_WORD}]", r"\d": r"\p{Nd}", r"\D": r"\P{Nd}"}
_SHARED_ESCAPES = "sSbBnrtf"


def text(pieces: Iterable[Piece]) -> str:
    """For a field in which Maestro evaluates `${...}`."""
    pieces = _merged(pieces)
    literals = [piece for piece in pieces if isinstance(piece, str)]
    mixed = len(literals) < len(pieces)
    # Maestro reads an expression up to the last "}" that follows, and takes a backslash before it for an escape.
    if any("${" in each or (mixed and ("}" in each or each.endswith("\\"))) for each in literals):
        pieces = [script(pieces)]
    return "".join(piece if isinstance(piece, str) else f"${{{piece.source}}}" for piece in pieces)


def script(pieces: Iterable[Piece]) -> Script:
    terms = (string(piece) if isinstance(piece, str) else piece.source for piece in _merged(pieces))
    return Script(" + ".join(terms) or '""')


def string(value: str) -> str:
    """A JavaScript literal."""
    return json.dumps(value, ensure_ascii=False).replace("$", r"\x24")


def expression(source: str) -> str:
    return text([Script(source)])


def escaped(literal: str) -> str:
    """A regex for this text, with any white space between its words."""
    return _SPACES.join(re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", word) for word in re.split(r"\s+", literal))


def in_java(pattern: Iterable[Piece]) -> Iterator[Piece]:
    """Only syntax that means the same in Java: Maestro takes any other for literal text, which `not` would pass."""
    in_class = False
    for piece in pattern:
        if isinstance(piece, Script):
            yield piece
            continue
        for token in _TOKEN.findall(piece):
            if _is_foreign(token, in_class):
                raise Inexpressible(f'Java\'s regular expressions read "{token}" differently')
            in_class = token.startswith("[") or (in_class and token != "]")
            # The screen's text is tidied for us, and not for Maestro.
            spaced = {" ": f"(?:{_SPACES})", r"\ ": f"(?:{_SPACES})", "^": r"\A\s*", "$": r"\s*\z"}
            yield _CLASSES.get(token, {"&": r"\&"}.get(token, token) if in_class else spaced.get(token, token))


def _is_foreign(token: str, in_class: bool) -> bool:
    if token.startswith("\\"):
        return len(token) == 2 and token[1].isalnum() and token not in _CLASSES and token[1] not in _SHARED_ESCAPES
    return token.startswith("[") if in_class else token in ("{", "(?", "(?<=", "(?<!", "]")


def _merged(pieces: Iterable[Piece]) -> list[Piece]:
    merged: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, str) and merged and isinstance(merged[-1], str):
            merged[-1] += piece
        elif piece:
            merged.append(piece)
    return merged
