import pytest

from arbigent.core import actions
from arbigent.core.actions import Key, Target
from arbigent.core.errors import ActionRefused, EnvironmentFault, RefusedAfterTap
from arbigent.core.geometry import Point
from tests.support.devices.lab import shows, tap, target, type_into


@pytest.mark.parametrize("text", ["%s", "%%s%", "a" * 199 + "%s" + "b" * 450, "  two  spaces ", "\"'", "#1 ~ {a,b} !"])
def test_text_survives_the_shell_and_the_percent_s_of_input(phone, driver, text):
    type_into(driver, 'id "title"', text)
    assert phone.app.fields["title"] == text


@pytest.mark.parametrize("text", ["Milk", "Crème"])
def test_a_line_break_is_the_enter_key_whether_the_rest_is_typed_or_pasted(phone, driver, text):
    type_into(driver, 'id "title"', text + "\n")
    assert (phone.app.saved, phone.keys[-1]) == ([text], 66)


def test_pasted_text_leaves_the_clipboard_unless_the_app_has_copied_since(phone, driver):
    phone.clipboard = "the user's own"
    type_into(driver, 'id "pin"', "séc")
    type_into(driver, 'id "pin"', "rét")
    driver.end_attempt()
    assert (phone.app.fields["pin"], phone.clipboard) == ("sécrét", "the user's own")
    type_into(driver, 'id "pin"', "é")
    phone.clipboard = "the app's own"
    driver.end_attempt()
    assert phone.clipboard == "the app's own"


def test_a_clipboard_that_cannot_be_set_pastes_nothing_and_installs_no_keyboard(phone, driver):
    phone.clipboard = "older"
    phone.faults.at("setClipboard", {"result": None})
    with pytest.raises(EnvironmentFault, match="clipboard"):
        type_into(driver, 'id "title"', "é")
    assert phone.app.fields["title"] == ""
    assert not [line for line in phone.commands if line.startswith(("ime", "pm install"))]


def test_without_the_server_other_than_ascii_is_refused_before_the_field_is_cleared(phone, driver):
    phone.server_can_run = False
    type_into(driver, 'id "title"', "Kept")
    with pytest.raises(EnvironmentFault, match="only ASCII") as raised:
        type_into(driver, 'id "title"', "sécret", clear=True)
    assert phone.app.fields["title"] == "Kept"
    assert "sécret" not in raised.value.message + raised.value.hint


def test_every_key_has_a_code_of_its_own_and_tab_is_not_space(phone, driver):
    phone.keys.clear()
    for key in Key:
        driver.perform(actions.PressKey(key))
    codes = dict(zip(Key, phone.keys, strict=True))
    assert len(set(codes.values())) == len(Key)
    assert (codes[Key.TAB], codes[Key.SPACE], codes[Key.CENTER]) == (61, 62, 23)


def test_hiding_the_keyboard_never_leaves_the_screen(phone, driver):
    tap(driver, 'id "title"')
    for _ in range(2):
        driver.perform(actions.HideKeyboard())
    assert not phone.keyboard_shown and shows(driver, 'visible "My notes"')


def test_a_tap_outside_the_screen_is_refused(driver):
    with pytest.raises(ActionRefused, match="outside the screen of 1080x2400"):
        driver.perform(actions.Tap(Target(Point(1080, 10))))


def test_a_tap_that_prints_an_exception_and_exits_0_is_refused(phone, driver):
    phone.faults.at("input tap", ("java.lang.SecurityException: Injecting requires INJECT_EVENTS permission", 0))
    with pytest.raises(ActionRefused, match="INJECT_EVENTS"):
        tap(driver, 'id "add"')


@pytest.mark.parametrize("server_can_run", [True, False])
def test_a_double_tap_is_two_taps(phone, driver, server_can_run):
    phone.server_can_run = server_can_run
    tap(driver, 'id "help"', count=2)
    assert phone.app.taps == ["help", "help"]


def test_a_whole_screen_scroll_keeps_clear_of_the_home_gesture(phone, driver):
    tap(driver, 'id "archive"')
    driver.perform(actions.Scroll("down", share=1))
    assert phone.app.offset > 600


def test_a_swipe_is_kept_within_the_screen_and_a_drag_carries(phone, driver):
    driver.perform(actions.Swipe(Point(1080, 600), Point(-5, 600), 250))
    assert phone.commands[-1] == "input swipe 1079 600 0 600 250"
    driver.perform(actions.Drag(target(driver, 'id "add"'), target(driver, 'id "help"')))
    assert phone.app.dragged == (Point(70, 310), Point(70, 720))


def test_a_drag_is_refused_where_input_has_none(lab):
    driver = lab.drive(lab.android(api=24))
    with pytest.raises(ActionRefused, match="Unknown command"):
        driver.perform(actions.Drag(Target(Point(9, 300)), Target(Point(9, 600))))


def test_text_that_is_refused_tells_that_its_field_was_tapped(phone, driver):
    phone.faults.at("input text", ("Killed", 137))
    with pytest.raises(RefusedAfterTap, match="cannot type"):
        type_into(driver, 'id "title"', "a")
    assert phone.app.taps == ["title"]
