"""Reads YAML by a JSON Schema: positioned, typed values out, and every problem in our own words.

The structure (`type`, `properties`, `required`, `items`, `anyOf`, `oneOf`) is walked here, because it decides how
each scalar is typed; jsonschema judges all other keywords. What is invalid is reported and left out, so that
later stages can carry on. Alternatives are told apart by YAML shape, then by a constant `type` key, then by their
required keys.
"""

import re
from collections.abc import Iterable
from typing import Any

from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import LIKELY_TYPO, Diagnostic, Severity, did_you_mean
from arbigent_dsl.source.limits import Tally
from arbigent_dsl.source.nodes import Map, Node, Scalar, Sequence, describe, quoted
from arbigent_dsl.source.scalars import typed
from arbigent_dsl.source.schema import Shape
from arbigent_dsl.source.text import Text
from arbigent_dsl.source.values import Items, Record
from arbigent_dsl.source.yaml_reader import read_documents

_INVALID: Any = object()
# Any other key with no value is the same as no key.
_CHECKS = ("expect", "assert")
_NOUNS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a map",
}
_LIMITS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "const": "must be {}",
    "minItems": "cannot be empty",
    "minProperties": "cannot be empty",
    "minLength": "cannot be empty",
    "uniqueItems": "cannot hold an item twice",
}


def read_record(
    source: Text,
    shape: Shape,
    problems: Collector,
    *,
    what: str = "this file",
    unknown: Severity = Severity.ERROR,
    tally: Tally | None = None,
) -> Record | None:
    """The one map that a text holds, or None once the reason is reported. `unknown` grades unknown keys.

    Where the schema has `x-foreignKeys`, other programs keep keys in that map too: those listed, and those that look
    like none of ours, only draw a warning.

    A record may come back although errors were found in it: compare `problems.error_count`.
    """
    documents = read_documents(source, problems, tally=tally)
    if documents is None:
        return None
    filled = [each for each in documents if not _is_null(each)]
    if not filled:
        problems.error(source.position_at(0), "schema", f"{what} is empty")
    elif len(filled) > 1:
        is_flow = isinstance(filled[1], Sequence)
        hint = 'it looks like a Maestro flow: name it under "flows" in a project' if is_flow else 'remove the "---"'
        problems.error(filled[1].position, "schema", f"{what} holds more than one YAML document", hint)
    else:
        value = _Reader(problems, unknown).read(filled[0], shape, what)
        return value if isinstance(value, Record) else None
    return None


