"""`session: shared`: the check by which a dependant knows that a copy of the session still works."""

from dataclasses import replace

from arbigent_dsl.language.tree import Check, CountOf, Downloaded, EventReading, Property, Sent, TextOf, Visible, walk
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import AssertNode, CheckNode, GoalNode, Node
from arbigent_dsl.project.model import Project
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import quoted
from arbigent_dsl.source.ordering import leaves_first


def with_shared_sessions(plan: Plan, project: Project, problems: Collector) -> Plan:
    shared = [(plan.scenarios[each.id], each.shared_at) for each in project.scenarios if each.shared_at]
    if not shared:
        return plan
    graph = {each.id: [each.dependency] if each.dependency else [] for each in plan.scenarios.values()}
    cleaner: dict[str | None, str | None] = {}
    for each in (plan.scenarios[name] for name in leaves_first(graph)):
        cleaner[each.id] = each.id if each.cleanup else cleaner.get(each.dependency)
    scenarios = dict(plan.scenarios)
    for scenario, position in shared:
        checks = next(filter(None, (_screen_checks(plan.nodes[node]) for node in reversed(scenario.steps))), ())
        if name := cleaner.get(scenario.id):
            message = f'this session is not shared, because the "finally" of {quoted(name)} would undo it'
            problems.warning(position, "no-effect", message, "clean up in the scenarios that depend on it")
        elif not problems.error_count and plan.actors(scenario.id):
            problems.warning(position, "no-effect", "this session is not shared, because it has actors")
        elif not checks:
            message = "this session is not shared, because no check would tell whether it has expired"
            problems.warning(position, "no-effect", message, 'end with an "expect" that holds only when signed in')
        else:
            scenarios[scenario.id] = replace(scenario, session_checks=checks)
    return replace(plan, scenarios=scenarios)


def reads_events(checks: object) -> bool:
    return any(isinstance(part, Sent | Downloaded | EventReading) for part in walk(checks))


def _screen_checks(node: Node) -> tuple[Check, ...]:
    checks = (
        node.checks if isinstance(node, CheckNode | AssertNode) else node.expect if isinstance(node, GoalNode) else ()
    )
    return tuple(
        check
        for check in checks
        if not node.guards and not reads_events(check)
        if any(isinstance(part, Visible | TextOf | CountOf | Property) for part in walk(check))
    )
