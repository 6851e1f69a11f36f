"""What a model may write: goals, checks and calls. It cannot add a script, a command or a setting."""

import sys
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import yaml
from msgspec import Meta

from arbigent.models.contract import Tool
from arbigent.models.wire.plain_schema import with_plain_schema


class Input(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    value: str


class Step(msgspec.Struct, forbid_unknown_fields=True, rename={"statement": "assert", "inputs": "with"}):
    """One of: goal (with or without expect), expect, assert, uses (with or without with), open, reload."""

    goal: Annotated[str | None, Meta(description="What to achieve, in plain language.")] = None
    expect: Annotated[list[str] | str | None, Meta(description="Checks that must hold afterwards.")] = None
    statement: Annotated[str | None, Meta(description="A statement about the screen, for a model to judge.")] = None
    uses: Annotated[str | None, Meta(description="The id of a reusable scenario to call.")] = None
    inputs: Annotated[list[Input] | None, Meta(description="Its inputs.")] = None
    open: Annotated[str | None, Meta(description="A link to open.")] = None
    reload: Annotated[bool | None, Meta(description="True, to load the page or launch the app again.")] = None


class Scenario(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    id: Annotated[str, Meta(description="New, short, in lower case with hyphens.")]
    steps: Annotated[list[Step], Meta(min_length=1)]
    source: Annotated[str | None, Meta(description="The number or title of the test case that it covers.")] = None
    dependency: Annotated[str | None, Meta(description="The id of a scenario that runs first.")] = None
    open_link: Annotated[str | None, Meta(description="A link to open before the steps.")] = None
    launch_app: Annotated[str | None, Meta(description="The id of an app to launch before the steps.")] = None
    tv: Annotated[bool | None, Meta(description="True where the app is driven by a remote control.")] = None
    tags: list[str] | None = None


class Draft(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    scenarios: list[Scenario]
    left_out: Annotated[list[str] | None, Meta(description="Each case or result that is not covered, and why.")] = None


def _schema() -> dict[str, Any]:
    schema = msgspec.json.schema(Draft)
    return {**schema["$defs"]["Draft"], "$defs": schema["$defs"]}


WRITE_SCENARIOS = with_plain_schema(Tool("write_scenarios", "Hand in all the new scenarios.", _schema()))


def as_written(scenario: Scenario) -> dict[str, Any]:
    """The scenario with the keys of a project file."""
    launch = [{"type": "LaunchApp", "packageName": scenario.launch_app}] if scenario.launch_app else []
    link = [{"type": "OpenLink", "link": scenario.open_link}] if scenario.open_link else []
    return _filled(
        {
            "id": scenario.id,
            "noteForHumans": scenario.source,
            "dependency": scenario.dependency,
            "tags": scenario.tags,
            "deviceFormFactor": {"type": "Tv"} if scenario.tv else None,
            "initializationMethods": launch + link,
            "steps": [_step(step) for step in scenario.steps],
        }
    )


def as_yaml(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)


class _Dumper(yaml.SafeDumper):
    """Indents a list under its key, as people do, and keeps each text on one line."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')


def _step(step: Step) -> dict[str, Any]:
    one_check = isinstance(step.expect, list) and len(step.expect) == 1
    return _filled(
        {
            "goal": step.goal,
            "open": step.open,
            "reload": step.reload,
            "uses": step.uses,
            "with": {each.name: each.value for each in step.inputs or ()},
            "assert": step.statement,
            "expect": step.expect[0] if step.expect and one_check else step.expect,
        }
    )


def _filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
