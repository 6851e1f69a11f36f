"""How the cost of one screen grows with its size. A part of `benchmarks.replay_speed`."""

import statistics
import time
from collections.abc import Callable

from arbigent.agent.listing import list_screen
from arbigent.screen.matching import find
from arbigent.screen.messages import Messages
from arbigent.screen.projection import project
from arbigent.screen.selectors import selector_for
from arbigent_dsl.language.parsing import parse_selector
from benchmarks.timing import table
from tests.support.browser import Site, fresh_driver
from tests.support.web_page import WebPage

SIZES = (1000, 2500, 5000, 10_000, 20_000)
_ROUNDS = 5
_PARTS = '<input type="checkbox"><span>Item {0}</span><b>${0}.00</b><button>Delete</button>'
# Five elements a row, and the selector of a row's button.
SHAPES = {
    "list": ("<ul>{}</ul>", f"<li>{_PARTS}</li>", 'button "Delete" in listitem containing "Item {}"'),
    "cards": ("<div>{}</div>", f"<div>{_PARTS}</div>", 'button "Delete" in group containing "Item {}"'),
}


def measured() -> str:
    site, rows = Site(), []
    page = WebPage(fresh_driver(), site)
    try:
        for shape, (frame, row, selector) in SHAPES.items():
            for size in SIZES:
                page.show(frame.format("".join(map(row.format, range(size // 5)))))
                rounds = [_milliseconds(page, selector.format(size // 10)) for _ in range(_ROUNDS)]
                times = [statistics.median(column) for column in zip(*rounds, strict=True)]
                cells = (f"{each:.0f} ms" for each in times)
                rows.append((shape, f"{size:,}", *cells, f"{1000 * sum(times) / size:.0f} µs"))
    finally:
        site.close()
    return table(("Page", "Elements", "Read", "Project", "Find and check", "List and record", "Per element"), rows)


def _milliseconds(page: WebPage, written: str) -> list[float]:
    times = []

    def timed(work: Callable[[], object]):
        began = time.perf_counter()
        result = work()
        times.append(1000 * (time.perf_counter() - began))
        return result

    # An unchanged page is neither sent nor built again.
    page.run("document.body.append('.')")
    selector = parse_selector(written)
    tree = timed(page.driver.read)
    screen = timed(lambda: project(tree))
    (button,), _ = timed(lambda: (find(selector, screen), Messages(screen).peek(screen)))
    timed(lambda: (list_screen(screen), selector_for(button, screen)))
    return times
