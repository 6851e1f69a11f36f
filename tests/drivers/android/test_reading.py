"""The tree, the one UiAutomation slot, and screenshots."""

import io

import pytest
from PIL import Image

from arbigent.core.actions import SetOrientation
from arbigent.core.errors import EnvironmentFault
from arbigent.core.geometry import Rect
from arbigent.core.secrets import Secrets
from arbigent.drivers.android.hierarchy import parse_hierarchy
from arbigent.screen.matching import find
from arbigent.screen.projection import project
from arbigent.screen.waiter import Waiter
from arbigent_dsl.language.parsing import parse_selector
from tests.support.devices.android import DEX, JAR
from tests.support.devices.apps import picture
from tests.support.devices.lab import BriskClock, shows, tap

EMPTY = {"result": "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\r\n<hierarchy rotation=\"0\" />"}


def test_the_server_is_pushed_started_on_first_use_and_stopped_at_the_end(phone, driver):
    assert phone.slot is None
    assert shows(driver, 'visible "My notes"')
    assert phone.slot == "arbigent" and len(phone.files[JAR]) > 1_000_000
    driver.close()
    assert phone.server_stopped.wait(10)


def test_the_status_bar_and_keys_are_left_out_and_what_the_keyboard_hides_is_covered(driver):
    tap(driver, 'id "title"')
    screen = project(driver.read())
    assert "9:41" not in screen.content and not find(parse_selector('"q"'), screen)
    assert [one.name for one in screen.elements if one.facts.covered and one.facts.actionable] == ["Help"]


def test_an_empty_dump_is_tried_again_but_never_taken_for_an_empty_screen(phone, driver):
    phone.faults.at("server dump", EMPTY, times=3)
    assert shows(driver, 'visible "My notes"')
    phone.faults.at("server dump", EMPTY, times=100)
    with pytest.raises(EnvironmentFault, match="no window"):
        driver.read()


def test_where_the_server_cannot_run_the_dump_command_reads_and_leaves_no_file(lab, phone, driver):
    phone.server_can_run = False
    phone.faults.at("uiautomator dump", ("ERROR: null root node returned by UiTestAutomationBridge.", 0))
    assert shows(driver, 'visible "My notes"')
    assert "Aborted" in lab.warnings and "uiautomator dump" in lab.warnings
    assert list(phone.files) == [JAR, DEX]


def test_a_dump_that_fails_with_exit_0_does_not_pass_off_an_old_file(phone, driver):
    phone.server_can_run = False
    phone.files["/data/local/tmp/arbigent-screen.xml"] = b'<hierarchy><node text="Stale"/></hierarchy>'
    phone.faults.at("uiautomator dump", ("ERROR: could not get idle state.", 0))
    with pytest.raises(EnvironmentFault, match="idle state") as raised:
        driver.read()
    assert "animations" in raised.value.hint


@pytest.mark.parametrize("server_can_run", [True, False])
def test_a_leftover_driver_is_evicted_and_any_other_holder_is_named(phone, driver, server_can_run):
    phone.server_can_run, phone.slot = server_can_run, "appium"
    with pytest.raises(EnvironmentFault, match="another tool holds UiAutomation"):
        driver.read()
    for leftover in ("maestro", "u2"):
        driver.reconnect()
        phone.stop_server()
        phone.slot = leftover
        assert shows(driver, 'visible "My notes"')


def test_a_server_that_died_or_lost_its_connection_is_started_again(phone, driver):
    driver.read()
    phone.stop_server()
    assert shows(driver, 'visible "My notes"')
    phone.faults.at("server dump", {"error": "UiAutomation not connected"})
    assert shows(driver, 'visible "My notes"')


def test_the_viewport_is_the_overridden_size_and_turns_with_the_screen(driver):
    assert driver.read().viewport == Rect(0, 0, 1080, 2400)
    driver.perform(SetOrientation("landscape_left"))
    assert driver.read().viewport == Rect(0, 0, 2400, 1080)
    assert Image.open(io.BytesIO(driver.screenshot())).size == (2400, 1080)


def test_a_warning_before_the_picture_is_cut_off(phone, driver):
    phone.faults.at("screencap", (b"[Warning] Multiple displays were found, but no id\n" + picture(9, 20), 0))
    assert driver.screenshot() == picture(9, 20)


def test_a_secure_screen_is_black_with_a_warning_and_a_broken_picture_is_a_fault(lab, phone, driver):
    phone.faults.at("server screenshot", {"result": None})
    phone.faults.at("screencap", (b"", 0))
    assert Image.open(io.BytesIO(driver.screenshot(lossless=False))).getbbox() is None
    assert "FLAG_SECURE" in lab.warnings
    phone.faults.at("screencap", (picture(9, 20)[:-20], 0))
    with pytest.raises(EnvironmentFault, match="cut short"):
        driver.screenshot()


def test_characters_that_xml_forbids_and_bounds_without_area_are_read():
    tree = parse_hierarchy('<hierarchy><node text="a\x07b&#27;c&#10;d" bounds="[50,9][10,9]"/></hierarchy>', (9, 9))
    (node,) = tree.root.children
    assert (node.attributes["text"], node.bounds.area) == ("a\ufffdb\ufffdc\nd", 0)
    with pytest.raises(EnvironmentFault, match="cannot be read"):
        parse_hierarchy("<hierarchy><node")


@pytest.mark.parametrize(("empty_reads", "content"), [(3, "My notes"), (1000, "")])
def test_a_web_view_without_nodes_is_waited_for_but_not_for_ever(lab, phone, empty_reads, content):
    clock = BriskClock()
    driver = lab.drive(phone, clock=clock)
    web_view = '<hierarchy><node class="android.webkit.WebView" bounds="[0,0][1080,2400]"/></hierarchy>'
    phone.faults.at("server dump", {"result": web_view}, times=empty_reads)
    driver.next_frame = lambda: clock.sleep(0.5)
    screen = Waiter(driver, clock, Secrets(), 60).settled()
    assert (screen.content[:8], screen.tree.busy) == (content, False)
