"""A move and what came of it, in words for the model's later steps. Those no longer show the screen that it was on."""

from arbigent.agent.moves import Move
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


def outcome(move: Move, typed: str, target: Element | None, before: Screen, after: Screen) -> str:
    now = counterpart(target, before, after) if target else None
    if move.verb == "scroll" and after.layout == before.layout:
        return "Nothing moved: this is the end."
    said = [_of_target(move, target, now)] if target and now else []
    if move.verb == "input_text" and not move.submit:
        said.append(_read_back(typed, now if target else after.focused, after))
    elif move.verb != "input_text":
        said += _refilled(before, after, now)
    said.append(_new_texts(before, after) or (_new_texts(after, before, "Gone") if move.verb != "scroll" else ""))
    if any(said) or after.gist != before.gist or move.verb == "scroll":
        return " ".join(filter(None, said))
    return "No text or state changed."


def _of_target(move: Move, was: Element, now: Element) -> str:
    if move.verb == "select_text":
        return "It is highlighted."
    if gained := [state for state in now.states if state not in was.states and state != "focused"]:
        return f"It is now {' and '.join(gained)}."
    if move.verb == "drag" and now.bounds != was.bounds:
        return "It moved."
    if now.facts.classes != was.facts.classes:
        return "Its look changed."
    took_focus = move.verb == "click" and now.facts.focused and not was.facts.focused
    # That is all that a click does to a field or a slider's handle, but a button that does no more is dead.
    takes_keys = now.facts.editable or now.role == "slider" or "draggable" in now.facts.detail
    return "It has the focus." if took_focus and takes_keys else ""


def _read_back(typed: str, field: Element | None, screen: Screen) -> str:
    """Masks, limits and autocorrection change what is typed, and the model must know."""
    if field is None or field.facts.value is None or field.facts.password or fold(field.facts.value) == fold(typed):
        return ""
    if screen.secrets.occur_in(typed) and not screen.secrets.occur_in(field.facts.value):
        # A secret that was cut or regrouped would no longer be recognised, and so not hidden.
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
