"""On the web, Maestro passes a `launchApp` whose page did not load, and goes on with the browser's error page."""

from collections.abc import Sequence

from arbigent.core.actions import OpenLink
from arbigent.core.errors import ActionRefused, EnvironmentFault
from arbigent.maestro.cli_bridge.tracing import Traced, flatten
from arbigent.maestro.contract import FlowCall, FlowContext

_ADDRESS_FIELDS = {"launchApp": "appId", "openLink": "link"}


def shown_address(calls: Sequence[FlowCall], context: FlowContext) -> str:
    """The page that the browser shows, if these flows open one."""
    flows = context.library.reachable(*(call.flow for call in calls))
    opens = any(command.name in _ADDRESS_FIELDS for flow in flows for command in flow.walk())
    return context.driver.read().url if opens and context.driver.platform == "web" else ""


def is_error_page(address: str) -> bool:
    return address.startswith("chrome-error:")


def dead_page(traced: Sequence[Traced], context: FlowContext, *, first_page: bool) -> ActionRefused | None:
    """For a flow that left an error page, opens its address again, since a link on a sound page can lead there too.

    Raises `EnvironmentFault` if it was the first page of the attempt, because then the app was never tested.
    """
    ran = (each for each, _ in flatten(traced) if each.execution.status in ("COMPLETED", "FAILED"))
    openings = [each for each in ran if each.command.name in _ADDRESS_FIELDS]
    if not openings:
        return None
    opening = openings[0 if first_page else -1]
    address = (opening.execution.evaluated or {}).get(_ADDRESS_FIELDS[opening.command.name])
    try:
        if address:
            context.driver.perform(OpenLink(address))
    except ActionRefused as refusal:
        message = context.secrets.redact(refusal.message)
        if first_page:
            raise EnvironmentFault(f"the app is not running: {message}", hint=refusal.hint) from refusal
        return ActionRefused(message, hint=refusal.hint, position=opening.command.position)
    return None
