"""Our roles and names for controls and headings, against those of Playwright's `aria_snapshot()`, on others' pages."""

import json
import re
from collections import Counter

import pytest

from tests.support import subjects
from tests.support.browser import SHOP, served

COMPARED = ("button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "combobox", "textbox", "heading")
SAME_TO_US = {"searchbox": "textbox", "spinbutton": "textbox", "menuitemcheckbox": "menuitem"}
_LINE = re.compile(r"""^\s*- '?(\w+)(?: ("(?:[^"\\]|\\.)*"))?""", re.MULTILINE)

# We read what a person sees, and Playwright what a screen reader is told.
SKIP_LINK = {("theirs", "link", "Skip to main content")}
UNSEEN = {("theirs", "heading", "Authors"), ("theirs", "link", "Name*"), ("theirs", "link", "Country*")}
AS_SEEN = {("theirs", "button", "Help (2 new items in this menu)"), ("ours", "button", "Help 2")}
# A `summary` has no role in ARIA, and is pressed like any button.
SUMMARIES = {("ours", "button", f"By {name}") for name in ("active", "staff status", "superuser status")}


def theirs(page):
    async def snapshot(session):
        return await (await session.tab()).page.locator("body").aria_snapshot()

    lines = _LINE.findall(page.driver._call(lambda host: host.in_session(snapshot)))
    found = ((SAME_TO_US.get(role, role), json.loads(name.replace("''", "'")) if name else "") for role, name in lines)
    return Counter(pair for pair in found if pair[0] in COMPARED)


def differences(page):
    """What only one of the two has."""
    # A page may still be adding controls, so ours are read between two snapshots that agree.
    for _ in range(5):
        other = theirs(page)
        page.run("0")
        ours = Counter((one.role, one.name) for one in page.screen.elements if one.role in COMPARED)
        if theirs(page) == other:
            break
    assert (ours & other).total() >= 2
    return {("theirs", *pair) for pair in other - ours} | {("ours", *pair) for pair in ours - other}


def sign_in(page, url):
    page.open(f"{url}/admin/")
    page.type('id "id_username"', subjects.DJANGO_USER)
    page.type('id "id_password"', f"{subjects.DJANGO_PASSWORD}\n")
    page.expect('not url contains "login"')


def test_the_shop_and_todomvc_agree(fresh_page):
    with served(SHOP) as url:
        fresh_page.open(url)
        assert differences(fresh_page) == set()
    with subjects.todomvc() as url:
        fresh_page.open(f"{url}/examples/react/")
        fresh_page.type("textbox", "milk\n")
        assert differences(fresh_page) == set()


@pytest.mark.parametrize(
    ("subject", "paths", "deliberate"),
    [
        (subjects.django_admin, ["auth/user/", "auth/user/add/"], SKIP_LINK | SUMMARIES),
        (subjects.wagtail, ["snippets/home/author/", "snippets/home/author/add/"], SKIP_LINK | UNSEEN | AS_SEEN),
    ],
    ids=["django", "wagtail"],
)
def test_an_admin_site_differs_only_as_listed(fresh_page, subject, paths, deliberate):
    found = set()
    with subject() as url:
        sign_in(fresh_page, url)
        for path in paths:
            fresh_page.open(f"{url}/admin/{path}")
            found |= differences(fresh_page)
    assert found == deliberate
