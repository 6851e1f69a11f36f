"""One browser context: its tabs, their dialogs and their traffic."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from mimetypes import guess_type
from pathlib import Path
from typing import Self

from playwright.async_api import Browser, BrowserContext, Dialog, Error, FileChooser, FilePayload, Frame, Page, Request

from arbigent.core.events import Log
from arbigent.core.geometry import Rect
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent.drivers.web import script
from arbigent.drivers.web.evidence import Evidence
from arbigent.drivers.web.reading import Reader
from arbigent.drivers.web.traffic import Traffic

_NAVIGATION_GLANCE_S = 1.0
_MOST_DIALOGS_SHOWN = 3
_DIALOG_HEIGHT = 24


@dataclass(slots=True, eq=False)
class Tab:
    page: Page
    reader: Reader
    navigation: Request | None = None
    """The request for its next document, until that arrives."""
    requests: set[Request] = field(default_factory=set)
    crashed: bool = False
    forget_arguments: Callable[[], Awaitable[None]] | None = None


class Session:
    """The newest tab is the one in use. When it closes, the one before it is."""

    def __init__(self, context: BrowserContext, viewport: tuple[int, int], log: Log) -> None:
        self.context = context
        self.viewport = viewport
        self.evidence = Evidence(context)
        self.traffic = Traffic(time.monotonic)
        self.switches = {"airplane_mode": False, "dark_mode": False}
        self.permissions: set[str] = set()
        self.tabs: list[Tab] = []
        self.tracing = False
        self._log = log
        self._dialogs: list[str] = []
        self._files: list[FilePayload] = []
        context.on("page", self._on_page)
        context.on("dialog", self._on_dialog)
        context.on("request", self._on_request)
        context.on("requestfinished", self._on_request_end)
        context.on("requestfailed", self._on_request_end)

    @classmethod
    async def open(cls, browser: Browser, viewport: tuple[int, int], log: Log) -> Self:
        context = await browser.new_context(viewport={"width": viewport[0], "height": viewport[1]})
        session = cls(context, viewport, log)
        await context.add_init_script(script.source())
        await context.new_page()
        return session

    async def tab(self) -> Tab:
        if not self.tabs:
            await self.context.new_page()
        return self.tabs[-1]

    async def read(self) -> RawTree:
        tab = await self.tab()
        reading = asyncio.create_task(tab.reader.read())
        try:
            # Chromium holds calls back while it waits for the next document, and that is not a hang.
            while not (await asyncio.wait([reading], timeout=_NAVIGATION_GLANCE_S))[0]:
                if tab.navigation is not None:
                    return self._between_pages(tab)
            tree = reading.result()
        except script.DocumentGone:
            return await self.read()
        except Error:
            if tab.page.is_closed() and self.tabs:
                return await self.read()
            raise
        finally:
            reading.cancel()
        busy = tab.navigation is not None or self.traffic.is_busy(page_is_moving=tree.busy)
        return replace(tree, root=self._with_dialogs(tree), busy=busy or tab not in self.tabs[-1:])

    def before_action(self) -> None:
        self._dialogs.clear()
        self.stir()

    def stir(self) -> None:
        """An action or a navigation has given the page a reason to work."""
        self.traffic.stir()
        self.evidence.prompt()

    def offer_files(self, files: tuple[Path, ...]) -> None:
        """Answer file choosers with these from now on. They are read now, as the caller may not keep them."""
        if not self._files:
            for tab in self.tabs:
                tab.page.on("filechooser", self._on_file_chooser)
        self._files = [
            FilePayload(name=file.name, mimeType=guess_type(file.name)[0] or "", buffer=file.read_bytes())
            for file in files
        ]

    async def abandon(self, tab: Tab) -> None:
        """Give up a tab that crashed or hangs. Cookies and storage stay, for the steps that clean up."""
        self._on_close(tab)
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(tab.page.close(), 5)

    def _between_pages(self, tab: Tab) -> RawTree:
        viewport = Rect(0, 0, *self.viewport)
        return RawTree("web", RawNode("body", {}, viewport), viewport, tab.page.url, busy=True)

    def _with_dialogs(self, tree: RawTree) -> RawNode:
        if not self._dialogs:
            return tree.root
        shown = [
            RawNode("#dialog", {":message": message}, Rect(0, 0, tree.viewport.width, _DIALOG_HEIGHT))
            for message in self._dialogs
        ]
        return replace(tree.root, children=[*tree.root.children, *shown])

    async def _on_dialog(self, dialog: Dialog) -> None:
        self.evidence.note_dialog(dialog.message)
        if dialog.message:
            self._log("debug", f"accepted the page's {dialog.type} dialog: {dialog.message}")
            self._dialogs = [*self._dialogs, dialog.message][-_MOST_DIALOGS_SHOWN:]
        # The Maestro CLI may have answered first.
        with suppress(Error):
            await dialog.accept(dialog.default_value)

    async def _on_file_chooser(self, chooser: FileChooser) -> None:
        try:
            await chooser.set_files(self._files if chooser.is_multiple() else self._files[-1:])
        except Error as error:
            self._log("warn", f"could not give the page its files: {error}")

    def _on_page(self, page: Page) -> None:
        tab = Tab(page, Reader(page))
        self.tabs.append(tab)
        self.traffic.stir()
        page.on("close", lambda _: self._on_close(tab))
        page.on("crash", lambda _: setattr(tab, "crashed", True))
        page.on("framenavigated", lambda frame: self._on_navigated(tab, frame))
        if self._files:
            page.on("filechooser", self._on_file_chooser)

    def _on_close(self, tab: Tab) -> None:
        if tab in self.tabs:
            self.tabs.remove(tab)
        self.traffic.forget(tab.requests.__contains__)
        self.evidence.abandon(tab.requests)

    def _on_navigated(self, tab: Tab, frame: Frame) -> None:
        if frame.parent_frame is None and tab.navigation is not None:
            left_behind = tab.requests - {tab.navigation}
            self.traffic.forget(left_behind.__contains__)
            self.evidence.abandon(left_behind)
            self.stir()
            tab.requests -= left_behind
            tab.navigation = None

    def _on_request(self, request: Request) -> None:
        self.traffic.started(request, request.url, request.resource_type)
        # A service worker's request has no frame, and nor has a new tab's first.
        with suppress(Error):
            frame = request.frame
            for tab in self.tabs:
                if tab.page == frame.page:
                    tab.requests.add(request)
                    if frame.parent_frame is None and request.is_navigation_request():
                        tab.navigation = request

    def _on_request_end(self, request: Request) -> None:
        self.traffic.ended(request)
        for tab in self.tabs:
            tab.requests.discard(request)
            if tab.navigation == request:
                tab.navigation = None
