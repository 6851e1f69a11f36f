"""A `#` that YAML takes for a comment, where it may be a part of the value: `Order #42`, `css: #main`."""

import re
from collections.abc import Sequence

from arbigent_dsl.source.diagnostics import Diagnostic, Severity
from arbigent_dsl.source.nodes import Scalar
from arbigent_dsl.source.syntax_errors import QUOTE_HASH

HASH_AND_WORD = re.compile(r" #[^\s#]")
_HASH_AND_NUMBER = re.compile(r" #\d")

_ONLY_SHOWN = {"name", "label", "title", "description", "noteForHumans"}
_USERS_NAMES = {"env", "with", "variables", "arguments", "capture"}
# A check that is cut short does not parse, and a check with no value is refused.
_REPORTED_ELSEWHERE = {"expect"}
_SENTENCES = {"goal", "assert", "assertionPrompt"}
_SELECTOR_FIELDS = {"text", "id", "css", "index", "below", "above", "leftOf", "rightOf", "childOf", "containsChild"}
_ASSERTIONS = {"assert", "assertionPrompt", "assertVisible", "assertNotVisible", "assertWithAI", "extendedWaitUntil"}


def lost_to_comment(scalar: Scalar, keys: Sequence[str]) -> Diagnostic | None:
    """For a plain scalar that `HASH_AND_WORD` follows, under `keys`. The value is not repeated: it may be a secret."""
    *outer, key = keys or [""]
    if outer and outer[-1] in _USERS_NAMES:
        key = ""
    is_number = _HASH_AND_NUMBER.match(scalar.source.text, scalar.end) is not None
    if key in _ONLY_SHOWN | _REPORTED_ELSEWHERE or (scalar.text and not is_number and key not in _SENTENCES):
        return None
    weakens = is_number and not _ASSERTIONS.isdisjoint(keys) if scalar.text else key in _SELECTOR_FIELDS
    position, severity = scalar.source.position_at(scalar.end + 1), Severity.ERROR if weakens else Severity.WARNING
    return Diagnostic(position, "yaml", 'the value ends before this "#"', severity, QUOTE_HASH)
