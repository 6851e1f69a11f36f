"""The reports of an ordinary run."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TextIO

from arbigent.core.errors import FatalFault, UsageError
from arbigent.core.events import Event, Level, Listener, Logged, RunFinished, RunStarted
from arbigent.core.files import write_fault
from arbigent.core.results import Problem
from arbigent.reports.console import Console
from arbigent.reports.files import FilesListener
from arbigent.reports.folder import LOG, is_foreign
from arbigent.reports.log_file import LogFile
from arbigent.reports.output import PlainOutput, output_for


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportOptions:
    """The results folder is not here: the run names it when it starts."""

    log_level: Level = "info"
    """For the console. The log file gets everything."""
    log_file: Path | None = None
    """`None` is arbigent.log in the results folder."""
    junit_strict: bool = False
    console: bool = True
    """Without it nothing is printed, and no job summary is written."""
    stream: TextIO | None = None
    """`None` is standard output."""
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)

    @property
    def output_stream(self) -> TextIO:
        return self.stream or sys.stdout


def standard_listeners(options: ReportOptions) -> list[Listener]:
    """Listeners for one run. They raise `FatalFault`, once, when a report cannot be written."""
    environment, log = options.environment, options.log_file
    # A link such as /dev/stdout is meant to be written through, and a file with the log's own name is an earlier log.
    if log and not log.is_symlink() and log.name != LOG and is_foreign(log, LOG):
        raise UsageError(f"no run wrote {log}, and this one would replace it", hint="choose another --log-file")
    reports: list[Listener] = [
        FilesListener(junit_strict=options.junit_strict, environment=environment),
        LogFile(options.log_file, environment),
    ]
    if options.console:
        stream = options.output_stream
        if environment.get("GITHUB_ACTIONS") == "true":
            from arbigent.reports.github import GithubReport

            reports.append(GithubReport(PlainOutput(stream), environment))
        reports.append(Console(output_for(stream, environment), options.log_level, environment))
    return [_Reports(reports)]


class _Reports:
    """Gives each event to every report, so that one which cannot be written takes none of the others with it."""

    def __init__(self, reports: Sequence[Listener]) -> None:
        self._reports = reports
        self._folder = Path()
        self._fault: FatalFault | None = None
        self._raised = False

    def __call__(self, event: Event) -> None:
        if isinstance(event, RunStarted):
            self._folder = event.results_folder
        for report in self._reports:
            try:
                report(self._with_fault(event))
            except OSError as error:
                self._fault = self._fault or write_fault(error, self._folder)
        # A log line may come from a thread that only reads a child's output, and could not stop the run.
        if self._fault and not self._raised and not isinstance(event, Logged):
            self._raised = True
            raise self._fault

    def _with_fault(self, event: Event) -> Event:
        """No report may call a run green whose results were lost."""
        if not (self._fault and isinstance(event, RunFinished) and event.result.passed):
            return event
        problem = Problem(self._fault.message, hint=self._fault.hint)
        return RunFinished(replace(event.result, exit_code=3, problem=problem))
