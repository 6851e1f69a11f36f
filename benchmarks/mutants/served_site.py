"""Serves an app that has a server of its own, with one change made to the page or to the server."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser

from benchmarks.mutants.catalogue import App, Change, Goal
from benchmarks.mutants.reference import Reached, driven
from benchmarks.mutants.site import edited
from tests.support import subjects
from tests.support.web_page import WebPage

_SHOWN = "[document.body.innerText, ...[...document.querySelectorAll('input')].map((field) => field.value)]"
_LONGEST_TIMER_MS = 500
_LONGEST_ANSWER_S = 10


@dataclass
class _Visit:
    """Each new browser context gets data of its own, so a retry or a second replay starts as the first did."""

    data: dict[str, Any]
    traffic: list[str] = field(default_factory=list)
    busy: list[object] = field(default_factory=list)


def changed_files(folder: Path, change: Change) -> dict[str, str]:
    files = {name: (folder / name).read_text("utf-8") for name in ("index.html", "app.py")}
    files = edited(files, change.replace, change)
    return {**files, "index.html": files["index.html"].replace("</script>", f"{change.script}\n</script>")}


class ServedSite:
    def __init__(self, app: App, folder: Path) -> None:
        self.app = app
        self._folder = folder
        self._url = self._page = ""
        self._server: dict[str, Any] = {}
        self._visits: list[_Visit] = []
        self._over = threading.Event()

    def show(self, change: Change, goal: Goal) -> str:
        self._over.set()
        files = changed_files(self._folder, change)
        self._page, self._server, self._over = files["index.html"], {}, threading.Event()
        exec(compile(files["app.py"], change.name, "exec"), self._server)
        return self._url

    def truth(self, page: WebPage) -> dict[str, object]:
        return {"state": [self._stored(), page.run(_SHOWN)], "received": []}

    def reached(self, browser: Browser, change: Change, goal: Goal, timeout_ms: int) -> Reached:
        with driven(browser, self.show(change, goal), goal, timeout_ms) as page:
            page.wait_for_timeout(_LONGEST_TIMER_MS)
            self._stored()
            # An answer may have led to another request.
            page.wait_for_timeout(_LONGEST_TIMER_MS / 2)
            stored, shown = self._stored(), page.evaluate(_SHOWN)
            return Reached([stored, shown], signs=[shown, sorted(self._visits[-1].traffic)])

    def _stored(self) -> str:
        """The latest visit's data, but for ids, once the server has finished its work."""
        visit, give_up = self._visits[-1], time.monotonic() + _LONGEST_ANSWER_S
        while visit.busy:
            if time.monotonic() > give_up:
                raise RuntimeError("the app's server does not come to rest")
            time.sleep(0.01)
        without_ids = json.loads(json.dumps(visit.data), object_hook=lambda record: {**record, "id": None})
        return json.dumps(without_ids, sort_keys=True)

    def _answer(self, method: str, path: str, body: str, cookies: str) -> tuple[int, dict[str, str], str]:
        if path == "/":
            self._visits.append(_Visit(self._server["new_data"]()))
            cookie = f"visit={len(self._visits) - 1}"
            return 200, {"Content-Type": "text/html", "Set-Cookie": cookie}, self._page
        # A third party gets no cookie.
        visit = self._visits[int(cookies.removeprefix("visit="))] if cookies else _Visit({})
        over = self._over
        visit.traffic.append(f"{method} {path} {body}")
        visit.busy.append(path)
        try:
            reply = self._server["answer"](method, path, body, visit.data)
        finally:
            visit.busy.remove(path)
        if reply is None:
            over.wait(600)
            raise ConnectionError
        visit.traffic.append(f"{method} {path}: {reply}")
        return reply

    @contextmanager
    def serving(self) -> Iterator["ServedSite"]:
        site = self

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self) -> None:
                with suppress(ConnectionError):
                    sent = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
                    status, headers, text = site._answer(self.command, self.path, sent, self.headers["Cookie"] or "")
                    self.send_response(status)
                    for name, value in {**headers, "Content-Length": str(len(text.encode()))}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(text.encode())

            do_POST = do_DELETE = do_GET

            def log_message(self, *_: object) -> None:
                pass

        with subjects.serving(self._folder, Handler) as url:
            self._url = f"{url}/"
            try:
                yield self
            finally:
                self._over.set()
