"""Starts a browser, or connects to one, and makes sure that it ends."""

import asyncio
import os
import re
import signal
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright

from arbigent.core.errors import FatalFault
from arbigent.drivers.options import DeviceOptions
from arbigent.drivers.web.discovery import INSTALL_HINT, chosen_browser, installed_browser
from arbigent.drivers.web.loop import start_playwright
from arbigent.drivers.web.switches import switches

LAUNCH_TIMEOUT_S = 60
_CLOSE_TIMEOUT_S = 4


@dataclass(slots=True)
class RunningBrowser:
    playwright: Playwright
    browser: Browser
    debugger_address: str = ""
    process_id: int | None = None

    async def stop(self) -> None:
        try:
            await asyncio.wait_for(self.browser.close(), _CLOSE_TIMEOUT_S)
        except TimeoutError:
            if self.process_id is not None:
                with suppress(OSError):
                    os.kill(self.process_id, getattr(signal, "SIGKILL", signal.SIGTERM))
        except Exception:
            pass  # Playwright's own process has gone, and a browser ends when its pipe closes.
        await _stop_playwright(self.playwright)


async def start_browser(
    options: DeviceOptions, *, debuggable: bool, start: Callable[[], Awaitable[Playwright]] = start_playwright
) -> RunningBrowser:
    chosen = None if options.playwright_server else chosen_browser()
    try:
        playwright = await start()
    except Exception as error:
        raise FatalFault(f"Playwright did not start: {error}", hint="reinstall the playwright package") from error
    try:
        if options.playwright_server:
            return RunningBrowser(playwright, await _connect(playwright, options.playwright_server))
        port = _free_port() if debuggable else None
        browser = await _launch(playwright, chosen, options.headed, port)
        return RunningBrowser(playwright, browser, f"127.0.0.1:{port}" if port else "", await _process_id(browser))
    except BaseException:
        await _stop_playwright(playwright)
        raise


def first_line(error: Exception) -> str:
    """Playwright's message without the name of its method, and without its log."""
    return re.sub(r"^\w+\.\w+: ", "", str(error).partition("\n")[0])


async def _stop_playwright(playwright: Playwright) -> None:
    with suppress(Exception):
        await asyncio.wait_for(playwright.stop(), _CLOSE_TIMEOUT_S)


async def _connect(playwright: Playwright, server: str) -> Browser:
    try:
        # The app under test is usually served on this machine, which the remote browser reaches through us.
        return await playwright.chromium.connect(server, timeout=LAUNCH_TIMEOUT_S * 1000, expose_network="<loopback>")
    except Error as error:
        # The query of a hosted browser's address holds its key.
        cause = re.sub(r"\?\S+", "", f"{server} : {first_line(error)}").replace(" : ", ": ", 1)
        raise FatalFault(
            f"could not use the Playwright server at {cause}",
            hint="start one with `playwright run-server --port PORT`, in the same version as the playwright package",
        ) from error


async def _launch(playwright: Playwright, chosen: str | None, headed: bool, port: int | None) -> Browser:
    launch = partial(
        playwright.chromium.launch,
        headless=not headed,
        args=switches(port),
        # The browser outlives a signal, so that `finally` steps can run.
        handle_sigint=False,
        handle_sigterm=False,
        handle_sighup=False,
        timeout=LAUNCH_TIMEOUT_S * 1000,
    )
    program = chosen
    try:
        try:
            # A launch that finds no program leaves two temporary folders behind.
            if chosen or _has_its_own_chromium(playwright):
                return await launch(executable_path=program)
        except Error as error:
            if chosen or "Executable doesn't exist" not in error.message:
                raise
        program = installed_browser()
        if program is None:
            raise FatalFault("no browser was found", hint=INSTALL_HINT)
        return await launch(executable_path=program)
    except Error as error:
        raise _launch_fault(program or "Playwright's Chromium", error) from error


def _has_its_own_chromium(playwright: Playwright) -> bool:
    folders = (one for one in Path(playwright.chromium.executable_path).parents if one.name.startswith("chromium-"))
    own = next(folders, None)
    return own is None or own.exists() or own.with_name(own.name.replace("-", "_headless_shell-", 1)).exists()


def _launch_fault(program: str, error: Error) -> FatalFault:
    if re.search(r"X ?server|\$DISPLAY", error.message, re.IGNORECASE):
        return FatalFault(f"{program} has no display to open a window on", hint="leave out --headed, or use xvfb-run")
    if re.search(r"missing dependencies|shared libraries", error.message):
        return FatalFault(f"{program} lacks system libraries", hint="run `python -m playwright install-deps chromium`")
    said = re.findall(r"\[err\] (.+)", error.message)
    return FatalFault(f"{program} did not start: {said[-1] if said else first_line(error)}", hint=INSTALL_HINT)


async def _process_id(browser: Browser) -> int | None:
    """Asked for now, since a browser that has to be killed no longer answers."""
    with suppress(Error):
        devtools = await browser.new_browser_cdp_session()
        processes = (await devtools.send("SystemInfo.getProcessInfo"))["processInfo"]
        return next((int(process["id"]) for process in processes if process["type"] == "browser"), None)
    return None


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
