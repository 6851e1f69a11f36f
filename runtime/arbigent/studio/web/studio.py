"""What the page can ask for. Each method that is marked is one address, and its parameters are the request's JSON."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from arbigent.core.clock import Clock
from arbigent.core.errors import ArbigentError, UsageError
from arbigent.drivers.registry import list_devices
from arbigent.engine.loading import Project
from arbigent.engine.options import RunOptions
from arbigent.engine.preparation import Preparation
from arbigent.engine.selection import select_scenarios
from arbigent.replay.names import nodes_of
from arbigent.replay.paths import file_name
from arbigent.reports import wording
from arbigent.studio.editing import changes as editing
from arbigent.studio.editing.backup import Backup
from arbigent.studio.editing.loans import Loan
from arbigent.studio.editing.offers import offers
from arbigent.studio.editing.workspace import Workspace
from arbigent.studio.running import manual_input
from arbigent.studio.running.bench import Bench, Terms
from arbigent.studio.running.cases import owners_of_cases
from arbigent.studio.running.frames import Frame
from arbigent.studio.running.history import SUBFOLDER, signatures
from arbigent.studio.running.inbox import Waiting
from arbigent.studio.running.jobs import Job
from arbigent.studio.running.review import Review, Snapshot
from arbigent.studio.web import gestures, retakes
from arbigent.studio.web.choices import Choices, chosen, next_password
from arbigent.studio.web.generating import Generation
from arbigent.studio.web.keys import Keys
from arbigent.studio.web.live_view import live_view, review_view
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
        self.workspace = Workspace(file, options.routes_dir)
        self.bench = Bench(options, for_a_person=True)
        self.keys = Keys(options.model.api_key)
        self._backup = Backup(options.results_folder / SUBFOLDER / "unsaved", file, self.workspace.drafts)
        self._review = Review(self.bench, self.workspace.drafts.recordings, self.workspace.name)
        self._loan: Loan | None = None
        self._take = retakes.Take("", None)
        self._signatures: tuple[object, dict[str, str]] = (None, {})
        self._lock = threading.RLock()

    def close(self) -> Path | None:
        """Returns the folder in which unsaved changes were kept, if there were any."""
        self.bench.close()
        with self._lock:
            self._backup.update()
            return self._backup.folder if self.workspace.drafts.has_unsaved else None

    @call
    def project(self) -> View:
        with self._lock:
            self.workspace.refresh()
            left = self._backup.offered
            left_over = left and {"files": sorted(left.texts), "recordings": len(left.recordings)}
            return project_view(self.workspace, self.bench.options) | {"left_over": left_over}

    @call
    def change(self, revision: int, changes: list[editing.Change]) -> View:
        with self._lock:
            self.workspace.drafts.refresh()
            if revision != self.workspace.drafts.revision:
                raise OutOfDate("the project was changed elsewhere, so your last edit was not made")
            editing.apply(self.workspace, changes)
            return self._edited()

    @call
    def undo(self) -> View:
        return self._edited(self.workspace.drafts.undo)

    @call
    def redo(self) -> View:
        return self._edited(self.workspace.drafts.redo)

    @call
    def save(self) -> View:
        with self._lock:
            if (
                self._loan
                and self._loan.is_open
                and self._loan.is_in_place
                and self.workspace.drafts.recordings.unsaved
            ):
                raise UsageError("saving would move routes that are in use", hint="wait for the run, or stop it")
            return self._edited(self.workspace.drafts.save)

    @call
    def restore(self, wanted: bool) -> View:
        """The unsaved changes of an earlier launch."""
        return self._edited(self._backup.restore if wanted else self._backup.decline)

    @call
    def keep_route(self, node: str) -> View:
        """Gives a reworded goal or statement the route that it is offered."""
        with self._lock:
            project = self._project()
            scenario = project.plan.nodes[node].scenario if node in project.plan.nodes else ""
            files = self.workspace.drafts.recordings.files(file_name(scenario))
            platform = Preparation(project.plan, project.folder, (), self.bench.options).platform
            if not (offer := offers(nodes_of(project.plan, scenario), files, platform).get(node)):
                raise UsageError("that route is no longer there to keep")
            return self._edited(lambda: self.workspace.record(offer.changes))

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
                self._edited(lambda: editing.apply(self.workspace, added))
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
            question = bench.question
            moves = len(self._take.towards(question.node.id)) if question else 0
            return (
                heading
                | live_view(bench, scenario, self._edited_since(), owners_of_cases(plan))
                | {"moves_to_undo": moves}
            )

    @call
    def run(self, scenarios: list[str] | Literal["all", "failed"]) -> int:
        def start(project: Project, terms: Terms) -> Job:
            if scenarios != "failed":
                return self.bench.run(
                    project, select_scenarios(project.plan) if scenarios == "all" else scenarios, terms
                )
            results = ((name, self.bench.history.latest.get(name)) for name in project.plan.scenarios)
            failed = [name for name, one in results if one and one.result and wording.went_wrong(one.result.status)]
            return self.bench.run(project, failed, terms)

        return self._start(start, in_place=True)

    @call
    def open(self) -> int:
        with self._lock:
            plan = self.workspace.standing.plan or self.workspace.last_plan
            return self.bench.open(Project(plan, self.workspace.folder) if plan else self._project()).number

    @call
    def run_up_to(self, scenario: str, node: str) -> int:
        return self._start(lambda project, terms: self.bench.run_up_to(project, scenario, node, terms), in_place=True)

    @call
    def run_alone(self, scenario: str, node: str) -> int:
        return self._start(lambda project, terms: self.bench.run_alone(project, scenario, node, terms), in_place=True)

    @call
    def demonstrate(self, scenario: str, node: str | None = None) -> int:
        def start(project: Project, terms: Terms) -> Job:
            waiting = self._review.routes(project.plan)
            repairs = {one.route.place: one.proposed.new for one in waiting if one.proposed.demonstrated}
            return self.bench.teach(project, scenario, node, replace(terms, repairs=repairs))

        number = self._start(start)
        self._take = retakes.Take(scenario, node)
        return number

    @call
    def retake(self, keep: int) -> int:
        """Starts the present goal over, as it is written now, and makes the first of its moves again."""
        if (question := self.bench.question) is None:
            raise UsageError("the demonstration has moved on", hint="try again")
        self._project()
        moves, options = self._take.towards(question.node.id), self.bench.options
        retakes.end(self.bench)
        # A password that was mistyped must not stay the secret's value.
        mistaken = {move.secret for move in moves[keep:]}
        variables = {name: value for name, value in options.variables.items() if name not in mistaken}
        self.bench.options = replace(options, variables=variables)
        number = self.demonstrate(self._take.scenario, self._take.node)
        retakes.repeat(self.bench, self._take, moves[:keep])
        self.bench.pulse.beat()
        return number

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
        frame = self.frame(gesture.frame)
        answered = gestures.perform(self.bench, frame, gesture, secret)
        if question and question.kind == "move" and gesture.action != "goal_achieved":
            self._take.moves.append(retakes.Move(question.node.id, frame, gesture, secret))
            self.bench.pulse.beat()
        return answered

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
        with self._lock:
            plan = self.workspace.standing.sketch or self.workspace.last_plan
            return review_view(self.bench, self._review.routes(plan) if plan else [], self._review.snapshots())

    @call
    def accept_routes(self, places: list[str]) -> int:
        """Of those for several platforms it takes the first one's, as there is one device."""

        def start(project: Project, terms: Terms) -> Job:
            chosen, others = self._waiting(project, places)
            owners = {link.id for one in chosen for link in project.plan.chain(one.route.node.scenario)}
            for one in chosen:
                self._review.take_over(one)
            return self.bench.accept(
                project, chosen, [one for one in others if one.route.node.scenario in owners], terms
            )

        return self._start(start)

    @call
    def dismiss_route(self, place: str) -> None:
        with self._lock:
            self._review.dismiss(self._waiting(self._project(), [place])[0][0])

    @call
    def accept_snapshot(self, place: str) -> None:
        with self._lock:
            found = self._snapshot(place)
            if "expected" in found.pictures:
                self._edited(lambda: self.workspace.record({found.key: found.pictures["actual"].read_bytes()}))
            self._review.note_approved(found)

    @call
    def reject_snapshot(self, place: str) -> None:
        """A first picture, which the run that took it has stored already."""
        with self._lock:
            if "expected" in (found := self._snapshot(place)).pictures:
                raise UsageError("only a first picture can be rejected")
            self._edited(lambda: self.workspace.record({found.key: None}))

    def frame(self, number: int) -> Frame:
        assert self.bench.device.frames is not None
        return self.bench.device.frames.frame(number)

    def _add_secret(self, name: str, variable: str, value: str) -> None:
        """The project gets the environment variable's name, and this launch the value."""
        self.bench.options = replace(self.bench.options, variables={**self.bench.options.variables, name: value})
        declared = editing.Set(self.workspace.name, ["settings", "secrets", name], variable, before=["scenarios"])
        self._edited(lambda: editing.apply(self.workspace, [declared]))

    def _start(self, start: Callable[[Project, Terms], Job], *, in_place: bool = False) -> int:
        """A job that uses the unsaved recordings, and adds to them."""

        def ended(job: Job) -> None:
            with self._lock:
                if loan.close():
                    job.notes[:] = [note.replace("Saved ", "Recorded ", 1) for note in job.notes]
                    job.notes.append("What was recorded is part of your unsaved changes.")
                    self._backup.update()
                if job.kind != "accept" and self._review.collect(job, project.plan, loan.lent) and job.kind == "teach":
                    job.notes.append("The new route waits under Review.")

        with self._lock:
            self.bench.require_idle()
            project = self._project()
            loan = self._loan = Loan(self.workspace, self.bench.options, self._lock, in_place=in_place)
            try:
                return start(project, Terms(loan.options, ended)).number
            except BaseException:
                loan.close()
                raise

    def _waiting(self, project: Project, places: list[str]) -> tuple[list[Waiting], list[Waiting]]:
        """Those at these places, and the others of their platform."""
        waiting = self._review.routes(project.plan)
        if not (first := next((one for one in waiting if one.route.place in places), None)):
            raise UsageError("that proposal is no longer waiting for review")
        waiting = [one for one in waiting if one.route.platform == first.route.platform]
        chosen = [one for one in waiting if one.route.place in places]
        return chosen, [one for one in waiting if one.route.place not in places]

    def _snapshot(self, place: str) -> Snapshot:
        if found := next((one for one in self._review.snapshots() if one.place == place), None):
            return found
        raise UsageError("that picture is no longer waiting for review")

    def _project(self) -> Project:
        with self._lock:
            return self.workspace.project()

    def _edited(self, edit: Callable[[], None] = lambda: None) -> View:
        with self._lock:
            edit()
            # The edit is made, and a results folder that cannot be written must not keep it from being saved.
            with suppress(OSError):
                self._backup.update()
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
