"""The values that a condition read. No call in it is made a second time, since one may send a request."""

import re
from collections.abc import Callable

from arbigent.core.secrets import Secrets
from arbigent.screen.checks import without_credentials
from arbigent.screen.text import clip
from arbigent_dsl.maestro.expressions import EXPRESSION
from arbigent_dsl.project.settings import is_secret_name

_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)"""
_PATH = rf"[^\W\d]\w*(?:\??\.\w+|\[(?:\d+|{_STRING})\])*"
# `json(response.body).id` only parses a text, so it is as safe to read again as a path.
_PARSED = rf"(?:json|JSON\.parse)\({_PATH}\)(?:\??\.\w+|\[(?:\d+|{_STRING})\])*"
_OPERAND = re.compile(rf"{_STRING}|(?<![\w.])(?P<path>{_PARSED}|{_PATH})(?P<call>\s*\()?")
_WORDS = frozenset({"true", "false", "null", "undefined", "typeof", "instanceof", "in", "new", "NaN", "void"})
_GLOBALS = frozenset({"Math", "JSON", "Date", "Number", "String", "Object", "Array", "http", "faker"})
_MOST = 8
_LONGEST = 300


def values_in(condition: str, read: Callable[[str], str | None], secrets: Secrets) -> str:
    """Such as `output.status is 404`, a line for each. `read` evaluates JavaScript."""
    found = (one for code in EXPRESSION.findall(condition) for one in _OPERAND.finditer(code) if one["path"])
    paths = (one["path"].rpartition(".")[0].rstrip("?") if one["call"] else one["path"] for one in found)
    lines = []
    for path in [one for one in dict.fromkeys(paths) if one and one not in _WORDS and not _is_global(one)][:_MOST]:
        value = read(f"JSON.stringify({path})")
        if value is not None:
            shown = "***" if is_secret_name(path) else without_credentials(secrets.redact(value)[: 4 * _LONGEST])
            lines.append(f"{path} is {clip(shown, _LONGEST)}")
        elif "." in path or "[" in path or f"{path} =>" not in condition:
            lines.append(f"{path} is undefined")
    return "\n".join(lines)


def _is_global(path: str) -> bool:
    return path.partition(".")[0] in _GLOBALS and "(" not in path
