"""The contract between the engine and the two ways of running a Maestro flow."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from arbigent.core.clock import Clock
from arbigent.core.driver import Driver
from arbigent.core.errors import StepFailure
from arbigent.core.events import Log
from arbigent.core.results import ActionResult, Attachment
from arbigent.core.secrets import Secrets
from arbigent.screen.waiter import Waiter
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.maestro.model import FlowLibrary
from arbigent_dsl.source.diagnostics import Diagnostic

LONGEST_FLOW_S = 3600
"""A `repeat` whose `while` stays true would never end."""


class Eyes(Protocol):
    """The configured model, looking at the current screen, for Maestro's AI commands."""

    def judge(self, statement: str) -> tuple[bool, str]:
        """Whether the statement holds, and why."""
        ...

    def extract(self, query: str) -> str: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class FlowCall:
    flow: str
    """A key of the flow library."""
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Variables, secrets and the step's `env`, which reach the flow as `-e` would."""
    captures: Mapping[str, str] = field(default_factory=dict)
    """From a variable's name to a path such as `output.user.name`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class FlowResult:
    commands: tuple[ActionResult, ...] = ()
    failure: StepFailure | None = None
    """Positioned at the command that failed."""
    captured: Mapping[str, str] = field(default_factory=dict)
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class FlowContext:
    library: FlowLibrary
    waiter: Waiter
    secrets: Secrets
    log: Log
    project_folder: Path
    keep: Callable[[str, bytes], str]
    """Stores a file, given a name and its content, among the results, and returns its path there."""
    screenshot: Callable[[], bytes]
    """A PNG of the screen with secrets masked."""
    eyes: Eyes
    on_command: Callable[[ActionResult], None]
    """Told of each command as soon as its outcome is known."""
    approved: set[Path] | None = None
    """Under `--update-snapshots`: the `assertScreenshot` baselines that this run has settled so far."""

    @property
    def driver(self) -> Driver:
        return self.waiter.driver

    @property
    def clock(self) -> Clock:
        return self.waiter.clock


class FlowRunner(Protocol):
    name: str
    """`cli` or `builtin`."""

    def refusals(self, library: FlowLibrary, flow: str, platform: Platform) -> list[Diagnostic]:
        """What in a flow, or in its subflows, this engine cannot run on that platform."""
        ...

    def run(self, calls: Sequence[FlowCall], context: FlowContext) -> Iterator[FlowResult]:
        """Run adjacent flows in order, yielding a result for each, and stop after the first that fails.

        Raises `EnvironmentFault` when the engine or the device broke.
        """
        ...
