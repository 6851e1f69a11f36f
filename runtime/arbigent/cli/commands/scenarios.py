import click

from arbigent.cli.flags import Command
from arbigent.cli.project_flags import ProjectChoice, ignored_log_level, project_flags
from arbigent_dsl.plan.model import Plan, Scenario
from arbigent_dsl.plan.nodes import AssertNode, GoalNode

_LONGEST = 80


@click.command(cls=Command)
@project_flags
@ignored_log_level
def command(project: ProjectChoice) -> None:
    """List a project's scenarios in file order, each with its last goal, or else its last step."""
    loaded = project.load()
    plan, secrets = loaded.plan, loaded.secrets
    for scenario in plan.scenarios.values():
        text = secrets.redact(_gist(plan, scenario))
        click.echo(f"- {scenario.id}: {text if len(text) <= _LONGEST else text[:_LONGEST] + '...'}".rstrip())


def _gist(plan: Plan, scenario: Scenario) -> str:
    steps = [plan.nodes[node_id] for node_id in scenario.steps]
    candidates = [
        step for step in steps if isinstance(step, GoalNode) or (isinstance(step, AssertNode) and step.purpose.parts)
    ] or steps
    return candidates[-1].title if candidates else ""
