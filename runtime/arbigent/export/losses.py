"""Where an exported flow says less than its scenario."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

from arbigent_dsl.source.position import Position


class Inexpressible(Exception):
    """Maestro has no way to say it. The message gives the reason."""


class Caveat(Enum):
    """A way in which Maestro is blunter than we are. It is told once, and only for a flow that it bears on."""

    SEEING = (
        "Maestro counts a transparent or covered element as visible, and reads an element's own text or placeholder "
        "without the text of the elements inside it"
    )
    ABSENCE = (
        "`not visible` and `count` see only what is on the screen, by the one text and id that Maestro knows an "
        "element by, and hold on an empty screen"
    )
    ROLES = "an element with a name is found by that name, whatever its role, and of several the first is taken"
    FIELDS = "a field is tapped by its label, and its value is looked for in the whole window"
    STATES = "a state is read from the element that holds the name, or on the web from the control by that label"
    ROWS = "a row is the smallest element that holds both the target and its text; of twin rows, the last is taken"
    REPLAY = (
        "the flow does not notice a crash, an error message that the recording never saw, or that an action's effect "
        "showed before the action"
    )
    WAITS = "checks hold one after the other, not at once, and Maestro may wait longer for them"
    WHEN = "a `when` or an `or` sees only what is on the screen, and waits up to 7 seconds for it"
    OUTPUT = "the flows that it calls share one `output`"


Kind = Literal["left out", "weaker", "changed", "stops"]


@dataclass(frozen=True, slots=True)
class Loss:
    kind: Kind
    """At one that `stops`, the flow fails, because what follows depends on it."""
    position: Position
    subject: str
    reason: str

    def __str__(self) -> str:
        return f"{'the flow stops here' if self.kind == 'stops' else self.kind}: {self.subject}: {self.reason}"


@dataclass(slots=True)
class Losses:
    """Collects them while a flow is written. `position` and `subject` are those of what is being translated."""

    position: Position
    subject: str = ""
    found: list[Loss] = field(default_factory=list)
    caveats: set[Caveat] = field(default_factory=set)

    def add(self, kind: Kind, reason: object) -> None:
        self.found.append(Loss(kind, self.position, self.subject, str(reason)))

    def mind(self, *caveats: Caveat) -> None:
        self.caveats.update(caveats)
