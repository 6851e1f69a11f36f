"""Tests a solver's claim that a goal is reached. A check decides where there is one; otherwise the judge does."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from arbigent.agent.judge import GOAL_SCORE, Judge, Judged, about_goal
from arbigent.agent.view import View
from arbigent.core.errors import SolverFailure, StepFailure
from arbigent.core.results import ActionResult
from arbigent.screen.messages import faded_toast
from arbigent.screen.model import Element, Screen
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
    """Without an `expect`, a recorded `proof` that holds saves asking the judge."""

    def __init__(self, node: GoalNode, judge: Judge, expect: Sequence[Check], proof: Sequence[Check]) -> None:
        self._node = node
        self._judge = judge
        self._session = judge.session
        self._waiter = judge.session.waiter
        self._expect = expect
        self._proof = proof
        self._unreported: list[ActionResult] = []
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
        waiter = self._waiter
        if self.last_rejection and self._rejected_on and waiter.settled().gist == self._rejected_on.gist:
            return None
        asked = Wording(goal=self._node.goal.render(self._session.values))
        toast = faded_toast(view.screen, waiter.settled(), asked)
        self.last_rejection = None if toast and waiter.holds(self._expect, view.screen) else self._checked(view)
        judged = None
        if self.last_rejection is None:
            judged, self.last_rejection = self._judged(view, cites_toast=not set(toast).isdisjoint(cited))
        self._rejected_on = waiter.settled() if self.last_rejection else None
        return None if self.last_rejection else Proven(cited, view.screen, judged)

    def take_results(self) -> list[ActionResult]:
        """What the judge has said since the last call, to be reported after the claim that it tested."""
        results, self._unreported = self._unreported, []
        return results

    def given_up(self, reason: str) -> StepFailure:
        failing = self.last_rejection or self._waiter.unmet(self._expect)
        message = f"{self._judge.solver.name} gave up: {reason}"
        if failing is None:
            return SolverFailure(message)
        return SolverFailure(message, expected=failing.expected, found=failing.found, hint=failing.hint)

    def _checked(self, view: View) -> StepFailure | None:
        self._waiter.wait_until_they_hold(self._expect)
        failure = self._waiter.unmet(self._expect)
        if failure is None:
            return None
        held = self._waiter.holds(self._expect, view.screen)
        return SolverFailure(
            f"{self._judge.solver.name} claimed the goal, but its expect does not hold",
            expected=failure.expected,
            found=failure.found,
            hint="it held only for a moment; if the app is right, expect something that lasts" if held else "",
        )

    def _judged(self, view: View, *, cites_toast: bool) -> tuple[Judged | None, StepFailure | None]:
        node, session = self._node, self._session
        statements = [(session.redacted(one.text), one.required_score) for one in node.image_assertions]
        earlier = list(self._recent)[:-1] if statements else []
        if not self._expect and not (self._proof and self._waiter.holds(self._proof, view.screen)):
            statements.append((about_goal(session.redacted(node.goal)), GOAL_SCORE))
            for older in (self._replaced, self._first):
                if older and all(older.image != one.image for one in (view, *earlier)):
                    earlier.insert(0, older)
        if not statements:
            return None, None
        # Asking the judge again about the same screens would only wait for a lucky yes.
        shown = repr([self._waiter.settled().gist, [crc32(one.image.tobytes()) for one in self._recent]])
        if shown in self._denials:
            return None, self._denials[shown]
        # The screenshot of an image assertion may be approved, and so has to be exact and to last.
        seen = view if cites_toast and not node.image_assertions else None
        judged = self._judge.statements(statements, node.ai_options, earlier, seen)
        self._unreported += judged.results
        denied = [
            (text, one.reason) for (text, _), one in zip(statements, judged.verdicts, strict=True) if not one.holds
        ]
        if not denied:
            return judged, None
        texts, reasons = ("\n".join(column) for column in zip(*denied, strict=True))
        message = f"{self._judge.solver.name} claimed the goal, but the judge did not confirm it"
        hint = "" if self._expect else "where the screen cannot show that the goal was reached, give it an expect"
        self._denials[shown] = SolverFailure(message, expected=texts, found=reasons, hint=hint)
        return None, self._denials[shown]
