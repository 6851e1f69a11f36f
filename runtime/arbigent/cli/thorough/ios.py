"""The Settings app of iOS."""

from arbigent.cli.thorough.settings_app import Mismatch, NotChecked, SettingsApp
from arbigent.core.actions import Key, LaunchApp, PressKey, Scroll, SetOrientation, StopApp
from arbigent.core.clock import Clock
from arbigent.core.errors import ActionRefused
from arbigent.drivers.ios.driver import IosDriver

_BUNDLE_ID = "com.apple.Preferences"


class IosSettings(SettingsApp):
    driver: IosDriver

    def __init__(self, driver: IosDriver, clock: Clock, *, survives_maestro: bool) -> None:
        super().__init__(driver, clock)
        self._connection = driver.connection
        self._survives_maestro = survives_maestro
        self._front: str | None = None
        self._has_turned = False

    def about(self) -> str:
        return self._connection.system

    def private_words(self) -> list[str]:
        return [self.driver.name, self._connection.udid]

    def remember(self) -> None:
        if self._connection.backend.is_tv:
            raise NotChecked("these checks need a touch screen, and this is a TV")
        if self.find(lambda one: one.role == "dialog"):
            raise NotChecked("an alert is open, and only you should answer it")
        self._front = self._connection.backend.front_app()

    def restore(self) -> str:
        if self._has_turned:
            self.driver.perform(SetOrientation("portrait"))
        self.driver.perform(StopApp(_BUNDLE_ID))
        if self._front in (None, "com.apple.springboard"):
            self.driver.perform(PressKey(Key.HOME))
        elif self._front:
            self.driver.perform(LaunchApp(self._front))
        if self._front is None:
            raise NotChecked("idb does not tell which app was in front, so the device is on its home screen")
        if not self.comes_true(lambda: self._connection.backend.front_app() == self._front):
            raise Mismatch("the app that was in front did not come back")
        return "Settings is closed; the rotation and the app in front are as before"

    def open(self) -> None:
        self.driver.perform(StopApp(_BUNDLE_ID))
        self.driver.perform(LaunchApp(_BUNDLE_ID))
        self.settle()

    def reveal_search(self) -> None:
        """Before iOS 18 the field lies above the list."""
        self.driver.perform(Scroll("up"))

    def keyboard_is_due(self) -> bool:
        return False

    def turn(self) -> None:
        screen = self.driver.read().viewport
        if screen.width > screen.height:
            raise NotChecked("the device lies on its side, and iOS does not tell on which. Turn it upright")
        self._has_turned = True
        try:
            self.driver.perform(SetOrientation("landscape_left"))
        except ActionRefused as refusal:
            raise NotChecked(f"Settings stays upright on most iPhones ({refusal.message})") from refusal
        if not self.comes_true(lambda: self.driver.read().viewport != screen):
            raise NotChecked("Settings stays upright on most iPhones")

    def check_toast(self) -> str:
        raise NotChecked("iOS has no toasts")

    def check_alert(self) -> str:
        if self.find(lambda one: one.role == "dialog"):
            return "the alert that is open was read as a dialog, and left unanswered"
        raise NotChecked("Settings has no harmless alert. Leave a permission prompt open, and run this again")

    def allow_hand_over(self) -> None:
        if not self._survives_maestro:
            raise NotChecked("Maestro may end a WebDriverAgent that arbigent cannot start: set settings.ios.server")
        if not self._connection.simulator:
            raise NotChecked("it needs a simulator on this Mac")
