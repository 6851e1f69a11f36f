"""A simulated Android device's screen as uiautomator's XML. Buttons and rows are drawn as Compose draws them."""

from xml.etree.ElementTree import Element, tostring

from arbigent.core.geometry import Rect
from tests.support.devices.apps import KEYBOARD

DENSITY = 3
LAUNCHER = "com.google.android.apps.nexuslauncher"
_FLAGS = "checkable checked clickable focusable focused scrollable long-clickable password selected".split()  # noqa: SIM905


def dump(device, *, all_windows):
    """`uiautomator dump` sees only the active window; the server sees the status bar and the keyboard too."""
    screen = Rect(0, 0, *device.size)
    app = device.app
    if device.error_dialog:
        close = _node("android", "Button", Rect(40, 400, 280, 50), "Close app", "android:id/aerr_close", clickable=True)
        windows = [_node("android", "FrameLayout", Rect(20, 300, 320, 200), children=[close])]
    elif app is None:
        icon = _node(LAUNCHER, "TextView", Rect(20, 100, 80, 80), "Notes", clickable=True)
        windows = [_node(LAUNCHER, "FrameLayout", screen, children=[icon])]
    else:
        drawn = [_widget(device.front, widget) for widget in app.widgets()]
        windows = [_node(device.front, "FrameLayout", screen, children=drawn)]
    if all_windows:
        system, bar = "com.android.systemui", Rect(0, 0, screen.width, 24)
        clock = _node(system, "TextView", Rect(10, 0, 60, 24), "9:41")
        windows.insert(0, _node(system, "FrameLayout", bar, "", f"{system}:id/status_bar", children=[clock]))
    if all_windows and device.keyboard_shown:
        # As Gboard's, the nodes fill the screen. Only the window's touchable area tells where the keys are.
        ime = "com.google.android.inputmethod.latin"
        key = _node(ime, "TextView", Rect(0, 540, 36, 50), "q", clickable=True)
        keys = _node(ime, "FrameLayout", screen, "", "android:id/inputArea", children=[key])
        windows += [Element("keyboard", bounds=_bounds(KEYBOARD)), _node(ime, "FrameLayout", screen, children=[keys])]
        windows[-1].set("input-method", "true")
    if all_windows and device.toast and device.time - device.toast[2] < 3.5:
        windows.append(Element("toast", text=device.toast[0], package=device.toast[1]))
    top = Element("hierarchy", rotation=str(device.rotation))
    top.extend(windows)
    if all_windows:
        return tostring(top, encoding="unicode")
    for node in top.iter():
        node.attrib.pop("error", None)
    return "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>" + tostring(top, encoding="unicode")


def _widget(package, widget):
    name, bounds = widget.id and f"{package}:id/{widget.id}", widget.bounds
    if widget.kind == "text":
        return _node(package, "TextView", bounds, widget.text, name)
    if widget.kind in ("field", "password"):
        secret = widget.kind == "password"
        shown = ("•" * len(widget.text) if secret else widget.text) or widget.hint
        node = _node(package, "EditText", bounds, shown, name, clickable=True, focused=widget.focused, password=secret)
        node.set("hint", widget.hint)
        node.set("error", widget.error)
        return node
    if widget.kind == "switch":
        state = {"checkable": True, "checked": widget.checked, "clickable": True}
        return _node(package, "Switch", bounds, widget.text, name, **state)
    if widget.kind == "list":
        rows = [row for row in widget.children if row.bounds.intersection(bounds).area]
        for row in rows:
            row.bounds = row.bounds.intersection(bounds)
        drawn = [_widget(package, row) for row in rows]
        return _node(package, "RecyclerView", bounds, "", name, children=drawn, scrollable=True)
    label = _node(package, "TextView", bounds, widget.text)
    node = _node(package, "View", bounds, "", name, [label], clickable=True, focusable=True, focused=widget.focused)
    node.set("content-desc", widget.hint)
    return node


def _node(package, kind, bounds, text="", name="", children=(), **flags):
    node = Element(
        "node",
        {"index": "0", "text": text, "resource-id": name, "class": f"android.widget.{kind}", "package": package}
        | {"content-desc": "", "enabled": "true", "bounds": _bounds(bounds)}
        | {flag: str(flags.get(flag, False)).lower() for flag in _FLAGS},
    )
    node.extend(children)
    return node


def _bounds(bounds):
    return "[{},{}][{},{}]".format(*(DENSITY * side for side in (bounds.left, bounds.top, bounds.right, bounds.bottom)))
