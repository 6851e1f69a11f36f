"""What happened in a run. Reports are made of these alone. Paths are POSIX, relative to the results folder."""

from dataclasses import dataclass, field
from enum import StrEnum

from arbigent.core.geometry import Rect
from arbigent.core.secrets import VERBATIM
from arbigent_dsl.source.position import Position


class Status(StrEnum):
    PASSED = "passed"
    WARNED = "warned"
    """Only of an action or a step: an optional Maestro command failed."""
    FAILED = "failed"
    ERROR = "error"
    SKIPPED = "skipped"
    INTERRUPTED = "interrupted"
    """Cut short, or never started, because the run was stopped."""


class Method(StrEnum):
    """How a goal or a statement was settled."""

    REPLAYED = "replayed"
    HEALED = "healed"
    MODEL = "model"


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    """Cached ones included."""
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """Known only where the project gives prices."""
    currency: str = field(default="", metadata=VERBATIM)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
            sum(costs) if costs else None,
            self.currency or other.currency,
        )


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    expected: str = ""
    found: str = ""
    hint: str = ""
    position: Position | None = field(default=None, metadata=VERBATIM)
    """Where it is more exact than the step's own: the failing command of a flow."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """`kind` is one of: screenshot, route-diff, route-proposal, snapshot-expected, snapshot-actual, snapshot-diff,
    trace, download, log, device-log, api-call."""

    kind: str = field(metadata=VERBATIM)
    path: str = field(metadata=VERBATIM)


@dataclass(frozen=True, slots=True, kw_only=True)
class ActionResult:
    """One move inside a step: a model's decision, a replayed action or a Maestro command."""

    summary: str
    status: Status = Status.PASSED
    started: float = 0.0
    """Seconds since the epoch."""
    seconds: float = 0.0
    method: Method | None = None
    note: str = ""
    """The model's note."""
    feedback: str = ""
    """What came of it, where that is more than success."""
    position: Position | None = field(default=None, metadata=VERBATIM)
    depth: int = 0
    """How deep a Maestro command is nested."""
    screenshot: str | None = field(default=None, metadata=VERBATIM)
    target: Rect | None = field(default=None, metadata=VERBATIM)
    """Where it acted, in the screenshot's pixels."""
    api_call: str | None = field(default=None, metadata=VERBATIM)
    usage: Usage = Usage()


@dataclass(frozen=True, slots=True)
class RequestResult:
    """A page load, a request for data, or any other request that went wrong."""

    method: str
    address: str
    outcome: str
    """Such as `was answered 201`."""
    failed: bool = False
    write: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class StepResult:
    """One node of the plan in one attempt. A node that was not reached has no result."""

    node: str = field(metadata=VERBATIM)
    kind: str = field(metadata=VERBATIM)
    title: str
    scenario: str = field(metadata=VERBATIM)
    """The scenario that owns the node, which may be an ancestor of the one that ran."""
    position: Position = field(metadata=VERBATIM)
    status: Status
    started: float = 0.0
    seconds: float = 0.0
    cleanup: bool = False
    method: Method | None = None
    engine: str = field(default="", metadata=VERBATIM)
    """For a flow: `cli` or `builtin`."""
    problem: Problem | None = None
    notes: tuple[str, ...] = ()
    """What a reader should know: why it was skipped or healed, why it got no route."""
    warnings: tuple[str, ...] = ()
    """What went wrong in the app without failing the step."""
    requests: tuple[RequestResult, ...] = ()
    errors: tuple[str, ...] = ()
    """Uncaught exceptions and console errors, tolerated ones included."""
    actions: tuple[ActionResult, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    usage: Usage = Usage()


@dataclass(frozen=True, slots=True, kw_only=True)
class AttemptResult:
    status: Status
    device: str = ""
    started: float = 0.0
    seconds: float = 0.0
    steps: tuple[StepResult, ...] = ()
    problem: Problem | None = None
    """The first thing that went wrong, in a step or outside all of them."""
    app_log: tuple[str, ...] = ()
    """Console errors and failed requests; kept only where the attempt did not pass."""
    attachments: tuple[Attachment, ...] = ()

    @property
    def failed_step(self) -> StepResult | None:
        return next((step for step in self.steps if step.problem and step.status is not Status.WARNED), None)

    @property
    def usage(self) -> Usage:
        return sum((step.usage for step in self.steps), Usage())


@dataclass(frozen=True, slots=True, kw_only=True)
class ScenarioResult:
    id: str = field(metadata=VERBATIM)
    position: Position = field(metadata=VERBATIM)
    status: Status
    tags: tuple[str, ...] = field(default=(), metadata=VERBATIM)
    attempts: tuple[AttemptResult, ...] = ()
    problem: Problem | None = None
    """Why it did not pass, or why it was skipped. Under `--fail-on-heal` the last attempt itself has passed."""

    @property
    def seconds(self) -> float:
        return sum(attempt.seconds for attempt in self.attempts)

    @property
    def usage(self) -> Usage:
        return sum((attempt.usage for attempt in self.attempts), Usage())

    @property
    def warnings(self) -> list[str]:
        """Those of its last attempt."""
        return [warning for attempt in self.attempts[-1:] for step in attempt.steps for warning in step.warnings]

    @property
    def flaky(self) -> bool:
        return len(self.attempts) > 1 and self.attempts[-1].status is Status.PASSED

    @property
    def healed(self) -> bool:
        return any(step.method is Method.HEALED for attempt in self.attempts[-1:] for step in attempt.steps)


@dataclass(frozen=True, slots=True, kw_only=True)
class RunResult:
    scenarios: tuple[ScenarioResult, ...]
    """One for each selected scenario, in file order."""
    exit_code: int
    seconds: float = 0.0
    problem: Problem | None = None
    """What ended the run early."""

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def usage(self) -> Usage:
        return sum((scenario.usage for scenario in self.scenarios), Usage())
