"""The checks, in the order in which they run."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from PIL import Image

from arbigent.cli.output import counted
from arbigent.cli.thorough.settings_app import Mismatch, NotChecked, SettingsApp
from arbigent.core.actions import TypeText
from arbigent.core.errors import ArbigentError, FatalFault
from arbigent.core.processes import ProcessGroup
from arbigent.maestro.cli_bridge.environment import quiet_environment
from arbigent.maestro.cli_bridge.installation import find_executable, inspect_installation
from arbigent.screen.model import Element

# "%s" is a space to Android's `input`, and the emoji lies outside the 16 bits of a Java character.
_ASCII, _UNICODE = "Zq 1%s&", "Zé日本🎉"
_MAESTRO_S = 300
_RESTORE_S = 60


@dataclass(frozen=True, slots=True)
class Row:
    check: str
    verdict: Literal["ok", "failed", "could not be checked"]
    detail: str


def run_checks(app: SettingsApp) -> list[Row]:
    checks = _Checks(app)
    steps = {
        "Reading the screen": checks.reading,
        "Focus": checks.focus,
        "Keyboard's area": checks.keyboard,
        "Typing ASCII": lambda: checks.typing(_ASCII),
        "Typing Unicode": lambda: checks.typing(_UNICODE),
        "Toasts": app.check_toast,
        "Alerts": app.check_alert,
        "Hand-over to Maestro": checks.hand_over,
        "Rotation": checks.rotation,
    }
    try:
        app.remember()
    except NotChecked as reason:
        # On iOS an alert that is open already is the only one that can be looked at.
        passive = {"Alerts"} if app.driver.platform == "ios" else set()
        return [_row(name, steps[name]) if name in passive else _not_checked(name, reason) for name in steps]
    try:
        app.driver.begin_attempt()
        rows = list(_rows(steps))
    finally:
        with app.clock.cleaning_up(_RESTORE_S):
            restored = _row("Left as it was found", app.restore)
    return [*rows, restored]


def _rows(steps: dict[str, Callable[[], str]]) -> Iterator[Row]:
    first, *rest = steps
    yield (opened := _row(first, steps[first]))
    for name in rest:
        # Anywhere but in Settings, a check would tap and type in the user's own app.
        yield _row(name, steps[name]) if opened.verdict == "ok" else _not_checked(name, "Settings was not read")


def _row(name: str, check: Callable[[], str]) -> Row:
    try:
        return Row(name, "ok", check())
    except NotChecked as reason:
        return _not_checked(name, reason)
    except Mismatch as mismatch:
        return Row(name, "failed", str(mismatch))
    except ArbigentError as error:
        return Row(name, "failed", error.message)


def _not_checked(name: str, reason: object) -> Row:
    return Row(name, "could not be checked", str(reason))


def _is_field(element: Element) -> bool:
    return element.facts.editable and not element.facts.password


class _Checks:
    def __init__(self, app: SettingsApp) -> None:
        self._app = app
        self._driver = app.driver
        self._has_tapped_field = False

    def reading(self) -> str:
        self._app.open()
        texts = self._app.screen().text_elements
        if not texts:
            raise Mismatch("Settings was read as having no text")
        return f"{counted(len(texts), 'text')} on the first page of Settings"

    def focus(self) -> str:
        app = self._app
        if not app.find(_is_field):
            app.reveal_search()
            app.settle()
        app.tap(self._field())
        self._has_tapped_field = True
        if not app.wait_for(lambda one: _is_field(one) and one.facts.focused):
            raise Mismatch("the search field was tapped, and is not read as focused")
        return "the search field is read as focused after a tap"

    def keyboard(self) -> str:
        self._require_field()
        self._app.comes_true(lambda: self._driver.keyboard_area(self._driver.read()))
        screen = self._app.settle()
        area, whole = self._driver.keyboard_area(screen.tree), screen.tree.viewport
        if area is None:
            if self._app.keyboard_is_due():
                raise Mismatch("the system says that the keyboard is up, and it was not found on the screen")
            raise NotChecked("no keyboard came up, as when a hardware keyboard is connected")
        size = f"{area.width}x{area.height} at {area.left},{area.top}, on a screen of {whole.width}x{whole.height}"
        if self._field().facts.covered:
            raise Mismatch(f"the keyboard is taken to cover the field in use: {size}")
        if area.height < whole.height // 10:
            raise NotChecked(f"only a strip came up, as when a hardware keyboard is connected: {size}")
        return size

    def typing(self, text: str) -> str:
        self._require_field()
        app = self._app
        self._driver.perform(TypeText(text, app.screen().target(self._field()), clear=True))
        if not app.wait_for(lambda one: _is_field(one) and one.facts.value == text):
            raise Mismatch(f'typed "{text}", and the field holds "{self._field().facts.value}"')
        if app.find(lambda one: any("systemui:id/clipboard" in name for name in one.facts.ids)):
            raise Mismatch("the text arrived, but a preview of the clipboard came up and may take taps")
        return f'"{text}" replaced what the field held, and was read back'

    def rotation(self) -> str:
        self._app.open()
        before = self._driver.read().viewport
        self._app.turn()
        if not self._app.comes_true(lambda: self._driver.read().viewport != before):
            raise Mismatch("the screen did not turn")
        after = self._app.settle().tree.viewport
        width, height = Image.open(io.BytesIO(self._driver.screenshot())).size
        sizes = f"the screen is read as {after.width}x{after.height}, and its screenshot is {width}x{height}"
        if (width > height) != (after.width > after.height):
            raise Mismatch(sizes)
        return sizes

    def hand_over(self) -> str:
        app = self._app
        try:
            if (executable := find_executable()) is None:
                raise NotChecked("the Maestro CLI is not installed")
            version = inspect_installation(executable, self._driver.platform).version
        except FatalFault as unusable:
            raise NotChecked(unusable.message) from unusable
        app.allow_hand_over()
        app.open()
        before = {element.name for element in app.screen().text_elements}
        with self._driver.lend() as loan, quiet_environment() as env:
            command = [str(executable), "--device", loan.device_id, "hierarchy"]
            with ProcessGroup(command, on_line=lambda _: None, env=env) as maestro:
                code = maestro.wait(app.clock, _MAESTRO_S)
        if code is None:
            raise Mismatch(f"Maestro {version} did not read the screen within {_MAESTRO_S} s")
        if code:
            raise Mismatch(f"Maestro {version} exited {code}: {maestro.last_output[-200:]}")
        if not app.comes_true(lambda: len(before & {one.name for one in app.screen().text_elements}) > len(before) / 2):
            raise Mismatch(f"after Maestro {version} had the device, Settings was no longer on the screen")
        return f"Maestro {version} read the screen, and then arbigent read the same page"

    def _field(self) -> Element:
        if field := self._app.wait_for(_is_field):
            return field
        raise NotChecked("no search field was found in Settings")

    def _require_field(self) -> None:
        if not self._has_tapped_field:
            raise NotChecked("no search field was found in Settings")
