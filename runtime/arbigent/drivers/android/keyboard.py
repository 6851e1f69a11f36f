"""Keys and text."""

import re

from arbigent.core.actions import Key
from arbigent.core.errors import ActionRefused, EnvironmentFault
from arbigent.drivers.android.adb import Adb
from arbigent.drivers.android.automation import Automation
from arbigent.drivers.recovery import comes_true

# Numbers, because `input keyevent` silently ignores a name that it does not know.
KEY_CODES = {
    Key.ENTER: 66,
    Key.BACKSPACE: 67,
    Key.DELETE: 112,
    Key.ESCAPE: 111,
    Key.TAB: 61,
    Key.SPACE: 62,
    Key.PAGE_UP: 92,
    Key.PAGE_DOWN: 93,
    Key.BACK: 4,
    Key.HOME: 3,
    Key.LOCK: 276,
    Key.POWER: 26,
    Key.VOLUME_UP: 24,
    Key.VOLUME_DOWN: 25,
    Key.UP: 19,
    Key.DOWN: 20,
    Key.LEFT: 21,
    Key.RIGHT: 22,
    Key.CENTER: 23,
    Key.MENU: 82,
    Key.PLAY_PAUSE: 85,
    Key.STOP: 86,
    Key.NEXT: 87,
    Key.PREVIOUS: 88,
    Key.REWIND: 89,
    Key.FAST_FORWARD: 90,
    Key.NAVIGATION_UP: 280,
    Key.NAVIGATION_DOWN: 281,
    Key.BUTTON_A: 96,
    Key.BUTTON_B: 97,
    Key.TV_INPUT: 178,
    Key.TV_INPUT_HDMI_1: 243,
    Key.TV_INPUT_HDMI_2: 244,
    Key.TV_INPUT_HDMI_3: 245,
}
_MOVE_END = 123
_TYPEABLE = re.compile(r"[ -~\n\t]*")
# A piece for `input text` ends after a "%" that an "s" follows: it has no other way to keep "%s" from being a space.
_PIECES = re.compile(r"(?:(?!%s)[ -~]){1,200}|%")
_KEYS_A_CALL = 200
_KEYBOARD_S = 2


class Keyboard:
    def __init__(self, adb: Adb, automation: Automation) -> None:
        self._adb = adb
        self._automation = automation
        self._pasted: str | None = None
        self._clipboard_found = ""

    @property
    def has_pasted(self) -> bool:
        return self._pasted is not None

    def press(self, key: Key, times: int = 1) -> None:
        for done in range(0, times, _KEYS_A_CALL):
            self._send_codes([KEY_CODES[key]] * min(_KEYS_A_CALL, times - done))

    def move_to_end(self) -> None:
        self._send_codes([_MOVE_END])

    def clear(self, length: int) -> None:
        if self._automation.has_server():
            self._automation.call("clearInputText")
        else:
            # Both ways, since the caret can be anywhere.
            self.press(Key.BACKSPACE, length)
            self.press(Key.DELETE, length)

    def require_typeable(self, text: str) -> None:
        if not _TYPEABLE.fullmatch(text) and not self._automation.has_server():
            raise EnvironmentFault(
                f"only ASCII text can be typed on {self._adb.serial}, where arbigent's server cannot run",
                hint=self._automation.why_no_server,
            )

    def type(self, text: str) -> None:
        for part in re.split(r"([\n\t])", text):
            if part in ("\n", "\t"):
                self.press(Key.ENTER if part == "\n" else Key.TAB)
            elif _TYPEABLE.fullmatch(part):
                for piece in _PIECES.findall(part):
                    self._adb.do("type", ["input", "text", piece], once="typing")
            else:
                # One character that is not on the key map makes `input text` type nothing at all.
                self._paste(part)

    def wait_until_shown(self) -> None:
        """Compose and Flutter lose keys that come before the field is connected. Some fields never raise one."""
        comes_true(self._is_shown, self._adb.clock, _KEYBOARD_S)

    def hide(self) -> None:
        # Without a keyboard, Back would leave the screen.
        if self._is_shown():
            self.press(Key.BACK)
            if not comes_true(lambda: not self._is_shown(), self._adb.clock, _KEYBOARD_S):
                raise ActionRefused("the keyboard does not close")

    def forget_pasted(self) -> None:
        """What was pasted may be a secret. It cannot go at once, because the app reads the clipboard in its time."""
        pasted, self._pasted = self._pasted, None
        if pasted is not None and self._automation.has_server() and self._automation.call("getClipboard") == pasted:
            self._automation.call("setClipboard", self._clipboard_found)

    def _paste(self, text: str) -> None:
        if (held := self._automation.call("getClipboard")) != self._pasted or held is None:
            self._clipboard_found = held or ""
        self._automation.call("setClipboard", text)
        self._pasted = text
        if self._automation.call("getClipboard") != text:
            raise EnvironmentFault(f"{self._adb.serial} does not let its clipboard be set, which non-ASCII text needs")
        self._automation.call("pasteClipboard", once="typing")

    def _send_codes(self, codes: list[int]) -> None:
        self._adb.do("press a key", ["input", "keyevent", *codes], once="a key press")

    def _is_shown(self) -> bool:
        return "mInputShown=true" in self._adb.run("dumpsys input_method | grep -m 1 mInputShown").text
