"""From uiautomator's XML to a `RawTree`."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from arbigent.core.errors import EnvironmentFault
from arbigent.core.geometry import Rect
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent.drivers.marks import mark, mark_covered

_BOUNDS = re.compile(r"\[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\]")
# Android writes whatever an app shows, also characters that XML forbids.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|&#(?:[0-8]|1[124-9]|2\d|3[01]);")


def parse_hierarchy(xml: str, display: tuple[int, int] | None = None, *, after_paste: bool = False) -> RawTree:
    """The root's children are the windows, the topmost last. `display` is the screen's size when it is not rotated."""
    try:
        top = ElementTree.fromstring(_FORBIDDEN.sub("\ufffd", xml.strip()))
        windows = [_node(window) for window in top if window.tag not in ("keyboard", "toast")]
    except (ElementTree.ParseError, RecursionError) as error:
        raise EnvironmentFault(f"the device's screen dump cannot be read: {error}") from error
    if display is None:
        width = max((window.bounds.right for window in windows), default=0)
        height = max((window.bounds.bottom for window in windows), default=0)
    else:
        width, height = display[::-1] if top.get("rotation") in ("1", "3") else display
    viewport = Rect(0, 0, width, height)
    root = RawNode("hierarchy", top.attrib, viewport, windows)
    _mark_keyboard(root, top.find("keyboard"))
    # Toasts come first, because they take no touches and so cover nothing.
    root.children = [*_toasts(top, viewport, after_paste), *windows]
    return RawTree("android", root, viewport)


def keyboard_area(root: RawNode) -> Rect | None:
    """Where the keyboard takes touches. Its nodes do not tell: Gboard's fill the screen."""
    area = _bounds(root.attributes.get(":keyboard-area", ""))
    return area if area.area else None


def _node(element: ElementTree.Element) -> RawNode:
    children = []
    for child in map(_node, element):
        children.append(child)
        if error := child.attributes.get("error"):
            children.append(RawNode("#error", {"text": error}, child.bounds))
    return RawNode(element.get("class", ""), element.attrib, _bounds(element.get("bounds", "")), children)


def _bounds(text: str) -> Rect:
    found = _BOUNDS.fullmatch(text)
    left, top, right, bottom = map(int, found.groups()) if found else (0, 0, 0, 0)
    return Rect(left, top, max(0, right - left), max(0, bottom - top))


def _toasts(top: ElementTree.Element, viewport: Rect, after_paste: bool) -> Iterator[RawNode]:
    # Android does not tell where a toast is. It is usually in the lowest quarter.
    area = Rect(0, viewport.height * 3 // 4, viewport.width, viewport.height // 4)
    for toast in top.findall("toast"):
        # From Android 12 the system tells that an app "pasted from your clipboard", which is our doing.
        if not (after_paste and toast.get("package") == "android"):
            yield RawNode("android.widget.Toast", {"text": toast.get("text", "")}, area)


def _mark_keyboard(root: RawNode, keyboard: ElementTree.Element | None) -> None:
    if keyboard is not None:
        root.attributes = {**root.attributes, ":keyboard-area": keyboard.get("bounds", "")}
    for window in root.children:
        if window.attributes.get("input-method") == "true":
            mark([window], ":keyboard")
        elif area := keyboard_area(root):
            mark_covered(window.walk(), area)
