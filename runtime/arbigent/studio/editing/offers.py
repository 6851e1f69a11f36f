"""A reworded goal may mean something else, so it gets its old route only when a person says so."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from arbigent.replay.inventory import keys_of
from arbigent.replay.paths import SUFFIXES
from arbigent.studio.editing.following import route_names
from arbigent.studio.editing.recordings import ROUTES, Changes, Files, Key
from arbigent_dsl.language.printing import write
from arbigent_dsl.plan.nodes import AssertNode, GoalNode, Node
from arbigent_dsl.source.editing import EditError, Editor

_LEAST_LIKENESS = 0.6
_LONGEST_COMPARED = 300


@dataclass(frozen=True, slots=True)
class Offer:
    words: str
    """Those that it was recorded for."""
    changes: Changes


def offers(nodes: Sequence[Node], files: Files, platform: str) -> dict[str, Offer]:
    """By node: for each of a scenario's that lacks a route, the unused one whose words are nearest to its own."""
    names = route_names(nodes, files, platform)
    stored = {key.name[:-5]: key for key in files if key[:2] == (ROUTES, platform) and key.name.endswith(".yaml")}
    wanted = [(node, names.get(key, key), text) for node in nodes for key, text in keys_of(node)]
    unused: dict[Key, Editor] = {}
    for name in sorted(stored.keys() - {name for _, name, _ in wanted}):
        with suppress(EditError, UnicodeDecodeError):
            unused[stored[name]] = Editor(files[stored[name]].decode("utf-8-sig"))
    found: dict[str, Offer] = {}
    for node, name, text in (one for one in wanted if one[1] not in stored):
        assert isinstance(node, GoalNode | AssertNode)
        goal = node if isinstance(node, GoalNode) and name == names.get(node.key, node.key) else None
        field, expect = ("goal", list(map(write, goal.expect))) if goal else ("assert", [])
        ranked = [
            (_likeness(text, words), editor.get(["proof"]) == expect, key, words)
            for key, editor in unused.items()
            if isinstance(words := editor.get([field]), str)
        ]
        if not ranked:
            continue
        *others, best = sorted(ranked)
        if best[0] >= _LEAST_LIKENESS and not any(other[:2] == best[:2] for other in others):
            editor = Editor(unused[best[2]].text)
            editor.set([field], str(goal.goal) if goal else text)
            found.setdefault(node.id, Offer(best[3], _moved(files, best[2], name, editor.text.encode())))
    return found


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:_LONGEST_COMPARED], other[:_LONGEST_COMPARED], autojunk=False).ratio()


def _moved(files: Files, route: Key, name: str, content: bytes) -> Changes:
    changes: dict[Key, bytes | None] = {}
    for suffix in SUFFIXES:
        old = route._replace(name=route.name.removesuffix(".yaml") + suffix)
        changes |= {old: None, route._replace(name=name + suffix): content if old == route else files.get(old)}
    return changes
