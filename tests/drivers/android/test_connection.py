"""Choosing a device, losing it, and lending it to Maestro."""

import threading
from contextlib import closing

import pytest

from arbigent.core.actions import AddMedia, SetOrientation, Tap, Target
from arbigent.core.clock import Clock
from arbigent.core.errors import AppCrashed, EnvironmentFault, FatalFault, Interrupted
from arbigent.core.geometry import Point
from arbigent.drivers.android import adb, automation
from tests.support.devices.android import JAR
from tests.support.devices.apps import NOTES, PLAYER
from tests.support.devices.faults import DROP_AFTER, DROP_BEFORE, HANG
from tests.support.devices.lab import BriskClock, shows, tap, target, type_into
from tests.support.devices.serving import Listener


def test_a_device_is_chosen_by_serial_name_or_android_serial(lab, monkeypatch):
    first, second = lab.android(model="Pixel 9"), lab.android(model="Tab S")
    assert lab.open("android", device=second.serial).name == f"Tab S ({second.serial})"
    assert first.serial in lab.open("android", device="pixel 9").name
    assert lab.warnings == ""
    lab.open("android")
    assert "several Android devices" in lab.warnings
    monkeypatch.setenv("ANDROID_SERIAL", second.serial)
    assert second.serial in lab.open("android").name


def test_an_address_is_dialled_and_a_failed_dial_is_no_device(lab):
    waiting, dead = lab.android(plugged_in=False), lab.android(plugged_in=False)
    dead.vanish()
    assert waiting.serial in lab.drive(waiting).name
    with pytest.raises(FatalFault, match="no Android device is") as raised:
        lab.drive(dead)
    assert f"{waiting.serial} (ready)" in raised.value.hint


def test_having_no_device_or_an_unauthorized_one_is_explained(lab):
    with pytest.raises(FatalFault, match="no Android device is connected"):
        lab.open("android")
    device = lab.android(plugged_in=False)
    device.adbd.authorized = False
    device.plug_in()
    with pytest.raises(FatalFault, match="unauthorized") as raised:
        lab.open("android")
    assert "Allow USB debugging" in raised.value.hint


def test_a_device_that_is_booting_is_waited_for(lab, phone):
    phone.faults.at("getprop", ("\n", 0), times=3)
    lab.drive(phone)
    assert phone.commands[:5] == ["getprop sys.boot_completed"] * 4 + ["date +%s"]


def test_a_system_that_restarts_is_the_environments_fault(phone, driver):
    add = target(driver, 'id "add"')
    phone.booted = False
    with pytest.raises(EnvironmentFault, match="not fully running"):
        driver.perform(Tap(add))


@pytest.mark.parametrize("request_", ["server start", "server dump", "logcat"])
def test_a_read_survives_a_dropped_connection(lab, phone, driver, request_):
    phone.faults.at(request_, DROP_AFTER)
    assert shows(driver, 'visible "My notes"')
    assert "reconnecting" in lab.warnings
    phone.help_toast = "Heard"
    driver.perform(Tap(Target(Point(100, 2150))))
    assert shows(driver, 'visible "Heard"')


@pytest.mark.parametrize(("fault", "taps"), [(DROP_AFTER, ["add"]), (DROP_BEFORE, [])])
def test_a_tap_whose_effect_is_unknown_is_not_sent_again(phone, driver, fault, taps):
    phone.faults.at("input tap", fault)
    with pytest.raises(EnvironmentFault, match="may or may not have happened") as raised:
        tap(driver, 'id "add"')
    assert not isinstance(raised.value, FatalFault)
    assert phone.app.taps == taps
    assert shows(driver, 'visible "My notes"')


def test_a_paste_is_not_sent_again_either(phone, driver):
    phone.faults.at("pasteClipboard", DROP_AFTER)
    with pytest.raises(EnvironmentFault, match="during typing"):
        type_into(driver, 'id "title"', "é")
    assert phone.app.fields["title"] == "é"


def test_a_tap_that_never_left_is_sent_once_the_device_is_back(phone, driver):
    add = target(driver, 'id "add"')
    phone.unplug()
    driver.perform(Tap(add))
    assert phone.app.taps == ["add"]


def test_reconnecting_is_bounded(phone, driver):
    phone.faults.at("screencap", DROP_BEFORE, times=50)
    with pytest.raises(FatalFault, match="3 times in a row"):
        driver.screenshot()
    assert phone.commands.count("screencap -p") == 3


