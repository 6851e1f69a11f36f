"""A person or a coding agent in the model's place: each request waits until they answer it."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal

from arbigent.agent.context import StepContext
from arbigent.agent.interception import Interceptors, Task, Turn
from arbigent.core.clock import Clock
from arbigent.core.errors import StepFailure
from arbigent.engine.extensions import Extensions
from arbigent.engine.variables import Variables
from arbigent.models.contract import Reply, Request, ToolCall
from arbigent.studio.pulse import Pulse
from arbigent.studio.running.device import Device
from arbigent_dsl.plan.nodes import Node

LONGEST_THOUGHT_S = 3600

_MOST_MOVES = 200
_NUMBERS = count(1)


@dataclass(frozen=True, slots=True)
class Question:
    request: Request
    node: Node
    context: StepContext
    number: int = field(default_factory=lambda: next(_NUMBERS))
    reply: Future[ToolCall] = field(default_factory=Future)

    @property
    def kind(self) -> Literal["move", "verdict", "answer"]:
        """The next move towards a goal, the judge's verdict, or a text that a flow wants read off the screen."""
        names = [tool.name for tool in self.request.tools]
        return "verdict" if names == ["verdict"] else "answer" if names == ["answer"] else "move"

    @property
    def texts(self) -> list[str]:
        return [part for part in self.request.parts if isinstance(part, str)]

    @property
    def statements(self) -> list[str]:
        """What a verdict is about. A statement may itself hold numbered lines, so each number must be the next."""
        found: list[str] = []
        for line in self.texts[0].splitlines()[1:-1] if self.kind == "verdict" else ():
            if start := re.match(rf"{len(found) + 1}\. ", line):
                found.append(line[start.end() :])
            elif found:
                found[-1] += f"\n{line}"
        return found


class ManualSolver:
    """A `Model`, without the limits that are there to keep one from wasting money."""

    def __init__(self, device: Device, cancel: threading.Event, pulse: Pulse, *, is_person: bool) -> None:
        self._interceptors = Interceptors(task=[_with_more_moves], step=[_forgiving] if is_person else [])
        self._who = "the person who demonstrated it" if is_person else "the coding agent that solved it"
        self._device = device
        self._cancel = cancel
        self._pulse = pulse
        self._asked: Question | None = None

    @property
    def question(self) -> Question | None:
        asked = self._asked
        return asked if asked and not asked.reply.done() and not self._cancel.is_set() else None

    def seated_in(self, extensions: Extensions) -> Extensions:
        def on_step(node: Node, context: StepContext, variables: Variables) -> None:
            context.solver = "you"
            if extensions.on_step:
                extensions.on_step(node, context, variables)

        return replace(extensions, model=self, interceptors=self._interceptors, on_step=on_step)

    def ask(self, request: Request) -> Reply:
        assert self._device.step is not None
        question = Question(request, *self._device.step)
        if frames := self._device.frames:
            waiter = question.context.waiter
            frames.take(waiter.driver, waiter.settled())
        note = f"Judged by {self._who}, not by an independent model."
        if question.kind != "move" and note not in question.context.notes:
            question.context.notes.append(note)
        self._asked = question
        self._pulse.beat()
        return Reply(call=Clock(self._cancel).result(question.reply, LONGEST_THOUGHT_S))


def _with_more_moves(task: Task, proceed: Callable[[Task], None]) -> None:
    proceed(replace(task, max_step=max(task.max_step, _MOST_MOVES)))


def _forgiving(turn: Turn, proceed: Callable[[Turn], None]) -> None:
    """A person who scrolls on at the end of a page is not stuck. A crash, or any other subclass, still ends it."""
    try:
        proceed(turn)
    except StepFailure as failure:
        if type(failure) is not StepFailure:
            raise
