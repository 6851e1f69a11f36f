"""Clicks, and the other things that a mouse or a finger does to one element."""

from collections.abc import Sequence
from dataclasses import dataclass

from arbigent.actions.base import (
    EVERYWHERE,
    PHONES,
    WITH_POINTER,
    Aim,
    Spot,
    Surface,
    UserAction,
    Values,
    argument,
    with_spot,
)
from arbigent.core import actions as device
from arbigent.screen.model import Screen

_LONG_PRESS_MS = 800


@dataclass(frozen=True, kw_only=True)
class Click(UserAction):
    name = "click"
    description = "Click or tap an element, even an offscreen one."
    offered_on = EVERYWHERE
    repeatable = True

    @classmethod
    def description_on(cls, surface: Surface) -> str:
        return "Move the focus to an element and press OK." if surface == "tv" else cls.description

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.Tap(aim.target(aim.element, self.at))]

    def once_focused(self, screen: Screen, values: Values) -> Sequence[device.Action]:
        return [device.PressKey(device.Key.CENTER)]


@dataclass(frozen=True, kw_only=True)
class DoubleClick(UserAction):
    name = "double_click"
    description = "Double-click or double-tap an element."
    offered_on = WITH_POINTER

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.Tap(aim.target(aim.element, self.at), count=2)]


@dataclass(frozen=True, kw_only=True)
class RightClick(UserAction):
    name = "right_click"
    description = "Open an element's context menu."
    offered_on = frozenset({"web"})

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.RightClick(aim.target(aim.element, self.at))]


@dataclass(frozen=True, kw_only=True)
class LongPress(UserAction):
    name = "long_press"
    description = "Press and hold an element."
    offered_on = PHONES

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.Tap(aim.target(aim.element, self.at), hold_ms=_LONG_PRESS_MS)]


@dataclass(frozen=True, kw_only=True)
class Hover(UserAction):
    name = "hover"
    description = "Rest the pointer on an element."
    offered_on = frozenset({"web"})
    only_looks = True

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.Hover(aim.target(aim.element, self.at))]


@dataclass(frozen=True, kw_only=True)
class Drag(UserAction):
    name = "drag"
    description = (
        "Drag from an element, or from x,y in the picture, and drop on the middle of to_element, or at to_x,to_y."
    )
    offered_on = WITH_POINTER
    has_destination = True

    to_at: Spot | None = argument(None, "A place within the element to drop on, or else within the screen.", in_tool="")

    def words(self, target: str, destination: str) -> list[str]:
        return ["drag", with_spot(target, self.at), "to", with_spot(destination, self.to_at)]

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.Drag(aim.target(aim.element, self.at), aim.target(aim.destination, self.to_at))]
