"""The web driver: blocking calls with deadlines, in front of async Playwright on a thread of its own.

With Playwright's blocking API, a call to a page that hangs never returns, and dialogs go unanswered while the caller
waits for something else.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from arbigent.core.actions import Action
from arbigent.core.browser import BrowserContext, BrowserSetup
from arbigent.core.driver import Driver, Loan
from arbigent.core.errors import EnvironmentFault, FatalFault
from arbigent.core.evidence import AppEvent
from arbigent.core.raw_tree import RawTree
from arbigent.drivers.options import DriverRequest
from arbigent.drivers.web.browsers import TITLES
from arbigent.drivers.web.loop import BrowserLoop, take_loop
from arbigent_dsl.project.settings import BrowserSettings

if TYPE_CHECKING:
    from arbigent.drivers.web.host import Host

T = TypeVar("T")

TIMEOUT_S = 20.0
"""A page that does not answer for this long hangs."""
_LAST_RESORT_S = 300
"""The host gives each call its own, shorter deadline. This one is for the thread itself."""
_CLOSE_TIMEOUT_S = 15


def open_driver(request: DriverRequest) -> Driver:
    """Returns at once. The browser starts in the background, and the first call waits for it."""
    return WebDriver(request)


class WebDriver(Driver):
    platform = "web"

    def __init__(self, request: DriverRequest, *, timeout_s: float = TIMEOUT_S) -> None:
        self._is_remote = bool(request.options.playwright_server)
        written = request.settings.web.options or BrowserSettings()
        self.set_up(BrowserSetup(written.overridden_by(BrowserSettings(browser=request.options.browser))))
        self.base_url = request.base_url
        self._clock = request.clock
        self._closed = False
        self._thread = take_loop()
        self._loop = self._thread.loop
        self._loop.set_exception_handler(lambda _, fault: request.log("debug", f"browser thread: {fault['message']}"))
        self._host = asyncio.run_coroutine_threadsafe(
            _start_host(request, timeout_s, self._thread, self.setup), self._loop
        )

    def set_up(self, setup: BrowserSetup) -> None:
        """For the attempts from now on."""
        self.setup, settings = setup, setup.settings
        remarks = [*filter(None, [settings.device]), *["remote"] * self._is_remote]
        self.name = TITLES[settings.browser or "chromium"] + f" ({', '.join(remarks)})" * bool(remarks)

    def read(self) -> RawTree:
        return self._call(lambda host: host.read())

    def screenshot(self, *, lossless: bool = True) -> bytes:
        return self._call(lambda host: host.screenshot(lossless))

    def perform(self, action: Action) -> None:
        self._call(lambda host: host.perform(action, self.base_url))

    def events(self) -> Sequence[AppEvent]:
        return self._host.result().events() if self._host.done() and not self._host.exception() else []

    def next_frame(self) -> None:
        self._call(lambda host: host.next_frame())

    def begin_attempt(self) -> None:
        self._call(lambda host: host.begin_attempt(self.setup))

    def end_attempt(self) -> list[str]:
        return self._call(lambda host: host.end_attempt())

    def browser(self) -> BrowserContext:
        from arbigent.drivers.web.context import WebContext

        return WebContext(lambda work: self._call(lambda host: host.in_session(work)), self)

    def reconnect(self) -> None:
        self._call(lambda host: host.reconnect())

    @contextmanager
    def lend(self) -> Iterator[Loan]:
        loan = self._call(lambda host: host.lend())
        try:
            yield loan
        finally:
            self._submit(lambda host: host.take_back())

    def select_css(self, css: str) -> Collection[object]:
        return self._call(lambda host: host.select_css(css))

    def switch_is_on(self, name: str) -> bool:
        return self._call(lambda host: host.switch_is_on(name))

    def close(self) -> None:
        if self._closed:
            return
        # Not through the clock, which refuses to wait once the run is cancelled.
        with suppress(Exception):
            self._submit(lambda host: host.close()).result(_CLOSE_TIMEOUT_S)
        self._closed = True
        self._thread.stop()

    def _submit(self, work: Callable[["Host"], Awaitable[T]]) -> Future[T]:
        async def run() -> T:
            if not self._host.done():
                await asyncio.shield(asyncio.wrap_future(self._host))
            return await work(self._host.result())

        if self._closed:
            raise EnvironmentFault("the browser has been closed")
        return asyncio.run_coroutine_threadsafe(run(), self._loop)

    def _call(self, work: Callable[["Host"], Awaitable[T]]) -> T:
        self._clock.checkpoint()
        future = self._submit(work)
        try:
            return self._clock.result(future, _LAST_RESORT_S)
        except TimeoutError as error:
            raise EnvironmentFault(f"the browser did not answer for {_LAST_RESORT_S} s") from error
        finally:
            future.cancel()


async def _start_host(request: DriverRequest, timeout_s: float, thread: BrowserLoop, setup: BrowserSetup) -> "Host":
    # Imported here, so that the caller does not wait for Playwright to load.
    try:
        from arbigent.drivers.web.host import Host
    except ImportError as error:
        raise FatalFault(f"Playwright cannot be loaded: {error}", hint="reinstall the playwright package") from error
    return Host(request, timeout_s, thread, setup)
