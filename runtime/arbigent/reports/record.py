"""A whole run in the form that reports are written from, whether it has just run or was merged from shards."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from arbigent.core.events import RunStarted
from arbigent.core.results import RunResult
from arbigent_dsl.plan.model import Plan, Scenario
from arbigent_dsl.plan.nodes import AssertNode, GoalNode
from arbigent_dsl.source.position import Position
from arbigent_dsl.version import VERSION


@dataclass(frozen=True, slots=True, kw_only=True)
class StepOutline:
    node: str
    kind: str
    title: str
    position: Position
    goal: str = ""
    breadcrumb: str = ""
    max_step: int = 10
    tv: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ScenarioOutline:
    """What the plan meant a scenario to do, so that a report can show the steps that were never reached."""

    dependency: str | None = None
    steps: tuple[StepOutline, ...] = ()
    max_retry: int = 0
    note: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class RunFacts:
    """What is known before the first scenario starts."""

    version: str
    project: str
    platform: str
    started: float
    selected: tuple[str, ...]
    source_folder: str = "."
    """The project's folder as seen from the repository's root, which is where CI services look for files."""
    fingerprint: str = ""
    """Equal for runs of the same source files."""
    routes: str = "auto"
    maestro_engine: str = ""
    workers: int = 1
    shard: tuple[int, int] | None = None
    whole_selection: tuple[str, ...] = ()

    def source_path(self, position: Position) -> str:
        return Path(os.path.normpath(PurePosixPath(self.source_folder, position.file))).as_posix()

    def place(self, position: Position) -> str:
        return f"{self.source_path(position)}:{position.line}:{position.column}"


@dataclass(frozen=True, slots=True, kw_only=True)
class RunRecord:
    facts: RunFacts
    result: RunResult
    outline: dict[str, ScenarioOutline] = field(default_factory=dict)
    """The selected scenarios and their ancestors, by id."""

    def planned_steps(self, scenario_id: str) -> list[StepOutline]:
        """The steps of a scenario's whole chain, in the order in which they run."""
        chain: list[ScenarioOutline] = []
        link = self.outline.get(scenario_id)
        while link is not None and len(chain) < len(self.outline):
            chain.append(link)
            link = self.outline.get(link.dependency) if link.dependency is not None else None
        return [step for link in reversed(chain) for step in link.steps]


def facts_of(start: RunStarted, environment: Mapping[str, str]) -> RunFacts:
    root = Path(environment.get("GITHUB_WORKSPACE") or environment.get("CI_PROJECT_DIR") or ".").resolve()
    folder = start.project_folder.resolve()
    return RunFacts(
        version=VERSION,
        project=start.plan.project,
        platform=start.platform,
        started=start.started,
        selected=start.selected,
        source_folder=folder.relative_to(root).as_posix() if folder.is_relative_to(root) else ".",
        fingerprint=fingerprint_of(start.plan),
        routes=start.routes,
        maestro_engine=start.maestro_engine,
        workers=start.workers,
        shard=start.shard,
        whole_selection=start.whole_selection,
    )


def fingerprint_of(plan: Plan) -> str:
    return hashlib.sha256("".join(sorted(plan.sources.values())).encode()).hexdigest()


def outline_of(start: RunStarted) -> dict[str, ScenarioOutline]:
    outline: dict[str, ScenarioOutline] = {}
    for selected in start.selected:
        scenario_id: str | None = selected
        while scenario_id is not None and scenario_id not in outline:
            scenario = start.plan.scenarios[scenario_id]
            outline[scenario_id] = _scenario_outline(scenario, start)
            scenario_id = scenario.dependency
    return outline


def _scenario_outline(scenario: Scenario, start: RunStarted) -> ScenarioOutline:
    return ScenarioOutline(
        dependency=scenario.dependency,
        steps=tuple(_step_outline(node_id, start) for node_id in scenario.steps),
        max_retry=scenario.most_retries,
        note=start.redact(scenario.note),
    )


def _step_outline(node_id: str, start: RunStarted) -> StepOutline:
    node = start.plan.nodes[node_id]
    goal = node if isinstance(node, GoalNode) else None
    words = goal.goal if goal else node.purpose if isinstance(node, AssertNode) else None
    return StepOutline(
        node=node.id,
        kind=node.kind,
        title=start.redact(node.title),
        position=node.position,
        goal=start.redact(words.render({})) if words else "",
        breadcrumb=start.redact(node.breadcrumb),
        max_step=goal.max_step if goal else 10,
        tv=goal.tv if goal else False,
    )
