"""What a plan's goals and statements have stored, and so which of them will need the model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from arbigent.replay.route import Confirmation, Route
from arbigent.replay.store import RouteStore
from arbigent_dsl.plan.nodes import AssertNode, GoalNode, Node


@dataclass(frozen=True, slots=True)
class Entry:
    node: GoalNode | AssertNode
    text: str
    place: str
    state: Literal["route", "checks", "picture", "missing", "never"]
    """`never` is what always goes to the model: `replay: false`, or routes turned off."""

    lacks_evidence: bool = False
    """A route of format 1, which knows nothing of writes, messages or exceptions."""

    @property
    def needs_model(self) -> bool:
        return self.state in ("missing", "never")


def keys_of(node: Node) -> Iterator[tuple[str, str]]:
    """The key and the text of everything that a node could store."""
    if isinstance(node, GoalNode):
        yield node.key, node.goal.render({})
        yield from ((statement.key, statement.text.render({})) for statement in node.image_assertions)
    elif isinstance(node, AssertNode):
        yield from ((statement.key, statement.text.render({})) for statement in node.statements)


def inventory(nodes: Iterable[Node], store: RouteStore) -> Iterator[Entry]:
    """Raises `DamagedRoute`."""
    for node in nodes:
        for key, text in keys_of(node):
            assert isinstance(node, GoalNode | AssertNode)
            at = store.place(node.scenario, key)
            if store.mode == "off" or not node.replay:
                yield Entry(node, text, at, "never")
            elif isinstance(stored := store.load(at), Confirmation):
                yield Entry(node, text, at, "picture" if stored.picture else "checks")
            elif isinstance(stored, Route):
                yield Entry(node, text, at, "route", lacks_evidence=not stored.has_evidence)
            else:
                yield Entry(node, text, at, "missing")
