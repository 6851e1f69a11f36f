"""The source line that a diagnostic shows."""

import re
from collections.abc import Iterable
from dataclasses import replace

from arbigent_dsl.project.settings import is_secret_key
from arbigent_dsl.source.diagnostics import Diagnostic
from arbigent_dsl.source.files import Sources

_LONGEST = 2000
_KEY_OF_LITERAL = re.compile(r"""(?<![\w-])([\w-]+)["'\\]*: *(?![ {]|$|["'\\]*\$?\{)""")


def with_source_lines(diagnostics: Iterable[Diagnostic], sources: Sources) -> tuple[Diagnostic, ...]:
    """A line that holds a secret is shown only up to it, since diagnostics end up in logs."""
    listed = list(diagnostics)
    places = {(each.position.file, each.position.line): each.position for each in listed}
    lines = {place: _masked(sources.line(position)[:_LONGEST]) for place, position in places.items()}
    for each in listed:
        if each.rule in ("each", "encoding") and each.position.file.lower().endswith((".csv", ".tsv", ".txt")):
            # No key in a row tells which of its values is a secret.
            lines[each.position.file, each.position.line] = ""
        if each.rule == "literal-secret":
            place = each.position.file, each.position.line
            if len(lines[place]) >= each.position.column:
                lines[place] = lines[place][: each.position.column - 1] + "***"
    return tuple(replace(each, source_line=lines[each.position.file, each.position.line]) for each in listed)


def _masked(line: str) -> str:
    secret = next((entry for entry in _KEY_OF_LITERAL.finditer(line) if is_secret_key(entry[1])), None)
    return line[: secret.end()] + "***" if secret else line
