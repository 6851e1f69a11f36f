"""Which variables a scenario reads, and which secrets a project spells out."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import count, islice

from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import variable_names, walk
from arbigent_dsl.maestro.apps import app_variables
from arbigent_dsl.plan.model import Plan, Scenario
from arbigent_dsl.plan.nodes import (
    DeviceNode,
    HttpNode,
    MaestroNode,
    Node,
    RunNode,
)
from arbigent_dsl.project.exchanges import Entry
from arbigent_dsl.project.settings import BASE_URL, UNIQUE, is_secret_name, variable_defaults
from arbigent_dsl.source.position import Position

_FALLBACK = re.compile(r"""(?:\|\||\?\?)\s*(["'`])(.*?)\1""")
_SHORTEST_SECRET = 3
_MOST_OF_ROWS = 100
"""Every text is searched for each secret. Those of further rows are hidden in their own attempts."""


def needed(plan: Plan, scenario_id: str, given: Container[str] = ()) -> dict[str, Position]:
    """What a scenario's chain reads before any capture sets it, and where it first does.

    Built-in variables and those with a default are included, and so is what a default reads, unless the variable
    is among those `given`, which override their defaults.
    """
    chain = plan.involved(scenario_id)
    order = [node for each in chain for node in each.steps] + [node for each in chain[::-1] for node in each.cleanup]
    row = chain[-1].row
    found = _needed(plan, order, given, row)
    # A default may read a column, and a row's value may read a variable.
    found |= _with_defaults(plan, [(name, chain[-1].position) for text in row.values() for name in text.names], given)
    return {name: position for name, position in found.items() if name not in row} if row else found


def _with_defaults(plan: Plan, pending: list[tuple[str, Position]], given: Container[str]) -> dict[str, Position]:
    defaults, found = variable_defaults(plan.settings), {}
    for name, position in pending:
        if name not in found:
            found[name] = position
            if name not in given and name in defaults:
                pending.extend((inner, position) for inner in defaults[name].names)
    return found


def _needed(
    plan: Plan, order: Iterable[str], given: Container[str], earlier: Container[str] = ()
) -> dict[str, Position]:
    found: dict[str, Position] = {}
    captured: set[str] = set()
    for node in (plan.nodes[node_id] for node_id in order):
        pending = [(name, at) for name, at in reads(plan, node) if name not in captured and name not in earlier]
        for name, position in _with_defaults(plan, pending, given).items():
            found.setdefault(name, position)
        captured.update(node.captured_variables())
    return found


def unbound(plan: Plan, scenario_id: str, given: Container[str] = ()) -> dict[str, Position]:
    """Those of `needed` that are not given, have no default and are not built in. Secrets count once `given`."""
    bound = _bound(plan)
    return {
        name: position
        for name, position in needed(plan, scenario_id, given).items()
        if name not in given and name not in bound
    }


def unbound_anywhere(plan: Plan, given: Container[str] = ()) -> set[str]:
    """The names that are `unbound` in any scenario. Each scenario is read once, however long its chain."""
    dependants: defaultdict[str | None, list[Scenario]] = defaultdict(list)
    for scenario in plan.scenarios.values():
        dependants[scenario.dependency].append(scenario)
    found: set[str] = set()
    inherited: set[str] = set()
    # A set on the stack holds the captures to forget once all of a scenario's dependants are done.
    pending: list[Scenario | set[str]] = [*dependants[None]]
    while pending:
        if isinstance(item := pending.pop(), set):
            inherited -= item
            continue
        if any(each.row for each in dependants[item.id]):
            continue  # Its cases are read below.
        found.update(_needed(plan, (*item.steps, *item.cleanup), given, inherited))
        captured = {name for node in item.steps for name in plan.nodes[node].captured_variables()} - inherited
        inherited |= captured
        pending += [captured, *dependants[item.id]]
    kinds = {
        (each.dependency, *variable_names(tuple(each.row.values()))): each
        for each in plan.scenarios.values()
        if each.row
    }
    found.update(name for case in kinds.values() for name in needed(plan, case.id, given))
    return {name for name in found - _bound(plan) if name not in given}


def _bound(plan: Plan) -> set[str]:
    web = plan.settings.web
    return {UNIQUE, *variable_defaults(plan.settings), *([BASE_URL] if web.picks_its_port else [])}


def reads(plan: Plan, node: Node) -> Iterator[tuple[str, Position]]:
    for name in variable_names((node.guards, node.tolerate, node.templates())):
        yield name, node.position
    if isinstance(node, MaestroNode):
        for flow in plan.flows.reachable(node.flow):
            yield from ((name, position) for name, position in flow.variables.items() if name not in node.env)
        for name, position in app_variables(plan.flows, node.flow).items():
            # The environment gives a flow these, and only the runtime can see it.
            if name not in node.env and not name.startswith("MAESTRO_"):
                yield name, position


def written_secrets(plan: Plan) -> dict[str, str]:
    """The secrets that are spelled out in an `env`, a launch argument, a call's `with` or an input's default.

    Each value comes once, under a name that no variable has: a second `password` is `password-2`.
    """
    names = {value: name for name, value in reversed(list(_literals(plan))) if is_written_secret(name, value)}
    if not names:
        return {}
    taken = {*plan.settings.variables, *plan.settings.secrets}
    for node in plan.nodes.values():
        taken.update(node.captured_variables(), (name for name, _ in reads(plan, node)))
    taken.update(name for default in variable_defaults(plan.settings).values() for name in default.names)
    secrets: dict[str, str] = {}
    numbers = {name: count(2) for name in names.values()}
    for value, name in reversed(names.items()):
        free = name
        while free in taken or free in secrets:
            free = f"{name}-{next(numbers[name])}"
        secrets[free] = value
    return secrets


def is_written_secret(name: str, value: str) -> bool:
    """`SHOW_PASSWORD: true` and `TOKENS: 5` are settings, and hiding their values would garble every report."""
    return len(value.strip()) >= _SHORTEST_SECRET and value.lower() not in ("true", "false") and is_secret_name(name)


def _literals(plan: Plan) -> Iterator[tuple[str, str]]:
    yield from ((name, value) for name, values in plan.secret_inputs.items() for value in values)
    cells = ((name, text) for each in plan.scenarios.values() for name, text in each.row.items() if not text.names)
    is_secret = cache(is_secret_name)
    yield from islice(dict.fromkeys((name, text.render({})) for name, text in cells if is_secret(name)), _MOST_OF_ROWS)
    for node in plan.nodes.values():
        given = node.env if isinstance(node, MaestroNode) else node.arguments if isinstance(node, DeviceNode) else {}
        for name, value in given.items():
            if not isinstance(value, Template) or not value.names:
                yield name, value.render({}) if isinstance(value, Template) else str(value)
        for entry in walk(node.templates()) if isinstance(node, HttpNode | RunNode) else ():
            if isinstance(entry, Entry) and not entry.value.names:
                yield entry.name, entry.value.render({})
    for flow in plan.flows.flows.values():
        for entries in (flow.env, *(part for command in flow.walk() for part in (command.env, command.arguments))):
            for name, text in ((name, str(value)) for name, value in entries.items()):
                # `${PASSWORD || 'value'}` is how a flow gives a default.
                values = [found[2] for found in _FALLBACK.finditer(text)] if re.search(r"\$\{.*\}", text) else [text]
                yield from ((name, value) for value in values)
