"""The plan as a picture: a box of nodes for each scenario, in Mermaid or DOT."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from arbigent_dsl.plan.edges import edges
from arbigent_dsl.plan.model import Plan, Scenario
from arbigent_dsl.plan.nodes import Node

_LONGEST_TITLE = 60


class _Look(NamedTuple):
    opening: str
    closing: str
    shape: str
    fill: str
    stroke: str


_LOOKS = {
    "device": _Look("[", "]", "box", "#f1f5f9", "#64748b"),
    "maestro": _Look("[[", "]]", "component", "#dbeafe", "#2563eb"),
    "ai": _Look("([", "])", "ellipse", "#f3e8ff", "#9333ea"),
    "backend": _Look("[(", ")]", "cylinder", "#fef3c7", "#d97706"),
    "check": _Look("{{", "}}", "hexagon", "#dcfce7", "#16a34a"),
}
_FAMILIES = {
    "device": "device",
    "maestro": "maestro",
    "goal": "ai",
    "assert": "ai",
    "http": "backend",
    "run": "backend",
    "mock": "backend",
}


def mermaid(plan: Plan, redact: Callable[[str], str] = str) -> str:
    names = _names(plan)
    lines = ["graph LR"]
    for number, (scenario, title) in enumerate(_boxes(plan)):
        lines.append(f'  subgraph s{number}["{_mermaid_text(title)}"]')
        for node in (plan.nodes[node_id] for node_id in scenario.steps + scenario.cleanup):
            look, label = _LOOKS[_family(node)], _mermaid_text(_label(node, redact))
            lines.append(f'    {names[node.id]}{look.opening}"{label}"{look.closing}:::{_family(node)}')
        lines.append("  end")
    arrows = {"next": "-->", "dependency": "==>", "actor": "== actor ==>", "finally": "-. finally .->"}
    lines += [f"  {names[edge.source]} {arrows[edge.kind]} {names[edge.target]}" for edge in edges(plan)]
    lines += [f"  classDef {name} fill:{look.fill},stroke:{look.stroke},color:#111" for name, look in _LOOKS.items()]
    return "\n".join(lines) + "\n"


def dot(plan: Plan, redact: Callable[[str], str] = str) -> str:
    names = _names(plan)
    lines = ["digraph plan {", "  rankdir=LR;", '  node [style=filled, fontname="Helvetica"];']
    for number, (scenario, title) in enumerate(_boxes(plan)):
        lines += [f"  subgraph cluster_{number} {{", f'    label="{_dot_text(title)}";']
        for node in (plan.nodes[node_id] for node_id in scenario.steps + scenario.cleanup):
            look = _LOOKS[_family(node)]
            style = f'shape={look.shape}, fillcolor="{look.fill}", color="{look.stroke}"'
            lines.append(f'    {names[node.id]} [label="{_dot_text(_label(node, redact))}", {style}];')
        lines.append("  }")
    styles = {
        "next": "",
        "dependency": " [style=bold]",
        "actor": ' [style=bold, label="actor"]',
        "finally": ' [style=dashed, label="finally"]',
    }
    lines += [f"  {names[edge.source]} -> {names[edge.target]}{styles[edge.kind]};" for edge in edges(plan)]
    return "\n".join([*lines, "}"]) + "\n"


def _boxes(plan: Plan) -> list[tuple[Scenario, str]]:
    rows = Counter(each.dependency for each in plan.scenarios.values() if each.row)
    return [
        (
            each,
            each.id
            + f" ({rows[each.id]} row{'s' * (rows[each.id] > 1)})" * (each.id in rows)
            + " (shared session)" * bool(each.session_checks),
        )
        for each in plan.scenarios.values()
        if not each.row
    ]


def _names(plan: Plan) -> dict[str, str]:
    return {node_id: f"n{number}" for number, node_id in enumerate(plan.nodes)}


def _family(node: Node) -> str:
    return _FAMILIES.get(node.kind, "check")


def _label(node: Node, redact: Callable[[str], str]) -> str:
    text = redact(node.title)
    text = text if len(text) <= _LONGEST_TITLE else text[:_LONGEST_TITLE] + "..."
    return f"{text} (conditional)" if node.guards else text


def _mermaid_text(text: str) -> str:
    return re.sub(r'["#&<>`%\\$\x00-\x1f]', lambda mark: f"#{ord(mark[0])};", text)


def _dot_text(text: str) -> str:
    return " ".join(text.split()).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
