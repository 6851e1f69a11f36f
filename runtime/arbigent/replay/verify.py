"""The replay of a new route before it is saved. What held both times is kept, and what differed is taken to vary."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from arbigent.core.errors import StepFailure
from arbigent.core.evidence import HttpRequest
from arbigent.replay.decide import unseen
from arbigent.replay.effects import altered, still_to_come
from arbigent.replay.monitor import Monitor
from arbigent.replay.play import Done, Player
from arbigent.replay.route import Route, RouteAction, Write
from arbigent.replay.variables import holds_secret
from arbigent.replay.varying import loosened
from arbigent.replay.writes import Match, match_writes
from arbigent.screen.checks import unmet
from arbigent.screen.heuristics import reads_as_error
from arbigent.screen.messages import Messages, common_form, is_alert, is_recorded, stands_out
from arbigent.screen.model import Screen
from arbigent.screen.wording import Wording
from arbigent_dsl.language.printing import write as written
from arbigent_dsl.language.templates import Template, parse_template
from arbigent_dsl.language.tree import AnyOf, Check, Comparison, RequestPattern, Selector, TextOf, Visible

_SECOND_THOUGHTS_S = 3
"""How long to wait for what the recording saw, before taking it to vary."""
_BY_CHANCE = 3
"""A value this short may have been in a request by chance."""


class Verifier(Player):
    """Raises as a replay does where the route would fail however it were kept.

    `clear` raises unless a judge finds no failure in messages that the recording did not see. A proposal has no judge.
    """

    def __init__(
        self,
        route: Route,
        expect: Sequence[Check],
        monitor: Monitor,
        wording: Wording,
        clear: Callable[[Sequence[str], StepFailure], None] | None,
        **more: Any,
    ) -> None:
        # Writes are judged at the end, once it is known which of them came again.
        bare = tuple(replace(action, writes=()) for action in route.actions)
        super().__init__(replace(route, actions=bare), expect or monitor.session.bind(route.proof), monitor, **more)
        self.proof_held = False
        self._original = route
        self._clear = clear
        self._has_expect = bool(expect)
        self._wording = replace(wording, values=dict(wording.values))
        self._news = Messages(monitor.start)
        self._timeout = min(_SECOND_THOUGHTS_S, self._waiter.timeout)

    def verified(self) -> Route:
        self.run()
        original, session = self._original, self._session
        actions = self._with_writes([done.action for done in self.done])
        proof = original.proof if self._has_expect else self._loosened_proof(self._waiter.settled()) or original.proof
        route = replace(original, actions=actions, proof=proof)
        outcome = self.monitor.at_end(self.proof if self._has_expect else session.bind(proof), route.writes)
        if outcome.fails:
            raise outcome.failure()
        for match in outcome.moved:
            now = match.request and f"{match.request.method} {match.request.address}"
            self._log.warn(f"{written(match.write.request)} went to {now}, so a later run may have to heal the route")
        return route

    def _with_its_target(self, action: RouteAction) -> RouteAction:
        if not action.spare_targets or self._wait_for(lambda screen: self._aim(action, screen), self._timeout):
            return action
        self._waiter.wait_for_reads()
        others = (replace(action, target=target, destination=end) for target, end in action.spare_targets)
        fitting = next((one for one in (action, *others) if self._aim(one, self._waiter.settled())), action)
        return replace(
            fitting, effects=tuple(_retargeted(one, action.target, fitting.target) for one in action.effects)
        )

    def _confirm(self, action: RouteAction, number: int, before: Screen) -> Done:
        waiter = self._waiter
        wanted = [*self._original.writes[: self._writes_up_to(number)]]

        def kept(screen: Screen) -> list[Check | None]:
            return [self._agreeing(effect, before, screen) for effect in action.effects]

        def came_again(screen: Screen) -> bool:
            return all(kept(screen)) and all(match.request for match in self._matches(wanted))

        if not self._wait_for(came_again, self._timeout):
            waiter.wait_for_reads()
        waiter.after_reaction()
        self.monitor.await_answers()
        after = waiter.settled()
        lost = [effect for effect, now in zip(action.effects, kept(after), strict=True) if now is None]
        essential = self._session.bind(tuple(one for one in lost if self._is_essential(one, action)))
        message = f"action {number} of the route ({action.summary}) did not have its recorded effect"
        if failure := unmet(essential, after, waiter.activity.in_scope, message):
            raise failure
        aim = self._aim(action, before)
        still_alters = bool(aim and aim.element and altered(action.do, aim.element, before, after) is not False)
        action = replace(
            action, effects=tuple(filter(None, kept(after))), alters_target=action.alters_target and still_alters
        )
        return Done(self._with_messages(action, before, after))

    def _is_essential(self, effect: Check, action: RouteAction) -> bool:
        """The goal's own data, and the state of a toggle, never count as something that varies."""
        if isinstance(effect, Visible) and {"checked", "unchecked"} & set(effect.selector.states):
            return True
        return not isinstance(effect, AnyOf) and bool(self.monitor.data_of(replace(action, effects=(effect,))))

    def _with_messages(self, action: RouteAction, before: Screen, after: Screen) -> RouteAction:
        values = self._session.values
        self._news.absorb(before)
        known = [one.render(values) for one in self._original.messages]
        said = [text for text in self._news.peek(after) if stands_out(text) or not action.new_content]
        new = [text for text in said if not is_recorded(text, known)]
        self._news.absorb(after)
        # A message that the project tolerates, or that a check names, needs no clearing.
        new = self.monitor.unexplained(new, action, after)
        if not new:
            return action
        own = [one.render(values) for one in action.messages]
        gone = [message for message in own if not any(is_recorded(text, [message]) for text in after.text_elements)]
        forms = [next(filter(None, (common_form(text.name, old) for old in gone)), None) for text in new]
        names = [text.name for text in new]
        doubt = StepFailure(unseen(names).message, hint=unseen(names).hint, position=action.position)
        if self._clear:
            self._clear(names, doubt)
        elif any(map(reads_as_error, new)) or (gone and not all(forms)):
            raise doubt
        heard = (self._wording.template(form or name) for form, name in zip(forms, names, strict=True))
        messages = dict.fromkeys([*action.messages, *(one for one in heard if not holds_secret(one, self._session))])
        # Where a text gave way to quite another, the next run may well show a third.
        varies = bool(gone) and any(not (form or is_alert(text)) for form, text in zip(forms, new, strict=True))
        return replace(action, messages=tuple(messages), new_content=action.new_content or varies)

    def _agreeing(self, effect: Check, before: Screen, screen: Screen) -> Check | None:
        def holds(check: Check) -> bool:
            return self._waiter.holds([still_to_come(self._session.bind(check), before)], screen)

        if isinstance(effect, AnyOf):
            signs = tuple(filter(None, (self._agreeing(sign, before, screen) for sign in effect.checks)))
            return AnyOf(signs) if len(signs) > 1 else next(iter(signs), None)
        if holds(effect):
            return effect
        looser = loosened(effect, screen, self._waiter.activity.in_scope, self._wording)
        return looser if looser and holds(looser) else None

    def _await_proof(self) -> None:
        if self._has_expect:
            super()._await_proof()
        elif not self._wait_for(self._proven, min(1, self._timeout)):
            self._waiter.wait_for_reads()
            self._wait_for(self._loosened_proof)

    def _loosened_proof(self, screen: Screen) -> tuple[Check, ...] | None:
        events = self._waiter.activity.in_scope
        checks = [loosened(check, screen, events, self._wording) for check in self._original.proof]
        return tuple(filter(None, checks)) if all(checks) else None

    def _writes_up_to(self, number: int) -> int:
        return sum(len(action.writes) for action in self._original.actions[:number] if not action.optional)

    def _matches(self, writes: Sequence[Write]) -> list[Match]:
        return match_writes(self._session.bind(tuple(writes)), self._requests())

    def _requests(self) -> list[HttpRequest]:
        return [event for event in self._waiter.activity.in_scope or () if isinstance(event, HttpRequest)]

    def _with_writes(self, actions: Sequence[RouteAction]) -> tuple[RouteAction, ...]:
        writes = [self._with_path(write) for write in self._original.writes]
        matches = self._matches(writes)
        carried = {
            value for write, match in zip(writes, matches, strict=True) if match.as_recorded for value in write.carries
        }
        kept = iter([_agreed(write, match, carried) for write, match in zip(writes, matches, strict=True)])
        return tuple(
            original
            if original.optional
            else replace(action, writes=tuple(filter(None, [next(kept) for _ in original.writes])))
            for action, original in zip(actions, self._original.actions, strict=True)
        )

    def _with_path(self, write: Write) -> Write:
        """With `*` for the one segment of its path that differs this time."""
        path = write.request.path
        if not isinstance(path, Template) or ((match := self._matches([write])[0]).request and not match.moved):
            return write
        segments = str(path).split("/")
        for at in reversed(range(2, len(segments))):
            looser = RequestPattern(
                write.request.method, parse_template("/".join([*segments[:at], "*", *segments[at + 1 :]]))
            )
            if (match := self._matches([replace(write, request=looser)])[0]).as_recorded and not match.moved:
                return replace(write, request=looser)
        return write


def _agreed(write: Write, match: Match, carried: set[Template]) -> Write | None:
    """A typed value that reached no server the second time, or another answer, is left for the replay to fail on."""
    if match.request is None:
        return None if set(write.carries) <= carried else write
    values = {text: bound.render({}) for text, bound in zip(write.carries, match.write.carries, strict=True)}
    excused = [text for text, value in values.items() if len(value) <= _BY_CHANCE or text in carried]
    kept = tuple(text for text, value in values.items() if value not in match.lost_values or text not in excused)
    times = write.times if write.times == match.records else 1
    return replace(write, carries=kept, repeats=write.repeats or match.double is not None, times=times)


def _retargeted(effect: Check, old: Selector | None, new: Selector | None) -> Check:
    """An effect on the target follows it to its other selector."""
    if isinstance(effect, Visible) and new and replace(effect.selector, states=()) == old:
        return Visible(replace(new, states=effect.selector.states))
    return (
        replace(effect, left=TextOf(new))
        if isinstance(effect, Comparison) and old and new and effect.left == TextOf(old)
        else effect
    )
