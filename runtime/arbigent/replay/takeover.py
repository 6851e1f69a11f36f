"""The one gate between something stored that no longer fits and the model."""

from arbigent.agent.context import StepContext
from arbigent.core.errors import EnvironmentFault, FatalFault, StepFailure
from arbigent.core.results import Method
from arbigent.replay.store import ScenarioRoutes


def allow_takeover(stale: StepFailure, place: str, context: StepContext, routes: ScenarioRoutes) -> None:
    """Raises unless the model may step in. If it may, the step counts as healed from here on."""
    if routes.store.mode == "frozen":
        stale.hint = "if the app changed on purpose, run with --routes auto and a model, then: arbigent routes accept"
        raise stale
    if place in routes.unhealable:
        stale.hint = "an earlier attempt showed that the app is wrong here, so this is not healed"
        raise stale
    why = f"{stale.message}: {stale.found}" if stale.found else stale.message
    try:
        context.require_model()
    except FatalFault as missing:
        # Scenarios whose routes fit can still run, so this does not end the run.
        raise EnvironmentFault(f"{why}\nNo model can take over: {missing.message}", hint=missing.hint) from None
    context.method = Method.HEALED
    context.notes.append(f"{context.solver.capitalize()} took over, because {why}")
