"""An exported check or route comes to the same verdict as the scenario, on sound pages and on broken ones."""

import json
from urllib.parse import quote

import pytest

from arbigent.core.actions import OpenLink
from arbigent.core.clock import Clock
from arbigent.screen.checks import bind, holds
from arbigent.screen.projection import project
from arbigent_dsl.language.parsing import parse_check
from tests.export.exporting import SHOP, SHOP_PASSWORD, broken_shop, export, run_flow, write_project
from tests.support import subjects
from tests.support.maestro_cli import lendable_browser

VALUE = r"a.c \E ${1} (x"
PAGE = f"""<!doctype html><meta charset="utf-8">
<h1>
   Not   saved
</h1>
<p id="total">$12.00</p> <p id="name">Zoë</p> <p>{VALUE}</p> <p id="split"><b>2</b></p>
<p id="more">$1<b>9</b></p>
<p data-testid="twin">One</p> <p data-testid="twin">Two</p>
<nav><a href="#">Home</a></nav> <button disabled>Pay</button>
<label><input type="checkbox" checked> Gift</label> <label>Town <input value="Stoke"></label>
<ul>
  <li><input type="checkbox"> <span>Milk</span> <button><i class="bin"></i></button></li>
  <li><input type="checkbox" checked> <span>Eggs</span> <i>Sale</i></li>
</ul>
<p style="margin-top: 1000px">Far below</p>"""

HOLDING = [
    'visible "not saved" and not visible "Saved"',
    'visible "Far below" and visible heading "Not saved"',
    'visible "{{value}}" and not visible "{{wild}}"',
    r"visible /^not saved$/ and visible /^\w{3}$/ and text(id 'name') matches /^zo\w$/".replace("'", '"'),
    'text(id "total") == "$12.00" and text(id "total") != "$12" and text(id "total") contains "2.0"',
    'text(textbox "Town") == "Stoke" and text(id "split") == "2"',
    "count(listitem) == 2 and count(listitem) != 3 and 1 < count(listitem) and not count(listitem) > 2",
    'visible checkbox checked in listitem containing "Eggs" and visible checkbox "Gift" checked',
    'visible button "Pay" disabled and visible "Home" in navigation and not visible "Milk" in navigation',
    'visible button id ".bin" in listitem containing "Milk"',
    'visible listitem containing "Milk" and visible id "twin" 2 of 2',
    'visible "Never" or (visible "Milk" and not visible "Never")',
    'not (visible "Milk" and visible "Never") and platform == "web" and "{{value}}" contains "(x"',
]
FAILING = [
    'visible "Saved"',
    'not visible "Not saved"',
    r"not visible /^zo\w$/",
    'visible "{{wild}}"',
    'text(id "total") == "$12.0"',
    'text(id "name") == "zoë"',
    'text(id "total") != "$12.00"',
    'text(id "split") != "2"',
    'text(id "more") == "$1"',
    'text(id "more") == "9"',
    'not text(id "absent") == "x"',
    'text(id "twin") == "One"',
    'text(textbox "Town") == "Leek"',
    "count(listitem) == 1",
    "count(listitem) >= 3",
    'visible checkbox checked in listitem containing "Milk"',
    'visible button id ".star" in listitem containing "Milk"',
    'visible "Sale" in listitem containing "Milk"',
    'visible checkbox "Gift" unchecked',
    'visible button "Pay" enabled',
    'visible "Milk" in navigation',
    'visible id "twin" 1 of 3',
    'visible "Never" or not visible "Milk"',
    'not (visible "Never" or visible "Milk")',
    'platform == "ios"',
]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with lendable_browser(tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.mark.parametrize("check", HOLDING + FAILING)
def test_a_check_holds_for_maestro_only_where_it_holds_for_us(browser, tmp_path, check):
    scenario = {"id": "it", "steps": [{"expect": check}]}
    text = json.dumps({"settings": {"os": "web", "timeoutMs": 1500}, "scenarios": [scenario]}, ensure_ascii=False)
    assert export(write_project(tmp_path, text), tmp_path / "flows", "--strict") == 0
    browser.perform(OpenLink(f"data:text/html,{quote(PAGE)}<!--{tmp_path.name}-->"))
    values = {"value": VALUE, "wild": "M.lk"}

    ours = holds(bind(parse_check(check), values), project(browser.read()))
    failure = run_flow(tmp_path / "flows/it.yaml", browser, **values).failure

    assert (ours, failure is None) == (check in HOLDING, check in HOLDING), failure


@pytest.fixture(scope="module")
def shop_flows(tmp_path_factory):
    flows = tmp_path_factory.mktemp("shop") / "flows"
    assert export(SHOP / "arbigent.yaml", flows) == 0
    return flows


def on_shop(flow, browser, site, clock=None):
    with subjects.serving(site) as url:
        return run_flow(flow, browser, clock, baseUrl=url, password=SHOP_PASSWORD).failure


@pytest.mark.parametrize("scenario", ["change-of-mind", "wrong-password"])
def test_the_rest_of_the_shop_passes(shop_flows, browser, scenario):
    assert on_shop(shop_flows / f"{scenario}.yaml", browser, SHOP / "site", Clock()) is None


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("() => addToCart(product)", "() => {}", "cart-count"),
        ("() => onRemove(product)", "() => onRemove(PRODUCTS[3])", "Green"),
        ('find(".products", view).append(card)', 'find(".products", view).append(card), twin(view)', "index 1"),
    ],
    ids=["a dead button", "the wrong row", "a twin button"],
)
def test_a_broken_shop_fails(shop_flows, browser, tmp_path, old, new, named):
    site = broken_shop(tmp_path, old, new)
    with (site / "shop.js").open("a") as script:
        script.write("""function twin(view) {
            const button = find(".product:last-child button", view);
            button.after(Object.assign(button.cloneNode(true), {onclick: button.onclick}));
        }""")
    assert named in str(on_shop(shop_flows / "change-of-mind.yaml", browser, site))
