"""Replays routes on changed apps, with a model that always claims success: `python -m benchmarks.mutations [TEXT]`.

Each goal is recorded on the unchanged app, once with an `expect` and once without. The truth is the app's own: what it
stored and shows, and which element received each input. TEXT picks changes by name, app or kind, and prints the
reasons: `claims` is the app with a real server.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.mutants import catalogue
from benchmarks.mutants.catalogue import Change
from benchmarks.mutants.reference import Reached
from benchmarks.mutants.served_site import ServedSite
from benchmarks.mutants.site import Site
from benchmarks.rig import BROKE, HEALED, REPLAYED, STOPPED, Outcome, Recording, Rig, plain_browser, rig
from benchmarks.stand_in import solver
from benchmarks.timing import table
from tests.support import subjects
from tests.support.browser import SHOP

TIMEOUT_MS = 1200
VARIANTS = ("with `expect`", "without")
CLAIMS = Path(__file__).parent / "mutants/claims"
HEALED_ALONE, FALSE_PASS = "healed with no model", "FALSE PASS"


@dataclass(frozen=True)
class Trial:
    app: str
    change: Change
    goal: str
    variant: str
    verdict: str
    reason: str
    asked_model: bool
    right: bool
    """The app ended as it does when it is unchanged."""
    strays: Sequence[tuple[str, str]]
    """Inputs that went to another element, or came more often, than in the recording."""

    @property
    def label(self) -> str:
        """A heal exits 0 too, so it is a false pass where the app is broken."""
        if self.verdict != STOPPED and (self.change.breaks or not self.right):
            return FALSE_PASS
        return HEALED_ALONE if self.verdict == HEALED and not self.asked_model else self.verdict


def sites() -> list[Site | ServedSite]:
    return [
        Site(catalogue.load("shop"), SHOP, "shop.js"),
        Site(catalogue.load("todomvc"), subjects.todomvc_folder() / "examples/vanillajs", "js/app.js"),
        ServedSite(catalogue.load("claims"), CLAIMS),
    ]


def confirm_kinds(site: Site | ServedSite, changes: Sequence[Change]) -> None:
    """A change is breaking only if a plain script ends in another state with it, and harmless only if it does not."""
    with plain_browser() as browser:

        def reached(change: Change, name: str) -> Reached:
            timeout = TIMEOUT_MS * (1 if change.kind == "breaking" else 5)
            return site.reached(browser, change, site.app.goals[name], timeout)

        usual = {name: reached(Change(), name) for name in {name for change in changes for name in change.goals}}
        for change in changes:
            for name in change.goals:
                end = reached(change, name)
                broken, shows = end.state != usual[name].state, end.signs != usual[name].signs
                if broken != change.breaks or (broken and end.signs and shows != (change.kind == "breaking")):
                    raise RuntimeError(f'"{change.name}" is not {change.kind} for "{name}": {end}')


def trials(bench: Rig, site: Site | ServedSite, changes: Sequence[Change]) -> Iterator[Trial]:
    for name, goal in site.app.goals.items():
        model = solver([step for _, step in goal.steps], goal.cites)
        for variant, expect in zip(VARIANTS, (goal.expect, ()), strict=True):
            recordings: dict[str, Recording] = {}
            for change in (change for change in changes if name in change.goals):
                if (start := str(change.before)) not in recordings:
                    url = site.show(Change(**change.before), goal)
                    retries = isinstance(site, ServedSite)
                    recordings[start] = bench.record(goal.text, expect, url, model, site.truth, retries=retries)
                recording = recordings[start]
                outcome = recording.run(site.show(change, goal))
                if outcome.verdict == BROKE:
                    raise RuntimeError(f"{change.name}: {outcome.reason}")
                right = outcome.truth["state"] == recording.truth["state"]
                said = outcome.verdict, outcome.reason, outcome.asked_model
                yield Trial(site.app.name, change, name, variant, *said, right, _strays(outcome, recording))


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
    labels, rows = (REPLAYED, HEALED_ALONE, HEALED, STOPPED, FALSE_PASS), []
    for kind in catalogue.KINDS:
        for variant in VARIANTS:
            if own := [trial for trial in done if (trial.change.kind, trial.variant) == (kind, variant)]:
                counts = (sum(trial.label == label for trial in own) for label in labels)
                strays = sum(bool(trial.strays) for trial in own)
                rows.append((kind, variant, len(_grouped(own)), len(own), *counts, strays))
    outcomes = "Replayed", "Healed with no model", "Healed by the model", "Stopped", "False pass", "Wrong element"
    breaking, harmless = (
        _grouped([trial for trial in done if trial.change.kind == kind]) for kind in ("breaking", "harmless")
    )
    missed = sum(any(trial.label == FALSE_PASS for trial in own) for own in breaking)
    clean = sum(all(trial.label in (REPLAYED, HEALED_ALONE) for trial in own) for own in harmless)
    return (
        f"{table(('Kind', 'Goal', 'Changes', 'Runs', *outcomes), rows)}\n\n"
        f"{missed} of {len(breaking)} breaking changes exit 0, with or without `expect`.\n"
        f"{clean} of {len(harmless)} harmless changes ({clean / max(1, len(harmless)):.0%}) "
        "replay with no model on every goal, with and without `expect`."
    )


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
        if changes:
            with site.serving():
                confirm_kinds(site, changes)
                with rig(TIMEOUT_MS) as bench:
                    done += trials(bench, site, changes)
    print(by_change(done))
    for title, served in (("Apps that keep their data in the browser", False), ("The app with a server", True)):
        if own := [trial for trial in done if (trial.app == CLAIMS.name) == served]:
            print(f"\n{title}:\n\n{summary(own)}")
    for trial in done:
        if trial.strays or (picked and trial.reason):
            print(f"\n- {trial.change.name} ({trial.goal}, {trial.variant}): {trial.reason} {trial.strays or ''}")


if __name__ == "__main__":
    main(sys.argv[1:])
