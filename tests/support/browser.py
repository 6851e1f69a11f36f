"""Real Chromium for tests, and pages to show in it.

    from tests.support.browser import browser, site  # noqa: F401

    def test_something(browser, site):
        browser.perform(OpenLink(site.page("<button>Save</button>")))

`browser` is a driver on a fresh context. The browser behind it is started once for each test process.
"""

import atexit
import itertools
import os
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from arbigent.core.actions import Target
from arbigent.core.browser import BrowserSetup
from arbigent.core.clock import Clock
from arbigent.core.errors import FatalFault
from arbigent.drivers.options import DeviceOptions, DriverRequest
from arbigent.drivers.servers import serving
from arbigent.drivers.web.driver import open_driver
from arbigent_dsl.project.settings import BrowserSettings, Server
from tests.support.needs import ROOT, missing

BROWSER = os.environ.get("ARBIGENT_TEST_BROWSER")
"""Another than Chromium, for `browser` and the fixtures that build on it."""
SHOP = ROOT / "examples/shop/site"


def driver_request(**fields):
    return DriverRequest(**{"clock": Clock(), "log": lambda level, line: None, "project_folder": Path(), **fields})


@cache
def shared_driver():
    """It can be lent to the Maestro CLI. Do not close it."""
    driver = open_driver(driver_request(will_lend=True, options=DeviceOptions(browser=BROWSER)))
    atexit.register(driver.close)
    return driver


def fresh_driver(base_url=""):
    driver = shared_driver()
    driver.set_up(BrowserSetup(BrowserSettings(browser=BROWSER)))
    try:
        driver.begin_attempt()
    except FatalFault as fault:
        missing(f"{fault.message}: {fault.hint}")
    driver.base_url = base_url
    return driver


@contextmanager
def served(folder):
    """The base URL of a folder of pages, such as `SHOP`."""
    with serving(Server(directory="."), "", Path(folder), Clock(), lambda level, line: None) as url:
        yield url


class Site:
    """Pages given as text. A route is a text, or a function that takes the request handler and returns one."""

    def __init__(self):
        self.routes = {}
        self.closing = threading.Event()
        self._numbers = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self.routes))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.other_origin = f"http://localhost:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def page(self, html, path=None):
        path = path or f"/page-{next(self._numbers)}"
        self.routes[path] = html if callable(html) else f"<!doctype html>{html}"
        return self.url + path

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def _handler_for(routes):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            route = routes.get(self.path.partition("?")[0])
            body = (route(self) if callable(route) else route or "Not found").encode()
            try:
                self.send_response(404 if route is None else 200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)
            except ConnectionError:
                pass

        do_POST = do_GET

        def log_message(self, *_):
            pass

    return Handler


@pytest.fixture
def browser():
    return fresh_driver()


@pytest.fixture
def site():
    pages = Site()
    yield pages
    pages.close()


def settled(driver, seconds=30):
    """The raw tree, once it is not busy and two reads agree."""
    deadline = Clock().deadline(seconds)
    tree = driver.read()
    while not deadline.passed:
        driver.next_frame()
        previous, tree = tree, driver.read()
        if not tree.busy and tree == previous:
            return tree
    raise AssertionError(f"the page did not settle within {seconds} s")


def by_id(tree, html_id):
    (node,) = (node for node in tree.root.walk() if node.attributes.get("id") == html_id)
    return node


def target(node):
    return Target(node.bounds.centre, node)


def shown_text(node):
    texts = (part for part in node.walk() if part.tag == "#text" and ":hidden" not in part.attributes)
    return " ".join(" ".join(part.attributes["text"] for part in texts).split())
