from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from arbigent.drivers.web.discovery import chosen_browser, installed_browser
from arbigent.models.providers import PROVIDERS
from tests.studio.pages import TIMEOUT_MS
from tests.studio.rig import studio_in
from tests.support.toy_app import Todos


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for provider in PROVIDERS.values():
        monkeypatch.delenv(provider.key_variable, raising=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def launch(folder):
    """Starts a studio on a project's text, or on the folder as it is."""
    with ExitStack() as stack:

        def start(text=None, **options):
            if text is not None:
                (folder / "arbigent.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
            return stack.enter_context(studio_in(folder, **options))

        yield start


class KeptTodos(Todos):
    openings = closings = 0

    def close(self):
        self.closings += 1


@pytest.fixture
def app(monkeypatch):
    """A list with Bread on it, in place of a browser."""
    todos = KeptTodos("Bread")

    def open_driver(platform, request):
        todos.clock, todos.base_url = request.clock, request.base_url
        todos.openings += 1
        return todos

    monkeypatch.setattr("arbigent.studio.running.device.open_driver", open_driver)
    return todos


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chosen_browser() or installed_browser())


@pytest.fixture
def page(chromium):
    """A script error, or a request to any other address than the studio's, fails the test."""
    page, faults, asked = chromium.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce"), [], []
    page.set_default_timeout(TIMEOUT_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: asked.append(request.url))
    opened = []
    page.on("framenavigated", lambda frame: opened.append(frame.url.partition("#")[0]))
    yield page
    page.context.close()
    assert faults + [url for url in asked if not url.startswith(tuple(opened))] == []
