"""The console: a line for each scenario as it ends, then every failure in full, then the totals."""

import os
from collections.abc import Mapping
from pathlib import Path

from arbigent.core import events
from arbigent.core.events import Event, Level
from arbigent.core.results import RunResult, ScenarioResult, Status, StepResult
from arbigent.reports import html, junit, wording
from arbigent.reports.log_file import action_line
from arbigent.reports.output import Output, Span, Style
from arbigent.reports.record import RunFacts, facts_of

_LEVELS: tuple[Level, ...] = ("debug", "info", "warn", "error")
_LEVEL_STYLES: dict[Level, Style] = {"debug": "dim", "info": "", "warn": "yellow", "error": "red"}
_OUTCOME_STYLES: dict[str, Style] = {
    "passed": "green",
    "healed": "cyan",
    "flaky": "yellow",
    "failed": "red",
    "error": "magenta",
    "interrupted": "yellow",
    "skipped": "dim",
}
_INDENT = 8


class Console:
    def __init__(self, output: Output, level: Level, environment: Mapping[str, str]) -> None:
        self._output = output
        self._shown = _LEVELS[_LEVELS.index(level) :]
        self._environment = environment
        self._running: dict[str, str] = {}
        self._done = 0
        self._failed_attempts: dict[str, str] = {}

    def __call__(self, event: Event) -> None:
        match event:
            case events.RunStarted():
                self._start(event)
            case events.AttemptStarted():
                if why := self._failed_attempts.pop(event.scenario, None):
                    attempt = f"  attempt {event.number} of {event.most}, after: {why}"
                    self._say("warn", (f"{'retry':<{_INDENT}}", "yellow"), (event.scenario, ""), (attempt, "dim"))
                self._show(event.scenario, "starting")
            case events.StepStarted():
                self._show(event.scenario, event.title)
            case events.ActionFinished(result=action):
                # The model's moves are slow and cost money, so they are worth watching.
                level: Level = "info" if action.usage.calls else "debug"
                self._detail(level, event.scenario, wording.one_line(action_line(action)))
            case events.StepFinished():
                self._detail("debug", event.scenario, wording.step_line(event.result))
            case events.AttemptFinished(result=attempt_result) if attempt_result.problem:
                self._failed_attempts[event.scenario] = wording.one_line(attempt_result.problem.message)
            case events.ScenarioFinished():
                self._scenario_finished(event.result)
            case events.Logged():
                self._logged(event)
            case events.RunFinished():
                self._output.close()
                summarise(self._output, event.result, self._facts, self._folder)

    def _start(self, event: events.RunStarted) -> None:
        self._facts = facts_of(event, self._environment)
        self._folder = event.results_folder
        count = wording.counted(len(event.selected), "scenario")
        setting = ", ".join(wording.setting(self._facts))
        self._say("info", (f"Running {count} of {event.plan.project}", "bold"), (f" ({setting})", "dim"))
        self._output.progress(0, len(event.selected), {})

    def _scenario_finished(self, scenario: ScenarioResult) -> None:
        self._done += 1
        self._running.pop(scenario.id, None)
        self._failed_attempts.pop(scenario.id, None)
        self._output.progress(self._done, len(self._facts.selected), self._running)
        if wording.never_started(scenario):
            return
        outcome = wording.outcome(scenario)
        level: Level = "error" if wording.went_wrong(scenario.status) else "info"
        if outcome in ("healed", "flaky") or (level == "info" and scenario.warnings):
            level = "warn"
        details = [wording.duration(scenario.seconds), wording.methods([scenario]), wording.spending(scenario.usage)]
        if scenario.status is Status.SKIPPED:
            details = [wording.explain(scenario).headline]
        self._say(
            level,
            (f"{outcome:<{_INDENT - 1}} ", _OUTCOME_STYLES[outcome]),
            (scenario.id, ""),
            (f"  ({'; '.join(filter(None, details))})", "dim"),
        )
        if wording.went_wrong(scenario.status):
            self._say(level, (" " * _INDENT + wording.explain(scenario).headline, ""))
        elif scenario.attempts:
            for step in scenario.attempts[-1].steps:
                for remark in _remarks(step, scenario.id):
                    text = wording.indented(f"{wording.one_line(step.title, 80)}: {remark}", _INDENT + 2)
                    self._say(level, (" " * _INDENT + text, "dim"))
                for warning in step.warnings:
                    said = f"{wording.one_line(step.title, 80)}: {wording.one_line(warning, 600)}"
                    self._say("warn", (" " * _INDENT + "warning: ", "yellow"), (said, ""))

    def _logged(self, event: events.Logged) -> None:
        if event.scenario and event.level == "info":
            self._detail("info", event.scenario, event.message)
            return
        label = {"warn": "warning: ", "error": "error: "}.get(event.level, "")
        owner = f"[{event.scenario}] " if event.scenario else ""
        self._say(event.level, (label, _LEVEL_STYLES[event.level]), (owner, "dim"), (event.message, ""))

    def _show(self, scenario: str, doing: str) -> None:
        self._running[scenario] = doing
        self._output.progress(self._done, len(self._facts.selected), self._running)

    def _detail(self, level: Level, scenario: str, text: str) -> None:
        self._say(level, (f"{' ' * _INDENT}[{scenario}] {text}", "dim"))

    def _say(self, level: Level, *spans: Span) -> None:
        if level in self._shown:
            self._output.line(*spans)


