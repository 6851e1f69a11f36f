"""Points at which a user's code wraps ours. Each interceptor takes a value and `proceed`; the last is outermost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from arbigent.core.actions import Action
from arbigent.models.contract import Reply, Request

In = TypeVar("In")
Out = TypeVar("Out")

Interceptor = Callable[[In, Callable[[In], Out]], Out]


@dataclass(frozen=True, slots=True)
class Task:
    """A goal that is about to be replayed or solved. Secrets in it are still placeholders."""

    scenario: str
    goal: str
    max_step: int


@dataclass(frozen=True, slots=True)
class Initialization:
    """`operation` is launch_app, clear_data, open_link, back, wait or reconnect; `target` is the app or the link."""

    scenario: str
    operation: str
    target: str


@dataclass(frozen=True, slots=True)
class Turn:
    """One step of the model: look, decide and act. `number` counts from 1."""

    goal: str
    number: int


@dataclass(frozen=True, slots=True)
class Verdict:
    """The judge's answer on one statement."""

    holds: bool
    reason: str = ""
    score: int = 100
    """From 0 to 100. A statement passes only if it holds and this reaches what it requires."""
    evidence: tuple[int, ...] = ()
    """The numbers of the listed elements that show it."""
    provable: bool = False
    """Those elements prove all of it, with no need of eyes."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Interceptors:
    task: Sequence[Interceptor[Task, None]] = ()
    initialization: Sequence[Interceptor[Initialization, None]] = ()
    step: Sequence[Interceptor[Turn, None]] = ()
    decision: Sequence[Interceptor[Request, Reply]] = ()
    assertion: Sequence[Interceptor[Sequence[str], Sequence[Verdict]]] = ()
    action: Sequence[Interceptor[Action, None]] = ()


def intercept(interceptors: Sequence[Interceptor[In, Out]], value: In, work: Callable[[In], Out]) -> Out:
    for interceptor in interceptors:
        work = partial(_wrapped, interceptor, work)
    return work(value)


def _wrapped(interceptor: Interceptor[In, Out], proceed: Callable[[In], Out], value: In) -> Out:
    return interceptor(value, proceed)
