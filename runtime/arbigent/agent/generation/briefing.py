"""What a model is told before it writes scenarios."""

from collections.abc import Iterable, Iterator, Sequence

from arbigent_dsl.language.printing import write
from arbigent_dsl.language.tree import ROLES, STATES
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import GoalNode, Node
from arbigent_dsl.project.model import Definition, GoalStep
from arbigent_dsl.project.settings import UNIQUE

_LONGEST_LISTING = 40_000
_LONGEST_ENTRY = 600

SYSTEM = f"""\
You turn written test cases into scenarios for a UI testing tool. Reply with one call of write_scenarios.

A scenario is a list of steps:
- goal: an agent pursues it on the screen in about ten actions at most, and sees nothing but that goal. Say what to \
achieve and with which data; split a longer journey into several goals.
- expect: checks, which need no model. Put them beside the goal that brings them about, or in a step of their own.
- assert: a statement that a model judges by looking. Use it where the exact words on the screen are not known.
- uses: calls a reusable scenario of the project, with its inputs in `with`.
- open: goes to a link. reload: loads the page or launches the app again, to show that something was saved.

Rules:
- Write one scenario for each test case, in the language of the test case, and verify each expected result.
- Invent no labels, links, ids or data. A check may quote only text that the test cases or the project give.
- A scenario starts where its `dependency` ended, which may be an existing scenario or a new one. Prefer that, or a \
reusable scenario, to repeating steps. A scenario without one needs openLink or launchApp, as the existing ones do.
- Write a variable as {{{{name}}}}. Never write out a password or token: use a variable such as {{{{password}}}}. \
{{{{{UNIQUE}}}}} is fresh for each run, for names that must not exist yet.
- What cannot be done or seen on the app's screen goes in leftOut, with the reason. Drop nothing silently.

Checks:
    visible "Order placed" and not visible /error/
    visible button "Pay" enabled
    visible checkbox checked in listitem containing "Milk"
    text(id "total") == "$12.00"
    count(listitem) >= 3
    url contains "/orders/"
A quoted string matches an element's whole text, ignoring case; /.../ is a regular expression that searches in it.
Roles: {", ".join(sorted(ROLES))}.
States: {", ".join(sorted(STATES))}."""


def about_the_project(plan: Plan, reusables: Sequence[Definition]) -> str:
    """It names variables and never gives their values."""
    settings = plan.settings
    sections = {
        "Platform": settings.platform or "",
        "Links": "They may be relative, such as /cart." if settings.web.base_url or settings.web.server else "",
        "The app's screens": settings.prompt.app_ui_structure,
        "Variables": ", ".join([*settings.variables, *settings.secrets]),
        "Existing scenarios": _listing(_scenarios(plan)),
        "Reusable scenarios": _listing(map(_reusable, reusables)),
        "The team's instructions": settings.prompt.scenario_generation_custom_instruction,
    }
    return "\n\n".join(f"# {heading}\n{text.strip()}" for heading, text in sections.items() if text.strip())


def _scenarios(plan: Plan) -> Iterator[str]:
    for scenario in (each for each in plan.scenarios.values() if not each.row):
        nodes = [plan.nodes[node] for node in scenario.steps]
        facts = [
            f"dependency: {scenario.dependency}" if scenario.dependency else "",
            f"tags: {' '.join(scenario.tags)}" if scenario.tags else "",
            "tv" if any(isinstance(node, GoalNode) and node.tv for node in nodes) else "",
        ]
        yield _entry(scenario.id, facts, map(_step, nodes))


def _step(node: Node) -> str:
    checks = " and ".join(map(write, node.expect)) if isinstance(node, GoalNode) else ""
    return f"{node.title} (expect: {checks})" if checks else node.title


def _reusable(definition: Definition) -> str:
    inputs = [
        f"input {name}{' required' if declared.required and not declared.default else ''}"
        for name, declared in definition.inputs.items()
    ]
    goals = [step.goal.render({}) for step in definition.steps if isinstance(step, GoalStep)]
    return _entry(definition.id, inputs, goals)


def _entry(name: str, facts: Iterable[str], steps: Iterable[str]) -> str:
    known = ", ".join(filter(None, facts))
    done = " ".join("; ".join(steps).split())[:_LONGEST_ENTRY]
    return f"- {name}{f' ({known})' if known else ''}: {done}"


def _listing(entries: Iterable[str]) -> str:
    lines, length = [], 0
    for entry in entries:
        if (length := length + len(entry)) > _LONGEST_LISTING:
            lines.append("(and more)")
            break
        lines.append(entry)
    return "\n".join(lines)
