"""Which file holds each goal's route.

A goal's key comes from its words, and numbers those of one scenario that have the same. A number passes to another
goal when one is deleted, added or moved, so repeats are stored under a name made of what tells them apart.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from arbigent.replay.paths import file_name, place
from arbigent_dsl.language.printing import write
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import GoalNode, Node

HASH_LENGTH = 8

Read = Callable[[str], bytes]
"""From a route's name to the content of its YAML file."""


class RouteNames:
    """Each scenario's folder is looked at once, so that names stay the same while a run adds files."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan = plan
        self._folder = folder
        self._names: dict[tuple[str, str], dict[str, str]] = {}

    def place(self, platform: str, scenario: str, key: str) -> str:
        if (platform, scenario) not in self._names:
            folder = self._folder / platform / file_name(scenario)
            stored = [file.stem for file in folder.glob("*.yaml")]
            names = names_for(nodes_of(self._plan, scenario), stored, lambda one: (folder / f"{one}.yaml").read_bytes())
            self._names.setdefault((platform, scenario), names)
        return place(platform, scenario, self._names[platform, scenario].get(key, key))


def nodes_of(plan: Plan, scenario: str) -> list[Node]:
    own = plan.scenarios.get(scenario)
    return [plan.nodes[node] for node in (*own.steps, *own.cleanup)] if own else []


def names_for(nodes: Sequence[Node], stored: Collection[str], read: Read) -> dict[str, str]:
    """From the key of each of a scenario's goals to the name of its route, given the names that are `stored`."""
    families: defaultdict[str, list[tuple[GoalNode, str]]] = defaultdict(list)
    for index, node in enumerate(nodes):
        # A plan of an earlier release does not say which goals are repeats.
        if isinstance(node, GoalNode) and node.next_key:
            families[node.first_key or node.key].append((node, nodes[index - 1].title if index else ""))
    by_hash = {name[-HASH_LENGTH:]: name for name in stored}
    with_repeats = {name[: -HASH_LENGTH - 1] for name in stored}
    names: dict[str, str] = {}
    for first, family in families.items():
        goals = [goal for goal, _ in family]
        keys = {key for goal in goals for key in (goal.key, goal.next_key)}
        numbered = {key: by_hash[key[-HASH_LENGTH:]] for key in keys if key[-HASH_LENGTH:] in by_hash}
        if len(goals) == 1 and first not in with_repeats and goals[0].next_key not in numbered:
            continue
        inherited = _numbered_owners(goals, numbered, read, by_order=first not in with_repeats)
        for goal, own in zip(goals, _own_names(first, family), strict=True):
            names[goal.key] = own if own[-HASH_LENGTH:] in by_hash else inherited.get(goal.key, own)
    return names


def _own_names(first: str, family: Sequence[tuple[GoalNode, str]]) -> Iterator[str]:
    """Repeats that are alike in everything are told apart by their order, their number and the steps before them."""
    marks = [(goal.name, *map(write, (*goal.expect, *(one.check for one in goal.guards)))) for goal, _ in family]
    before: defaultdict[object, list[str]] = defaultdict(list)
    for mark, (_, previous) in zip(marks, family, strict=True):
        before[mark].append(previous)
    settings = {mark: _digest(*titles) for mark, titles in before.items() if len(titles) > 1}
    seen: Counter[object] = Counter()
    for mark in marks:
        seen[mark] += 1
        alike = (settings[mark], str(seen[mark])) if mark in settings else ()
        yield f"{first}-{_digest(first[-HASH_LENGTH:], *mark, *alike)}"


def _numbered_owners(
    goals: Sequence[GoalNode], numbered: dict[str, str], read: Read, *, by_order: bool
) -> dict[str, str]:
    """A route under a numbered key is from before its goal had a repeat, or from an earlier release.

    It goes to the one goal whose `expect` it ends with, or else by order if there are as many goals as there were.
    """
    proofs = {key: _proof(read, name) for key, name in numbered.items()}
    expects = {goal.key: tuple(map(write, goal.expect)) for goal in goals}
    files, wanted = Counter(proofs.values()), Counter(expects.values())
    by_proof = {proof: key for key, proof in proofs.items() if proof and files[proof] == wanted[proof] == 1}
    owners = {key: by_proof[expect] for key, expect in expects.items() if expect in by_proof}
    last = next((goal for goal in reversed(goals) if goal.replay), goals[-1])
    if by_order and last.key in numbered and goals[-1].next_key not in numbered:
        taken = set(owners.values())
        return {key: key for key in expects if key not in taken} | owners
    return owners


def _proof(read: Read, name: str) -> tuple[str, ...]:
    import yaml

    # A damaged file is reported when it is loaded.
    with suppress(OSError, yaml.YAMLError, TypeError, KeyError, RecursionError):
        return tuple(map(str, yaml.load(read(name), yaml.BaseLoader)["proof"]))
    return ()


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:HASH_LENGTH]
