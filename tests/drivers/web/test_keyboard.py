import pytest

from arbigent.actions import keys
from arbigent.core.actions import AddMedia, EraseText, Key, PressKey, SelectOption, SelectText, Tap, Target, TypeText
from arbigent.core.errors import ActionRefused

SIZES = """<select onchange="document.title = this.value">
    <option value=s>Small<option value=l> Very  large <option disabled>Sold out</select>"""


@pytest.mark.parametrize(
    "field",
    [
        "<input value=old>",
        "<input type=email value=old>",
        "<textarea>old</textarea>",
        "<div contenteditable><b>old</b></div>",
    ],
)
def test_text_is_added_replaced_erased_and_cleared(page, field):
    page.show(field)
    steps = [("er", False, "older"), ('né"<😀', True, 'né"<😀'), ("x", True, "x"), ("", True, "")]
    for text, clear, expected in steps:
        page.type("textbox", text, clear=clear)
        assert page.one("textbox").facts.value == expected
    page.perform(TypeText("abcd"))
    page.perform(EraseText(3))
    assert page.one("textbox").facts.value == "a"


def test_a_page_that_listens_for_keys_hears_the_whole_text(page):
    page.show(
        "<form onsubmit=\"document.title = heard + ' sent'; return false\"><input onkeyup='window.heard = value'>"
    )
    page.type("textbox", "mug")
    page.perform(PressKey(Key.ENTER))
    assert page.title == "mug sent"


def test_a_code_spreads_over_boxes_of_one_digit(page):
    page.show(
        "<input id=first maxlength=1 oninput=nextSibling.focus()>"
        + "<input maxlength=1 oninput=nextSibling?.focus()>" * 2
    )
    page.type('id "first"', "123")
    assert [box.facts.value for box in page.all("textbox")] == ["1", "2", "3"]


def test_text_reaches_the_field_that_a_label_or_a_click_leads_to(page):
    page.show("""<label for=a>Name</label><input id=a>
        <p onclick="b.hidden = false; b.focus()">Add a note</p><input id=b hidden>""")
    page.type('text "Name"', "Al")
    page.type("paragraph", "Hi")
    page.expect('text(id "a") == "Al" and text(id "b") == "Hi"')


def test_a_date_is_set_whatever_the_locale_or_refused_with_its_format(page):
    page.show("<input type=date onchange='document.title = value'>")
    page.type("textbox", "2031-02-03")
    with pytest.raises(ActionRefused, match="such as 2030-12-31"):
        page.type("textbox", "3 February")
    page.expect('title == "2031-02-03" and text(textbox) == "2031-02-03"')


@pytest.mark.parametrize(("html", "reason"), [("<input readonly>", "read-only"), ("<input disabled>", "disabled")])
def test_a_field_that_takes_no_text_says_so(page, html, reason):
    page.show(html)
    with pytest.raises(ActionRefused, match=reason):
        page.type("textbox", "text")


def test_typing_at_a_button_or_at_nothing_is_refused_and_presses_nothing(page):
    page.show("<button onclick=\"document.title = 'pressed'\">Delete</button>")
    with pytest.raises(ActionRefused, match="no field has the focus") as refusal:
        page.perform(TypeText("text"))
    assert "tap the field itself" in refusal.value.hint
    with pytest.raises(ActionRefused, match="takes no text"):
        page.type("button", "a b")
    assert page.title == ""


def test_a_key_that_browsers_lack_is_refused(page):
    with pytest.raises(ActionRefused, match='no "power" key'):
        page.perform(PressKey(Key.POWER))


def test_an_option_is_chosen_by_its_label(page):
    page.show(SIZES)
    page.perform(SelectOption(page.target("combobox"), "very large"))
    page.expect('title == "l" and text(combobox) == "Very large"')
    with pytest.raises(ActionRefused, match='no option "Tiny"; it has "Small", "Very large"'):
        page.perform(SelectOption(page.target("combobox"), "Tiny"))
    with pytest.raises(ActionRefused, match="disabled"):
        page.perform(SelectOption(page.target("combobox"), "Sold out"))


def test_an_option_is_chosen_by_opening_the_list_and_tapping_it(page):
    page.show(SIZES)
    page.tap("combobox")
    option = page.one("combobox").node.children[1]
    page.perform(Tap(Target(option.bounds.centre, option)))
    assert (page.title, page.run("document.querySelector(':open')")) == ("l", None)


def test_added_media_answers_a_file_chooser(fresh_page, tmp_path):
    (photo := tmp_path / "mug.png").write_bytes(b"picture")
    fresh_page.show("<label>Upload <input type=file hidden></label>")
    fresh_page.perform(AddMedia((photo,)))
    fresh_page.tap('button "Upload"')
    fresh_page.expect('text(button) == "mug.png"')


