"""Hands Maestro steps to the engine that runs flows, several at a time where they are adjacent."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence

from arbigent.agent.context import StepContext
from arbigent.agent.judge import ModelEyes
from arbigent.core.errors import EnvironmentFault
from arbigent.core.events import Log
from arbigent.core.results import Status
from arbigent.engine.steps import Skipped
from arbigent.engine.variables import Variables
from arbigent.engine.worker import Shared
from arbigent.maestro.contract import FlowCall, FlowContext, FlowResult
from arbigent.screen.screenshots import screenshot
from arbigent_dsl.plan.nodes import MaestroNode, Node
from arbigent_dsl.plan.variables import reads


class FlowSteps:
    """For one attempt. `current` gives the context of the step that is running, which changes within a batch."""

    def __init__(self, shared: Shared, variables: Variables, current: Callable[[], StepContext], log: Log) -> None:
        self._shared = shared
        self._variables = variables
        self._current = current
        self._log = log
        self._results: Iterator[FlowResult] = iter(())
        self._awaited: deque[MaestroNode] = deque()
        """The nodes whose results are still to come out of `_results`."""

    def run(self, node: MaestroNode, following: Sequence[Node]) -> None:
        context = self._current()
        try:
            # A signal or a time limit can end the steps in mid-batch, and `finally` must then get its own flows.
            if not self._awaited or self._awaited[0] is not node:
                self._end_batch()
                self._start(self._batch(node, following))
            self._awaited.popleft()
            result = next(self._results, None)
            if result is None:
                raise EnvironmentFault("the Maestro engine gave no result for this flow")
            context.actions[:] = result.commands
            context.attachments += result.attachments
            if result.failure:
                raise result.failure
        except BaseException:
            self._awaited.clear()
            raise
        finally:
            context.waiter.forget()
            if not self._awaited:
                self._end_batch()
        self._variables.capture(result.captured)
        if result.commands and all(command.status is Status.SKIPPED for command in result.commands):
            raise Skipped("every command of the flow was skipped")

    def _start(self, nodes: Sequence[MaestroNode]) -> None:
        shared, variables, waiter = self._shared, self._variables, self._current().waiter
        assert shared.flows is not None
        # Every flow can read these, on either engine.
        variables.hide({name: value for name, value in os.environ.items() if name.startswith("MAESTRO_")})
        calls = []
        for node in nodes:
            env = {name: text.render(variables.values) for name, text in node.env.items()}
            variables.hide(env)
            calls.append(FlowCall(flow=node.flow, env=variables.values | env, captures=node.captures))
        waiter.secrets = variables.secrets
        waiter.forget()
        context = FlowContext(
            library=shared.prepared.plan.flows,
            driver=waiter.driver,
            clock=waiter.clock,
            secrets=variables.secrets,
            log=self._log,
            project_folder=shared.prepared.folder,
            keep=lambda name, content: shared.sink.keep(f"maestro/{name}", content),
            screenshot=lambda: screenshot(waiter.driver, waiter.read()),
            eyes=ModelEyes(self._current),
            on_command=lambda command: self._current().report(command),
        )
        self._results, self._awaited = shared.flows.run(calls, context), deque(nodes)

    def _end_batch(self) -> None:
        self._awaited.clear()
        if isinstance(self._results, Generator):
            self._results.close()

    def _batch(self, first: MaestroNode, following: Sequence[Node]) -> list[MaestroNode]:
        """A flow cannot join if something must be decided or timed between it and the one before."""
        batch = [first]
        for node in following:
            if not isinstance(node, MaestroNode) or node.guards or node.timeout_ms:
                break
            lacks_a_value = any(
                name not in self._variables.values for name, _ in reads(self._shared.prepared.plan, node)
            )
            if lacks_a_value or batch[-1].captures or batch[-1].timeout_ms:
                break
            batch.append(node)
        return batch
