"""The reports of a run that never started, so that CI does not show the last green ones."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arbigent.core.errors import UsageError
from arbigent.core.lock import sole_use_of
from arbigent.core.results import Problem, RunResult
from arbigent.reports import stored
from arbigent.reports.files import ReportFiles
from arbigent.reports.record import RunFacts, RunRecord
from arbigent_dsl.version import VERSION


def report_refusal(folder: Path, facts: RunFacts, problem: Problem, exit_code: int, *, junit_strict: bool) -> None:
    """It leaves a folder alone that another run is using, or in which it would replace someone else's file."""
    # A typo in `run --last-failed` must not lose the list of what failed.
    with suppress(UsageError):
        facts = replace(facts, selected=tuple(unsettled_ids(folder)), shard=stored.load(folder).facts.shard)
    files = ReportFiles(folder, facts, junit_strict=junit_strict, environment=os.environ)
    with suppress(UsageError, OSError), sole_use_of(folder):
        files.start()
        files.finish(RunRecord(facts=facts, result=RunResult(scenarios=(), exit_code=exit_code, problem=problem)))


def refused_facts(project: str, platform: str) -> RunFacts:
    return RunFacts(version=VERSION, project=project, platform=platform, started=time.time(), selected=())


def was_refused(record: RunRecord) -> bool:
    return not record.facts.fingerprint and not record.result.scenarios and not record.result.passed


def unsettled_ids(folder: Path) -> list[str]:
    """The scenarios that did not pass in the last run that started. Raises `UsageError`."""
    record = stored.load(folder)
    return list(record.facts.selected) if was_refused(record) else stored.failed_ids(folder)
