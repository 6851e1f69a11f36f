"""What the page can ask for. Each method that is marked is one address, and its parameters are the request's JSON."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from arbigent.core.clock import Clock
from arbigent.core.errors import ArbigentError, UsageError
from arbigent.core.files import write_atomically
from arbigent.drivers.registry import list_devices
from arbigent.engine.loading import Project
from arbigent.engine.options import RunOptions
from arbigent.engine.selection import select_scenarios
from arbigent.reports import wording
from arbigent.studio.editing import changes as editing
from arbigent.studio.editing.renames import Renames
from arbigent.studio.editing.workspace import Workspace
from arbigent.studio.running import manual_input, review
from arbigent.studio.running.bench import Bench
from arbigent.studio.running.frames import Frame
from arbigent.studio.running.history import SUBFOLDER, signatures
from arbigent.studio.running.jobs import Job
from arbigent.studio.web import gestures
from arbigent.studio.web.choices import Choices, chosen, next_password
from arbigent.studio.web.generating import Generation
from arbigent.studio.web.keys import Keys
from arbigent.studio.web.live_view import address, live_view
from arbigent.studio.web.project_view import project_view
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.plan.graph import mermaid

F = TypeVar("F", bound=Callable[..., Any])
View = dict[str, Any]

CALLS: dict[str, Callable[..., Any]] = {}
_POLL_S = 1


class OutOfDate(UsageError):
    """The page has not seen the latest change, so its paths may mean other values."""


def call(method: F) -> F:
    CALLS[method.__name__] = method
    return method


class Studio:
    def __init__(self, file: Path, options: RunOptions) -> None:
        self.workspace = Workspace(file)
        self.bench = Bench(options, for_a_person=True)
        self.keys = Keys(options.model.api_key)
        self._renames = Renames(self.workspace.folder, options.routes_dir)
        self._signatures: tuple[object, dict[str, str]] = (None, {})
        self._lock = threading.RLock()

    def close(self) -> Path | None:
        """Returns the folder in which unsaved changes were kept, if there were any."""
        with closing(self.bench), self._lock:
            drafts, folder = self.workspace.drafts, self.bench.history.root / SUBFOLDER / "unsaved"
            unsaved = {path: text for path, text in drafts.unsaved.items() if text is not None}
            for path, text in unsaved.items():
                write_atomically(folder / path, text)
            self.discard()
        return folder if unsaved else None

    @call
    def project(self) -> View:
        with self._lock:
            self.workspace.refresh()
            if plan := self.workspace.standing.plan:
                (self._renames.follow if self.workspace.drafts.unsaved else self._renames.settle)(plan)
            return project_view(self.workspace, self.bench.options)

    @call
    def change(self, revision: int, changes: list[editing.Change]) -> View:
        with self._lock:
            self.workspace.drafts.refresh()
            if revision != self.workspace.drafts.revision:
                raise OutOfDate("the project was changed elsewhere, so your last edit was not made")
            editing.apply(self.workspace, changes)
            for one in changes:
                if isinstance(one, editing.Rename) and one.path[0] == "scenarios" and one.old:
                    self._renames.note(one.old, one.new)
            return self._edited()

    @call
    def undo(self) -> View:
        return self._edited(self.workspace.drafts.undo)

    @call
    def redo(self) -> View:
        return self._edited(self.workspace.drafts.redo)

    @call
    def save(self) -> View:
        return self._edited(self.workspace.drafts.save)

    @call
    def discard(self) -> View:
        return self._edited(self.workspace.drafts.discard)

    @call
    def choose(self, choices: Choices) -> View:
        self.keys.add(choices.key)
        self.bench.options = chosen(self.bench.options, choices)
        return self.project()

    @call
    def devices(self, platform: Platform) -> object:
        return list_devices(platform, Clock())

    @call
    def graph(self) -> str:
        return mermaid(self._project().plan)

    @call
    def generate(self, cases: str) -> int:
        with self._lock:
            generation = Generation(self.workspace, self.bench, cases)

        def work(job: Job) -> None:
            generated = generation.run(Clock(job.cancel))
            added = [editing.Insert(self.workspace.name, ["scenarios"], one) for one in generated.scenarios]
            with self._lock:
                editing.apply(self.workspace, added)
            job.scenarios = tuple(one["id"] for one in generated.scenarios)
            count, spent = wording.counted(len(added), "scenario"), wording.spending(generated.usage)
            job.notes += [f"Added {count} ({spent}). Read them before you save.", *generated.warnings]

        return self.bench.start(Job("generate"), work).number

    @call
    def live(self, since: int = -1, scenario: str = "", watching: bool = False) -> View:
        """Waits a moment for something to change since the answer that had that `pulse`."""
        bench = self.bench
        is_quiet = not bench.pulse.wait_for(lambda: bench.pulse.count != since, _POLL_S)
        if is_quiet and watching:
            self._look_again()
        with self._lock:
            self.workspace.refresh(thoroughly=is_quiet or since < 0)
            plan, revision = self.workspace.standing.plan or self.workspace.last_plan, self.workspace.drafts.revision
            if plan and not (bench.job and not bench.job.finished) and bench.history.catch_up(plan):
                bench.pulse.beat()
            heading = {"pulse": bench.pulse.count, "revision": revision}
            if heading["pulse"] == since:
                return heading
            return heading | live_view(bench, scenario, self._edited_since())

    @call
    def run(self, scenarios: list[str] | Literal["all", "failed"]) -> int:
        project = self._project()
        if scenarios == "failed":
            results = ((name, self.bench.history.latest.get(name)) for name in project.plan.scenarios)
            scenarios = [name for name, one in results if one and one.result and wording.went_wrong(one.result.status)]
        return self.bench.run(project, select_scenarios(project.plan) if scenarios == "all" else scenarios).number

    @call
    def open(self) -> int:
        with self._lock:
            plan = self.workspace.standing.plan or self.workspace.last_plan
            return self.bench.open(Project(plan, self.workspace.folder) if plan else self._project()).number

    @call
    def run_up_to(self, scenario: str, node: str) -> int:
        return self.bench.run_up_to(self._project(), scenario, node).number

    @call
    def run_alone(self, scenario: str, node: str) -> int:
        return self.bench.run_alone(self._project(), scenario, node).number

    @call
    def demonstrate(self, scenario: str, node: str | None = None) -> int:
        return self.bench.teach(self._project(), scenario, node).number

    @call
    def stop(self) -> None:
        self.bench.stop()

    @call
    def close_device(self) -> None:
        self.bench.close_device()

    @call
    def act(self, gesture: gestures.Gesture) -> int | None:
        question, secret = self.bench.question, None
        if question and gesture.password_as == "secret":
            secret, variable = next_password(question.session.values, question.session.variables.settings)
            self._add_secret(secret, variable, str(gesture.arguments.get("text", "")))
        return gestures.perform(self.bench, self.frame(gesture.frame), gesture, secret)

    @call
    def judge(self, verdict: gestures.Verdict) -> None:
        gestures.give_verdict(self.bench, self.frame(verdict.frame), verdict)

    @call
    def point(self, frame: int, element: int) -> manual_input.Pointed:
        shown = self.frame(frame)
        return manual_input.point_at(self.bench.device, gestures.element_of(shown, element), shown.screen)

    @call
    def check(self, frame: int, check: str) -> tuple[bool, str]:
        return manual_input.try_check(self.bench.device, check, self.frame(frame).screen)

    @call
    def reviews(self) -> View:
        if (plan := self.workspace.last_plan) is None:
            return {"heals": [], "snapshots": []}
        project, bench = Project(plan, self.workspace.folder), self.bench
        heals = [
            {"place": one.place, "scenario": one.node.scenario, "text": one.text, "diff": one.diff, "why": heal.why}
            for heal in review.heals(bench, project)
            for one in [heal.proposal]
        ]
        snapshots = [
            {
                "place": one.place,
                "scenario": one.scenario,
                "text": one.title,
                "found": one.found,
                "pictures": {kind: address(bench, file) for kind, file in one.pictures.items()},
            }
            for one in review.changed_snapshots(bench, project)
        ]
        return {"heals": heals, "snapshots": snapshots}

    @call
    def accept_routes(self, places: list[str]) -> int:
        project = self._project()
        return self.bench.accept(project, [heal.proposal for heal in self._heals(project, places)]).number

    @call
    def dismiss_route(self, place: str) -> None:
        self._heals(self._project(), [place])[0].dismiss()

    @call
    def accept_snapshot(self, place: str) -> None:
        changed = review.changed_snapshots(self.bench, self._project())
        if not (found := next((one for one in changed if one.place == place), None)):
            raise UsageError("that picture is no longer waiting for review")
        found.accept()

    def frame(self, number: int) -> Frame:
        assert self.bench.device.frames is not None
        return self.bench.device.frames.frame(number)

    def _add_secret(self, name: str, variable: str, value: str) -> None:
        """The project gets the environment variable's name, and this launch the value."""
        self.bench.options = replace(self.bench.options, variables={**self.bench.options.variables, name: value})
        declared = editing.Set(self.workspace.name, ["settings", "secrets", name], variable, before=["scenarios"])
        self._edited(lambda: editing.apply(self.workspace, [declared]))

    def _heals(self, project: Project, places: list[str]) -> list[review.Heal]:
        if found := [one for one in review.heals(self.bench, project) if one.proposal.place in places]:
            return found
        raise UsageError("that proposal is no longer waiting for review")

    def _project(self) -> Project:
        with self._lock:
            return self.workspace.project()

    def _edited(self, edit: Callable[[], None] = lambda: None) -> View:
        with self._lock:
            edit()
            view = self.project()
        self.bench.pulse.beat()
        return view

    def _edited_since(self) -> set[str]:
        """The scenarios whose result is that of an earlier text."""
        plan, latest = self.workspace.standing.plan, dict(self.bench.history.latest)
        if plan is None or not latest:
            return set()
        if self._signatures[0] is not plan:
            self._signatures = plan, signatures(plan)
        known = self._signatures[1]
        return {name for name, outcome in latest.items() if outcome.signature != known.get(name)}

    def _look_again(self) -> None:
        device = self.bench.device
        with suppress(ArbigentError), self.bench.device_access():
            if device.frames and device.driver:
                device.frames.take(device.driver, device.waiter().settled(_POLL_S))
