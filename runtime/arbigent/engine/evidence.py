"""Holds every step, with or without a route, to what the app did behind the screen."""

from collections.abc import Sequence
from itertools import takewhile

from arbigent.core.errors import StepFailure
from arbigent.core.evidence import AppEvent, HttpRequest, PageError
from arbigent.core.results import RequestResult
from arbigent.replay.decide import Recorded, decide
from arbigent.screen.observation import Observation
from arbigent.screen.session import DeviceSession
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import CheckNode, GoalNode, Node

_MOST_REQUESTS = 100
_MOST_ERRORS = 20


def expected_of(node: Node, following: Sequence[Node], plan: Plan, scenario: str, session: DeviceSession) -> Recorded:
    """The checks that follow a step, up to the next one that acts, are about its requests too."""
    scenarios = (plan.scenarios[name] for name in {scenario, node.scenario} if name in plan.scenarios)
    tolerated = (*plan.settings.tolerate, *(one for each in scenarios for one in each.tolerate), *node.tolerate)
    looking = [node, *takewhile(lambda later: not later.acts, following)]
    expect = [check for one in looking if isinstance(one, CheckNode) for check in one.checks]
    expect += node.expect if isinstance(node, GoalNode) else ()
    return Recorded(tolerated=session.bind(tolerated), expect=session.bind(tuple(expect)))


def await_answers(node: Node, session: DeviceSession) -> None:
    """A step does not pass while a write that it caused is pending."""
    if session.waiter.activity.is_reported:
        if node.acts:
            session.waiter.after_reaction()
        session.waiter.wait_for_writes()


def lead_with_cause(failure: StepFailure, expected: Recorded, events: Sequence[AppEvent]) -> None:
    """A request that failed, or an exception, says more than the element that is missing because of it."""
    observed = Observation(events=events)
    outcome = decide(expected, observed)
    suspects = [str(one) for one in observed.requests if one.went_wrong and one.is_write]
    suspects += [str(one).partition("\n")[0] for one in observed.errors if one.uncaught]
    cause = (
        outcome.problem.message
        if outcome.problem
        else next((one for one in reversed(suspects) if one in outcome.warnings), "")
    )
    if cause and cause.removeprefix("uncaught ") not in failure.message:
        failure.message = f"{cause}; {failure.message}"
        failure.hint = (outcome.problem.hint if outcome.problem else "") or failure.hint


def requests_in(events: Sequence[AppEvent]) -> tuple[RequestResult, ...]:
    """Of very many, the writes and the failures are kept first."""
    requests = [
        one for one in events if isinstance(one, HttpRequest) and (one.kind in ("page", "data") or one.went_wrong)
    ]
    kept = set(
        sorted(range(len(requests)), key=lambda at: not (requests[at].is_write or requests[at].went_wrong))[
            :_MOST_REQUESTS
        ]
    )
    return tuple(
        RequestResult(one.method, one.address, one.outcome, failed=not one.succeeded, write=one.is_write)
        for at, one in enumerate(requests)
        if at in kept
    )


def errors_in(events: Sequence[AppEvent]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(one) for one in events if isinstance(one, PageError)))[:_MOST_ERRORS]
