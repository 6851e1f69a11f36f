"""Each scenario's latest result. Every run has a results folder of its own, which lasts as long as one is shown."""

import hashlib
import re
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from arbigent.core.errors import UsageError
from arbigent.reports import stored, wording
from arbigent.reports.record import RunRecord, fingerprint_of
from arbigent.studio.running.jobs import Outcome
from arbigent_dsl.plan.model import Plan, Scenario
from arbigent_dsl.plan.nodes import MaestroNode

SUBFOLDER = "studio"

_RUN_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
_POSITION = re.compile(r"Position\([^)]*\)")


class History:
    def __init__(self, results_folder: Path) -> None:
        self.root = results_folder
        self.latest: dict[str, Outcome] = {}
        self._own: set[Path] = set()
        self._loaded: dict[Path, float] = {}
        self._times: dict[str, float] = {}

    def new_folder(self) -> Path:
        folder = self.root / SUBFOLDER / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid4().hex[:6]}"
        self._own.add(folder)
        return folder

    def record(self, scenario: str, outcome: Outcome, started: float) -> None:
        """A scenario that never started says nothing new."""
        if outcome.result and not wording.never_started(outcome.result) and started >= self._times.get(scenario, 0):
            self.latest[scenario], self._times[scenario] = outcome, started
            self._outdate_ancestors(scenario, outcome, started)

    def _outdate_ancestors(self, scenario: str, outcome: Outcome, started: float) -> None:
        """They ran on the way to it, which says more of them than a result of their own from before."""
        link = outcome.outline.get(scenario)
        while link and (ancestor := link.dependency) and self._times.get(ancestor, 0) < started:
            self.latest.pop(ancestor, None)
            self._times[ancestor], link = started, outcome.outline.get(ancestor)

    def catch_up(self, plan: Plan) -> bool:
        """Reads what `arbigent run`, or an earlier launch, has left. Returns whether there was anything new."""
        runs = [folder for folder in (self.root / SUBFOLDER).glob("*") if _RUN_NAME.fullmatch(folder.name)]
        news = False
        for folder in [self.root, *(run for run in runs if run not in self._own)]:
            with suppress(OSError, UsageError):
                written = (folder / stored.FILE_NAME).stat().st_mtime
                if self._loaded.get(folder) != written:
                    self._loaded[folder], news = written, True
                    self._adopt(folder, stored.load(folder), plan)
        return news

    def prune(self, *, sparing: Path | None = None) -> None:
        shown = {sparing, *(outcome.folder for outcome in list(self.latest.values()))}
        for folder in self._own - shown:
            shutil.rmtree(folder, ignore_errors=True)
        self._own &= shown

    def _adopt(self, folder: Path, record: RunRecord, plan: Plan) -> None:
        if record.facts.project != plan.project:
            return
        # A run has emptied the folder of what the one before it left.
        for scenario in [name for name, outcome in self.latest.items() if outcome.folder == folder]:
            del self.latest[scenario], self._times[scenario]
        unchanged = signatures(plan) if record.facts.fingerprint == fingerprint_of(plan) else {}
        for result in record.result.scenarios:
            same = unchanged.get(result.id, "")
            outcome = Outcome(folder, record.outline, result, result.attempts, started=True, signature=same)
            self.record(result.id, outcome, record.facts.started)
        if folder != self.root:
            self._own.add(folder)


def signatures(plan: Plan) -> dict[str, str]:
    """A scenario's changes when an edit could change its result, and not when its lines only move."""
    found: dict[str | None, str] = {None: _digest(repr(plan.settings))}
    for scenario in plan.scenarios.values():
        line: list[Scenario] = []
        ancestor: str | None = scenario.id
        while ancestor is not None and ancestor not in found:
            line.append(plan.scenarios[ancestor])
            ancestor = line[-1].dependency
        for one in reversed(line):
            found[one.id] = _digest(found[one.dependency] + _own_text(plan, one))
    return {name: found[name] for name in plan.scenarios}


def _own_text(plan: Plan, scenario: Scenario) -> str:
    nodes = [plan.nodes[node] for node in (*scenario.steps, *scenario.cleanup)]
    flows = [flow.text for node in nodes if isinstance(node, MaestroNode) for flow in plan.flows.reachable(node.flow)]
    # A flow that is written in the project is named after its place.
    nodes = [replace(node, flow="") if isinstance(node, MaestroNode) else node for node in nodes]
    return repr((scenario.tolerate, scenario.allow_crash, scenario.row, nodes, flows))


def _digest(text: str) -> str:
    return hashlib.sha256(_POSITION.sub("", text).encode(errors="replace")).hexdigest()
