"""Builds nodes from the events of the C parser, within the limits and without recursion."""

from dataclasses import dataclass
from typing import Any

import yaml

from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.comments import HASH_AND_WORD, lost_to_comment
from arbigent_dsl.source.diagnostics import Diagnostic, Related, did_you_mean
from arbigent_dsl.source.limits import MAX_BYTES, MAX_DEPTH, MAX_NODES, TOO_DEEP, Tally
from arbigent_dsl.source.nodes import Map, Node, Scalar, Sequence, describe, quoted
from arbigent_dsl.source.syntax_errors import QUOTE_IT, QUOTE_PLACEHOLDER, explain, unreadable
from arbigent_dsl.source.text import Text


def read_documents(
    source: Text, problems: Collector, *, allow_repeats: bool = False, tally: Tally | None = None
) -> list[Node] | None:
    """The documents of a file, or of a scalar that holds YAML; None once the reason is reported.

    An empty text has no document, and an empty document is a null scalar. With `allow_repeats`, a key may be
    twice in a map if both say the same. Texts that share a `tally` share the limits.
    """
    if refusal := unreadable(source):
        problems.add(refusal)
        return None
    try:
        return _Composer(source, problems, allow_repeats).documents(tally or Tally())
    except yaml.MarkedYAMLError as error:
        problems.add(explain(error, source))
    except UnicodeDecodeError:
        # The parser decodes the escapes of a tag, such as `!%c0%80`, itself, and does not say where it was.
        problems.error(source.position_at(0), "yaml", 'a value starts with "!", and is not a valid tag', QUOTE_IT)
    except _Refused as refused:
        problems.add(refused.diagnostic)
    return None


class _Refused(Exception):
    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


@dataclass(slots=True)
class _Open:
    """A map or list whose end has not come yet, and the totals when it began."""

    event: Any
    siblings: list[Node]
    nodes: int
    characters: int
    deepest: int


@dataclass(slots=True)
class _Anchored:
    node: Node
    nodes: int
    characters: int
    depth: int


