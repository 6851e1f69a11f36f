"""Which command of the source each of the CLI's executions was. Its records hold no file or line, only their order."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arbigent.maestro.cli_bridge.executions import HEADER, Execution
from arbigent_dsl.maestro.model import Command, Flow, FlowLibrary


@dataclass(frozen=True, slots=True)
class Traced:
    command: Command
    execution: Execution
    rounds: tuple[tuple["Traced", ...], ...] = ()
    """What ran inside it, for each round or attempt."""

    @property
    def lost_its_body(self) -> bool:
        """Maestro passes a subflow without running its body when its start hook only asserts."""
        return bool(self.command.flow) and self.execution.status == "COMPLETED" and not self.execution.reached_body


def trace(flow: Flow, executions: Sequence[Execution], library: FlowLibrary) -> tuple[Traced, ...]:
    """Trace what ran inside an entry flow's `runFlow`."""
    pending = deque(executions)
    if pending and pending[0].kind == "evalScriptCommand":
        pending.popleft()  # See `with_active_start_hook`.
    return tuple(_flow(flow, pending, library))


def flatten(traced: Sequence[Traced], depth: int = 0) -> Iterator[tuple[Traced, int]]:
    for each in traced:
        yield each, depth
        for inner in each.rounds:
            yield from flatten(inner, depth + 1)


def culprit(traced: Sequence[Traced]) -> list[Traced]:
    """The commands that lead to the first failure, outermost first. Of a `retry`, the last attempt counts."""
    failed = next((each for each in traced if each.execution.broke_off), None)
    return [] if failed is None else [failed, *culprit(failed.rounds[-1] if failed.rounds else ())]


def _flow(flow: Flow, pending: deque[Execution], library: FlowLibrary) -> Iterator[Traced]:
    yield from _in_turn(flow.on_start, pending, library)
    if pending and pending[0].kind == HEADER and not pending.popleft().broke_off:
        yield from _in_turn(flow.commands, pending, library)
    yield from _in_turn(flow.on_complete, pending, library)


def _in_turn(commands: Sequence[Command], pending: deque[Execution], library: FlowLibrary) -> Iterator[Traced]:
    for command in commands:
        if not pending or pending[0].kind == HEADER:
            return
        execution = pending.popleft()
        yield Traced(command, execution, tuple(_rounds(command, execution, library)))
        if execution.broke_off:
            return


def _rounds(command: Command, execution: Execution, library: FlowLibrary) -> Iterator[tuple[Traced, ...]]:
    pending = deque(execution.inner)
    while left := len(pending):
        if command.flow is None:
            yield tuple(_in_turn(command.commands, pending, library))
        else:
            yield tuple(_flow(library.flows[command.flow], pending, library))
        if len(pending) == left:
            return
