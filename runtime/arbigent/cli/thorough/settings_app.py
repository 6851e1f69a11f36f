"""What the checks need of a Settings app, and what is the same on every platform."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from arbigent.core.actions import Tap
from arbigent.core.clock import Clock
from arbigent.drivers.recovery import comes_true
from arbigent.drivers.touch import TouchDriver
from arbigent.screen.model import Element, Screen
from arbigent.screen.projection import project

WAIT_S = 5.0


class NotChecked(Exception):
    """The device did not offer what a check needs, so nothing is known either way."""


class Mismatch(Exception):
    """The device did not do what arbigent relies on."""


class SettingsApp(ABC):
    """Finds its way by roles, ids and the device's own properties, so that any language will do."""

    def __init__(self, driver: TouchDriver, clock: Clock) -> None:
        self.driver = driver
        self.clock = clock

    @abstractmethod
    def about(self) -> str:
        """The kind of device and its system, with nothing that identifies it."""

    @abstractmethod
    def private_words(self) -> list[str]:
        """What identifies the device, or its owner."""

    @abstractmethod
    def remember(self) -> None:
        """Note what `restore` brings back. Raises `NotChecked` if the device must not be touched."""

    @abstractmethod
    def restore(self) -> str: ...

    @abstractmethod
    def open(self) -> None:
        """Bring Settings to its first page."""

    @abstractmethod
    def reveal_search(self) -> None: ...

    @abstractmethod
    def keyboard_is_due(self) -> bool:
        """Whether the system says, apart from the screen's tree, that its keyboard is up."""

    @abstractmethod
    def turn(self) -> None:
        """Rotate the screen by a quarter."""

    @abstractmethod
    def check_toast(self) -> str: ...

    @abstractmethod
    def check_alert(self) -> str: ...

    @abstractmethod
    def allow_hand_over(self) -> None:
        """Raises `NotChecked` if the Maestro CLI would break something that cannot be brought back."""

    def screen(self) -> Screen:
        return project(self.driver.read())

    def comes_true(self, condition: Callable[[], object]) -> bool:
        return comes_true(lambda: bool(condition()), self.clock, WAIT_S)

    def find(self, fits: Callable[[Element], object]) -> Element | None:
        return next((element for element in self.screen().elements if element.in_view and fits(element)), None)

    def wait_for(self, fits: Callable[[Element], object]) -> Element | None:
        return self.find(fits) if self.comes_true(lambda: self.find(fits)) else None

    def settle(self) -> Screen:
        """The screen once it stands still, or as it is when the wait ends."""
        seen = [self.screen()]

        def stands_still() -> bool:
            self.clock.sleep(0.2)
            seen.append(self.screen())
            return seen[-1].layout == seen[-2].layout

        self.comes_true(stands_still)
        return seen[-1]

    def tap(self, element: Element) -> None:
        self.driver.perform(Tap(self.screen().target(element)))
