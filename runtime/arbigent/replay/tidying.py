"""Leaves out of a solution what only the solver needed: probing, dead ends, and the way that the focus took."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from arbigent.actions.base import Performed
from arbigent.actions.keys import ARROWS, PressKey
from arbigent.actions.navigation import Back, Focus, Scroll, Wait
from arbigent.actions.pointer import Click, Drag
from arbigent.actions.text import InputText, SelectText
from arbigent.core.raw_tree import RawNode
from arbigent.screen.heuristics import goes_back
from arbigent.screen.model import Screen
from arbigent.screen.wording import Wording


def tidied(
    performed: Sequence[Performed], wording: Wording, has_consequences: Callable[[Performed], bool], *, tv: bool
) -> list[Performed]:
    """An action that `has_consequences` behind the screen always stays."""
    steps = [_by_target(one) if tv else one for one in performed]
    following: list[Performed | None] = [*steps[1:], None]
    kept: list[Performed] = []
    for one, after in zip(steps, following, strict=False):
        if has_consequences(one) and kept and isinstance(one.action, Wait):
            # What came during a wait was caused by the action before it.
            kept[-1] = replace(kept[-1], events=(*kept[-1].events, *one.events))
            one = replace(one, events=())
        if has_consequences(one) or not _is_idle(one, after):
            kept.append(one)
    return _merged(_without_dead_ends(kept, wording, has_consequences))


def _by_target(one: Performed) -> Performed:
    """On a TV, presses become where they led."""
    action, was, now = one.action, one.before.focused, one.after.focused
    if not isinstance(action, PressKey):
        return one
    if action.key in ARROWS and now and was and (now.name, now.bounds) != (was.name, was.bounds):
        # The element may not have been in the tree before the presses, and then they are the only way to it.
        twins = [other for other in one.before.elements if (other.role, other.name) == (now.role, now.name)]
        if len(twins) == 1 and now.name:
            return replace(one, action=Focus(), element=twins[0])
    if action.key == "center" and action.times == 1 and was:
        return replace(one, action=Click(), element=was)
    return one


def _is_idle(one: Performed, following: Performed | None) -> bool:
    action, same_content = one.action, one.before.gist == one.after.gist
    aims_next = following is not None and following.element is not None
    if isinstance(action, Wait):
        return same_content
    if isinstance(action, Scroll | Focus) and same_content:
        finds_its_own_way = isinstance(action, Focus) or (
            one.before.tree.platform == "web" and _leads_to(one, following)
        )
        return one.before.layout == one.after.layout or (aims_next and finds_its_own_way)
    at_a_spot = action.at is not None or (isinstance(action, Drag) and action.to_at is not None)
    if isinstance(action, InputText | SelectText) or at_a_spot or one.caused_work or not same_content:
        return False
    element, now = one.element, one.after.focused
    if isinstance(action, Click) and following and isinstance(following.action, PressKey) and not following.element:
        return False  # A key acts on what is selected, and that may not be so by chance next time.
    if isinstance(action, Click) and element and element.facts.editable and following:
        return isinstance(following.action, InputText) and now is not None and following.element is now
    moved_focus = element is None and one.before.layout != one.after.layout
    return not moved_focus and _marks(one.before) == _marks(one.after)


def _leads_to(scroll: Performed, following: Performed | None) -> bool:
    """A box that was scrolled without holding the next target was scrolled for its own sake, as terms are."""
    box, aim = scroll.element, following.element if following else None
    if box is None or aim is None:
        return True
    scrolled = next((one for one in (box, *box.ancestors()) if one.facts.scrollable), None)
    return scrolled is None or any(one.node.handle == scrolled.node.handle for one in aim.ancestors())


def _marks(screen: Screen) -> list[object]:
    """All that a click could change without a word changing, such as a class that fills a star."""

    def mark(node: RawNode) -> object:
        return node.tag, node.bounds, [pair for pair in node.attributes.items() if "focus" not in pair[0]]

    return list(map(mark, screen.tree.root.walk()))


def _without_dead_ends(
    steps: list[Performed], wording: Wording, has_consequences: Callable[[Performed], bool]
) -> list[Performed]:
    kept: list[Performed] = []
    for at, one in enumerate(steps):
        start = next((back for back in reversed(range(len(kept))) if not kept[back].action.only_looks), None)
        is_a_trip = start is not None and at < len(steps) - 1 and _undoes(one, kept[start], wording)
        if is_a_trip and not any(map(has_consequences, [*kept[start:], one])):
            del kept[start:]
        else:
            kept.append(one)
    return kept


def _undoes(second: Performed, first: Performed, wording: Wording) -> bool:
    """Only a way in and straight out again, or a toggle flipped back. Anything else may have changed unseen data."""
    entered, left = first.element, second.element
    if not isinstance(first.action, Click) or entered is None or first.before.gist != second.after.gist:
        return False
    if wording.asked_for(entered.name) or (left and wording.asked_for(left.name)) or wording.asked_for("back"):
        return False
    if left is None:
        return isinstance(second.action, Back) or second.action == PressKey(key="escape")
    toggles = entered.facts.checked is not None or entered.facts.expanded is not None
    navigates = left.role in ("link", "tab") and entered.role in ("link", "tab")
    return navigates or goes_back(left.name) or (toggles and (left.index, left.name) == (entered.index, entered.name))


def _merged(steps: list[Performed]) -> list[Performed]:
    """Scrolls in one direction, and waits, in a row become one."""
    merged: list[Performed] = []
    for one in steps:
        action, last = one.action, merged[-1].action if merged else None
        if isinstance(action, Wait) and isinstance(last, Wait):
            action = replace(last, milliseconds=last.milliseconds + action.milliseconds)
        elif (
            isinstance(action, Scroll)
            and isinstance(last, Scroll)
            and action.direction == last.direction
            and _same_box(merged[-1], one)
        ):
            action = replace(last, times=last.times + 1)
        else:
            merged.append(one)
            continue
        merged[-1] = replace(merged[-1], action=action, after=one.after, events=(*merged[-1].events, *one.events))
    return merged


def _same_box(first: Performed, second: Performed) -> bool:
    one, other = (performed.element and performed.element.node.handle for performed in (first, second))
    return one == other