class _Composer:
    def __init__(self, source: Text, problems: Collector, allow_repeats: bool) -> None:
        self._source = source
        self._problems = problems
        self._allow_repeats = allow_repeats
        self._anchors: dict[str, _Anchored] = {}
        self._open: list[_Open] = []
        self._children: list[Node] = []
        self._nodes = self._characters = self._deepest = 0

    def documents(self, tally: Tally) -> list[Node]:
        self._nodes, self._characters = tally.nodes, tally.characters
        try:
            self._compose()
        finally:
            tally.nodes, tally.characters = self._nodes, self._characters
        return self._children

    def _compose(self) -> None:
        parser: Any = yaml.CBaseLoader(self._source.text)
        handlers = {
            yaml.ScalarEvent: self._scalar,
            yaml.AliasEvent: self._alias,
            yaml.MappingStartEvent: self._begin,
            yaml.SequenceStartEvent: self._begin,
            yaml.MappingEndEvent: self._end,
            yaml.SequenceEndEvent: self._end,
        }
        for event in iter(parser.get_event, None):
            if handler := handlers.get(type(event)):
                handler(event)
                if self._nodes > MAX_NODES:
                    raise self._refusal(event, "limit", f"more than {MAX_NODES:,} YAML nodes, with aliases expanded")

    def _scalar(self, event: Any) -> None:
        node = Scalar(self._source, event.start_mark.index, event.end_mark.index, event.value, event.style or "")
        self._nodes += 1
        self._characters += len(node.text)
        self._children.append(node)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(node, 1, len(node.text), 0)
        cut = not node.style and HASH_AND_WORD.match(self._source.text, node.end)
        if cut and (lost := lost_to_comment(node, self._keys())):
            self._problems.add(lost)
        if event.tag and not event.tag.startswith("tag:"):
            message = f"YAML reads {quoted(event.tag)} as a tag and drops it"
            self._problems.warning(node.position, "yaml", message, "if it is text, put the whole value in quotes")

    def _keys(self) -> list[str]:
        """Those that lead to the scalar which was read last."""
        before = [*(inner.siblings[-1:] for inner in self._open[1:]), self._children[-2:-1]]
        in_maps = (
            nodes
            for outer, nodes in zip(self._open, before, strict=False)
            if type(outer.event) is yaml.MappingStartEvent
        )
        return [key.text for nodes in in_maps for key in nodes if isinstance(key, Scalar)]

    def _alias(self, event: Any) -> None:
        if any(outer.event.anchor == event.anchor for outer in self._open):
            raise self._refusal(event, "yaml", f'the alias "*{event.anchor}" is inside the value that it names')
        anchored = self._anchors.get(event.anchor)
        if anchored is None:
            hint = did_you_mean(event.anchor, self._anchors) or "if it is text, put the whole value in quotes"
            raise self._refusal(event, "yaml", f'no anchor "&{event.anchor}" comes before this alias', hint)
        self._reach(len(self._open) + anchored.depth, event)
        self._nodes += anchored.nodes
        self._characters += anchored.characters
        if self._characters > MAX_BYTES:
            raise self._refusal(event, "limit", f"more than {MAX_BYTES // 10**6} MB of text, with aliases expanded")
        self._children.append(anchored.node)

    def _begin(self, event: Any) -> None:
        self._open.append(_Open(event, self._children, self._nodes, self._characters, self._deepest))
        self._children = []
        self._nodes += 1
        self._deepest = 0
        self._reach(len(self._open), event)

    def _end(self, event: Any) -> None:
        opened, children = self._open.pop(), self._children
        start = opened.event.start_mark.index
        end = event.end_mark.index if opened.event.flow_style or not children else max(start, children[-1].end)
        is_map = type(event) is yaml.MappingEndEvent
        node = self._map(start, end, children) if is_map else Sequence(self._source, start, end, children)
        if opened.event.anchor:
            totals = self._nodes - opened.nodes, self._characters - opened.characters
            self._anchors[opened.event.anchor] = _Anchored(node, *totals, self._deepest - len(self._open))
        self._deepest = max(self._deepest, opened.deepest)
        self._children = opened.siblings
        self._children.append(node)

    def _map(self, start: int, end: int, children: list[Node]) -> Node:
        node = Map(self._source, start, end, {}, {})
        merges: list[Node] = []
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                if self._source.text.startswith("{{", start):
                    written = self._source.text[start:end]
                    self._problems.error(node.position, "yaml", QUOTE_PLACEHOLDER, QUOTE_IT)
                    return Scalar(self._source, start, end, written)
                self._problems.error(key.position, "yaml", f"a key must be text, not {describe(key)}")
            elif key.text == "<<" and not key.style:
                merges.extend(value.items if isinstance(value, Sequence) else [value])
            else:
                if key.text in node.keys and not (self._allow_repeats and _same(value, node.values[key.text])):
                    self._report_duplicate(key, node.keys[key.text])
                node.keys[key.text] = key
                node.values[key.text] = value
        for merged in merges:
            self._merge(node, merged)
        return node

    def _merge(self, node: Map, merged: Node) -> None:
        if not isinstance(merged, Map):
            self._problems.error(merged.position, "yaml", f'"<<" merges maps, not {describe(merged)}')
            return
        for name, value in merged.values.items():
            node.values.setdefault(name, value)
            node.keys.setdefault(name, merged.keys[name])

    def _report_duplicate(self, key: Scalar, first: Scalar) -> None:
        message = f"the key {quoted(key.text)} appears twice in this map"
        hint = 'remove one, or start a new list item with "- "'
        self._problems.error(key.position, "duplicate-key", message, hint, [Related(first.position, "first here")])

    def _reach(self, depth: int, event: Any) -> None:
        if depth > MAX_DEPTH:
            raise self._refusal(event, "limit", TOO_DEEP)
        self._deepest = max(self._deepest, depth)

    def _refusal(self, event: Any, rule: str, message: str, hint: str = "") -> _Refused:
        return _Refused(Diagnostic(self._source.position_at(event.start_mark.index), rule, message, hint=hint))


def _same(one: Node, other: Node) -> bool:
    return isinstance(one, Scalar) and isinstance(other, Scalar) and one.text == other.text
