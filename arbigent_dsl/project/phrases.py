"""Parses the templates, checks and selectors in scalars, and reports each mistake where it was written."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Literal, TypeVar

from arbigent_dsl.language.errors import LanguageError
from arbigent_dsl.language.parsing import parse_check, parse_for_answer, parse_reading, parse_selector, parse_tolerance
from arbigent_dsl.language.patterns import compiled
from arbigent_dsl.language.templates import Template, parse_template
from arbigent_dsl.language.tree import (
    METHODS,
    AnswerPart,
    Check,
    Reading,
    RequestPattern,
    Selector,
    Tolerance,
    variable_names,
)
from arbigent_dsl.project.model import INPUT_PREFIX, Binding, Reference
from arbigent_dsl.project.settings import UNIQUE
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.comments import HASH_AND_WORD
from arbigent_dsl.source.nodes import Scalar, quoted
from arbigent_dsl.source.syntax_errors import QUOTE_HASH
from arbigent_dsl.source.values import Record

Parsed = TypeVar("Parsed")

_NAME = re.compile(r"[\w.\-]+(?: +[\w.\-]+)*")
_SWALLOWED_KEY = re.compile(r"\n *(?:- +)?(expect|assert|imageAssertions):\s")


class Phrases:
    def __init__(self, problems: Collector) -> None:
        self._problems = problems
        self._parsed: dict[tuple[object, str], Any] = {}
        self._inputs_read: list[Reference] = []

    def take_inputs_read(self) -> tuple[Reference, ...]:
        """The `{{inputs.NAME}}` met since the last call."""
        found, self._inputs_read = tuple(self._inputs_read), []
        return found

    def template(self, scalar: Scalar) -> Template:
        template = parse_template(scalar.text)
        self._note_inputs(scalar, template)
        return template

    def sentence(self, scalar: Scalar) -> Template:
        """A template in plain language, which takes in whatever is indented under it."""
        if key := _SWALLOWED_KEY.search(scalar.source.text, scalar.start, scalar.end):
            position, message = scalar.source.position_at(key.start(1)), f'this "{key[1]}" is part of the text above it'
            self._problems.error(position, "yaml", message, "to make it a check, indent it less; as text, reword it")
        return self.template(scalar)

    def check(self, scalar: Scalar) -> Check | None:
        # YAML drops it as a tag, which would turn the check into its opposite.
        if scalar.source.text.startswith("! ", scalar.start):
            self._problems.error(scalar.position, "check", '"!" is not part of a check', 'write "not"')
        return self._parse(parse_check, scalar)

    def checks(self, record: Record, key: str) -> tuple[Check, ...]:
        return tuple(filter(None, map(self.check, record.scalars(key))))

    def selector(self, scalar: Scalar) -> Selector | None:
        return self._parse(parse_selector, scalar)

    def tolerances(self, record: Record) -> tuple[Tolerance, ...]:
        if "tolerate" not in record:
            return ()
        return tuple(filter(None, (self._parse(parse_tolerance, each) for each in record.scalars("tolerate"))))

    def reading(self, scalar: Scalar) -> Reading | None:
        return self._parse(parse_reading, scalar)

    def request(self, scalar: Scalar) -> RequestPattern | None:
        if re.match(rf"(?:{'|'.join(METHODS)})\s+[\"'/]", scalar.text) and not re.match(r"\w+\s+/.*[^/]$", scalar.text):
            request = self._parse(parse_tolerance, scalar)
            return request if isinstance(request, RequestPattern) else None
        hint = 'as in: GET "/api/rates"'
        self._problems.error(scalar.position, "check", "a request is a method and a quoted path", hint)
        return None

    def answer_checks(self, record: Record, builder: type) -> tuple[Check, ...]:
        parse = _for_answer("check", builder)
        return tuple(filter(None, (self._parse(parse, scalar) for scalar in record.scalars("expect"))))

    def answer_part(self, scalar: Scalar, builder: type) -> AnswerPart | None:
        return self._parse(_for_answer("reading", builder), scalar)

    def captures(
        self, entries: Record | None, read: Callable[[Scalar], Parsed | None]
    ) -> tuple[tuple[str, Parsed, str | None], ...]:
        """Each variable, what is read into it, and a regular expression to narrow that."""
        if not entries:
            return ()
        self.check_names(entries)
        captures = []
        for name, value in entries.items():
            detailed = isinstance(value, Record)
            regex = self._regex(value.scalar("regex")) if detailed and "regex" in value else None
            if reading := read(value.scalar("from") if detailed else entries.scalar(name)):
                captures.append((name, reading, regex))
        return tuple(captures)

    def bindings(self, entries: Record | None) -> tuple[Binding, ...]:
        if not entries:
            return ()
        return tuple(
            Binding(Reference(name, entries.key_at(name)), self.template(entries.scalar(name)), entries.at(name))
            for name, value in entries.items()
            if value is not None
        )

    def check_names(self, entries: Record, what: str = "variable") -> None:
        """Reports the keys that no `{{placeholder}}` could read."""
        for name in entries:
            if reason := fault_of_name(name, what):
                self._problems.error(
                    entries.key_at(name), "variable", f"{quoted(name)} cannot name this {what}", reason
                )

    def _regex(self, scalar: Scalar) -> str:
        try:
            compiled(scalar.text)
        except LanguageError as error:
            message = f"this is not a regular expression: {error.message}"
            self._problems.error(scalar.position_at(error.offset), "capture", message)
        return scalar.text

    def _parse(self, parse: Callable[[str], Parsed], scalar: Scalar) -> Parsed | None:
        key = (parse, scalar.text)
        if key not in self._parsed:
            try:
                self._parsed[key] = parse(scalar.text)
            except LanguageError as error:
                hint = QUOTE_HASH if _is_cut_short(scalar) else error.hint
                self._problems.error(scalar.position_at(error.offset), "check", error.message, hint)
                return None
        tree: Parsed = self._parsed[key]
        self._note_inputs(scalar, tree)
        return tree

    def _note_inputs(self, scalar: Scalar, tree: object) -> None:
        if INPUT_PREFIX not in scalar.text:
            return
        places = {found[1]: found.start() for found in re.finditer(r"(?<!\\)\{\{\s*+([^{}]*[^{}\s])", scalar.text)}
        for name in dict.fromkeys(variable_names(tree)):
            if name.startswith(INPUT_PREFIX):
                position = scalar.position_at(places.get(name, 0))
                self._inputs_read.append(Reference(name.removeprefix(INPUT_PREFIX), position))


def fault_of_name(name: str, what: str = "variable") -> str:
    if not _NAME.fullmatch(name):
        return "use letters, digits, spaces and _ . - only"
    if what == "variable" and name == UNIQUE:
        return "{{unique}} is built in"
    if what == "variable" and name.startswith(INPUT_PREFIX):
        return 'names that start with "inputs." are the inputs of a reusable scenario'
    return ""


@cache
def _for_answer(start: Literal["check", "reading"], builder: type) -> Callable[[str], Any]:
    return partial(parse_for_answer, start=start, builder=builder)


def _is_cut_short(scalar: Scalar) -> bool:
    return not scalar.style and HASH_AND_WORD.match(scalar.source.text, scalar.end) is not None
