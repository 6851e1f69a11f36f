"""Turns the moves that reached a goal into a route."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

from arbigent.agent.context import StepContext
from arbigent.agent.loop import Taken
from arbigent.replay.alarms import tolerances
from arbigent.replay.appearance import altered
from arbigent.replay.effects import Change
from arbigent.replay.evidence import checks_for
from arbigent.replay.route import Route, RouteAction
from arbigent.replay.targets import namesakes
from arbigent.replay.tidying import tidied
from arbigent.replay.variables import holds_secret, steering, wording_for
from arbigent.screen.checks import bind, holds
from arbigent.screen.describing import describe
from arbigent.screen.model import Element, Screen
from arbigent.screen.notices import faded
from arbigent.screen.rows import groups_around
from arbigent.screen.selectors import lasting_ids, selector_for
from arbigent.screen.text import fold
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import AnyOf, Check, Selector
from arbigent_dsl.plan.nodes import GoalNode

Part = TypeVar("Part", Check, Selector)

_DISMISSES = re.compile(
    r"(close|dismiss|no,? thanks|not now|(maybe |remind me )?later|skip|got it|[x×✕])\W*", re.IGNORECASE
)
_INTRUDES = re.compile(r"\b(cookies?|consent|newsletter)\b", re.IGNORECASE)


class NoRoute(Exception):
    """A goal was reached in a way that cannot be repeated safely. The message says why."""


class Recorder:
    """`start` is the screen on which the goal began."""

    def __init__(self, node: GoalNode, context: StepContext, start: Screen) -> None:
        self._node = node
        self._context = context
        self._start = start
        self._aiming = wording_for(node.goal, context, for_targets=True)
        self._checking = wording_for(node.goal, context, for_targets=False)
        self._seen = [start]
        self._typed: list[str] = []

    def actions(self, taken: Sequence[Taken], *, follows_others: bool = False) -> list[RouteAction]:
        self._seen += [screen for one in taken for screen in (one.before, one.after)]
        steps = tidied(taken, self._aiming, tv=self._node.tv)
        return [self._action(one, alone=len(steps) == 1 and not follows_others) for one in steps]

    def with_new_effects(self, action: RouteAction, before: Screen, after: Screen) -> RouteAction:
        self._seen.append(after)
        change = Change(before, after, self._checking, self._context.waiter.driver.base_url, self._typed)
        return replace(action, effects=self._safe(change.effects(action.move, action.target)))

    def route(
        self,
        actions: Sequence[RouteAction],
        cited: Sequence[Element],
        cited_on: Screen,
        tolerated: Sequence[Selector] = (),
    ) -> Route:
        node, end = self._node, self._context.waiter.settled()
        # A replay is quick enough to see a message that went while the model answered.
        proven_on = cited_on if faded(cited_on, end, self._checking) else end
        proof = node.expect or self._derived_proof(actions, cited, cited_on, proven_on)
        if not any(action.effects for action in actions) and all(map(self._held_at_start, proof)):
            raise NoRoute(
                "its expect held before the first action, and no action changed anything that shows; "
                'if there is nothing to do, make it an "expect" step, or guard it with "when"'
            )
        met = self._safe(tolerances(self._start, [*self._seen[1:], end], self._checking))
        used = (proof, tuple((one.move.text, one.target, one.destination) for one in actions))
        given = steering(node.goal, used, self._context)
        return Route(node.goal, tuple(actions), proof, tuple(dict.fromkeys([*tolerated, *met])), given)

    def _derived_proof(
        self, actions: Sequence[RouteAction], cited: Sequence[Element], cited_on: Screen, end: Screen
    ) -> tuple[Check, ...]:
        def lasts(check: Check) -> bool:
            return holds(bind(check, self._context.values), end)

        found = checks_for(cited, cited_on, self._checking, tv=self._node.tv)
        proof = [check for check in self._safe(check for check in found if check) if lasts(check)]
        only_the_screen = all(map(self._held_at_start, proof))
        if proof:
            # What was deleted cannot be cited. The cited elements then prove the screen on which it is gone.
            gone = Change(self._start, end, self._checking).losses(only_asked_for=not only_the_screen)
            proof += self._safe(gone) if any(not one.optional for one in actions) else ()
        if proof and only_the_screen:
            own = (
                effect for one in actions if not one.optional for effect in one.effects if not isinstance(effect, AnyOf)
            )
            proof += [effect for effect in own if lasts(effect)]
        if all(map(self._held_at_start, proof)):
            who = self._context.solver
            raise NoRoute(f"nothing that {who} cited was brought about by the actions; give the goal an expect")
        return tuple(dict.fromkeys(proof))

    def _held_at_start(self, check: Check) -> bool:
        return holds(bind(check, self._context.values), self._start)

    def _action(self, taken: Taken, *, alone: bool) -> RouteAction:
        decision, move = taken.decision, taken.decision.move
        if move.verb == "input_text" and move.text.render(self._context.values) in self._typed and decision.element:
            # The first try was swallowed, as by a pop-up. Next time it may land, and must not be doubled.
            move = replace(move, clear=move.clear or decision.element.facts.value == "")
        if move.text.parts:
            move = replace(move, text=self._text(move.text, taken.before, typed=move.verb == "input_text"))
        target, destination = (self._selector(one, taken.before) for one in (decision.element, decision.destination))
        optional = bool(target) and not alone and _dismisses_popup(taken, self._aiming.goal)
        if target and optional and not target.inside and decision.element and _in_dialog(decision.element):
            target = replace(target, inside=Selector(role="dialog"))
        if holds_secret((move.text, target, destination), self._context):
            raise NoRoute("a secret would be written into it")
        exact = any(namesakes(bind(target, self._context.values), seen) for seen in self._seen) if target else False
        action = self.with_new_effects(
            RouteAction(move, target, destination, optional=optional, exact_role=exact), taken.before, taken.after
        )
        if decision.element and (move.verb == "drag" or not action.effects):
            return replace(action, alters_target=bool(altered(move, decision.element, taken.before, taken.after)))
        return action

    def _selector(self, element: Element | None, screen: Screen) -> Selector | None:
        selector = selector_for(element, screen, self._aiming) if element else None
        if element and selector and lasting_ids(element) and self._shows_a_variable(element) and not selector.inside:
            # As an account's menu shows its user. The id holds whether or not the two are equal by chance.
            by_id = selector_for(element, screen, self._aiming, by_content=False)
            selector = by_id if by_id and by_id == Selector(role=by_id.role, id=by_id.id) and by_id.id else selector
        if element and selector is None:
            raise NoRoute(f"no selector tells {describe(element, screen)} from the elements around it")
        return selector

    def _shows_a_variable(self, element: Element) -> bool:
        """One that the goal does not name, and that a target therefore may not follow."""
        return self._checking.template(element.name).names != self._aiming.template(element.name).names

    def _text(self, text: Template, screen: Screen, *, typed: bool) -> Template:
        written = text.render(self._context.values)
        template = self._aiming.template(written, any_case=not typed)
        if typed:
            if self._was_copied(template, screen):
                raise NoRoute('text was copied off the screen, and may differ next time; read it with "capture"')
            self._typed.append(written)
        return template

    def _was_copied(self, typed: Template, screen: Screen) -> bool:
        """Whether it holds a whole text, or a code, that the goal does not give and that the app showed first."""
        literal = " ".join(part for part in typed.parts if isinstance(part, str))
        codes = [word for word in literal.split() if any(map(str.isdigit, word))]
        unasked = [
            fold(piece)
            for piece in (literal, *codes)
            if len(piece.strip()) > 3 and not self._aiming.asked_for(piece) and piece not in self._typed
        ]
        for seen in (*takewhile(lambda earlier: earlier is not screen, self._seen), screen) if unasked else ():
            shown = [text.name for text in seen.text_elements] + [one.facts.value or "" for one in seen.elements]
            words = {fold(word).strip(".,:;#()") for text in shown for word in (text, *re.findall(r"\S*\d\S*", text))}
            if not words.isdisjoint(unasked):
                return True
        return False

    def _safe(self, parts: Iterable[Part]) -> tuple[Part, ...]:
        return tuple(part for part in parts if not holds_secret(part, self._context))


def _dismisses_popup(taken: Taken, goal: str) -> bool:
    element = taken.decision.element
    if element is None or taken.decision.move.verb != "click":
        return False
    if taken.decision.popup:
        return True
    around = [group.text for group in groups_around(element, taken.before)][:3]
    gone = any(text and text != element.text and text not in taken.after.content for text in around)
    intrudes = any(_INTRUDES.search(text) for text in around) and not _INTRUDES.search(goal)
    waves_off = _in_dialog(element) and _DISMISSES.fullmatch(element.name) and fold(element.name) not in fold(goal)
    return gone and bool(intrudes or waves_off)


def _in_dialog(element: Element) -> bool:
    return any(above.role == "dialog" for above in element.ancestors())
