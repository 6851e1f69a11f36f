"""A broken app stays red, even beside a model that claims and confirms everything."""

import json
from xml.etree import ElementTree

import pytest

from tests.replay.apps import (
    ADD_MILK,
    RENAME,
    Profile,
    believer,
    broken,
    nothing,
    record,
    record_add,
    record_delete,
    record_rename,
    renaming,
)
from tests.support.scripted_model import ScriptedModel, achieved, click, says, type_into
from tests.support.toy_app import Todos, ToyApp


@pytest.mark.parametrize("step", [RENAME, {"goal": RENAME["goal"]}], ids=["expect", "derived proof"])
def test_a_dead_button_fails_and_no_model_is_asked(stage, step):
    record_rename(stage, step)
    app, model = broken(Profile(), save=nothing), believer()
    run = stage.run(app, model)
    assert (run.code, app.landed, model.requests) == (1, ["edit", "save"], [])
    assert 'action 3 of the route (click button "Save") did nothing' in run.problem


def test_a_success_text_that_was_there_from_the_start_is_no_proof(stage):
    page = '<p>Saved</p><button do="save">Save</button>'
    app = broken(ToyApp(page), save=nothing)
    run = stage.steps({"goal": "Save"}).run(app, ScriptedModel([click("button"), achieved("Saved")]))
    assert stage.route_files == []
    assert "nothing that the model cited was brought about" in run.step.notes[0]


def test_a_bare_claim_on_an_expect_that_already_held_gets_no_route(stage):
    run = stage.steps(ADD_MILK).run(Todos("Milk"), believer())
    assert (run.step.method, stage.route_files) == ("model", [])
    assert "held before the first action" in run.step.notes[0]


def test_an_expect_that_held_from_the_start_needs_the_recorded_effects_too(stage):
    record_add(stage)
    run = stage.run(broken(Todos("Milk"), add=nothing), believer())
    assert run.code == 1
    assert "held before the first action" in run.problem
    assert stage.run(Todos("Milk"), routes="frozen").passed


def test_a_control_that_took_the_place_and_the_id_of_the_target_is_left_alone(stage):
    def page(label, does):
        app = ToyApp(f'<button id="main" do="{does}">{label}</button>')
        return broken(app, save=lambda: app.show("<p>Saved</p>"), erase=lambda: app.show("<p>Saved</p>"))

    step = {"goal": "Save", "expect": 'visible "Saved"'}
    record(stage, step, page("Save", "save"), ScriptedModel([click("Save"), achieved()]))
    app = page("Erase all", "erase")
    run = stage.run(app, routes="frozen")
    assert (run.code, app.landed) == (1, [])
    assert "has no target" in run.problem


@pytest.mark.parametrize("items", [("Milk", "Eggs"), ("Tea", "Eggs", "Milk"), ("Oat Milk", "Milk"), ("Milk",)])
def test_an_action_follows_its_row(stage, items):
    record_delete(stage)
    app = Todos(*items)
    assert stage.run(app, routes="frozen").passed
    assert app.landed == ["remove Milk"]


@pytest.mark.parametrize(
    ("items", "reason"), [(("Milk", "Eggs", "Milk"), "has more than one target"), (("Eggs",), "has no target")]
)
def test_with_a_twin_row_or_none_nothing_is_touched(stage, items, reason):
    record_delete(stage)
    app = Todos(*items)
    run = stage.run(app, routes="frozen")
    assert (run.code, app.landed) == (1, [])
    assert reason in run.problem


def test_deleting_the_wrong_row_fails(stage):
    record_delete(stage, {"goal": "Delete Milk"})
    app = Todos("Eggs", "Milk")
    run = stage.run(broken(app, remove=lambda _: app.items.pop(0)), believer())
    assert run.code == 1
    assert 'not visible "Milk"' in run.problem


@pytest.mark.parametrize(
    ("recorded", "now", "cited"),
    [
        ('<p id="total">$12.00</p>', '<p id="total">$21.00</p>', "total"),
        ("<p>Total: 1200.00</p>", "<p>Total: 1300.00</p>", "Total"),
        ('<input type="checkbox" :label="Gift" :checked="true">', '<input type="checkbox" :label="Gift">', "Gift"),
    ],
)
def test_one_amount_or_toggle_that_differs_fails(stage, recorded, now, cited):
    model = renaming()
    model.goals[""][-1] = achieved("Saved", cited)
    record(stage, {"goal": "Change my name to Ada"}, Profile(result=f"<p>Saved</p>{recorded}"), model)
    run = stage.run(Profile(result=f"<p>Saved</p>{now}"), routes="frozen")
    assert run.code == 1
    assert "its proof does not hold" in run.problem


