"""Toasts go by themselves, often before a model has answered or a replay has stopped waiting."""

import pytest

from arbigent.actions.pointer import Click
from arbigent.core.raw_tree import RawNode
from arbigent.replay.effects import Change
from arbigent.screen.projection import project
from arbigent.screen.wording import Wording
from arbigent_dsl.language.printing import write
from tests.replay.apps import Profile, adding, broken, record, record_rename
from tests.support.scripted_model import ScriptedModel, achieved, click, says
from tests.support.toy_app import Todos, ToyApp

FORM = '<h1>Settings</h1><button do="save">Apply</button>'


def toasting(message="<p>All stored</p>", then=""):
    def save():
        app.show(FORM + message)
        app.later(3, lambda: app.show(FORM + then))

    app = broken(ToyApp(FORM), save=save)
    return app


def slowly(app, move):
    def answer(text):
        app.clock.sleep(5)
        return move(text)

    return answer


def reads_the_screen(text):
    return says("yes" if "All stored" in text else "no")(text)


@pytest.mark.parametrize("more", [{"expect": 'visible "All stored"'}, {}], ids=["expect", "derived proof"])
def test_a_toast_that_went_while_the_model_answered_still_proves_the_goal(stage, more):
    app = toasting()
    model = ScriptedModel([click("Apply"), slowly(app, achieved("All stored"))], judge=reads_the_screen)
    record(stage, {"goal": "Apply the settings", **more}, app, model)
    assert "All stored" in str(stage.route["proof"])
    assert stage.run(toasting(), routes="frozen").passed
    assert not stage.run(toasting(message=""), routes="frozen").passed


def test_a_toast_that_gave_way_to_something_else_proves_nothing(stage):
    app = toasting(then="<p>Try again</p>")
    stage.steps({"goal": "Apply the settings", "expect": 'visible "All stored"'})
    run = stage.run(app, ScriptedModel([click("Apply"), slowly(app, achieved())]))
    assert run.code == 1


@pytest.mark.parametrize("row", ["<li>{}</li>", "<div>{}</div>"])
def test_data_that_the_app_took_back_is_no_toast(stage, row):
    class Forgetful(Todos):
        def view(self):
            return super().view().partition("<ul>")[0] + "".join(map(row.format, self.items))

        def add(self):
            super().add()
            self.later(3, self.items.clear)

    app, model = Forgetful(), adding()
    model.goals[""][-1] = slowly(app, achieved())
    run = stage.steps({"goal": "Add Milk", "expect": 'visible "Milk"'}).run(app, model)
    assert (run.code, stage.route_files) == (1, [])


@pytest.mark.parametrize("toast", ["Problem saving", "Come back later"])
def test_what_showed_in_place_of_an_effect_is_told_though_it_has_gone(stage, toast):
    record_rename(stage)
    app = Profile()

    def save():
        form = app.html
        app.show(f"{form}<p>{toast}</p>")
        app.later(0.5, lambda: app.show(form))

    run = stage.run(broken(app, save=save), routes="frozen")
    assert run.code == 1
    assert run.problem.startswith(f'the app said "{toast}"')
    assert "did nothing" not in run.problem


def test_a_browsers_question_is_no_sign_that_the_work_was_done():
    def screen(html, question=""):
        tree = ToyApp(html).read()
        tree.root.children += [RawNode("#dialog", {":message": question}, tree.viewport)] if question else []
        return project(tree)

    def effects(before, after):
        return list(map(write, Change(before, after, Wording()).effects(Click(), None)))

    asked = screen(FORM, "Are you sure?")
    assert effects(screen(FORM), screen(FORM + "<p>Erased</p>", "Are you sure?")) == ['visible "Erased"']
    assert effects(screen(FORM), asked) == ['visible "Are you sure?"']
    assert effects(asked, screen(FORM)) == []


def test_a_miss_tells_what_might_stand_in_its_place(stage):
    page = ToyApp("<nav><p>Home</p></nav><p>Hello</p><h1>Details</h1><button>Keep</button>")
    found = stage.steps({"expect": ['visible "Quux" or visible "Zzz"', 'visible button "Save"']}).run(page).problem
    assert 'no "Quux"; no "Zzz"; the screen shows "Details", "Hello", "Keep", "Home"\n' in found
    assert 'no button "Save"; nearest: button "Keep"' in found
