"""Messages that show for a moment, as a toast does. A model often answers only after one has gone."""

from collections import Counter

from arbigent.screen.model import Element, Screen
from arbigent.screen.rows import ROW_ROLES
from arbigent.screen.wording import Wording

_MOST_TEXTS = 4


def faded(seen: Screen, now: Screen, wording: Wording) -> list[Element]:
    """The texts of such a message, if its going is all that happened between two screens.

    Data that the app took back is no message: that is a row, or what the goal names.
    """
    if now is seen or now.empty or Counter(map(repr, now.gist)) - Counter(map(repr, seen.gist)):
        return []
    left = {text.name for text in now.text_elements}
    gone = [text for text in seen.text_elements if text.name not in left]
    return gone if len(gone) <= _MOST_TEXTS and all(_is_message(text, wording) for text in gone) else []


def _is_message(text: Element, wording: Wording) -> bool:
    roles = {one.role for one in (text, *text.ancestors())}
    return bool(roles & {"alert", "status"}) or not (roles & ROW_ROLES or wording.asked_for(text.name))
