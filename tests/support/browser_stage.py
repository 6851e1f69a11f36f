"""A `Stage` whose app is in the tests' shared browser, in real time."""

from dataclasses import replace

from arbigent.core.clock import Clock
from arbigent.drivers.web.driver import open_driver
from arbigent.engine.supervised_driver import SupervisedDriver
from tests.support.browser import fresh_driver


class _Borrowed(SupervisedDriver):
    """The run closes its driver, and this one stays open."""

    def __init__(self, base_url):
        super().__init__(fresh_driver(base_url), (), None)
        self.begin_attempt, self.end_attempt = self._driver.begin_attempt, self._driver.end_attempt


def run_in_browser(stage, model=None, **options):
    """An actor gets a new browser."""
    usual, openers = type(stage).extensions, iter([lambda request: _Borrowed(request.base_url)])
    stage.extensions = lambda *given, **more: replace(
        usual(stage, *given, **more), open_driver=lambda request: next(openers, open_driver)(request), make_clock=Clock
    )
    return stage.run(None, model, **options)
