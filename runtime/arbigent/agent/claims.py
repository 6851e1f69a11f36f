"""Tests the model's claim that a goal is reached. A check decides where there is one; otherwise the judge does."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from arbigent.agent.context import StepContext
from arbigent.agent.judge import GOAL_SCORE, Judged, about_goal, judge
from arbigent.agent.view import View
from arbigent.core.errors import StepFailure
from arbigent.screen.checks import all_hold
from arbigent.screen.model import Element, Screen
from arbigent.screen.notices import faded
from arbigent.screen.waiter import unmet
from arbigent.screen.wording import Wording
from arbigent_dsl.language.tree import Check
from arbigent_dsl.plan.nodes import GoalNode


@dataclass(frozen=True, slots=True)
class Proven:
    evidence: Sequence[Element]
    cited_on: Screen
    assertions: Judged | None = None
    """The verdicts on the goal's image assertions, in order."""


class Claims:
    def __init__(self, node: GoalNode, context: StepContext, expect: Sequence[Check]) -> None:
        self._node = node
        self._context = context
        self._expect = expect
        self._first: View | None = None
        self._replaced: View | None = None
        """The screen before the last change. A form that was sent often shows nowhere else."""
        self._recent: deque[View] = deque(maxlen=max(1, node.image_assertion_history_count))
        self._rejected_on: Screen | None = None
        self._denials: dict[str, StepFailure] = {}
        self.last_rejection: StepFailure | None = None
        """Why the last claim failed, while nothing has been done since."""

    def saw(self, view: View) -> None:
        self._first = self._first or view
        if self._recent and self._recent[-1].screen.gist != view.screen.gist:
            self._replaced = self._recent[-1]
        self._recent.append(view)

    def test(self, cited: Sequence[Element], view: View) -> Proven | None:
        if self.last_rejection and self._rejected_on and self._context.waiter.settled().gist == self._rejected_on.gist:
            return None
        asked = Wording(goal=self._node.goal.render(self._context.values))
        notice = faded(view.screen, self._context.waiter.settled(), asked)
        self.last_rejection = None if notice and all_hold(self._expect, view.screen) else self._checked(view)
        judged = None
        if self.last_rejection is None:
            judged, self.last_rejection = self._judged(view, cites_notice=not set(notice).isdisjoint(cited))
        self._rejected_on = self._context.waiter.settled() if self.last_rejection else None
        return None if self.last_rejection else Proven(cited, view.screen, judged)

    def given_up(self, reason: str) -> StepFailure:
        failing = self.last_rejection or unmet(self._expect, self._context.waiter.settled())
        message = f"{self._context.solver} gave up: {reason}"
        if failing is None:
            return StepFailure(message)
        return StepFailure(message, expected=failing.expected, found=failing.found, hint=failing.hint)

    def _checked(self, view: View) -> StepFailure | None:
        waiter = self._context.waiter
        waiter.until(lambda screen: all_hold(self._expect, screen))
        message = f"{self._context.solver} claimed the goal, but its expect does not hold"
        failure = unmet(self._expect, waiter.settled(), message)
        if failure and all_hold(self._expect, view.screen):
            failure.hint = "it held only for a moment; if the app is right, expect something that lasts"
        return failure

    def _judged(self, view: View, *, cites_notice: bool) -> tuple[Judged | None, StepFailure | None]:
        node, context = self._node, self._context
        statements = [(context.for_model(one.text), one.required_score) for one in node.image_assertions]
        earlier = list(self._recent)[:-1] if statements else []
        if not self._expect:
            statements.append((about_goal(context.for_model(node.goal)), GOAL_SCORE))
            for older in (self._replaced, self._first):
                if older and all(older.image != one.image for one in (view, *earlier)):
                    earlier.insert(0, older)
        if not statements:
            return None, None
        # Asking the judge again about the same screens would only wait for a lucky yes.
        shown = repr([context.waiter.settled().gist, [crc32(one.image.tobytes()) for one in self._recent]])
        if shown in self._denials:
            return None, self._denials[shown]
        # The picture of an image assertion may be approved, and so has to be exact and to last.
        seen = view if cites_notice and not node.image_assertions else None
        judged = judge(statements, context, node.ai_options, earlier, seen)
        denied = [
            (text, one.reason) for (text, _), one in zip(statements, judged.verdicts, strict=True) if not one.holds
        ]
        if not denied:
            return judged, None
        texts, reasons = ("\n".join(column) for column in zip(*denied, strict=True))
        message = f"{context.solver} claimed the goal, but the judge did not confirm it"
        hint = "" if self._expect else "where the screen cannot show that the goal was reached, give it an expect"
        self._denials[shown] = StepFailure(message, expected=texts, found=reasons, hint=hint)
        return None, self._denials[shown]
