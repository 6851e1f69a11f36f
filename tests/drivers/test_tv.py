"""The D-pad on Android TV, on tvOS and on a web page with arrow keys."""

from pathlib import Path

import pytest

from arbigent.actions.dpad import DeadEnd, move_focus
from arbigent.agent.listing import list_screen
from arbigent.core.actions import Key, LaunchApp, PressKey
from arbigent.core.clock import Clock
from arbigent.core.secrets import Secrets
from arbigent.screen.matching import find
from arbigent.screen.waiter import Waiter
from arbigent_dsl.language.parsing import parse_check, parse_selector
from tests.support.browser import fresh_driver, site  # noqa: F401
from tests.support.devices.apps import PLAYER


@pytest.fixture(params=["android", "ios", "web"])
def waiter(request):
    if request.param == "web":
        driver = fresh_driver()
        app = request.getfixturevalue("site").page(Path(__file__).with_name("player.html").read_text())
    else:
        lab = request.getfixturevalue("lab")
        driver, app = lab.drive(getattr(lab, request.param)(tv=True)), PLAYER
    made = Waiter(driver, Clock(), Secrets(), 20)
    made.perform(LaunchApp(app))
    made.expect([parse_check('visible button "Alps" focused')])
    return made


def card(title):
    return lambda screen: find(parse_selector(f'button "{title}"'), screen)[0]


def test_the_focus_is_moved_to_an_element_listed_and_pressed(waiter):
    move_focus(card("Fjords"), waiter)
    assert 'button "Fjords" focused' in list_screen(waiter.settled()).text
    waiter.perform(PressKey(Key.CENTER))
    waiter.expect([parse_check('visible "Playing Fjords"')])


def test_an_element_that_no_arrow_leads_to_is_a_dead_end(waiter):
    with pytest.raises(DeadEnd) as raised:
        move_focus(card("Premium"), waiter)
    assert "it stops on button" in raised.value.found
    waiter.expect([parse_check('visible "Choose a film"')])
