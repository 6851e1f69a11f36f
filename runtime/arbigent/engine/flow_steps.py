"""Hands Maestro steps to the engine that runs flows, several at a time where they are adjacent."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence

from arbigent.core.errors import EnvironmentFault, LastingFailure
from arbigent.core.events import Log
from arbigent.core.results import Status
from arbigent.engine.steps import Skipped, Step
from arbigent.maestro.contract import FlowCall, FlowContext, FlowResult, FlowRunner
from arbigent.screen.screenshots import screenshot
from arbigent_dsl.plan.nodes import MaestroNode, Node
from arbigent_dsl.plan.variables import reads


class FlowSteps:
    """For one attempt. `current` gives the step that is running, which changes within a batch."""

    def __init__(self, runner: FlowRunner | None, current: Callable[[], Step], log: Log) -> None:
        self._runner = runner
        self._current = current
        self._log = log
        self._results: Iterator[FlowResult] = iter(())
        self._awaited: deque[MaestroNode] = deque()
        """The nodes whose results are still to come out of `_results`."""

    def run(self, node: MaestroNode, following: Sequence[Node]) -> None:
        step = self._current()
        try:
            # A signal or a time limit can end the steps in mid-batch, and `finally` must then get its own flows.
            if not self._awaited or self._awaited[0] is not node:
                self._end_batch()
                self._start(self._batch(node, following))
            self._awaited.popleft()
            result = next(self._results, None)
            if result is None:
                raise EnvironmentFault("the Maestro engine gave no result for this flow")
            step.log.add_announced(result.commands, result.attachments)
            if result.failure:
                raise result.failure
        except BaseException:
            self._awaited.clear()
            raise
        finally:
            step.session.waiter.grow_stale()
            if not self._awaited:
                self._end_batch()
        step.session.capture(result.captured)
        if result.commands and all(command.status is Status.SKIPPED for command in result.commands):
            raise Skipped("every command of the flow was skipped")

    def _start(self, nodes: Sequence[MaestroNode]) -> None:
        step = self._current()
        session, waiter = step.session, step.session.waiter
        assert self._runner is not None
        # Every flow can read these, on either engine.
        session.hide({name: value for name, value in os.environ.items() if name.startswith("MAESTRO_")})
        calls = []
        for node in nodes:
            env = {name: text.render(session.values) for name, text in node.env.items()}
            session.hide(env)
            calls.append(FlowCall(flow=node.flow, env=session.variables.values | env, captures=node.captures))
        waiter.forget()
        context = FlowContext(
            library=step.config.plan.flows,
            waiter=waiter,
            secrets=session.secrets,
            log=self._log,
            project_folder=step.config.folder,
            keep=lambda name, content: step.log.keep(f"maestro/{name}", content),
            screenshot=lambda: screenshot(waiter.driver, waiter.read()),
            eyes=self,
            on_command=lambda command: self._current().log.announce(command),
        )
        self._results, self._awaited = self._runner.run(calls, context), deque(nodes)

    def judge(self, statement: str) -> tuple[bool, str]:
        step = self._current()
        return (
            (True, "confirmed a moment ago") if step.routes.verifying else step.summon().judge.flow_statement(statement)
        )

    def extract(self, query: str) -> str:
        if self._current().routes.verifying:
            raise LastingFailure("extractTextWithAI needs the model")
        return self._current().summon().judge.extract(query)

    def _end_batch(self) -> None:
        self._awaited.clear()
        if isinstance(self._results, Generator):
            self._results.close()

    def _batch(self, first: MaestroNode, following: Sequence[Node]) -> list[MaestroNode]:
        """A flow cannot join if something must be decided or timed between it and the one before."""
        batch, step = [first], self._current()
        for node in following:
            if (
                not isinstance(node, MaestroNode)
                or node.guards
                or node.timeout_ms
                or (node.tolerate, node.actor) != (first.tolerate, first.actor)
            ):
                break
            lacks_a_value = any(name not in step.session.values for name, _ in reads(step.config.plan, node))
            if lacks_a_value or batch[-1].captures or batch[-1].timeout_ms:
                break
            batch.append(node)
        return batch
