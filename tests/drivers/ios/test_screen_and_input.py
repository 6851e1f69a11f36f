import io

import pytest
from PIL import Image

from arbigent.core import actions
from arbigent.core.actions import Key, Target
from arbigent.core.errors import ActionRefused, EnvironmentFault, RefusedAfterTap
from arbigent.core.geometry import Point, Rect
from arbigent.maestro.builtin import view
from arbigent.screen.projection import project
from tests.support.devices.apps import NOTES, PLAYER
from tests.support.devices.lab import shows, tap, target, type_into
from tests.support.devices.wda import error

NO_SIZE = {"type": "Application", "rect": {"x": 0, "y": 0, "width": 0, "height": 0}}
NOTIFICATIONS = "“Notes” Would Like to Send You Notifications"


def test_attaching_and_leaving_neither_restart_nor_end_the_app(phone, driver):
    phone.app.status = "Left here"
    assert shows(driver, 'visible "Left here"')
    driver.close()
    assert phone.app.starts == 1
    assert not [request for request in phone.wda.requests if "healthcheck" in request or "DELETE" in request]


def test_the_tree_and_taps_are_in_points_and_the_picture_in_pixels(phone, driver):
    assert driver.read().viewport == Rect(0, 0, 360, 800)
    assert Image.open(io.BytesIO(driver.screenshot())).size == (1080, 2400)
    driver.perform(actions.Tap(Target(Point(21, 701)), count=2))
    assert phone.app.taps == ["help", "help"]
    with pytest.raises(ActionRefused, match="outside the screen"):
        driver.perform(actions.Tap(Target(Point(63, 2103))))
    driver.perform(actions.SetOrientation("landscape_right"))
    assert driver.read().viewport == Rect(0, 0, 800, 360)


def test_rows_that_are_off_the_screen_are_not_visible(driver):
    tap(driver, 'id "archive"')
    assert shows(driver, 'visible "Note 10" and not visible "Note 11"')


def test_a_screen_of_no_size_is_read_again_and_no_alert_is_accepted_for_it(phone, driver):
    phone.alert = "Delete everything?"
    phone.faults.at("source", NO_SIZE, times=2)
    assert shows(driver, 'visible dialog "Delete everything?"')
    phone.faults.at("source", NO_SIZE, times=100)
    with pytest.raises(EnvironmentFault, match="no app that can be read"):
        driver.read()
    assert phone.answers == []


@pytest.mark.parametrize("alert_is_active", [True, False])
def test_a_system_alert_is_a_dialog_to_tap_and_no_crash(phone, driver, alert_is_active):
    phone.alert_is_active = alert_is_active
    driver.read()
    phone.alert = "Allow “Notes” to use your location?"
    tap(driver, 'button "Allow" in dialog')
    assert shows(driver, 'visible "My notes"')
    assert phone.answers == ["Allow"] and phone.settings.get("defaultActiveApplication", "auto") == "auto"


@pytest.mark.parametrize(
    ("wishes", "answers"),
    [
        ({"all": "allow"}, ["Allow"]),
        ({"all": "allow", "notifications": "deny"}, ["Don’t Allow"]),
        ({"all": "unset"}, []),
    ],
)
def test_the_question_about_notifications_is_answered_as_the_permissions_say(phone, driver, wishes, answers):
    driver.perform(actions.SetPermissions(NOTES, wishes))
    phone.alert = NOTIFICATIONS
    driver.read()
    assert phone.answers == answers


def test_an_old_webdriveragent_is_tapped_by_its_old_path_but_no_other_error_is_retried(phone, driver):
    phone.faults.at("wda/tap", error("unknown error", "the event was lost"))
    with pytest.raises(ActionRefused, match="the event was lost"):
        tap(driver, 'id "add"')
    assert "POST ~/wda/tap/0" not in phone.wda.requests
    phone.wda.tap_path = "/wda/tap/0"
    tap(driver, 'id "add"')
    assert phone.app.taps == ["add"]


@pytest.mark.parametrize("action", [actions.TypeText("a"), actions.EraseText(1), actions.PressKey(Key.ENTER)])
def test_keys_that_no_field_would_take_are_refused(driver, action):
    with pytest.raises(ActionRefused, match="no field has the focus"):
        driver.perform(action)


