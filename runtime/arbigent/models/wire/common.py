import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from arbigent.core.results import Usage
from arbigent.models.contract import Picture, Request

_OURS = frozenset({"model", "messages", "input", "tools", "tool_choice", "stream"})


@dataclass(frozen=True, slots=True)
class RawCall:
    name: str
    arguments: object
    """JSON text, or a value that the server has already parsed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Completion:
    """What a provider said, in no provider's terms and not yet judged."""

    text: str = ""
    call: RawCall | None = None
    ending: Literal["finished", "cut off", "refused", "malformed"] = "finished"
    usage: Usage | None = None
    from_ollama: bool = False


class WireFormat(Protocol):
    def body(self, request: Request, model_name: str) -> dict[str, Any]: ...

    def read(self, text: str) -> Completion:
        """Raises `msgspec.DecodeError` when the text is not a reply in this format."""
        ...


def extra_fields(request: Request) -> dict[str, Any]:
    """The user's `extraBody`, which overrides every field except those that make up the conversation."""
    return {name: value for name, value in request.options.extra_body.items() if name not in _OURS}


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def encoded(picture: Picture) -> str:
    return base64.b64encode(picture.data).decode()


def data_url(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{encoded(picture)}"
