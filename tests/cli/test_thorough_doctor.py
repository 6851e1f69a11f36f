"""`arbigent doctor --thorough` on simulated devices: sound ones, faulty ones, and ones that cannot be checked."""

import re

import pytest

from arbigent.cli.thorough import checks, settings_app
from arbigent.core.geometry import Rect
from tests.cli.test_devices_and_doctor import devices, run  # noqa: F401
from tests.support.devices import android_screen
from tests.support.devices.apps import NOTES, picture
from tests.support.devices.lab import BriskClock, adb_port, lab  # noqa: F401
from tests.support.devices.mac import START_WDA
from tests.support.devices.settings_app import ANDROID_SETTINGS, DEVICE_NAME, IOS_SETTINGS, Settings
from tests.support.devices.wda import error

UNKNOWN = "could not be checked"


@pytest.fixture
def doctor(run, monkeypatch):  # noqa: F811
    """Gives the verdict of each check that is not ok, and all that was printed."""
    monkeypatch.setattr("arbigent.cli.commands.doctor.Clock", BriskClock)
    monkeypatch.setattr(settings_app, "WAIT_S", 0.6)

    def doctor(*flags, code):
        said = run("doctor", "--thorough", *flags, code=code)
        rows = re.findall(r"^\| (.+?) \| (ok|failed|could not be checked) \|", said, re.MULTILINE)
        assert len(rows) >= 9
        return {check: verdict for check, verdict in rows if verdict != "ok"}, said

    return doctor


@pytest.fixture
def maestro(devices, monkeypatch):  # noqa: F811
    def install(take_device):
        def answer(words):
            return ("2.8.0", 0) if "--version" in words else take_device(words[1:]) or ("{}", 0)

        monkeypatch.setenv("ARBIGENT_MAESTRO", str(devices.mac.add_program("maestro", answer)))

    return install


@pytest.fixture
def android(devices, maestro):  # noqa: F811
    phone = devices.android()
    phone.apps[ANDROID_SETTINGS] = Settings(search_bar=True, toast=phone.show_toast)
    phone.show(NOTES).status = "Half done"
    phone.clipboard, phone.settings["accelerometer_rotation"] = "the user's own", "1"
    maestro(lambda _: phone.start_maestro())
    yield phone
    assert (phone.front, phone.app.status, phone.app.taps) == (NOTES, "Half done", [])
    assert (phone.clipboard, phone.settings["accelerometer_rotation"]) == ("the user's own", "1")
    assert not phone.apps[ANDROID_SETTINGS].running and not phone.apps[ANDROID_SETTINGS].is_developer


@pytest.fixture
def iphone(devices):  # noqa: F811
    phone = devices.ios(name=DEVICE_NAME)
    phone.apps[IOS_SETTINGS] = Settings(search_bar=False)
    phone.show(NOTES).status = "Half done"
    yield phone
    assert (phone.front, phone.app.status, phone.orientation) == (NOTES, "Half done", "PORTRAIT")
    assert not phone.apps[IOS_SETTINGS].running


def test_a_sound_android_passes_every_check_and_goes_back_to_sleep(android, doctor):
    android.awake = False
    others, said = doctor(code=0)
    assert others == {} and "Google Sim Phone, Android 15 (API 35)" in said
    assert "1080x840 at 0,1560" in said
    assert not android.awake


def test_each_fault_of_an_android_fails_its_own_check(android, doctor, maestro, monkeypatch):
    monkeypatch.setattr(android_screen, "KEYBOARD", Rect(0, 24, 360, 776))
    android.faults.at("pasteClipboard", {})
    android.faults.at("screencap", (picture(9, 20), 0))
    android.announces_toasts = False
    maestro(lambda words: (f"Device {words[1]} | was not found", 1))
    others, said = doctor("--os", "android", code=3)
    failing = ("Keyboard's area", "Typing Unicode", "Rotation", "Toasts", "Hand-over to Maestro")
    assert others == dict.fromkeys(failing, "failed")
    assert r"Device DEVICE \| was not found" in said and android.serial not in said


def test_what_settings_does_not_offer_is_neither_ok_nor_failed(android, doctor, monkeypatch):
    android.apps[ANDROID_SETTINGS].has_search = False
    android.apps[ANDROID_SETTINGS].toast = None
    android.faults.at("device_name", ("null", 0))
    monkeypatch.setenv("ARBIGENT_MAESTRO", "/nowhere")
    others, said = doctor(code=0)
    assert list(others.values()) == [UNKNOWN] * 7 and "7 could not be checked" in said


def test_nothing_is_tapped_or_typed_where_settings_does_not_open(android, doctor):
    android.faults.at("android.settings.SETTINGS", ("Status: ok", 0))
    others, said = doctor(code=0)
    assert list(others.values()) == [UNKNOWN] * 9 and "unlocked" in said


def test_the_device_is_put_back_after_an_interrupt(android, doctor, run, monkeypatch):  # noqa: F811
    def interrupt(_):
        assert android.rotation == 1
        raise KeyboardInterrupt

    monkeypatch.setattr(checks.Image, "open", interrupt)
    run("doctor", "--thorough", code=130)


def test_a_sound_iphone_passes_what_ios_has(iphone, doctor, maestro, tmp_path):
    (tmp_path / "arbigent.yaml").write_text(
        f"settings: {{os: ios, ios: {{server: {{command: '{START_WDA}'}}}}}}\nscenarios: [{{id: a, goal: b}}]"
    )
    iphone.wda.stop()
    given = []
    maestro(given.append)
    others, said = doctor("--wda-url", iphone.wda.url, code=0)
    assert others == {"Toasts": UNKNOWN, "Alerts": UNKNOWN} and given == [["--device", iphone.udid, "hierarchy"]]
    assert "iOS 18.2" in said and DEVICE_NAME not in said


def test_an_iphone_that_stays_upright_and_a_webdriveragent_of_the_users_are_left_so(iphone, doctor, maestro):
    maestro(pytest.fail)
    iphone.faults.at("~/orientation", error("unknown error", "Unable To Rotate Device"))
    others, _ = doctor("--wda-url", iphone.wda.url, code=0)
    assert others == dict.fromkeys(("Rotation", "Toasts", "Alerts", "Hand-over to Maestro"), UNKNOWN)


def test_an_alert_that_is_open_is_read_and_never_answered(iphone, doctor):
    iphone.alert, iphone.alert_is_active = "Allow “Notes” to use your location?", False
    others, _ = doctor("--os", "ios", "--wda-url", iphone.wda.url, code=0)
    assert "Alerts" not in others and list(others.values()) == [UNKNOWN] * 8
    assert iphone.answers == [] and iphone.apps[IOS_SETTINGS].starts == 0


def test_it_needs_a_phone(run):  # noqa: F811
    assert "--os android or --os ios" in run("doctor", "--thorough", "--os", "web", code=2)
    assert "no Android device is connected" in run("doctor", "--thorough", code=3)
