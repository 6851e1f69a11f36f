"""Opening pages, going back and clearing a site's data."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from arbigent.core.browser import origin_of
from arbigent.core.errors import ActionRefused, EnvironmentFault
from arbigent.drivers.web import chromium
from arbigent.drivers.web.script import ask
from arbigent.drivers.web.session import Session, Tab

LOAD_TIMEOUT_S = 30
_NETWORK_ERROR = re.compile(
    r"net::ERR_\w+|Cannot navigate to invalid URL|unsupported operation|\b(NS|SEC|SSL|MOZILLA_PKIX)_ERROR_\w+"
    r"|Could not connect.*|.*certificate.*"
)
_HINTS = {
    "CONNECTION_REFUSED|Could not connect": "start the app first, or let settings.web.server start it",
    "NAME_NOT_RESOLVED|UNKNOWN_HOST": "check the address, and settings.web.baseUrl",
    "CERT|SEC_ERROR|MODULE_SECURITY|certificate": "to accept it, set settings.web.ignoreHttpsErrors: true",
    "INVALID_AUTH_CREDENTIALS": "if the site asks for an account, give it as settings.web.basicAuth",
}
_CLEAR_STORAGE = """async () => {
    localStorage.clear();
    sessionStorage.clear();
    for (const { name } of await indexedDB.databases()) indexedDB.deleteDatabase(name);
    for (const name of (await window.caches?.keys()) ?? []) await caches.delete(name);
    for (const worker of (await navigator.serviceWorker?.getRegistrations()) ?? []) await worker.unregister();
}"""
_NOT_RUNNING = re.compile(
    r"CONNECTION_|NAME_NOT_RESOLVED|UNKNOWN_HOST|Could not connect|ADDRESS_UNREACHABLE|EMPTY_RESPONSE"
)


async def open_link(tab: Tab, url: str, base_url: str) -> None:
    is_first_of_app = tab.page.url == "about:blank" and (not base_url or urlsplit(url)[:2] == urlsplit(base_url)[:2])
    try:
        await tab.page.goto(url, wait_until="domcontentloaded", timeout=LOAD_TIMEOUT_S * 1000)
    except PlaywrightTimeout as error:
        raise ActionRefused(f"{url} did not load within {LOAD_TIMEOUT_S} s") from error
    except Error as error:
        if "interrupted by another navigation" in error.message or "Download is starting" in error.message:
            return
        if not (cause := _NETWORK_ERROR.search(error.message)):
            raise
        if cause[0].startswith("net::") and cause[0] != "net::ERR_ABORTED":
            # Chromium's error page follows, and would interrupt the next navigation.
            with suppress(PlaywrightTimeout):
                await tab.page.wait_for_url("chrome-error://**", timeout=2000)
        message = f"could not open {url}: {cause[0]}"
        hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, cause[0])), "")
        if is_first_of_app and _NOT_RUNNING.search(cause[0]):
            raise EnvironmentFault(f"the app is not running: {message}", hint=hint) from error
        raise ActionRefused(message, hint=hint) from error


async def launch(tab: Tab, url: str, base_url: str, arguments: Mapping[str, str | int | float | bool]) -> None:
    """Load the page afresh, with the arguments as globals. They are texts, as they are for Maestro."""
    if "#" in url and url.partition("#")[0] == tab.page.url.partition("#")[0]:
        await tab.page.goto("about:blank")
    if tab.forget_arguments is not None:
        await tab.forget_arguments()
        tab.forget_arguments = None
    if arguments:
        texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in arguments.items()}
        added = await tab.page.add_init_script(f"if (window === top) Object.assign(window, {json.dumps(texts)})")
        tab.forget_arguments = added.close
    await open_link(tab, url, base_url)


async def back(session: Session, tab: Tab) -> None:
    """From the first page of a tab that the app opened, that is back to the tab before it."""
    has_earlier_page = await _has_earlier_page(tab)
    if has_earlier_page and not chromium.drives(session.context.browser):
        # In an installed Firefox, Playwright's own way waits for a new document even where none is to come.
        await ask(tab.page.main_frame, "goBack")
    elif has_earlier_page:
        try:
            await tab.page.go_back(wait_until="commit", timeout=LOAD_TIMEOUT_S * 1000)
        except Error as error:
            if not (cause := _NETWORK_ERROR.search(error.message)):
                raise
            raise ActionRefused(f"could not go back: {cause[0]}") from error
    elif len(session.tabs) > 1:
        await tab.page.close()


async def _has_earlier_page(tab: Tab) -> bool:
    if chromium.drives(tab.page.context.browser):
        return await chromium.has_earlier_page(tab.page)
    return tab.page.url != tab.first_url and bool(await tab.page.evaluate("history.length > 1"))


async def clear_state(session: Session, tab: Tab, url: str) -> None:
    origin = origin_of(url)
    if chromium.drives(session.context.browser):
        await chromium.clear_origin(tab.page, origin)
        return
    # Elsewhere only a page of that origin can reach its storage, so an empty one is put there.
    blank = f"{origin}/arbigent-clear-state"
    await tab.page.route(blank, lambda route: route.fulfill(content_type="text/html", body=""), times=1)
    await tab.page.goto(blank)
    await tab.page.evaluate(_CLEAR_STORAGE)
    host = urlsplit(origin).hostname
    for domain in {one["domain"] for one in await session.context.cookies()}:
        if f".{host}".endswith(f".{domain.lstrip('.')}"):
            await session.context.clear_cookies(domain=domain)
