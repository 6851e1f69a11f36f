"""Reaches a goal: by its route where that fits, and by the model where the mode and the rules of healing allow."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from arbigent.agent.context import StepContext
from arbigent.agent.judge import GOAL_SCORE, about_goal, judge
from arbigent.agent.loop import Agent, Solution
from arbigent.agent.moves import Aim
from arbigent.agent.view import View, look
from arbigent.assertions.statements import confirm, remember
from arbigent.core.errors import LastingFailure, StepFailure
from arbigent.core.results import ActionResult, Method
from arbigent.replay.alarms import dialogs_on, errors_on, unexpected
from arbigent.replay.play import Replay
from arbigent.replay.record import NoRoute, Recorder
from arbigent.replay.route import Route, RouteAction
from arbigent.replay.store import ScenarioRoutes
from arbigent.replay.takeover import allow_takeover
from arbigent.replay.targets import StaleRoute
from arbigent.replay.variables import mismatch
from arbigent.screen.checks import all_hold, bind
from arbigent.screen.describing import describe, describe_matches
from arbigent.screen.model import Element, Screen
from arbigent.screen.text import quote
from arbigent.screen.waiter import unmet
from arbigent_dsl.language.tree import Check
from arbigent_dsl.plan.nodes import GoalNode

_MOST_NAMED = 3


def reach(node: GoalNode, context: StepContext, routes: ScenarioRoutes, *, picture_each_action: bool = False) -> None:
    """Returns if the goal was reached, and leaves in `context` how."""
    expect = bind(node.expect, context.values)
    if not node.replay or routes.store.mode == "off":
        context.method = Method.MODEL
        Agent(node, context, expect).solve()
        return
    goal = _RoutedGoal(node, context, routes, picture_each_action)
    route = routes.store.load(goal.place)
    if isinstance(route, Route):
        goal.replay(route)
    elif routes.store.mode == "frozen":
        raise LastingFailure(
            "this goal has no route, and --routes frozen allows no model",
            expected=routes.store.shown(goal.place),
            hint="run once with --routes auto and a model, then commit the route",
        )
    else:
        goal.solve()


class _RoutedGoal:
    def __init__(self, node: GoalNode, context: StepContext, routes: ScenarioRoutes, picture_each_action: bool) -> None:
        self.place = routes.store.place(node.scenario, node.key)
        self._node = node
        self._context = context
        self._routes = routes
        self._picture_each_action = picture_each_action
        self._expect = bind(node.expect, context.values)
        self._start = context.waiter.settled()
        self._earlier: deque[View] = deque(maxlen=max(0, node.image_assertion_history_count - 1))

    def solve(self) -> None:
        self._context.method = Method.MODEL
        solution = Agent(self._node, self._context, self._expect).solve()
        self._routes.save(self.place, self._recorded(solution))

    def replay(self, route: Route) -> None:
        context = self._context
        healed_earlier = self._routes.store.was_healed(self.place)
        context.method = Method.HEALED if healed_earlier else Method.REPLAYED
        if healed_earlier:
            context.notes.append("Replayed the route that was proposed earlier in this run.")
        proof = self._expect or bind(route.proof, context.values)
        held, refuse_errors = self._held_at_start(proof), partial(self._refuse_errors, route)
        replay = Replay(route, proof, context, self._node.tv, self._take_picture, held, refuse_errors)
        try:
            if reason := mismatch(route.given, (route.actions, () if self._expect else route.proof), context):
                raise StaleRoute(f"the route does not fit: {reason}")
            replay.run()
            doubt = self._verify(replay)
        except StaleRoute as stale:
            self._refuse_errors(route)
            self._heal(replay, stale)
            return
        except StepFailure as failure:
            self._routes.unhealable.add(self.place)
            self._point_at_expect(failure)
            raise
        if doubt:
            self._ask_judge(replay, doubt)
        confirm(self._node.image_assertions, self._node, context, self._routes, earlier=list(self._earlier))

    def _verify(self, replay: Replay) -> StepFailure | None:
        """Raises where the app is wrong. Returns a doubt where only the judge can tell."""
        screen, route = self._context.waiter.settled(), replay.route
        self._refuse_errors(route)
        doubts = [done.doubt for done in replay.done if done.doubt]
        kind = "expect" if self._expect else "proof"
        if failure := unmet(replay.proof, screen, f"the route's actions were done, but its {kind} does not hold"):
            if dialogs := self._unexpected(dialogs_on(screen), screen, route):
                raise StaleRoute("a new dialog is in the way", found=describe_matches(dialogs, screen))
            if self._expect:
                raise failure
            return failure
        if replay.proof_held and any(not action.optional for action in route.actions):
            self._require_effects(replay, doubts, kind)
        if doubts and self._expect:
            self._context.notes.append(
                f"The expect holds, though {doubts[0].message}. --routes refresh records it anew."
            )
        return doubts[0] if doubts and not self._expect else None

    def _require_effects(self, replay: Replay, doubts: Sequence[StepFailure], kind: str) -> None:
        message = f"the {kind} held before the first action, and the recorded effects did not occur"
        if doubts:
            raise StepFailure(message, expected=doubts[0].expected, found=doubts[0].found)
        unshown = [done.action for done in replay.done if done.unshown]
        if unshown or not any(done.before and done.action.effects for done in replay.done):
            raise StepFailure(
                message,
                found="\n".join(f"what {action.summary} brings about was so before it" for action in unshown),
                hint="reset the app's data first, or make the goal's values differ with {{unique}}",
            )

    def _point_at_expect(self, failure: StepFailure) -> None:
        """Where an action did nothing, the check that the user wrote says best what is wrong."""
        if failure.position and (failing := unmet(self._expect, self._context.waiter.settled())):
            failure.expected = "\n".join(filter(None, [failure.expected, f"and in the end: {failing.expected}"]))
            failure.found = "\n".join(dict.fromkeys(filter(None, [failure.found, failing.found])))

    def _held_at_start(self, proof: Sequence[Check]) -> bool:
        return all_hold(proof, self._start)

    def _unexpected(self, found: list[Element], screen: Screen, route: Route) -> list[Element]:
        return unexpected(found, screen, self._start, bind(route.tolerated, self._context.values))

    def _refuse_errors(self, route: Route, screen: Screen | None = None) -> None:
        screen = screen or self._context.waiter.settled()
        if errors := self._unexpected(errors_on(screen), screen, route):
            self._routes.unhealable.add(self.place)
            example, file = quote(screen.show(errors[0].name, 200)), self._routes.store.shown(self.place)
            raise StepFailure(
                "the app shows an error or an alert that it did not show when the route was recorded",
                found=", ".join(describe(error, screen) for error in errors[:_MOST_NAMED]),
                hint=f"if it is harmless, add a selector such as '{example}' under \"tolerate\" in {file}",
            )

    def _heal(self, replay: Replay, stale: StaleRoute) -> None:
        context, route = self._context, replay.route
        allow_takeover(stale, self.place, context, self._routes)
        expect = self._expect
        if expect and self._held_at_start(expect):
            # Such an expect proves nothing by itself, so the route's last effects must come about too.
            last = next((action.effects for action in reversed(route.actions) if not action.optional), ())
            expect = (*expect, *bind(last, context.values))
        history = [f"{bind(done.action, context.values).summary}." for done in replay.done if done.before]
        solution = Agent(self._node, context, expect, history).solve()
        self._refuse_errors(route)
        if expect and self._held_at_start(expect) and all(one.before.gist == one.after.gist for one in solution.taken):
            stale.message += "; the expect held before the first action, and the model changed nothing"
            raise stale
        if proposal := self._recorded(solution, replay):
            self._routes.propose(self.place, proposal, context)

    def _ask_judge(self, replay: Replay, doubt: StepFailure) -> None:
        context, node = self._context, self._node
        allow_takeover(doubt, self.place, context, self._routes)
        judged = judge([(about_goal(context.for_model(node.goal)), GOAL_SCORE)], context, node.ai_options)
        verdict = judged.verdicts[0]
        if not verdict.holds:
            self._routes.unhealable.add(self.place)
            message = f"{doubt.message}, and the judge says no: {verdict.reason}"
            raise StepFailure(message, expected=doubt.expected, found=doubt.found, position=doubt.position)
        cited = list(filter(None, map(judged.view.listing.element, verdict.evidence)))
        if proposal := self._route(cited, judged.view.screen, replay):
            self._routes.propose(self.place, proposal, context)

    def _recorded(self, solution: Solution, replay: Replay | None = None) -> Route | None:
        proven = solution.proven
        if proven.assertions:
            remember(self._node.image_assertions, proven.assertions, self._node, self._context, self._routes)
        return self._route(proven.evidence, proven.cited_on, replay, solution)

    def _route(
        self, cited: Sequence[Element], cited_on: Screen, replay: Replay | None, solution: Solution | None = None
    ) -> Route | None:
        recorder = Recorder(self._node, self._context, self._start)
        try:
            if solution and solution.used_outside_tools:
                raise NoRoute("an MCP tool was used, and a replay could not repeat what it did")
            kept: list[RouteAction] = [
                recorder.with_new_effects(done.action, done.before, done.after)
                if done.doubt and done.before and done.after
                else done.action
                for done in (replay.done if replay else ())
            ]
            new = recorder.actions(solution.taken, follows_others=bool(kept)) if solution else []
            return recorder.route([*kept, *new], cited, cited_on, replay.route.tolerated if replay else ())
        except NoRoute as reason:
            self._context.notes.append(f"No route was {'proposed' if replay else 'saved'}: {reason}.")
            return None

    def _take_picture(self, aim: Aim) -> ActionResult | None:
        wanted_by_judge = self._node.image_assertions and self._earlier.maxlen
        if not (self._picture_each_action or wanted_by_judge):
            return None
        view = look(self._context.waiter, self._node.ai_options)
        self._earlier.append(view)
        picture = view.picture(replace(self._node.ai_options, image_format=None), marked=False)
        return ActionResult(
            summary="",
            screenshot=self._context.keep(f"screenshots/action.{picture.extension}", picture.data),
            target=view.box(aim.element) if aim.element and aim.element.in_view else None,
        )
