"""What the latest results ask a person to look at: healed routes and changed snapshots."""

from dataclasses import dataclass, replace
from pathlib import Path

from arbigent.assertions.snapshots import SNAPSHOTS
from arbigent.core.files import write_atomically
from arbigent.engine.loading import Project
from arbigent.engine.proposals import Proposal, find_proposals
from arbigent.replay.paths import snapshots_folder
from arbigent.replay.store import PROPOSALS
from arbigent.studio.running.bench import Bench
from arbigent.studio.running.jobs import Outcome

_ACTUAL = ".actual.png"


@dataclass(frozen=True, slots=True)
class Heal:
    proposal: Proposal
    why: tuple[str, ...]

    def dismiss(self) -> None:
        self.proposal.proposed.with_name(f"{self.proposal.proposed.name}.yaml").unlink(missing_ok=True)


@dataclass(frozen=True, slots=True)
class ChangedSnapshot:
    place: str
    scenario: str
    title: str
    found: str
    approved: Path
    pictures: dict[str, Path]
    """By kind: expected, actual and, where the sizes agree, diff."""

    def accept(self) -> None:
        write_atomically(self.approved, self.pictures["actual"].read_bytes())


def heals(bench: Bench, project: Project) -> list[Heal]:
    """An attempt that failed after its heal proves nothing. A broken proof fails its step with a proposal."""
    found: dict[str, Heal] = {}
    by_folder: dict[Path, dict[str, Proposal]] = {}
    for outcome in _outcomes(bench):
        attempt = outcome.attempts[-1]
        for step in (step for step in attempt.steps if step.problem or not attempt.problem):
            for path in (item.path for item in step.attachments if item.kind == "route-diff"):
                if outcome.folder not in by_folder:
                    options = replace(bench.options, results_folder=outcome.folder, platform=None)
                    by_folder[outcome.folder] = {one.place: one for one in find_proposals(project, options)}
                place = path.removeprefix(f"{PROPOSALS}/").removesuffix(".diff")
                if proposal := by_folder[outcome.folder].get(place):
                    found.setdefault(place, Heal(proposal, (step.problem.message,) if step.problem else step.notes[:1]))
    return list(found.values())


def changed_snapshots(bench: Bench, project: Project) -> list[ChangedSnapshot]:
    found: dict[str, ChangedSnapshot] = {}
    folder = snapshots_folder(project.plan, project.folder)
    for outcome in _outcomes(bench):
        for step in outcome.attempts[-1].steps:
            paths = {one.kind[9:]: one.path for one in step.attachments if one.kind.startswith("snapshot-")}
            if not (step.problem and {"expected", "actual"} <= paths.keys()):
                continue
            place = paths["actual"].removeprefix(f"{SNAPSHOTS}/").removesuffix(_ACTUAL)
            pictures = {kind: outcome.folder / path for kind, path in paths.items()}
            approved = folder / f"{place}.png"
            # Results may have come from elsewhere, and may name any path.
            is_ours = _lies_in(folder, approved) and _lies_in(outcome.folder, pictures["actual"])
            if is_ours and approved.read_bytes() != pictures["actual"].read_bytes():
                changed = ChangedSnapshot(place, step.scenario, step.title, step.problem.found, approved, pictures)
                found.setdefault(place, changed)
    return list(found.values())


def _lies_in(folder: Path, file: Path) -> bool:
    return file.is_file() and file.resolve().is_relative_to(folder.resolve())


def _outcomes(bench: Bench) -> list[Outcome]:
    """The newest first."""
    job = bench.job
    partial = list(job.outcomes.values()) if job and job.finished and job.kind != "accept" else []
    ran = [outcome for outcome in (*partial, *list(bench.history.latest.values())) if outcome.attempts]
    return sorted(ran, key=lambda outcome: -outcome.attempts[-1].started)
