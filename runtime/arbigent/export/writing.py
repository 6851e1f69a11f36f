"""A flow as YAML that a person can read and Maestro reads as it is meant."""

import posixpath
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from arbigent.export.selectors import Query

# Maestro reads more words as numbers or flags than PyYAML does.
_PLAIN = re.compile(r"[A-Za-z][\w./-]+", re.ASCII)
_WIDTH = 118


@dataclass(frozen=True, slots=True)
class Comment:
    """Stands among commands. Only those of the outermost list are written."""

    text: str


@dataclass(frozen=True, slots=True)
class PartPath:
    """A file of the project, by its path there."""

    path: str


def has_commands(commands: Sequence[Any]) -> bool:
    return any(not isinstance(one, Comment) for one in commands)


def flow_text(notes: Sequence[str], header: Mapping[str, Any], commands: Sequence[Any], parts: str) -> str:
    """`parts` is where the project's files lie, from the flow's folder."""
    body = ("".join(_comment(one.text)) if isinstance(one, Comment) else _dumped([one], parts) for one in commands)
    return "".join([*(line for note in notes for line in _comment(note)), _dumped(header, parts), "---\n", *body])


def _comment(text: str) -> Iterator[str]:
    printable = "".join(mark if mark.isprintable() else " " for mark in text)
    lines = textwrap.wrap(printable, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return (f"# {line}".rstrip() + "\n" for line in lines or [""])


def _dumped(data: Any, parts: str) -> str:
    def node(value: Any) -> yaml.Node:
        if isinstance(value, yaml.Node):
            return value
        if isinstance(value, PartPath):
            return node(posixpath.normpath(posixpath.join(parts, value.path)))
        if isinstance(value, Mapping):
            pairs = [(node(key), node(item)) for key, item in value.items()]
            return yaml.MappingNode("tag:yaml.org,2002:map", pairs, flow_style=isinstance(value, Query))
        if isinstance(value, list):
            items = [node(item) for item in value if not isinstance(item, Comment)]
            return yaml.SequenceNode("tag:yaml.org,2002:seq", items, flow_style=False)
        if isinstance(value, str):
            style = None if _PLAIN.fullmatch(value) else "'" if value.isprintable() else '"'
            return yaml.ScalarNode("tag:yaml.org,2002:str", value, style=style)
        return yaml.representer.SafeRepresenter().represent_data(value)

    written: str = yaml.serialize(node(data), Dumper=yaml.SafeDumper, width=2**30, allow_unicode=True)
    return written
