"""A simulated iPhone or Apple TV. WebDriverAgent, simctl and idb are three doors to it."""

import threading

from arbigent.core.geometry import Rect
from tests.support.devices.apps import KEYBOARD, NOTES, PLAYER, SIZE, Notes, Player, picture
from tests.support.devices.faults import Faults
from tests.support.devices.wda import WebDriverAgent

UDID = "5A1B2C3D-0000-4000-8000-000000000001"
SPRINGBOARD = "com.apple.springboard"
SCALE = 3
_BACK, _DONE = Rect(8, 50, 60, 40), Rect(290, 480, 60, 40)
_ALERT_BUTTONS = {"Don’t Allow": Rect(45, 420, 135, 44), "Allow": Rect(180, 420, 135, 44)}


class IosDevice:
    def __init__(self, *, tv=False, name="iPhone 16", udid=UDID, simulator=True):
        self.tv, self.name, self.udid, self.simulator = tv, name, udid, simulator
        self.apps = {NOTES: Notes(), PLAYER: Player()}
        self.front, self.alert, self.answers = None, None, []
        self.state, self.orientation, self.has_done_key = "Booted", "PORTRAIT", True
        self.maestro_runs = False
        self.keyboard_delay = 0
        """How many more looks the keyboard takes to slide in. What is typed until then is lost."""
        self.hardware_keyboard = False
        self.alert_is_active = True
        """Whether SpringBoard counts as the active app while it shows an alert."""
        self.installs, self.log = [], []
        self.tabs = {}
        """The label of each button in a tab bar, with its own value and whether it is selected."""
        self.focused_field = None
        """On a TV, where a field takes no text until it is selected."""
        self.wheels = []
        """The values of a picker's wheels, each of which offers the numbers up to 59."""
        self.settings, self.permissions, self.buttons, self.misuses = {}, {}, [], []
        self.reads = self.screenshots = 0
        self.faults = Faults()
        self.lock = threading.RLock()
        self.wda = WebDriverAgent(self)

    def close(self):
        self.faults.over.set()
        self.wda.close()

    @property
    def app(self):
        app = self.apps.get(self.front)
        return app if app and app.running else None

    @property
    def size(self):
        return SIZE[::-1] if self.tv or "LANDSCAPE" in self.orientation else SIZE

    def show(self, bundle_id, arguments=None):
        self.front = bundle_id
        self.apps[bundle_id].start(arguments)
        return self.app

    def crash(self, bundle_id):
        self.apps[bundle_id].stop()

    def open(self, link):
        """False if no app takes it."""
        for bundle_id, app in self.apps.items():
            if link.startswith(app.scheme + ":"):
                self.show(bundle_id).open(link)
                return True
        return False

    def screenshot(self):
        self.screenshots += 1
        return picture(*(SCALE * side for side in self.size))

    def tap(self, point, hold_ms=0):
        app = self.app
        if self.alert:
            for label in (label for label, bounds in _ALERT_BUTTONS.items() if bounds.holds(point)):
                self.answers.append(label)
                self.alert = None
        elif app is None:
            return
        elif app.editing and self.has_done_key and _DONE.holds(point):
            app.editing = None
        elif app.editing and KEYBOARD.holds(point):
            app.write("q")
        elif app.page == "archive" and _BACK.holds(point):
            app.back()
        elif (widget := app.widget_at(point)) and widget.kind == "switch" and point.x < widget.bounds.right - 51:
            return
        elif app.tap(point, hold_ms) == "crash":
            self.crash(self.front)

    def swipe(self, start, end):
        if start.y >= self.size[1] - 20:
            self.front = None
        elif self.app and start.x < 10 and end.x > self.size[0] // 2:
            self.app.back()
        elif self.app:
            self.app.swipe(start, end)

    def press(self, button):
        self.buttons.append(button)
        if button == "home":
            self.front = None
        elif button == "select" and self.focused_field:
            self.app.editing = self.focused_field
        elif self.app:
            self.app.back() if button == "menu" else self.app.remote(button)

    def keyboard_is_up(self):
        if not (self.app and self.app.editing) or self.hardware_keyboard:
            return False
        self.keyboard_delay = max(0, self.keyboard_delay - 1)
        return not self.keyboard_delay

    def active_field(self):
        """Its bounds. On a TV it is whatever has the remote's focus."""
        name = self.app and (self.app.editing or self.focused_field)
        return next(widget.bounds for widget in self.app.widgets() if widget.id == name) if name else None

    def tree(self, *, of_springboard=True):
        """Plain nodes, which WebDriverAgent and idb each spell in their own way."""
        self.reads += 1
        screen, app = Rect(0, 0, *self.size), self.app
        if self.alert and of_springboard:
            buttons = [_node("Button", bounds, label) for label, bounds in _ALERT_BUTTONS.items()]
            return _node(
                "Application",
                screen,
                " ",
                children=[_node("Alert", Rect(45, 300, 270, 164), self.alert, children=buttons)],
            )
        if app is None:
            return _node("Application", screen, " ", children=[_node("Icon", Rect(20, 100, 60, 60), "Notes")])
        shown = [_widget(widget, screen) for widget in app.widgets()]
        for node in shown:
            node["focused"] |= bool(self.focused_field) and node["identifier"] == self.focused_field
        if not self.tv:
            first = ("Back", "BackButton") if app.page == "archive" else ("Sign out", None)
            shown.insert(0, _node("NavigationBar", Rect(0, 46, 360, 48), children=[_node("Button", _BACK, *first)]))
        shown += [_node("PickerWheel", Rect(120 * n, 560, 120, 120), value=one) for n, one in enumerate(self.wheels)]
        for n, (label, (value, selected)) in enumerate(self.tabs.items()):
            shown.append(_node("Button", Rect(90 * n, 750, 90, 40), label, value=value, selected=selected))
        if self.keyboard_is_up():
            shown.append(_node("Keyboard", KEYBOARD, children=[_node("Key", Rect(0, 540, 36, 50), "q")]))
        if app.editing and self.has_done_key:
            shown.append(_node("Toolbar", Rect(0, 480, 360, 40), children=[_node("Button", _DONE, "Done")]))
        return _node("Application", screen, app.name, children=[_node("Window", screen, children=shown)])


