import pytest

from arbigent.screen import heuristics
from tests.screen.pages import screen_of


def text_in(html):
    return screen_of(html).text_elements[0]


@pytest.mark.parametrize(
    ("html", "as_error", "alarming"),
    [
        ("<p>Error: the disk is full</p>", True, True),
        ("<p>Could not save your changes</p>", True, True),
        ("<p>Payment declined</p>", True, True),
        ('<p :tone="red">Wir haben kein Geld erhalten</p>', True, True),
        ('<p role="alert">Gespeichert</p>', False, True),
        ('<p role="alert" :tone="green">Gespeichert</p>', False, False),
        ("<p>12 passed, 0 failed</p>", False, False),
        ("<p>Unable to attend? Tell us</p>", False, False),
        ('<p :tone="red">-20 %</p>', False, False),
        ('<h1 :tone="red">The summer sale is on</h1>', False, False),
    ],
)
def test_what_prompts_a_question(html, as_error, alarming):
    text = text_in(html)
    assert (heuristics.reads_as_error(text), heuristics.is_alarming(text)) == (as_error, alarming)


@pytest.mark.parametrize(
    ("guess", "yes", "no"),
    [
        ("is_time", ["12:30", "9:05 p.m.", "2026-01-31", "3 minutes ago", "Jan 5, 2027"], ["1200", "3 minutes", "May"]),
        ("is_record_key", ["42", "9f8e7d6c-1a2b-4c3d-8e9f-0a1b2c3d4e5f", "a1b2c3d4"], ["v2", "oauth2", "notes"]),
        ("is_generated_id", ["ember412", ":r1f:", "id-3"], ["cart-count", "h1"]),
        ("is_state_class", ["is-open", "tab--selected"], ["button", "icon"]),
        ("is_passing_attribute", ["aria-describedby", "has-focus"], ["aria-pressed"]),
        ("dismisses", ["No, thanks", "Close", "Got it!"], ["Close account", "Save"]),
        ("intrudes", ["We use cookies"], ["Cookiecutter"]),
        ("goes_back", ["Back", "Navigate up"], ["Backup"]),
    ],
)
def test_guesses_from_wording(guess, yes, no):
    assert list(filter(getattr(heuristics, guess), yes + no)) == yes


@pytest.mark.parametrize(
    ("text", "times", "generated"),
    [
        ("Order 48213 at 12:30", ["12:30"], ["48213", "12:30"]),
        ("Total 1200", [], ["1200"]),
        ("Total $1200", [], []),
        ("Ticket #7", [], ["7"]),
    ],
)
def test_only_a_time_is_taken_to_vary_unless_asked(text, times, generated):
    for wanted, asked in ((times, False), (generated, True)):
        assert [found[0] for found, _ in heuristics.volatile_parts(text, generated=asked)] == wanted
