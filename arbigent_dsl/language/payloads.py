"""Addresses, JSON bodies and JSON paths with variables in them. A value is data, and cannot change their shape."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from urllib.parse import quote

from arbigent_dsl.language.templates import Template

_UP_TO_THE_HOST = re.compile(r"[a-z][a-z0-9+.-]*://[^/?#]*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class JsonBody:
    """JSON text: one of the `strings` stands between each two pieces of `syntax`."""

    syntax: tuple[str, ...]
    strings: tuple[Template, ...] = ()

    def render(self, values: Mapping[str, str]) -> str:
        strings = (json.dumps(text.render(values), ensure_ascii=False) for text in self.strings)
        return "".join(piece + string for piece, string in zip_longest(self.syntax, strings, fillvalue=""))


def render_url(url: Template, values: Mapping[str, str]) -> str:
    """Values are percent-encoded, but for one that starts the address, as `{{baseUrl}}` does. Raises `ValueError`."""
    written = ""
    for at, part in enumerate(url.parts):
        if isinstance(part, str):
            written += part
        elif at == 0:
            written = values[part.name]
        elif values[part.name] in (".", "..") and written.endswith("/") and not re.search("[?#]", written):
            # A browser takes these for "here" and "up", however they are encoded.
            raise ValueError(f'the value of "{part.name}" is "{values[part.name]}", which cannot be a part of a path')
        else:
            written += quote(values[part.name], safe=":[]" if _UP_TO_THE_HOST.fullmatch(written) else "")
    return written


def past_the_host(url: Template) -> list[bool]:
    """For each part, whether it is in the path or after it."""
    starts = (Template(url.parts[:at]).render({}) for at in range(len(url.parts)))
    return [bool(start) and not _UP_TO_THE_HOST.fullmatch(start) for start in starts]


def render_json_path(path: Template, values: Mapping[str, str]) -> str:
    def escaped(character: re.Match[str]) -> str:
        return "".join(f"\\u{unit}" for unit in character[0].encode("utf-16-be").hex(" ", 2).split())

    def as_data(value: str) -> str:
        # JSONPath has short escapes for these, and its readers refuse the long ones.
        pieces = re.split(r"([\b\f\n\r\t])", value)
        return "".join(
            json.dumps(piece)[1:-1] if at % 2 else re.sub(r"\W", escaped, piece) for at, piece in enumerate(pieces)
        )

    return path.render({name: as_data(values[name]) for name in path.names})
