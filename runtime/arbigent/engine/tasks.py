"""Goals that come without a project file, as from `run task` or from Python."""

import sys
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from arbigent.core.errors import UsageError
from arbigent.engine.loading import Project, ProjectError, compile_afresh

TASK = "task"
# Where Arbigent caches a task's decisions, so projects that use it already have git ignore it.
TASK_ROUTES = Path("arbigent-cache/routes")


@dataclass(frozen=True, slots=True)
class Goal:
    """The fields mean what `goal`, `expect`, `maxStep` and `replay` mean in a project file."""

    text: str
    _: KW_ONLY
    expect: str | Sequence[str] = ()
    max_step: int = 10
    replay: bool = True


def project_of_goals(
    goals: Sequence[Goal],
    folder: Path,
    *,
    name: str = TASK,
    app: str | None = None,
    url: str | None = None,
    max_retry: int | None,
) -> Project:
    """One scenario, which launches `app`, opens `url` and then takes the goals in order. Raises `UsageError`."""
    import yaml

    if not goals:
        raise UsageError("there are no goals")
    start = [{"type": "LaunchApp", "packageName": app}] if app else []
    start += [{"type": "OpenLink", "link": url}] if url else []
    scenario = {"id": name, "maxRetry": max_retry, "initializationMethods": start, "steps": list(map(_step, goals))}
    file = folder / f"{TASK}.yaml"
    text = yaml.safe_dump({"scenarios": [scenario]}, width=sys.maxsize)
    try:
        return compile_afresh(file, overlay={file.name: text})
    except ProjectError as error:
        # Its position is in a text that the user never saw.
        first = error.diagnostics[0]
        raise UsageError(f"{first.message}, in: {first.source_line.strip(' -')}", hint=first.hint) from None


def _step(goal: Goal) -> dict[str, object]:
    if not goal.text.strip():
        raise UsageError("the goal is empty")
    step: dict[str, object] = {"goal": goal.text, "maxStep": goal.max_step, "replay": goal.replay}
    checks = [goal.expect] if isinstance(goal.expect, str) else list(goal.expect)
    return {**step, "expect": checks} if checks else step
