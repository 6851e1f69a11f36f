"""Reads an app's goals and changes from its YAML file.

    marks      edits that give controls a `data-mark` and results a `data-shows`. Only the probe reads those.
    storage    the app's key in localStorage
    state      a function from what the app stored to what matters of it
    goals      each with its `expect`, what is `stored` at the start, and what the recording model does and `cites`.
               A step is [the element's mark and row, tool, pattern for its line, arguments].
    breaking   changes after which a goal's result is wrong, and the screen or a request shows it at some time
    unseen     the same, but neither ever shows it
    harmless   changes that keep the result and the wording
    reworded   changes that keep the result

A change can `replace` text in files, and add a `style` and a `script`. It is tried on its `goals`, or else on all.
Its routes are recorded on the unchanged app, or on the change under `before`. An app with a server of its own has its
marks in its source, and needs no `storage`, `state` or `stored`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from benchmarks.stand_in import Step

KINDS = ("breaking", "unseen", "harmless", "reworded")

Edits = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Goal:
    text: str
    expect: Sequence[str]
    stored: object
    path: str
    steps: Sequence[tuple[str, Step]]
    cites: Sequence[str]


@dataclass(frozen=True)
class Change:
    kind: str = "harmless"
    name: str = "Unchanged"
    goals: Sequence[str] = ()
    replace: Edits = field(default_factory=dict)
    style: str = ""
    script: str = ""
    before: Mapping[str, object] = field(default_factory=dict)

    @property
    def breaks(self) -> bool:
        return self.kind in ("breaking", "unseen")


@dataclass(frozen=True)
class App:
    name: str
    marks: Edits
    storage: str
    state: str
    goals: Mapping[str, Goal]
    changes: Sequence[Change]


def load(name: str) -> App:
    data = yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text(encoding="utf-8"))
    goals = {key: _goal(**fields) for key, fields in data["goals"].items()}
    changes = [Change(kind, **{"goals": list(goals), **fields}) for kind in KINDS for fields in data.get(kind, ())]
    return App(name, data.get("marks", {}), data.get("storage", ""), data.get("state", ""), goals, changes)


def _goal(goal, expect, steps, cites, stored=None, path="") -> Goal:
    return Goal(goal, expect, stored, path, [(mark, Step(*step)) for mark, *step in steps], cites)
