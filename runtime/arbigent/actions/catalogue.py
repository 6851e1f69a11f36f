"""Every action, by name. A new subclass of `UserAction` in one of these modules needs no entry."""

from inspect import isabstract

from arbigent.actions import browser, keys, navigation, pointer, text
from arbigent.actions.base import UserAction

ACTIONS: dict[str, type[UserAction]] = {
    kind.name: kind
    for module in (pointer, text, keys, navigation, browser)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, UserAction) and not isabstract(kind)
}
