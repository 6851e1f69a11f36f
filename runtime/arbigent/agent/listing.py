"""The screen as a model reads it: one numbered element a line, and a summary of what is too much."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from arbigent.screen.describing import needs_row_label, row_label
from arbigent.screen.model import Element, Screen
from arbigent.screen.screenshots import scaled
from arbigent.screen.text import fold, quote, tidy

MOST_LINES = 150
_MOST_OFF_SCREEN = 60
_LONGEST_TEXT = 400
_LONGEST_NAME = 120
_MOST_OPTIONS = 30
_MOST_FOUND = 30
_ALWAYS = frozenset({"dialog", "progressbar"})


@dataclass(frozen=True, slots=True)
class Listing:
    elements: Sequence[Element]
    """An element's number is its place here, from 1."""
    text: str

    def element(self, number: int) -> Element | None:
        return self.elements[number - 1] if 1 <= number <= len(self.elements) else None


def list_screen(screen: Screen, *, picture_width: int | None = None, sought: str = "") -> Listing:
    """`sought` brings in elements with that text, however far away. Places are given in a picture's pixels."""
    worth = _worth_listing(screen)
    seen = [element for element in worth if not element.facts.obscured]
    chosen = _chosen(seen, fold(sought))
    elements: list[Element] = []
    lines = []
    for listed, run in groupby(seen, key=chosen.__contains__):
        if not listed:
            lines.append(_summary(list(run), screen))
            continue
        for element in run:
            elements.append(element)
            lines.append(f"[{len(elements)}] {_line(element, screen, picture_width or screen.tree.viewport.width)}")
    if len(seen) < len(worth):
        lines.append(f"({len(worth) - len(seen)} more are behind what is on top)")
    return Listing(elements, "\n".join(lines) or "(no elements: use the picture)")


def _worth_listing(screen: Screen) -> list[Element]:
    worth: list[Element] = []
    control: Element | None = None
    for element in screen.elements:
        facts = element.facts
        if facts.actionable:
            control = element
        elif control and control.holds(element) and _repeats(element, control):
            continue
        scrolls = facts.scrollable and element.parent is not None
        if facts.actionable or element.shows_text or facts.focused or facts.value or scrolls or element.role in _ALWAYS:
            worth.append(element)
    # A field's caption says nothing that the field's own line does not.
    return [
        element
        for at, element in enumerate(worth)
        if element.facts.actionable
        or not any(
            other.facts.actionable and other.facts.label == element.name != ""
            for other in worth[max(0, at - 1) : at + 2]
        )
    ]


def _repeats(part: Element, control: Element) -> bool:
    return len(control.name) <= _LONGEST_NAME and part.name in control.name and not part.facts.focused


def _chosen(elements: list[Element], sought: str) -> set[Element]:
    """What is in view, then what was sought, then what lies just outside the view."""
    in_view = [at for at, element in enumerate(elements) if element.in_view]
    chosen = set(sorted(in_view, key=lambda at: not elements[at].facts.actionable)[:MOST_LINES])
    middle = in_view[len(in_view) // 2] if in_view else 0
    outside = sorted(set(range(len(elements))) - chosen, key=lambda at: abs(at - middle))
    chosen.update(outside[: min(_MOST_OFF_SCREEN, MOST_LINES - len(chosen))])
    if sought:
        found = [at for at, element in enumerate(elements) if sought in fold(element.name)][:_MOST_FOUND]
        chosen.update(near for at in found for near in range(at, min(at + 4, len(elements))))
    return {elements[at] for at in chosen}


def _summary(left_out: list[Element], screen: Screen) -> str:
    headings = [quote(screen.show(element.name, 40)) for element in left_out if element.role == "heading"]
    under = f", under {', '.join(headings[:8])}" if headings else ""
    return f"({len(left_out)} more not listed{under}: scroll, or search for a text)"


def _line(element: Element, screen: Screen, picture_width: int) -> str:
    facts = element.facts
    words = [element.role]
    if element.name:
        words.append(quote(screen.show(element.name, _LONGEST_NAME if facts.actionable else _LONGEST_TEXT)))
    shown = element.text if facts.actionable and element.role != "listbox" else element.line
    if facts.label and shown and fold(shown) not in fold(facts.label):
        words.append(f"shows={quote(screen.show(shown, 60 if facts.actionable else _LONGEST_TEXT))}")
    if facts.ids:
        words.append(f"id={_word(screen.show(facts.ids[0], 40))}")
    if facts.value is not None:
        hidden = facts.password and not screen.secrets.occur_in(facts.value)
        value = "•" * len(facts.value[:20]) if hidden else screen.show_content(element, facts.value, 200)
        words.append(f"value={quote(value)}")
    if facts.placeholder and facts.placeholder != element.name:
        words.append(f"placeholder={quote(screen.show(facts.placeholder, 60))}")
    if facts.options:
        more = [f"…{len(facts.options) - _MOST_OPTIONS} more"] if len(facts.options) > _MOST_OPTIONS else []
        options = [quote(screen.show(option, 60)) for option in facts.options[:_MOST_OPTIONS]]
        words.append(f"options=[{', '.join(options + more)}]")
    if facts.detail:
        words.append(f"({screen.show(tidy(facts.detail), 80).replace('<', '').replace('>', '')})")
    words += [state for state in element.states if state != "enabled"]
    flags = {"scrollable": facts.scrollable, "covered": facts.covered, "offscreen": not element.in_view}
    words += [flag for flag, holds in flags.items() if holds]
    return " ".join(words + _whereabouts(element, screen, picture_width)).replace("</", "<\\/")


def _whereabouts(element: Element, screen: Screen, picture_width: int) -> list[str]:
    if not needs_row_label(element, screen):
        return []
    beside = row_label(element, screen)
    words = [f"by={quote(screen.show(beside, 40))}"] if beside else []
    if not element.name and element.in_view:
        box = scaled(element.bounds, screen.tree.viewport, picture_width)
        words.append(f"box={box.left},{box.top},{box.right},{box.bottom}")
    return words


def _word(text: str) -> str:
    return text if text.replace("-", "").replace("_", "").isalnum() else quote(text)
