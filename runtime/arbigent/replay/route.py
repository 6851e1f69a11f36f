"""What is stored of a solved goal, and of a statement that the judge confirmed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from arbigent.agent.moves import Move
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import Check, Selector
from arbigent_dsl.source.position import Position


@dataclass(frozen=True, slots=True)
class RouteAction:
    move: Move
    target: Selector | None = None
    destination: Selector | None = None
    effects: tuple[Check, ...] = ()
    optional: bool = False
    """It gets rid of a pop-up, which may come at another time or not at all."""
    position: Position | None = field(default=None, compare=False)
    alters_target: bool = False
    """Its target moves or changes its look, which no check can state."""
    exact_role: bool = False
    """A link and a button shared the target's name, so neither may stand in for the other."""

    @property
    def summary(self) -> str:
        return self.move.summary(*(write(one) if one else "" for one in (self.target, self.destination)))


@dataclass(frozen=True, slots=True)
class Route:
    goal: Template
    actions: tuple[RouteAction, ...]
    proof: tuple[Check, ...]
    tolerated: tuple[Selector, ...] = ()
    """Error messages and dialogs that belong to this goal. Any other one stops a replay."""
    given: Mapping[str, str] = field(default_factory=dict)
    """Variables that steered the model and show nowhere in the route, so it holds only for these values."""


@dataclass(frozen=True, slots=True)
class Confirmation:
    """A statement holds without a model where its `proof` does, or else where the screen equals its `picture`."""

    statement: Template
    proof: tuple[Check, ...] = ()
    picture: bytes | None = field(default=None, repr=False)
    given: Mapping[str, str] = field(default_factory=dict)


Stored = Route | Confirmation
