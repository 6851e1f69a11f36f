"""Installing the build, forwarding ports, and the log of an attempt."""

import zipfile

import pytest

from arbigent.core.errors import FatalFault
from arbigent.drivers.options import DeviceOptions
from arbigent_dsl.project.settings import AndroidSettings, Settings
from tests.support.devices.apps import NOTES
from tests.support.devices.faults import DROP_BEFORE
from tests.support.devices.lab import type_into


def build(path, manifest="AndroidManifest.xml"):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(manifest, path.name)
    return path


def android(**settings):
    return {"settings": Settings(android=AndroidSettings(**settings))}


def test_the_flag_beats_the_settings_and_no_copy_stays_on_the_device(lab, phone, tmp_path):
    named, given = build(tmp_path / "named.apk"), build(tmp_path / "given.apk")
    lab.drive(phone, **android(app="named.apk"))
    lab.drive(phone, DeviceOptions(app=given), **android(app="named.apk"))
    assert phone.installs == [named.read_bytes(), given.read_bytes()] and phone.files == {}


def test_a_build_that_is_missing_or_no_apk_is_named(lab, phone, tmp_path):
    with pytest.raises(FatalFault, match=r"no build to install at .*gone\.apk"):
        lab.drive(phone, **android(app="gone.apk"))
    assert phone.commands == []
    build(tmp_path / "app.aab", "base/manifest/AndroidManifest.xml")
    with pytest.raises(FatalFault, match="not an APK") as raised:
        lab.drive(phone, **android(app="app.aab"))
    assert "bundletool" in raised.value.hint


@pytest.mark.parametrize("code", [0, 1])
def test_a_refused_install_ends_the_run_and_uninstalls_nothing(lab, phone, tmp_path, code):
    phone.faults.at("pm install", ("Failure [INSTALL_FAILED_UPDATE_INCOMPATIBLE: signatures do not match]", code))
    with pytest.raises(FatalFault, match="signatures do not match") as raised:
        lab.drive(phone, DeviceOptions(app=build(tmp_path / "app.apk")))
    assert "adb uninstall" in raised.value.hint and NOTES in phone.apps and phone.files == {}


def test_ports_are_forwarded_for_the_run_and_the_users_own_are_left_as_they_were(lab, phone):
    before = {"tcp:3000": "tcp:3000", "tcp:5000": "tcp:5001", "tcp:7000": "tcp:7000"}
    phone.reversed |= before
    driver = lab.drive(phone, **android(reverse=(3000, 5000, 8081)))
    assert phone.reversed == {**before, "tcp:5000": "tcp:5000", "tcp:8081": "tcp:8081"}
    driver.close()
    assert phone.reversed == before


def test_ports_are_forwarded_again_after_the_connection_dropped(lab, phone):
    driver = lab.drive(phone, **android(reverse=(8081,)))
    phone.faults.at("server dump", DROP_BEFORE)
    driver.read()
    assert phone.reversed == {"tcp:8081": "tcp:8081"}


def test_a_port_that_the_device_refuses_is_named(lab, phone):
    with pytest.raises(FatalFault, match=r"cannot forward tcp:80 .*Permission denied"):
        lab.drive(phone, **android(reverse=(80,)))


def test_the_log_is_the_attempts_own_outlasts_maestro_and_has_nothing_that_was_typed(phone, driver):
    phone.write_log("main", 5000, "W", "Notes", "an earlier attempt")
    phone.time += 2
    driver.begin_attempt()
    phone.write_log("main", 5000, "W", "Notes", "before the flow")
    with driver.lend():
        phone.start_maestro()
    type_into(driver, 'id "pin"', "hunter2")
    phone.write_log("main", 5000, "E", "Notes", "after the flow")
    driver.device_log()
    lines = driver.device_log().splitlines()[1:]
    assert [line.rpartition(": ")[2] for line in lines] == ["before the flow", "after the flow"]