def test_a_lost_device_is_fatal_and_closing_it_is_quiet(phone, driver):
    type_into(driver, 'id "title"', "é")
    phone.vanish()
    with pytest.raises(FatalFault, match=phone.serial):
        driver.read()
    driver.close()


def test_a_device_that_hangs_meets_a_deadline(lab, phone, monkeypatch):
    driver = lab.drive(phone, clock=Clock())
    driver.read()
    for module, limit, request, work in (
        (adb, "COMMAND_S", "screencap", driver.screenshot),
        (automation, "CALL_S", "server dump", driver.read),
    ):
        phone.faults.at(request, HANG)
        with monkeypatch.context() as patch, pytest.raises(EnvironmentFault, match="did not answer"):
            patch.setattr(module, limit, 0.2)
            work()
    assert shows(driver, 'visible "My notes"')


def test_maestro_gets_the_slot_even_from_a_server_that_is_not_ours(phone, driver):
    phone.slot = "u2"
    with driver.lend() as loan:
        assert loan.device_id == phone.serial
        phone.start_maestro()
    assert shows(driver, 'visible "My notes"')
    assert (phone.slot, phone.app.starts) == ("arbigent", 1)


def test_the_device_is_taken_back_from_a_maestro_that_was_killed_by_a_cancel(lab, phone):
    cancel = threading.Event()
    driver = lab.drive(phone, clock=BriskClock(cancel))
    driver.read()
    with pytest.raises(Interrupted), driver.lend():
        phone.start_maestro()
        cancel.set()
        raise Interrupted
    assert phone.slot is None


def test_the_rotation_outlasts_the_hand_over(phone, driver):
    driver.read()
    driver.perform(SetOrientation("landscape_left"))
    with driver.lend():
        assert phone.rotation == 1


def test_crashes_before_and_during_a_loan_are_not_lost(phone, driver):
    driver.read()
    phone.crash(NOTES)
    with driver.lend():
        phone.start_maestro()
        phone.crash(PLAYER)
    for package in (NOTES, PLAYER):
        with pytest.raises(AppCrashed, match=package):
            driver.read()


@pytest.mark.parametrize("request_", ["STAT", "SEND"])
def test_a_file_transfer_that_is_cut_off_is_made_again(phone, driver, tmp_path, request_):
    (photo := tmp_path / "cat.png").write_bytes(b"pixels")
    phone.faults.at(f"{request_} /sdcard", DROP_BEFORE)
    phone.faults.at(f"{request_} {JAR}", DROP_BEFORE)
    driver.perform(AddMedia((photo,)))
    assert phone.files["/sdcard/Pictures/cat.png"] == b"pixels"
    assert shows(driver, 'visible "My notes"') and phone.slot == "arbigent"


def test_a_device_that_refuses_a_file_is_not_taken_for_a_lost_one(lab, phone, driver, tmp_path):
    (photo := tmp_path / "cat.png").write_bytes(b"pixels")
    phone.faults.at("SEND", b"No space left on device", times=50)
    with pytest.raises(EnvironmentFault, match="does not take /sdcard") as raised:
        driver.perform(AddMedia((photo,)))
    assert not isinstance(raised.value, FatalFault)
    assert shows(driver, 'visible "My notes"') and "storage may be full" in lab.warnings


def test_another_program_at_the_adb_servers_port_is_no_adb_server(lab, monkeypatch):
    def answer(connection):
        with connection:
            connection.recv(100)
            connection.sendall(b"OKAY, what?")

    with closing(Listener(answer)) as other:
        other.start()
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(other.port))
        with pytest.raises(FatalFault, match="cannot be reached"):
            lab.open("android")


def test_an_adb_server_that_we_start_gets_none_of_the_runs_secrets(lab, monkeypatch, tmp_path):
    (program := tmp_path / "adb").write_text(f'#!/bin/sh\n{{ echo "$@"; env; }} > {tmp_path}/started\n')
    program.chmod(0o755)
    with closing(Listener(None)) as nobody:
        given = {"ADBUTILS_ADB_PATH": program, "ANDROID_ADB_SERVER_PORT": nobody.port, "ADB_VENDOR_KEYS": "/keys"}
        for name, value in {**given, "SHOP_LOGIN": "hunter2", "ANDROID_KEYSTORE_PASSWORD": "hunter2"}.items():
            monkeypatch.setenv(name, str(value))
        with pytest.raises(FatalFault, match="cannot be reached"):
            lab.open("android")
    started = (tmp_path / "started").read_text()
    assert "hunter2" not in started
    assert "start-server" in started and "ADB_VENDOR_KEYS=/keys" in started and f"PORT={nobody.port}" in started
