"""From the elements that a model cites to checks that say the same of any later screen."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from arbigent.screen.checks import bind, holds
from arbigent.screen.matching import find, text_before
from arbigent.screen.model import Element, Screen
from arbigent.screen.rows import groups_around, texts_within
from arbigent.screen.selectors import selector_for
from arbigent.screen.wording import Wording
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import AllOf, AnyOf, Check, Comparison, Pattern, Reading, Selector, TextOf, Visible

_FEWEST_LETTERS = 4
_TELLING = ("checked", "unchecked", "selected", "expanded", "collapsed", "disabled")


def checks_for(cited: Iterable[Element], screen: Screen, wording: Wording, *, tv: bool = False) -> list[Check | None]:
    """One for each element, or nothing where no check can say what it shows."""
    return [
        next(
            (one for one in _candidates(element, screen, wording, tv) if holds(bind(one, wording.values), screen)), None
        )
        for element in cited
    ]


def comparison(reading: Reading, text: str, wording: Wording) -> Comparison:
    lasting = wording.lasting(text, any_case=False)
    return Comparison(reading, "matches" if isinstance(lasting, Pattern) else "==", lasting)


def by_words(element: Element, screen: Screen, wording: Wording) -> Check | None:
    """Its own words; or `visible "$12.00" after "Total"`, where the two make up a line or a box of their own."""
    alone = Selector(text=wording.lasting(element.name))
    has_words = sum(map(str.isalpha, element.name)) >= _FEWEST_LETTERS
    if has_words and find(bind(alone, wording.values), screen) == [element]:
        return Visible(alone)
    caption = text_before(element, screen)
    group = next((group for group in groups_around(element, screen) if caption and group.holds(caption)), None)
    if not (caption and group and texts_within(group, screen) == [caption, element]) or wording.has_number(
        caption.name
    ):
        return None
    selector = replace(alone, after=Selector(text=wording.template(caption.name)))
    return Visible(selector) if find(bind(selector, wording.values), screen) == [element] else None


def _only_acts_as_a_button(element: Element, screen: Screen) -> bool:
    """A page gives such an element its pointer or its listener as it pleases, as while its row is selected."""
    is_marked_up = element.node.tag in ("button", "input", "summary") or "role" in element.node.attributes
    return screen.tree.platform == "web" and element.role == "button" and not is_marked_up


def _candidates(element: Element, screen: Screen, wording: Wording, tv: bool) -> Iterator[Check]:
    states = tuple(state for state in element.states if state in _TELLING or (tv and state == "focused"))
    text, selector = screen.text_of(element), selector_for(element, screen, wording)
    has_value = element.facts.value is not None and element.facts.checked is None
    if element.facts.password or screen.secret_in(element):
        return
    if selector and not (selector.ordinal and element.name and not has_value):
        shown = Visible(replace(selector, states=states))
        named_in_full = isinstance(selector.text, Template) and text == element.name and not has_value
        if named_in_full and _only_acts_as_a_button(element, screen):
            yield Visible(replace(selector, role=None, states=states))
        if named_in_full or not (text or has_value):
            yield shown
        else:
            read = comparison(TextOf(selector), text, wording)
            # An id may be renamed and a caption reworded, but seldom both at once.
            worded = by_words(element, screen, wording) if selector.id and not (states or has_value) else None
            yield AllOf((shown, read)) if states else AnyOf((read, worded)) if worded else read
    if element.name and not has_value:
        yield Visible(Selector(text=wording.lasting(element.name), states=states))
