"""Which browser a scenario runs in, and what follows from that before any starts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from arbigent.core.browser import BrowserSetup, origin_of
from arbigent.core.errors import UsageError
from arbigent.drivers.web.browsers import TITLES, refusals
from arbigent.replay.paths import file_name
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.nodes import MaestroNode, Node
from arbigent_dsl.project.settings import BrowserName, BrowserSettings


def settings_of(plan: Plan, scenario: str, flag: BrowserName | None) -> BrowserSettings:
    """`--browser` stands in for the project's setting, and not for a scenario's own."""
    settings = plan.browser_settings(scenario)
    has_its_own = any(each.web and each.web.browser for each in plan.chain(scenario))
    return replace(settings, browser=flag) if flag and not has_its_own else settings


def setup_of(settings: BrowserSettings, values: Mapping[str, str], base_url: str) -> BrowserSetup:
    if not (settings.headers or settings.basic_auth):
        return BrowserSetup(settings)
    if not base_url:
        message = '"headers" and "basicAuth" go only to the origin of baseUrl, and there is none'
        raise UsageError(message, hint="set settings.web.baseUrl")
    headers = {name: text.render(values).strip() for name, text in settings.headers.items()}
    if broken := next((name for name, value in headers.items() if not value.isprintable()), None):
        raise UsageError(f'the header "{broken}" holds a line break or a control character')
    account = settings.basic_auth
    credentials = (account.username.render(values), account.password.render(values)) if account else None
    return BrowserSetup(settings, headers, credentials, origin_of(base_url))


def require_possible(plan: Plan, scenarios: Iterable[str], flag: BrowserName | None) -> None:
    for scenario in scenarios:
        if refusal := next(refusals(settings_of(plan, scenario, flag)), None):
            raise UsageError(f'{plan.scenarios[scenario].position}: "{scenario}" cannot run: {refusal}')


def beyond_the_cli(plan: Plan, scenarios: Iterable[str], nodes: Iterable[Node], flag: BrowserName | None) -> str:
    """What the Maestro CLI cannot do that this run needs, if anything."""
    for settings in (settings_of(plan, scenario, flag) for scenario in scenarios):
        if settings.browser and settings.browser != "chromium":
            return f"cannot drive {TITLES[settings.browser]}"
        if settings.device:
            return "cannot tap on an emulated device"
    dismisses = any(isinstance(node, MaestroNode) and node.dialogs == "dismiss" for node in nodes)
    return "cannot dismiss a dialog" if dismisses else ""


def snapshots_of(platform: str, settings: BrowserSettings) -> str:
    """The folder of approved pictures. Browsers share routes, but no two draw the same pixels."""
    browser = settings.browser if settings.browser != "chromium" else None
    parts = filter(None, [browser, settings.device and file_name(settings.device.lower().replace(" ", "-"))])
    return "-".join([platform, *parts]) if platform == "web" else platform
