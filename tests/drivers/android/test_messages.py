"""Toasts, a field's error and emoji, as checks and Maestro's selectors see them."""

from arbigent.core.actions import Tap, Target
from arbigent.core.geometry import Point
from arbigent.drivers.android.hierarchy import parse_hierarchy
from arbigent.maestro.builtin import view
from arbigent.screen.projection import project
from tests.support.devices.lab import shows, tap, type_into


def seen_by_maestro(driver, text):
    return [one.node.tag for one in view.project(driver.read()).elements if text in one.texts]


def test_a_toast_is_a_status_for_as_long_as_it_shows(phone, driver):
    phone.help_toast = "Could not save"
    tap(driver, 'id "help"')
    assert shows(driver, 'visible status "Could not save"')
    assert seen_by_maestro(driver, "Could not save") == ["android.widget.Toast"]
    phone.time += 4
    assert shows(driver, 'not visible "Could not save"')


def test_the_toast_of_an_action_before_the_first_read_is_heard(phone, driver):
    phone.help_toast = "Offline"
    driver.perform(Tap(Target(Point(100, 2150))))
    assert shows(driver, 'visible status "Offline"')


def test_a_toast_is_not_carried_into_the_next_attempt(phone, driver):
    driver.read()
    phone.show_toast("Saved")
    driver.begin_attempt()
    assert shows(driver, 'not visible "Saved"')


def test_androids_notice_of_our_paste_is_left_out_and_a_toast_shows_above_the_keyboard(phone, driver):
    type_into(driver, 'id "title"', "é")
    assert phone.toast and shows(driver, "not visible status")
    phone.show_toast("Too short")
    assert [one.facts.covered for one in project(driver.read()).elements if one.role == "status"] == [False]


def test_a_fields_error_is_an_alert_and_for_maestro_a_text_of_the_field(phone, driver):
    phone.app.pin_error = "Wrong PIN"
    assert shows(driver, 'visible alert "Wrong PIN"')
    assert seen_by_maestro(driver, "Wrong PIN") == ["android.widget.EditText"]


def test_materials_snackbar_and_field_error_have_roles():
    node = '<node text="{0}" resource-id="app:id/{0}" bounds="[0,0][9,9]"/>'.format
    screen = project(parse_hierarchy(f"<hierarchy>{node('snackbar_text')}{node('textinput_error')}</hierarchy>"))
    assert [one.role for one in screen.elements[1:]] == ["status", "alert"]


def test_emoji_arrive_whole(phone, driver):
    phone.app.status = "Done 🎉"
    assert shows(driver, 'visible "Done 🎉" and not visible "Done 😞"')
