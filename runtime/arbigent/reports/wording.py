"""The words and figures that all reports share, so that they agree with each other."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from arbigent.core.results import Attachment, AttemptResult, Method, Problem, ScenarioResult, Status, StepResult, Usage
from arbigent.reports.record import RunFacts
from arbigent_dsl.source.position import Position

OUTCOMES = ("failed", "error", "interrupted", "flaky", "healed", "passed", "skipped")
"""Those that most need a reader come first."""

_MOST_LOGGED = 5
_DEEPER_FRAMES = re.compile(r"(\n[ \t]+at .*)(?:\n[ \t]+at .*)+")
_TERMINAL_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Text that XML can hold and that does nothing to a terminal."""
    text = _TERMINAL_SEQUENCE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, most: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def indented(text: str, spaces: int) -> str:
    """Indents all lines but the first, which follows a label."""
    return text.replace("\n", "\n" + " " * spaces)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s"


def spending(usage: Usage) -> str:
    """Empty where the model was not called."""
    if not usage.calls and not usage.tokens:
        return ""
    cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
    cost = "" if usage.cost is None else f", cost {usage.cost:.4f} {usage.currency}".rstrip()
    return f"{counted(usage.calls, 'model call')}, {counted(usage.tokens, 'token')}{cached}{cost}"


def went_wrong(status: Status) -> bool:
    return status in (Status.FAILED, Status.ERROR, Status.INTERRUPTED)


def never_started(scenario: ScenarioResult) -> bool:
    """Short reports only count these: a thousand of them would bury the fault that stopped the run."""
    return scenario.status in (Status.ERROR, Status.INTERRUPTED) and not scenario.attempts


def outcome(scenario: ScenarioResult) -> str:
    """One of `OUTCOMES`: the status, with a pass that needed help called by its name."""
    if scenario.status is not Status.PASSED:
        return scenario.status.value
    return "healed" if scenario.healed else "flaky" if scenario.flaky else "passed"


def tally(scenarios: Iterable[ScenarioResult]) -> str:
    counts = Counter(map(outcome, scenarios))
    helped = [f"{counts[name]:,} {name}" for name in ("healed", "flaky") if counts[name]]
    passed = counts["passed"] + counts["healed"] + counts["flaky"]
    parts = [
        counts["failed"] and f"{counts['failed']:,} failed",
        counts["error"] and counted(counts["error"], "error"),
        counts["interrupted"] and f"{counts['interrupted']:,} interrupted",
        passed and f"{passed:,} passed" + (f" ({', '.join(helped)})" if helped else ""),
        counts["skipped"] and f"{counts['skipped']:,} skipped",
    ]
    return ", ".join(part for part in parts if part) or "no scenarios"


def warned(scenarios: Iterable[ScenarioResult]) -> str:
    """Empty where no scenario has a warning."""
    count = sum(bool(scenario.warnings) for scenario in scenarios)
    return f"{counted(count, 'scenario')} with warnings" if count else ""


def evidence_lines(step: StepResult) -> list[str]:
    """Its warnings, and where it failed, its writes, its failed requests and its errors."""
    lines = [f"warning: {one_line(warning, 600)}" for warning in step.warnings]
    if step.problem:
        lines += [
            f"request: {one.method} {one_line(one.address)} {one.outcome}"
            for one in step.requests
            if one.write or one.failed
        ]
        lines += [one_line(error, 400) for error in step.errors]
    return lines


def methods(scenarios: Iterable[ScenarioResult]) -> str:
    """How goals and statements were settled in the last attempts, such as `3 replayed, 1 by the model`."""
    counts = Counter(
        step.method for scenario in scenarios for attempt in scenario.attempts[-1:] for step in attempt.steps
    )
    words = {Method.REPLAYED: "replayed", Method.HEALED: "healed", Method.MODEL: "by the model"}
    return ", ".join(f"{counts[method]:,} {word}" for method, word in words.items() if counts[method])


def setting(facts: RunFacts) -> list[str]:
    """How the run was set up, in a few words each."""
    parts = [facts.platform, f"routes {facts.routes}"]
    if facts.maestro_engine:
        parts.append(f"Maestro engine {facts.maestro_engine}")
    if facts.workers > 1:
        parts.append(counted(facts.workers, "worker"))
    if facts.shard:
        parts.append(f"shard {facts.shard[0]}/{facts.shard[1]}")
    return parts


def step_line(step: StepResult) -> str:
    engine = step.engine and f"{step.engine} engine"
    details = filter(None, (step.method, engine, duration(step.seconds), spending(step.usage)))
    return f"{step.status:<7} {'finally: ' if step.cleanup else ''}{one_line(step.title)} ({', '.join(details)})"


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a scenario or an attempt did not pass, and where."""

    problem: Problem
    position: Position
    step: StepResult | None = None
    app_log: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        message = one_line(self.problem.message, 1000)
        return f"{one_line(self.step.title, 120)}: {message}" if self.step else message

    def text(self, facts: RunFacts, *, brief: bool = False) -> str:
        """`brief` is for a reader who cannot fold the app's log away."""
        rows = [("step", self.step.title)] if self.step else []
        rows.append(("at", facts.place(self.position)))
        if self.step and self.step.position != self.position:
            rows.append(("from", facts.place(self.step.position)))
        rows += [("expected", self.problem.expected), ("found", self.problem.found), ("hint", self.problem.hint)]
        rows.append(("app log", "\n".join(_latest(self.app_log) if brief else self.app_log)))
        lines = (f"  {label + ':':<10}{indented(value, 12)}" for label, value in rows if value)
        return "\n".join([self.problem.message, *lines])


def _latest(app_log: tuple[str, ...]) -> list[str]:
    """What came last is the likeliest cause. Each stack keeps its top frame."""
    earlier = len(app_log) - _MOST_LOGGED
    kept = [_DEEPER_FRAMES.sub(r"\1", entry) for entry in app_log[-_MOST_LOGGED:]]
    return [f"({earlier} earlier, in the report)", *kept] if earlier > 0 else kept


def explain(scenario: ScenarioResult, attempt: AttemptResult | None = None) -> Explanation:
    """Explain one attempt, or without one the scenario as a whole."""
    subject = attempt or scenario
    attempt = attempt or (scenario.attempts[-1] if scenario.attempts else AttemptResult(status=scenario.status))
    step = attempt.failed_step
    unexplained = Problem("the run was stopped" if subject.status is Status.INTERRUPTED else subject.status.value)
    problem = subject.problem or attempt.problem or (step and step.problem) or unexplained
    position = problem.position or (step.position if step else scenario.position)
    return Explanation(problem, position, step, attempt.app_log)


def attachments(attempt: AttemptResult) -> list[Attachment]:
    return [*(item for step in attempt.steps for item in step.attachments), *attempt.attachments]


def last_picture(attempt: AttemptResult) -> str | None:
    """The screenshot that best shows how an attempt ended: the failing step's, else the last one."""
    failed = attempt.failed_step
    for owner in filter(None, (failed, attempt, *reversed(attempt.steps))):
        pictures = [item.path for item in owner.attachments if item.kind == "screenshot"]
        if pictures:
            return pictures[-1]
    actions = (action for step in reversed(attempt.steps) for action in reversed(step.actions))
    return next((action.screenshot for action in actions if action.screenshot), None)
