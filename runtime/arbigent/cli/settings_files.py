"""Defaults for flags, from `.arbigent/settings.yml` and its kin in the current folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from arbigent.cli.output import show_warning
from arbigent.core.errors import UsageError
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import Related
from arbigent_dsl.source.nodes import Map, Node, Scalar, describe, quoted
from arbigent_dsl.source.position import Position

FILES = tuple(f".arbigent/settings{name}" for name in (".local.yml", ".local.yaml", ".yml", ".yaml"))

# Their values may be maps, where any other map is a command's section.
_VARIABLES = ("variables", "env")


@dataclass(frozen=True, slots=True)
class Entry:
    scope: tuple[str, ...]
    """The words of the command that it is for; none when it is for every command."""
    key: str
    value: Node
    position: Position


class SettingsFiles:
    def __init__(self, folder: Path) -> None:
        self._files = [_read(folder, path) for path in FILES if (folder / path).exists()]

    def __iter__(self) -> Iterator[Entry]:
        return (entry for file in self._files for entry in file.values())

    def find(self, scope: tuple[str, ...], keys: Sequence[str]) -> Entry | None:
        """The first file that has one of the keys decides; in it, the command's own key beats the general one."""
        places = [(*section, key) for section in (scope, ()) for key in keys]
        return next((file[place] for file in self._files for place in places if place in file), None)


def _read(folder: Path, path: str) -> dict[tuple[str, ...], Entry]:
    from arbigent_dsl.source.files import Sources
    from arbigent_dsl.source.yaml_reader import read_documents

    problems = Collector()
    source = Sources(folder, problems).read(path, what="settings file")
    documents = read_documents(source, problems) if source else None
    entries: dict[tuple[str, ...], Entry] = {}
    for document in documents or ():
        for entry in _entries(document, (), problems):
            first = entries.setdefault((*entry.scope, entry.key), entry)
            if first is not entry:
                related = [Related(first.position, "first here")]
                problems.error(entry.position, "duplicate-key", f"{quoted(entry.key)} is set twice", related=related)
    if problems.error_count:
        # No source line is shown, since it may hold an API key.
        lines = (
            f"{found.position}: {found.message}" + (f"\n  {found.hint}" if found.hint else "") for found in problems
        )
        raise UsageError("\n".join(lines))
    for found in problems:
        show_warning(f"{found.position}: {found.message}", found.hint)
    return entries


def _entries(section: Node, scope: tuple[str, ...], problems: Collector) -> Iterator[Entry]:
    """`run: {os: web}` and `run.os: web` give the same entry. A key with no value gives none."""
    if not isinstance(section, Map):
        if not _is_empty(section):
            found = "text" if isinstance(section, Scalar) else describe(section)
            hint = 'write one "flag: value" a line, with a space after the colon'
            problems.error(section.position, "type", f"settings must be a map, not {found}", hint)
        return
    for name, value in section.values.items():
        if name.startswith("x-"):
            continue
        *words, key = name.replace(".", " ").split() or [name]
        if isinstance(value, Map) and key not in _VARIABLES:
            yield from _entries(value, (*scope, *words, key), problems)
        elif not _is_empty(value):
            yield Entry((*scope, *words), key, value, section.keys[name].position)


def _is_empty(node: Node) -> bool:
    if isinstance(node, Scalar):
        return node.is_null or not node.text.strip()
    return not (node.values if isinstance(node, Map) else node.items)
