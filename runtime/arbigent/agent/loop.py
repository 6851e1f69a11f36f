"""A solver's way to a goal: look, choose, act, and test its claim to be done."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import assert_never
from zlib import crc32

from arbigent.actions.base import Performed, UserAction
from arbigent.actions.navigation import Wait
from arbigent.agent.acting import Actor
from arbigent.agent.claims import Claims, Proven
from arbigent.agent.feedback import name_target, outcome
from arbigent.agent.judge import Judge
from arbigent.agent.progress import Progress
from arbigent.agent.solver import Act, Choice, Claim, GiveUp, Search, Situation, Solver, Unusable, UsedTool
from arbigent.agent.view import View, look
from arbigent.core.errors import ActionRefused, SolverFailure, StepFailure
from arbigent.core.results import ActionResult, Method, Status
from arbigent.core.step_log import StepLog
from arbigent.interception import Interceptors, Turn, intercept
from arbigent.screen.model import Element
from arbigent.screen.session import DeviceSession
from arbigent.screen.text import clip, quote, tidy
from arbigent_dsl.language.tree import Check
from arbigent_dsl.plan.nodes import GoalNode


@dataclass(frozen=True, slots=True)
class Solution:
    performed: Sequence[Performed]
    proven: Proven
    used_outside_tools: bool
    typed_variables: Collection[str]


class Agent:
    """A solver at work in one step."""

    def __init__(self, solver: Solver, session: DeviceSession, log: StepLog, interceptors: Interceptors) -> None:
        self.solver = solver
        self.judge = Judge(solver, session, log, interceptors)

    def solve(
        self,
        node: GoalNode,
        expect: Sequence[Check],
        *,
        after_action: Callable[[UserAction], None],
        proof: Sequence[Check] = (),
        history: Sequence[str] = (),
    ) -> Solution:
        """The checks have their variables filled in, and `history` may tell what a route did already.

        `after_action` waits for what an action caused, and raises where that shows the app to be broken.
        """
        if browser := self.judge.session.driver.browser():
            browser.treat_dialogs("show")
        actor = Actor(self.judge.session, tv=node.tv, await_answers=lambda act: after_action(act.action))
        return _Loop(node, self.judge, Claims(node, self.judge, expect, proof), actor, history).run()


@dataclass(slots=True)
class _Step:
    """What there is to say of one step, filled in as it goes."""

    summary: str
    feedback: str = ""
    status: Status = Status.PASSED
    got_somewhere: bool = False
    result: str = ""
    """The same call is no repeat while its result changes."""
    element: Element | None = None


class _Loop:
    def __init__(self, node: GoalNode, judge: Judge, claims: Claims, actor: Actor, history: Sequence[str]) -> None:
        self._solver, self._session, self._log = judge.solver, judge.session, judge.log
        self._interceptors = judge.interceptors.step
        self._most_steps = max(node.max_step, judge.solver.fewest_steps)
        self._node = replace(node, max_step=self._most_steps + len(history))
        self._claims = claims
        self._actor = actor
        self._history = list(history)
        self._progress = Progress()
        self._proven: Proven | None = None
        self._used_outside_tools = False
        self._sought = ""

    def run(self) -> Solution:
        goal = self._session.redacted(self._node.goal)
        for number in range(1, self._most_steps + 1):
            intercept(self._interceptors, Turn(goal, number), self._take_step)
            if self._proven:
                performed = self._actor.performed
                return Solution(performed, self._proven, self._used_outside_tools, self._solver.typed_variables)
        raise self._claims.last_rejection or SolverFailure(
            f"the goal was not reached in {self._most_steps} steps",
            found=f"the last step: {self._history[-1]}" if self._history else "",
            hint="raise maxStep, or split the goal",
        )

    def _take_step(self, turn: Turn) -> None:
        session, node, started = self._session, self._node, time.time()
        view = look(session.waiter, node.ai_options, sought=self._sought)
        screenshot = view.picture(node.ai_options, marked=True)
        self._claims.saw(view)
        named = session.secrets_in(node.goal)
        choice = self._solver.choose(
            Situation(
                node=node,
                goal=turn.goal,
                surface="tv" if node.tv else session.driver.platform,
                view=view,
                screenshot=screenshot,
                history=self._history,
                named_secrets=named,
            )
        )
        session.waiter.grow_stale()
        step = _Step(choice.name)
        try:
            self._follow(choice, view, step)
        except ActionRefused as refusal:
            step.status, step.feedback = Status.FAILED, f"Not done: {refusal.message}. {refusal.found}".strip()
        except BaseException:
            step.status = Status.FAILED
            raise
        finally:
            result = ActionResult(
                summary=step.summary,
                status=step.status,
                started=started,
                seconds=time.time() - started,
                method=Method.MODEL,
                note=choice.note,
                feedback=clip(session.secrets.redact(step.feedback), 1000),
                screenshot=self._log.keep(f"screenshots/step.{screenshot.extension}", screenshot.data),
                target=view.box(step.element) if step.element and step.element.in_view else None,
                api_call=choice.api_call,
                usage=choice.usage,
            )
            self._log.report(result, *self._claims.take_results())
        warning = "" if self._proven else self._warning(choice, view, step)
        note = choice.note and f"({choice.note})"
        self._history.append(" ".join(filter(None, [f"{step.summary}.", note, step.feedback, warning])))

    def _warning(self, choice: Choice, view: View, step: _Step) -> str:
        move = choice.move
        if self._solver.may_wander or (isinstance(move, Act) and isinstance(move.action, Wait)):
            return ""
        screen = crc32(repr(view.screen.layout).encode()), crc32(view.image.reduce(4).tobytes())
        try:
            attempt = (choice.identity, step.result, screen)
            return self._progress.note(attempt, got_somewhere=step.got_somewhere, last_feedback=step.feedback)
        except StepFailure as stuck:
            silent = _no_tool_call(move) if isinstance(move, Unusable) and not move.called_a_tool else None
            raise self._claims.last_rejection or silent or stuck from None

    def _follow(self, choice: Choice, view: View, step: _Step) -> None:
        match choice.move:
            case Act() as act:
                self._act(act, view, step)
            case Search(text):
                self._sought = text
                step.summary, step.got_somewhere = f"search for {quote(clip(text, 80))}", True
            case Claim(evidence):
                self._proven = self._claims.test(evidence, view)
                if rejection := self._claims.last_rejection:
                    said = f"Rejected: {rejection.message}. Needed: {rejection.expected}. Found: {rejection.found}"
                    step.status, step.feedback = Status.FAILED, tidy(said)
            case GiveUp(reason):
                step.feedback = reason
                raise self._claims.given_up(reason)
            case UsedTool(result):
                self._used_outside_tools = step.got_somewhere = True
                step.result, step.feedback = result, f"It returned {quote(result)}"
                self._session.waiter.forget()
            case Unusable(feedback):
                raise ActionRefused(feedback)
            case unknown:
                assert_never(unknown)

    def _act(self, act: Act, view: View, step: _Step) -> None:
        action, seen = act.action, view.screen
        names = [name_target(one, seen) if one else "" for one in (act.element, act.destination)]
        step.summary, step.element = action.summary(*names), act.element
        done = self._actor.perform(act, seen)
        whole = replace(done[0], after=done[-1].after, events=[event for one in done for event in one.events])
        self._claims.last_rejection = None
        step.summary = replace(action, times=action.times * len(done)).summary(*names)
        step.got_somewhere = whole.after.layout != seen.layout or done[-1].caused_work or bool(whole.events)
        if not step.got_somewhere and (action.at is not None or seen.empty):
            # What the list lacks can change only in the screenshot.
            step.got_somewhere = look(self._session.waiter, self._node.ai_options).image != view.image
        step.feedback = step.result = outcome(whole, self._session.values)


def _no_tool_call(move: Unusable) -> StepFailure:
    return SolverFailure(
        "the model keeps replying without a usable tool call",
        found=move.last_word,
        hint="use a model that can call tools; --ai-api-logging keeps its replies",
    )
