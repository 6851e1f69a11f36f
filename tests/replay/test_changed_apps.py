"""Kinds of change that the mutation benchmark showed to matter."""

from dataclasses import replace

import pytest

from tests.replay.apps import (
    DELETE_MILK,
    RENAME,
    Profile,
    believer,
    broken,
    discerning,
    record,
    record_delete,
    record_rename,
    renaming,
)
from tests.support.scripted_model import ScriptedModel, achieved, click
from tests.support.toy_app import Todos, ToyApp

SAVE = {"goal": "Store it", "expect": 'visible "Saved"'}


def saving(html):
    app = ToyApp(html)
    return broken(app, save=lambda: app.show("<p>Saved</p>"), leave=lambda: app.show("<p>Saved</p>"))


@pytest.mark.parametrize("beside", ['<p :tone="red">-20 %</p>', '<ul><li><p :tone="red">Half price</p></li></ul>'])
def test_a_number_or_a_row_in_red_is_no_message(stage, beside):
    record_rename(stage)
    assert stage.run(Profile(result=f"<p>Saved</p>{beside}"), routes="frozen").passed


@pytest.mark.parametrize(
    "beside",
    [
        '<p :tone="red">A design in which all is red</p>',
        '<p role="status">Wir haben kein Geld erhalten</p>',
        '<div role="alert" :tone="green"><p>Your name was changed</p></div>',
        '<div role="alert" :tone="green"><p>Could not send the mail</p></div>',
    ],
)
def test_a_new_message_passes_only_if_the_judge_finds_no_failure_in_it(stage, beside):
    record_rename(stage)
    app = Profile(result=f"<p>Saved</p>{beside}")
    assert stage.run(app, believer()).code == 1
    assert stage.run(app, discerning()).step.method == "healed"


def test_an_error_on_the_way_stops_the_replay_there(stage):
    record_rename(stage)
    app = Profile(beside="<p>Could not load your details</p>")
    run = stage.run(app, believer())
    assert (run.code, app.landed) == (1, ["edit"])
    assert "Could not load your details" in run.problem


def test_a_result_that_a_short_timer_takes_back_fails(stage):
    class Fickle(Profile):
        def save(self):
            super().save()
            self.later(0.3, lambda: self.show("<h1>Profile</h1>"))

        def read(self):
            return replace(super().read(), reacting=bool(self._timers))

    record_rename(stage)
    run = stage.run(Fickle(), believer())
    assert run.code == 1
    assert "its expect does not hold" in run.problem


def test_a_link_stands_in_for_the_button_of_its_name(stage):
    record(stage, SAVE, saving('<button do="save">Save</button>'), ScriptedModel([click("Save"), achieved()]))
    app = saving('<a href="#" do="save">Save</a>')
    assert stage.run(app, routes="frozen").passed
    assert app.landed == ["save"]


def test_a_link_that_was_there_beside_the_button_never_stands_in_for_it(stage):
    link = '<a href="#" do="leave">Save</a>'
    record(stage, SAVE, saving(f'{link}<button do="save">Save</button>'), ScriptedModel([click("button"), achieved()]))
    app = saving(link)
    assert (stage.run(app, routes="frozen").code, app.landed) == (1, [])


@pytest.mark.parametrize(("items", "landed"), [(("Tea", "Milk"), ["remove Milk"]), (("Tea",), [])])
def test_a_row_that_mentions_the_subject_is_not_its_row(stage, items, landed):
    record_delete(stage)
    app, mention = Todos(*items), "<p>Goes with <b :inline>Milk</b></p></li>"
    broken(app, row=lambda item: Todos.row(app, item).replace("</li>", mention if item == "Tea" else "</li>"))
    stage.run(app, routes="frozen")
    assert app.landed == landed


def test_a_checkbox_that_takes_its_row_away_fails_though_the_expect_holds(stage):
    step = {"goal": "Tick Milk", "expect": 'visible "1 left"'}
    record(stage, step, Todos("Eggs", "Milk"), ScriptedModel([click('unchecked by="Milk"'), achieved()]))
    app = Todos("Eggs", "Milk")
    run = stage.run(broken(app, toggle=app.remove), believer())
    assert run.code == 1
    assert "did not have its recorded effect" in run.problem


def test_rows_that_went_are_the_proof_where_nothing_new_can_be_cited(stage):
    def clearing(works):
        app = Todos("Eggs", "Milk", below='<button do="clear">Clear</button>')
        return broken(app, clear=lambda: app.items.remove("Milk") if works else app.done.add("Milk"))

    record(stage, {"goal": "Clear what is done"}, clearing(True), ScriptedModel([click("Clear"), achieved("Todos")]))
    assert stage.run(clearing(True), routes="frozen").passed
    assert 'not visible "Milk"' in stage.run(clearing(False), routes="frozen").problem


