"""A page as a test sees it: through the real driver, the projection and the checks language."""

import pytest

from arbigent.core.actions import OpenLink, Tap, TypeText
from arbigent.core.clock import Clock
from arbigent.core.secrets import Secrets
from arbigent.screen.matching import find
from arbigent.screen.waiter import Waiter
from arbigent_dsl.language.parsing import parse_check, parse_selector
from tests.support.browser import fresh_driver, shared_driver


class WebPage:
    def __init__(self, driver, site=None):
        self.driver = driver
        self.site = site
        self._waiter = Waiter(driver, Clock(), Secrets(), timeout=20)
        self.perform = self._waiter.perform

    def show(self, html):
        self.open(self.site.page(html))

    def open(self, url):
        self.perform(OpenLink(url))

    @property
    def screen(self):
        return self._waiter.settled()

    @property
    def title(self):
        """Test pages tell what happened to them in their title."""
        return self.screen.tree.title

    def all(self, selector):
        return find(parse_selector(selector), self.screen)

    def one(self, selector):
        (element,) = self.all(selector)
        return element

    def target(self, selector):
        return self.screen.target(self.one(selector))

    def tap(self, selector, **how):
        self.perform(Tap(self.target(selector), **how))

    def type(self, selector, text, **how):
        self.perform(TypeText(text, self.target(selector), **how))

    def expect(self, check):
        self._waiter.expect([parse_check(check)])

    def run(self, script):
        """Change the page behind the driver's back."""

        async def evaluate(host):
            return await (await host._opening.result().tab()).page.evaluate(script)

        self._waiter.forget()
        return self.driver._call(evaluate)


@pytest.fixture(scope="module")
def _module_context():
    fresh_driver()


@pytest.fixture
def page(_module_context, site):
    """Tests of one module share a context, which saves a third of their time. Each has an origin of its own."""
    return WebPage(shared_driver(), site)


@pytest.fixture
def fresh_page(site):
    return WebPage(fresh_driver(), site)
