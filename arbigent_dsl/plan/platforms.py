"""A phone's driver sees no requests or downloads, so a check on them says nothing about the app there."""

from arbigent_dsl.language.tree import PLATFORMS, Downloaded, EventReading, Property, Sent, walk
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import MockNode
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import quoted
from arbigent_dsl.source.ordering import leaves_first


def check_phone_scenarios(plan: Plan, problems: Collector) -> None:
    """It looks at the plan, since a reusable scenario may be right for one caller and wrong for another."""
    allowed: dict[str | None, set[str]] = {}
    if not any(each.platforms for each in plan.scenarios.values()):
        return
    graph = {each.id: [each.dependency] if each.dependency else [] for each in plan.scenarios.values()}
    for scenario in (plan.scenarios[name] for name in leaves_first(graph)):
        inherited = allowed.get(scenario.dependency, set(PLATFORMS))
        allowed[scenario.id] = platforms = inherited.intersection(scenario.platforms or PLATFORMS)
        if not platforms or "web" in platforms:
            continue
        for node in (plan.nodes[node_id] for node_id in scenario.steps + scenario.cleanup):
            # Of a guarded step, only the outermost `when` is sure to be looked at.
            parts = list(walk(node.guards[0].check if node.guards else node.templates()))
            if isinstance(node, MockNode) and not node.guards:
                message = f"a mock works only on the web, and {quoted(scenario.id)} never runs there"
                problems.error(node.position, "http", message)
            elif Property("platform") not in parts and any(
                isinstance(one, Sent | Downloaded | EventReading) for one in parts
            ):
                where = " and ".join(sorted(platforms))
                message = f"requests and downloads are seen only on the web, and {quoted(scenario.id)} runs on {where}"
                hint = 'check the screen instead, or give the step `when: platform == "web"`'
                problems.error(node.position, "check", message, hint)
