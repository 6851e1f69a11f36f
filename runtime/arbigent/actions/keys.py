"""The keys of a keyboard, a phone and a remote control."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from arbigent.actions.base import EVERYWHERE, Aim, Surface, UserAction, Values, argument
from arbigent.core import actions as device
from arbigent.core.actions import Key
from arbigent.core.errors import ActionRefused

KEYS: dict[str, Key] = {
    key.value.removeprefix("remote ").removeprefix("dpad ").removeprefix("media ").replace(" ", "_"): key for key in Key
}
ARROWS = ("up", "down", "left", "right")

_KEYBOARD = ("enter", "tab", "escape", "backspace", "delete", "space", *ARROWS)
_PHONE = (*_KEYBOARD, "home", "volume_up", "volume_down")
_REMOTE = ("enter", "menu", "home", "play_pause", "rewind", "fast_forward", "next", "previous", "stop")
_SWITCHING_OFF = (Key.LOCK, Key.POWER)


@dataclass(frozen=True, kw_only=True)
class PressKey(UserAction):
    name = "press_key"
    description = "Press a key in the focused element."
    offered_on = EVERYWHERE
    target = "none"
    repeatable = True

    key: str = argument("", "Its name.", required=True, choices=tuple(KEYS))

    @classmethod
    def description_on(cls, surface: Surface) -> str:
        return "Press another key of the remote." if surface == "tv" else cls.description

    @classmethod
    def choices_on(cls, surface: Surface, name: str) -> Sequence[str]:
        return _REMOTE if surface == "tv" else _KEYBOARD if surface == "web" else _PHONE

    @classmethod
    def from_tool(cls, given: dict[str, Any], count: int) -> tuple[Self, int]:
        """Models spell keys in many ways, such as `ArrowDown`."""
        spoken = given["key"].strip().lower().removeprefix("arrow").replace("_", " ").strip()
        key = KEYS.get(spoken.replace(" ", "_")) or next((key for key in Key if key == spoken), None)
        if key is None:
            raise ActionRefused(f'there is no key "{given["key"]}"')
        if key in _SWITCHING_OFF:
            raise ActionRefused("that key would leave the device unusable")
        return cls(key=next(name for name, known in KEYS.items() if known is key), times=count), 1

    def words(self, target: str, destination: str) -> list[str]:
        return ["press", self.key]

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.PressKey(KEYS[self.key])]
