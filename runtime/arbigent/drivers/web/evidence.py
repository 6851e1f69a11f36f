"""Notes what an app does behind its screen: requests, errors, dialogs and downloads."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from playwright.async_api import BrowserContext, ConsoleMessage, Error, Page, Request, Response, WebError
from playwright.async_api import Download as BrowserDownload

from arbigent.core.evidence import LONGEST_DOWNLOAD, AppEvent, BrowserDialog, Download, HttpRequest, PageError
from arbigent.drivers.web import answers, graphql
from arbigent.drivers.web.sites import same_site

_PROMPTED_S = 1.0
"""A request that starts this soon after an action or a page load is put down to it."""
_FOLLOW_UP_S = 0.3
"""Likewise after the answer to such a request."""
_STARTING_S = 0.25
"""An exception this soon after a script has arrived comes from its start."""
_FRAME = re.compile(r"^\s+at .*?(https?://\S+):\d+:\d+\)?$", re.MULTILINE)
_LONGEST_BODY = 2**20
_LONGEST_ERROR = 2000
_BODY_TIMEOUT_S = 10
_MOST_ERRORS = 2000
_MOST_LOGGED = 100
_BEACONS = frozenset({"ping", "beacon", "cspreport", "cspviolationreport"})
_CANCELLED = (
    "net::ERR_ABORTED",
    "net::ERR_INTERNET_DISCONNECTED",
    "NS_BINDING_ABORTED",
    "NS_ERROR_OFFLINE",
    "cancelled",
    "Load request cancelled",
)


class Evidence:
    """The browser's thread writes `events`, and any thread may copy it."""

    def __init__(self, context: BrowserContext) -> None:
        self.events: list[AppEvent] = []
        self.base_url = ""
        self.sees_bodies = True
        self.is_lent = False
        """The Maestro CLI acts, and we cannot see when."""
        self._open: dict[Request, int] = {}
        self._prompted_until = self._acted_at = 0.0
        self._answered_since_action: set[tuple[str, str]] = set()
        self._error_count = 0
        self._lists: dict[str, Response] = {}
        self._foreign_scripts: dict[str, float] = {}
        context.on("page", self._on_page)
        context.on("console", self._on_console)
        context.on("weberror", self._on_exception)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)

    def before_action(self) -> None:
        self._acted_at = time.monotonic()

    def prompt(self) -> None:
        """An action or a page load has given the page a reason to send something."""
        self._prompted_until = time.monotonic() + _PROMPTED_S
        self._answered_since_action.clear()
        self._foreign_scripts.clear()

    def note_dialog(self, message: str) -> None:
        self.events.append(BrowserDialog(message))

    def abandon(self, requests: Collection[Request]) -> None:
        """The end of a request is not always reported once its document has gone."""
        for request in [one for one in requests if one in self._open]:
            self._update(self._open.pop(request), pending=False, cancelled=True)

    def log_lines(self) -> list[str]:
        """What went wrong. The latest comes last, however often it came before."""
        counts: Counter[str] = Counter()
        for line in filter(None, map(_log_line, self.events)):
            counts[line] = counts.pop(line, 0) + 1
        lines = [_counted(line, count) for line, count in counts.items()]
        earlier = sum(list(counts.values())[:-_MOST_LOGGED])
        return [f"({earlier} earlier)", *lines[-_MOST_LOGGED:]] if earlier else lines

    def _update(self, at: int, **changes: Any) -> None:
        self.events[at] = replace(self.events[at], **changes)

    def _on_page(self, page: Page) -> None:
        page.on("download", self._on_download)

    def _on_console(self, message: ConsoleMessage) -> None:
        # The request itself is reported, with its address.
        is_wanted = message.type == "error" and not message.text.startswith("Failed to load resource")
        if is_wanted and self._error_count < _MOST_ERRORS:
            self._error_count += 1
            self.events.append(PageError(_clipped(message.text), uncaught=False))

    def _on_exception(self, error: WebError) -> None:
        name, now = (error.error.name or "exception").removeprefix("Uncaught "), time.monotonic()
        arrived = [self._foreign_scripts.get(url, -_STARTING_S) for url in _FRAME.findall(error.error.stack or "")]
        foreign = bool(arrived) and now - min(arrived) < _STARTING_S
        event = PageError(_clipped(f"{name}: {error.error.message}"), foreign=foreign)
        # A page that throws in a loop must not fill the memory, nor hide another exception.
        if self._error_count < _MOST_ERRORS or event not in self.events[-_MOST_ERRORS:]:
            self._error_count += 1
            self.events.append(event)

    def _on_request(self, request: Request) -> None:
        if not request.url.startswith("http"):
            return
        event = self._event_of(request)
        # Pictures, fonts and streams matter only if they fail.
        if event.kind != "asset" or event.may_write or request.resource_type == "script":
            self._open[request] = len(self.events)
            self.events.append(event)

    async def _on_response(self, response: Response) -> None:
        request, status = response.request, response.status
        at = self._open.get(request)
        if at is None:
            if status >= 400:
                self.events.append(replace(self._event_of(request), status=status, pending=False))
            return
        event, told = self.events[at], {}
        assert isinstance(event, HttpRequest)
        is_json = response.ok and bool(re.search(r"[/+]json\b", response.headers.get("content-type", "")))
        if request.resource_type == "script" and not event.own_site:
            self._foreign_scripts[request.url] = time.monotonic()
        if status in (307, 308) and "location" in response.headers:
            # The very same request follows, to another address, and only that one counts.
            self._update(at, kind="beacon")
        elif response.ok and event.kind == "data" and (event.graphql or event.is_write):
            del self._open[request]
            told = await self._told_by(response, event, has_json=is_json or bool(event.graphql))
            self._note_answer(at)
        elif is_json and event.method == "GET" and event.own_site:
            self._lists[event.path.rstrip("/")] = response
        self._update(at, status=status, **told)

    async def _told_by(self, response: Response, event: HttpRequest, *, has_json: bool) -> dict[str, Any]:
        """Whether it was refused, and which record of a list that the page has read it is about."""
        told: dict[str, Any] = {}
        listed, _, key = event.path.rstrip("/").rpartition("/")
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_BODY_TIMEOUT_S):
                told["refused"] = has_json and answers.is_refusal(await response.body())
                if earlier := self._lists.get(listed):
                    told["record"], told["other_records"] = answers.texts_of_records(await earlier.body(), key)
        return told

    def _on_end(self, request: Request) -> None:
        at, failure = self._open.pop(request, None), request.failure or ""
        cancelled = failure in _CANCELLED
        if at is not None:
            event = self.events[at]
            assert isinstance(event, HttpRequest)
            aborted = failure == _CANCELLED[0] and event.prompted and event.started > self._acted_at
            self._update(at, failure=failure, cancelled=cancelled, aborted=aborted and not self._is_leaving())
            self._note_answer(at)
        elif failure and not cancelled and request.url.startswith("http"):
            self.events.append(replace(self._event_of(request), failure=failure, pending=False))

    def _is_leaving(self) -> bool:
        """A page that asks for the next one drops its requests before that has come."""
        pages = (one for one in reversed(self.events) if isinstance(one, HttpRequest) and one.kind == "page")
        return self.is_lent or any(page.started > self._acted_at for page in islice(pages, 1))

    def _note_answer(self, at: int) -> None:
        self._update(at, pending=False)
        if isinstance(event := self.events[at], HttpRequest) and event.prompted:
            asked = event.method, event.address
            # An answer that only leads to the same request again is polling.
            if asked not in self._answered_since_action:
                self._prompted_until = max(self._prompted_until, time.monotonic() + _FOLLOW_UP_S)
            self._answered_since_action.add(asked)

    async def _on_download(self, download: BrowserDownload) -> None:
        at = len(self.events)
        self.events.append(Download(download.suggested_filename, pending=True))
        try:
            with TemporaryDirectory(prefix="arbigent-") as folder:
                file = Path(folder, "download")
                await download.save_as(file)
                self._update(at, content=await asyncio.to_thread(_start_of, file), pending=False)
        except (Error, OSError) as error:
            self._update(at, failure=str(error).partition("\n")[0], pending=False)

    def _event_of(self, request: Request) -> HttpRequest:
        page_url, is_page = "", request.is_navigation_request()
        # A service worker's request has no frame, and nor has a new tab's first.
        with suppress(Error):
            page_url, is_page = request.frame.page.url, is_page and request.frame.parent_frame is None
        body, now = _body_of(request) if self.sees_bodies else None, time.monotonic()
        kind, operation = graphql.operation_in(body or "")
        return HttpRequest(
            method=request.method,
            url=request.url,
            kind=_kind_of(request.resource_type, is_page),
            own_site=same_site(request.url, self.base_url)
            or same_site(request.url, page_url)
            or (is_page and request.method == "GET"),
            body=body,
            graphql=kind,
            operation=operation,
            pending=True,
            prompted=is_page or self.is_lent or now < self._prompted_until,
            started=now,
        )


