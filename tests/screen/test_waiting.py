from dataclasses import replace

import pytest

from arbigent.core.errors import StepFailure
from arbigent.core.secrets import Secrets
from arbigent.screen.waiter import Waiter
from arbigent_dsl.language.parsing import parse_check
from tests.support.fake_clock import FakeClock
from tests.support.toy_app import ToyApp


def watching(app):
    app.clock = FakeClock()
    return Waiter(app, app.clock, Secrets(), timeout=10)


def test_a_still_screen_is_settled_by_two_reads_and_no_pause():
    app = ToyApp("<p>Ready</p>")
    waiter = watching(app)
    assert waiter.settled() is waiter.settled()
    assert (app.reads, app.clock.now()) == (2, 0)


def test_a_pending_request_is_waited_for():
    class Loading(ToyApp):
        def read(self):
            return replace(super().read(), busy=self.clock.now() < 3)

    app = Loading("<p>Saved</p>")
    waiter = watching(app)
    app.later(2.9, lambda: app.show("<p>Failed</p>"))
    assert waiter.settled().content.strip() == "Failed"


def test_a_stopwatch_does_not_use_up_the_timeout():
    app = ToyApp()
    app.view = lambda: f"<p>Lap {app.reads}</p>"
    watching(app).settled()
    assert app.clock.now() < 2


def test_expect_polls_until_the_checks_hold_together_and_then_gives_up():
    app = ToyApp("<p>One</p>")
    waiter = watching(app)
    app.later(4, lambda: app.show("<p>Two</p>"))
    waiter.expect([parse_check('visible "Two"')])
    assert 4 <= app.clock.now() < 4.3
    with pytest.raises(StepFailure) as failure:
        waiter.expect([parse_check('visible "Two"'), parse_check('visible "One"')])
    assert (failure.value.expected, round(app.clock.now())) == ('visible "One"', 14)
