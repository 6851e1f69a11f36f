"""Recordings are filed under a scenario's id and a goal's words, so they have to follow the edits that change those."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from arbigent.replay.inventory import keys_of
from arbigent.replay.names import HASH_LENGTH, names_for, nodes_of
from arbigent.replay.paths import SUFFIXES, file_name
from arbigent.studio.editing.identities import Address, Identities
from arbigent.studio.editing.recordings import ROUTES, SNAPSHOTS, Changes, Files, Key, differences
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import GoalNode, Node, SnapshotNode

Trail = tuple[int, ...]
"""The numbers of the calls that lead to a step, then its own."""


class Slot(NamedTuple):
    """Something that can have a recording. It is the same one for as long as its step and its words are."""

    trail: Trail
    root: str
    words: str
    repeat: int


@dataclass(frozen=True, slots=True)
class Filing:
    """Where one scenario's recordings are."""

    folder: str
    nodes: Sequence[Node] = ()
    slots: Mapping[Slot, str] = field(default_factory=dict)
    """Each with its key in the plan."""

    def stems(self, files: Files, platform: str) -> dict[Slot, Key]:
        """Keys without a suffix."""
        names = route_names(self.nodes, files, platform)
        return {slot: Key(slot.root, platform, self.folder, names.get(key, key)) for slot, key in self.slots.items()}

    @property
    def gist(self) -> object:
        """All that the names of its files depend on."""
        goals = [(one.expect, one.guards, one.replay) for one in self.nodes if isinstance(one, GoalNode)]
        return self.folder, self.slots, goals, [one.title for one in self.nodes]


@dataclass(frozen=True, slots=True)
class Ledger:
    """A project as far as its recordings are concerned."""

    texts: Mapping[str, str] = field(default_factory=dict)
    identities: Identities = field(default_factory=Identities)
    filings: Mapping[int, Filing] = field(default_factory=dict)
    """By a scenario's number."""

    def updated(self, texts: Mapping[str, str], identities: Identities, plan: Plan | None) -> "Ledger":
        """`plan` may be of a text with errors. A scenario that it does not account for keeps its filing."""
        owners = identities.owners("scenarios")
        by_line = _unnamed(plan, identities)
        ids = {at: str(item.value.get("id") or by_line.get(at, "")) for at, item in owners.items()}
        uses, reusables = Counter(ids.values()), identities.owners("reusableScenarios")
        called = {str(item.value.get("id")): at for at, item in reusables.items()}
        # One whose id is being typed, and is empty or another's for the moment, stays where it is.
        waiting = {at for at, name in ids.items() if not name or uses[name] > 1}
        filings = {owners[at].number: old for at in waiting if (old := self.filings.get(owners[at].number))}
        taken = {one.folder for one in filings.values()}
        for at in (at for at in owners if at not in waiting):
            folder, old = file_name(ids[at]), self.filings.get(owners[at].number)
            if old or folder not in taken:
                filing = replace(old or Filing(folder), folder=old.folder if old and folder in taken else folder)
                nodes = nodes_of(plan, ids[at]) if plan else []
                slots = _slots(nodes, list(_trails(identities, at, called))) if nodes else None
                new = filing if slots is None else Filing(filing.folder, nodes, slots)
                filings[owners[at].number] = old if old and old.gist == new.gist else new
        return Ledger(texts, identities, filings)


def follow(old: Ledger, new: Ledger, files_in: Callable[[str], Files], copies: Mapping[int, int]) -> Changes:
    """`copies` leads from the number of a duplicate to that of its original."""
    deleted, changes = new.identities.deleted, dict[Key, bytes | None]()
    changed = {number: one for number, one in old.filings.items() if new.filings.get(number) is not one}
    files = {number: files_in(one.folder) for number, one in changed.items() if number in new.filings.keys() | deleted}
    for held in files.values():
        changes |= dict.fromkeys(held)
    emptied = {changed[number].folder for number in files}
    for number in files.keys() & new.filings.keys():
        filing = new.filings[number]
        leftovers = {} if filing.folder in emptied else files_in(filing.folder)
        changes |= carried(changed[number], filing, files[number], deleted, leftovers)
        changes |= {key: None for key in leftovers if key not in changes}
    for copy, original in copies.items():
        if copy in new.filings and original in old.filings:
            folder = new.filings[copy].folder
            changes |= {key._replace(folder=folder): one for key, one in files_in(old.filings[original].folder).items()}
    before = {key: content for held in files.values() for key, content in held.items()}
    return {key: content for key, content in changes.items() if key not in before or before[key] != content}


