"""Error messages and dialogs that a recording never saw. A replay must not pass beside one."""

import re
from collections.abc import Iterable

from arbigent.screen.matching import find
from arbigent.screen.model import Element, Screen
from arbigent.screen.rows import ROW_ROLES, texts_within
from arbigent.screen.wording import Wording
from arbigent_dsl.language.tree import Selector

_LONGEST = 200
_FEWEST_LETTERS = 10
_MOST_IN_RED = 3
"""With more, red is the design."""
_ERROR = re.compile(
    r"^\W*(error|failed|failure|oops)\b|went wrong|\berror(:| occurred| \d{3}\b)|\b(failed|declined|denied|error)\W*$"
    r"|^\W*problem \w+ing\b|\b(there was a problem|too many (requests|attempts))\b"
    r"|\b(could not|couldn.t|unable to|failed to|was not saved)\b",
    re.IGNORECASE,
)


def errors_on(screen: Screen) -> list[Element]:
    """Texts that read as an error, and in any language those that the app marks as an alert or sets off in red."""
    alerts = (one for one in screen.elements if one.role == "alert" and not _reassures(one, screen))
    red = [text for text in screen.text_elements if text.facts.color == "red" and _is_message(text)]
    marked = {text for alert in alerts for text in texts_within(alert, screen)}
    marked.update(red if len(red) <= _MOST_IN_RED else ())
    return [
        text
        for text in screen.text_elements
        if not text.facts.obscured
        and not text.facts.actionable
        and (text in marked or (len(text.name) <= _LONGEST and _ERROR.search(text.name)))
    ]


def _reassures(alert: Element, screen: Screen) -> bool:
    """Many libraries make every toast an alert, and tell good news by its colour."""
    return {part.facts.color for part in screen.within(alert)} - {""} == {"green"}


def _is_message(text: Element) -> bool:
    """Not a price, a badge, a title or an item of a list."""
    is_sentence = sum(map(str.isalpha, text.name)) >= _FEWEST_LETTERS
    return is_sentence and not any(one.role in (*ROW_ROLES, "heading") for one in (text, *text.ancestors()))


def dialogs_on(screen: Screen) -> list[Element]:
    return [one for one in screen.elements if one.role == "dialog" and not one.facts.obscured]


def tolerances(start: Screen, later: list[Screen], wording: Wording) -> tuple[Selector, ...]:
    """Selectors for what a recording met on its way, and for the dialog in which it ended."""
    errors = (text for screen in later for text in unexpected(errors_on(screen), screen, start, ()))
    selectors = [Selector(text=wording.lasting(text.name, any_count=True)) for text in errors]
    ends_in_dialog = later and dialogs_on(later[-1])
    return tuple(dict.fromkeys([*selectors, *([Selector(role="dialog")] if ends_in_dialog else [])]))


def unexpected(found: list[Element], screen: Screen, start: Screen, tolerated: Iterable[Selector]) -> list[Element]:
    """Those that were not there at the start, and that no selector allows."""
    if not found:
        return []
    old = {(one.role, one.name or one.text) for one in start.elements}
    allowed = {one for selector in tolerated for one in find(selector, screen)}
    return [
        one for one in found if (one.role, one.name or one.text) not in old and allowed.isdisjoint(screen.within(one))
    ]
