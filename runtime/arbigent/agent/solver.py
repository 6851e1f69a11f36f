"""Whoever works out how to reach a goal: a model, a person in the studio, or a coding agent."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from arbigent.actions.base import Surface, UserAction
from arbigent.agent.view import View
from arbigent.core.results import Usage
from arbigent.interception import Verdict
from arbigent.models.contract import Picture
from arbigent.screen.model import Element
from arbigent_dsl.plan.nodes import GoalNode
from arbigent_dsl.project.settings import AiOptions


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    node: GoalNode
    goal: str
    """With secrets as placeholders."""
    surface: Surface
    view: View
    screenshot: Picture
    """Of the view, with its numbers marked."""
    history: Sequence[str]
    """Each earlier step, with what came of it on the screen and behind it."""
    named_secrets: Collection[str]
    """Those that may be typed."""


@dataclass(frozen=True, slots=True)
class Act:
    """Its elements are those of the view that the solver was shown."""

    action: UserAction
    element: Element | None = None
    destination: Element | None = None
    dismisses_popup: bool = False
    count: int = 1


@dataclass(frozen=True, slots=True)
class Search:
    text: str


@dataclass(frozen=True, slots=True)
class Claim:
    evidence: Sequence[Element]


@dataclass(frozen=True, slots=True)
class GiveUp:
    reason: str


@dataclass(frozen=True, slots=True)
class UsedTool:
    """The solver called a tool of its own, such as an MCP server's."""

    result: str


@dataclass(frozen=True, slots=True)
class Unusable:
    feedback: str
    last_word: str = ""
    """What a model said where it should have called a tool."""
    called_a_tool: bool = True


Move = Act | Search | Claim | GiveUp | UsedTool | Unusable


@dataclass(frozen=True, slots=True)
class Choice:
    move: Move
    name: str = "no usable reply"
    """What reports call it, unless it is an action."""
    note: str = ""
    identity: object = None
    """Equal for two choices that ask for the same."""
    api_call: str | None = None
    usage: Usage = Usage()


@dataclass(frozen=True, slots=True)
class Answers:
    """One verdict for each statement."""

    verdicts: Sequence[Verdict]
    api_call: str | None = None
    usage: Usage = Usage()


class Solver(Protocol):
    name: str
    """What messages call it, such as `the model`."""
    fewest_steps: int
    """A goal's `maxStep` keeps a model from wasting money, and need not bind a person."""
    may_wander: bool
    """Repeating itself does not end the goal."""
    typed_variables: Collection[str]
    """Those that it typed by name, which count as if the goal had named them."""

    def require(self) -> None:
        """Raises `FatalFault` where it cannot be asked, as without a key."""

    def choose(self, situation: Situation) -> Choice: ...

    def judge(self, statements: Sequence[str], view: View, earlier: Sequence[View], options: AiOptions) -> Answers: ...

    def extract(self, query: str, view: View, options: AiOptions) -> str: ...
