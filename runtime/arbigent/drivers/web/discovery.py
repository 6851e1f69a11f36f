"""Finds a browser to run. Playwright's own is not looked for here: Playwright knows where it is."""

import os
import shutil
from pathlib import Path

from arbigent.core.errors import FatalFault
from arbigent_dsl.project.settings import BrowserName

VARIABLES: dict[BrowserName, str] = {"chromium": "ARBIGENT_BROWSER", "firefox": "ARBIGENT_FIREFOX"}
"""Only Playwright's own build of WebKit can be driven."""

_PRODUCTS = {"chromium": "Chrome or Chromium", "firefox": "Firefox"}
_FIREFOXES = (
    *("firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"),
    r"${PROGRAMFILES}\Mozilla Firefox\firefox.exe",
)
_COMMANDS = ("google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "chrome", "microsoft-edge")
_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"${PROGRAMFILES}\Google\Chrome\Application\chrome.exe",
    r"${LOCALAPPDATA}\Google\Chrome\Application\chrome.exe",
    r"${PROGRAMFILES(X86)}\Microsoft\Edge\Application\msedge.exe",
)


def install_hint(browser: BrowserName) -> str:
    command = "run `arbigent install-browser`" if browser == "chromium" else f"run `arbigent install-browser {browser}`"
    return (
        f"{command}, install {_PRODUCTS[browser]}, or set {VARIABLES[browser]} to one"
        if browser in VARIABLES
        else command
    )


def chosen_browser(browser: BrowserName = "chromium") -> str | None:
    """The program that the browser's environment variable names, by path or by command."""
    name = os.environ.get(VARIABLES[browser], "").strip() if browser in VARIABLES else ""
    if not name:
        return None
    if found := shutil.which(os.path.expanduser(name)):  # noqa: PTH111 (a Path would drop a leading ./)
        return str(Path(found).absolute())
    raise FatalFault(
        f'no browser at "{name}", which {VARIABLES[browser]} names',
        hint=f"set it to the program file of a {_PRODUCTS[browser]}, or unset it to have one found",
    )


def installed_browser(browser: BrowserName = "chromium") -> str | None:
    candidates = {"chromium": (*_COMMANDS, *_PLACES), "firefox": _FIREFOXES, "webkit": ()}[browser]
    return next(filter(None, map(shutil.which, map(os.path.expandvars, candidates))), None)
