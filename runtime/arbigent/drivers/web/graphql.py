"""GraphQL sends reads and writes to one address, and refuses with status 200."""

import json
import re
from contextlib import suppress
from typing import Any, Literal

_STRINGS_AND_COMMENTS = re.compile(r'"(?:[^"\\]|\\.)*"|#.*')
_DEFINITION = re.compile(r"(?:^|\})\s*(query|mutation|subscription)\b\s*(\w*)\s*[({@]")
_FIRST_FIELD = re.compile(r"\{\s*(?:\w+\s*:\s*)?(\w+)")


def operation_in(body: str) -> tuple[Literal["", "query", "mutation"], str]:
    """The kind and the name of what a request's body asks for. A batch counts as its first mutation."""
    if '"query"' not in body and '"persistedQuery"' not in body:
        return "", ""
    found = [operation for one in _objects(body) if (operation := _operation(one))]
    return next((one for one in found if one[0] == "mutation"), found[0]) if found else ("", "")


def _objects(text: str) -> list[dict[str, Any]]:
    with suppress(ValueError, RecursionError):
        parsed = json.loads(text)
        return [one for one in (parsed if isinstance(parsed, list) else [parsed]) if isinstance(one, dict)]
    return []


def _operation(request: dict[str, Any]) -> tuple[Literal["query", "mutation"], str] | None:
    document, name = request.get("query"), str(request.get("operationName") or "")
    if not isinstance(document, str):
        # A persisted operation does not show its kind, and to take it for a write is the safe mistake.
        return ("mutation", name) if name else None
    document = _STRINGS_AND_COMMENTS.sub("", document).strip()
    for definition in _DEFINITION.finditer(document):
        if name in ("", definition[2]):
            field = _FIRST_FIELD.search(document, definition.end() - 1)
            return "mutation" if definition[1] == "mutation" else "query", definition[2] or (field[1] if field else "")
    field = _FIRST_FIELD.match(document)
    return ("query", field[1]) if field and document.endswith("}") else None
