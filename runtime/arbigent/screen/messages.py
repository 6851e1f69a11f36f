"""What an app says in answer to an action. A message is told by where it stands, never by its words or its color."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

from arbigent.screen.heuristics import reads_as_error, without_times
from arbigent.screen.model import Element, Screen
from arbigent.screen.rows import ROW_ROLES, groups_around, is_row
from arbigent.screen.text import fold
from arbigent.screen.wording import Wording

_ANNOUNCERS = frozenset({"alert", "status"})
_NOT_MESSAGES = ROW_ROLES | {"table", "tooltip", "progressbar", "navigation", "menu", "tablist"}
_MOST_IN_A_TOAST = 4
_MOST_ON_A_PAGE = 20
_MOST_IN_PLACE_OF_A_PAGE = 6


@lru_cache(maxsize=20_000)
def shape_of(message: str, keeping: str = "") -> str:
    """Equal for two texts that differ only in numbers, times, plurals, case or punctuation.

    `keeping` is a pattern for the numbers that do count. A lone `*` stays too.
    """
    words = re.findall(r"\w+|(?<!\S)\*(?!\S)", without_times(fold(message)))
    kept = (word for word in words if not any(map(str.isdigit, word)) or re.fullmatch(keeping, word))
    return " ".join(word.removesuffix("s") for word in kept)


def is_recorded(text: Element, recorded: Iterable[str], redact: Callable[[str], str] = str) -> bool:
    """Numbers may differ, but none is not some. A `*` in a recorded message stands for any words but an error's."""
    now = {shape_of(text.name, "0"), shape_of(redact(text.name), "0")}
    shapes = {shape_of(message, "0") for message in recorded}
    # Frameworks may wrap each word of one message in an element of its own.
    if now & shapes or (text.parent and text.parent.text and shape_of(text.parent.text, "0") in shapes):
        return True
    return any(fnmatchcase(shape, one) for shape in now for one in shapes if "*" in one) and not reads_as_error(text)


def common_form(one: str, other: str) -> str | None:
    """With `*` for the words in which two messages differ, if most are the same."""
    words, others = one.split(), other.split()
    steps = SequenceMatcher(None, words, others, autojunk=False).get_opcodes()
    same = sum(end - start for tag, start, end, _, _ in steps if tag == "equal")
    if same < 2 or 2 * same < max(len(words), len(others)):
        return None
    return " ".join(" ".join(words[start:end]) if tag == "equal" else "*" for tag, start, end, _, _ in steps)


def is_alert(text: Element) -> bool:
    return any(one.role == "alert" for one in (text, *text.ancestors()))


def stands_out(text: Element) -> bool:
    """Where all text is new, as on another page, only this much is worth comparing with the recording."""
    return is_alert(text) or reads_as_error(text)


def is_message(text: Element, screen: Screen) -> bool:
    """Not a row of data, a control, a control's label or a bare number."""
    around = (text, *text.ancestors())
    if text.facts.obscured or text.facts.actionable or not shape_of(text.name):
        return False
    if any(one.role in _ANNOUNCERS for one in around):
        return True
    if any(one.facts.actionable or one.role in _NOT_MESSAGES for one in around):
        return False
    if any(one.facts.actionable for one in screen.by_label.get(fold(text.name), ())):
        return False
    # The fields of a form are built alike too, and each may have an error beneath it.
    cards = (group for group in groups_around(text, screen) if is_row(group))
    return all(any(part.facts.editable for part in screen.within(card)) for card in cards)


def left_its_page(before: Screen, after: Screen) -> bool:
    one, other = urlsplit(before.tree.url), urlsplit(after.tree.url)
    return one._replace(query="") != other._replace(query="")


def mostly_stayed(before: Screen, after: Screen) -> bool:
    shown = {text.name for text in after.text_elements}
    return 2 * sum(text.name in shown for text in before.text_elements) >= len(before.text_elements)


def brings_new_content(before: Screen, after: Screen, new_texts: Collection[str]) -> bool:
    """Whether new texts are another page's content, and no answer to the action. A phone's pages have no address."""
    if left_its_page(before, after):
        return bool(new_texts)
    if mostly_stayed(before, after):
        return len(new_texts) > _MOST_ON_A_PAGE
    # Rows count too: whether cards are built alike can change with their markup.
    shown = {text.name for text in after.text_elements} - {text.name for text in before.text_elements}
    return len(shown) > _MOST_IN_PLACE_OF_A_PAGE


def open_dialogs(screen: Screen) -> list[Element]:
    return [one for one in screen.elements if one.role == "dialog" and not one.facts.obscured]


class Messages:
    """Follows the screens of one goal, and tells each new message once."""

    def __init__(self, start: Screen) -> None:
        self._known: set[str] = set()
        self.absorb(start)

    def absorb(self, screen: Screen) -> None:
        """What this screen shows is no news from now on."""
        self._known.update(text.name for text in screen.text_elements)

    def excuse(self, text: str) -> None:
        self._known.add(text)

    def peek(self, screen: Screen) -> list[Element]:
        new = (text for text in screen.text_elements if text.name not in self._known)
        found = [text for text in new if is_message(text, screen) or self._is_in_list_of_messages(text, screen)]
        # A counter that has moved on says nothing new.
        shapes = set(map(shape_of, self._known)) if found else ()
        return [text for text in found if shape_of(text.name) not in shapes]

    def _is_in_list_of_messages(self, text: Element, screen: Screen) -> bool:
        """Server frameworks put errors in a list of their own, which has no controls and was not there before."""
        roles = {one.role: one for one in reversed((text, *text.ancestors()))}
        if "list" not in roles or text.facts.obscured or not ("form" in roles or reads_as_error(text)):
            return False
        parts = screen.within(roles["list"])
        return len(parts) <= _MOST_ON_A_PAGE and not any(
            one.facts.actionable or one.name in self._known for one in parts
        )


def faded_toast(seen: Screen, now: Screen, wording: Wording) -> list[Element]:
    """The texts of a message whose going is all that happened between two screens. A model often answers that late.

    Data that the app took back is no message: that is a row, or what the goal names.
    """

    def is_toast(text: Element) -> bool:
        roles = {one.role for one in (text, *text.ancestors())}
        return bool(roles & _ANNOUNCERS) or not (roles & ROW_ROLES or wording.asked_for(text.name))

    if now is seen or now.empty or Counter(map(repr, now.gist)) - Counter(map(repr, seen.gist)):
        return []
    left = {text.name for text in now.text_elements}
    gone = [text for text in seen.text_elements if text.name not in left]
    return gone if len(gone) <= _MOST_IN_A_TOAST and all(map(is_toast, gone)) else []
