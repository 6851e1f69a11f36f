"""Which scenario and step is which from one edit to the next. Each has a number that it keeps wherever it goes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from arbigent.studio.editing.documents import Document

Address = tuple[str | int, ...]
"""A file, then a path in it."""

_OWNERS = ("scenarios", "reusableScenarios")
_NUMBERS = count(1)


@dataclass(frozen=True, slots=True)
class Item:
    number: int
    value: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Identities:
    items: Mapping[Address, Item] = field(default_factory=dict)
    deleted: frozenset[int] = frozenset()
    """By a button. Text that is deleted may be pasted back."""

    def without(self, address: Address) -> "Identities":
        gone = {at: item.number for at, item in self.items.items() if at[: len(address)] == address}
        kept = {at: item for at, item in self.items.items() if at not in gone}
        left, index = Identities(kept, self.deleted.union(gone.values())), address[-1]
        return left._reindexed(address[:-1], lambda at: at - (at > index)) if isinstance(index, int) else left

    def with_gap(self, items: Address, index: int) -> "Identities":
        return self._reindexed(items, lambda at: at + (at >= index))

    def moved(self, items: Address, index: int, to: int) -> "Identities":
        def new_index(at: int) -> int:
            closed = at - (at > index)
            return to if at == index else closed + (closed >= to)

        return self._reindexed(items, new_index)

    def by_place(self, documents: Mapping[str, Document]) -> "Identities":
        """After changes whose effect on places has been applied."""
        items = self._of_unreadable(documents)
        for at, value in _listed(documents):
            known = self.items.get(at)
            items[at] = Item(known.number if known else next(_NUMBERS), value)
        return replace(self, items=items)

    def by_content(self, documents: Mapping[str, Document]) -> "Identities":
        """After any change of text. What cannot be told for certain counts as new."""
        old, new = _by_holder({at: item.value for at, item in self.items.items()}), _by_holder(dict(_listed(documents)))
        same: dict[Address, Address] = {}
        for kind in _OWNERS:
            owners = _paired(old[kind,], new[kind,], (repr, lambda one: one.get("id"), _all_but_the_id))
            same |= owners
            for now, before in owners.items():
                same |= _paired(old[before], new[now], (repr, lambda one: one.get("goal"), lambda _: "the last left"))
        known = {now: self.items[before] for now, before in same.items()}
        return replace(self, items=self._of_unreadable(documents) | known).by_place(documents)

    def steps_of(self, owner: Address) -> Iterator[Item]:
        for section in ("steps", "finally"):
            for index in range(len(self.items[owner].value.get(section) or ()) + 1):
                if item := self.items.get((*owner, section, index)):
                    yield item

    def owners(self, kind: str) -> dict[Address, Item]:
        return {at: item for at, item in self.items.items() if len(at) == 3 and at[1] == kind}

    def _of_unreadable(self, documents: Mapping[str, Document]) -> dict[Address, Item]:
        """Half-typed YAML says nothing, nor does a file that is not read while another is broken."""
        readable = {file for file, document in documents.items() if document.data is not None}
        is_broken = any(one.kind == "project" and one.data is None for one in documents.values())
        return {at: item for at, item in self.items.items() if is_broken and at[0] not in readable}

    def _reindexed(self, items: Address, new_index: Callable[[int], int]) -> "Identities":
        def shifted(at: Address) -> Address:
            index = at[len(items)] if at[: len(items)] == items and len(at) > len(items) else None
            return (*items, new_index(index), *at[len(items) + 1 :]) if isinstance(index, int) else at

        return replace(self, items={shifted(at): item for at, item in self.items.items()})


Values = dict[Address, Mapping[str, Any]]


def _listed(documents: Mapping[str, Document]) -> Iterator[tuple[Address, Mapping[str, Any]]]:
    """A scenario that is itself one goal or one call has that as its last step, where adding a step would put it."""
    for file, document in documents.items():
        for kind in _OWNERS:
            for index, owner in _maps_in(document.data or {}, kind):
                yield (file, kind, index), owner
                for section in ("steps", "finally"):
                    yield from (((file, kind, index, section, at), step) for at, step in _maps_in(owner, section))
                if owner.keys() & {"goal", "uses", "imageAssertions"}:
                    yield (file, kind, index, "steps", len(owner.get("steps") or ())), owner


def _maps_in(holder: Mapping[str, Any], key: str) -> list[tuple[int, Mapping[str, Any]]]:
    listed = holder[key] if isinstance(holder.get(key), list) else ()
    return [(index, item) for index, item in enumerate(listed) if isinstance(item, dict)]


def _by_holder(values: Values) -> defaultdict[Address, Values]:
    held: defaultdict[Address, Values] = defaultdict(dict)
    for at in sorted(values):
        held[at[1:2] if len(at) == 3 else at[:3]][at] = values[at]
    return held


def _paired(
    old: Values, new: Values, traits: Sequence[Callable[[Mapping[str, Any]], object]]
) -> dict[Address, Address]:
    """From new to old. Several pair up, in order, only by the first trait and if they are as many as before."""
    pairs: dict[Address, Address] = {}
    for trait in traits:
        groups: defaultdict[str, tuple[list[Address], list[Address]]] = defaultdict(lambda: ([], []))
        for side, (values, paired) in enumerate(((old, set(pairs.values())), (new, set(pairs)))):
            for at in (at for at in values if at not in paired):
                if (shared := trait(values[at])) is not None:
                    groups[str(shared)][side].append(at)
        for before, now in groups.values():
            if len(before) == len(now) and (len(now) == 1 or trait is traits[0]):
                pairs |= zip(now, before, strict=True)
    return pairs


def _all_but_the_id(owner: Mapping[str, Any]) -> object:
    return {key: value for key, value in owner.items() if key != "id"}
