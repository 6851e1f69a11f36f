import pytest

from arbigent.core.actions import LaunchApp, StopApp, Swipe
from arbigent.core.errors import AppCrashed, EnvironmentFault
from arbigent.core.geometry import Point
from tests.support.devices.apps import NOTES, PLAYER
from tests.support.devices.lab import shows, tap


def test_a_crash_is_raised_once_with_the_log_of_it(driver):
    tap(driver, 'id "crash"')
    with pytest.raises(AppCrashed, match=f"{NOTES} crashed") as raised:
        driver.read()
    assert raised.value.found.splitlines()[0] == "FATAL EXCEPTION: main"
    assert "Main.kt:42" in raised.value.found
    assert shows(driver, 'not visible "My notes"')
    assert driver.end_attempt() == []


def test_a_native_crash_counts_and_so_does_one_in_the_apps_other_process(phone, driver):
    driver.read()
    phone.crash(f"{NOTES}:sync")
    phone.crash(NOTES, native=True)
    for sign in ("FATAL EXCEPTION", "SIGSEGV"):
        with pytest.raises(AppCrashed) as raised:
            driver.read()
        assert sign in raised.value.found


def test_a_crash_is_seen_though_the_app_came_back_to_the_same_screen(phone, driver):
    tap(driver, 'id "crash"')
    phone.show(NOTES)
    with pytest.raises(AppCrashed):
        driver.read()


def test_a_crash_at_launch_is_seen_though_the_app_never_showed(phone, driver):
    driver.perform(LaunchApp(PLAYER))
    phone.crash(PLAYER)
    with pytest.raises(AppCrashed, match=PLAYER):
        driver.read()


def test_an_anr_fails_and_its_dialog_is_gone_by_the_next_attempt(phone, driver):
    driver.read()
    phone.freeze(NOTES)
    with pytest.raises(AppCrashed, match="stopped responding") as raised:
        driver.read()
    assert "Input dispatching timed out" in raised.value.found
    driver.begin_attempt()
    assert shows(driver, 'visible "My notes"')


def test_other_apps_crashes_earlier_ones_and_a_deliberate_stop_do_not_count(phone, driver):
    driver.read()
    phone.crash(NOTES)
    driver.begin_attempt()
    phone.show(NOTES)
    phone.crash("com.google.android.gms")
    driver.perform(StopApp(NOTES))
    assert shows(driver, 'not visible "My notes"')


def test_a_crash_after_the_last_read_is_reported_at_the_end(phone, driver):
    driver.read()
    phone.crash(NOTES)
    (complaint,) = driver.end_attempt()
    assert "IllegalStateException: boom" in complaint


def test_the_log_is_spared_by_the_read_that_confirms_a_screen_but_not_by_the_next(phone, driver):
    driver.read()
    before = len(phone.commands)
    driver.read()
    assert phone.commands[before:] == []
    phone.crash(f"{NOTES}:sync")
    with pytest.raises(AppCrashed):
        driver.read()


def test_an_action_after_a_crash_is_done_and_leaves_the_crash_to_the_next_read(phone, driver):
    driver.perform(LaunchApp(NOTES))
    phone.crash(NOTES)
    driver.perform(Swipe(Point(9, 600), Point(9, 300)))
    assert phone.commands[-1].startswith("input swipe")
    with pytest.raises(AppCrashed):
        driver.read()


def test_a_log_that_cannot_be_read_is_tried_again_and_never_taken_for_no_crash(phone, driver):
    phone.faults.at("logcat", ("read: unexpected EOF!", 1))
    tap(driver, 'id "crash"')
    phone.faults.at("logcat", ("Unable to open log device 'crash'", 1), times=50)
    with pytest.raises(EnvironmentFault, match="Unable to open"):
        driver.read()
