"""What every driver does alike, on the same small app."""

import io
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image

from arbigent.core import actions
from arbigent.core.actions import Key
from arbigent.core.clock import Clock
from arbigent.core.driver import Driver
from arbigent.core.errors import ActionRefused
from arbigent.core.secrets import Secrets
from arbigent.drivers.options import DeviceOptions
from arbigent.screen.matching import find
from arbigent.screen.waiter import Waiter
from arbigent_dsl.language.parsing import parse_check, parse_selector
from tests.support.browser import fresh_driver, site  # noqa: F401
from tests.support.devices.apps import NOTES

EVERY_WAY = ["web", "android", "android without its server", "ios", "ios through idb"]


@dataclass
class Subject:
    driver: Driver
    app: str
    archive_link: str

    def __post_init__(self):
        self.waiter = Waiter(self.driver, Clock(), Secrets(), 20)
        self.do = self.waiter.perform

    def element(self, selector):
        (element,) = find(parse_selector(selector), self.waiter.settled())
        return element

    def target(self, selector):
        return self.waiter.settled().target(self.element(selector))

    def type(self, text, selector='id "title"', **how):
        self.do(actions.TypeText(text, self.target(selector), **how))

    def expect(self, check):
        self.waiter.expect([parse_check(check)])

    def title_becomes(self, text):
        self.waiter.until(lambda _: self.element('id "title"').facts.value == text)
        assert self.element('id "title"').facts.value == text


@pytest.fixture(params=EVERY_WAY)
def subject(request):
    if request.param == "web":
        url = request.getfixturevalue("site").page(Path(__file__).with_name("notes.html").read_text())
        made = Subject(fresh_driver(), url, url + "#archive")
    else:
        devices = request.getfixturevalue("lab")
        device = devices.android() if "android" in request.param else devices.ios()
        device.server_can_run = "without" not in request.param
        options = DeviceOptions(ios_backend="idb" if "idb" in request.param else "wda")
        made = Subject(devices.drive(device, options), NOTES, "notes://archive?from=a&b=c d")
    made.do(actions.LaunchApp(made.app))
    made.expect('visible "My notes"')
    return made


def test_the_tree_tells_roles_names_ids_and_hints_and_the_picture_has_its_shape(subject):
    subject.expect('visible button "Add" and visible textbox "Title" and visible switch unchecked')
    screen = subject.waiter.settled()
    assert subject.element('id "add"').name == "Add"
    assert subject.element('id "title"').facts.value == ""
    assert screen.hints == ("Saves the note",)
    assert screen.tree.platform == subject.driver.platform

    picture, viewport = Image.open(io.BytesIO(subject.driver.screenshot())), screen.tree.viewport
    assert picture.format == "PNG"
    assert picture.width / picture.height == pytest.approx(viewport.width / viewport.height, rel=0.01)
    assert Image.open(io.BytesIO(subject.driver.screenshot(lossless=False))).format in ("PNG", "JPEG")


def test_a_tap_toggles_a_switch_and_a_long_press_is_no_tap(subject):
    subject.do(actions.Tap(subject.target("switch")))
    subject.expect("visible switch checked")
    subject.do(actions.Tap(subject.target('button "Help"'), hold_ms=700))
    subject.expect('visible "Held Help"')


def test_text_arrives_as_it_is_written(subject):
    text = """-n 100%s off; $(id) `x` "q" it's a\\b <&>|*"""
    subject.type(text)
    subject.title_becomes(text)


@pytest.mark.parametrize("subject", ["web", "android", "ios"], indirect=True)
def test_any_unicode_text_can_be_typed(subject):
    subject.type("Crème 日本語 🙂")
    subject.title_becomes("Crème 日本語 🙂")


def test_text_is_added_at_the_end_erased_replaced_and_submitted(subject):
    subject.type("A title that is longer than half")
    subject.type("1234", 'id "pin"')
    subject.type("way")
    subject.title_becomes("A title that is longer than halfway")
    subject.do(actions.EraseText(8))
    subject.do(actions.TypeText("!"))
    subject.title_becomes("A title that is longer than!")
    subject.type("Milk", clear=True)
    subject.do(actions.PressKey(Key.ENTER))
    subject.expect('visible "Note saved" and visible "Milk"')


def test_scrolling_reveals_what_lies_that_way_and_back_leaves_the_screen(subject):
    subject.do(actions.Tap(subject.target('button "Archive"')))
    subject.expect('visible "Note 1"')
    for _ in range(2):
        subject.do(actions.Scroll("down", subject.target('id "rows"')))
    assert subject.element('listitem "Note 20"').in_view
    subject.do(actions.Tap(subject.target('listitem "Note 20"')))
    subject.expect('visible "Opened Note 20"')
    for _ in range(2):
        subject.do(actions.Scroll("up", subject.target('id "rows"')))
    assert subject.element('listitem "Note 2"').in_view
    subject.do(actions.Back())
    subject.expect('visible "My notes"')


def test_a_link_opens_its_screen_and_one_that_leads_nowhere_is_refused(subject):
    subject.do(actions.OpenLink(subject.archive_link))
    subject.expect('visible "Archived notes"')
    with pytest.raises(ActionRefused):
        subject.do(actions.OpenLink("nothing://takes/this"))


def test_a_loan_leaves_the_screen_as_it_was_even_if_the_borrower_fails(subject):
    subject.type("Half done")
    with pytest.raises(ZeroDivisionError), subject.driver.lend() as loan:
        assert loan.device_id or loan.debugger_address
        raise ZeroDivisionError
    subject.waiter.forget()
    subject.title_becomes("Half done")
