"""Installing the build, and the log of an attempt."""

import time

import pytest

from arbigent.core.errors import FatalFault
from arbigent.drivers.options import DeviceOptions
from arbigent_dsl.project.settings import IosSettings, Server, Settings
from tests.support.devices.mac import START_WDA


def test_a_build_that_the_simulator_refuses_ends_the_run_and_webdriveragent(lab, tmp_path):
    phone = lab.ios(wda=False)
    (tmp_path / "Notes.ipa").touch()
    with pytest.raises(FatalFault, match=r"Notes\.ipa cannot be installed.*Missing bundle ID") as raised:
        lab.drive(phone, settings=Settings(ios=IosSettings(Server(START_WDA), "Notes.ipa")))
    assert "iphonesimulator" in raised.value.hint and phone.wda.stopped.wait(10)


def test_a_real_device_is_installed_on_by_its_udid_and_has_no_log(lab, tmp_path):
    phone = lab.ios(simulator=False, udid="REAL")
    (build := tmp_path / "Notes.ipa").touch()
    with pytest.raises(FatalFault, match="through WebDriverAgent"):
        lab.drive(phone, DeviceOptions(app=build))
    driver = lab.open("ios", DeviceOptions(app=build), device="REAL")
    assert f"xcrun devicectl device install app --device REAL {build}" in lab.mac.commands
    assert driver.device_log() == ""


def test_a_simulators_log_is_the_attempts_own(phone, driver):
    phone.log = [(time.time() - 60, "an earlier attempt"), (time.time(), "Notes[7:1] cannot save")]
    assert driver.device_log().splitlines()[1:] == ["Notes[7:1] cannot save"]