def _kind_of(resource_type: str, is_page: bool) -> Literal["page", "data", "asset", "beacon"]:
    if is_page:
        return "page"
    return "beacon" if resource_type in _BEACONS else "data" if resource_type in ("xhr", "fetch") else "asset"


def _body_of(request: Request) -> str | None:
    content = request.post_data_buffer
    if content is None:
        # Chromium does not hand over a form that holds a file.
        return None if "multipart" in request.headers.get("content-type", "") else ""
    return content.decode(errors="replace") if len(content) <= _LONGEST_BODY else None


def _start_of(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(LONGEST_DOWNLOAD)


def _clipped(text: str) -> str:
    """At a space, since half of a secret would no longer be recognised and masked."""
    return text if len(text) <= _LONGEST_ERROR else f"{text[:_LONGEST_ERROR].rpartition(' ')[0]} …"


def _log_line(event: AppEvent) -> str:
    if isinstance(event, HttpRequest) and event.went_wrong:
        what = f"failed: {event.failure}" if event.status is None else event.outcome.removeprefix("was ")
        return _clipped(f"{event.method} {event.url} {what}")
    return str(event) if isinstance(event, PageError) else ""


def _counted(text: str, count: int) -> str:
    first, newline, rest = text.partition("\n")
    return text if count == 1 else f"{first} ({count} times){newline}{rest}"
