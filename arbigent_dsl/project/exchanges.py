"""What `http`, `run` and `mock` steps send and ask for. A project and its plan hold the same values."""

from dataclasses import dataclass

from arbigent_dsl.language.payloads import JsonBody
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import AnswerPart, Check, RequestPattern


@dataclass(frozen=True, slots=True)
class Entry:
    """A header, a form's field or an environment variable."""

    name: str
    value: Template


@dataclass(frozen=True, slots=True)
class Content:
    """Headers, and at most one body."""

    headers: tuple[Entry, ...] = ()
    json: JsonBody | None = None
    form: tuple[Entry, ...] | None = None
    text: Template | None = None


@dataclass(frozen=True, slots=True)
class AnswerCapture:
    variable: str
    reading: AnswerPart
    regex: str | None = None


@dataclass(frozen=True, slots=True)
class HttpCall:
    method: str
    url: Template
    content: Content = Content()
    expect: tuple[Check, ...] = ()
    captures: tuple[AnswerCapture, ...] = ()


@dataclass(frozen=True, slots=True)
class Program:
    argv: tuple[Template, ...]
    in_shell: bool = False
    """`argv` is then one line, with no variable in it."""
    env: tuple[Entry, ...] = ()
    expect: tuple[Check, ...] = ()
    captures: tuple[AnswerCapture, ...] = ()


@dataclass(frozen=True, slots=True)
class Mock:
    request: RequestPattern
    status: int = 200
    content: Content = Content()
