"""The steps that work behind the app's screen: `http`, `run` and `mock`."""

import json
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from arbigent_dsl.language.answers import OutputBuilder, ResponseBuilder
from arbigent_dsl.language.payloads import JsonBody
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import RequestPattern
from arbigent_dsl.project.exchanges import AnswerCapture, Content, Entry, HttpCall, Mock, Program
from arbigent_dsl.project.model import INPUT_PREFIX, Binding, Heading, HttpStep, MockStep, RunStep
from arbigent_dsl.project.phrases import Phrases
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import Map, Node, Scalar, Sequence, quoted
from arbigent_dsl.source.values import Record

_BODIES = ("json", "form", "body")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_SHELLS = ("sh", "bash", "zsh", "dash")
_AS_A_LIST = 'write the command as a list, or pass the value in "env" and read it as "$NAME"'


@dataclass(frozen=True)
class BackendReader:
    phrases: Phrases
    problems: Collector

    def http(self, record: Record, heading: Heading) -> HttpStep:
        written, expect = record["http"], self.phrases.answer_checks(record, ResponseBuilder)
        if isinstance(written, Record):
            content = self._content(written)
            method = written.get("method", "POST" if any(key in written for key in _BODIES) else "GET")
            url = written.scalar("url")
        else:
            content, method, url = Content(), "GET", record.scalar("http")
        if re.match(r"[A-Z]+ ", url.text):
            hint = "write {method: METHOD, url: ADDRESS}"
            self.problems.error(url.position, "http", "this must be an address alone", hint)
        call = HttpCall(method, self.phrases.template(url), content, expect, self._captures(record, ResponseBuilder))
        return HttpStep(heading, call, self._bindings(written))

    def run(self, record: Record, heading: Heading) -> RunStep:
        words = record.scalars("run")
        argv, in_shell = tuple(map(self.phrases.template, words)), isinstance(record["run"], str)
        if argv and argv[0].names and in_shell:
            self.problems.error(words[0].position, "run", "a shell line cannot hold a variable", _AS_A_LIST)
        elif argv and any(not name.startswith(INPUT_PREFIX) for name in argv[0].names):
            self.problems.error(words[0].position, "run", "a variable cannot name the program")
        elif argv and PurePosixPath(words[0].text).name in _SHELLS:
            for flag, word, script in zip(words[1:], words[2:], argv[2:], strict=False):
                if re.fullmatch(r"-\w*c\w*", flag.text) and script.names:
                    self.problems.error(word.position, "run", "a shell line cannot hold a variable", _AS_A_LIST)
        env = self.phrases.bindings(record["env"])
        for each in env:
            if "=" in each.name.name or not each.name.name:
                message = f"{quoted(each.name.name)} cannot name an environment variable"
                self.problems.error(each.name.position, "run", message)
        expect, captures = self.phrases.answer_checks(record, OutputBuilder), self._captures(record, OutputBuilder)
        return RunStep(heading, Program(argv, in_shell, _entries(env), expect, captures), env)

    def mock(self, record: Record, heading: Heading) -> MockStep:
        written = record["mock"]
        request = self.phrases.request(written.scalar("request")) or RequestPattern("GET", Template())
        return MockStep(heading, Mock(request, written["status"], self._content(written)))

    def _content(self, record: Record) -> Content:
        bodies = [key for key in _BODIES if key in record]
        for key in bodies[1:]:
            self.problems.error(
                record.key_at(key), "http", f'"{key}" cannot go with "{bodies[0]}"', "there is one body"
            )
        headers = self.phrases.bindings(record.get("headers"))
        for each in headers:
            if not _HEADER_NAME.fullmatch(each.name.name):
                self.problems.error(each.name.position, "http", f"{quoted(each.name.name)} cannot name a header")
        return Content(
            headers=_entries(headers),
            json=self._json(record["json"]) if "json" in record else None,
            form=_entries(self.phrases.bindings(record["form"])) if "form" in record else None,
            text=self._text(record) if "body" in record else None,
        )

    def _text(self, record: Record) -> Template:
        text = self.phrases.template(record.scalar("body"))
        # A body that is one variable, such as a captured document, has no shape for it to change.
        if text.names and len(text.parts) > 1 and re.match(r'\s*(\{\s*"|\[)', record["body"]):
            hint = 'write it under "json", as YAML, which keeps each value in its place'
            self.problems.error(record.at("body"), "http", "a variable could change the shape of this JSON", hint)
        return text

    def _bindings(self, written: object) -> tuple[Binding, ...]:
        entries = (written.get(key) for key in ("headers", "form")) if isinstance(written, Record) else ()
        return tuple(binding for each in entries for binding in self.phrases.bindings(each))

    def _json(self, root: Node) -> JsonBody:
        syntax: list[list[str]] = [[]]
        strings: list[Template] = []

        def write(node: Node) -> None:
            if isinstance(node, Scalar) and (literal := _json_literal(node)):
                syntax[-1].append(literal)
            elif isinstance(node, Scalar):
                strings.append(self.phrases.template(node))
                syntax.append([])
            elif isinstance(node, Sequence):
                write_all("[]", [("", item) for item in node.items])
            else:
                self._refuse_variables_in_keys(node)
                write_all("{}", [(f"{json.dumps(key)}:", value) for key, value in node.values.items()])

        def write_all(brackets: str, members: list[tuple[str, Node]]) -> None:
            syntax[-1].append(brackets[0])
            for at, (key, value) in enumerate(members):
                syntax[-1].append("," * bool(at) + key)
                write(value)
            syntax[-1].append(brackets[1])

        write(root)
        return JsonBody(tuple(map("".join, syntax)), tuple(strings))

    def _refuse_variables_in_keys(self, node: Map) -> None:
        for key in node.keys.values():
            if self.phrases.template(key).names:
                self.problems.error(key.position, "http", "a variable cannot be a key of a JSON body")

    def _captures(self, record: Record, builder: type) -> tuple[AnswerCapture, ...]:
        entries = record["capture"]
        found = self.phrases.captures(entries, lambda scalar: self.phrases.answer_part(scalar, builder))
        return tuple(AnswerCapture(*each) for each in found)


def _entries(bindings: tuple[Binding, ...]) -> tuple[Entry, ...]:
    return tuple(Entry(each.name.name, each.value) for each in bindings)


def _json_literal(scalar: Scalar) -> str:
    """Nothing for a string. As in JSON, quotes make one, and so does a leading zero."""
    if scalar.is_null:
        return "null"
    if not scalar.style and scalar.text.lower() in ("true", "false"):
        return scalar.text.lower()
    return scalar.text if not scalar.style and _JSON_NUMBER.fullmatch(scalar.text) else ""
