"""Runs an attempt's nodes one by one, and gives each its result however it ends."""

import time
import traceback
from collections.abc import Sequence
from contextlib import suppress

from arbigent.agent.context import StepContext
from arbigent.assertions.statements import confirm
from arbigent.core.errors import AppCrashed, AwaitsApproval, Interrupted, StepFailure, TimeLimitReached
from arbigent.core.events import ActionFinished, Event, Level, Logged, StepFinished, StepStarted
from arbigent.core.results import Attachment, Status, StepResult, Usage
from arbigent.engine.flow_steps import FlowSteps
from arbigent.engine.outcomes import Trouble, as_trouble, problem_of, status_of
from arbigent.engine.steps import Skipped, capture, run_device_step, run_goal
from arbigent.engine.variables import Variables
from arbigent.engine.worker import Worker
from arbigent.replay.store import ScenarioRoutes
from arbigent.screen.checks import bind, holds
from arbigent.screen.screenshots import extension, screenshot
from arbigent.screen.waiter import Waiter, unmet
from arbigent_dsl.language.printing import write
from arbigent_dsl.plan import nodes as kinds
from arbigent_dsl.plan.nodes import Node
from arbigent_dsl.plan.variables import reads

_LAST_LOOK_S = 5


class StepRunner:
    """Whatever goes wrong is added to `troubles`."""

    def __init__(
        self, worker: Worker, scenario: str, variables: Variables, routes: ScenarioRoutes, troubles: list[Trouble]
    ) -> None:
        self.results: list[StepResult] = []
        self._worker = worker
        self._shared = worker.shared
        self._plan = worker.shared.prepared.plan
        self._scenario = scenario
        self._variables = variables
        self._routes = routes
        self._troubles = troubles
        self._guards: dict[str, bool] = {}
        self._context: StepContext | None = None
        self._flows = FlowSteps(worker.shared, variables, self._current, self.log)

    def run_all(self, nodes: Sequence[Node], waiter: Waiter, *, cleanup: bool = False) -> bool:
        """Stops at the first that goes wrong, and returns whether none did."""
        return all(self._run(node, nodes[at + 1 : at + 100], waiter, cleanup) for at, node in enumerate(nodes))

    def picture(self, waiter: Waiter, name: str) -> Attachment:
        waiter.secrets = self._variables.secrets
        data = screenshot(waiter.driver, waiter.read(), lossless=False)
        return Attachment("screenshot", self._shared.sink.keep(f"screenshots/{name}.{extension(data)}", data))

    def trouble(self, raised: BaseException) -> Trouble:
        trouble = as_trouble(raised)
        if trouble is not raised:
            self.log("debug", "".join(traceback.format_exception(raised)))
        if isinstance(trouble, Interrupted):
            self._worker.clock.cancel.set()
        self._troubles.append(trouble)
        return trouble

    def log(self, level: Level, message: str) -> None:
        self._emit(Logged(level, message, self._scenario))

    def note(self, message: str) -> None:
        self.log("info", message)
        if self._context:
            self._context.notes.append(message)

    def _current(self) -> StepContext:
        assert self._context is not None
        return self._context

    def _emit(self, event: Event) -> None:
        self._shared.sink.emit(event, self._variables.secrets)

    def _run(self, node: Node, following: Sequence[Node], waiter: Waiter, cleanup: bool) -> bool:
        context = self._context = self._context_for(node, waiter)
        if on_step := self._shared.extensions.on_step:
            on_step(node, context, self._variables)
        started, began, trouble = time.time(), time.monotonic(), None
        self._emit(StepStarted(self._scenario, node.id, node.title))
        try:
            self._admit(node, context, cleanup)
            self._perform_in_time(node, following, context)
            status = Status.WARNED if any(one.status is Status.WARNED for one in context.actions) else Status.PASSED
        except Skipped as reason:
            status = Status.SKIPPED
            context.notes.append(f"Skipped, because {reason}.")
        except (Exception, Interrupted, KeyboardInterrupt) as raised:
            trouble = self.trouble(raised)
            status = status_of(trouble)
            if isinstance(trouble, StepFailure):
                self._take_last_look(node, context, trouble)
        result = StepResult(
            node=node.id,
            kind=node.kind,
            title=node.title,
            scenario=node.scenario,
            position=node.position,
            status=status,
            started=started,
            seconds=time.monotonic() - began,
            cleanup=cleanup,
            method=context.method,
            engine=self._shared.flows.name if self._shared.flows and node.kind == "maestro" else "",
            problem=problem_of(trouble) if trouble else None,
            notes=tuple(context.notes),
            actions=tuple(context.actions),
            attachments=tuple(context.attachments),
            usage=sum(context.spent, Usage()),
        )
        self.results.append(result)
        self._emit(StepFinished(self._scenario, result))
        return trouble is None or isinstance(trouble, AwaitsApproval)

    def _context_for(self, node: Node, waiter: Waiter) -> StepContext:
        shared, variables = self._shared, self._variables
        waiter.secrets = variables.secrets
        waiter.timeout = _timeout_ms(node, self._plan.settings.timeout_ms) / 1000
        return StepContext(
            waiter=waiter,
            model=self._worker.model,
            require_model=shared.models.check,
            settings=self._plan.settings,
            values=variables.values,
            fresh=variables.fresh,
            keep=shared.sink.keep,
            on_action=lambda action: self._emit(ActionFinished(self._scenario, node.id, action)),
            interceptors=shared.extensions.interceptors,
            mcp=self._worker.mcp,
        )

    def _admit(self, node: Node, context: StepContext, cleanup: bool) -> None:
        self._worker.clock.checkpoint()
        for guard in node.guards:
            if guard.id not in self._guards:
                self._guards[guard.id] = holds(bind(guard.check, context.values), context.waiter.settled())
            if not self._guards[guard.id]:
                raise Skipped(f"this does not hold: {write(guard.check)}")
        if unset := next((name for name, _ in reads(self._plan, node) if name not in context.values), None):
            if cleanup and self._troubles:
                raise Skipped(f'the attempt ended before "{unset}" was captured')
            raise StepFailure(f'the variable "{unset}" has no value, because the step that captures it was skipped')

    def _perform_in_time(self, node: Node, following: Sequence[Node], context: StepContext) -> None:
        # For a step that only waits, the time limit is its timeout, and running out of that says what was found.
        only_waits = isinstance(node, kinds.CheckNode | kinds.CaptureNode)
        seconds = node.timeout_ms / 1000 if node.timeout_ms and not only_waits else None
        with self._worker.clock.limit(seconds, f"the step did not end within {node.timeout_ms} ms"):
            match node:
                case kinds.DeviceNode():
                    run_device_step(node, context)
                case kinds.MaestroNode():
                    self._flows.run(node, following)
                case kinds.GoalNode():
                    each_action = self._shared.prepared.options.screenshots == "actions"
                    run_goal(node, context, self._routes, picture_each_action=each_action)
                case kinds.CheckNode():
                    context.waiter.expect(bind(node.checks, context.values))
                case kinds.AssertNode():
                    if not (node.statements or node.checks):
                        raise Skipped("it has nothing to check")
                    context.waiter.expect(bind(node.checks, context.values))
                    confirm(node.statements, node, context, self._routes)
                case kinds.SnapshotNode():
                    self._shared.snapshots.compare(node, context)
                case kinds.CaptureNode():
                    self._variables.capture(capture(node, context))

    def _take_last_look(self, node: Node, context: StepContext, failure: StepFailure) -> None:
        clock = self._worker.clock
        with suppress(Exception, Interrupted), clock.cleaning_up(0), clock.limit(_LAST_LOOK_S, "no picture"):
            try:
                picture = self.picture(context.waiter, "failure")
            except AppCrashed as crash:
                # The step did not see the crash, as when the Maestro CLI had the device, but it is the likely cause.
                failure.found = "\n".join(filter(None, (failure.found, crash.message, crash.found)))
                picture = self.picture(context.waiter, "failure")
            context.attachments.append(picture)
            if isinstance(failure, TimeLimitReached) and isinstance(node, kinds.GoalNode):
                failing = unmet(bind(node.expect, context.values), context.waiter.read())
                failure.expected, failure.found = (failing.expected, failing.found) if failing else ("", "")


def _timeout_ms(node: Node, usual: int) -> float:
    """No single wait of a goal may use up its whole time, or the model could never take over."""
    if not node.timeout_ms:
        return usual
    return node.timeout_ms if isinstance(node, kinds.CheckNode | kinds.CaptureNode) else max(usual, node.timeout_ms / 2)