def test_typing_into_what_is_no_field_tells_that_it_was_tapped(phone, driver):
    with pytest.raises(RefusedAfterTap, match="no field has the focus"):
        type_into(driver, 'id "help"', "a")
    assert phone.app.taps == ["help"]


def test_typing_waits_for_the_keyboard_and_starts_slowly(phone, driver):
    phone.keyboard_delay = 3
    type_into(driver, 'id "title"', "👍🏽 Milk")
    assert phone.app.fields["title"] == "👍🏽 Milk"
    assert phone.wda.typed == [("👍🏽", 1), (" Milk", None)]
    assert [one.name for one in project(driver.read()).elements if one.facts.covered] == ["Help"]


@pytest.mark.parametrize("hardware_keyboard", [False, True])
def test_the_field_in_use_has_the_focus_and_takes_more_text_at_its_end(phone, driver, hardware_keyboard):
    phone.hardware_keyboard = hardware_keyboard
    assert shows(driver, "not visible textbox focused")
    type_into(driver, 'id "title"', "Oat")
    assert [one.name for one in project(driver.read()).elements if one.facts.focused] == ["Title"]
    phone.app.caret = 0
    type_into(driver, 'id "title"', " milk")
    assert phone.app.fields["title"] == "Oat milk"


def test_a_selected_button_does_not_have_the_text_1_but_one_whose_value_is_1_does(phone, driver):
    phone.tabs = {"Home": (None, True), "Cart": ("1", False)}
    tree = driver.read()
    assert [one.texts[2] for one in view.project(tree).elements if "1" in one.texts] == ["Cart"]
    assert [one.name for one in project(tree).elements if one.facts.selected] == ["Home"]


def test_back_on_a_first_screen_does_not_tap_whatever_button_is_in_the_bar(phone, driver):
    driver.perform(actions.Back())
    assert phone.wda.requests[-1] == "POST ~/actions" and "POST ~/wda/tap" not in phone.wda.requests


def test_the_keyboard_is_hidden_without_submitting_or_the_step_fails(phone, driver):
    type_into(driver, 'id "title"', "Milk")
    phone.has_done_key = False
    with pytest.raises(ActionRefused, match="does not close"):
        driver.perform(actions.HideKeyboard())
    phone.has_done_key = True
    for _ in range(2):
        driver.perform(actions.HideKeyboard())
    assert (phone.app.editing, phone.app.saved) == (None, [])


def test_an_option_is_chosen_on_the_wheel_that_was_meant(phone, driver):
    phone.wheels = ["9", "41"]
    driver.perform(actions.SelectOption(target(driver, "combobox 2 of 2"), "30"))
    assert phone.wheels == ["9", "30"]
    for selector, told in (("combobox 1 of 2", 'cannot choose "75"'), ('id "add"', "only a picker wheel")):
        with pytest.raises(ActionRefused, match=told):
            driver.perform(actions.SelectOption(target(driver, selector), "75"))


def test_a_drag_holds_before_it_moves(phone, driver):
    driver.perform(actions.Drag(target(driver, 'id "add"'), target(driver, 'id "help"')))
    assert phone.app.dragged == (Point(70, 310), Point(70, 720))


def test_a_key_that_the_device_lacks_is_refused(phone, driver):
    driver.perform(actions.PressKey(Key.VOLUME_UP))
    with pytest.raises(ActionRefused, match="no key"):
        driver.perform(actions.PressKey(Key.UP))
    assert phone.buttons == ["volumeUp"]


def test_tvos_takes_the_remote_and_no_touch(lab):
    tv = lab.ios(tv=True, name="Apple TV")
    tv.show(PLAYER)
    driver = lab.drive(tv)
    for action in (actions.PressKey(Key.PLAY_PAUSE), actions.Scroll("down"), actions.Back()):
        driver.perform(action)
    assert tv.buttons == ["playpause", "down", "menu"]
    with pytest.raises(ActionRefused, match="no touch screen"):
        tap(driver, '"Bees"')


def test_on_tvos_a_field_that_only_has_the_focus_is_opened_before_typing(lab):
    tv = lab.ios(tv=True, name="Apple TV")
    tv.show(NOTES)
    tv.focused_field = "title"
    driver = lab.drive(tv)
    driver.perform(actions.TypeText("Al"))
    driver.perform(actions.TypeText("ps"))
    assert (tv.app.fields["title"], tv.buttons) == ("Alps", ["select"])
