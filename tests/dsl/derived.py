"""Files that follow from the code or the schema. `python -m tests.dsl.derived` rewrites them; review the diff."""

import json
import re
from dataclasses import MISSING
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from arbigent_dsl.compiler import compile_project
from arbigent_dsl.language.templates import Template
from arbigent_dsl.plan import codec
from arbigent_dsl.plan.model import Plan, Scenario
from arbigent_dsl.plan.nodes import Node
from arbigent_dsl.plan.storage import FORMAT_VERSION
from arbigent_dsl.source import formats
from arbigent_dsl.source.diagnostics import Severity
from arbigent_dsl.source.schema import load_schema
from tests.support.needs import ROOT

CASES = sorted(path for path in (Path(__file__).parent / "diagnostics/cases").glob("*.*") if path.suffix != ".out")
PLAN_SCHEMA = ROOT / "schemas/plan.schema.json"
MANUAL = ROOT / "docs/project-file.md"
REFERENCE_MARK = "<!-- The rest follows from schemas/project.schema.json: python -m tests.dsl.derived -->\n"


def diagnostics_of(case):
    return formats.render(compile_project(case).diagnostics) + "\n"


def plan_schema():
    definitions = {}
    root = _record(Plan, definitions)
    text = {"type": "string"}
    edge = {"from": text, "to": text, "kind": {"enum": ["next", "dependency", "actor", "finally"]}}
    root["properties"] |= {
        "formatVersion": {"const": FORMAT_VERSION},
        "compiler": {"description": "The version of arbigent that wrote it.", **text},
        "folder": {"description": "The project's folder, relative to the folder of this file.", **text},
        "scenarios": _schema(tuple[Scenario, ...], definitions),
        "nodes": _schema(tuple[Node, ...], definitions),
        "edges": {"type": "array", "items": {"type": "object", "required": list(edge), "properties": edge}},
    }
    root["required"] += ["formatVersion", "compiler", "folder", "sources", "scenarios", "nodes", "edges"]
    variable = {"type": "object", "required": ["variable"], "properties": {"variable": text}}
    definitions["template"] = {"anyOf": [text, {"type": "array", "items": {"anyOf": [text, variable]}}]}
    header = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "arbigent plan",
        "description": "What `arbigent compile` writes and `arbigent run` reads. An absent key has its default.",
    }
    return json.dumps({**header, **root, "definitions": dict(sorted(definitions.items()))}, indent=2) + "\n"


def _schema(annotation, definitions):
    origin, arguments = get_origin(annotation), get_args(annotation)
    options = arguments if origin in (Union, UnionType) else (annotation,)
    if len(options) > 1:
        tagged = sum(map(codec.is_record, options)) > 1
        return {"anyOf": [_alternative(option, tagged, definitions) for option in options]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if annotation is Severity:
        return {"enum": list(Severity)}
    if origin is tuple:
        return {"type": "array", "items": _schema(arguments[0], definitions)}
    if origin:
        return {"type": "object", "additionalProperties": _schema(arguments[1], definitions)}
    if annotation is Template:
        return {"$ref": "#/definitions/template"}
    if codec.is_record(annotation):
        name = annotation.__name__[0].lower() + annotation.__name__[1:]
        if name not in definitions:
            definitions[name] = {}
            definitions[name] = _record(annotation, definitions)
        return {"$ref": f"#/definitions/{name}"}
    if annotation is bytes:
        return {"type": "string", "contentEncoding": "base64"}
    names = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
    return {} if annotation is Any else {"type": names[annotation]}


def _alternative(option, tagged, definitions):
    schema = _schema(option, definitions)
    if tagged and codec.is_record(option):
        return {"required": ["kind"], "properties": {"kind": {"const": codec.kind_of(option)}}, "allOf": [schema]}
    return schema


def _record(cls, definitions):
    properties = {}
    for member in codec.members(cls):
        properties[member.key] = _schema(member.annotation, definitions)
        if member.default and member.default is not MISSING:
            default = codec.encoder(member.annotation)(member.default)
            properties[member.key] |= {"default": default} if default else {}
    required = [member.key for member in codec.members(cls) if member.default is MISSING]
    return {"type": "object", "required": required, "properties": properties}


def manual():
    return MANUAL.read_text(encoding="utf-8").partition(REFERENCE_MARK)[0] + REFERENCE_MARK + _reference()


def _reference():
    root = load_schema("project")
    scenario, steps = root.definition("scenario"), root.definition("step").branches
    goal = next(step for step in steps if step.required == ("goal",))
    common = ("name", "when", "as", "timeoutMs", "tolerate")
    options = [key for key in goal.properties if key not in ("goal", *common)]
    sections = {
        "Top level": _rows(root, deep=False),
        "`settings`": _rows(root.definition("settings")),
        "A scenario": _rows(scenario, [key for key in scenario.properties if key not in options]),
        "Options of a goal, on a scenario or a step": _rows(goal, options),
        "Any step": _rows(goal, common),
        "Kinds of step": [
            row
            for step in steps
            for row in _rows(step, [key for key in step.properties if key not in common][: 1 if step is goal else None])
        ],
        "Initialization methods": [
            row
            for name, method in root.definition("initializationMethod").variants.items()
            for row in (
                f"| `type: {name}` | | {method.keywords['description']} |",
                *_rows(method, list(method.properties)[1:], prefix=f"{name}."),
            )
        ],
        "An item of `flows`, as a map": _rows(root.definition("flows").map_branches[0]),
        "An item of `fixedScenarios`": _rows(root.definition("fixedScenario")),
        "Inside `mcpJson`": _rows(root.definition("mcpJson")),
    }
    head = "| Key | Default | Meaning |\n|---|---|---|\n"
    return "".join(f"\n### {title}\n\n{head}" + "\n".join(rows) + "\n" for title, rows in sections.items())


# These have a table of their own.
_LISTED_APART = ("steps", "finally", "initializationMethods")


def _rows(shape, keys=None, prefix="", deep=True):
    rows = []
    for key in shape.properties if keys is None else keys:
        inner = shape.properties[key]
        default = inner.keywords.get("default")
        shown = "" if default is None else f"`{default if isinstance(default, str) else json.dumps(default)}`"
        words = next((each.keywords["enum"] for each in (inner, *inner.branches) if "enum" in each.keywords), ())
        meaning = re.sub(r"\$?\{\{?[\w.]+\}\}?", r"`\g<0>`", inner.keywords["description"])
        meaning += " One of " + ", ".join(f"`{word}`" for word in words if word) + "." if words else ""
        rows.append(f"| `{prefix}{key}` | {'required' if key in shape.required else shown} | {meaning} |")
        if deep and key not in _LISTED_APART:
            nested = {".": inner, "[].": inner.items, ".NAME.": inner.entries}
            for joint, child in nested.items():
                if child and not child.variants:
                    rows += _rows(
                        next(iter(child.map_branches), child) if joint == ".NAME." or key == "http" else child,
                        None,
                        prefix + key + joint,
                    )
    return rows


if __name__ == "__main__":
    for each in CASES:
        each.with_suffix(".out").write_text(diagnostics_of(each), encoding="utf-8")
    PLAN_SCHEMA.write_text(plan_schema(), encoding="utf-8")
    MANUAL.write_text(manual(), encoding="utf-8")
