"""Reads Journeys XML: each file is one scenario, whose goal lists the journey's actions."""

import glob
import posixpath
import re
from xml.parsers import expat

from arbigent_dsl.language.templates import parse_template
from arbigent_dsl.project.flows import Flows
from arbigent_dsl.project.model import Definition, GoalOptions, GoalStep, Heading, Project
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.files import Sources
from arbigent_dsl.source.limits import MAX_DEPTH
from arbigent_dsl.source.nodes import quoted
from arbigent_dsl.source.position import Position
from arbigent_dsl.source.text import SourceFile

_SUFFIX = re.compile(r"(?:[._]journey)?\.xml$", re.IGNORECASE)
_JOURNEY_FILE = re.compile(r"[._]journey\.xml$", re.IGNORECASE)
_LEAD_IN = "Carry out these steps in order. A step that asks to check something must hold before you go on:"


def holds_journeys(name: str, sources: Sources) -> bool:
    return name.lower().endswith(".xml") or sources.is_folder(name)


def read_journeys(name: str, sources: Sources, problems: Collector) -> Project:
    paths = [name]
    if sources.is_folder(name):
        found = sources.glob(posixpath.join(glob.escape(name), "**", "*.[xX][mM][lL]"))
        paths = [path for path in found if _JOURNEY_FILE.search(path)]
        if not paths:
            message = f"the folder {quoted(name)} holds no *.journey.xml or *_journey.xml file"
            problems.error(Position(name), "journey", message, "for a YAML project, name its file")
    files = filter(None, (sources.read(path, what="journey") for path in paths))
    scenarios = tuple(filter(None, (_scenario(file, problems) for file in files)))
    return Project(name=name, flows=Flows(sources, problems), scenarios=scenarios)


def _scenario(file: SourceFile, problems: Collector) -> Definition | None:
    journey = _Journey(file.path)
    try:
        journey.parse(file.text)
    except _Refused as refused:
        problems.error(refused.position, "journey", refused.message, refused.hint)
        return None
    for elements, position in journey.unread.items():
        hint = "a step must be in an <action>, inside <actions>"
        report = problems.error if {"actions", "action"}.intersection(elements) else problems.warning
        report(position, "journey", "this text is not part of the journey", hint)
    actions = [text for pieces in journey.actions if (text := "".join(pieces).strip())]
    if not actions:
        problems.error(journey.root, "journey", "this journey has no action", "add an <action> inside <actions>")
        return None
    numbered = (f"{number}. {action}" for number, action in enumerate(actions, 1))
    goal = "\n\n".join(filter(None, ["".join(journey.description).strip(), "\n".join([_LEAD_IN, *numbered])]))
    options = GoalOptions(max_step=max(10, 2 * len(actions) + 2))
    stem = _SUFFIX.sub("", posixpath.basename(file.path))
    return Definition(
        id="-".join(re.findall("[a-z0-9]+", stem.lower())) or "journey",
        position=journey.root,
        steps=(GoalStep(Heading(journey.root), parse_template(goal), options),),
    )


class _Refused(Exception):
    def __init__(self, position: Position, message: str, hint: str = "") -> None:
        self.position = position
        self.message = message
        self.hint = hint


class _Journey:
    def __init__(self, path: str) -> None:
        self.root = Position(path)
        self.description: list[str] = []
        self.actions: list[list[str]] = []
        self.unread: dict[tuple[str, ...], Position] = {}
        """The first text that nothing reads, for each kind of element that holds some."""
        self._open: list[str] = []
        self._parser = expat.ParserCreate()
        self._parser.StartDoctypeDeclHandler = self._doctype
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = lambda name: self._open.pop()
        self._parser.CharacterDataHandler = self._characters

    def parse(self, text: str) -> None:
        try:
            self._parser.Parse(text, True)
        except expat.ExpatError as error:
            is_token = "invalid token" in str(error) or "undefined entity" in str(error)
            raise _Refused(
                Position(self.root.file, error.lineno, error.offset + 1),
                f"this is not valid XML: {expat.ErrorString(error.code)}",
                'in text, write "&amp;" for "&" and "&lt;" for "<"' if is_token else "",
            ) from None

    def _here(self) -> Position:
        return Position(self.root.file, self._parser.CurrentLineNumber, self._parser.CurrentColumnNumber + 1)

    def _doctype(self, *_: object) -> None:
        raise _Refused(Position(self.root.file, self._here().line), "a journey cannot have a DOCTYPE", "remove it")

    def _start(self, name: str, _attributes: object) -> None:
        self._open.append(name.rpartition(":")[2])
        if len(self._open) == 1:
            self.root = self._here()
            if self._open != ["journey"]:
                raise _Refused(self.root, f"the root element must be <journey>, not <{name}>")
        elif len(self._open) > MAX_DEPTH:
            raise _Refused(self._here(), f"elements are nested more than {MAX_DEPTH} deep")
        elif self._open[1:] == ["actions", "action"]:
            self.actions.append([])

    def _characters(self, text: str) -> None:
        if self._open[1:2] == ["description"]:
            self.description.append(text)
        elif self._open[1:3] == ["actions", "action"]:
            self.actions[-1].append(text)
        elif text.strip():
            self.unread.setdefault(tuple(self._open), self._here())
