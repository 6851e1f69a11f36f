"""The app that the released routes were recorded on, as a driver that `--driver board` finds.

It answers every kind of input with a line on its screen, and notes each in the project's `inputs.txt`.
"""

import time
from io import BytesIO

from PIL import Image

from arbigent import actions
from tests.support.toy_app import VIEWPORT, ToyApp

PRINTING_S = 0.8


class Board(ToyApp):
    def __init__(self, request, platform="web"):
        super().__init__()
        self.platform = platform
        self._inputs = request.project_folder / "inputs.txt"

    def start(self):
        self.said, self.cards, self.popup, self.star, self.channel = [], ["Plan", "Build"], True, "off", 0
        self._printed_at = None

    def view(self):
        if self._printed_at and time.monotonic() > self._printed_at:
            self.said, self._printed_at = [*self.said, "Printed"], None
        page = self.url.rpartition("/")[2]
        said = "".join(f"<p>{line}</p>" for line in self.said)
        return f"<h1>Board</h1>{getattr(self, f'{page}_page')() if page else ''}{said}"

    def form_page(self):
        dialog = '<dialog open><p>Our newsletter</p><button do="dismiss">No thanks</button></dialog>'
        return (
            '<input name="title" placeholder="Title" :value="Draft" enter="save">'
            '<select name="size" :label="Size"><option>Small</option><option>Large</option></select>'
            '<button do="order">Order the usual</button><button do="archive">Archive</button>'
            f'<button do="start_printing">Print</button>{dialog * self.popup}'
        )

    def cards_page(self):
        cards = "".join(f"<button>{card}</button>" for card in self.cards)
        star = f'<button class="{self.star}" do="fill">Star</button>'
        return f'{cards}{star}<button do="share">Share</button><a href="/share">Share</a><p>Read the notes</p>'

    def tv_page(self):
        return "".join(f"<button {':focused' * (at == self.channel)}>Film {at}</button>" for at in range(3))

    def flaky_page(self):
        return f"<p>{'Ready' if self._inputs.read_text().count('/flaky') > 1 else 'Warming up'}</p>"

    def dismiss(self):
        self.popup = False

    def save(self):
        self.said.append(f"Saved {self.fields['title']}")

    def order(self):
        self.said.append("Ordered")

    def archive(self):
        self.said += ["Archived", '<span role="alert">Error: the archive is nearly full</span>']

    def start_printing(self):
        self.said.append("Sent to the printer")
        self._printed_at = time.monotonic() + PRINTING_S

    def fill(self):
        self.star = "on"

    def share(self):
        self.said.append("Shared")

    def screenshot(self, *, lossless=True):
        png = BytesIO()
        Image.new("RGB", VIEWPORT[2:], (len(self.url), len(self.said), 200)).save(png, "PNG")
        return png.getvalue()

    def perform(self, action):
        with self._inputs.open("a") as inputs:
            print(_described(action), file=inputs)
        super().perform(action)
        match action:
            case actions.Tap(count=2):
                self.said.append("Opened")
            case actions.Tap(hold_ms=held) if held:
                self.said.append("Held")
            case actions.Tap(target) if target.node is None and self.url.endswith("/cards"):
                self.said.append("Pinned")
            case actions.Drag(start) if start.node:
                self.cards.reverse()
            case actions.PressKey(actions.Key.DOWN):
                self.channel += 1
            case actions.PressKey(actions.Key.CENTER):
                self.said.append(f"Playing film {self.channel}")
            case actions.PressKey(actions.Key.TAB) | actions.Scroll():
                self.said.append(f"Moved {'on ' * len(self.said)}")
            case actions.Hover() | actions.SelectText() | actions.Swipe() | actions.Back() | actions.Drag():
                self.said.append(f"Felt {type(action).__name__}")


def phone(request):
    return Board(request, "android")


def _described(action):
    targets = (getattr(action, name, None) for name in ("target", "start", "end"))
    points = [tuple(getattr(target, "point", target)) for target in targets if target]
    names = "count", "hold_ms", "text", "clear", "key", "label", "direction", "link"
    values = [f"{name}={getattr(action, name)}" for name in names if hasattr(action, name)]
    return " ".join(map(str, [type(action).__name__, *points, *values]))


def installed(folder):
    """Makes the drivers known to a process that has this folder on its PYTHONPATH."""
    (metadata := folder / "board-1.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: board\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(
        f"[arbigent.drivers]\nboard = {__name__}:Board\nphone = {__name__}:phone\n"
    )
    return folder