class _Reader:
    def __init__(self, problems: Collector, unknown: Severity) -> None:
        self._problems = problems
        self._unknown = unknown
        self._verdicts: dict[tuple[Shape, Any], str | None] = {}

    def read(self, node: Node, shape: Shape, label: str) -> Any:
        """`label` is what a message calls the value. Where the schema says nothing, the node is the value."""
        family = shape
        if shape.branches:
            shape = self._choose(node, shape, label)
            if shape is _INVALID:
                return _INVALID
        if shape.deprecation:
            self._problems.warning(node.position, "no-effect", f"{label} has no effect", shape.deprecation)
        if not shape.types:
            return node
        if isinstance(node, Scalar):
            if node.is_null:
                return self._nothing(node, shape, label)
            value = typed(shape.choices.get(node.text.lower(), node.text), shape.types)
        elif isinstance(node, Map):
            value = self._record(node, shape, family, label) if "object" in shape.types else None
        else:
            value = self._items(node, shape, label) if "array" in shape.types else None
        if value is None:
            return self._mismatch(node, [shape], label)
        if shape.constraints and value is not _INVALID and not self._allowed(value, node, shape, label):
            return _INVALID
        return value

    def _record(self, node: Map, shape: Shape, family: Shape, label: str) -> Any:
        properties = shape.properties
        record = Record(node, shape.defaults, shape.keywords.get("title", ""))
        for key, child in node.values.items():
            inner = properties.get(key) or shape.entries
            if inner is None:
                self._stray(node.keys[key], child, shape, family)
                continue
            if type(child) is Scalar:
                if child.is_null:
                    if key in _CHECKS and key in properties and key not in shape.required:
                        hint = _lost_value(node, key) or "fill it in, or remove it"
                        self._problems.error(record.key_at(key), "schema", f'"{key}" has no value', hint)
                    if key in properties:
                        continue
                elif inner.takes_as_text(child.text):
                    record[key] = child.text
                    continue
            if (value := self.read(child, inner, f'"{key[:80]}"')) is not _INVALID:
                record[key] = value
        absent = [key for key in shape.required if key not in record]
        for key in absent:
            if key not in node.values:
                self._problems.error(node.position, "schema", f'{label} needs the key "{key}"')
            elif not record.wrote(key):
                self._problems.error(record.key_at(key), "schema", f'"{key}" has no value', _lost_value(node, key))
        return _INVALID if absent else record

    def _items(self, node: Sequence, shape: Shape, label: str) -> Items:
        items = Items()
        items.nodes = []
        label = f"an item of {label}"
        for child in node.items:
            value = self.read(child, shape.items, label) if shape.items else child
            if value is not _INVALID:
                items.append(value)
                items.nodes.append(child)
        return items

    def _nothing(self, node: Scalar, shape: Shape, label: str) -> Any:
        if "null" in shape.types:
            return None
        hint = 'write "" for empty text' if "string" in shape.types else "fill it in, or remove it"
        self._problems.error(node.position, "schema", f"{label} has no value", hint)
        return _INVALID

    def _choose(self, node: Node, shape: Shape, label: str) -> Any:
        if isinstance(node, Map) and shape.map_branches:
            if shape.variants:
                return self._variant(node, shape, label)
            return shape.map_branches[0] if len(shape.map_branches) == 1 else self._by_keys(node, shape, label)
        for branch in shape.branches:
            if isinstance(node, Scalar):
                if node.is_null or typed(node.text, branch.types) is not None:
                    return branch
            elif isinstance(node, Sequence) and "array" in branch.types:
                return branch
        return self._mismatch(node, shape.branches, label)

    def _variant(self, node: Map, shape: Shape, label: str) -> Any:
        mark = node.values.get("type")
        for name, variant in shape.variants.items():
            if isinstance(mark, Scalar) and mark.text.lower() == name.lower():
                return variant
        choices = f"the types are {_listed(shape.variants, 'and')}"
        if mark is None:
            self._problems.error(node.position, "schema", f'{label} needs the key "type"', choices)
        else:
            close = self._problems.suggest(mark.text, shape.variants) if isinstance(mark, Scalar) else ""
            self._problems.error(mark.position, "schema", f"{describe(mark)} is not a type here", close or choices)
        return _INVALID

    def _by_keys(self, node: Map, shape: Shape, label: str) -> Any:
        filled = {key for key, value in node.values.items() if not _is_null(value)}
        for present in (filled, set(node.values)):
            for branch in shape.map_branches:
                if present.issuperset(branch.required):
                    return branch
        keys = [branch.required[0] for branch in shape.map_branches]
        known = {key for branch in shape.map_branches for key in branch.properties}
        hints = (self._problems.suggest(key, keys) for key in node.keys if key not in known)
        message = f"{label} needs one of the keys {_listed(keys, 'or')}"
        self._problems.error(node.position, "schema", message, next(filter(None, hints), ""))
        return _INVALID

    def _stray(self, key: Scalar, value: Node, shape: Shape, family: Shape) -> None:
        if not key.style and key.text[:1].isspace():
            message = f"this line is indented with the special space U+{ord(key.text[0]):04X}"
            self._problems.error(key.position, "yaml", message, "indent with plain spaces")
            return
        if shape.ignores(key.text):
            return
        # A key of a sibling alternative is no typo to pass over: its author expects it to do something.
        if not family.variants and any(key.text in branch.properties for branch in family.map_branches):
            if _is_null(value) and key.text not in _CHECKS:
                return
            own_item = any(key.text in branch.required for branch in family.map_branches)
            hint = 'give it a list item of its own, starting with "- "' if own_item else "remove it"
            self._problems.error(key.position, "schema", f'"{key.text}" cannot go with "{shape.required[0]}"', hint)
            return
        self._unknown_key(key, shape)

    def _unknown_key(self, key: Scalar, shape: Shape) -> None:
        homes = (
            f'it belongs under "{name}"'
            for name, inner in shape.properties.items()
            if key.text in (inner.items or inner).properties
        )
        hint = "put a space after the colon" if ":" in key.text else next(homes, "")
        foreign = shape.keywords.get("x-foreignKeys")
        tolerated = foreign is not None and (key.text in foreign or not (hint or _resembles(key.text, shape)))
        severity = Severity.WARNING if tolerated else self._unknown
        message = f"unknown key {quoted(key.text)}" + (" is ignored" if severity is Severity.WARNING else "")
        hint = hint or self._problems.suggest(key.text, shape.properties)
        if not hint and shape.ignores("x-"):
            hint = 'start a key of your own with "x-"'
            hint += "; for one of a newer Arbigent, pass --allow-unknown-keys" * (severity is Severity.ERROR)
        self._problems.add(Diagnostic(key.position, "unknown-key", message, severity, hint))

    def _mismatch(self, node: Node, shapes: Iterable[Shape], label: str) -> Any:
        types = list(dict.fromkeys(shape.types[0] for shape in shapes if shape.types))
        message = f"{label} must be {_listed([_NOUNS.get(name, name) for name in types], 'or')}, not {describe(node)}"
        self._problems.error(node.position, "schema", message, _remedy(node, types))
        return _INVALID

    def _allowed(self, value: Any, node: Node, shape: Shape, label: str) -> bool:
        if isinstance(node, Scalar):
            if isinstance(value, str) and shape.takes_as_text(value):
                return True
            if (shape, value) not in self._verdicts:
                self._verdicts[shape, value] = shape.violated(value)
            keyword = self._verdicts[shape, value]
        elif len(value) < len(node.values if isinstance(node, Map) else node.items):
            return True  # What was left out is already reported.
        else:
            keyword = shape.violated(value)
        if keyword == "enum":
            choices = [str(choice) for choice in shape.keywords["enum"] if choice is not None]
            message = f"{label} must be {_listed(choices, 'or')}, not {describe(node)}"
            self._problems.error(node.position, "schema", message, self._problems.suggest(str(value), choices))
        elif keyword:
            limit = shape.keywords.get(keyword)
            rule = _LIMITS.get(keyword, "is not valid").format("true" if limit is True else limit)
            rule = shape.keywords.get("patternErrorMessage", rule) if keyword == "pattern" else rule
            self._problems.error(node.position, "schema", f"{label} {rule}")
        return keyword is None


