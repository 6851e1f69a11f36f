"""GitHub Actions: annotations at the failing line, and a job summary."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from html import escape
from pathlib import Path

from arbigent.core.events import Event, RunFinished, RunStarted
from arbigent.core.results import Method, RunResult, ScenarioResult, Status
from arbigent.reports import wording
from arbigent.reports.output import PlainOutput
from arbigent.reports.record import RunFacts, facts_of
from arbigent_dsl.source.formats import github_annotation
from arbigent_dsl.source.position import Position

# GitHub drops a summary of more than 1 MiB. These keep ours well under that, however the text is escaped.
_MOST_FAILURES = 25
_MOST_FAILURE_CHARACTERS = 3000
_MOST_ROWS = 200
_MARKS = {"failed": "❌", "error": "💥", "interrupted": "⏹️", "flaky": "⚠️", "healed": "🩹", "passed": "✅"}


class GithubReport:
    def __init__(self, output: PlainOutput | None, environment: Mapping[str, str]) -> None:
        self._output = output
        self._environment = environment

    def __call__(self, event: Event) -> None:
        if isinstance(event, RunStarted):
            self._facts = facts_of(event, self._environment)
        elif isinstance(event, RunFinished):
            if self._output:
                for command in annotations(event.result, self._facts):
                    self._output.raw(command)
            append_summary(event.result, self._facts, self._environment)


def annotations(run: RunResult, facts: RunFacts) -> Iterator[str]:
    for scenario in run.scenarios:
        title = f"{scenario.id}: {wording.outcome(scenario)}"
        if _needs_explaining(scenario):
            why = wording.explain(scenario)
            yield _command("error", title, why.text(facts, brief=True), why.position, facts)
        elif scenario.status is Status.PASSED:
            for attempt in scenario.attempts[:-1][:1]:
                why = wording.explain(scenario, attempt)
                message = f"Passed on a retry, after: {why.text(facts, brief=True)}"
                yield _command("warning", title, message, why.position, facts)
            for step in (step for attempt in scenario.attempts[-1:] for step in attempt.steps):
                if step.method is Method.HEALED:
                    text = "\n".join([f"Healed: {step.title}", *step.notes])
                    yield _command("warning", title, text, step.position, facts)
                if step.warnings:
                    yield _command("warning", title, "\n".join([step.title, *step.warnings]), step.position, facts)
    if run.problem:
        said = f"{run.problem.message} {run.problem.hint}".strip()
        yield github_annotation("error", "arbigent", wording.printable(said))


def append_summary(run: RunResult, facts: RunFacts, environment: Mapping[str, str]) -> None:
    if path := environment.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write("\n\n".join(_summary_blocks(run, facts)) + "\n\n")


def _summary_blocks(run: RunResult, facts: RunFacts) -> Iterator[str]:
    """Each block is one line of HTML, in which Markdown means nothing."""
    mark = _MARKS["passed" if run.passed else "failed"]
    yield f"<h3>{mark} {_html(facts.project)}: {wording.tally(run.scenarios)}</h3>"
    details = [wording.duration(run.seconds), wording.methods(run.scenarios), wording.spending(run.usage)]
    yield f"<p>{_html(' · '.join(filter(None, [*wording.setting(facts), *details])))}</p>"
    if run.problem:
        yield f"<pre>{_html(f'{run.problem.message} {run.problem.hint}'.strip()[:_MOST_FAILURE_CHARACTERS])}</pre>"
    failures = list(filter(_needs_explaining, run.scenarios))
    for scenario in failures[:_MOST_FAILURES]:
        yield f"<h4>{_MARKS[scenario.status]} {_html(wording.one_line(scenario.id))}</h4>"
        yield f"<pre>{_html(wording.explain(scenario).text(facts)[:_MOST_FAILURE_CHARACTERS])}</pre>"
    if len(failures) > _MOST_FAILURES:
        yield f"<p>report.html has the other {wording.counted(len(failures) - _MOST_FAILURES, 'failure')}.</p>"
    warned = [f"{one.id}: {wording.one_line(warning)}" for one in run.scenarios for warning in one.warnings]
    if warned:
        yield f"<h4>⚠️ {wording.warned(run.scenarios)}</h4>"
        yield f"<pre>{_html(chr(10).join(warned[:_MOST_ROWS]))}</pre>"
    ranked = sorted(run.scenarios, key=lambda scenario: wording.OUTCOMES.index(wording.outcome(scenario)))
    rows = "".join(map(_row, ranked[:_MOST_ROWS]))
    label = f"The first {_MOST_ROWS} of {len(ranked):,} scenarios" if len(ranked) > _MOST_ROWS else "All scenarios"
    heading = "".join(f"<th>{name}</th>" for name in ("Scenario", "Outcome", "Time", "Goals", "Tokens"))
    if rows:
        yield f"<details><summary>{label}</summary><table><tr>{heading}</tr>{rows}</table></details>"


def _needs_explaining(scenario: ScenarioResult) -> bool:
    return scenario.status in (Status.FAILED, Status.ERROR) and not wording.never_started(scenario)


def _row(scenario: ScenarioResult) -> str:
    outcome = wording.outcome(scenario)
    cells = (
        wording.one_line(scenario.id),
        f"{_MARKS.get(outcome, '')} {outcome}".strip(),
        wording.duration(scenario.seconds),
        wording.methods([scenario]),
        f"{scenario.usage.tokens:,}",
    )
    return f"<tr>{''.join(f'<td>{_html(cell)}</td>' for cell in cells)}</tr>"


def _html(text: str) -> str:
    return escape(wording.printable(text)).replace("\n", "&#10;")


def _command(level: str, title: str, message: str, position: Position, facts: RunFacts) -> str:
    in_checkout = replace(position, file=wording.printable(facts.source_path(position)))
    return github_annotation(level, wording.printable(title), wording.printable(message), in_checkout)
