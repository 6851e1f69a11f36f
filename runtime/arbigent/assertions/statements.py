"""`assert` steps and image assertions: judged once, then kept as checks or as an approved picture."""

from collections.abc import Sequence

from arbigent.agent.context import StepContext
from arbigent.agent.interception import Verdict
from arbigent.agent.judge import Judged, judge
from arbigent.agent.view import View
from arbigent.assertions.snapshots import attach_difference
from arbigent.core.errors import LastingFailure, StepFailure
from arbigent.core.results import Method
from arbigent.replay.evidence import checks_for
from arbigent.replay.route import Confirmation
from arbigent.replay.store import ScenarioRoutes
from arbigent.replay.takeover import allow_takeover
from arbigent.replay.variables import holds_secret, mismatch, steering, wording_for
from arbigent.screen.checks import bind
from arbigent.screen.screenshots import decode, encode, steady_screenshots
from arbigent_dsl.plan.nodes import AssertNode, GoalNode, Statement
from arbigent_dsl.project.settings import AiOptions

Asserting = AssertNode | GoalNode


def confirm(
    statements: Sequence[Statement],
    node: Asserting,
    context: StepContext,
    routes: ScenarioRoutes,
    earlier: Sequence[View] = (),
) -> None:
    """Raises unless all of them hold. The judge is asked only about those that nothing stored confirms."""
    open_ones = [statement for statement in statements if not _confirmed(statement, node, context, routes)]
    if not open_ones:
        context.method = context.method or (Method.REPLAYED if statements else None)
        return
    context.method = Method.HEALED if context.method is Method.HEALED else Method.MODEL
    texts = [(context.for_model(statement.text), statement.required_score) for statement in open_ones]
    options = node.ai_options or context.settings.ai_options
    judged = _judged_patiently(texts, node, context, options, earlier)
    for statement, (text, required), verdict in zip(open_ones, texts, judged.verdicts, strict=True):
        if not verdict.holds:
            found = f"{verdict.reason} (score {verdict.score}, {required} required)"
            raise StepFailure("the judge did not confirm it", expected=text, found=found, position=statement.position)
    remember(open_ones, judged, node, context, routes)


def remember(
    statements: Sequence[Statement], judged: Judged, node: Asserting, context: StepContext, routes: ScenarioRoutes
) -> None:
    if not _is_stored(node, routes):
        return
    one_screen = (node.history_count if isinstance(node, AssertNode) else node.image_assertion_history_count) <= 1
    for statement, verdict in zip(statements, judged.verdicts, strict=False):
        place = routes.store.place(node.scenario, statement.key)
        new, old = _confirmation(statement, verdict, judged.view, context, one_screen), routes.store.load(place)
        if old is None:
            routes.save(place, new)
        elif old != new:
            routes.propose(place, new, context)


def _is_stored(node: Asserting, routes: ScenarioRoutes) -> bool:
    return routes.store.mode != "off" and node.replay


def _judged_patiently(
    texts: Sequence[tuple[str, int]],
    node: Asserting,
    context: StepContext,
    options: AiOptions,
    earlier: Sequence[View],
) -> Judged:
    """An Execution task looks again, up to `maxStep` times, but only at a screen that has changed."""
    judged = judge(texts, context, options, earlier)
    for _ in range(node.max_looks - 1 if isinstance(node, AssertNode) else 0):
        if all(verdict.holds for verdict in judged.verdicts):
            break
        if all(screen.gist == judged.view.screen.gist for screen in context.waiter.screens()):
            break
        judged = judge(texts, context, options, [judged.view])
    return judged


def _confirmed(statement: Statement, node: Asserting, context: StepContext, routes: ScenarioRoutes) -> bool:
    if not _is_stored(node, routes):
        return False
    place = routes.store.place(node.scenario, statement.key)
    stored = routes.store.load(place)
    if not isinstance(stored, Confirmation):
        if routes.store.mode == "frozen":
            raise LastingFailure(
                "this statement was never confirmed, and --routes frozen allows no model",
                expected=routes.store.shown(place),
                hint="run once with --routes auto and a model, then commit the file",
                position=statement.position,
            )
        return False
    try:
        _require(stored, place, context)
    except StepFailure as failure:
        if type(failure) is not StepFailure:
            raise
        allow_takeover(failure, place, context, routes)
        return False
    if routes.store.was_healed(place):
        context.method = Method.HEALED
    return True


def _require(stored: Confirmation, place: str, context: StepContext) -> None:
    if reason := mismatch(stored.given, stored.proof, context):
        raise StepFailure(f"what is stored of the statement does not fit: {reason}")
    context.waiter.expect(bind(stored.proof, context.values), "the stored proof of the statement does not hold")
    if stored.picture:
        approved = decode(stored.picture)
        for actual in steady_screenshots(context.waiter):
            if actual == approved:
                return
        attach_difference(place, approved, actual, context)
        raise StepFailure("the screen differs from the picture on which the statement was confirmed")


def _confirmation(
    statement: Statement, verdict: Verdict, view: View, context: StepContext, one_screen: bool
) -> Confirmation:
    cited = list(map(view.listing.element, verdict.evidence)) if verdict.provable and one_screen else []
    wording = wording_for(statement.text, context, for_targets=False)
    found = checks_for(filter(None, cited), view.screen, wording)
    proof = tuple(dict.fromkeys(filter(None, found)))
    if proof and all(cited) and all(found) and not holds_secret(proof, context):
        return Confirmation(statement.text, proof, given=steering(statement.text, proof, context))
    return Confirmation(
        statement.text, picture=encode(view.image, effort=6), given=steering(statement.text, (), context)
    )
