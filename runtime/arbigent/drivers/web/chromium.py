"""All that is asked of a browser through the DevTools protocol, which only Chromium speaks."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page

from arbigent.core.browser import origin_of

_SET_BY_DEFAULT = ("user-agent", "accept-language")


def drives(browser: Browser | None) -> bool:
    return browser is not None and browser.browser_type.name == "chromium"


@asynccontextmanager
async def _devtools(page: Page) -> AsyncIterator[CDPSession]:
    session = await page.context.new_cdp_session(page)
    yield session
    await session.detach()


async def process_id(browser: Browser) -> int | None:
    with suppress(Error):
        devtools = await browser.new_browser_cdp_session()
        processes = (await devtools.send("SystemInfo.getProcessInfo"))["processInfo"]
        return next((int(process["id"]) for process in processes if process["type"] == "browser"), None)
    return None


async def ping(browser: Browser) -> None:
    await (await browser.new_browser_cdp_session()).detach()


async def press_characters(page: Page, text: str) -> None:
    """Playwright knows only the keys of a US keyboard, and inserts any other character with no key."""
    async with _devtools(page) as devtools:
        for character in text:
            await devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": character, "text": character})
            await devtools.send("Input.dispatchKeyEvent", {"type": "keyUp", "key": character})


async def has_earlier_page(page: Page) -> bool:
    async with _devtools(page) as devtools:
        history = await devtools.send("Page.getNavigationHistory")
    return any(entry["url"] != "about:blank" for entry in history["entries"][: history["currentIndex"]])


async def clear_origin(page: Page, origin: str) -> None:
    async with _devtools(page) as devtools:
        await devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
        # Session storage can be reached only while the tab shows that origin.
        with suppress(Error):
            await devtools.send("DOMStorage.clear", {"storageId": {"securityOrigin": origin, "isLocalStorage": False}})


async def add_headers(context: BrowserContext, origin: str, headers: Mapping[str, str]) -> None:
    """Until the context closes. Headers that Playwright adds follow a redirect to any site, and these do not."""
    assert context.browser is not None
    devtools = await context.browser.new_browser_cdp_session()

    async def resume(paused: dict[str, Any]) -> None:
        request, changes = paused["request"], {}
        if origin_of(request["url"]) == origin:
            # What the page sets itself, such as its own Authorization, stays.
            merged = {**headers, **{name.lower(): value for name, value in request["headers"].items()}}
            merged |= {name: headers[name] for name in _SET_BY_DEFAULT if name in headers}
            changes["headers"] = [{"name": name, "value": value} for name, value in merged.items()]
        with suppress(Error):
            await devtools.send("Fetch.continueRequest", {"requestId": paused["requestId"], **changes})

    async def stop(_: BrowserContext) -> None:
        with suppress(Error):
            await devtools.detach()

    devtools.on("Fetch.requestPaused", resume)
    context.on("close", stop)
    await devtools.send("Fetch.enable", {"patterns": [{"urlPattern": f"{origin}/*"}]})
