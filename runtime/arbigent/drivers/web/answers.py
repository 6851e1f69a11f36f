"""What can be told from an answer in JSON, by conventions that most APIs share."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_KEYS = ("id", "_id", "pk", "uuid")


def is_refusal(answer: bytes) -> bool:
    """GraphQL, JSON-RPC and many other APIs refuse with status 200, and say so in the answer."""
    parsed = _parsed(answer)
    objects = [one for one in (parsed if isinstance(parsed, list) else [parsed]) if isinstance(one, dict)]
    return any(one.get("errors") or one.get("error") or False in _flags(one) for one in objects)


def texts_of_records(answer: bytes, key: str) -> tuple[frozenset[str], frozenset[str]]:
    """In a list: the texts of the record that has this key, and those of all the others. Empty if none has it."""
    parsed = _parsed(answer)
    lists = parsed.values() if isinstance(parsed, dict) else [parsed]
    records = [one for each in lists if isinstance(each, list) for one in each if isinstance(one, dict)]
    own = [one for one in records if any(str(one[name]) == key for name in _KEYS if name in one)]
    with suppress(RecursionError):
        return frozenset(_texts(own)), frozenset(_texts([one for one in records if one not in own] if own else []))
    return frozenset(), frozenset()


def _flags(answer: dict[str, Any]) -> list[bool]:
    return [flag for name in ("ok", "success") if isinstance(flag := answer.get(name), bool)]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _parsed(answer: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(answer)
    return None
