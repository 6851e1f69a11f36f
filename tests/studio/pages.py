"""Using the studio's page as a person does."""

import re

from playwright.sync_api import expect

TIMEOUT_MS = 90_000


def press(within, *names):
    for name in names:
        within.get_by_role("button", name=name, exact=True).click()


def choose(page, within, menu, item):
    press(within, menu)
    page.get_by_role("menuitem", name=re.compile(f"^{item}")).click()


def field(within, label):
    return within.get_by_label(label, exact=True)


def shows(within, text):
    expect(within).to_contain_text(text, timeout=TIMEOUT_MS)


def saved(page, folder):
    press(page, "Save")
    page.get_by_role("button", name="Saved").wait_for()
    return (folder / "arbigent.yaml").read_text()


def retype(page, control, text):
    control.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)


def type_on_the_screen(page, element, text):
    press(page, element)
    retype(page, field(page, "Text to type"), text)
    page.keyboard.press("Enter")


def select(page, scenario):
    field(page, "Scenarios").get_by_title(scenario, exact=True).click()
