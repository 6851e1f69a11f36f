"""A scenario with `each` runs as one case for each row. The studio shows the cases as that one scenario."""

from collections.abc import Iterable, Mapping

from arbigent.reports import wording
from arbigent_dsl.plan.model import Plan

_MOST_TELLING_FIRST = ("running", "waiting", *wording.OUTCOMES)


def owners_of_cases(plan: Plan | None) -> dict[str, str]:
    """From each case to its scenario, in the order of the rows."""
    scenarios = plan.scenarios.values() if plan else ()
    return {one.id: one.dependency for one in scenarios if one.row and one.dependency}


def as_cases(plan: Plan, scenarios: Iterable[str]) -> list[str]:
    cases: dict[str, list[str]] = {}
    for case, owner in owners_of_cases(plan).items():
        cases.setdefault(owner, []).append(case)
    return [case for name in scenarios for case in cases.get(name, [name])]


def most_telling(owners: Mapping[str, str], outcomes: Mapping[str, str]) -> dict[str, str]:
    """For each scenario, the case that stands for it: one that went wrong before one that passed."""
    ran = sorted(
        (case for case in owners if case in outcomes), key=lambda one: _MOST_TELLING_FIRST.index(outcomes[one])
    )
    return {owners[case]: case for case in reversed(ran)}