def _resembles(key: str, shape: Shape) -> bool:
    stem = key.lower().removesuffix("s")
    shortened = len(stem) > 3 and any(name.lower().startswith(stem) for name in shape.properties)
    return shortened or bool(did_you_mean(key, shape.properties, LIKELY_TYPO))


def _is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and node.is_null


def _remedy(node: Node, types: list[str]) -> str:
    if isinstance(node, Scalar):
        if "object" in types and re.match(r"\w+(:[^ ]|\uff1a)", node.text):
            return 'write ": ", with a plain colon and a plain space'
        if "number" in types and re.fullmatch(r"\d+,\d+", node.text):
            return "write a decimal point, and no separator of thousands"
        if "integer" in types and re.match(r"\d", node.text):
            return "write digits alone, with no unit or separator"
    elif "string" in types and "\n" not in node.source.text[node.start : node.end].strip():
        return "if it is text, put the whole value in quotes"
    if types == ["array"]:
        return "put it in [brackets]" if isinstance(node, Scalar) else 'start each item with "- "'
    return 'remove the "- "' if types == ["object"] and isinstance(node, Sequence) else ""


def _lost_value(node: Map, key: str) -> str:
    rest_of_line = node.source.text[node.keys[key].end : node.keys[key].end + 200].partition("\n")[0]
    return 'YAML reads "#" as the start of a comment: put the value in quotes' if "#" in rest_of_line else ""


def _listed(words: Iterable[str], conjunction: str) -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last
