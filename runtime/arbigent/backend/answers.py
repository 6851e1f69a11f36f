"""Decides checks on a response or on a program's output, and captures from it."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from arbigent.core.errors import StepFailure
from arbigent.core.secrets import Secrets
from arbigent.screen.checks import OPERATORS, bind, without_credentials
from arbigent.screen.matching import search
from arbigent.screen.session import DeviceSession
from arbigent.screen.text import clip, quote, tidy
from arbigent_dsl.language.payloads import render_json_path
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import AllOf, AnswerPart, AnyOf, Check, Comparison, Not, Operand, Pattern, walk
from arbigent_dsl.project.exchanges import AnswerCapture
from arbigent_dsl.project.settings import is_secret_key, is_secret_name

LARGEST = 10 * 10**6
"""Of a response's body, and of what a program prints, in bytes."""
_MOST_SHOWN = 500
_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")


class Unreadable(Exception):
    """The answer has no single value there. The message says what it has."""


@dataclass(frozen=True)
class Answer:
    """`parts` are the readings that take no argument. `json()` reads the one that `document` names."""

    summary: str
    """Such as `GET /api/notes was answered 404`."""
    parts: Mapping[str, str | int]
    document: str
    headers: Mapping[str, str] = field(default_factory=dict)
    """By their names in lower case."""

    @cached_property
    def data(self) -> object:
        try:
            return json.loads(str(self.parts[self.document]).removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            raise Unreadable(f"{self.document} is not JSON") from None


@dataclass(frozen=True)
class Examiner:
    answer: Answer
    values: Mapping[str, str]
    secrets: Secrets

    def require(self, checks: Sequence[Check], verdict: AnswerPart, *, succeeded: bool, usual: str) -> None:
        """Unless a check reads the `verdict`, which is the status or the exit code, that must be the `usual` one."""
        if not succeeded and verdict not in walk(tuple(checks)):
            raise self._failure(self.answer.summary, usual, [])
        if failing := [check for check in checks if self._decide(check) is not True]:
            expected = "\n".join(write(bind(check, self.values)) for check in failing)
            read = dict.fromkeys(part for part in walk(tuple(failing)) if isinstance(part, AnswerPart))
            raise self._failure(f"{self.answer.summary}, and the check does not hold", expected, list(read))

    def capture(self, captures: Sequence[AnswerCapture]) -> dict[str, str]:
        captured = {}
        for one in captures:
            try:
                text = _as_text(self._read(one.reading)).strip()
            except Unreadable:
                text = ""
            if one.regex is not None:
                groups = search(one.regex, text, ignore_case=False)
                text = groups[min(1, len(groups) - 1)] or "" if groups else ""
            if not text or (one.reading.name == "json" and self._read(one.reading) is None):
                expected = f"{write(one.reading)} " + (f"matches /{one.regex}/" if one.regex else "has a value")
                raise self._failure(f'there is nothing to capture for "{one.variable}"', expected, [one.reading])
            captured[one.variable] = text
        return captured

    def _decide(self, check: Check) -> bool | None:
        """`None` where a value is missing, and `not` never turns that into a pass."""
        match check:
            case Not(inner):
                outcome = self._decide(inner)
                return None if outcome is None else not outcome
            case AllOf(checks) | AnyOf(checks):
                outcomes, decisive = [self._decide(inner) for inner in checks], isinstance(check, AnyOf)
                return decisive if decisive in outcomes else None if None in outcomes else not decisive
        assert isinstance(check, Comparison)
        try:
            left, right = self._value(check.left), self._value(check.right)
        except Unreadable:
            return None
        compare = OPERATORS[check.operator]
        if isinstance(right, Pattern):
            return bool(compare(_as_text(left).strip(), right))
        numbers = _as_number(left), _as_number(right)
        if check.operator not in ("==", "!=", "contains"):
            return None if None in numbers else bool(compare(*numbers))
        # "12.50" is the number 12.5, but the text "007" is not the text "7".
        if check.operator != "contains" and None not in numbers and not (type(left) is type(right) is str):
            return bool(compare(*numbers))
        return bool(compare(tidy(_as_text(left)), tidy(_as_text(right))))

    def _value(self, operand: Operand) -> object:
        if isinstance(operand, AnswerPart):
            return self._read(operand)
        return operand.render(self.values) if isinstance(operand, Template) else bind(operand, self.values)

    def _read(self, part: AnswerPart) -> object:
        if part.name == "header":
            if (value := self.answer.headers.get(part.argument.render(self.values).lower())) is None:
                raise Unreadable(f"there is no {write(part)}")
            return value
        if part.name not in ("json", "count"):
            return self.answer.parts[part.name]
        found = self._find(part.argument)
        if part.name == "count":
            # Whoever counts "$.items" means its items, and 1 would pass for "there is one".
            return len(found[0]) if len(found) == 1 and isinstance(found[0], list) else len(found)
        if len(found) != 1:
            raise Unreadable(f"{write(part)} matches {f'{len(found)} values' if found else 'nothing'}")
        return found[0]

    def _find(self, path: Template) -> list[object]:
        import jsonpath

        data = self.answer.data
        try:
            # The library takes any text for JSON that it has yet to parse.
            document = json.dumps(data) if isinstance(data, str) else data
            return list(jsonpath.findall(render_json_path(path, self.values), document))  # type: ignore[arg-type]
        except jsonpath.JSONPathError as error:
            raise Unreadable(f"with its variables, {quote(str(path))} is no JSONPath: {error.message}") from None

    def _failure(self, message: str, expected: str, read: Sequence[AnswerPart]) -> StepFailure:
        texts = [AnswerPart(name) for name in ("body", "stdout", "stderr") if self.answer.parts.get(name)]
        lines = dict.fromkeys(map(self._explain, [*read, *texts]))
        return StepFailure(message, expected=expected, found="\n".join(lines))

    def _explain(self, part: AnswerPart) -> str:
        try:
            value = self._read(part)
        except Unreadable as why:
            return str(why)
        named = part.argument.render({})
        if part.name != "count" and (is_secret_key(named) or is_secret_name(named) or "cookie" in named.lower()):
            return f"{write(part)} is another text"
        text = self.secrets.redact(_as_text(value)).strip()
        # A program's last words say why it failed, and a body's first.
        is_cut_at_start = part.name == "stderr" and len(text) > _MOST_SHOWN
        text = without_credentials(text[-4 * _MOST_SHOWN :] if is_cut_at_start else text[: 4 * _MOST_SHOWN])
        text = f"…{text[-_MOST_SHOWN:]}" if is_cut_at_start else clip(text, _MOST_SHOWN)
        if part.name in ("body", "stdout", "stderr"):
            return f"{part.name}: {text or '(empty)'}"
        return f"{write(part)} is {quote(text) if isinstance(value, str) else text}"


def hide_what_is_captured(answer: Answer, captures: Sequence[AnswerCapture], session: DeviceSession) -> None:
    """Before the checks, since one that fails shows the answer."""
    examiner = Examiner(answer, session.values, session.secrets)
    for one in (one for one in captures if session.variables.is_secret(one.variable)):
        with suppress(StepFailure):
            session.variables.hide_forms(one.variable, examiner.capture([one]).values())


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _as_number(value: object) -> Decimal | None:
    if isinstance(value, str):
        return Decimal(value.strip()) if _NUMBER.fullmatch(value.strip()) else None
    number = Decimal(str(value)) if type(value) in (int, float) else None
    return number if number is not None and number.is_finite() else None
