"""The door to Maestro flows: files, texts, command lists and folders go in; flows and their library come out."""

import hashlib
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from arbigent_dsl.language.templates import Template
from arbigent_dsl.maestro.commands import CommandReader
from arbigent_dsl.maestro.documents import read_flow
from arbigent_dsl.maestro.expressions import EXPRESSION, has_expression
from arbigent_dsl.maestro.model import Flow, FlowLibrary
from arbigent_dsl.maestro.placeholders import Filler, Masked
from arbigent_dsl.maestro.values import RULE, TRAP, ValueReader
from arbigent_dsl.maestro.workspace import Workspaces
from arbigent_dsl.maestro.writing import first_alias, write_documents
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import Diagnostic, Related, Severity
from arbigent_dsl.source.files import Sources, decoded
from arbigent_dsl.source.nodes import Map, Node, Scalar, Sequence, quoted
from arbigent_dsl.source.position import Position
from arbigent_dsl.source.text import Text
from arbigent_dsl.source.yaml_reader import read_documents

MAX_NESTING = 50
"""Of command lists, through subflows."""
INLINE_HEADER = "appId: ${baseUrl || ''}\n---\n"


class FlowReader:
    """Reads each file once. Every `read_` method returns None, or leaves a flow out, once it has reported why.

    Paths are relative to the project's folder, as `Sources.resolve` gives them. `at` is the place that names them.
    """

    def __init__(self, sources: Sources, problems: Collector, extra_commands: Collection[str] = ()) -> None:
        self.called: set[str] = set()
        """The files that a `runFlow` or a `retry` has named, in flows with errors too."""
        self._sources = sources
        self._problems = _ChainedCollector(problems)
        self._values = ValueReader(self._problems)
        self._extra_commands = extra_commands
        self._flows: dict[str, Flow | None] = {}
        self._assets: dict[str, bytes] = {}
        self._heights: dict[str, int] = {}
        self._header_env: dict[str, Mapping[str, Scalar]] = {}
        self._open: list[_OpenFlow] = []
        self._depth = 0

    def read_file(self, path: str, at: Position | None = None) -> Flow | None:
        if path not in self._flows:
            source = self._sources.read(path, at, "flow file")
            if source is None:
                return None
            name = posixpath.splitext(posixpath.basename(path))[0]
            blank = Flow(key=path, position=Position(path), path=path, text=source.text, name=name)
            documents = read_documents(source, self._problems, allow_repeats=True)
            self._flows[path] = None if documents is None else self._read_documents(blank, source, documents)
        return self._flows[path]

    def read_text(self, text: Scalar, *, name: str = "", inputs: Mapping[str, Template] | None = None) -> Flow | None:
        """A whole flow in a scalar: Arbigent's `yamlText`. `inputs` go by their whole name, such as `inputs.user`."""
        errors = self._problems.error_count
        source = Masked.of(text)
        documents = read_documents(source, self._problems, allow_repeats=True)
        if documents is None:
            return None
        filler = Filler(inputs or {}, self._problems)
        documents = [filler.fill(document) for document in documents]
        blank = _inline(text.position, name, filler.variables)
        return self._keep_inline(self._read_documents(blank, source, documents), errors)

    def read_commands(
        self, commands: Sequence, *, name: str = "", inputs: Mapping[str, Template] | None = None
    ) -> Flow | None:
        """A list of commands in a project file."""
        errors = self._problems.error_count
        filler = Filler(inputs or {}, self._problems)
        filled = filler.fill(commands)
        blank = _inline(commands.position, name, filler.variables)
        with self._opened(blank) as (opened, reader):
            read = reader.read_body(filled, "maestro")
        text = INLINE_HEADER + write_documents([filled], opened.replaced)
        return self._keep_inline(replace(blank, commands=read, text=text), errors)

    def read_suite(
        self, path: str, at: Position, *, config: str | None = None, exclude: Collection[str] = ()
    ) -> list[Flow]:
        """The flows of a `flows` entry, in order: a folder as `maestro test` runs it, one file, or a glob."""
        workspaces = Workspaces(self._sources, self._problems, self.read_file, exclude)
        match self._sources.kind(path):
            case "folder":
                flows = workspaces.folder(path, at, config)
            case "file":
                flows = list(filter(None, [self.read_file(path, at)]))
            case _:
                flows = workspaces.pattern(path, at)
        if config:
            self._flows |= {flow.key: replace(flow, config=config) for flow in flows}
        return flows

    def check_env(self, flow: Flow, env: Mapping[str, Position]) -> None:
        """Report each name in a step's `env` that the flow's header overrides."""
        for name, at in env.items():
            value = flow.env.get(name)
            if value is None or any(name in re.findall(r"\w+", part) for part in EXPRESSION.findall(value)):
                continue
            message = f"the flow's header sets {quoted(name)} too, and in Maestro the header wins"
            hint = f"make it a default there: {name}: ${{{name} || 'value'}}"
            related = [Related(self._header_env[flow.key][name].position, "set here")]
            self._problems.error(at, RULE, message, hint, related)

    def library(self, keys: Iterable[str] | None = None) -> FlowLibrary:
        """These flows, or else all that were read, with the subflows, scripts and media that they reach."""
        everything = FlowLibrary({key: flow for key, flow in self._flows.items() if flow})
        reached = everything.reachable(*(everything.flows if keys is None else keys))
        assets = {key for flow in reached for command in flow.walk() for key in command.assets}
        return FlowLibrary(
            {flow.key: flow for flow in sorted(reached, key=lambda flow: flow.key)},
            {key: self._assets[key] for key in sorted(assets)},
        )

    def _read_documents(self, blank: Flow, source: Text, documents: list[Node]) -> Flow | None:
        errors = self._problems.error_count
        with self._opened(blank) as (opened, reader):
            flow = read_flow(blank, source, documents, self._values, reader)
        if self._problems.error_count > errors:
            return None
        alias = first_alias(documents) if "&" in source.text else None
        if alias:
            message = "an alias repeats this value, which works here, but not when Maestro reads the file by itself"
            self._problems.warning(alias.position, TRAP, message)
        if isinstance(documents[0], Map) and isinstance(env := documents[0].values.get("env"), Map):
            self._header_env[flow.key] = env.keys
        if alias or opened.replaced or not flow.text:
            return replace(flow, text=write_documents(documents[:2], opened.replaced))
        return flow

    def _keep_inline(self, flow: Flow | None, errors_before: int) -> Flow | None:
        """Key it by its content too, because one text gives a flow for each set of inputs."""
        if flow is None or self._problems.error_count > errors_before:
            return None
        digest = hashlib.sha256(f"{flow.key}\n{flow.name}\n{flow.text}".encode(errors="replace")).hexdigest()[:10]
        path = posixpath.join(posixpath.dirname(flow.path), f"inline-{digest}.yaml")
        kept = replace(flow, key=f"{flow.key}#{digest}", path=path)
        self._header_env[kept.key] = self._header_env.pop(flow.key, {})
        self._flows[kept.key] = kept
        return kept

    @contextmanager
    def _opened(self, blank: Flow) -> Iterator[tuple["_OpenFlow", CommandReader]]:
        opened = _OpenFlow(blank.path, self._depth)
        self._open.append(opened)
        try:
            yield opened, CommandReader(self._values, self, self._extra_commands)
        finally:
            self._open.pop()
            self._heights[blank.key] = opened.deepest - self._depth

    # What `CommandReader` needs, for the flow that is being read.

    @contextmanager
    def deeper(self, at: Position) -> Iterator[bool]:
        self._depth += 1
        try:
            yield self._reach(self._depth, at)
        finally:
            self._depth -= 1

    def respell(self, word: Node, spelling: str) -> None:
        if isinstance(word, Scalar) and word.text != spelling:
            self._open[-1].replaced[word] = spelling

    def subflow(self, path: Scalar, at: Position) -> str | None:
        key = self._existing(path, at, "flow file")
        if key is None:
            return None
        self.called.add(key)
        paths = [opened.path for opened in self._open]
        if key in paths:
            cycle = " → ".join([*paths[paths.index(key) :], key])
            self._problems.error(at, RULE, f"this flow ends up running itself: {cycle}", "use repeat for a loop")
            return None
        errors = self._problems.error_count
        with self._problems.called_from(at):
            flow = self.read_file(key, at)
        if flow is None:
            # A broken file is reported once, and fails each of its callers.
            self._problems.error_count = max(self._problems.error_count, errors + 1)
            return None
        return key if self._reach(self._depth + self._heights[key], at) else None

    def asset(self, path: Scalar, at: Position, what: str) -> str | None:
        key = self._existing(path, at, what)
        if key is None or key in self._assets:
            return key
        data = self._sources.read_bytes(key, at, what)
        if data is None:
            return None
        if what == "script":
            try:
                data = decoded(data).encode()
            except UnicodeError:
                self._problems.error(at, "encoding", f"script {quoted(key)} is not UTF-8 text", "save it as UTF-8")
                return None
        self._assets[key] = data
        return key

    def _existing(self, written: Scalar, at: Position, what: str) -> str | None:
        opened = self._open[-1]
        path = self._sources.resolve(written.text, opened.path)
        kind = self._sources.kind(path)
        if kind != "file":
            state = "is a folder" if kind else "does not exist"
            evaluated = has_expression(written.text)
            hint = "Maestro evaluates no ${...} in a path" if evaluated else "" if kind else self._sources.similar(path)
            self._problems.error(at, "file", f'{what} "{path}" {state}', hint)
            return None
        if re.match(r"/|[A-Za-z]:|.*\\", written.text):
            folder = self._sources.folder.absolute().as_posix()
            beside = posixpath.join(folder, posixpath.dirname(opened.path))
            opened.replaced[written] = posixpath.relpath(posixpath.join(folder, path), beside)
        return path

    def _reach(self, depth: int, at: Position) -> bool:
        if depth > MAX_NESTING:
            self._problems.error(at, "limit", f"commands and subflows are nested more than {MAX_NESTING} deep")
            return False
        self._open[-1].deepest = max(self._open[-1].deepest, depth)
        return True


@dataclass(slots=True)
class _OpenFlow:
    path: str
    deepest: int
    replaced: dict[Scalar, str] = field(default_factory=dict)
    """The paths and words that must be rewritten for the Maestro CLI to run a copy of the file."""


class _ChainedCollector(Collector):
    """Passes problems on, adding to each error the calls that led to it."""

    def __init__(self, problems: Collector) -> None:
        self._problems = problems
        self._calls: list[Related] = []

    @property
    def error_count(self) -> int:
        return self._problems.error_count

    @error_count.setter
    def error_count(self, count: int) -> None:
        self._problems.error_count = count

    def add(self, diagnostic: Diagnostic) -> None:
        if diagnostic.severity is Severity.ERROR:
            diagnostic = replace(diagnostic, related=(*diagnostic.related, *reversed(self._calls)))
        self._problems.add(diagnostic)

    @contextmanager
    def called_from(self, at: Position) -> Iterator[None]:
        self._calls.append(Related(at, "run from here"))
        try:
            yield
        finally:
            self._calls.pop()


def _inline(at: Position, name: str, variables: Mapping[str, Position]) -> Flow:
    return Flow(key=str(at), position=at, path=at.file, text="", name=name or "inline flow", variables=variables)
