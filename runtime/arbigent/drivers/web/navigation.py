"""Opening pages, going back and clearing a site's data."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from arbigent.core.errors import ActionRefused, EnvironmentFault
from arbigent.drivers.web.session import Session, Tab

LOAD_TIMEOUT_S = 30
_NETWORK_ERROR = re.compile(r"net::ERR_\w+|Cannot navigate to invalid URL")
_HINTS = {
    "net::ERR_CONNECTION_REFUSED": "start the app first, or let settings.web.server start it",
    "net::ERR_NAME_NOT_RESOLVED": "check the address, and settings.web.baseUrl",
}
_NOT_RUNNING = re.compile(r"CONNECTION_|NAME_NOT_RESOLVED|ADDRESS_UNREACHABLE|EMPTY_RESPONSE")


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
        message, hint = f"could not open {url}: {cause[0]}", _HINTS.get(cause[0], "")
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
    devtools = await session.context.new_cdp_session(tab.page)
    history = await devtools.send("Page.getNavigationHistory")
    await devtools.detach()
    earlier = [entry for entry in history["entries"][: history["currentIndex"]] if entry["url"] != "about:blank"]
    if earlier:
        try:
            await tab.page.go_back(wait_until="commit", timeout=LOAD_TIMEOUT_S * 1000)
        except Error as error:
            if not (cause := _NETWORK_ERROR.search(error.message)):
                raise
            raise ActionRefused(f"could not go back: {cause[0]}") from error
    elif len(session.tabs) > 1:
        await tab.page.close()


async def clear_state(session: Session, tab: Tab, url: str) -> None:
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    devtools = await session.context.new_cdp_session(tab.page)
    await devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
    # Session storage can be reached only while the tab shows that origin.
    with suppress(Error):
        await devtools.send("DOMStorage.clear", {"storageId": {"securityOrigin": origin, "isLocalStorage": False}})
    await devtools.detach()