def carried(
    old: Filing, new: Filing, files: Files, deleted: frozenset[int] = frozenset(), leftovers: Files | None = None
) -> Files:
    """A scenario's files, filed anew. Those of a step that was reworded or cut stay, in case it comes back.

    `leftovers` are in its new folder already, and were another scenario's.
    """
    strangers = leftovers or {}
    rest, held = dict(files), defaultdict[tuple[str, Slot], dict[str, bytes]](dict)
    platforms = {key.platform for key in (*files, *strangers)}
    for platform in platforms:
        for slot, stem in old.stems(files, platform).items():
            if slot in new.slots or not deleted.isdisjoint(slot.trail):
                held[platform, slot] = _taken(rest, stem)
    rest = strangers | {key._replace(folder=new.folder): content for key, content in rest.items()}
    staying = [slot for slot in new.slots if slot in old.slots]
    for platform in platforms:
        stems = new.stems(rest, platform)
        while sum(_set_aside(rest, stems[slot]) for slot in staying):
            stems = new.stems(rest, platform)
        for slot in staying:
            rest |= {_with_suffix(stems[slot], suffix): content for suffix, content in held[platform, slot].items()}
    return rest


def since(then: Ledger, now: Ledger, before: Files, after: Files) -> Changes:
    """What a run changed under the names that it started with, under today's."""
    changes = differences(before, after)
    touched = {key.folder for key in changes}
    for number, old in then.filings.items():
        if old.folder in touched and (new := now.filings.get(number)) is not old:
            changes = {key: content for key, content in changes.items() if key.folder != old.folder}
            if new:
                own = (
                    {key: one for key, one in files.items() if key.folder == old.folder} for files in (before, after)
                )
                changes |= differences(*(carried(old, new, files, now.identities.deleted) for files in own))
    return changes


def route_names(nodes: Sequence[Node], files: Files, platform: str) -> dict[str, str]:
    routes = {key.name: content for key, content in files.items() if key[:2] == (ROUTES, platform)}
    stored = [name.removesuffix(".yaml") for name in routes if name.endswith(".yaml")]
    return names_for(nodes, stored, lambda name: routes[f"{name}.yaml"])


def _with_suffix(stem: Key, suffix: str) -> Key:
    return stem._replace(name=stem.name + suffix)


def _taken(files: Files, stem: Key) -> dict[str, bytes]:
    return {suffix: files.pop(key) for suffix in SUFFIXES if (key := _with_suffix(stem, suffix)) in files}


def _set_aside(files: Files, stem: Key) -> bool:
    """A recording that is in the way of a step that it was not made for."""
    found = _taken(files, stem)
    mark = hashlib.sha256(b"".join(found.values())).hexdigest()[:HASH_LENGTH]
    files |= {_with_suffix(stem, f"-{mark}{suffix}"): content for suffix, content in found.items()}
    return bool(found)


def _unnamed(plan: Plan | None, identities: Identities) -> dict[Address, str]:
    """The ids that the compiler gave to scenarios that have none written."""
    owners = identities.owners("scenarios")
    written = {str(item.value["id"]) for item in owners.values() if item.value.get("id")}
    given = [one for one in plan.scenarios.values() if one.id not in written and not one.row] if plan else []
    found: dict[Address, str] = {}
    for file in {at[0] for at in owners}:
        places = sorted(at for at, item in owners.items() if at[0] == file and not item.value.get("id"))
        ids = [one.id for one in given if one.position.file == file]
        found |= zip(places, ids, strict=True) if len(places) == len(ids) else ()
    return found


def _trails(identities: Identities, owner: Address, called: Mapping[str, Address], way: Trail = ()) -> Iterator[Trail]:
    """Of the steps that can have recordings, in the order of the plan."""
    for step in identities.steps_of(owner):
        value, trail = step.value, (*way, step.number)
        is_goal = str(value.get("goal") or "").strip() and value.get("type") != "Execution"
        if (target := called.get(str(value.get("uses")))) and step.number not in way:
            yield from _trails(identities, target, called, trail)
        elif is_goal or value.get("imageAssertions") or value.keys() & {"assert", "snapshot"}:
            yield trail


def _slots(nodes: Sequence[Node], trails: Sequence[Trail]) -> dict[Slot, str] | None:
    """None where an error has kept a step out of the plan."""
    recorded = [node for node in nodes if isinstance(node, SnapshotNode) or any(keys_of(node))]
    if len(recorded) != len(trails):
        return None
    slots: dict[Slot, str] = {}
    for node, trail in zip(recorded, trails, strict=True):
        if isinstance(node, SnapshotNode):
            slots[Slot(trail, SNAPSHOTS, "", 1)] = file_name(node.picture)
        seen: Counter[str] = Counter()
        for key, text in keys_of(node):
            words = (node.first_key or key) if isinstance(node, GoalNode) and key == node.key else text
            seen[words] += 1
            slots[Slot(trail, ROUTES, words, seen[words])] = key
    return slots
