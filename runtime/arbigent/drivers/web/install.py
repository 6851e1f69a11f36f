"""Finds a browser that works, or else downloads one."""

import asyncio
import sys

import subprocess_tee

from arbigent.core.browser import BrowserSetup
from arbigent.core.errors import FatalFault
from arbigent.drivers.options import DeviceOptions
from arbigent.drivers.web.browsers import TITLES
from arbigent.drivers.web.discovery import chosen_browser, install_hint
from arbigent.drivers.web.launching import start_browser
from arbigent.drivers.web.setup import open_context
from arbigent_dsl.project.settings import BrowserName


async def _working_version(name: BrowserName) -> str:
    running = await start_browser(DeviceOptions(), name, debuggable=False)
    try:
        # An installed Firefox may start, and still not speak this Playwright's protocol.
        await open_context(running, BrowserSetup(), (1280, 800))
        return f"{TITLES[name]} {running.browser.version}"
    finally:
        await running.stop()


def find_or_download(name: BrowserName = "chromium") -> str:
    """Returns its name and version."""
    try:
        return asyncio.run(_working_version(name))
    except FatalFault as fault:
        if chosen_browser(name):
            raise
        print(f"{fault.message}; downloading Playwright's {TITLES[name]}", flush=True)
    if subprocess_tee.run([sys.executable, "-m", "playwright", "install", name]).returncode:
        hint = install_hint(name).partition(", ")[2] or "check the network, and any proxy"
        raise FatalFault(f"{TITLES[name]} could not be downloaded", hint=hint)
    return asyncio.run(_working_version(name))
