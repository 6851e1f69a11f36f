"""A scenario as a JUnit test case, and the suite around the cases."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement, tostring

from junit_xml import TestCase, TestSuite

from arbigent.core.results import AttemptResult, ScenarioResult, Status
from arbigent.reports import wording
from arbigent.reports.record import RunFacts
from arbigent.reports.wording import printable

FILE_NAME = "junit.xml"

# Surefire's schema wants a case's children in this order.
_ORDER = ("properties", "failure", "rerunFailure", "flakyFailure", "skipped", "error", "rerunError", "flakyError")
_ATTACHED = ("snapshot-diff", "snapshot-actual", "snapshot-expected", "route-diff", "trace", "video")
_MOST_CHARACTERS = 50_000


@dataclass(frozen=True, slots=True)
class JunitFormat:
    facts: RunFacts
    attachments_folder: Path
    """The results folder as the CI service needs it named."""
    strict: bool = False

    @property
    def suite_name(self) -> str:
        return printable(PurePosixPath(self.facts.project).stem)

    @property
    def closing(self) -> bytes:
        return b"</testsuite>\n" if self.strict else b"</testsuite>\n</testsuites>\n"

    def opening(self, counts: Counter[Status], seconds: float) -> bytes:
        facts = self.facts
        totals = {
            "tests": str(counts.total()),
            "failures": str(counts[Status.FAILED]),
            "errors": str(counts[Status.ERROR] + counts[Status.INTERRUPTED]),
            "time": f"{seconds:.3f}",
        }
        started = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(facts.started))
        suite = Element("testsuite", {"name": self.suite_name} | totals)
        suite.attrib |= {"skipped": str(counts[Status.SKIPPED]), "timestamp": started}
        shard = f"{facts.shard[0]}/{facts.shard[1]}" if facts.shard else ""
        settings = {"os": facts.platform, "routes": facts.routes, "maestro-engine": facts.maestro_engine}
        suite.append(_properties({"arbigent-version": facts.version, **settings, "shard": shard}))
        root = suite
        if not self.strict:
            root = Element("testsuites", {"name": "arbigent"} | totals)
            root.append(suite)
        text = tostring(root, encoding="unicode").removesuffix("</testsuites>").removesuffix("</testsuite>")
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()

    def case(self, scenario: ScenarioResult) -> bytes:
        element = self._plain_case(scenario)
        element.extend(self._earlier_attempt(scenario, attempt) for attempt in scenario.attempts[:-1])
        if not self.strict:
            element.append(self._case_properties(scenario))
        element[:] = sorted(element, key=lambda child: (*_ORDER, child.tag).index(child.tag))
        return f"{tostring(element, encoding='unicode')}\n".encode()

    def _plain_case(self, scenario: ScenarioResult) -> Element:
        why = wording.explain(scenario)
        # Jenkins splits a class name at its last dot, which groups a project's cases by platform.
        case = TestCase(
            printable(scenario.id),
            classname=f"{self.suite_name}.{self.facts.platform}",
            stdout=self._output(scenario),
            file=None if self.strict else printable(self.facts.source_path(why.position)),
            line=None if self.strict else why.position.line,
        )
        # junit-xml writes a passing case where both message and body are empty.
        message, body = _text(why.headline) or scenario.status.value, _text(why.text(self.facts))
        if scenario.status is Status.FAILED:
            case.add_failure_info(message, body, _kind(scenario.status, why))
        elif scenario.status is Status.SKIPPED:
            case.add_skipped_info(message)
        elif scenario.status is not Status.PASSED:
            case.add_error_info(message, body, _kind(scenario.status, why))
        element: Element = TestSuite(self.suite_name, [case]).build_xml_doc().find("testcase")
        element.set("time", f"{scenario.seconds:.3f}")
        for skipped in element.iter("skipped"):
            skipped.attrib.pop("type", None)
        return element

    def _earlier_attempt(self, scenario: ScenarioResult, attempt: AttemptResult) -> Element:
        why = wording.explain(scenario, attempt)
        prefix = "flaky" if scenario.status is Status.PASSED else "rerun"
        suffix = "Failure" if attempt.status is Status.FAILED else "Error"
        element = Element(prefix + suffix, message=_text(why.headline), type=_kind(attempt.status, why))
        SubElement(element, "stackTrace").text = _text(why.text(self.facts))
        SubElement(element, "system-out").text = self._story([], attempt)
        return element

    def _case_properties(self, scenario: ScenarioResult) -> Element:
        usage = scenario.usage
        return _properties(
            {
                "outcome": wording.outcome(scenario),
                "tags": ", ".join(scenario.tags),
                "attempts": str(len(scenario.attempts)),
                "warnings": str(len(scenario.warnings) or ""),
                "model-calls": str(usage.calls),
                "tokens": str(usage.tokens),
                "cost": "" if usage.cost is None else f"{usage.cost:.6f}",
            }
        )

    def _output(self, scenario: ScenarioResult) -> str:
        if not scenario.attempts:
            return ""
        attempt = scenario.attempts[-1]
        device = f" on {attempt.device}" if attempt.device else ""
        heading = [
            f"{wording.outcome(scenario)} in {wording.counted(len(scenario.attempts), 'attempt')}{device}",
            wording.spending(scenario.usage),
        ]
        return self._story([", ".join(filter(None, heading))], attempt)

    def _story(self, heading: list[str], attempt: AttemptResult) -> str:
        # An app's text must not be able to name a file for the CI service to attach.
        story = _text("\n".join([*heading, *_step_lines(attempt)])).replace("[[ATTACHMENT|", "[ [ATTACHMENT|")
        others = wording.attachments(attempt)
        # GitLab shows only the first attachment.
        paths = filter(None, [wording.last_picture(attempt), *(item.path for item in others if item.kind in _ATTACHED)])
        lines = (printable(f"[[ATTACHMENT|{(self.attachments_folder / path).as_posix()}]]") for path in paths)
        return "\n".join([story, *lines]) + "\n"


def _step_lines(attempt: AttemptResult) -> Iterator[str]:
    for step in attempt.steps:
        yield wording.step_line(step)
        for action in step.actions:
            if step.status is not Status.PASSED or action.status is not Status.PASSED:
                feedback = f" ({wording.one_line(action.feedback)})" if action.feedback else ""
                yield f"{'  ' * (4 + action.depth)}{action.status:<7} {wording.one_line(action.summary)}{feedback}"
        if step.problem:
            yield f"        {wording.one_line(step.problem.message, 400)}"
        yield from (f"        {wording.indented(note, 8)}" for note in step.notes)
        yield from (f"        {line}" for line in wording.evidence_lines(step))


def _kind(status: Status, why: wording.Explanation) -> str:
    if status is Status.FAILED:
        return why.step.kind if why.step else "scenario"
    return "interrupted" if status is Status.INTERRUPTED else "environment"


def _properties(values: dict[str, str]) -> Element:
    element = Element("properties")
    element.extend(Element("property", name=name, value=printable(value)) for name, value in values.items() if value)
    return element


def _text(text: str) -> str:
    """CI services refuse large reports, so the middle of a very long text gives way."""
    if len(text) > _MOST_CHARACTERS:
        half = _MOST_CHARACTERS // 2
        text = f"{text[:half]}\n… {len(text) - 2 * half:,} characters left out; see report.html …\n{text[-half:]}"
    return printable(text)
