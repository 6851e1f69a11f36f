"""The screen as Maestro sees it: its own choice of nodes, texts and ids, pruned to what is on the screen."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from arbigent.core.geometry import Point, Rect
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent_dsl.maestro.catalogue import SELECTOR_STATES

_LEAST_VISIBLE_SHARE = 0.1
_UNSEEN_TAGS = frozenset({"#text", "#dialog", "script", "style", "noscript", "br", "img", "svg", "g", "path"})
_WEB_IDS = ("flt-semantics-identifier", "id", "aria-label", "name", "title", "for", "data-testid")
_IOS_TOGGLES = ("CheckBox", "Switch", "Toggle")
_OPTIONS_AT = 100_000
"""Maestro places the options of a focused `select` far off the screen, in their order."""


@dataclass(slots=True)
class Element:
    bounds: Rect
    texts: tuple[str | None, ...]
    """Text, hint, accessibility text and error, as far as the platform has them."""
    id: str | None = None
    states: Mapping[str, bool] = field(default_factory=dict)
    clickable: bool = False
    end: int = 0
    """Its descendants are the elements after `index` and before this one."""
    index: int = field(default=0, compare=False)
    parent: int = field(default=-1, compare=False)
    node: RawNode = field(kw_only=True, compare=False)
    select: RawNode | None = field(default=None, compare=False)
    """For an `option`, its list."""


@dataclass(frozen=True, slots=True)
class View:
    elements: Sequence[Element]
    """Parents first, the root at 0."""
    viewport: Rect
    busy: bool = field(default=False, compare=False)

    def topmost_at(self, point: Point) -> Element | None:
        return next((element for element in reversed(self.elements) if element.bounds.holds(point)), None)


@dataclass(slots=True)
class _Found:
    node: RawNode
    parent: int
    context: RawNode | None
    """The focused `select` or the `WebView` that it is in."""
    kept: bool = False


def project(tree: RawTree) -> View:
    children, describe = _DIALECTS[tree.platform]
    found: list[_Found] = []
    pending = [_Found(tree.root, -1, None, kept=True)]
    while pending:
        each = pending.pop()
        context = each.node if _opens_context(each.node) else each.context
        pending += (_Found(child, len(found), context) for child in reversed(children(each.node, context)))
        found.append(each)
    for each in reversed(found[1:]):
        # A node without width, or without height, has a share that is not a number, and Maestro keeps it.
        if (
            each.kept
            or each.node.tag == "option"
            or not visible_share(each.node.bounds, tree.viewport) < _LEAST_VISIBLE_SHARE
        ):
            each.kept = found[each.parent].kept = True

    elements: list[Element] = []
    indexes = {-1: -1}
    for number, each in enumerate(found):
        if each.kept:
            element = describe(each.node)
            element.index, element.end, element.parent = len(elements), len(elements) + 1, indexes[each.parent]
            if each.node.tag == "option":
                element.select, element.bounds = each.context, Rect(_OPTIONS_AT, _OPTIONS_AT + 20 * number, 100, 20)
            indexes[number] = element.index
            elements.append(element)
    for element in reversed(elements[1:]):
        elements[element.parent].end = max(elements[element.parent].end, element.end)
    return View(elements, tree.viewport, tree.busy)


def visible_share(bounds: Rect, viewport: Rect) -> float:
    if not bounds.area:
        return math.nan if bounds.width or bounds.height else 0.0
    shown = bounds.intersection(viewport).area
    return 1.0 if shown == viewport.area else shown / bounds.area


def option_label(option: RawNode) -> str:
    return " ".join("".join(_own_texts(option)).split())


def _opens_context(node: RawNode) -> bool:
    return node.tag == "android.webkit.WebView" or (node.tag == "select" and node.attributes.get(":focused") == "true")


def _web_children(node: RawNode, focused_select: RawNode | None) -> list[RawNode]:
    children: list[RawNode] = []
    for child in _light_children(node):
        if child.tag == "iframe":
            children += child.children
        elif child.tag not in _UNSEEN_TAGS and (child.tag != "option" or focused_select):
            children.append(child)
    return children


def _light_children(node: RawNode) -> Iterator[RawNode]:
    """Maestro enters no shadow tree, but sees the host's own children, which are drawn inside it."""
    pending = list(reversed(node.children))
    while pending:
        child = pending.pop()
        if child.attributes.get(":shadow") != "true":
            yield child
        elif child.tag != "iframe":
            pending += reversed(child.children)


def _own_texts(node: RawNode) -> list[str]:
    return [child.attributes.get("text", "") for child in _light_children(node) if child.tag == "#text"]


def _web_element(node: RawNode) -> Element:
    attributes = node.attributes
    if node.tag in ("input", "textarea"):
        is_toggle = attributes.get("type", "").lower() in ("checkbox", "radio")
        value = attributes.get("value", "on") if is_toggle else attributes.get(":value")
        text = value or attributes.get("placeholder") or attributes.get("aria-label", "")
    elif node.tag == "select":
        chosen = (option for option in node.walk() if option.attributes.get(":selected") == "true")
        text = ", ".join(map(option_label, chosen))
    else:
        text = "".join(part.replace("\n", "", 1).replace("\t", "", 1) for part in _own_texts(node))
    return Element(node.bounds, (text,), next(filter(None, map(attributes.get, _WEB_IDS)), None), node=node)


def _android_children(node: RawNode, web_view: RawNode | None) -> list[RawNode]:
    # To Maestro an error is one of its field's texts, and no element.
    children = (child for child in node.children if child.tag != "#error")
    return [child for child in children if web_view or child.attributes.get("visible-to-user") != "false"]


def _android_element(node: RawNode) -> Element:
    attributes = node.attributes
    texts = (*map(attributes.get, ("text", "hint", "content-desc")), attributes.get("error") or None)
    states = {name: attributes[name] == "true" for name in SELECTOR_STATES if name in attributes}
    clickable = attributes.get("clickable") == "true"
    return Element(node.bounds, texts, attributes.get("resource-id"), states, clickable, node=node)


def _ios_element(node: RawNode) -> Element:
    attributes = node.attributes
    text = attributes.get("title") or attributes.get("value", "")
    states = {
        "enabled": attributes.get("enabled") != "false",
        "selected": attributes.get("selected") == "true",
        "focused": attributes.get("focused") == "true",
        "checked": node.tag in _IOS_TOGGLES and attributes.get("value") == "1",
    }
    texts = (text, attributes.get("placeholder", ""), attributes.get("label", ""))
    return Element(node.bounds, texts, attributes.get("identifier", ""), states, node=node)


_Children = Callable[[RawNode, RawNode | None], Sequence[RawNode]]
_DIALECTS: Mapping[str, tuple[_Children, Callable[[RawNode], Element]]] = {
    "web": (_web_children, _web_element),
    "android": (_android_children, _android_element),
    "ios": (lambda node, _: node.children, _ios_element),
}
