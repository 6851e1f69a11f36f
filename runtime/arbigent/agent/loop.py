"""The model's way to a goal: look, decide, act, and test its claim to be done."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from zlib import crc32

from arbigent.agent.claims import Claims, Proven
from arbigent.agent.context import StepContext
from arbigent.agent.decisions import Arguments, Decision, arguments_of, decide
from arbigent.agent.feedback import name_target, outcome
from arbigent.agent.interception import Turn, intercept
from arbigent.agent.moves import Aim, make
from arbigent.agent.progress import Progress
from arbigent.agent.prompt import step_request
from arbigent.agent.tools import tools_for
from arbigent.agent.view import View, look
from arbigent.core.errors import ActionRefused, StepFailure, TargetMoved, UsageError
from arbigent.core.results import ActionResult, Method, Status
from arbigent.models.contract import Reply, Tool
from arbigent.screen.model import Element, Screen
from arbigent.screen.selectors import counterpart
from arbigent.screen.text import clip, quote, tidy
from arbigent_dsl.language.tree import Check
from arbigent_dsl.plan.nodes import GoalNode

_LONGEST_NOTE = 300
_TRIES = 3
NOT_MOVES = frozenset({"goal_achieved", "goal_failed", "search"})


@dataclass(frozen=True, slots=True)
class Taken:
    """A move that the device performed."""

    decision: Decision
    before: Screen
    after: Screen
    caused_work: bool
    """The app was busy after it, so it may have done something that does not show."""


@dataclass(frozen=True, slots=True)
class Solution:
    taken: Sequence[Taken]
    proven: Proven
    used_outside_tools: bool


@dataclass(slots=True)
class _Step:
    """What there is to say of one step, filled in as it goes."""

    summary: str = "no usable reply"
    feedback: str = ""
    status: Status = Status.PASSED
    got_somewhere: bool = False
    result: str = ""
    """The same call is no repeat while its result changes."""
    element: Element | None = None
    ending: StepFailure | None = None


@dataclass(slots=True)
class Agent:
    """Solves one goal. `expect` has its variables filled in; `history` may tell what a route did already."""

    node: GoalNode
    context: StepContext
    expect: Sequence[Check]
    history: list[str] = field(default_factory=list)

    _goal: str = field(init=False)
    _claims: Claims = field(init=False)
    _tools: dict[str, Tool] = field(init=False)
    _outside_tools: tuple[Tool, ...] = ()
    _progress: Progress = field(default_factory=Progress)
    _taken: list[Taken] = field(default_factory=list)
    _proven: Proven | None = None
    _used_outside_tools: bool = False
    _sought: str = ""

    def solve(self) -> Solution:
        node, context = self.node, self.context
        self._goal = context.for_model(node.goal)
        self._claims = Claims(node, context, self.expect)
        self._tools = {tool.name: tool for tool in tools_for(node, context.waiter.driver.platform)}
        if node.mcp_servers and context.mcp:
            self._outside_tools = context.mcp.tools(node.mcp_servers, self._tools)
        self.node = replace(node, max_step=node.max_step + len(self.history))
        for number in range(1, node.max_step + 1):
            intercept(context.interceptors.step, Turn(self._goal, number), self._take_step)
            if self._proven:
                return Solution(self._taken, self._proven, self._used_outside_tools)
        raise self._claims.last_rejection or StepFailure(
            f"the goal was not reached in {node.max_step} steps",
            found=f"the last step: {self.history[-1]}" if self.history else "",
            hint="raise maxStep, or split the goal",
        )

    def _take_step(self, turn: Turn) -> None:
        context, started = self.context, time.time()
        view = look(context.waiter, self.node.ai_options, sought=self._sought)
        picture = view.picture(self.node.ai_options, marked=True)
        self._claims.saw(view)
        request = step_request(
            self.node,
            turn.goal,
            history=self.history,
            view=view,
            picture=picture,
            tools=(*self._tools.values(), *self._outside_tools),
            settings=context.settings.prompt,
        )
        reply = intercept(context.interceptors.decision, request, context.ask)
        if not isinstance(reply, Reply):
            raise UsageError(f"a decision interceptor returned {type(reply).__name__}, not a Reply")
        note = _note_of(reply)
        step, reported = _Step(), len(context.actions)
        try:
            self._follow(reply, view, step)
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
                note=note,
                feedback=clip(context.waiter.secrets.redact(step.feedback), 1000),
                screenshot=context.keep(f"screenshots/step.{picture.extension}", picture.data),
                target=view.box(step.element) if step.element and step.element.in_view else None,
                api_call=reply.api_call,
                usage=reply.usage,
            )
            context.report(result)
            # The judge reported while the claim was being tested, but the claim came first.
            context.actions.insert(reported, context.actions.pop())
        if step.ending:
            raise step.ending
        warning = "" if self._proven else self._warning(reply, view, step)
        self.history.append(" ".join(filter(None, [f"{step.summary}.", note and f"({note})", step.feedback, warning])))

    def _warning(self, reply: Reply, view: View, step: _Step) -> str:
        if reply.call and reply.call.name == "wait":
            return ""
        call = reply.call and (reply.call.name, {**reply.call.arguments, "note": ""})
        attempt = (call, step.result, crc32(repr(view.screen.layout).encode()), crc32(view.image.reduce(4).tobytes()))
        try:
            return self._progress.note(attempt, got_somewhere=step.got_somewhere, last_feedback=step.feedback)
        except StepFailure as stuck:
            silent = None if reply.call else _no_tool_call(reply)
            raise self._claims.last_rejection or silent or stuck from None

    def _follow(self, reply: Reply, view: View, step: _Step) -> None:
        call = reply.call
        if call is None:
            raise ActionRefused(reply.problem.rstrip(".") or "answer with a tool call")
        step.summary = clip(tidy(call.name), 64).replace("_", " ")
        if self.context.mcp and any(tool.name == call.name for tool in self._outside_tools):
            self._used_outside_tools = step.got_somewhere = True
            step.result = self.context.mcp.call(call.name, call.arguments, self.context.waiter.secrets.redact)
            step.feedback = f"It returned {quote(step.result)}"
            self.context.waiter.forget()
        elif call.name not in self._tools:
            raise ActionRefused("there is no such tool")
        elif call.name in NOT_MOVES:
            self._consider(call.name, arguments_of(call, self._tools[call.name]), view, step)
        else:
            named = self.context.secrets_in(self.node.goal) | self.context.also_named
            self._act(decide(call.name, arguments_of(call, self._tools[call.name]), view, named), view, step)

    def _consider(self, name: str, arguments: Arguments, view: View, step: _Step) -> None:
        if name == "search":
            self._sought = str(arguments.text)
            step.summary, step.got_somewhere = f"search for {quote(clip(self._sought, 80))}", True
        elif name == "goal_failed":
            step.status, step.feedback = Status.FAILED, clip(tidy(arguments.reason), 600)
            step.ending = self._claims.given_up(step.feedback)
        else:
            cited = [element for number in arguments.evidence if (element := view.listing.element(number))]
            self._proven = self._claims.test(cited, view)
            if rejection := self._claims.last_rejection:
                step.status = Status.FAILED
                step.feedback = tidy(
                    f"Rejected: {rejection.message}. Needed: {rejection.expected}. Found: {rejection.found}"
                )

    def _act(self, decision: Decision, view: View, step: _Step) -> None:
        move, seen = decision.move, view.screen
        names = [name_target(one, seen) if one else "" for one in (decision.element, decision.destination)]
        step.summary, step.element = move.summary(*names), decision.element
        taken = self._repeat(decision, seen)
        after = taken[-1].after
        self._claims.last_rejection = None
        step.summary = replace(move, times=move.times * len(taken)).summary(*names)
        step.got_somewhere = after.layout != seen.layout or taken[-1].caused_work
        if not step.got_somewhere and (move.at is not None or seen.empty):
            # What the list lacks can change only in the picture.
            step.got_somewhere = look(self.context.waiter, self.node.ai_options).image != view.image
        typed = move.text.render(self.context.values)
        step.feedback = step.result = outcome(move, typed, taken[0].decision.element, taken[0].before, after)

    def _repeat(self, decision: Decision, seen: Screen) -> list[Taken]:
        """Each time is a move of its own, aimed afresh. It stops early where the target goes or a scroll ends."""
        taken: list[Taken] = []
        while len(taken) < decision.count:
            try:
                last = self._make(decision, seen)
            except ActionRefused:
                if not taken:
                    raise
                break
            self._taken.append(last)
            taken.append(last)
            if decision.move.verb == "scroll" and last.after.layout == last.before.layout:
                return taken[:-1] or taken
        return taken

    def _make(self, decision: Decision, seen: Screen, tries: int = _TRIES) -> Taken:
        waiter = self.context.waiter
        aim = self._aim(decision, seen)
        try:
            make(decision.move, aim, waiter, self.context.values)
        except TargetMoved:
            # The press was held back. Some targets shift as the pointer arrives, and then stay.
            if tries == 1 or self.node.tv:
                raise
            return self._make(decision, seen, tries - 1)
        aimed = replace(decision, element=aim.element, destination=aim.destination)
        return Taken(aimed, aim.screen, waiter.after_reaction(), waiter.saw_work)

    def _aim(self, decision: Decision, seen: Screen) -> Aim:
        """The screen may have moved on while the model thought."""
        element, destination = decision.element, decision.destination
        if element is None:
            return Aim(seen, None, destination)
        if self.node.tv and decision.move.at is None:
            return Aim(seen, element, find_again=lambda screen: counterpart(element, seen, screen))
        now = self.context.waiter.settled()
        found = [one and counterpart(one, seen, now) for one in (element, destination)]
        if found[0] is None or (destination and found[1] is None):
            raise TargetMoved("the screen changed, and that element is gone")
        return Aim(now, found[0], found[1])


def _note_of(reply: Reply) -> str:
    written = tidy(str(reply.call.arguments.get("note") or "")) if reply.call else ""
    return "".join(filter(str.isprintable, clip(written, _LONGEST_NOTE)))


def _no_tool_call(reply: Reply) -> StepFailure:
    return StepFailure(
        "the model keeps replying without a usable tool call",
        found=f"its last reply: {quote(clip(tidy(reply.text), 200))}" if reply.text else reply.problem,
        hint="use a model that can call tools; --ai-api-logging keeps its replies",
    )
