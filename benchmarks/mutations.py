"""Replays routes on changed apps, with a model that always claims success: `python -m benchmarks.mutations [TEXT]`.

Each goal is recorded on the unchanged app, once with an `expect` and once without. The truth is the app's own: what it
stored and shows, and which element received each input. TEXT picks changes by name or kind, and prints the reasons.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks.mutants import catalogue
from benchmarks.mutants.catalogue import Change
from benchmarks.mutants.reference import end_state
from benchmarks.mutants.site import TRUTH, Site
from benchmarks.rig import BROKE, HEALED, REPLAYED, STOPPED, Outcome, Recording, Rig, plain_browser, rig
from benchmarks.stand_in import solver
from benchmarks.timing import table
from tests.support import subjects
from tests.support.browser import SHOP

TIMEOUT_MS = 1200
VARIANTS = ("with `expect`", "without")


@dataclass(frozen=True)
class Trial:
    app: str
    change: Change
    goal: str
    variant: str
    verdict: str
    reason: str
    right: bool
    """The app ended as it does when it is unchanged."""
    strays: Sequence[tuple[str, str]]
    """Inputs that went to another element, or came more often, than in the recording."""

    @property
    def label(self) -> str:
        return "FALSE PASS" if self.verdict == REPLAYED and not self.right else self.verdict


def sites() -> list[Site]:
    return [
        Site(catalogue.load("shop"), SHOP, "shop.js"),
        Site(catalogue.load("todomvc"), subjects.todomvc_folder() / "examples/vanillajs", "js/app.js"),
    ]


def confirm_kinds(site: Site, changes: Sequence[Change]) -> None:
    """A change is breaking only if a plain script ends in another state with it, and harmless only if it does not."""
    with plain_browser() as browser:

        def reached(change: Change, name: str) -> object:
            goal = site.app.goals[name]
            timeout = TIMEOUT_MS * (1 if change.kind == "breaking" else 5)
            return end_state(browser, site.show(change, goal), goal, timeout)

        usual = {name: reached(Change(), name) for name in {name for change in changes for name in change.goals}}
        for change in changes:
            for name in change.goals:
                state = reached(change, name)
                if (state == usual[name]) != (change.kind in ("harmless", "reworded")):
                    raise RuntimeError(f'"{change.name}" is not {change.kind} for "{name}": {state}')


def trials(bench: Rig, site: Site, changes: Sequence[Change]) -> Iterator[Trial]:
    for name, goal in site.app.goals.items():
        concerned = [change for change in changes if name in change.goals]
        for variant, expect in zip(VARIANTS, (goal.expect, ()), strict=True) if concerned else ():
            model = solver([step for _, step in goal.steps], goal.cites)
            recording = bench.record(goal.text, expect, site.show(Change(), goal), model, lambda page: page.run(TRUTH))
            for change in concerned:
                outcome = recording.run(site.show(change, goal))
                if outcome.verdict == BROKE:
                    raise RuntimeError(f"{change.name}: {outcome.reason}")
                right = outcome.truth["state"] == recording.truth["state"]
                strays = _strays(outcome, recording)
                yield Trial(site.app.name, change, name, variant, outcome.verdict, outcome.reason, right, strays)


def _strays(outcome: Outcome, recording: Recording) -> list[tuple[str, str]]:
    received, intended = (Counter(map(tuple, one.truth["received"])) for one in (outcome, recording))
    return list(received - intended)


def by_change(done: Sequence[Trial]) -> str:
    def cell(own: list[Trial], variant: str) -> str:
        labels = Counter(trial.label for trial in own if trial.variant == variant)
        return ", ".join(f"{label} ({count})" if len(labels) > 1 else label for label, count in labels.items())

    rows = [
        (own[0].change.kind, own[0].app, own[0].change.name, *(cell(own, variant) for variant in VARIANTS))
        for own in _grouped(done)
    ]
    rows.sort(key=lambda row: catalogue.KINDS.index(row[0]))
    return table(("Kind", "App", "Change", "With `expect`", "Without"), rows)


def summary(done: Sequence[Trial]) -> str:
    rows = []
    for kind in catalogue.KINDS:
        for variant in VARIANTS:
            own = [trial for trial in done if (trial.change.kind, trial.variant) == (kind, variant)]
            labels = Counter(trial.label for trial in own)
            counts = (labels[label] for label in (REPLAYED, HEALED, STOPPED, "FALSE PASS"))
            rows.append((kind, variant, len(_grouped(own)), len(own), *counts, sum(bool(one.strays) for one in own)))
    header = (
        "Kind",
        "Goal",
        "Changes",
        "Runs",
        "Replayed",
        "Labelled healed",
        "Stopped",
        "False pass",
        "Wrong element",
    )
    harmless = _grouped([trial for trial in done if trial.change.kind == "harmless"])
    clean = sum(all(trial.label == REPLAYED for trial in own) for own in harmless)
    share = f"{clean} of {len(harmless)} harmless changes ({clean / max(1, len(harmless)):.0%})"
    return f"{table(header, rows)}\n\n{share} replay with no model on every goal, with and without `expect`."


def _grouped(done: Sequence[Trial]) -> list[list[Trial]]:
    groups: dict[tuple[str, str], list[Trial]] = {}
    for trial in done:
        groups.setdefault((trial.app, trial.change.name), []).append(trial)
    return list(groups.values())


def main(picked: Sequence[str]) -> None:
    done: list[Trial] = []
    for site in sites():
        changes = [
            change
            for change in site.app.changes
            if not picked or any(text in f"{change.kind} {site.app.name} {change.name}" for text in picked)
        ]
        with site.serving():
            confirm_kinds(site, changes)
            with rig(TIMEOUT_MS) as bench:
                done += trials(bench, site, changes)
    print(f"{by_change(done)}\n\n{summary(done)}")
    for trial in done:
        if trial.strays or (picked and trial.reason):
            print(f"\n- {trial.change.name} ({trial.goal}, {trial.variant}): {trial.reason} {trial.strays or ''}")


if __name__ == "__main__":
    main(sys.argv[1:])