def summarise(output: Output, run: RunResult, facts: RunFacts, folder: Path) -> None:
    """The end of the console's report, which is shown at every level."""
    problem_shown = False
    for scenario in run.scenarios:
        if wording.went_wrong(scenario.status) and not wording.never_started(scenario):
            why = wording.explain(scenario)
            problem_shown |= why.problem == run.problem
            output.line()
            output.line((f"{scenario.status.upper()} ", _OUTCOME_STYLES[scenario.status]), (scenario.id, "bold"))
            output.line(("  " + wording.indented(why.text(facts, brief=True), 2), ""))
            if scenario.attempts and (picture := wording.last_picture(scenario.attempts[-1])):
                output.line((f"    screen:   {_shortened(folder / picture)}", ""))
    output.line()
    if run.problem and not problem_shown:
        output.line(("error: ", "red"), (run.problem.message, ""))
        if run.problem.hint:
            output.line((f"  hint: {run.problem.hint}", ""))
    totals = f"{wording.tally(run.scenarios)} in {wording.duration(run.seconds)}"
    output.line((totals, "green" if run.passed else "red"))
    if warned := wording.warned(run.scenarios):
        output.line((warned, "yellow"))
    if methods := wording.methods(run.scenarios):
        output.line((f"Goals: {methods}; {wording.spending(run.usage) or 'no model calls'}", ""))
    if any(scenario.healed for scenario in run.scenarios):
        output.line(("Review the healed routes with `arbigent routes diff`, then `arbigent routes accept`.", "cyan"))
    reports = [_shortened(folder / name) for name in (html.FILE_NAME, junit.FILE_NAME) if (folder / name).is_file()]
    # What lies in a read-only folder is an earlier run's.
    if reports and os.access(folder, os.W_OK):
        output.line(("Reports: ", ""), (", ".join(reports), "bold"))


def _remarks(step: StepResult, scenario: str) -> list[str]:
    """What a passing scenario must not hide."""
    remarks = list(step.notes)
    if step.status is Status.SKIPPED:
        # One that was never begun has run for an earlier scenario, whose session is shared.
        return (remarks or ["skipped"]) if step.seconds or step.scenario == scenario else []
    warned = [f"warned: {wording.one_line(item.summary)}" for item in step.actions if item.status is Status.WARNED]
    return remarks + (warned or (["warned"] if step.status is Status.WARNED else []))


def _shortened(path: Path) -> str:
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
