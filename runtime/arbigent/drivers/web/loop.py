"""The thread on which Playwright runs. It can be started ahead of the driver that will use it."""

import asyncio
import os
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

if TYPE_CHECKING:
    from playwright.async_api import Playwright

_STOP_TIMEOUT_S = 5
_waiting: deque["BrowserLoop"] = deque()
_NODE_PATH = "PLAYWRIGHT_NODEJS_PATH"
_starting: list[str] = []
"""The user's own value of that variable, once for each Playwright that is being started."""
_environment_lock = threading.Lock()


class BrowserLoop:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._unclaimed: asyncio.Task[Playwright] | None = self.loop.create_task(start_playwright())
        self._thread = threading.Thread(target=self._serve, name="browser", daemon=True)
        self._thread.start()

    async def playwright(self) -> "Playwright":
        """A new one for each call. The caller stops it."""
        early, self._unclaimed = self._unclaimed, None
        return await (early or start_playwright())

    def stop(self) -> None:
        async def stop_unclaimed() -> None:
            await (await self.playwright()).stop()

        if self._unclaimed:
            with suppress(Exception):
                asyncio.run_coroutine_threadsafe(stop_unclaimed(), self.loop).result(_STOP_TIMEOUT_S)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join(1)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop):
            self.loop.run_forever()


@contextmanager
def head_start() -> Iterator[None]:
    """Playwright's process takes as long to start as the rest of a run does to load. No browser is started here."""
    # On the other thread, the import would have to share the interpreter with ours.
    with suppress(ImportError):
        import_module("playwright.async_api")
    _waiting.append(BrowserLoop())
    try:
        yield
    finally:
        with suppress(IndexError):
            _waiting.pop().stop()


def take_loop() -> BrowserLoop:
    try:
        return _waiting.pop()
    except IndexError:
        return BrowserLoop()


async def start_playwright() -> "Playwright":
    from playwright.async_api import async_playwright

    with _node_through_our_script():
        return await async_playwright().start()


@contextmanager
def _node_through_our_script() -> Iterator[None]:
    """Playwright runs whatever `PLAYWRIGHT_NODEJS_PATH` names. The script runs the user's own choice, if any."""
    script = Path(__file__).with_name("node.sh")
    if sys.platform == "win32" or not os.access(script, os.X_OK):
        yield
        return
    with _environment_lock:
        chosen = _starting[0] if _starting else os.environ.get(_NODE_PATH, "")
        _starting.append(chosen)
        cache = str(user_cache_path("arbigent") / "node")
        os.environ.update({"ARBIGENT_NODE": chosen, "ARBIGENT_NODE_CACHE": cache, _NODE_PATH: str(script)})
    try:
        yield
    finally:
        # A Playwright that the user's own code starts later must not get the script.
        with _environment_lock:
            _starting.pop()
            if not _starting:
                for name in ("ARBIGENT_NODE", "ARBIGENT_NODE_CACHE", _NODE_PATH):
                    del os.environ[name]
                os.environ.update({_NODE_PATH: chosen} if chosen else {})
