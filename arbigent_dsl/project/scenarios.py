"""Reads scenarios and reusable scenarios: a goal, a call or a list of steps."""

import json
from collections import Counter

from arbigent_dsl.project.browsers import read_browser_settings
from arbigent_dsl.project.flows import Flows
from arbigent_dsl.project.labels import read_platforms, read_tags
from arbigent_dsl.project.model import (
    Binding,
    CheckStep,
    Definition,
    GoalOptions,
    GoalStep,
    Heading,
    Input,
    Reference,
    Step,
)
from arbigent_dsl.project.names import stable_name
from arbigent_dsl.project.options import OPTION_KEYS, choice, goal_options
from arbigent_dsl.project.phrases import Phrases
from arbigent_dsl.project.rows import read_rows
from arbigent_dsl.project.steps import StepReader
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.files import Sources
from arbigent_dsl.source.nodes import Map, Node, Scalar, quoted
from arbigent_dsl.source.values import Record

_NO_OPTIONS = GoalOptions()
_CALLERS_OWN = "set it on the scenario that calls this one"


class ScenarioReader:
    def __init__(self, flows: Flows, sources: Sources, max_retry: int | None, problems: Collector) -> None:
        self._phrases = Phrases(problems)
        self._steps = StepReader(self._phrases, flows, problems)
        self._sources = sources
        self._max_retry = max_retry
        self._problems = problems
        self._generated: Counter[str] = Counter()

    def scenario(self, record: Record) -> Definition:
        if record.get("inputs"):
            hint = 'move it to "reusableScenarios", or use settings.variables'
            self._problems.error(record.key_at("inputs"), "inputs", "only a reusable scenario has inputs", hint)
        if "each" in record.node.values and not record.wrote("each"):
            self._problems.error(record.key_at("each"), "each", '"each" has no rows', "fill it in, or remove it")
        definition = self._definition(record, {})
        if not definition.steps and not _tried_to_have_steps(record):
            message = f"scenario {quoted(definition.id)} has no goal or steps of its own"
            self._problems.warning(definition.position, "empty", message)
        return definition

    def reusable(self, record: Record) -> Definition:
        for key in ("dependency", "tags", "os", "web", "finally", "timeoutMs", "session", "each", "actors"):
            if record.get(key):
                message = f'a reusable scenario cannot have "{key}"'
                self._problems.error(record.key_at(key), "reusable", message, _CALLERS_OWN)
        for key in ("maxRetry", "allowCrash"):
            if key in record:
                message = f'"{key}" has no effect on a reusable scenario'
                self._problems.warning(record.key_at(key), "no-effect", message, _CALLERS_OWN)
        definition = self._definition(record, self._inputs(record["inputs"]))
        if not definition.steps and not _tried_to_have_steps(record):
            message = f"reusable scenario {quoted(definition.id)} has no goal or steps"
            self._problems.error(definition.position, "empty", message)
        if set(definition.id) & set("/#@"):
            message = 'the id of a reusable scenario cannot hold "/", "#" or "@"'
            self._problems.error(definition.position, "reusable", message)
        return definition

    def _definition(self, record: Record, inputs: dict[str, Input]) -> Definition:
        options = goal_options(record, _NO_OPTIONS, self._problems)
        steps = self._steps.setup(record) + self._body(record, options)
        cleanup = tuple(self._steps.step(step, options) for step in record.get("finally", ()))
        if not OPTION_KEYS.isdisjoint(record) and not any(isinstance(step, GoalStep) for step in steps + cleanup):
            self._report_idle_options(record)
        return Definition(
            id=record["id"] if "id" in record else self._generated_id(record),
            position=record.at("id") if "id" in record else record.position,
            steps=steps,
            cleanup=cleanup,
            dependency=Reference(record["dependency"], record.at("dependency")) if "dependency" in record else None,
            tags=read_tags(record),
            platforms=read_platforms(record),
            max_retry=record.get("maxRetry", self._max_retry),
            tolerate=self._phrases.tolerances(record),
            web=read_browser_settings(record["web"], self._phrases, self._problems),
            allow_crash=record["allowCrash"],
            timeout_ms=record.get("timeoutMs"),
            note=record.get("noteForHumans", ""),
            shared_at=record.at("session") if "session" in record else None,
            rows=read_rows(record, self._phrases, self._sources, self._problems) if "each" in record else (),
            actors={
                name: Reference(start, record["actors"].at(name)) for name, start in record.get("actors", {}).items()
            },
            inputs=inputs,
            inputs_read=self._phrases.take_inputs_read(),
        )

    def _body(self, record: Record, options: GoalOptions) -> tuple[Step, ...]:
        """Reads every form that is there, even where they clash, so that each one's mistakes are found too."""
        forms = [key for key in ("steps", "uses") if record.get(key) or (key == "uses" and key in record)]
        goal_key = _goal_key(record)
        self._report_clash(record, [*forms, goal_key] if goal_key else forms)
        if record.get("with") and not record.wrote("uses"):
            self._problems.error(record.key_at("with"), "scenario", '"with" needs "uses" beside it')
        if record.get("files") and not goal_key:
            self._problems.error(record.key_at("files"), "scenario", '"files" needs a "goal" beside it')
        steps = [self._steps.step(step, options) for step in record.get("steps", ())]
        if "uses" in record:
            steps.append(self._steps.call(record, Heading(record.key_at("uses"))))
        if goal_key:
            steps.append(self._steps.goal(record, Heading(record.key_at(goal_key)), options))
        elif "expect" in record:
            steps.append(CheckStep(Heading(record.key_at("expect")), self._phrases.checks(record, "expect")))
        return tuple(steps)

    def _report_clash(self, record: Record, keys: list[str]) -> None:
        for key in keys[1:]:
            hint = {"imageAssertions": 'add an "assert" step instead', "type": "set it on a goal"}.get(key)
            message = f'a scenario with "{keys[0]}" cannot have "{key}"'
            self._problems.error(record.key_at(key), "scenario", message, hint or 'make each an item of "steps"')

    def _report_idle_options(self, record: Record) -> None:
        for key in sorted(OPTION_KEYS.intersection(record)):
            if _says_something(record, key):
                message = f'"{key}" has no effect, because this scenario has no goal of its own'
                hint = "a call takes its options from the reusable scenario"
                self._problems.warning(record.key_at(key), "no-effect", message, hint)

    def _inputs(self, entries: Record | None) -> dict[str, Input]:
        if not entries:
            return {}
        self._phrases.check_names(entries, "input")
        inputs = {}
        for name, declared in entries.items():
            position, default = entries.key_at(name), None
            if declared and "default" in declared:
                value = self._phrases.template(declared.scalar("default"))
                default = Binding(Reference(name, position), value, declared.at("default"))
            inputs[name] = Input(position, bool(declared and declared["required"]), default)
        for read in self._phrases.take_inputs_read():
            self._problems.error(read.position, "inputs", "an input's default cannot read an input")
        return inputs

    def _generated_id(self, record: Record) -> str:
        goal = record.get("goal", "")
        written = record.node.values
        content = {key: _content(written[key]) for key in ("uses", "with", "steps", "expect") if record.get(key)}
        first = next(iter(record.get("steps", ())), record)
        words = goal or next((first[key] for key in ("name", "goal", "uses") if key in first), "")
        name = stable_name(words, goal or json.dumps(content, sort_keys=True), fallback="scenario")
        self._generated[name] += 1
        return name if self._generated[name] == 1 else f"{name}-{self._generated[name]}"


def _goal_key(record: Record) -> str | None:
    """The key that makes a scenario a goal."""
    if record.get("goal", "").strip():
        return "goal"
    if record.get("imageAssertions"):
        return "imageAssertions"
    return "type" if "type" in record and choice(record, "type") == "Execution" else None


def _tried_to_have_steps(record: Record) -> bool:
    """Whether something that would have given it steps is invalid, and so already reported."""
    keys = ("goal", "steps", "uses", "expect", "initializationMethods", "initializeMethods", "imageAssertions")
    return any(record.lost(key) for key in keys)


def _says_something(record: Record, key: str) -> bool:
    if key == "deviceFormFactor":
        return choice(record, key) == "Tv"
    return bool(record[key] != record.defaults[key] and record[key] not in ("", [], {}))


def _content(node: Node) -> object:
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, Map):
        return {key: _content(value) for key, value in node.values.items()}
    return [_content(item) for item in node.items]
