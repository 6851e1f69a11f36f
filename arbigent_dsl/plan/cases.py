"""`each`: a case for every row. It has no steps, and depends on its scenario, so all rows share one set of routes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count

from arbigent_dsl.language.tree import variable_names
from arbigent_dsl.plan.model import Plan, Scenario
from arbigent_dsl.plan.nodes import MaestroNode, RunNode
from arbigent_dsl.plan.variables import needed
from arbigent_dsl.project.model import Definition, Project, Row
from arbigent_dsl.project.settings import is_secret_name
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import quoted

_LONGEST_LABEL = 60


def with_cases(plan: Plan, project: Project, problems: Collector) -> Plan:
    tables = {each.id: each for each in project.scenarios if each.rows}
    if not tables:
        return plan
    for each in project.scenarios:
        if each.dependency and each.dependency.name in tables:
            message = f'{quoted(each.dependency.name)} has "each", so it does not end in one state to start from'
            problems.error(each.dependency.position, "dependency", message, 'move "each" to this scenario')
    if problems.error_count:
        return plan
    scenarios: dict[str, Scenario] = {}
    taken = set(plan.scenarios)
    for scenario in plan.scenarios.values():
        scenarios[scenario.id] = scenario
        if definition := tables.get(scenario.id):
            definition = _with_columns_as_read(definition, plan)
            _check_columns(definition, plan, problems)
            scenarios |= {case.id: case for case in _cases(definition, scenario, plan, taken)}
    return replace(plan, scenarios=scenarios)


def _cases(definition: Definition, scenario: Scenario, plan: Plan, taken: set[str]) -> Iterator[Scenario]:
    public = [name for name in definition.rows[0].values if not _is_secret(name, plan)]
    repeats: dict[str, Iterator[str]] = {}
    for number, row in enumerate(definition.rows, 1):
        # A comma would part the id in --scenario-ids.
        text = row.values[public[0]].render({}).replace(",", " ") if public else ""
        label = " ".join(text.split())[:_LONGEST_LABEL].strip() or str(number)
        labels = repeats.setdefault(label, chain([label], map(f"{label} #".__add__, map(str, count(2)))))
        name = next(free for one in labels if (free := f"{scenario.id}[{one}]") not in taken)
        taken.add(name)
        yield replace(
            scenario,
            id=name,
            steps=(),
            cleanup=(),
            dependency=scenario.id,
            row=row.values,
            note="",
            session_checks=(),
            actors={},
        )


def _is_secret(name: str, plan: Plan) -> bool:
    return name in plan.settings.secrets or is_secret_name(name)


def _with_columns_as_read(definition: Definition, plan: Plan) -> Definition:
    """A heading such as "First Name" gives `{{firstName}}`, which might else keep its default in every row."""
    columns, read = definition.rows[0].values, needed(plan, definition.id)
    unread = {_loosely(name): name for name in columns if name not in read}
    names = {unread[_loosely(name)]: name for name in read if name not in columns and _loosely(name) in unread}
    if not names:
        return definition
    rows = (
        Row(row.position, {names.get(key, key): text for key, text in row.values.items()}) for row in definition.rows
    )
    return replace(definition, rows=tuple(rows))


def _check_columns(definition: Definition, plan: Plan, problems: Collector) -> None:
    first, read = definition.rows[0], needed(plan, definition.id)
    nodes = [plan.nodes[node] for each in plan.involved(definition.id) for node in (*each.steps, *each.cleanup)]
    # Scripts and shell lines read variables in ways that only their text shows.
    code = [node.command for node in nodes if isinstance(node, RunNode)]
    for flow in plan.flows.reachable(*(node.flow for node in nodes if isinstance(node, MaestroNode))):
        assets = (plan.flows.assets[asset] for command in flow.walk() for asset in command.assets)
        code += [flow.text, *(asset.decode(errors="replace") for asset in assets)]
    if not any(name in read or any(name in text for text in code) for name in first.values):
        message = f"{quoted(definition.id)} reads none of its columns, so every row would test the same"
        columns = ", ".join(map(quoted, list(first.values)[:10]))
        problems.error(definition.position, "each", message, f"its first row names the columns {columns}")
    for row in definition.rows:
        if inner := next((name for name in variable_names(tuple(row.values.values())) if name in row.values), None):
            problems.error(row.position, "each", f"a value of a row cannot read its column {quoted(inner)}")


def _loosely(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