@pytest.mark.parametrize("error", ["<p>Error: disk full</p>", '<div role="alert">Échec</div>'])
def test_a_new_error_beside_the_result_fails(stage, error):
    record_rename(stage)
    run = stage.run(Profile(result=f"<p>Saved</p>{error}"), believer())
    assert run.code == 1
    assert run.problem.startswith("the app said")


def test_an_error_that_the_goal_is_about_is_tolerated(stage):
    result = '<p>Saved</p><div role="alert">Error: name taken</div>'
    record(stage, RENAME, Profile(result=result), renaming())
    assert stage.run(Profile(result=result), routes="frozen").passed


@pytest.mark.parametrize("after", ["", "<h1>Sign in</h1>"], ids=["blank", "another screen"])
def test_gone_does_not_hold_on_a_blank_or_wrong_screen(stage, after):
    record_delete(stage, {"goal": "Delete Milk"})
    app = Todos("Eggs", "Milk")
    run = stage.run(broken(app, remove=lambda _: broken(app, view=lambda: after)), routes="frozen")
    assert run.code == 1


def test_a_failed_expect_is_not_healed_by_any_attempt(stage):
    record_rename(stage, maxRetry=2)
    before, model = stage.route, believer()

    class Worse(Profile):
        def start(self):
            self.button = "Save" if self.attempts == 1 else "Store"
            self.result = "<p>Not saved</p>" if self.attempts == 1 else "<p>Saved</p>"
            super().start()

    run = stage.run(Worse(), model)
    assert (run.code, len(run.scenario.attempts), model.requests) == (1, 3, [])
    assert (stage.route, stage.proposals) == (before, [])


def test_a_heal_must_meet_the_same_expect(stage):
    record_rename(stage)
    run = stage.run(Profile("Store", "<p>Not saved</p>"), renaming("Store"))
    assert (run.code, stage.proposals) == (1, [])
    assert 'visible "Saved"' in run.problem


def test_a_detour_round_a_missing_button_is_labelled_in_every_report(stage):
    record_add(stage)
    app = Todos("Eggs")
    broken(app, view=lambda: Todos.view(app).replace('<button do="add">Add</button>', ""))
    detour = ScriptedModel([type_into("New todo", "", submit=True)] * 2 + [achieved("Milk")])
    run = stage.run(app, detour, reports=True)
    assert (run.passed, run.step.method, run.scenario.healed) == (True, "healed", True)
    for report in ("junit.xml", "report.html", "results.json", "arbigent.log"):
        assert "healed" in (stage.results / report).read_text(), report
    assert stage.run(app, detour, fail_on_heal=True).code == 1


def test_a_disabled_target_allows_no_detour(stage):
    record_add(stage)
    app, model = Todos("Eggs"), believer()
    run = stage.run(broken(app, view=lambda: Todos.view(app).replace('do="add"', ":disabled")), model)
    assert (run.code, model.requests) == (1, [])
    assert "is disabled" in run.problem


def test_a_failed_heal_fails_in_the_exit_code_and_in_junit(stage):
    record_rename(stage)
    run = stage.run(Profile("Store"), ScriptedModel(), reports=True)
    suite = ElementTree.parse(stage.results / "junit.xml")
    assert (run.code, len(suite.findall(".//failure"))) == (1, 1)
    assert json.loads((stage.results / "results.json").read_text())["run"]["result"]["exit_code"] == 1


def test_a_scenario_in_which_no_step_ran_is_not_a_pass(stage):
    run = stage.steps(ADD_MILK | {"when": 'visible "Groceries"'}).run(Todos(), believer())
    assert (run.code, run.scenario.status) == (1, "skipped")


@pytest.mark.parametrize("answer", ["no", "cannot_tell"])
def test_a_derived_proof_that_fails_needs_the_judges_yes(stage, answer):
    record_rename(stage, {"goal": "Change my name to Ada"})
    app = Profile(result="<p>Stored</p>")
    run = stage.run(app, ScriptedModel(judge=says(answer)))
    assert (run.code, app.landed, stage.proposals) == (1, ["edit", "save"], [])
    assert "the judge says no" in run.problem


def test_a_dialog_that_only_closes_has_not_done_its_work(stage):
    def sorting(url):
        def sort():
            app.html, app.url = "<h1>Movies</h1>", url

        app = broken(ToyApp('<h1>Movies</h1><dialog><button do="sort">Sort</button></dialog>'), sort=sort)
        return app

    record(
        stage, {"goal": "Sort"}, sorting("http://toy.test/by-name"), ScriptedModel([click("Sort"), achieved("Movies")])
    )
    assert stage.run(sorting("http://toy.test/by-name"), routes="frozen").passed
    assert "did not have its recorded effect" in stage.run(sorting("http://toy.test/"), routes="frozen").problem
