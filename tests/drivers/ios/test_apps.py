import shutil
from pathlib import Path

import pytest

from arbigent.core import actions
from arbigent.core.actions import ClearState, Key, LaunchApp, SetPermissions, StopApp
from arbigent.core.errors import ActionRefused, AppCrashed, EnvironmentFault
from arbigent.drivers.options import DeviceOptions
from tests.support.devices.apps import NOTES
from tests.support.devices.lab import shows, tap
from tests.support.devices.wda import error

BOTH = pytest.mark.parametrize("options", [DeviceOptions(), DeviceOptions(ios_backend="idb")], ids=["wda", "idb"])


@BOTH
def test_launch_arguments_are_passed_as_maestro_does_and_never_lost(lab, phone, options):
    driver = lab.drive(phone, options)
    launch = LaunchApp(NOTES, {"user": "ann lee", "-count": 3, "isTest": True})
    with pytest.raises(ActionRefused, match="already running"):
        driver.perform(launch)
    driver.perform(StopApp(NOTES))
    driver.perform(StopApp(NOTES))
    driver.perform(launch)
    assert phone.app.arguments == ["-user", "ann lee", "-count", "3", "isTest", "true"]


def test_an_app_that_is_not_there_is_named_before_webdriveragent_is_asked(phone, driver):
    with pytest.raises(ActionRefused, match="may not be installed"):
        driver.perform(LaunchApp("com.example.nope"))
    with pytest.raises(ActionRefused, match="not a bundle id"):
        driver.perform(StopApp("--help"))
    assert not [request for request in phone.wda.requests if "apps/" in request]


def test_clearing_installs_the_app_afresh(phone, driver):
    phone.app.saved.append("Milk")
    driver.read()
    driver.perform(ClearState(NOTES))
    driver.perform(LaunchApp(NOTES))
    assert shows(driver, 'visible "My notes" and not visible "Milk"')


def test_an_app_that_cannot_be_installed_again_is_not_lost(phone, driver):
    phone.faults.at("simctl install", ("No space left on device", 1))
    with pytest.raises(EnvironmentFault, match="No space left") as raised:
        driver.perform(ClearState(NOTES))
    copy = Path(raised.value.hint.rpartition(" in ")[2])
    assert (copy / "Info.plist").read_text() == NOTES
    shutil.rmtree(copy.parent)


def test_permissions_go_all_first_and_what_simctl_cannot_set_is_told(lab, phone, driver):
    driver.read()
    driver.perform(SetPermissions(NOTES, {"medialibrary": "deny", "camera": "allow", "all": "allow"}))
    assert list(phone.permissions.items()) == [("all", "grant"), ("media-library", "revoke")]
    assert "camera cannot be set" in lab.warnings
    assert shows(driver, 'not visible "My notes"')


def test_the_simulators_own_settings_go_through_simctl(phone, driver, tmp_path):
    for action in (actions.ClearKeychain(), actions.SetLocation(52.5, -1), actions.AddMedia((tmp_path / "a b.png",))):
        driver.perform(action)
    assert phone.settings == {
        "keychain": ["reset"],
        "location": ["set", "52.500000,-1.000000"],
        "addmedia": [str(tmp_path / "a b.png")],
    }
    for on in (True, False):
        driver.perform(actions.SetSwitch("dark_mode", on))
        assert driver.switch_is_on("dark_mode") is on
    with pytest.raises(ActionRefused, match="airplane"):
        driver.perform(actions.SetSwitch("airplane_mode", True))


@BOTH
def test_a_crash_is_raised_once_and_going_home_is_none(lab, phone, options):
    driver = lab.drive(phone, options)
    driver.perform(LaunchApp(NOTES))
    driver.perform(actions.PressKey(Key.HOME))
    driver.read()
    driver.perform(LaunchApp(NOTES))
    tap(driver, 'id "crash"')
    with pytest.raises(AppCrashed, match=f"{NOTES} crashed"):
        driver.read()
    assert shows(driver, 'not visible "My notes"')


def test_the_crash_of_an_app_that_was_only_attached_to_is_seen_and_no_stop_hides_it(phone, driver):
    tap(driver, 'id "crash"')
    driver.perform(StopApp(NOTES))
    driver.perform(LaunchApp(NOTES))
    with pytest.raises(AppCrashed):
        driver.read()
    assert shows(driver, 'visible "My notes"')


def test_a_crash_behind_a_system_alert_is_seen(phone, driver):
    driver.read()
    phone.alert = "Allow “Notes” to use your location?"
    driver.read()
    phone.crash(NOTES)
    with pytest.raises(AppCrashed):
        driver.read()


def test_possibly_crashed_is_not_papered_over_with_a_new_session(phone, driver):
    driver.read()
    phone.faults.at("source", error("invalid element state", f"'{NOTES}' is not running, possibly crashed"))
    with pytest.raises(AppCrashed) as raised:
        driver.read()
    assert NOTES in raised.value.found


def test_an_app_that_simctl_cannot_stop_is_not_taken_for_stopped(lab, phone):
    driver = lab.drive(phone, DeviceOptions(ios_backend="idb"))
    phone.faults.at("simctl terminate", ("An error was encountered processing the command: Operation timed out", 60))
    with pytest.raises(ActionRefused, match="timed out"):
        driver.perform(StopApp(NOTES))


def test_an_appearance_that_the_runtime_lacks_is_not_taken_for_light(phone, driver):
    phone.faults.at("appearance", ("unsupported", 0))
    with pytest.raises(ActionRefused, match="unsupported"):
        driver.switch_is_on("dark_mode")
