"""A device, through WebDriverAgent."""

import base64
import binascii
from collections.abc import Mapping, Sequence
from typing import Any

import regex

from arbigent.core.actions import Key, SetOrientation, Swipe
from arbigent.core.errors import ActionRefused, EnvironmentFault, TargetMoved
from arbigent.core.geometry import Point
from arbigent.core.raw_tree import RawTree
from arbigent.drivers.ios.backend import HOLD_BEFORE_DRAG_S, REMOTE_BUTTONS
from arbigent.drivers.ios.hierarchy import FIELDS, bounds_of, parse_hierarchy
from arbigent.drivers.ios.wda_link import WdaError, WdaLink
from arbigent.drivers.recovery import comes_true

_KEYBOARD_S = 2
_AFTER_FIRST_KEY_S = 0.5
_CLEAN_UP_S = 10
_NOT_RUNNING = 1
_TYPED_KEYS = {Key.ENTER: "\n", Key.BACKSPACE: "\b", Key.DELETE: "\x7f", Key.TAB: "\t", Key.SPACE: " "}
_PHONE_BUTTONS = {Key.HOME: "home", Key.VOLUME_UP: "volumeUp", Key.VOLUME_DOWN: "volumeDown"}
_TV_BUTTONS = {**REMOTE_BUTTONS, Key.HOME: "home", Key.PLAY_PAUSE: "playpause"}
_ORIENTATIONS = {
    "portrait": "PORTRAIT",
    "landscape_left": "LANDSCAPE",
    "landscape_right": "UIA_DEVICE_ORIENTATION_LANDSCAPERIGHT",
    "upside_down": "UIA_DEVICE_ORIENTATION_PORTRAIT_UPSIDEDOWN",
}


