"""From WebDriverAgent's XML or JSON, or idb's JSON, to a `RawTree`."""

import json
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

from arbigent.core.errors import EnvironmentFault
from arbigent.core.geometry import Rect
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent.drivers.marks import mark, mark_covered

FIELDS = ("TextField", "SecureTextField", "SearchField", "TextView", "TextArea")
# Our name for an attribute, and its names in the sources.
_TEXTS = {
    "label": ("label", "AXLabel"),
    "title": ("title",),
    "value": ("value", "AXValue"),
    "placeholder": ("placeholderValue",),
}
_FLAGS = {
    "enabled": ("enabled", "isEnabled"),
    "visible": ("visible", "isVisible"),
    "focused": ("focused", "isFocused"),
    "selected": ("selected", "isSelected"),
    "accessible": ("accessible", "isAccessible"),
}
_SUBROLES = {"AXSearchField": "SearchField", "AXSecureTextField": "SecureTextField", "AXSwitch": "Switch"}


def parse_hierarchy(source: str | Mapping[str, Any] | list[Any]) -> RawTree:
    """`source` is XML, JSON, or JSON that is already decoded."""
    try:
        if not isinstance(source, str):
            root = _from_json(source)
        elif source.lstrip().startswith("<"):
            top = ElementTree.fromstring(source.strip())
            root = _from_xml(top[0] if top.tag == "AppiumAUT" else top)
        else:
            root = _from_json(json.loads(source))
    except (ElementTree.ParseError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise EnvironmentFault(f"the device's screen dump cannot be read: {error!r}") from error
    _mark_what_is_out_of_reach(root)
    return RawTree("ios", root, root.bounds)


def _from_xml(element: ElementTree.Element) -> RawNode:
    return _node(element.attrib, element.attrib, [_from_xml(child) for child in element])


def _from_json(element: Any) -> RawNode:
    if isinstance(element, list):
        # idb lists the application first and, unless asked to nest them, its elements after it.
        application, *rest = map(_from_json, element)
        application.children = [*application.children, *rest]
        return application
    frame = element.get("rect") or element["frame"]
    if "origin" in frame:
        frame = frame["origin"] | frame["size"]
    return _node(element, frame, [_from_json(child) for child in element.get("children") or ()])


def _node(source: Mapping[str, Any], frame: Mapping[str, Any], children: list[RawNode]) -> RawNode:
    attributes = {
        ours: str(int(value) if isinstance(value, bool) else value)
        for ours, names in _TEXTS.items()
        for name in names
        if (value := source.get(name)) not in (None, "")
    }
    attributes |= {
        ours: "true" if value in (True, "1", "true") else "false"
        for ours, names in _FLAGS.items()
        for name in names
        if (value := source.get(name)) not in (None, "")
    }
    tag = (source.get("type") or "Other").removeprefix("XCUIElementType").removeprefix("UIA")
    if "Selected" in (source.get("traits") or ""):
        attributes["selected"] = "true"
    # WebDriverAgent gives a selected button the value "1". Before it sent traits, that was the only sign.
    may_be_selected = attributes.get("selected", "false" if "traits" in source else "true") == "true"
    if tag == "Button" and attributes.get("value") == "1" and may_be_selected:
        attributes["selected"] = "true"
        del attributes["value"]
    # `name` is the identifier where there is one, and else the label.
    name = source.get("name") if source.get("name") != attributes.get("label") else None
    if identifier := source.get("rawIdentifier") or source.get("AXUniqueId") or name:
        attributes["identifier"] = str(identifier)
    if bundle_id := source.get("bundleId"):
        attributes["bundleId"] = bundle_id
    return RawNode(_SUBROLES.get(source.get("subrole") or "", tag), attributes, bounds_of(frame), children)


def bounds_of(frame: Mapping[str, Any]) -> Rect:
    return Rect(*(_points(frame.get(side)) for side in ("x", "y", "width", "height")))


def _points(number: Any) -> int:
    """An element that was never laid out has an infinite frame."""
    value = float(number or 0)
    return round(value) if abs(value) < 1e9 else 0


def _mark_what_is_out_of_reach(root: RawNode) -> None:
    nodes = list(root.walk())
    for node in nodes:
        if "visible" not in node.attributes and not node.bounds.intersection(root.bounds).area:
            node.attributes = {**node.attributes, "visible": "false"}
    for cover in nodes:
        if cover.tag in ("Alert", "Keyboard") and cover.attributes.get("visible") != "false":
            behind = _apart_from(cover, root)
            if cover.tag == "Alert":
                mark(behind, ":obscured")
            else:
                mark_covered(behind, cover.bounds)


def _apart_from(cover: RawNode, root: RawNode) -> list[RawNode]:
    """The nodes that are neither in `cover` nor above it."""
    related = {id(node) for node in cover.walk()}
    nodes = list(root.walk())
    for node in reversed(nodes):
        if any(id(child) in related for child in node.children):
            related.add(id(node))
    return [node for node in nodes if id(node) not in related]
