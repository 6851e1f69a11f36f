"""Gathers what the app does during one goal, and has `decide` rule on it after each action."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from urllib.parse import urlsplit

from arbigent.actions.base import Aim, Performed, UserAction
from arbigent.core.errors import StepFailure
from arbigent.core.evidence import HttpRequest
from arbigent.core.results import Problem
from arbigent.core.step_log import StepLog
from arbigent.replay.decide import Kind, Outcome, Recorded, decide, led_by, unseen
from arbigent.replay.effects import data_checks, row_names, twins
from arbigent.replay.route import Route, RouteAction, Write
from arbigent.replay.targets import StaleRoute
from arbigent.replay.writes import is_write_with
from arbigent.screen.describing import describe_matches
from arbigent.screen.heuristics import is_alarming, reads_as_error
from arbigent.screen.messages import (
    Messages,
    brings_new_content,
    is_recorded,
    left_its_page,
    mostly_stayed,
    open_dialogs,
    stands_out,
)
from arbigent.screen.model import Element, Screen
from arbigent.screen.observation import Observation
from arbigent.screen.requests import names_request
from arbigent.screen.rows import groups_around
from arbigent.screen.session import DeviceSession
from arbigent.screen.text import fold
from arbigent.screen.wording import Wording
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import Check, Selector
from arbigent_dsl.plan.nodes import GoalNode

_ANY_DIALOG = Selector(role="dialog")
_LATE_WRITE_S = 3


class Monitor:
    """Without a route, it watches a first recording. Each method raises where the app is plainly wrong."""

    def __init__(
        self, node: GoalNode, session: DeviceSession, log: StepLog, expected: Recorded, route: Route | None
    ) -> None:
        self.session = session
        self.start = session.waiter.settled()
        self.recorded = _recorded(route, expected, session) if route else expected
        self.messages: dict[str, bool] = {}
        """Those that the recording did not see, so far, and whether each looks like an error."""
        self._log = log
        self._route = route
        self._waiter = session.waiter
        self._news = Messages(self.start)
        self._subjects = [session.values[name] for name in node.goal.names if name in session.values]
        self._goal = Wording(goal=node.goal.render(session.values))
        self._writes: list[Write] = []
        self._before = self.start
        self._last: RouteAction | None = None
        self._glimpsed: dict[str, bool] = {}
        self._first_event = session.waiter.activity.mark()
        self._requests_before_action: int | None = None
        self._alarms: dict[str, bool] = {}
        self._hints: set[str] = set()
        session.waiter.activity.is_expected = self.recorded.tolerates

    def before_action(self, screen: Screen) -> None:
        """The app may have said something since the last action was confirmed. Before the first, that is no answer."""
        if self._last:
            self._listen(screen)
        self._news.absorb(screen)
        self._before, self._last, self._glimpsed = screen, None, {}
        if self._requests_before_action is None:
            self._requests_before_action = len(self._observed().requests)

    def excuse_popup(self, aim: Aim) -> None:
        """A pop-up that the route knows comes at any time, and may say anything."""
        around = [*groups_around(aim.element, aim.screen), *open_dialogs(aim.screen)] if aim.element else []
        own = [one for one in around if aim.element and one.holds(aim.element) and one.parent]
        for text in (part for group in own for part in aim.screen.within(group)):
            self.messages.pop(text.name, None)
            self._glimpsed.pop(text.name, None)
            self._news.excuse(text.name)

    def await_answers(self, action: RouteAction | None = None) -> None:
        """Until each write so far is answered. `action` has just been done."""
        if action:
            self._last = action
            row = tuple(row_names(action.target, self.session.values))
            after, self._requests_before_action = self._requests_before_action or 0, None
            self._note_typed(action.do)
            self._writes += [replace(write, row=row, after=after) for write in self._wanted(action.writes)]
        self._waiter.settled()
        self._waiter.wait_for_writes(self.recorded.is_write)
        self._raise_if(self._decide(), Kind.FAIL)

    def after_solvers_action(self, action: UserAction) -> None:
        self._note_typed(action)

        def is_write(request: HttpRequest) -> bool:
            return self.recorded.is_write(request) or is_write_with(request, self._subjects)

        self._waiter.wait_for_writes(is_write)
        origins = {one.origin for one in self._observed().requests if is_write(one) and not one.own_site}
        self.recorded = replace(self.recorded, other_origins={*self.recorded.other_origins, *origins})
        self._raise_if(decide(replace(self.recorded, writes=()), self._observed()), Kind.FAIL)
        self._note_alarms()

    def app_refused(self) -> bool:
        """Whether anything but the solver may be to blame that a goal was not reached."""
        self._note_alarms()
        self.messages |= self._alarms
        since = Observation(events=self._waiter.activity.since(self._first_event))
        refused = any(one.went_wrong and one.is_write and not self.recorded.tolerates(one) for one in since.requests)
        return bool(self._alarms) or refused or decide(replace(self.recorded, exceptions=()), since).fails

    def _note_alarms(self) -> None:
        screen = self._waiter.settled()
        said = Observation(screen, messages=list(filter(is_alarming, self._news.peek(screen))))
        self._alarms |= dict.fromkeys(decide(Recorded(tolerated=self.recorded.tolerated), said).messages, True)

    def _wanted(self, writes: Sequence[Write]) -> list[Write]:
        """A value that an earlier step typed is required only if it was typed this time too."""
        typed = {*self._waiter.typed, *self._subjects}
        return [
            replace(write, carries=tuple(text for text in write.carries if text.render({}) in typed))
            for write in self.session.bind(tuple(writes))
        ]

    def glance(self, screen: Screen) -> None:
        """During a wait, which need not go on once the app has failed. A toast may go before the wait ends."""
        outcome = self._decide(screen)
        self._glimpsed |= dict.fromkeys(outcome.messages, outcome.alarming)
        if outcome.kind is Kind.FAIL and not any(request.unanswered for request in self._observed().requests):
            raise outcome.failure()

    def await_recorded_writes(self, *, patiently: bool) -> None:
        """One that is late may come after a later action, so only the route's end waits long for it."""
        if self._writes:
            timeout = None if patiently else min(_LATE_WRITE_S, self._waiter.timeout)
            self._waiter.until(lambda _: self._decide().kind is not Kind.WRITE_MISSING, timeout)
            self.await_answers()

    def data_of(self, action: RouteAction) -> list[Check]:
        return data_checks(self.session.bind(action.effects), self.session.bind(action.target), self._subjects)

    def after_action(self, action: RouteAction, doubt: StepFailure | None = None) -> None:
        """`doubt` says that its effects did not all come."""
        self._last = action
        if self._decide(self._waiter.settled()).messages:
            # "Loading…" is no answer yet.
            self._waiter.wait_for_reads()
            self._waiter.after_reaction()
        screen = self._waiter.settled()
        self._listen(screen)
        if doubt:
            self.messages |= self._glimpsed
            self.require_no_new_dialog(screen)
            outcome = self._decide(screen)
            self._raise_if(outcome, Kind.FAIL)
            if screen.gist == self._before.gist and not self.messages:
                return
            self._raise_if(outcome, Kind.WRITE_MISSING)
        doubled = [] if action.adds_twins else twins(self.session.bind(action.writes), self._before, screen)
        if self.data_of(action) or doubled:
            observed = replace(self._observed(screen), twins=doubled)
            outcome = decide(replace(self.recorded, writes=(), data=self.data_of(action)), observed)
            if outcome.kind is Kind.FAIL and outcome.problem:
                cause = self._decide(screen)
                raise (
                    cause
                    if cause.fails
                    else replace(outcome, problem=replace(outcome.problem, position=action.position))
                ).failure()

    def require_no_new_dialog(self, screen: Screen) -> None:
        """A question that the app now asks first hides the result, and is no fault."""
        old = {one.name or one.text for one in open_dialogs(self.start)}
        new = [one for one in open_dialogs(screen) if (one.name or one.text) not in old]
        if new and not (self._route and _ANY_DIALOG in self._route.tolerated):
            raise StaleRoute("a new dialog is in the way", found=describe_matches(new, screen))

    def at_obstacle(self, stale: StaleRoute) -> Outcome:
        screen = self._waiter.settled()
        self._listen(screen)
        self.messages |= self._glimpsed
        obstacle = Problem(stale.message, stale.expected, stale.found, stale.hint, stale.position)
        # Behind a dialog, the last action's writes may only be waiting for an answer.
        waiting = len(self._last.writes) if self._last and open_dialogs(screen) else 0
        recorded = replace(self.recorded, writes=self._writes[: len(self._writes) - waiting])
        return decide(recorded, replace(self._observed(screen), obstacle=obstacle))

    def at_end(self, proof: Sequence[Check], writes: Sequence[Write] | None = None) -> Outcome:
        """`proof` has its variables filled in. `writes` take the place of those of the actions that were done."""
        self._writes = self._writes if writes is None else self._wanted(writes)
        self.await_recorded_writes(patiently=True)
        screen = self._waiter.settled()
        self._listen(screen)
        self._forget_hints(screen)
        return decide(replace(self.recorded, writes=self._writes, proof=proof), self._observed(screen))

    def at_end_of_heal(self, last: RouteAction | None, proof: Sequence[Check]) -> Outcome:
        """The solver must have caused the recorded writes, and shown the data. It may choose its own free text."""
        assert self._route is not None
        typed = {fold(subject) for subject in self._subjects}
        writes = [
            replace(write, carries=tuple(text for text in write.carries if self._is_given(text.render({}), typed)))
            for write in self.session.bind(self._route.writes)
        ]
        self._last = None
        data = self.data_of(last) if last else []
        self._waiter.until(lambda screen: self._waiter.holds(data, screen))
        self._writes = writes
        self.await_recorded_writes(patiently=True)
        self._forget_hints(self._waiter.settled())
        recorded = replace(self.recorded, writes=writes, proof=proof, data=data)
        return decide(recorded, self._observed(self._waiter.settled()))

    def _is_given(self, value: str, typed: set[str]) -> bool:
        return fold(value) in typed or self._goal.asked_for(value)

    def hear_solver(self, performed: Sequence[Performed], proof: Sequence[Check]) -> Outcome | None:
        """What to ask the judge about the screens that a solver's actions brought up, if anything."""
        usual = [*self.messages, *(self.recorded.messages or ())]
        knows_what_is_usual = self._route is not None and self._route.has_evidence
        screens = [screen for one in performed for screen in (one.before, one.after)]
        asked: list[Outcome] = []
        for before, screen in pairwise([*screens, self._waiter.settled()] if screens else []):
            said = [text for text in self._news.peek(screen) if not is_recorded(text, usual)]
            all_count = knows_what_is_usual and not brings_new_content(before, screen, {text.name for text in said})
            recorded = replace(self.recorded, writes=(), messages=() if all_count else None, effects=proof)
            asked.append(decide(recorded, Observation(screen, messages=said)))
            self._log.warn(*asked[-1].warnings)
            self._news.absorb(screen)
        messages = tuple(dict.fromkeys(message for outcome in asked for message in outcome.messages))
        return next((replace(one, messages=messages) for one in asked if one.messages), None)

    def unexplained(self, said: Sequence[Element], action: RouteAction, screen: Screen) -> list[Element]:
        effects = self.session.bind((*action.effects, *(self._route.proof if self._route else ())))
        recorded = replace(self.recorded, writes=(), messages=(), effects=effects)
        names = decide(recorded, Observation(screen, messages=said)).messages
        return [text for text in said if text.name in names]

    def stale_message(self) -> StaleRoute:
        problem = unseen(list(self.messages))
        return StaleRoute(problem.message, hint=problem.hint, position=self._last.position if self._last else None)

    def lead(self, failure: StepFailure) -> StepFailure:
        """Puts what the app said in front of a failure's own message."""
        failure.message = led_by(list(self.messages), Problem(failure.message)).message
        return failure

    def _note_typed(self, action: UserAction) -> None:
        if text := action.entered_text:
            self._subjects.append(text.render(self.session.values))

    def _listen(self, screen: Screen) -> None:
        outcome = decide(replace(self._so_far(), writes=()), Observation(screen, messages=self._said(screen)))
        self._log.warn(*outcome.warnings)
        self.messages |= dict.fromkeys(outcome.messages, outcome.alarming)
        if outcome.messages and self._last and self._last.do.fills_a_field and not self._last.writes:
            hints = {text.name for text in screen.text_elements if not reads_as_error(text)} & {*outcome.messages}
            self._hints |= hints
            self.messages |= dict.fromkeys(hints, False)
        self._news.absorb(screen)

    def _forget_hints(self, end: Screen) -> None:
        """What a form says while it is being filled in, such as "unsaved edits", counts only if it stays."""
        for hint in self._hints - {text.name for text in end.text_elements}:
            self.messages.pop(hint, None)

    def _said(self, screen: Screen) -> list[Element]:
        if self._last is None or self._route is None:
            return []
        said = self._news.peek(screen)
        if self._last.new_content or left_its_page(self._before, screen) or self._is_reworded_view(said, screen):
            said = list(filter(stands_out, said))
        if not self._route.has_evidence:
            # Nothing tells which messages are usual, so only a likely error is worth a question.
            said = list(filter(is_alarming, said))
        return said

    def _is_reworded_view(self, said: Sequence[Element], screen: Screen) -> bool:
        """A view that takes the place of another may have other words, as long as it has no more texts than it had."""
        return (
            self._last is not None and len(said) <= len(self._last.messages) and not mostly_stayed(self._before, screen)
        )

    def _so_far(self) -> Recorded:
        effects = self.session.bind((*self._last.effects, *self._route.proof)) if self._last and self._route else ()
        return replace(self.recorded, writes=self._writes, effects=effects)

    def _observed(self, screen: Screen | None = None) -> Observation:
        events = self._waiter.activity.to_judge(lambda sent: any(names_request(w.request, sent) for w in self._writes))
        return Observation(screen, events, self._said(screen) if screen else ())

    def _decide(self, screen: Screen | None = None) -> Outcome:
        return decide(self._so_far(), self._observed(screen))

    def _raise_if(self, outcome: Outcome, kind: Kind) -> None:
        if outcome.kind is kind:
            raise outcome.failure()


def _recorded(route: Route, expected: Recorded, session: DeviceSession) -> Recorded:
    paths = (write.request.path for write in session.bind(route.writes))
    addresses = (urlsplit(path.render({})) for path in paths if isinstance(path, Template))
    return replace(
        expected,
        tolerated=(*expected.tolerated, *session.bind(tuple(one for one in route.tolerated if one != _ANY_DIALOG))),
        other_origins={f"{parts.scheme}://{parts.netloc}" for parts in addresses if parts.netloc},
        exceptions=route.exceptions if route.has_evidence else None,
        messages=[message.render(session.values) for message in route.messages],
        redact=lambda text: session.secrets.redact(text),
    )
