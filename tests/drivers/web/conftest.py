import pytest

from arbigent.engine.extensions import Extensions
from tests.support.browser import browser, fresh_driver, site  # noqa: F401
from tests.support.scripted_model import ScriptedModel
from tests.support.web_page import _module_context, fresh_page, page  # noqa: F401


@pytest.fixture
def play(stage, site, monkeypatch):  # noqa: F811
    """Runs steps on a page, in the tests' one browser and in real time: by a model's moves, or else by routes."""
    driver = fresh_driver()
    monkeypatch.setattr(driver, "close", lambda: None)

    def lend(request):
        driver.base_url = request.base_url
        return driver

    stage.extensions = lambda _, model: Extensions(model=model, open_driver=lend)

    def run(html, *steps, moves=None, timeout_ms=10_000, scenario=None, **settings):
        opening = {"maestro": [{"openLink": site.page(html, "/app")}]}
        main = {"id": "main", "steps": [opening, *steps], **(scenario or {})}
        stage.project(main, timeoutMs=timeout_ms, os="web", maestro={"engine": "builtin"}, **settings)
        run.model = ScriptedModel(moves) if moves else None
        return stage.run(None, run.model, routes="auto" if moves else "frozen", verify_routes=False)

    return run
