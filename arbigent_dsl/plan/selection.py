"""Which scenarios a run takes. Every selection is in file order."""

import re
from collections.abc import Collection, Iterable, Sequence

from arbigent_dsl.plan.model import Plan, Scenario
from arbigent_dsl.source.diagnostics import did_you_mean


class SelectionError(ValueError):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


def select(
    plan: Plan, *, ids: Collection[str] = (), tags: Collection[str] = (), exclude_tags: Collection[str] = ()
) -> list[str]:
    """The ids to run: those named, else those tagged less their ancestors, else those that nothing depends on.

    A scenario with `each` stands for its cases.
    Raises SelectionError for an unknown id or wanted tag, and where nothing is selected.
    """
    if ids and tags:
        raise SelectionError("--scenario-ids and --tags cannot be used together", "choose one of them")
    _require("scenario", ids, plan.scenarios)
    _require("tag", tags, all_tags(plan))
    excluded, wanted, named = set(exclude_tags), set(tags), set(ids)
    allowed = [scenario for scenario in plan.scenarios.values() if excluded.isdisjoint(scenario.tags)]
    if ids:
        tables = {scenario.dependency for scenario in plan.scenarios.values() if scenario.row}
        selected = [
            scenario.id
            for scenario in allowed
            if (scenario.id in named and scenario.id not in tables) or (scenario.row and scenario.dependency in named)
        ]
    elif tags:
        tagged = [scenario for scenario in allowed if not wanted.isdisjoint(scenario.tags)]
        covered = _ancestors(plan, tagged)
        selected = [scenario.id for scenario in tagged if scenario.id not in covered]
    else:
        parents = {scenario.dependency for scenario in plan.scenarios.values()}
        parents.update(start for scenario in plan.scenarios.values() for start in scenario.actors.values())
        selected = [scenario.id for scenario in allowed if scenario.id not in parents]
    if not plan.scenarios:
        raise SelectionError(f"{plan.project} has no scenarios", 'add one under "scenarios", or name flows in "flows"')
    if not selected:
        raise SelectionError("no scenario is selected", f"--exclude-tags {','.join(exclude_tags)} leaves none")
    return selected


def all_tags(plan: Plan) -> list[str]:
    return sorted({tag for scenario in plan.scenarios.values() for tag in scenario.tags})


def parse_shard(text: str) -> tuple[int, int]:
    """`2/3` as (2, 3). Raises SelectionError."""
    written = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not written or not 1 <= int(written[1]) <= int(written[2]):
        raise SelectionError(f'"{text}" is not a shard', "write NUMBER/TOTAL, counting from 1, such as 1/4")
    return int(written[1]), int(written[2])


def shard(selected: Sequence[str], number: int, total: int) -> list[str]:
    """One of `total` contiguous slices, counting from 1. The first slices take what does not divide."""
    size, longer = divmod(len(selected), total)
    start = (number - 1) * size + min(number - 1, longer)
    return list(selected[start : start + size + (number <= longer)])


def _ancestors(plan: Plan, scenarios: Iterable[Scenario]) -> set[str]:
    found: set[str] = set()
    pending = list(scenarios)
    for scenario in pending:
        for parent in (scenario.dependency, *scenario.actors.values()):
            if parent is not None and parent not in found:
                found.add(parent)
                pending.append(plan.scenarios[parent])
    return found


def _require(what: str, names: Iterable[str], known: Collection[str]) -> None:
    unknown = [name for name in dict.fromkeys(names) if name not in known]
    if not unknown:
        return
    listed = ", ".join(list(known)[:10]) + (", ..." if len(known) > 10 else "")
    hints = [hint for name in unknown[:5] if (hint := did_you_mean(name, known))]
    raise SelectionError(
        f"unknown {what}{'s' if len(unknown) > 1 else ''} " + ", ".join(f'"{name}"' for name in unknown),
        " ".join(hints) or (f"the {what}s are: {listed}" if known else f"this project has no {what}s"),
    )
