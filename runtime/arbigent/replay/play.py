"""Repeats a route's actions with no model: wait for the one target, act, and confirm the effect."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from arbigent.agent.context import StepContext
from arbigent.agent.moves import Aim, make
from arbigent.agent.remote import DeadEnd
from arbigent.core.errors import ActionRefused, EnvironmentFault, FatalFault, StepFailure, TargetMoved
from arbigent.core.results import ActionResult, Method, Status
from arbigent.replay.appearance import altered
from arbigent.replay.route import Route, RouteAction
from arbigent.replay.targets import StaleRoute, aim_at, effects_on, why_not
from arbigent.screen.checks import all_hold, bind, holds, read
from arbigent.screen.matching import find
from arbigent.screen.model import Screen
from arbigent.screen.text import quote
from arbigent.screen.waiter import unmet
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import AnyOf, Check, Comparison, Not, TextOf, Visible

_SPARE_SCROLLS = 10
_REACTION_S = 1.5
_MOST_NAMED = 5


@dataclass(frozen=True, slots=True)
class Done:
    """An action that is behind us. One that was not needed has no screens."""

    action: RouteAction
    before: Screen | None = None
    after: Screen | None = None
    doubt: StepFailure | None = None
    """Something happened, but not all that was recorded."""
    unshown: bool = False
    """Its effects held before it as well, so they do not show that it did anything."""


@dataclass(slots=True)
class Replay:
    """`proof` has its variables filled in. `on_aim` may take a picture before each action."""

    route: Route
    proof: Sequence[Check]
    context: StepContext
    tv: bool = False
    on_aim: Callable[[Aim], ActionResult | None] = lambda _: None
    proof_held: bool = False
    """It held before the first action, so only the actions' effects can show that they worked."""
    refuse_errors: Callable[[Screen], None] = lambda _: None
    """Is shown what each action led to, and may stop the replay."""
    done: list[Done] = field(default_factory=list)
    _popups: list[RouteAction] = field(default_factory=list)

    def run(self) -> None:
        """Raises `StaleRoute` where the model may take over."""
        actions = self.route.actions
        self._popups = [action for action in actions if action.optional]
        for at, action in enumerate(actions):
            following = next((later for later in actions[at + 1 :] if not later.optional), None)
            if action.optional:
                aim = self._aim(action, self.context.waiter.settled()) if action in self._popups else None
                if aim:
                    self._dismiss(action, aim)
                self.done.append(Done(action))
            elif action.move.verb == "scroll":
                self.done.append(self._scroll(action, at + 1, following))
            elif action.move.verb == "wait":
                self.done.append(self._wait(action))
            else:
                self.done.append(self._do(action, at + 1))
                self.refuse_errors(self.context.waiter.settled())
        # What an app shows at once, it may take back or add an error to a moment later.
        self.context.waiter.until(lambda screen: not screen.tree.reacting, _REACTION_S)
        self._wait_for(self._proven)

    def _proven(self, screen: Screen) -> bool:
        return all_hold(self.proof, screen)

    def _aim(self, action: RouteAction, screen: Screen) -> Aim | None:
        return aim_at(action, screen, self.context.values, tv=self.tv)

    def _wait_for(self, condition: Callable[[Screen], object], timeout: float | None = None) -> bool:
        """Meanwhile, a pop-up that the route knows is dealt with whenever it comes."""
        for screen in self.context.waiter.screens(timeout):
            if condition(screen):
                return True
            for popup in self._popups:
                if (aim := self._aim(popup, screen)) and self._dismiss(popup, aim):
                    return self._wait_for(condition, timeout)
        return False

    def _dismiss(self, popup: RouteAction, aim: Aim) -> bool:
        try:
            self._make(popup, aim)
        except TargetMoved:
            return False
        self._popups.remove(popup)
        return True

    def _do(self, action: RouteAction, number: int) -> Done:
        if self.proof_held and not _fills_a_field(action):
            # A replay is quicker than a model, and may still find the "Saved" of the step before.
            effects = bind(action.effects, self.context.values)
            self._wait_for(lambda screen: not (effects and all_hold(effects, screen)))
        before = self._act(action, number)
        if not action.effects or _fills_a_field(action):
            # Nothing that was recorded shows when the app has taken it in, and editors and forms do that late.
            self.context.waiter.after_reaction()
        return self._confirm(action, number, before)

    def _act(self, action: RouteAction, number: int) -> Screen:
        """Returns the screen that it acted on."""
        waiter = self.context.waiter
        deadline = waiter.clock.deadline(waiter.timeout)
        while self._wait_for(lambda screen: self._aim(action, screen), deadline.remaining):
            aim = self._aim(action, waiter.settled())
            assert aim is not None
            try:
                self._make(action, aim)
                return aim.screen
            except TargetMoved:
                if deadline.passed:
                    break
                waiter.clock.sleep(0.02)
            except DeadEnd as stuck:
                raise StaleRoute(f"action {number} of the route: {stuck.message}", found=stuck.found) from None
            except ActionRefused as refusal:
                kind = StaleRoute if action.move.verb in ("select_option", "select_text") else StepFailure
                message = f"action {number} of the route ({action.summary}): {refusal.message}"
                raise kind(message, found=refusal.found, hint=refusal.hint, position=action.position) from None
        raise why_not(action, number, waiter.settled(), self.context.values, tv=self.tv)

    def _make(self, action: RouteAction, aim: Aim) -> None:
        context, started = self.context, time.time()
        result = self.on_aim(aim) or ActionResult(summary="")
        try:
            make(action.move, aim, context.waiter, context.values)
        except EnvironmentFault as fault:
            # It may have landed all the same, and doing it twice could buy twice.
            effects = bind(action.effects, context.values)
            if isinstance(fault, FatalFault) or not _occurred(effects, aim.screen, context.waiter.settled()):
                raise
        context.report(
            replace(
                result,
                summary=action.summary,
                started=started,
                seconds=time.time() - started,
                method=Method.REPLAYED,
                position=action.position,
            )
        )

    def _confirm(self, action: RouteAction, number: int, before: Screen) -> Done:
        waiter = self.context.waiter
        effects = [_still_to_come(effect, before) for effect in effects_on(action, before, self.context.values)]
        ends_it = number == len(self.route.actions) and not self._proven(before)
        meanwhile: dict[str, Screen] = {}

        def has_come(screen: Screen) -> bool:
            if all_hold(effects, screen) or (ends_it and self._proven(screen)):
                return True
            meanwhile.update((text, screen) for text in _new_texts(before, screen) if text not in meanwhile)
            return False

        self._wait_for(has_come)
        after = waiter.settled()
        if ends_it and any(_contradicted(effect, after) for effect in effects):
            self._wait_for(lambda screen: all_hold(effects, screen))
            after = waiter.settled()
        what = "did nothing" if after.gist == before.gist and not meanwhile else "did not have its recorded effect"
        doubt = unmet(effects, after, f"action {number} of the route ({action.summary}) {what}")
        if doubt is None and action.alters_target:
            doubt, after = self._unaltered(action, number, before), waiter.settled()
            if doubt:
                return Done(action, before, after, doubt)
        if doubt is None:
            unshown = bool(effects) and not _fills_a_field(action) and not _occurred(effects, before, after)
            return Done(action, before, after, unshown=unshown)
        doubt.position = action.position
        fatal = after.gist == before.gist or any(_contradicted(effect, after) for effect in effects)
        last = self.context.actions[-1]
        self.context.actions[-1] = replace(last, status=Status.FAILED if fatal else Status.WARNED, feedback=doubt.found)
        if meanwhile:
            doubt.found += f"\ninstead, the app showed {', '.join(map(quote, list(meanwhile)[:_MOST_NAMED]))}"
        # An error may have shown for less time than the effect was awaited.
        for screen in dict.fromkeys(meanwhile.values()):
            self.refuse_errors(screen)
        if fatal:
            raise doubt
        return Done(action, before, after, doubt)

    def _unaltered(self, action: RouteAction, number: int, before: Screen) -> StepFailure | None:
        aim = self._aim(action, before)
        target = aim.element if aim else None
        if target is None or self._wait_for(lambda screen: altered(action.move, target, before, screen) is not False):
            return None
        return StepFailure(
            f"action {number} of the route ({action.summary}) left its target as it was",
            expected="that it moves" if action.move.verb == "drag" else "that its look changes",
            position=action.position,
        )

    def _scroll(self, action: RouteAction, number: int, following: RouteAction | None) -> Done:
        """Lists grow and screens differ in size, so it goes on until what comes next is there."""
        waiter, once = self.context.waiter, replace(action, move=replace(action.move, times=1))
        seeks = following is not None and following.target is not None and following.move.verb != "scroll"
        for done in range(3 * action.move.times + _SPARE_SCROLLS):
            screen = waiter.settled()
            if seeks and following:
                aim = self._aim(following, screen)
                if aim and (done >= action.move.times or not _lies_apart(self._aim(action, screen), aim)):
                    break
            elif done >= action.move.times and (following or self._proven(screen)):
                break
            if self._act(once, number).layout == waiter.settled().layout:
                break
        return Done(action)

    def _wait(self, action: RouteAction) -> Done:
        effects, waiter = bind(action.effects, self.context.values), self.context.waiter
        self._wait_for(lambda screen: all_hold(effects, screen), action.move.milliseconds / 1000 + waiter.timeout)
        return Done(action)


