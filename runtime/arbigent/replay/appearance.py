"""Changes to an action's own target that no check can state: a dragged thing moves, a clicked star fills."""

from arbigent.agent.moves import Move
from arbigent.screen.model import Element, Screen
from arbigent.screen.selectors import counterpart


def altered(move: Move, target: Element, before: Screen, after: Screen) -> bool | None:
    """Nothing if the target has gone."""
    now = counterpart(target, before, after)
    if now is None:
        return None
    if move.verb == "drag":
        return now.bounds != target.bounds
    is_plain_click = move.verb == "click" and not target.facts.editable and before.tree.platform == "web"
    return is_plain_click and _markup(now) != _markup(target)


def _markup(element: Element) -> list[tuple[str, list[str]]]:
    """The page's own attributes, but for what the pointer and the focus bring to any element."""

    def is_passing(word: str) -> bool:
        return any(part in word.lower() for part in ("focus", "hover", "ripple", "describedby"))

    return [
        (name, words)
        for node in element.node.walk()
        for name, value in node.attributes.items()
        if not (name.startswith(":") or is_passing(name))
        and (words := [word for word in value.split() if not is_passing(word)])
    ]
