import pytest

from arbigent.screen.describing import row_label
from arbigent.screen.matching import find
from arbigent.screen.selectors import counterpart, selector_for
from arbigent.screen.wording import Wording
from arbigent_dsl.language.parsing import parse_selector
from arbigent_dsl.language.printing import write
from tests.screen.pages import screen_of


def marked(screen):
    return next(element for element in screen.elements if "this" in element.node.attributes)


def card(name, button="<button>Add</button>"):
    return f'<div class="card"><div class="name">{name}</div><div class="price">$9</div>{button}</div>'


@pytest.mark.parametrize(
    ("html", "selector"),
    [
        ('<button this id="save">Save</button>', 'button "Save"'),
        ('<button this id="close"></button><button></button>', 'button id "close"'),
        ('<p>Sort</p><button this id="ember417"></button><p>View</p><button></button>', 'button after "Sort"'),
        ('<button this data-testid="a">Go</button><button>Go</button>', 'button "Go" id "a"'),
        ("<a href='#' this>Cart (2)</a>", r"link /^Cart \(\d+\)$/"),
        ("<a href='#' this>Room 2</a><a href='#'>Room 3</a>", 'link "Room 2"'),
        ("<form><button this>OK</button></form><nav><button>OK</button></nav>", 'button "OK" in form'),
        (card("Mug", "<button this>Add</button>") + card("Bowl"), 'button "Add" in group containing "Mug"'),
        (
            "<table><tr><td>09:41</td><td>Ada</td><td><button this>Edit</button></td></tr></table>",
            'button "Edit" in row containing "Ada"',
        ),
        ("<button>Go</button><button>Go</button><button this>Go</button>", 'button "Go" 3 of 3'),
    ],
)
def test_the_selector_says_what_a_person_would(html, selector):
    screen = screen_of(html)
    assert write(selector_for(marked(screen), screen)) == selector


def test_a_card_that_lost_its_button_does_not_borrow_its_neighbours():
    screen = screen_of(f"<div>{card('Mug', '<p>Sold out</p>')}{card('Bowl')}</div>")
    assert find(parse_selector('button "Add" in group containing "Mug"'), screen) == []


def test_a_nested_row_is_not_its_parent():
    screen = screen_of("<ul><li><p>Fruit</p><ul><li><p>Pear</p><button>Delete</button></li></ul></li></ul>")
    assert find(parse_selector('button "Delete" in listitem containing "Fruit"'), screen) == []


def test_an_element_is_found_again_after_its_row_moved():
    before = screen_of(card("Mug", "<button this>Add</button>") + card("Bowl"))
    after = screen_of(card("Vase") + card("Bowl") + card("Mug", "<button this>Add</button>"))
    assert counterpart(marked(before), before, after) is marked(after)
    assert counterpart(marked(before), before, screen_of(card("Bowl"))) is None


def records(*cells):
    return "<table>" + "".join(f"<tr><td>{key}</td><td>{name}</td></tr>" for key, name in cells) + "</table>"


@pytest.mark.parametrize(
    ("key", "name", "goal", "selector"),
    [
        ("8", "Ada", "Rename Ada", r'link /^\d+$/ in row containing "Ada"'),
        ("Order 8", "Ada", "Refund Ada", r'link /^Order \d+$/ in row containing "Ada"'),
        ("05d910f9-f3a2-4b6d-81ae-5b73f939560d", "Ada", "Open Ada", r'link /^[\w-]+$/ in row containing "Ada"'),
        ("8", "Ada", "Open record 8 of Ada", 'link "8"'),
        ("Room 8", "<a href='#'>Book</a>", "Book the last", 'link "Room 8" in row containing "Book"'),
    ],
)
def test_a_records_number_gives_way_to_what_the_goal_calls_its_row(key, name, goal, selector):
    screen = screen_of(records(("<a href='#'>7</a>", "Bob"), (f"<a href='#' this>{key}</a>", name)))
    assert write(selector_for(marked(screen), screen, Wording(goal=goal))) == selector


@pytest.mark.parametrize(
    ("html", "beside"),
    [
        ('<form><p>User</p><input name="a"><p>Password</p><input name="b" this></form>', "Password"),
        ('<ul><li><p>Mug</p><input name="a"><p>times</p><input name="b" this></li></ul>', "Mug"),
        ('<ul><li><input type="checkbox" this><p>7</p><p>Bob</p></li></ul>', "Bob"),
    ],
)
def test_a_control_with_no_name_is_known_by_its_own_label_or_its_rows_words(html, beside):
    screen = screen_of(html)
    assert row_label(marked(screen), screen) == beside


def test_an_icon_is_known_by_the_class_that_says_which_it_is():
    def row(name, mark=""):
        return f'<li><p>{name}</p><a href="#" {mark} :looks="x" :classes="icon {"dots" if mark else "lock"}"></a></li>'

    screen = screen_of(f"<ul>{row('Milk', 'this')}{row('Eggs')}</ul>")
    assert write(selector_for(marked(screen), screen)) == 'link id ".dots" in listitem containing "Milk"'