def _widget(widget, viewport):
    name, bounds = widget.id or None, widget.bounds
    if widget.kind == "text":
        return _node("StaticText", bounds, widget.text, name, value=widget.text)
    if widget.kind in ("field", "password"):
        kind, text = (
            ("TextField", widget.text) if widget.kind == "field" else ("SecureTextField", "•" * len(widget.text))
        )
        return _node(kind, bounds, None, name, value=text or widget.hint, placeholder=widget.hint)
    if widget.kind == "switch":
        return _node("Switch", bounds, widget.text, name, value=str(int(widget.checked)))
    if widget.kind == "list":
        return _node("Table", bounds, None, name, children=[_widget(row, bounds) for row in widget.children])
    if widget.kind == "row":
        # Rows that are off the screen are in the tree too.
        visible = viewport.holds(bounds.centre)
        return _node(
            "Cell", bounds, visible=visible, children=[_node("StaticText", bounds, widget.text, visible=visible)]
        )
    return _node("Button", bounds, widget.text + widget.hint, name, focused=widget.focused)


def _node(kind, bounds, label=None, identifier=None, **rest):
    frame = {"x": bounds.left, "y": bounds.top, "width": bounds.width, "height": bounds.height}
    defaults = {
        "value": None,
        "placeholder": None,
        "visible": True,
        "focused": False,
        "selected": False,
        "children": [],
    }
    return {"kind": kind, "frame": frame, "label": label, "identifier": identifier} | defaults | rest