def test_what_the_goal_names_and_took_away_must_stay_away(stage):
    def renamed(keeps_the_old):
        app = Todos("Eggs", "Milk", below='<button do="rename">Rename</button>')
        return broken(app, rename=lambda: vars(app).update(items=["Eggs", "Tea", *["Milk"] * keeps_the_old]))

    model = ScriptedModel([click("Rename"), achieved('text "Tea"')])
    record(stage, {"goal": "Rename Milk to Tea"}, renamed(False), model)
    assert 'not visible "Milk"' in stage.run(renamed(True), routes="frozen").problem


@pytest.mark.parametrize(
    ("caption", "html_id", "amount", "passes"),
    [("Total", "sum", "$12", True), ("Sum", "total", "$12", True), ("Total", "sum", "$13", False)],
)
def test_a_cited_amount_is_known_by_its_id_or_by_its_caption(stage, caption, html_id, amount, passes):
    receipt = '<p>Saved</p><div><span>{}</span><b id="{}">{}</b></div>'.format
    model = renaming()
    model.goals[""][-1] = achieved("id=total")
    record(stage, {"goal": RENAME["goal"]}, Profile(result=receipt("Total", "total", "$12")), model)
    assert stage.run(Profile(result=receipt(caption, html_id, amount)), routes="frozen").passed is passes


def test_an_icon_that_is_given_a_name_is_still_found(stage):
    def with_icons(marks):
        app = Todos("Eggs", "Milk")
        return broken(app, row=lambda item: Todos.row(app, item).replace(">Delete<", f' class="bin" {marks}><'))

    model = ScriptedModel([click('(bin) by="Milk"'), achieved()])
    record(stage, DELETE_MILK, with_icons(':looks="bin" :classes="bin"'), model)
    app = with_icons(':label="Delete"')
    assert stage.run(app, routes="frozen").passed
    assert app.landed == ["remove Milk"]


def test_a_list_that_has_become_a_stack_of_boxes_still_has_rows(stage):
    record(stage, {"goal": "Tick Milk"}, Todos("Eggs", "Milk"), ScriptedModel([click('by="Milk"'), achieved("1 left")]))
    app = Todos("Milk", "Eggs")
    broken(app, view=lambda: Todos.view(app).replace("ul>", "div>").replace("li>", "div>"))
    assert stage.run(app, routes="frozen").step.status == "passed"
    assert app.landed == ["toggle Milk"]


def test_a_box_that_stands_alone_does_not_stand_in_for_a_missing_row(stage):
    record_delete(stage)
    app = Todos("Eggs", below='<div><p>Milk</p><button do="close_popup">Delete</button></div>')
    assert (stage.run(app, routes="frozen").code, app.landed) == (1, [])


def test_a_missing_row_is_not_healed_by_the_claim_that_it_is_gone(stage):
    record_delete(stage)
    run = stage.run(Todos("Eggs", "Milk, oat"), believer())
    assert (run.code, stage.proposals) == (1, [])
    assert "the model changed nothing" in run.problem


def test_the_text_of_a_whole_list_is_no_effect_and_a_count_is_no_part_of_a_name(stage):
    def clearing(html_id, *items):
        app = Todos(*items, below=f'<button id="{html_id}" do="clear">Clear ({len(items)})</button>')
        broken(app, view=lambda: Todos.view(app).replace("<ul>", '<ul id="list">').replace(' id="left"', ""))
        return broken(app, row=lambda item: f"<li>{item}</li>", clear=lambda: app.items.remove("Milk"))

    model = ScriptedModel([click("Clear"), achieved("Eggs")])
    record(stage, {"goal": "Tidy up"}, clearing("clear", "Eggs", "Milk"), model)
    assert stage.run(clearing("tidy", "Tea", "Milk", "Eggs"), routes="frozen").step.status == "passed"


def test_a_counter_with_a_new_id_still_shows_that_an_action_worked(stage):
    def shop(html_id):
        page = '<div><span>Cart</span><b id="{}">{}</b></div><button do="add">Add</button><button do="pay">Pay</button>'
        app = ToyApp(page.format(html_id, 0))
        return broken(app, add=lambda: app.show(page.format(html_id, 1)), pay=lambda: app.show("<p>Paid</p>"))

    record(stage, {"goal": "Buy one"}, shop("count"), ScriptedModel([click('"Add"'), click('"Pay"'), achieved("Paid")]))
    assert stage.run(shop("badge"), routes="frozen").step.status == "passed"


def test_a_filter_with_a_new_address_is_known_by_the_rows_that_it_hid(stage):
    def filtering(address):
        app = Todos("Eggs", "Milk", below='<a href="#" do="narrow">Open</a><button do="finish">Finish</button>')
        app.view = lambda: app.html or Todos.view(app).replace("1 left", "2 left")
        narrow = {"items": ["Eggs"], "url": f"http://toy.test/#{address}"}
        return broken(app, narrow=lambda: vars(app).update(narrow), finish=lambda: app.show("<p>Finished</p>"))

    model = ScriptedModel([click('"Open"'), click('"Finish"'), achieved("Finished")])
    record(stage, {"goal": "Filter, and finish"}, filtering("/open"), model)
    assert stage.run(filtering("!open"), routes="frozen").step.status == "passed"
