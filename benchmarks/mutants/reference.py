"""Does a goal's steps with plain Playwright, by the app's own marks. This says whether a change breaks the goal."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from playwright.sync_api import Browser, Locator, Page
from playwright.sync_api import TimeoutError as Stuck

from benchmarks.mutants.catalogue import Goal
from benchmarks.stand_in import Step


@dataclass(frozen=True)
class Reached:
    state: object
    """What the app stored and shows."""
    signs: object = None
    """All that a browser could know of it: the screen, the requests and their answers. None where it is not noted."""


@contextmanager
def driven(browser: Browser, url: str, goal: Goal, timeout_ms: int) -> Iterator[Page]:
    """The page after the goal's steps, or where they got stuck."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(url)
        page.set_default_timeout(timeout_ms)
        with suppress(Stuck):
            for mark, step in goal.steps:
                page.evaluate("typeof probe === 'object' && probe.atRest()")
                if _marked(page, "dismiss").count():
                    _marked(page, "dismiss").click()
                if mark != "dismiss":
                    _take(step, _marked(page, *mark.split()))
        yield page


def _marked(page: Page, mark: str, row: str = "") -> Locator:
    """Of twins, the first, as a person in a hurry would take."""
    within = f'[data-id="{row}"] ' if row else ""
    return page.locator(f'{within}[data-mark="{mark}"]:visible').first


def _take(step: Step, element: Locator) -> None:
    match step.tool:
        case "input_text":
            element.select_text()
            element.press_sequentially(step.arguments["text"] + "\n" * bool(step.arguments.get("submit")))
        case "select_option":
            element.select_option(step.arguments["option"])
        case "double_click":
            element.dblclick()
        case "hover":
            element.hover()
        case _:
            element.click()
