"""Whether an action of a route can be done on a screen, and if not, why."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from arbigent.actions.base import Aim
from arbigent.actions.browser import AnswerDialog
from arbigent.core.errors import StepFailure
from arbigent.replay.route import RouteAction
from arbigent.screen.checks import bind
from arbigent.screen.describing import describe, describe_matches, describe_miss
from arbigent.screen.matching import find
from arbigent.screen.model import Element, Screen
from arbigent.screen.rows import ROW_ROLES
from arbigent.screen.selectors import selectors_for
from arbigent.screen.wording import Wording
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import Check, Selector, Visible, walk

_MOST_TRIED = 8
_MOST_SPARES = 4
_LOOKS_LIKE = {"button": "link", "link": "button"}


class StaleRoute(StepFailure):
    """The route no longer fits the app, in a way that lets the model take over."""


def aim_at(action: RouteAction, screen: Screen, values: Mapping[str, str], *, tv: bool) -> Aim | None:
    """Nothing unless each of its selectors has exactly one match, and that one is ready."""
    target, destination = bind((action.target, action.destination), values)
    element, end = (_only(action, selector, screen) if selector else None for selector in (target, destination))
    if isinstance(action.do, AnswerDialog) and not (
        element and ":native" in (element.parent or element).node.attributes
    ):
        return None
    if (destination and end is None) or (target and (element is None or _hindrance(action, element, screen, tv))):
        return None
    travels = tv and target and action.do.at is None
    return Aim(screen, element, end, (lambda now: _only(action, target, now)) if travels and target else None)


def why_not(action: RouteAction, number: int, screen: Screen, values: Mapping[str, str], *, tv: bool) -> StepFailure:
    stop = f"action {number} of the route ({action.summary})"
    for selector in filter(None, bind((action.target, action.destination), values)):
        found, expected = _matches(action, selector, screen), f"exactly one {write(selector)}, ready for use"
        if len(found) != 1:
            seen = describe_matches(found, screen) if found else describe_miss(selector, screen)
            problem = "has more than one target" if found else "has no target"
            return StaleRoute(f"{stop} {problem}", expected=expected, found=seen, position=action.position)
        if hindrance := _hindrance(action, found[0], screen, tv):
            # A control that stays disabled is the app's doing, and no way round it counts.
            kind = StepFailure if hindrance == "disabled" else StaleRoute
            seen = describe(found[0], screen)
            return kind(f"the target of {stop} is {hindrance}", expected=expected, found=seen, position=action.position)
    return StaleRoute(f"the target of {stop} kept changing or stayed covered", position=action.position)


def namesakes(selector: Selector, screen: Screen) -> list[Element]:
    """The links that would match a button's selector, or the reverse. A person cannot tell the two apart."""
    other = _LOOKS_LIKE.get(selector.role or "")
    if other is None or selector.text is None or selector.ordinal:
        return []
    return find(replace(selector, role=other), screen, mentions=False)


def spare_selectors(chosen: Selector, element: Element, screen: Screen, wording: Wording) -> list[Selector]:
    """Others that find the same element. None lets go of what the goal names, or of all the element's own words."""

    def texts(selector: Selector | None) -> set[Template]:
        return {part for part in walk(selector) if isinstance(part, Template)}

    named = {text for text in texts(chosen) if text.names or wording.asked_for(text.render({}))}

    def is_safe(other: Selector) -> bool:
        keeps_its_words = chosen.text is None or other.text is not None or bool(named & texts(other.inside))
        return other != chosen and named <= texts(other) and keeps_its_words and not other.ordinal

    found = list(islice(selectors_for(element, screen, wording), _MOST_TRIED))
    if isinstance(chosen.text, Template) and chosen.inside is None and wording.has_number(element.name):
        # "6 Pages" may count what the goal adds. "Room 6" beside "Room 7" finds both, and so is not taken.
        # Within a row the number may be the very position that is meant.
        counter = replace(chosen, text=wording.lasting(element.name, vary="numbers"))
        found = [counter] * (find(bind(counter, wording.values), screen) == [element]) + found
    return list(islice(dict.fromkeys(filter(is_safe, found)), _MOST_SPARES))


def effects_on(action: RouteAction, screen: Screen, values: Mapping[str, str]) -> list[Check]:
    """Its effects, with variables filled in. Those on its target speak of that as it was found on this screen."""
    target, effects = bind((action.target, action.effects), values)
    found_as = _as_marked_up(action, target, screen) if target else None
    return [
        Visible(replace(found_as, states=effect.selector.states))
        if found_as and isinstance(effect, Visible) and replace(effect.selector, states=()) == target
        else effect
        for effect in effects
    ]


def _matches(action: RouteAction, selector: Selector, screen: Screen) -> list[Element]:
    return find(selector, screen, mentions=False) or find(
        _as_marked_up(action, selector, screen), screen, mentions=False
    )


def _as_marked_up(action: RouteAction, selector: Selector, screen: Screen) -> Selector:
    """Markup can change with nothing that a person sees: a button becomes a link, or a list a stack of boxes."""
    if action.optional or selector.ordinal or find(selector, screen, mentions=False):
        return selector
    if not action.exact_role and (others := namesakes(selector, screen)):
        return replace(selector, role=others[0].role)
    row = selector.inside
    if row and row.role in ROW_ROLES and row.containing and not find(row, screen):
        # Only where its title is one of several that are built alike. A box that stands alone is no row.
        titles = find(row.containing[0], screen)
        builds = Counter(map(_build, screen.text_elements if titles else ()))
        if all(builds[_build(title)] > 1 for title in titles):
            return replace(selector, inside=replace(row, role="group"))
    return selector


def _build(element: Element) -> tuple[str, ...]:
    return tuple(part.node.tag for part in (element, *element.ancestors()))


def _only(action: RouteAction, selector: Selector, screen: Screen) -> Element | None:
    found = _matches(action, selector, screen)
    return found[0] if len(found) == 1 else None


def _hindrance(action: RouteAction, element: Element, screen: Screen, tv: bool) -> str:
    only_an_area = action.do.target_is_an_area
    if element.facts.obscured or (element.facts.covered and not only_an_area):
        return "covered"
    if not element.facts.enabled and not (action.do.only_looks or only_an_area):
        return "disabled"
    # Only a browser, or the focus on a TV, scrolls to an element by itself.
    return "" if element.in_view or tv or screen.tree.platform == "web" else "out of view"
