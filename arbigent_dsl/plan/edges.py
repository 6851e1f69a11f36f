"""The order of a plan's nodes, as edges."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from arbigent_dsl.plan.model import Plan


class Edge(NamedTuple):
    source: str
    target: str
    kind: Literal["next", "dependency", "actor", "finally"]


def edges(plan: Plan) -> Iterator[Edge]:
    ends = _last_nodes(plan)
    for scenario in plan.scenarios.values():
        inherited = ends[scenario.dependency]
        if scenario.steps and inherited:
            yield Edge(inherited, scenario.steps[0], "dependency")
        for name, start in scenario.actors.items():
            own = [node for node in scenario.steps if plan.nodes[node].actor == name] or scenario.steps
            if own and (source := ends.get(start)):
                yield Edge(source, own[0], "actor")
        for source, target in pairwise(scenario.steps):
            yield Edge(source, target, "next")
        if scenario.cleanup and (end := ends[scenario.id]):
            yield Edge(end, scenario.cleanup[0], "finally")
        for source, target in pairwise(scenario.cleanup):
            yield Edge(source, target, "next")


def _last_nodes(plan: Plan) -> dict[str | None, str | None]:
    """The node that ends each scenario's chain. A scenario with no step ends where its parent does."""
    ends: dict[str | None, str | None] = {None: None}
    ends.update({scenario.id: scenario.steps[-1] for scenario in plan.scenarios.values() if scenario.steps})
    for scenario_id in plan.scenarios:
        waiting = []
        current: str | None = scenario_id
        while current is not None and current not in ends:
            waiting.append(current)
            current = plan.scenarios[current].dependency
        ends.update(dict.fromkeys(waiting, ends[current]))
    return ends