def test_a_hidden_field_that_catches_keys_for_a_terminal_gets_every_one(page):
    page.show("""<div id=term onclick="sink.focus()">$</div>
        <input id=sink style="opacity:0" onkeydown="term.append(event.key)">""")
    page.type('id "term"', "ls -l")
    page.expect('text(id "term") == "$ls -l"')


@pytest.mark.parametrize(
    ("words", "before"), [("it", "Bitter, is "), ("it (1+1)?", "Bitter, is "), ("tt", "Bi"), ("", "")]
)
@pytest.mark.parametrize(
    ("html", "reading"),
    [
        ("<input id=t value='Bitter, is it (1+1)?'>", "[t.value.slice(0, t.selectionStart), getSelection() + '']"),
        (
            "<p id=t>Bitter, is <b>it</b> (1+1)?</p>",
            "(r = new Range(), s = getSelection(), r.setStart(t, 0), r.setEnd(s.anchorNode, s.anchorOffset), [r + '', s + ''])",  # noqa: E501
        ),
    ],
    ids=["field", "paragraph"],
)
def test_text_is_selected_by_its_words_and_whole_words_come_first(page, html, reading, words, before):
    page.show(html)
    page.perform(SelectText(page.target('id "t"'), words))
    assert page.run(reading) == [before, words or "Bitter, is it (1+1)?"]


def test_text_that_is_missing_or_that_a_person_could_not_select_is_refused(page):
    page.show("<p id=t>Open <span style='user-select:none'>locked</span></p>")
    for words in ("shut", "locked"):
        with pytest.raises(ActionRefused, match="no such text"):
            page.perform(SelectText(page.target('id "t"'), words))


def test_enter_comes_only_after_the_page_has_had_a_frame_to_take_the_text_over(page):
    page.show("""
        <input oninput="requestAnimationFrame(() => (window.text = this.value))"
               onkeydown="if (event.key === 'Enter') document.title += `${window.text};`">
    """)
    target = page.target("textbox")
    for word in ("one", "two", "three"):
        page.perform(TypeText(word, target, clear=True))
        page.perform(PressKey(Key.ENTER))
    assert page.title == "one;two;three;"


def test_every_character_is_a_key_in_any_alphabet(page):
    page.show("<input onkeydown='document.title += event.key'>")
    page.type("textbox", "a,Béж7")
    assert page.title == page.one("textbox").facts.value == "a,Béж7"


def test_keys_follow_a_focus_that_moves_late(page):
    box = "<input maxlength=2 oninput='value.length == 2 && setTimeout(() => nextSibling?.focus(), 80)'>"
    page.show(box.replace("<input", "<input id=first") + box * 2)
    page.type('id "first"', "123456", must_arrive=True)
    assert [box.facts.value for box in page.all("textbox")] == ["12", "34", "56"]


def test_keys_never_fall_on_a_button_that_took_the_focus(page):
    page.show("<input oninput=nextSibling.focus()><button onclick=\"document.title = 'pressed'\">Delete</button>")
    with pytest.raises(ActionRefused, match="the focus left the field"):
        page.type("textbox", "a b")
    assert page.title == ""


def test_text_that_must_arrive_may_be_reformatted_but_not_dropped(page):
    page.show("""<input id=short maxlength=4><input id=number type=number>
        <input id=reset oninput="setTimeout(() => value = '')"><input id=upper oninput="value = value.toUpperCase()">
        <input id=tags onkeydown="if (event.key == ',') { document.title += value; value = ''; return false }">""")
    for field in ("short", "number", "reset"):
        with pytest.raises(ActionRefused, match="did not take all of the text"):
            page.type(f'id "{field}"', "abc12", must_arrive=True)
    page.type('id "upper"', "abc 12", must_arrive=True)
    page.type('id "tags"', "red,green,", must_arrive=True)
    page.expect('text(id "upper") == "ABC 12" and title == "redgreen"')


@pytest.mark.parametrize(
    ("spoken", "heard"), [("ctrl + S", "true false s"), ("Control+Shift+z", "true true Z"), ("f2", "false false F2")]
)
def test_a_chord_is_pressed_as_a_model_spells_it(page, spoken, heard):
    page.show("""<script>onkeydown = (e) => {
        document.title = `${e.ctrlKey} ${e.shiftKey} ${e.key}`; return false }</script>""")
    (chord,) = keys.PressKey.from_tool({"key": spoken}, 1)[0].device_actions(None, {})
    page.perform(chord)
    assert page.title == heard
