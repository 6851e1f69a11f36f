"""result.yml, in the shape that Arbigent writes.

Scripts read that file line by line, so the layout is part of the contract: block style, double-quoted strings on
one line each, defaults left out, times in epoch milliseconds.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from arbigent.core.results import ActionResult, AttemptResult, Method, ScenarioResult, Status, StepResult
from arbigent.reports import wording
from arbigent.reports.record import RunRecord, StepOutline

FILE_NAME = "result.yml"

_DEFAULT_MAX_STEP = 10
# JSON leaves these as they are, but YAML refuses them or takes them for line breaks.
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")

Fields = dict[str, Any]


def render(record: RunRecord, folder: Path) -> str:
    if not record.result.scenarios:
        return "scenarios: []\n"
    folder = folder.resolve()
    entries = (_lines(_scenario(scenario, record, folder), "- ", "  ") for scenario in record.result.scenarios)
    return "".join(["scenarios:\n", *map("".join, entries)])


def _scenario(scenario: ScenarioResult, record: RunRecord, folder: Path) -> Fields:
    planned = record.planned_steps(scenario.id)
    goals = [step.goal for step in planned if step.goal]
    outline = record.outline.get(scenario.id)
    return {
        "id": scenario.id,
        "goal": goals[-1] if goals else planned[-1].title if planned else None,
        "tags": [{"name": tag} for tag in scenario.tags] or None,
        "executionStatus": _counters(scenario, planned, outline.max_retry if outline else 0),
        "isSuccess": scenario.status is Status.PASSED,
        "histories": [
            {
                "status": f"History {number} / {len(scenario.attempts)}",
                "agentResults": _tasks(attempt, planned, folder, f"{scenario.id}-{number}"),
            }
            for number, attempt in enumerate(scenario.attempts, 1)
        ],
    }


def _counters(scenario: ScenarioResult, planned: list[StepOutline], max_retry: int) -> str | None:
    if not scenario.attempts:
        return None
    tasks = {step.node: step for step in planned if step.kind != "device"}
    reached = [step for step in scenario.attempts[-1].steps if step.node in tasks and not step.cleanup]
    actions, limit = (len(reached[-1].actions), tasks[reached[-1].node].max_step) if reached else (0, _DEFAULT_MAX_STEP)
    retries = len(scenario.attempts) - 1
    return f"task: {len(reached)}/{len(tasks)}\nstep: {actions} (limit: {limit})\nretry: {retries}/{max_retry}"


def _tasks(attempt: AttemptResult, planned: list[StepOutline], folder: Path, prefix: str) -> list[Fields]:
    """Arbigent has a task for each goal. So do we, and for each other step, unless it is set-up that went well."""
    results = {step.node: step for step in attempt.steps if not step.cleanup}
    pairs: list[tuple[StepOutline | None, StepResult | None]] = [(step, results.get(step.node)) for step in planned]
    pairs += [(None, step) for step in attempt.steps if step.cleanup]
    tasks: list[Fields] = []
    for outline, step in pairs:
        if outline and outline.kind == "device" and not (step and wording.went_wrong(step.status)):
            continue
        if step is None:
            unreached = {"goal": "", "isGoalAchieved": False, "steps": [], "deviceName": attempt.device}
            tasks.append(unreached | {"endTimestamp": _NULL})
        else:
            tasks.append(_task(step, outline, attempt.device, folder, f"{prefix}-{len(tasks) + 1}"))
    return tasks


def _task(step: StepResult, outline: StepOutline | None, device: str, folder: Path, prefix: str) -> Fields:
    entries = [_entry(action, folder, f"{prefix}-{number}") for number, action in enumerate(step.actions, 1)]
    # Arbigent's format has only feedback for these.
    for said in [
        *(f"warning: {warning}" for warning in step.warnings),
        *([step.problem.message] if step.problem else []),
    ]:
        pictures = [item.path for item in step.attachments if item.kind == "screenshot"]
        entries.append(
            {
                "stepId": f"{prefix}-{len(entries) + 1}",
                "summary": f"feedback: {said}",
                "screenshotFilePath": str(folder / pictures[-1]) if pictures else "",
                "apiCallJsonPath": _NULL,
                "agentAction": _NULL,
                "timestamp": _milliseconds(step.started + step.seconds),
                "cacheHit": False,
            }
        )
    return {
        "goal": (outline and outline.goal) or step.title,
        "callBreadcrumb": (outline and outline.breadcrumb) or None,
        "maxStep": outline.max_step if outline and outline.max_step != _DEFAULT_MAX_STEP else None,
        "deviceFormFactor": {"type": "Tv"} if outline and outline.tv else None,
        "isGoalAchieved": step.status in (Status.PASSED, Status.WARNED),
        "steps": entries,
        "deviceName": device,
        "startTimestamp": _milliseconds(step.started),
        "endTimestamp": _milliseconds(step.started + step.seconds),
    }


def _entry(action: ActionResult, folder: Path, step_id: str) -> Fields:
    parts = {"memo": action.note, "feedback": action.feedback, "action done": action.summary}
    return {
        "stepId": step_id,
        "summary": "\n".join(f"{label}: {text}" for label, text in parts.items() if text),
        "screenshotFilePath": str(folder / action.screenshot) if action.screenshot else "",
        "apiCallJsonPath": str(folder / action.api_call) if action.api_call else _NULL,
        "agentAction": action.summary,
        "timestamp": _milliseconds(action.started),
        "cacheHit": action.method is Method.REPLAYED,
    }


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


_NULL = object()
"""Written as `null`, where `None` leaves the key out."""


def _lines(mapping: Mapping[str, Any], first: str, indent: str) -> Iterator[str]:
    for key, value in mapping.items():
        if value is None:
            continue
        if isinstance(value, dict):
            yield f"{first}{key}:\n"
            yield from _lines(value, indent + "  ", indent + "  ")
        elif isinstance(value, list) and value:
            yield f"{first}{key}:\n"
            for item in value:
                yield from _lines(item, indent + "- ", indent + "  ")
        else:
            yield f"{first}{key}: {_scalar(value)}\n"
        first = indent


def _scalar(value: object) -> str:
    if not isinstance(value, str):
        return "null" if value is _NULL else json.dumps(value)
    quoted = json.dumps(_SURROGATE.sub("\ufffd", value), ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)
