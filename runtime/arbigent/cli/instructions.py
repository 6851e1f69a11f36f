"""A scenario as Markdown, for reproducing it by hand."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from arbigent.core.secrets import Secrets
from arbigent_dsl.language.printing import write
from arbigent_dsl.plan import variables
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import (
    AssertNode,
    CaptureNode,
    CheckNode,
    DeviceNode,
    GoalNode,
    HttpNode,
    MaestroNode,
    MockNode,
    Node,
    RunNode,
)
from arbigent_dsl.project.exchanges import Content, Entry, HttpCall, Program
from arbigent_dsl.project.settings import BASE_URL, UNIQUE, is_secret_key, is_secret_name, variable_defaults

_MARKUP = re.compile(r"[\\`*<\[&]|\b_|_\b|^ *[#>=~]|^ *-(?=-)", re.MULTILINE)


def instructions(plan: Plan, scenario_ids: Sequence[str], *, with_ui_structure: bool = False) -> str:
    plan = _without_secrets(plan)
    blocks = [block for scenario_id in scenario_ids for block in _scenario(plan, scenario_id)]
    if with_ui_structure and (structure := plan.settings.prompt.app_ui_structure.strip()):
        blocks += ["# The app's screens", _fenced(structure)]
    return "\n\n".join(blocks)


def _without_secrets(plan: Plan) -> Plan:
    """Before Markdown's escapes change how they are spelled."""
    secrets = Secrets(variables.written_secrets(plan))
    nodes = {
        name: replace(secrets.redact_all(node), flow=node.flow)
        if isinstance(node, MaestroNode)
        else secrets.redact_all(node)
        for name, node in plan.nodes.items()
    }
    flows = {key: replace(flow, text=secrets.redact(flow.text)) for key, flow in plan.flows.flows.items()}
    return replace(plan, nodes=nodes, flows=replace(plan.flows, flows=flows))


def _scenario(plan: Plan, scenario_id: str) -> Iterator[str]:
    chain = plan.chain(scenario_id)
    goals = [node for each in chain for step in each.steps if isinstance(node := plan.nodes[step], GoalNode)]
    yield f"# {_text(scenario_id)}"
    platforms = ", ".join(chain[-1].platforms) or plan.settings.platform
    form_factor = "TV, with a D-pad" if any(goal.tv for goal in goals) else "touch or pointer"
    yield f"Form factor: {form_factor}." + (f" Platform: {platforms}." if platforms else "")
    values = {name: _value(plan, name) for name in variables.needed(plan, scenario_id)}
    for name, text in chain[-1].row.items():
        is_hidden = not text.names and (name in plan.settings.secrets or is_secret_name(name))
        values[name] = "a secret, from its row" if is_hidden else _code(text.render({}))
    if values:
        yield "## Values"
        yield "\n".join(f"- {_code('{{' + name + '}}')}: {value}" for name, value in values.items())
    numbers = count(1)
    for name, start in plan.actors(scenario_id).items():
        yield f"## As {_text(name)}, in another browser"
        yield from (_step(plan, plan.nodes[step], next(numbers)) for each in plan.chain(start) for step in each.steps)
    for scenario in (each for each in chain if not each.row):
        yield f"## {_text(scenario.id)}"
        if scenario.note:
            yield f"Note: {_text(scenario.note)}"
        yield from (_step(plan, plan.nodes[step], next(numbers), scenario.note) for step in scenario.steps)
    if cleanup := [step for scenario in reversed(chain) for step in scenario.cleanup]:
        yield "## Afterwards, whatever happened"
        yield from (_step(plan, plan.nodes[step], next(numbers)) for step in cleanup)


def _value(plan: Plan, name: str) -> str:
    if name in plan.settings.secrets:
        return f"a secret, from the environment variable {_code(plan.settings.secrets[name])}"
    if is_secret_name(name):
        return "a secret"
    if (default := variable_defaults(plan.settings).get(name)) is not None:
        return _code(default.render({}))
    if name == BASE_URL:
        return "the app's address"
    return "any text that no earlier run has used" if name == UNIQUE else "not set; choose a value"


def _step(plan: Plan, node: Node, number: int, scenario_note: str = "") -> str:
    paragraphs = [f"Only if {_code(write(guard.check))}:" for guard in node.guards]
    paragraphs += _described(plan, node)
    if isinstance(node, GoalNode | AssertNode) and node.note not in ("", scenario_note):
        paragraphs.append(f"Note: {_text(node.note)}")
    if node.breadcrumb:
        paragraphs.append(f"From: {_text(node.breadcrumb)}")
    marker = f"{number}. "
    return marker + textwrap.indent("\n\n".join(paragraphs), " " * len(marker)).lstrip()


def _described(plan: Plan, node: Node) -> Iterator[str]:
    if node.name or node.actor or not isinstance(node, GoalNode | AssertNode | CheckNode | CaptureNode):
        yield _text(node.title)
    match node:
        case GoalNode():
            yield _text(node.goal.render({}))
            yield from (f"Check: {_code(write(check))}" for check in node.expect)
            yield from (f"Check by eye: {_text(statement.text.render({}))}" for statement in node.image_assertions)
        case AssertNode():
            yield _text(node.purpose.render({})) or "Look at the screen."
            yield from (f"Check: {_code(write(check))}" for check in node.checks)
            yield from (f"Check by eye: {_text(statement.text.render({}))}" for statement in node.statements)
        case CheckNode():
            yield from (f"Check: {_code(write(check))}" for check in node.checks)
        case CaptureNode():
            for capture in node.captures:
                yield f"Write down {_code(write(capture.reading))} as {_code('{{' + capture.variable + '}}')}"
        case MaestroNode():
            if node.env:
                yield "With " + ", ".join(_code(f"{name}={value.render({})}") for name, value in node.env.items())
            yield _fenced(plan.flows.flows[node.flow].text.strip(), "yaml")
        case HttpNode():
            yield from _content(node.call.content)
            yield from _answer(node.call)
        case RunNode():
            yield from _entries("With", node.program.env)
            yield from _answer(node.program)
        case MockNode():
            yield from _content(node.mock.content)
        case DeviceNode() if node.arguments:
            yield "With " + ", ".join(_code(f"{name}={value}") for name, value in node.arguments.items())


def _content(content: Content) -> Iterator[str]:
    yield from _entries("Headers:", content.headers)
    yield from _entries("Form:", content.form or ())
    if body := content.json or content.text:
        yield _fenced(body.render({}), "json" if content.json else "")


def _entries(label: str, entries: Sequence[Entry]) -> Iterator[str]:
    if entries:
        shown = {
            one.name: one.value.render({}) if one.value.names or not is_secret_key(one.name) else "***"
            for one in entries
        }
        yield f"{label} " + ", ".join(_code(f"{name}={value}") for name, value in shown.items())


def _answer(asked: HttpCall | Program) -> Iterator[str]:
    yield from (f"Check: {_code(write(check))}" for check in asked.expect)
    for capture in asked.captures:
        yield f"Write down {_code(write(capture.reading))} as {_code('{{' + capture.variable + '}}')}"


def _text(text: str) -> str:
    return _MARKUP.sub(lambda mark: f"{mark[0][:-1]}\\{mark[0][-1]}", text.strip())


def _code(text: str) -> str:
    line, ticks = " ".join(text.split()), _backticks(text, 1)
    return f"{ticks} {line} {ticks}" if "`" in line or not line else f"`{line}`"


def _fenced(text: str, language: str = "") -> str:
    fence = _backticks(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
