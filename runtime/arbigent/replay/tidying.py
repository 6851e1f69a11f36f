"""Leaves out of a solution what only the model needed: probing, dead ends, and the way that the focus took."""

from collections.abc import Sequence
from dataclasses import replace

from arbigent.agent.decisions import Decision
from arbigent.agent.loop import Taken
from arbigent.agent.moves import Move
from arbigent.core.raw_tree import RawNode
from arbigent.screen.model import Screen
from arbigent.screen.wording import Wording

_ARROWS = ("up", "down", "left", "right")
_LOOKING = ("scroll", "wait", "hover")


def tidied(taken: Sequence[Taken], wording: Wording, *, tv: bool) -> list[Taken]:
    steps = [_by_target(one) if tv else one for one in taken]
    following: list[Taken | None] = [*steps[1:], None]
    steps = [one for one, after in zip(steps, following, strict=False) if not _is_idle(one, after)]
    return _merged(_without_dead_ends(steps, wording))


def _by_target(one: Taken) -> Taken:
    """On a TV, presses become where they led."""
    move, was, now = one.decision.move, one.before.focused, one.after.focused
    if move.verb != "press_key":
        return one
    if move.key in _ARROWS and now and was and (now.name, now.bounds) != (was.name, was.bounds):
        # The element may not have been in the tree before the presses, and then they are the only way to it.
        twins = [other for other in one.before.elements if (other.role, other.name) == (now.role, now.name)]
        if len(twins) == 1 and now.name:
            return replace(one, decision=Decision(Move("focus"), twins[0]))
    if move.key == "center" and move.times == 1 and was:
        return replace(one, decision=Decision(Move("click"), was))
    return one


def _is_idle(one: Taken, following: Taken | None) -> bool:
    move, same_content = one.decision.move, one.before.gist == one.after.gist
    aims_next = following is not None and following.decision.element is not None
    if move.verb == "wait":
        return same_content
    if move.verb in ("scroll", "focus") and same_content:
        finds_its_own_way = move.verb == "focus" or (one.before.tree.platform == "web" and _leads_to(one, following))
        return one.before.layout == one.after.layout or (aims_next and finds_its_own_way)
    if move.verb in ("input_text", "select_text") or move.at or move.to_at or one.caused_work or not same_content:
        return False
    element, now = one.decision.element, one.after.focused
    if move.verb == "click" and element and element.facts.editable and following:
        typed_in = following.decision.element
        return following.decision.move.verb == "input_text" and now is not None and typed_in is now
    moved_focus = element is None and one.before.layout != one.after.layout
    return not moved_focus and _marks(one.before) == _marks(one.after)


def _leads_to(scroll: Taken, following: Taken | None) -> bool:
    """A box that was scrolled without holding the next target was scrolled for its own sake, as terms are."""
    box, aim = scroll.decision.element, following.decision.element if following else None
    if box is None or aim is None:
        return True
    scrolled = next((one for one in (box, *box.ancestors()) if one.facts.scrollable), None)
    return scrolled is None or any(one.node.handle == scrolled.node.handle for one in aim.ancestors())


def _marks(screen: Screen) -> list[object]:
    """All that a click could change without a word changing, such as a class that fills a star."""

    def mark(node: RawNode) -> object:
        return node.tag, node.bounds, [pair for pair in node.attributes.items() if "focus" not in pair[0]]

    return list(map(mark, screen.tree.root.walk()))


def _without_dead_ends(steps: list[Taken], wording: Wording) -> list[Taken]:
    kept: list[Taken] = []
    for at, one in enumerate(steps):
        start = next(
            (back for back in reversed(range(len(kept))) if kept[back].decision.move.verb not in _LOOKING), None
        )
        if start is not None and at < len(steps) - 1 and _undoes(one, kept[start], wording):
            del kept[start:]
        else:
            kept.append(one)
    return kept


def _undoes(second: Taken, first: Taken, wording: Wording) -> bool:
    """Only a way in and straight out again, or a toggle flipped back. Anything else may have changed unseen data."""
    entered, left = first.decision.element, second.decision.element
    if first.decision.move.verb != "click" or entered is None or first.before.gist != second.after.gist:
        return False
    if wording.asked_for(entered.name) or (left and wording.asked_for(left.name)) or wording.asked_for("back"):
        return False
    if left is None:
        return second.decision.move.verb == "back" or second.decision.move.key == "escape"
    toggles = entered.facts.checked is not None or entered.facts.expanded is not None
    navigates = left.role in ("link", "tab") and entered.role in ("link", "tab")
    leaves = left.name.casefold() in ("back", "cancel", "close", "navigate up")
    return navigates or leaves or (toggles and (left.index, left.name) == (entered.index, entered.name))


def _merged(steps: list[Taken]) -> list[Taken]:
    """Scrolls in one direction, and waits, in a row become one."""
    merged: list[Taken] = []
    for one in steps:
        move, last = one.decision.move, merged[-1].decision.move if merged else None
        alike = last and (last.verb, last.direction) == (move.verb, move.direction) and _same_box(merged[-1], one)
        if last and move.verb in ("scroll", "wait") and alike:
            times = last.times + (move.verb == "scroll")
            longer = replace(last, times=times, milliseconds=last.milliseconds + move.milliseconds)
            merged[-1] = replace(merged[-1], decision=replace(merged[-1].decision, move=longer), after=one.after)
        else:
            merged.append(one)
    return merged


def _same_box(first: Taken, second: Taken) -> bool:
    one, other = (taken.decision.element and taken.decision.element.node.handle for taken in (first, second))
    return one == other
