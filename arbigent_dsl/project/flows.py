"""The Maestro flows that a project names or holds."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from arbigent_dsl.language.templates import Template
from arbigent_dsl.maestro.model import Flow, FlowLibrary
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.files import Sources
from arbigent_dsl.source.nodes import Map, Node, Scalar, Sequence
from arbigent_dsl.source.position import Position

if TYPE_CHECKING:
    from arbigent_dsl.maestro.reader import FlowReader

_INPUT = re.compile(r"(?<!\\)\{\{\s*inputs\.([\w.\-]+(?: +[\w.\-]+)*)\s*\}\}")


@dataclass(frozen=True, slots=True, eq=False)
class OpenFlow:
    """A flow that reads inputs. It is read for each call, since an input may stand where only some values fit."""

    written: Scalar | Sequence
    name: str
    inputs_read: tuple[tuple[str, Position], ...]


FlowSource = Flow | OpenFlow | None
"""None where a flow is missing or has errors."""


class Flows:
    def __init__(
        self, sources: Sources, problems: Collector, extra_commands: Collection[str] = (), config: str | None = None
    ) -> None:
        """`config` takes the place of every folder's config.yaml."""
        self._config = config
        self._sources = sources
        self._problems = problems
        self._extra_commands = extra_commands
        self._written: dict[tuple[Node, str], FlowSource] = {}
        self._filled: dict[tuple[OpenFlow, tuple[Template | None, ...]], Flow | None] = {}

    def file(self, path: Scalar) -> Flow | None:
        at = path.position
        if "{{" in path.text or "\n" in path.text.strip():
            hint = "a path cannot hold a variable" if "\n" not in path.text else 'for a list of commands, drop the "|"'
            self._problems.error(at, "flow", "this is not the path of a flow file", hint)
            return None
        return self._reader.read_file(self._sources.resolve(path.text, at.file), at)

    def uploads(self, written: Iterable[Scalar]) -> tuple[str, ...]:
        """The paths of a goal's `files`. They are read only when they are uploaded, so they may be of any size."""
        by_name: dict[str, str] = {}
        for one in written:
            path = self._sources.resolve(one.text, one.position.file)
            if (kind := self._sources.kind(path)) != "file":
                problem = "is a folder" if kind else "does not exist"
                self._problems.error(one.position, "file", f'file "{path}" {problem}', self._sources.similar(path))
            elif by_name.setdefault(name := path.rpartition("/")[2], path) != path:
                self._problems.error(one.position, "file", f'two of these files are named "{name}"', "rename one")
        return tuple(by_name.values())

    def adopted(self, path: Scalar, config: Scalar | None = None, exclude: Iterable[Scalar] = ()) -> list[Flow]:
        def resolved(written: Scalar) -> str:
            return self._sources.resolve(written.text, written.position.file)

        excluded = [path.position.file, *map(resolved, exclude)]
        return self.suite(resolved(path), path.position, excluded, resolved(config) if config else None)

    def suite(self, path: str, at: Position, exclude: Collection[str], config: str | None = None) -> list[Flow]:
        return self._reader.read_suite(path, at, config=self._config or config, exclude=exclude)

    def written(self, node: Scalar | Sequence, name: str = "") -> FlowSource:
        """A whole flow in a scalar, or a list of commands."""
        if (node, name) not in self._written:
            reads = tuple(
                (found[1], scalar.position_at(found.start()))
                for scalar in _scalars(node)
                for found in _INPUT.finditer(scalar.text)
            )
            self._written[node, name] = OpenFlow(node, name, reads) if reads else self._read(node, name, {})
        return self._written[node, name]

    def filled(self, flow: OpenFlow, inputs: Mapping[str, Template]) -> Flow | None:
        key = (flow, tuple(inputs.get(f"inputs.{name}") for name, _ in flow.inputs_read))
        if key not in self._filled:
            self._filled[key] = self._read(flow.written, flow.name, inputs)
        return self._filled[key]

    def check_env(self, flow: Flow, env: Mapping[str, Position]) -> None:
        self._reader.check_env(flow, env)

    def library(self, keys: Iterable[str]) -> FlowLibrary:
        wanted = list(keys)
        return self._reader.library(wanted) if wanted else FlowLibrary()

    def _read(self, node: Scalar | Sequence, name: str, inputs: Mapping[str, Template]) -> Flow | None:
        if isinstance(node, Scalar):
            return self._reader.read_text(node, name=name, inputs=inputs)
        return self._reader.read_commands(node, name=name, inputs=inputs)

    @cached_property
    def _reader(self) -> "FlowReader":
        # A project without flows need not load Maestro's language.
        from arbigent_dsl.maestro.reader import FlowReader

        return FlowReader(self._sources, self._problems, self._extra_commands)


def _scalars(node: Node) -> Iterator[Scalar]:
    if isinstance(node, Scalar):
        yield node
    else:
        for child in node.values.values() if isinstance(node, Map) else node.items:
            yield from _scalars(child)
