"""Reads element selectors and the conditions that are made of them."""

import re
from dataclasses import dataclass, field

from arbigent_dsl.maestro.catalogue import (
    COMMON_FIELDS,
    CONDITION_FIELDS,
    PLATFORMS,
    SELECTOR_RELATIVES,
    SELECTOR_SIZES,
    SELECTOR_STATES,
    SELECTOR_TEXTS,
    TAP_FIELDS,
    TRAITS,
)
from arbigent_dsl.maestro.expressions import EXPRESSION, has_expression
from arbigent_dsl.maestro.model import Condition, ElementSelector
from arbigent_dsl.maestro.values import RULE, TRAP, ValueReader, is_null
from arbigent_dsl.source.diagnostics import did_you_mean
from arbigent_dsl.source.nodes import Map, Node, Scalar, quoted

_EXTRAS = {**TAP_FIELDS, **COMMON_FIELDS}
# Maestro takes blank text, "false", "undefined", "null" and zero for false.
_MAY_BE_PART_OF_FALSE = re.compile(r"(?i)\s*(?:false|undefined|null|[-+]?[0.]*)\s*")
_NEGATIVE = ("assertNotVisible", "notVisible")
_FIELDS = (
    *SELECTOR_TEXTS,
    *SELECTOR_SIZES,
    *SELECTOR_STATES,
    *SELECTOR_RELATIVES,
    "containsDescendants",
    "traits",
    *_EXTRAS,
)


@dataclass(frozen=True, slots=True)
class WrittenSelector:
    selector: ElementSelector
    extras: dict[str, str] = field(default_factory=dict)
    """The fields in it that belong to the command: `label`, `optional` and those of a tap."""


def read_selector(node: Node, owner: str, values: ValueReader) -> WrittenSelector:
    if isinstance(node, Scalar) and not is_null(node):
        return WrittenSelector(ElementSelector(text=values.typed(node, owner, exact=owner in _NEGATIVE)))
    if not isinstance(node, Map):
        values.mismatch(node, owner, "text or a selector", "if it is text, put it in quotes")
        return WrittenSelector(ElementSelector())

    given = dict(values.fields(node, f"the selector of {owner}", _FIELDS))
    texts = {
        name: values.typed(given[name], name, exact=owner in _NEGATIVE) for name in SELECTOR_TEXTS if name in given
    }
    sizes = {name: int(values.number(given[name], name)) for name in SELECTOR_SIZES if name in given}
    descendants = given.get("containsDescendants")
    selector = ElementSelector(
        text=texts.get("text"),
        id=texts.get("id"),
        css=texts.get("css"),
        index=texts.get("index"),
        width=sizes.get("width"),
        height=sizes.get("height"),
        tolerance=sizes.get("tolerance"),
        traits=_read_traits(given["traits"], values) if "traits" in given else (),
        states={name: values.flag(given[name], name) for name in SELECTOR_STATES if name in given},
        relatives={
            name: read_selector(given[name], name, values).selector for name in SELECTOR_RELATIVES if name in given
        },
        descendants=tuple(
            read_selector(item, "containsDescendants", values).selector
            for item in (values.items(descendants, "containsDescendants") if descendants else ())
        ),
    )
    extras = {name: values.scalar(given[name], name, kind) for name, kind in _EXTRAS.items() if name in given}
    if node.values.keys() <= {*_FIELDS} - {"point"} and given.keys() <= _EXTRAS.keys():
        message = f"the selector of {owner} is empty, so it matches any element"
        values.problems.error(node.position, RULE, message, 'give it a "text" or an "id"')
    return WrittenSelector(selector, extras)


def read_condition(node: Node, owner: str, values: ValueReader) -> Condition:
    if not isinstance(node, Map):
        values.mismatch(node, owner, f"a map of {', '.join(CONDITION_FIELDS)}")
        return Condition()
    given = dict(values.fields(node, quoted(owner), {**CONDITION_FIELDS, **COMMON_FIELDS}))
    if "true" in given:
        check_condition(given["true"], "true", values)
    visible, not_visible = (
        read_selector(given[name], name, values).selector if name in given else None
        for name in ("visible", "notVisible")
    )
    return Condition(
        platform=values.choice(given["platform"], "platform", PLATFORMS) if "platform" in given else None,
        true=values.text(given["true"], "true") if "true" in given else None,
        visible=visible,
        not_visible=not_visible,
    )


def check_condition(node: Node, name: str, values: ValueReader) -> None:
    """Maestro evaluates only what is inside `${...}`, so `1 > 2` and `${a} == 2` are text, and text is true."""
    if not isinstance(node, Scalar) or _MAY_BE_PART_OF_FALSE.fullmatch(EXPRESSION.sub("", node.text)):
        return
    if "{{" in node.source.text[node.start : node.end] and re.match(r"\$\{[^}]*\$\{", node.text):
        return  # A {{variable}} inside an expression, which is reported as that.
    if node.text.lower() == "true":
        return  # It says what it is, as `${true}` does.
    if has_expression(node.text):
        reason, hint = "what is outside ${...} is only text", "put the whole condition in one ${...}"
    else:
        reason, hint = "it has no ${...}, so nothing is evaluated", as_expression(node.text)
    if name == "assertTrue":
        values.problems.error(node.position, RULE, f"this assertTrue cannot fail: {reason}", hint)
    else:
        values.problems.warning(node.position, TRAP, f"this condition always holds: {reason}", hint)


def as_expression(text: str) -> str:
    """A hint for a text in which Maestro sees no expression."""
    inner_dollar = text.count("$") > 1 and "${" in text
    return 'an expression cannot hold a "$"' if inner_dollar else f"write {quoted('${' + text + '}')}"


def _read_traits(node: Node, values: ValueReader) -> tuple[str, ...]:
    traits = tuple(values.text(node, "traits").lower().replace("_", "-").split())
    for trait in traits:
        if trait not in TRAITS:
            hint = did_you_mean(trait, TRAITS) or f"the traits are {', '.join(TRAITS)}"
            values.problems.error(node.position, RULE, f"unknown trait {quoted(trait)}", hint)
    return traits
