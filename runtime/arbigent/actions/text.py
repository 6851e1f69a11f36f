"""Typing, choosing an option and highlighting."""

from collections.abc import Sequence
from dataclasses import dataclass

from arbigent.actions.base import EVERYWHERE, Aim, UserAction, Values, argument
from arbigent.core import actions as device
from arbigent.screen.model import Screen
from arbigent.screen.text import quote
from arbigent_dsl.language.templates import Template


@dataclass(frozen=True, kw_only=True)
class InputText(UserAction):
    name = "input_text"
    description = "Type into a field. No click is needed first."
    offered_on = EVERYWHERE
    target = "optional"
    target_description = "The field. Default: the focused one."

    text: Template = argument(Template(), "What to type.", required=True)
    clear: bool = argument(False, "Replace what it holds. Default: add to it.")
    submit: bool = argument(False, "Press Enter afterwards.")

    @property
    def entered_text(self) -> Template:
        return self.text

    @property
    def fills_a_field(self) -> bool:
        return not self.submit

    def words(self, target: str, destination: str) -> list[str]:
        return ["type", quote(self.text.render({})), target and f"into {target}", "and submit" * self.submit]

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        field = aim.target(aim.element, self.at) if aim.element else None
        typing = device.TypeText(self.text.render(values), field, self.clear)
        return [typing, device.PressKey(device.Key.ENTER)] if self.submit else [typing]

    def once_focused(self, screen: Screen, values: Values) -> Sequence[device.Action]:
        return self.device_actions(Aim(screen), values)


@dataclass(frozen=True, kw_only=True)
class SelectOption(UserAction):
    name = "select_option"
    description = "Choose one of an element's options, without opening it."
    offered_on = frozenset({"web", "ios"})

    text: Template = argument(Template(), "The option's text.", in_tool="option", required=True)

    @property
    def entered_text(self) -> Template:
        return self.text

    @property
    def fills_a_field(self) -> bool:
        return True

    def words(self, target: str, destination: str) -> list[str]:
        return ["choose", quote(self.text.render({})), "in", target]

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.SelectOption(aim.target(aim.element, self.at), self.text.render(values))]


@dataclass(frozen=True, kw_only=True)
class SelectText(UserAction):
    name = "select_text"
    description = "Highlight text in an element, as for formatting it."
    offered_on = frozenset({"web"})

    text: Template = argument(Template(), "The exact words. Default: all.")

    def words(self, target: str, destination: str) -> list[str]:
        return ["highlight", quote(self.text.render({})) if self.text.parts else "all", "in", target]

    def device_actions(self, aim: Aim, values: Values) -> Sequence[device.Action]:
        return [device.SelectText(aim.target(aim.element, self.at), self.text.render(values))]
