"""`actors` and `as`: each names something that exists, and an actor's own chain is a plain one."""

from dataclasses import replace

from arbigent_dsl.plan.model import Plan
from arbigent_dsl.project.model import Project, Reference
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import quoted


def with_actors(plan: Plan, project: Project, problems: Collector) -> Plan:
    """A scenario with actors is for the web alone."""
    if problems.error_count:
        return plan
    tables = {each.id for each in project.scenarios if each.rows}
    scenarios = dict(plan.scenarios)
    for definition in (each for each in project.scenarios if each.actors):
        if definition.platforms and "web" not in definition.platforms:
            problems.error(definition.position, "actor", f"{quoted(definition.id)} has actors, which need the web")
        starts = {name: start.name for name, start in definition.actors.items()}
        scenarios[definition.id] = replace(scenarios[definition.id], actors=starts, platforms=("web",))
    plan = replace(plan, scenarios=scenarios)
    for start in (start for each in project.scenarios for start in each.actors.values()):
        _check_start(start, plan, tables, problems)
    for node in (node for node in plan.nodes.values() if node.actor):
        known = [name for each in plan.chain(node.scenario) for name in each.actors]
        if node.actor not in known:
            hint = problems.suggest(node.actor, known) or f"add it to the scenario: actors: {{{node.actor}: SCENARIO}}"
            problems.error(node.position, "actor", f"{quoted(node.scenario)} has no actor {quoted(node.actor)}", hint)
    return plan


def _check_start(start: Reference, plan: Plan, tables: set[str], problems: Collector) -> None:
    if start.name not in plan.scenarios:
        message = f"an actor starts where a scenario ends, and there is no scenario {quoted(start.name)}"
        problems.error(start.position, "actor", message, problems.suggest(start.name, plan.scenarios))
    elif start.name in tables:
        problems.error(start.position, "actor", f'{quoted(start.name)} has "each", so no actor can start from it')
    elif any(each.actors for each in plan.chain(start.name)):
        problems.error(start.position, "actor", f"the chain of {quoted(start.name)} has actors of its own")
