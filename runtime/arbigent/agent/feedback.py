"""An action and what came of it, in words for a solver's later steps, which no longer show its screen."""

from collections.abc import Iterable, Mapping

from arbigent.actions.base import Performed, UserAction
from arbigent.actions.navigation import Scroll
from arbigent.actions.pointer import Click, Drag
from arbigent.actions.text import InputText, SelectText
from arbigent.core.evidence import AppEvent, Download, HttpRequest
from arbigent.screen.describing import describe, needs_row_label, row_label
from arbigent.screen.model import Element, Screen
from arbigent.screen.selectors import counterpart
from arbigent.screen.text import fold, quote

_MOST_NAMED = 3


def name_target(element: Element, screen: Screen) -> str:
    """Without its state, which would read as the result."""
    words = [describe(element, screen, states=False)]
    if not element.name and element.facts.classes:
        words.append(f"({screen.show(element.facts.classes[0][1:], 40)})")
    if not element.facts.ids and needs_row_label(element, screen) and (beside := row_label(element, screen)):
        words.append(f"by {quote(screen.show(beside, 40))}")
    return " ".join(words)


def outcome(done: Performed, values: Mapping[str, str]) -> str:
    action, target, before, after = done.action, done.element, done.before, done.after
    now, scrolls = counterpart(target, before, after) if target else None, isinstance(action, Scroll)
    if scrolls and after.layout == before.layout:
        return "Nothing moved: this is the end."
    said = [_of_target(action, target, now)] if target and now else []
    if not isinstance(action, InputText):
        said += _refilled(before, after, now)
    elif not action.submit:
        said.append(_read_back(action.text.render(values), now if target else after.focused, after))
    said.append(_new_texts(before, after) or ("" if scrolls else _new_texts(after, before, "Gone")))
    if not (any(said) or after.gist != before.gist or scrolls):
        said.append("No text or state changed.")
    return " ".join(filter(None, [*said, *_behind_the_screen(done.events, after)]))


def _behind_the_screen(events: Iterable[AppEvent], screen: Screen) -> list[str]:
    told = []
    for event in events:
        if isinstance(event, HttpRequest) and event.is_write and event.prompted:
            told.append(f"{event.method} {quote(screen.show(event.address, 80))} {event.outcome}.")
        elif isinstance(event, Download):
            told.append(
                f"{quote(screen.show(event.name, 80))} {'was' if event.complete else 'could not be'} downloaded."
            )
    return list(dict.fromkeys(told))[:_MOST_NAMED]


def _of_target(action: UserAction, was: Element, now: Element) -> str:
    if isinstance(action, SelectText):
        return "It is highlighted."
    if gained := [state for state in now.states if state not in was.states and state != "focused"]:
        return f"It is now {' and '.join(gained)}."
    if isinstance(action, Drag) and now.bounds != was.bounds:
        return "It moved."
    if now.facts.classes != was.facts.classes:
        return "Its look changed."
    took_focus = isinstance(action, Click) and now.facts.focused and not was.facts.focused
    # That is all that a click does to a field or a slider's handle, but a button that does no more is dead.
    takes_keys = now.facts.editable or now.role == "slider" or "draggable" in now.facts.detail
    return "It has the focus." if took_focus and takes_keys else ""


def _read_back(typed: str, field: Element | None, screen: Screen) -> str:
    """Masks, limits and autocorrection change what is typed, and the model must know."""
    if field is None or field.facts.value is None or field.facts.password or fold(field.facts.value) == fold(typed):
        return ""
    if screen.secret_in(field):
        return "The field shows the secret in another form than it was typed in."
    if screen.secrets.occur_in(typed) and not screen.secrets.occur_in(field.facts.value):
        return "The field did not keep the secret as it was typed."
    return f"The field now holds {quote(screen.show(field.facts.value, 200))}."


def _refilled(before: Screen, after: Screen, target: Element | None) -> list[str]:
    fields = [field for field in after.refilled_since(before) if field is not target]
    return [
        f"{describe(field, after, states=False)} now holds {quote(after.show(field.facts.value or '', 60))}."
        for field in fields[:_MOST_NAMED]
    ]


def _new_texts(before: Screen, after: Screen, heading: str = "New") -> str:
    known = {text.name for text in before.text_elements}
    new = list(dict.fromkeys(text.name for text in after.text_elements if text.name not in known))
    shown = ", ".join(quote(after.show(text, 60)) for text in new[:_MOST_NAMED])
    more = f" and {len(new) - _MOST_NAMED} more" if len(new) > _MOST_NAMED else ""
    return f"{heading}: {shown}{more}." if new else ""
