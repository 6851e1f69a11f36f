import io

import pytest
from PIL import Image

from arbigent.core import actions
from arbigent.core.errors import ActionRefused, EnvironmentFault
from arbigent.drivers.web.links import resolve
from tests.support.subjects import free_port

STORED = "[document.cookie, localStorage.length, sessionStorage.length]"
STORE = "document.cookie = 'a=1'; localStorage.a = sessionStorage.a = 1"


@pytest.mark.parametrize(
    ("link", "base", "expected"),
    [
        ("/cart", "http://shop.test/app/", "http://shop.test/cart"),
        (" cart?at=1:2 ", "http://shop.test/app/", "http://shop.test/app/cart?at=1:2"),
        ("", "http://shop.test/app", "http://shop.test/app"),
        ("/cart", "localhost:3000", "http://localhost:3000/cart"),
        ("HTTPS://other.test", "http://shop.test", "HTTPS://other.test"),
        ("shop.test/cart", "", "https://shop.test/cart"),
    ],
)
def test_links_resolve(link, base, expected):
    assert resolve(link, base) == expected


def test_a_relative_link_needs_a_base_url():
    with pytest.raises(ActionRefused, match="no base URL"):
        resolve("/cart", "")


def test_an_app_that_is_down_before_the_first_step_is_a_fault_of_the_environment(fresh_page):
    with pytest.raises(EnvironmentFault, match=r"the app is not running: .*ERR_CONNECTION_REFUSED"):
        fresh_page.open(f"http://127.0.0.1:{free_port()}/")


def test_a_dead_link_is_refused_and_the_tab_stays_usable(page):
    page.show("<p>Here</p>")
    with pytest.raises(ActionRefused, match="ERR_CONNECTION_REFUSED") as refusal:
        page.open(f"http://127.0.0.1:{free_port()}/")
    assert "settings.web.server" in refusal.value.hint
    page.show("Fine")
    page.expect('visible "Fine"')


def test_back_stops_at_the_first_page(fresh_page):
    fresh_page.show("First")
    fresh_page.show("Second")
    for _ in range(2):
        fresh_page.perform(actions.Back())
        fresh_page.expect('visible "First"')


def test_launching_loads_afresh_with_the_arguments_of_that_launch(page, site):
    url = site.page("<script>document.title = JSON.stringify([window.mode, window.fast])</script>") + "#/home"
    page.perform(actions.LaunchApp(url, {"mode": '"</script>', "fast": True}))
    assert page.title == '["\\"</script>","true"]'
    page.perform(actions.LaunchApp(url))
    assert page.title == "[null,null]"


@pytest.mark.parametrize("leave_first", [False, True])
def test_clearing_state_empties_every_store(fresh_page, site, leave_first):
    url = site.page("App")
    fresh_page.open(url)
    fresh_page.run(STORE)
    if leave_first:
        fresh_page.open("about:blank")
    fresh_page.perform(actions.ClearState(url))
    fresh_page.open(url)
    assert fresh_page.run(STORED) == ["", 0, 0]


def test_an_attempt_inherits_nothing(fresh_page, site):
    url = site.page("App")
    fresh_page.open(url)
    fresh_page.run(STORE)
    fresh_page.driver.begin_attempt()
    assert fresh_page.driver.read().url == "about:blank"
    fresh_page.open(url)
    assert fresh_page.run(STORED) == ["", 0, 0]


def test_device_settings_reach_the_page(fresh_page):
    fresh_page.show("App")
    fresh_page.perform(actions.SetLocation(48.5, 2.25))
    where = "new Promise((done) => navigator.geolocation.getCurrentPosition((at) => done(at.coords.latitude), done))"
    assert fresh_page.run(where) == 48.5
    fresh_page.perform(actions.SetPermissions("", {"all": "allow", "location": "deny"}))
    allowed = (
        "Promise.all(['geolocation', 'camera'].map(async (name) => (await navigator.permissions.query({name})).state))"
    )
    assert [state == "granted" for state in fresh_page.run(allowed)] == [False, True]
    fresh_page.perform(actions.SetSwitch("dark_mode", True))
    fresh_page.perform(actions.SetSwitch("airplane_mode", True))
    assert fresh_page.run("[matchMedia('(prefers-color-scheme: dark)').matches, navigator.onLine]") == [True, False]
    assert fresh_page.driver.switch_is_on("dark_mode")
    fresh_page.perform(actions.SetOrientation("portrait"))
    assert fresh_page.screen.tree.viewport == (0, 0, 800, 1280)
    pictures = [Image.open(io.BytesIO(fresh_page.driver.screenshot(lossless=choice))) for choice in (True, False)]
    assert [(picture.format, picture.size) for picture in pictures] == [("PNG", (800, 1280)), ("JPEG", (800, 1280))]


def test_an_attempt_ends_with_the_apps_complaints(fresh_page, site):
    dead = f"http://127.0.0.1:{free_port()}/api"
    fresh_page.show(f"""<script>
        console.log("fine"); console.error("bad\\nly"); console.error("odd"); console.error("bad\\nly")
        fetch("/missing").then(() => fetch("{dead}")).catch(() => document.title = "done")
        throw new TypeError("worse")</script>""")
    fresh_page.expect('title == "done"')
    assert fresh_page.driver.end_attempt() == [
        "console error: odd",
        "console error: bad (2 times)\nly",
        f"GET {site.url}/missing answered 404",
        "uncaught TypeError: worse",
        f"GET {dead} failed: net::ERR_CONNECTION_REFUSED",
    ]


def test_an_invalid_css_selector_is_refused(page):
    with pytest.raises(ActionRefused, match="not a valid CSS selector"):
        page.driver.select_css("a[")
