"""Which variables a scenario reads."""

from collections.abc import Container, Iterator

from arbigent_dsl.language.tree import variable_names
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import (
    MaestroNode,
    Node,
)
from arbigent_dsl.project.settings import BASE_URL, UNIQUE, variable_defaults
from arbigent_dsl.source.position import Position


def needed(plan: Plan, scenario_id: str, given: Container[str] = ()) -> dict[str, Position]:
    """What a scenario's chain reads before any capture sets it, and where it first does.

    Built-in variables and those with a default are included, and so is what a default reads, unless the variable
    is among those `given`, which override their defaults.
    """
    chain = plan.chain(scenario_id)
    order = [node for each in chain for node in each.steps] + [node for each in chain[::-1] for node in each.cleanup]
    defaults = variable_defaults(plan.settings)
    found: dict[str, Position] = {}
    captured: set[str] = set()
    for node in (plan.nodes[node_id] for node_id in order):
        pending = [(name, position) for name, position in reads(plan, node) if name not in captured]
        for name, position in pending:
            if name not in found:
                found[name] = position
                if name not in given and name in defaults:
                    pending.extend((inner, position) for inner in defaults[name].names)
        captured.update(node.captured_variables())
    return found


def unbound(plan: Plan, scenario_id: str, given: Container[str] = ()) -> dict[str, Position]:
    """Those of `needed` that are not given, have no default and are not built in. Secrets count once `given`."""
    web = plan.settings.web
    bound = {UNIQUE, *variable_defaults(plan.settings), *([BASE_URL] if web.server and web.server.directory else [])}
    return {
        name: position
        for name, position in needed(plan, scenario_id, given).items()
        if name not in given and name not in bound
    }


def reads(plan: Plan, node: Node) -> Iterator[tuple[str, Position]]:
    for name in variable_names((node.guards, node.tolerate, node.templates())):
        yield name, node.position
    if isinstance(node, MaestroNode):
        for flow in plan.flows.reachable(node.flow):
            yield from ((name, position) for name, position in flow.variables.items() if name not in node.env)