def _new_texts(before: Screen, now: Screen) -> list[str]:
    known = {text.name for text in before.text_elements}
    return [now.show(text.name, 80) for text in now.text_elements if text.name not in known and not text.facts.obscured]


def _lies_apart(scroll: Aim | None, following: Aim) -> bool:
    """Then the scroll is no way to reach the next target, and is done as often as it was recorded."""
    box, target = scroll.element if scroll else None, following.element
    return box is not None and target is not None and not box.holds(target)


def _still_to_come(effect: Check, before: Screen) -> Check:
    """Of several signs, one that shows already says nothing. A counter must move on from wherever it stands."""
    if isinstance(effect, AnyOf):
        signs = (_still_to_come(sign, before) for sign in effect.checks)
        fresh = tuple(sign for sign in signs if not holds(sign, before))
        return AnyOf(fresh) if fresh else effect
    if isinstance(effect, Comparison) and effect.operator == "!=" and isinstance(effect.left, TextOf):
        was = read(effect.left, before)
        return effect if was is None else replace(effect, right=Template.of(str(was)))
    return effect


def _fills_a_field(action: RouteAction) -> bool:
    return action.move.verb in ("input_text", "select_option") and not action.move.submit


def _occurred(effects: Sequence[Check], before: Screen, after: Screen) -> bool:
    def shows_once_more(effect: Check) -> bool:
        return isinstance(effect, Visible) and len(find(effect.selector, after)) > len(find(effect.selector, before))

    return all_hold(effects, after) and (not all_hold(effects, before) or any(map(shows_once_more, effects)))


def _contradicted(effect: Check, screen: Screen) -> bool:
    """No rewording explains it: what should be gone is there, or a control is in the wrong state or lost its row."""
    if isinstance(effect, Not):
        return holds(effect.check, screen)
    if isinstance(effect, Visible) and effect.selector.states and not find(effect.selector, screen):
        stateful = find(replace(effect.selector, states=()), screen)
        row = effect.selector.inside
        row_is_gone = row is not None and any(not find(anchor, screen) for anchor in row.containing)
        return row_is_gone or any(one.facts.checked is not None for one in stateful)
    return False
