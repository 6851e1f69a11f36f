"""Performs what a solver chose, on a screen that may have moved on while it thought."""

from collections.abc import Callable
from dataclasses import replace

from arbigent.actions.base import Aim, Performed
from arbigent.actions.browser import as_answer
from arbigent.actions.navigation import Scroll
from arbigent.actions.pointer import Click
from arbigent.agent.solver import Act
from arbigent.core.errors import ActionRefused, RefusedAfterTap, TargetMoved
from arbigent.screen.model import Screen
from arbigent.screen.selectors import counterpart
from arbigent.screen.session import DeviceSession

_TRIES = 3


class Actor:
    """`await_answers` is given each action once it is done, and waits for the writes that it caused."""

    def __init__(
        self, session: DeviceSession, *, tv: bool, await_answers: Callable[[Act], None] = lambda _: None
    ) -> None:
        self._session = session
        self._tv = tv
        self._await_answers = await_answers
        self._done: list[tuple[int, Performed]] = []

    @property
    def performed(self) -> list[Performed]:
        """Each with all the events up to the next, also those that came while the solver thought."""
        ends = [*(mark for mark, _ in self._done[1:]), None]
        since = self._session.waiter.activity.since
        return [replace(one, events=since(mark, end)) for (mark, one), end in zip(self._done, ends, strict=False)]

    def perform(self, act: Act, seen: Screen) -> list[Performed]:
        """Each time is an action of its own, aimed afresh. It stops early where the target goes or a scroll ends."""
        action, element = as_answer(act.action, act.element, seen)
        act = replace(act, action=action, element=element)
        done: list[Performed] = []
        while len(done) < act.count:
            try:
                done.append(self._once(act, seen))
            except ActionRefused:
                if not done:
                    raise
                break
            if isinstance(act.action, Scroll) and done[-1].after.layout == done[-1].before.layout:
                return done[:-1] or done
        return done

    def _once(self, act: Act, seen: Screen, tries: int = _TRIES) -> Performed:
        aim, waiter = self._aim(act, seen), self._session.waiter
        mark = waiter.activity.mark()
        try:
            act.action.perform(aim, waiter, self._session.values)
        except TargetMoved:
            # The press was held back. Some targets shift as the pointer arrives, and then stay.
            if tries == 1 or self._tv:
                raise
            return self._once(act, seen, tries - 1)
        except RefusedAfterTap as refusal:
            # The app got the tap all the same, so a route must repeat it.
            tap = self._note(Act(Click(at=act.action.at)), aim, mark)
            refusal.message += ", and the click on it has changed the screen" * (tap.after.gist != tap.before.gist)
            raise
        return self._note(act, aim, mark)

    def _note(self, act: Act, aim: Aim, mark: int) -> Performed:
        waiter = self._session.waiter
        waiter.after_reaction()
        self._await_answers(act)
        done = Performed(
            action=act.action,
            element=aim.element,
            destination=aim.destination,
            dismisses_popup=act.dismisses_popup,
            before=aim.screen,
            after=waiter.settled(),
            events=waiter.activity.since(mark),
            caused_work=waiter.saw_work,
        )
        self._done.append((mark, done))
        return done

    def _aim(self, act: Act, seen: Screen) -> Aim:
        element, destination = act.element, act.destination
        if element is None:
            return Aim(seen, None, destination)
        if self._tv and act.action.at is None:
            return Aim(seen, element, find_again=lambda screen: counterpart(element, seen, screen))
        now = self._session.waiter.settled()
        found = [one and counterpart(one, seen, now) for one in (element, destination)]
        if found[0] is None or (destination and found[1] is None):
            raise TargetMoved("the screen changed, and that element is gone")
        return Aim(now, found[0], found[1])
