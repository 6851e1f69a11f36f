"""Android's Settings app."""

import re
from functools import cached_property

from arbigent.cli.thorough.settings_app import Mismatch, NotChecked, SettingsApp
from arbigent.core.actions import Key, LaunchApp, PressKey, Scroll, SetOrientation, StopApp
from arbigent.core.clock import Clock
from arbigent.drivers.android.driver import AndroidDriver
from arbigent.screen.model import Element

_PACKAGE = "com.android.settings"
_MOST_SCROLLS = 8
# The third tap brings the first toast, and only the seventh turns the developer options on.
_BUILD_TAPS = 3
_SLEEP = 223


class AndroidSettings(SettingsApp):
    driver: AndroidDriver

    def __init__(self, driver: AndroidDriver, clock: Clock) -> None:
        super().__init__(driver, clock)
        self._adb = driver.adb
        self._front = ""
        self._was_asleep = False

    def about(self) -> str:
        maker, model, release = map(self._property, ("product.manufacturer", "product.model", "build.version.release"))
        return f"{maker} {model}, Android {release} (API {self._adb.api_level})"

    def private_words(self) -> list[str]:
        return [self._adb.serial]

    def remember(self) -> None:
        if "leanback" in self._adb.run(["pm", "list", "features"]).text:
            raise NotChecked("these checks need a touch screen, and this is a TV")
        self._was_asleep = bool(re.search("mWakefulness=(Asleep|Dozing)", self._adb.run(["dumpsys", "power"]).text))
        self._front = self._front_app()

    def restore(self) -> str:
        self.driver.restore()
        self.driver.perform(StopApp(_PACKAGE))
        if self._front and not self.comes_true(lambda: self._front_app() == self._front):
            self.driver.perform(PressKey(Key.HOME))
            if not self.comes_true(lambda: self._front_app() == self._front):
                self.driver.perform(LaunchApp(self._front))
        if self._front and not self.comes_true(lambda: self._front_app() == self._front):
            raise Mismatch("the app that was in front did not come back")
        if self._was_asleep:
            self._adb.do("turn the screen off", ["input", "keyevent", _SLEEP])
        return "Settings is closed; the rotation, the clipboard's text and the app in front are as before"

    def open(self) -> None:
        self._open_page("android.settings.SETTINGS")

    def reveal_search(self) -> None:
        bar = self.find(lambda one: one.facts.actionable and any("search" in name.lower() for name in one.facts.ids))
        if bar:
            self.tap(bar)

    def keyboard_is_due(self) -> bool:
        return "mInputShown=true" in self._adb.run("dumpsys input_method | grep -m 1 mInputShown").text

    def turn(self) -> None:
        is_upright = self.driver.read().root.attributes.get("rotation", "0") in ("0", "2")
        self.driver.perform(SetOrientation("landscape_left" if is_upright else "portrait"))

    def check_toast(self) -> str:
        row = self._about_row(self._property("build.display.id"), "build number")
        for _ in range(_BUILD_TAPS):
            self.tap(row)
        was_shown = False

        def is_read() -> Element | None:
            nonlocal was_shown
            was_shown |= bool(
                re.search(r"Window\{\w+ u\d+ Toast\}", self._adb.run(["dumpsys", "window", "windows"]).text)
            )
            return self.find(lambda one: one.node.tag.endswith("Toast") and one.role == "status" and one.name)

        if self.comes_true(is_read):
            return "the toast for a tap on the build number was read as a status"
        if was_shown:
            raise Mismatch("Android showed a toast, and it was not read")
        raise NotChecked("tapping the build number brought no toast")

    def check_alert(self) -> str:
        self.tap(self._about_row(self._device_name, "device name"))
        if self.wait_for(lambda one: one.role == "dialog"):
            return "the dialog for the device's name was read as a dialog, and left unanswered"
        if self.find(lambda one: "android:id/button1" in one.facts.ids):
            raise Mismatch("a dialog's buttons are on the screen, but nothing was read as a dialog")
        raise NotChecked("tapping the device name brought no dialog")

    def allow_hand_over(self) -> None:
        """Our server starts again by itself."""

    @cached_property
    def _device_name(self) -> str:
        return self._adb.do("read the device's name", ["settings", "get", "global", "device_name"])

    def _property(self, name: str) -> str:
        return self._adb.do("read a property", ["getprop", f"ro.{name}"])

    def _front_app(self) -> str:
        line = self._adb.run("dumpsys activity activities | grep -m 1 ResumedActivity").text
        found = re.search(r" ([\w.]+)/", line)
        return found[1] if found else ""

    def _open_page(self, action: str) -> None:
        self.driver.perform(StopApp(_PACKAGE))
        self._adb.do("open Settings", ["am", "start", "-W", "-a", action], once="a launch", seconds=60)
        if not self.wait_for(lambda one: one.node.attributes.get("package") == _PACKAGE):
            raise NotChecked("Settings did not come to the screen. Is the device unlocked?")
        self.settle()

    def _about_row(self, value: str, what: str) -> Element:
        """By the value that it shows under its title."""
        self._open_page("android.settings.DEVICE_INFO_SETTINGS")
        for _ in range(_MOST_SCROLLS):
            if row := self.find(lambda one: one.line == value and "summary" in one.facts.ids):
                return row
            before = self.screen().layout
            self.driver.perform(Scroll("down"))
            if self.settle().layout == before:
                break
        raise NotChecked(f'the "About" page has no row with the {what}')