class WdaBackend:
    types_only_ascii = False

    def __init__(self, link: WdaLink) -> None:
        self._link = link
        self.is_tv = link.status.get("os", {}).get("name") == "tvOS"

    def read(self) -> RawTree:
        tree = self._source()
        if not _has_alert(tree) and self._find("~/alert/text", "no such alert") is not None:
            tree = self._system_alert() or tree
        if not self.is_tv:
            self._mark_keyboard_focus(tree)
        return tree

    def screenshot(self) -> bytes:
        try:
            return base64.b64decode(self._link.get("/screenshot"))
        except (binascii.Error, TypeError) as error:
            raise EnvironmentFault("WebDriverAgent's screenshot cannot be read") from error

    def tap(self, point: Point, count: int, hold_ms: int) -> None:
        place = point._asdict()
        if count == 2 and not hold_ms:
            self._do("tap twice", "~/wda/doubleTap", place, once="a tap")
            return
        for _ in range(count):
            if hold_ms:
                self._do("press", "~/wda/touchAndHold", {**place, "duration": hold_ms / 1000}, once="a tap")
            else:
                self._tap(place)

    def swipe(self, swipe: Swipe) -> None:
        # The duration of WebDriverAgent's own drag is a hold before it moves, which would pick a row up.
        steps = [
            {"type": "pointerMove", "duration": 0, **swipe.start._asdict()},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "duration": swipe.duration_ms, **swipe.end._asdict()},
            {"type": "pointerUp", "button": 0},
        ]
        finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": steps}
        self._do("swipe", "~/actions", {"actions": [finger]}, once="a gesture")

    def drag(self, start: Point, end: Point) -> None:
        way = {"fromX": start.x, "fromY": start.y, "toX": end.x, "toY": end.y, "duration": HOLD_BEFORE_DRAG_S}
        self._do("drag", "~/wda/dragfromtoforduration", way, once="a drag")

    def type(self, text: str) -> None:
        if not text:
            return
        self._await_keyboard()
        # iOS drops keys while the keyboard reacts to the first, as by showing suggestions.
        first, *rest = regex.findall(r"\X", text)
        if rest and first != "\b":
            self._do("type", "~/wda/keys", {"value": [first], "frequency": 1}, once="typing")
            self._link.clock.sleep(_AFTER_FIRST_KEY_S)
            text = "".join(rest)
        self._do("type", "~/wda/keys", {"value": [text]}, once="typing")

    def erase(self, count: int) -> None:
        self.type("\b" * count)

    def clear_field(self, longest: int) -> None:
        self._await_keyboard()
        if field := self._active_element():
            self._do("clear the field", f"~/element/{field}/clear", {})
        else:
            self.erase(longest)

    def turn_wheel(self, number: int, label: str) -> None:
        wheels = self._link.post("~/elements", {"using": "class name", "value": "XCUIElementTypePickerWheel"})
        if number >= len(wheels):
            raise TargetMoved("the picker has gone")
        self._do(f'choose "{label}"', f"~/element/{wheels[number]['ELEMENT']}/value", {"value": [label]})

    def press(self, key: Key) -> bool:
        buttons = _TV_BUTTONS if self.is_tv else _PHONE_BUTTONS
        if key in buttons:
            self._do(f"press {key}", "~/wda/pressButton", {"name": buttons[key]}, once="a key press")
        elif key in _TYPED_KEYS:
            self.type(_TYPED_KEYS[key])
        elif key is Key.LOCK and not self.is_tv:
            self._do("lock the screen", "/wda/lock", {})
        else:
            return False
        return True

    def rotate(self, action: SetOrientation) -> None:
        self._do("rotate the screen", "~/orientation", {"orientation": _ORIENTATIONS[action.orientation]})

    def launch(self, app: str, arguments: Sequence[str]) -> None:
        self._do(f"launch {app}", "~/wda/apps/launch", {"bundleId": app, "arguments": list(arguments)})

    def terminate(self, app: str) -> None:
        self._do(f"stop {app}", "~/wda/apps/terminate", {"bundleId": app})

    def open_link(self, link: str) -> None:
        self._do(f"open {link}", "~/url", {"url": link}, once="opening a link")

    def is_running(self, app: str) -> bool:
        return bool(self._link.post("~/wda/apps/state", {"bundleId": app}) > _NOT_RUNNING)

    def front_app(self) -> str | None:
        app: str | None = self._link.get("/wda/activeAppInfo").get("bundleId")
        return app

    def release(self) -> None:
        self._link.release()

    def _source(self) -> RawTree:
        # Only the JSON form tells an identifier from a label.
        return parse_hierarchy(self._link.get("~/source?format=json"))

    def _system_alert(self) -> RawTree | None:
        """The source is one app's, and the system's alert may be in another's. WebDriverAgent's own setting for that,
        `respectSystemAlerts`, works only in a session that is tied to an app."""
        system = "com.apple.PineBoard" if self.is_tv else "com.apple.springboard"
        self._link.post("~/appium/settings", {"settings": {"defaultActiveApplication": system}})
        try:
            tree = self._source()
        finally:
            with self._link.clock.cleaning_up(_CLEAN_UP_S):
                self._link.post("~/appium/settings", {"settings": {"defaultActiveApplication": "auto"}})
        return tree if _has_alert(tree) else None

    def _mark_keyboard_focus(self, tree: RawTree) -> None:
        """The source's `isFocused` is the focus of a remote control, and is false on a field that is in use."""
        fields = [node for node in tree.root.walk() if node.tag in FIELDS]
        active = self._active_element() if fields else None
        frame = self._find(f"~/element/{active}/rect", "stale element reference") if active else None
        for field in fields:
            is_active = frame is not None and bounds_of(frame) == field.bounds
            field.attributes = {**field.attributes, "focused": str(is_active).lower()}

    def _await_keyboard(self) -> None:
        """WebDriverAgent types at once, and reports success even when nothing took the keys."""
        query = {"using": "class name", "value": "XCUIElementTypeKeyboard"}
        if comes_true(lambda: bool(self._link.post("~/elements", query)), self._link.clock, _KEYBOARD_S):
            return
        # With a hardware keyboard none is shown. On a TV the active element is whatever the remote is on.
        if self.is_tv or not self._active_element():
            raise ActionRefused("cannot type: no field has the focus", hint="tap a field first")

    def _active_element(self) -> str | None:
        found = self._find("~/element/active", "no such element")
        return found["ELEMENT"] if found else None

    def _find(self, path: str, absent: str) -> Any:
        """None if WebDriverAgent answers with the error `absent`."""
        try:
            return self._link.get(path)
        except WdaError as error:
            if error.kind != absent:
                raise
            return None

    def _tap(self, place: Mapping[str, int]) -> None:
        try:
            self._link.post("~/wda/tap", place, once="a tap")
        except WdaError as error:
            # Before version 6 the path was another. Any other error may have come after the tap.
            if error.kind != "unknown command":
                raise ActionRefused(f"cannot tap: {error.detail}") from error
            self._do("tap", "~/wda/tap/0", place, once="a tap")

    def _do(self, what: str, path: str, body: Mapping[str, Any], *, once: str = "") -> None:
        try:
            self._link.post(path, body, once=once)
        except WdaError as error:
            raise ActionRefused(f"cannot {what}: {error.detail}") from error


def _has_alert(tree: RawTree) -> bool:
    return any(node.tag in ("Alert", "Sheet") for node in tree.root.walk())
