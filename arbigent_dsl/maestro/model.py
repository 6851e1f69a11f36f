"""Maestro flows as parsed trees, the same for both engines. Texts are as written: `${...}` is not yet evaluated."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from arbigent_dsl.source.position import Position


@dataclass(frozen=True, slots=True, kw_only=True)
class ElementSelector:
    text: str | None = None
    id: str | None = None
    css: str | None = None
    index: str | None = None
    width: int | None = None
    height: int | None = None
    tolerance: int | None = None
    traits: tuple[str, ...] = ()
    states: Mapping[str, bool] = field(default_factory=dict)
    """`enabled`, `selected`, `checked` and `focused`."""
    relatives: Mapping[str, "ElementSelector"] = field(default_factory=dict)
    """`below`, `above`, `leftOf`, `rightOf`, `containsChild` and `childOf`."""
    descendants: tuple["ElementSelector", ...] = ()

    def walk(self) -> Iterator["ElementSelector"]:
        yield self
        for inner in (*self.relatives.values(), *self.descendants):
            yield from inner.walk()


@dataclass(frozen=True, slots=True, kw_only=True)
class Condition:
    """Holds when all of its parts do."""

    platform: str | None = None
    """In lower case."""
    true: str | None = None
    visible: ElementSelector | None = None
    not_visible: ElementSelector | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    """One item of a command list. `catalogue.COMMANDS` says which fields each name has."""

    name: str
    """Maestro's name for it. `action: back` is read as `back`."""
    position: Position
    label: str | None = None
    optional: bool = False
    options: Mapping[str, str] = field(default_factory=dict)
    """The scalar fields that were written, by Maestro's names. Flags are "true" or "false"."""
    selector: ElementSelector | None = None
    """The element that it acts on or looks for; also a `from`, `element` or `cropOn`."""
    condition: Condition | None = None
    """A `when` or a `while`, or what `extendedWaitUntil` waits for."""
    commands: tuple["Command", ...] = ()
    flow: str | None = None
    """The library's key of the subflow that `runFlow` or `retry` names."""
    assets: tuple[str, ...] = ()
    """The library's keys of the script or the media."""
    env: Mapping[str, str] = field(default_factory=dict)
    permissions: Mapping[str, str] | None = None
    arguments: Mapping[str, str | bool | int | float] = field(default_factory=dict)
    points: tuple[str, ...] = ()
    extra: bool = False
    """Listed in `settings.maestro.extraCommands`: we know only its name, and only the CLI runs it."""

    @property
    def selectors(self) -> Iterator[ElementSelector]:
        """Every selector that it holds, at any depth."""
        awaited = (self.condition.visible, self.condition.not_visible) if self.condition else ()
        for selector in (self.selector, *awaited):
            if selector:
                yield from selector.walk()


@dataclass(frozen=True, slots=True, kw_only=True)
class Flow:
    key: str
    position: Position
    path: str
    """Where `text` must lie, relative to the project's folder, for the paths in it to resolve. It may start with `..`.

    For a file this is its own path; a flow written inside a project gets a name beside that project file.
    """
    text: str
    """A whole flow file for the CLI, with no absolute path to a subflow, script or media file."""
    name: str = ""
    """The header's `name`, or else the file's stem."""
    app: str = ""
    """The header's `url`, or else its `appId`. An inline command list has none."""
    web: bool = False
    """The header has a `url`."""
    tags: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    properties: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    """The header's `jsEngine` and `androidWebViewHierarchy`."""
    config: str = ""
    """The file that was named in place of its folder's config.yaml, if one was."""
    on_start: tuple[Command, ...] = ()
    commands: tuple[Command, ...] = ()
    on_complete: tuple[Command, ...] = ()
    variables: Mapping[str, Position] = field(default_factory=dict)
    """The project's `{{variables}}` that a flow inside a project reads, and where each is first read."""

    def walk(self) -> Iterator[Command]:
        """Its own commands, hooks and nested ones included, without those of subflow files."""
        return walk_commands((*self.on_start, *self.commands, *self.on_complete))


@dataclass(frozen=True, slots=True)
class FlowLibrary:
    """Every flow that a plan can reach, stored once, with the scripts and media that they name."""

    flows: Mapping[str, Flow] = field(default_factory=dict)
    assets: Mapping[str, bytes] = field(default_factory=dict)
    """By path, relative to the project's folder."""

    def reachable(self, *keys: str) -> list[Flow]:
        """These flows and all their subflows, each once, callers first."""
        found = {key: self.flows[key] for key in keys}
        flows = list(found.values())
        for flow in flows:
            for command in flow.walk():
                if command.flow is not None and command.flow not in found:
                    found[command.flow] = self.flows[command.flow]
                    flows.append(found[command.flow])
        return flows


def walk_commands(commands: Sequence[Command]) -> Iterator[Command]:
    for command in commands:
        yield command
        yield from walk_commands(command.commands)
