"""Says what the screen held when a selector found nothing."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from difflib import get_close_matches

from arbigent.core.secrets import Secrets
from arbigent.maestro.builtin.view import Element, View
from arbigent.screen.text import clip, collapse, quote
from arbigent_dsl.maestro.model import ElementSelector

_SHOWN = 5
_LONGEST = 120


def near_miss(
    selector: ElementSelector, view: View, match: Callable[[ElementSelector], Element | None], secrets: Secrets
) -> tuple[str, str]:
    """What was found in its place, and a hint."""
    for name, other in selector.relatives.items():
        if match(other) is None:
            return f'nothing matches its "{name}"; {near_miss(other, view, match, secrets)[0]}', ""
    core = ElementSelector(text=selector.text, id=selector.id, css=selector.css)
    if core not in (selector, ElementSelector()) and match(core):
        if selector.index is not None and match(replace(selector, index=None)):
            return f"too few elements match for the index {selector.index}", "the first has the index 0"
        return "an element with that text or id, for which the rest of the selector does not hold", ""
    if selector.id is not None and match(ElementSelector(id=selector.id)) is None:
        return _closest("ids", selector.id, (element.id for element in view.elements), secrets), ""

    readable = [
        element
        for element in view.elements
        if element.node.attributes.get("type") != "password" and element.node.bounds not in secrets.fields
    ]
    texts = [text for element in readable for text in element.texts if text]
    wanted = collapse(selector.text or "").casefold()
    holding = [text for text in texts if wanted and wanted in collapse(text).casefold()]
    if holding and selector.id is None and selector.css is None:
        hint = f"the pattern must match a whole text, white space included: try {quote(f'.*{selector.text}.*')}"
        return f"longer texts: {_listed(holding, secrets)}", hint
    return _closest("texts", selector.text or "", texts, secrets), ""


def _closest(what: str, wanted: str, values: Iterable[str | None], secrets: Secrets) -> str:
    known = list(dict.fromkeys(_shown(value, secrets) for value in values if value and value.strip()))
    if close := get_close_matches(wanted, known, n=_SHOWN, cutoff=0.5):
        return f"the nearest {what}: {_listed(close, secrets)}"
    return f"{what} such as {_listed(known, secrets)}" if known else f"no {what} on the screen"


def _listed(values: list[str], secrets: Secrets) -> str:
    return ", ".join(quote(_shown(value, secrets)) for value in values[:_SHOWN])


def _shown(value: str, secrets: Secrets) -> str:
    # Redacted first, because half a secret would no longer be recognised.
    return clip(secrets.redact(value), _LONGEST)
