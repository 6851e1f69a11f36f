"""The apps on the simulated devices, as widgets on a screen of 360x800 points. Each device draws them its own way."""

import io
from dataclasses import dataclass, field
from functools import cache

from PIL import Image

from arbigent.core.geometry import Point, Rect

NOTES, PLAYER = "com.example.notes", "com.example.player"
SIZE = (360, 800)
KEYBOARD = Rect(0, 520, 360, 280)
LIST = Rect(0, 140, 360, 600)
ROW_HEIGHT = 60
LONG_PRESS_MS = 500


@dataclass
class Widget:
    kind: str
    id: str
    text: str
    bounds: Rect
    hint: str = ""
    error: str = ""
    checked: bool = False
    focused: bool = False
    children: list = field(default_factory=list)


@cache
def picture(width, height, kind="PNG"):
    data = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(data, kind)
    return data.getvalue()


class App:
    """A process that can be started, stopped and crashed, and data that outlives it."""

    scheme = ""

    def __init__(self):
        self.running = False
        self.starts = 0
        self.arguments = None
        self.saved = []
        self.editing = None
        self._reset()

    def start(self, arguments=None):
        if not self.running:
            self.running, self.arguments = True, arguments
            self.starts += 1

    def stop(self):
        self.running, self.editing = False, None
        self._reset()

    def clear(self):
        self.stop()
        self.saved = []

    def widget_at(self, point):
        flat = [one for widget in self.widgets() for one in (widget, *widget.children)]
        return next((widget for widget in reversed(flat) if widget.bounds.holds(point)), None)


class Notes(App):
    name, scheme = "Notes", "notes"

    def _reset(self):
        self.page, self.status, self.pinned, self.offset = "home", "Ready", False, 0
        self.fields, self.caret = {"title": "", "pin": ""}, 0
        self.taps, self.dragged, self.pin_error = [], None, ""

    def widgets(self):
        status = Widget("text", "status", self.status, Rect(20, 100, 320, 30))
        if self.page == "archive":
            places = ((n, LIST.top + (n - 1) * ROW_HEIGHT - self.offset) for n in range(1, 41))
            rows = [Widget("row", "", f"Note {n}", Rect(0, top, 360, ROW_HEIGHT)) for n, top in places]
            heading = Widget("text", "heading", "Archived notes", Rect(80, 50, 200, 40))
            return [heading, status, Widget("list", "rows", "", LIST, children=rows)]
        return [
            Widget("text", "heading", "My notes", Rect(80, 50, 200, 40)),
            status,
            Widget(
                "field", "title", self.fields["title"], Rect(20, 140, 320, 40), "Title", focused=self.edits("title")
            ),
            Widget(
                "password",
                "pin",
                self.fields["pin"],
                Rect(20, 190, 320, 40),
                "PIN",
                self.pin_error,
                focused=self.edits("pin"),
            ),
            Widget("switch", "pinned", "Pinned", Rect(20, 240, 320, 40), checked=self.pinned),
            Widget("button", "add", "Add", Rect(20, 290, 100, 40), hint="[[aihint:Saves the note]]"),
            Widget("button", "archive", "Archive", Rect(130, 290, 100, 40)),
            Widget("button", "crash", "Crash", Rect(240, 290, 100, 40)),
            *(Widget("text", "", note, Rect(20, 340 + 30 * n, 320, 30)) for n, note in enumerate(self.saved)),
            Widget("button", "help", "Help", Rect(20, 700, 100, 40)),
        ]

    def edits(self, name):
        return self.editing == name

    def tap(self, point, hold_ms=0):
        """Returns the id of what was hit, for the device to act on."""
        widget = self.widget_at(point)
        if widget is None:
            return ""
        self.taps.append(widget.id)
        if hold_ms >= LONG_PRESS_MS:
            self.status = f"Held {widget.text}"
            return ""
        if widget.id in self.fields:
            self.editing = widget.id
            self.caret = min(len(widget.text), (point.x - widget.bounds.left) // 8)
        elif widget.id == "pinned":
            self.pinned = not self.pinned
        elif widget.id == "add":
            self._add()
        elif widget.id == "archive":
            self.page, self.editing = "archive", None
        elif widget.kind == "row":
            self.status = f"Opened {widget.text}"
        return widget.id

    def swipe(self, start, end):
        if self.page == "archive" and LIST.holds(start):
            self.offset = max(0, min(self.offset + start.y - end.y, 40 * ROW_HEIGHT - LIST.height))

    def write(self, text):
        for character in text:
            if self.editing is None:
                return
            before, after = self.fields[self.editing][: self.caret], self.fields[self.editing][self.caret :]
            if character == "\n":
                self._add()
                continue
            if character == "\x7f":
                after = after[1:]
            else:
                before = before[:-1] if character == "\b" else before + character
            self.fields[self.editing], self.caret = before + after, len(before)

    def move_to_end(self):
        self.caret = len(self.fields.get(self.editing, ""))

    def clear_field(self):
        if self.editing:
            self.fields[self.editing], self.caret = "", 0

    def back(self):
        """False where there is nothing to go back to."""
        was, self.page = self.page, "home"
        return was != "home"

    def open(self, link):
        self.page, self.link = ("archive" if "//archive" in link else "home"), link

    def remote(self, button):
        pass

    def _add(self):
        if title := self.fields["title"]:
            self.saved.append(title)
            self.fields["title"], self.editing, self.status = "", None, "Note saved"


class Player(App):
    """A TV's grid of titles. No arrow leads to "Premium"."""

    name, scheme = "Player", "player"
    TITLES = (("Alps", "Bees", "Coral"), ("Dunes", "Elks", "Fjords"))

    def _reset(self):
        self.row = self.column = 0
        self.status, self.presses = "Choose a film", []

    def widgets(self):
        cards = [
            Widget("card", "", title, Rect(40 + 180 * x, 100 + 110 * y, 160, 90), focused=(y, x) == self._focus)
            for y, row in enumerate(self.TITLES)
            for x, title in enumerate(row)
        ]
        premium = Widget("card", "", "Premium", Rect(620, 100, 160, 90))
        return [Widget("text", "status", self.status, Rect(40, 40, 400, 40)), *cards, premium]

    @property
    def _focus(self):
        return self.row, self.column

    def remote(self, button):
        self.presses.append(button)
        step = {"up": Point(0, -1), "down": Point(0, 1), "left": Point(-1, 0), "right": Point(1, 0)}.get(button)
        if step:
            self.row, self.column = max(0, min(self.row + step.y, 1)), max(0, min(self.column + step.x, 2))
        elif button == "select":
            self.status = f"Playing {self.TITLES[self.row][self.column]}"

    def tap(self, point, hold_ms=0):
        return ""

    def back(self):
        self.status = "Choose a film"
        return True
