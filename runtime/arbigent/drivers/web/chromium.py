"""All that is asked of a browser through the DevTools protocol, which only Chromium speaks."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import CDPSession, Page


@asynccontextmanager
async def _devtools(page: Page) -> AsyncIterator[CDPSession]:
    session = await page.context.new_cdp_session(page)
    yield session
    await session.detach()


async def press_characters(page: Page, text: str) -> None:
    """Playwright knows only the keys of a US keyboard, and inserts any other character with no key."""
    async with _devtools(page) as devtools:
        for character in text:
            await devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": character, "text": character})
            await devtools.send("Input.dispatchKeyEvent", {"type": "keyUp", "key": character})
