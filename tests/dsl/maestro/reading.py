"""Reading flows from texts."""

import re
import shutil

from arbigent_dsl.maestro.reader import FlowReader
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import Severity
from arbigent_dsl.source.files import Sources
from arbigent_dsl.source.yaml_reader import read_documents
from tests.support import needs

HEADER = "appId: com.example.app\n---\n"


class Folder:
    """Files on disk and a reader for them."""

    def __init__(self, path, files=None, extra_commands=()):
        for name, text in (files or {}).items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        self.problems = Collector()
        self.sources = Sources(path, self.problems)
        self.reader = FlowReader(self.sources, self.problems, extra_commands)

    @property
    def errors(self):
        return [problem for problem in self.problems if problem.severity is Severity.ERROR]

    @property
    def warnings(self):
        return [problem for problem in self.problems if problem.severity is Severity.WARNING]

    def value(self, path, key):
        (document,) = read_documents(self.sources.read(path), self.problems)
        return document.values[key]


def read_commands(path, commands):
    folder = Folder(path, {"flow.yaml": HEADER + commands})
    return folder, folder.reader.read_file("flow.yaml")


def copy_of_corpus(parent):
    """A copy with empty stand-ins for the scripts and pictures that its SOURCES.md lists as left out."""
    copy = parent / "maestro"
    shutil.copytree(needs.corpus("maestro"), copy, copy_function=shutil.copyfile)
    absent = (copy / "SOURCES.md").read_text(encoding="utf-8").partition("## Referenced files that are absent")[2]
    for folder, names in re.findall(r"^\| `(.+)` \| (.+) \|$", absent, re.MULTILINE):
        (copy / folder).mkdir(parents=True, exist_ok=True)
        for name in names.split(", "):
            (copy / folder / name).touch()
    return copy
