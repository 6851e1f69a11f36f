"""What belongs to the browser around a page: its file chooser, its tabs and its native dialogs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from arbigent.actions.base import Aim, UserAction, Values, argument
from arbigent.actions.keys import PressKey
from arbigent.actions.pointer import Click, DoubleClick
from arbigent.actions.text import InputText
from arbigent.core import actions as device
from arbigent.screen.model import Element, Screen
from arbigent.screen.text import quote

_BUTTON_OF_KEY = {"enter": "OK", "escape": "Cancel"}


@dataclass(frozen=True, kw_only=True)
class Upload(UserAction):
    """Its tool is offered only for a goal that has files."""

    name = "upload"
    description = "Give a file to a file field, or to a button that opens a file chooser. Do not click it first."
    offered_on = frozenset()

    file: str = argument("", "The name of one of the goal's files.", required=True)

    def words(self, target: str, destination: str) -> list[str]:
        return ["upload", quote(self.file), "with", target]

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.Upload(aim.target(aim.element, self.at), self.file)]


@dataclass(frozen=True, kw_only=True)
class SwitchTab(UserAction):
    name = "switch_tab"
    description = "Go to another open tab."
    offered_on = frozenset({"web"})
    target = "none"

    tab: int = argument(1, "Its number; the oldest is 1.", required=True, limits=(1, 1000))

    def words(self, target: str, destination: str) -> list[str]:
        return ["switch to tab", str(self.tab)]

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.SwitchTab(self.tab)]


@dataclass(frozen=True, kw_only=True)
class AnswerDialog(UserAction):
    """A solver just clicks. A route tells the two apart, since an answer is never a pop-up to be waved away."""

    name = "answer_dialog"
    description = "Press OK or Cancel in the browser's own confirm or prompt."
    offered_on = frozenset()

    def words(self, target: str, destination: str) -> list[str]:
        return ["answer the browser's dialog with", target]

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.Tap(aim.target(aim.element, None))]


def as_answer(action: UserAction, element: Element | None, screen: Screen) -> tuple[UserAction, Element | None]:
    """Where a native dialog is open, whatever would close it becomes a press of one of its buttons."""
    dialog = next((one for one in screen.elements if ":native" in one.node.attributes), None)
    buttons = {one.name: one for one in dialog.children if one.role == "button"} if dialog else {}
    if buttons and isinstance(action, InputText):
        return replace(action, submit=False), element
    if buttons and isinstance(action, PressKey) and action.key in _BUTTON_OF_KEY:
        return AnswerDialog(), buttons[_BUTTON_OF_KEY[action.key]]
    if isinstance(action, Click | DoubleClick) and element in buttons.values():
        return AnswerDialog(), element
    return action, element
