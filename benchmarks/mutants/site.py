"""Serves an app with one change made to its source, and with the probe in it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.mutants.catalogue import App, Change, Edits, Goal
from benchmarks.mutants.reference import Reached, driven
from tests.support import subjects
from tests.support.web_page import WebPage

TRUTH = "async () => { await probe.atRest(); return { state: probe.state(), received: probe.received }; }"
"""Evaluated in the page: what the app stored and shows, and which element received each input."""

_SLOW_S = 0.4


def edited(files: dict[str, str], edits: Edits, change: Change) -> dict[str, str]:
    files = dict(files)
    for name, replacements in edits.items():
        for old, new in replacements.items():
            if old not in files[name]:
                raise LookupError(f'"{change.name}" no longer fits the app: {name} lacks {old}')
            files[name] = files[name].replace(old, new)
    return files


def changed_files(app: App, folder: Path, main_script: str, change: Change, goal: Goal) -> dict[str, str]:
    files = {
        name: (folder / name).read_text("utf-8") for name in {"index.html", main_script, *app.marks, *change.replace}
    }
    files = edited(edited(files, app.marks, change), change.replace, change)
    files[main_script] += f"\n{{\n{change.script}\n}}"
    probe = f"""{Path(__file__).with_name("probe.js").read_text("utf-8")}
        probe.storage = {json.dumps(app.storage)};
        probe.state = () => [({app.state})(JSON.parse(localStorage[probe.storage])), probe.shown()];
        localStorage[probe.storage] = JSON.stringify({json.dumps(goal.stored)});
        history.replaceState(null, "", {json.dumps(goal.path)});"""
    head = f"<script>{probe}</script><style>{change.style}</style></head>"
    return {**files, "index.html": files["index.html"].replace("</head>", head)}


class Site:
    def __init__(self, app: App, folder: Path, main_script: str) -> None:
        self.app = app
        self._folder = folder
        self._main_script = main_script
        self._files: dict[str, str] = {}
        self._url = ""

    def show(self, change: Change, goal: Goal) -> str:
        """The URL at which the changed app now waits, ready for the goal."""
        self._files = changed_files(self.app, self._folder, self._main_script, change, goal)
        return self._url

    def truth(self, page: WebPage) -> dict[str, object]:
        return page.run(TRUTH)

    def reached(self, browser: Browser, change: Change, goal: Goal, timeout_ms: int) -> Reached:
        with driven(browser, self.show(change, goal), goal, timeout_ms) as page:
            return Reached(page.evaluate(TRUTH)["state"])

    @contextmanager
    def serving(self) -> Iterator["Site"]:
        site = self

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self) -> None:
                name = self.path.lstrip("/") or "index.html"
                with suppress(ConnectionError):
                    if name == "slow":
                        time.sleep(_SLOW_S)
                    if name in site._files or name == "slow":
                        self._send(name, site._files.get(name, "").encode())
                    else:
                        super().do_GET()

            def _send(self, name: str, body: bytes) -> None:
                self.send_response(200)
                self.send_header("Content-Type", f"{self.guess_type(name)}; charset=utf-8")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                pass

        with subjects.serving(self._folder, Handler) as url:
            self._url = f"{url}/"
            yield self
