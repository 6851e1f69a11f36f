"""What a plan's goals and statements have stored, and so which of them will need the model."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from arbigent.replay.paths import place
from arbigent.replay.route import Confirmation, Route
from arbigent.replay.store import RouteStore
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import AssertNode, GoalNode, Node

_OUR_NAME = re.compile(r"(.*-)?[0-9a-f]{8}\.(yaml|png)")


@dataclass(frozen=True, slots=True)
class Entry:
    node: GoalNode | AssertNode
    text: str
    place: str
    state: Literal["route", "checks", "picture", "missing", "never"]
    """`never` is what always goes to the model: `replay: false`, or routes turned off."""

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
            else:
                yield Entry(node, text, at, "route" if isinstance(stored, Route) else "missing")


def orphans(plan: Plan, folder: Path) -> list[Path]:
    """The files that we stored for goals and statements which the plan no longer has."""
    keys = {(node.scenario, key) for node in plan.nodes.values() for key, _ in keys_of(node)}
    used = {folder / place(platform, *owned) for platform in get_args(Platform) for owned in keys}
    return sorted(
        file
        for platform in get_args(Platform)
        for file in (folder / platform).glob("*/*")
        if _OUR_NAME.fullmatch(file.name) and file.is_file() and file.with_suffix("") not in used
    )


def remove(files: Iterable[Path]) -> None:
    for file in files:
        file.unlink()
        with suppress(OSError):
            file.parent.rmdir()
