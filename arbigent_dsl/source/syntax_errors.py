"""Says why a text is not YAML, in terms of what its author did."""

import re

import yaml

from arbigent_dsl.source.diagnostics import Diagnostic
from arbigent_dsl.source.limits import TOO_DEEP
from arbigent_dsl.source.text import Text

QUOTE_PLACEHOLDER = "a value that starts with {{ must be in quotes, or YAML reads it as a map"
QUOTE_IT = "put the whole value in quotes"
QUOTE_HASH = 'YAML reads " #" as the start of a comment: put the whole value in single quotes'
_ALIGN = "keys of one map, and items of one list, must start in the same column"

_CONFLICT = re.compile(r"^(?:<{7} .*\n(?=(?s:.*?)^={7}$)|>{7} )", re.MULTILINE)
_UNPRINTABLE = re.compile("[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_ODD_INDENT = re.compile(r"[ -]*?([^\S \n])")
_ODD_COLON = re.compile(r"^[ -]*[A-Za-z]+(:[^\S \t\n]|\uff1a|:(?=[^\s/]))", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(?:^\s*-|:)\s+(\{\{)")
_LEADING_QUOTE = re.compile(r"""(?:^\s*-|:)\s+("[^"]*"|'[^']*')\s*[^\s#:,\]}]""")
_MARKER = re.compile(r"\s*(-{4,}|-{2}|[–—]+-*)\s*$")

# By a phrase of the parser's own message. The last item tells that the mistake is where the construct began.
_CAUSES = (
    (
        "found unexpected ':'",
        'unexpected ":" inside brackets',
        f"add a space after it or, if it is text, {QUOTE_IT}",
        False,
    ),
    ("directive", 'a line cannot start with "%" here', f"if it is text, {QUOTE_IT}", True),
    ("mapping keys are not allowed", 'a value cannot start with "? "', QUOTE_IT, False),
    (
        "expected whitespace or line break",
        'a value that starts with "!" must be a tag',
        f"if it is text, {QUOTE_IT}",
        True,
    ),
    (
        "mapping values are not allowed",
        'unexpected ":"',
        f'if ": " is part of the text, {QUOTE_IT}; else check the indentation',
        False,
    ),
    (
        "could not find expected ':'",
        'expected "key: value" on this line',
        "a colon after a key needs a space after it",
        True,
    ),
    ("unexpected end of stream", "this quote is never closed", "", True),
    ("unexpected document indicator", "this quote is never closed", "", True),
    (
        "unknown escape character",
        "unknown escape in double quotes",
        "use single quotes, or write \\\\ for a backslash",
        False,
    ),
    ("hexdecimal number", "unknown escape in double quotes", "use single quotes, or write \\\\ for a backslash", False),
    (
        "invalid Unicode character",
        "this escape is not a whole character",
        "write the character itself, or \\U and 8 digits",
        False,
    ),
    ("expected ',' or ']'", 'this "[" is never closed, or a comma is missing', f"if it is text, {QUOTE_IT}", True),
    ("expected ',' or '}'", 'this "{" is never closed, or a comma is missing', f"if it is text, {QUOTE_IT}", True),
    ("cannot start any token", "a value cannot start with this character", QUOTE_IT, False),
    (
        "alphabetic or numeric",
        'a value that starts with "*" or "&" must name an anchor',
        f"if it is text, {QUOTE_IT}",
        True,
    ),
    (
        "expected comment or line break",
        'text cannot follow "|" or ">" on the same line',
        f"if it is text, {QUOTE_IT}",
        True,
    ),
    ("sequence entries are not allowed", "a list cannot start here", 'start "- " on a line of its own', False),
    ("expected key", "this line does not fit the map above it", _ALIGN, False),
    ("expected '-' indicator", "this line does not fit the list above it", _ALIGN, False),
    ("expected <document start>", "this line is outside the document above it", _ALIGN, False),
    ("expected node content", "a value is missing here", f"if this is text, {QUOTE_IT}", False),
)


def unreadable(source: Text) -> Diagnostic | None:
    """What is wrong with a text before any parsing. A conflict can be valid YAML, so the parser may not see it."""
    if ">>>>>>> " in source.text and (conflict := _CONFLICT.search(source.text)):
        message = "this file has an unresolved merge conflict"
        return Diagnostic(
            source.position_at(conflict.start()), "yaml", message, hint="keep one side and remove the markers"
        )
    if character := _UNPRINTABLE.search(source.text):
        message = f"the control character U+{ord(character[0]):04X} cannot appear in YAML"
        return Diagnostic(source.position_at(character.start()), "yaml", message, hint="remove it")
    return None


def explain(error: yaml.MarkedYAMLError, source: Text) -> Diagnostic:
    found = error.problem_mark.index if error.problem_mark else 0
    began = error.context_mark.index if error.context_mark else found
    problem = error.problem or ""
    if "nesting depth" in problem:
        # The parser looks far ahead in a flow collection, so it may meet its own limit before we meet ours.
        return Diagnostic(source.position_at(found), "limit", TOO_DEEP)
    offset, message, hint = found, f"this is not valid YAML: {problem}", ""
    for phrase, cause, remedy, at_start in _CAUSES:
        if phrase in problem:
            offset, message, hint = began if at_start else found, cause, remedy
            break
    offset, message, hint = _habit(source.text, offset) or (offset, message, hint)
    return Diagnostic(source.position_at(offset), "yaml", message, hint=hint)


def _habit(text: str, offset: int) -> tuple[int, str, str] | None:
    """A common slip on the line where parsing stopped, which says more than the parser's view of it."""
    start = text.rfind("\n", 0, offset) + 1
    line = text[start : start + 1000].partition("\n")[0]
    if odd := _ODD_INDENT.match(line):
        name = "a tab" if odd[1] == "\t" else f"the special space U+{ord(odd[1]):04X}"
        return start + odd.start(1), f"this line is indented with {name}", "indent with plain spaces"
    if line.startswith("```"):
        return start, "this line is a Markdown code fence", "remove it, and the one at the other end"
    if marker := _MARKER.match(line):
        return start + marker.start(1), f'"{marker[1]}" is not a document separator', 'write exactly "---"'
    # Without its ": " a key is plain text, which runs on into the next line before the parser objects.
    above = text.rfind("\n", 0, max(0, start - 1)) + 1
    if odd := _ODD_COLON.search(text, above, start + len(line)):
        cause = (
            f"the special character U+{ord(odd[1][-1]):04X} follows this key"
            if odd[1] != ":"
            else "no space follows this colon"
        )
        return odd.start(1), cause, 'write ": ", with a plain colon and a plain space'
    if placeholder := _PLACEHOLDER.search(line):
        return start + placeholder.start(1), QUOTE_PLACEHOLDER, QUOTE_IT
    if quote := _LEADING_QUOTE.search(line):
        return (
            start + quote.start(1),
            "text follows the closing quote",
            "put the whole value in the other kind of quotes",
        )
    return None
