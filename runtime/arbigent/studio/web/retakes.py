"""Correcting a demonstration. An app has no undo, so it starts over, and the moves that stay are made again."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from arbigent.core.errors import UsageError
from arbigent.studio.running.bench import Bench
from arbigent.studio.running.frames import Frame
from arbigent.studio.web import gestures

_LONGEST_WAIT_S = 300


@dataclass(frozen=True, slots=True)
class Move:
    node: str
    frame: Frame
    gesture: gestures.Gesture = field(repr=False)
    secret: str | None
    """The one that got its value by this move."""


@dataclass(slots=True)
class Take:
    """What was asked to be demonstrated, and the moves towards the present goal."""

    scenario: str
    node: str | None
    moves: list[Move] = field(default_factory=list)

    def towards(self, node: str) -> list[Move]:
        return [move for move in self.moves if move.node == node]


def end(bench: Bench) -> None:
    bench.stop()
    if not bench.wait(_LONGEST_WAIT_S):
        raise UsageError("the demonstration has not stopped yet", hint="start it again once it has")


def repeat(bench: Bench, take: Take, moves: Sequence[Move]) -> None:
    """Stops at a move that can no longer be made, from where the person goes on."""
    for move in moves:
        bench.wait(_LONGEST_WAIT_S)
        if (question := bench.question) is None or question.node.id != move.node:
            return
        gestures.perform(bench, move.frame, msgspec.structs.replace(move.gesture, question=question.number))
        take.moves.append(move)
