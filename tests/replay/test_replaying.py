import pytest

from arbigent.core.actions import Tap
from arbigent.core.errors import EnvironmentFault
from tests.replay.apps import ADD_MILK, POPUP, Profile, adding, broken, nothing, record, record_add, record_rename
from tests.support.scripted_model import ScriptedModel, achieved, click
from tests.support.toy_app import Todos, ToyApp


def test_a_green_replay_needs_no_model_and_takes_one_picture(stage):
    record_rename(stage)
    app, pictures = Profile(), []
    run = stage.run(broken(app, screenshot=lambda **how: pictures.append(1) or Profile.screenshot(app, **how)))
    assert (run.passed, run.step.method, run.result.usage.calls, pictures) == (True, "replayed", 0, [1])


def test_a_picture_is_taken_at_each_action_on_request(stage):
    record_rename(stage)
    run = stage.run(Profile(), screenshots="actions")
    assert [(stage.results / action.screenshot).is_file() for action in run.step.actions] == [True] * 3


def test_it_waits_for_a_slow_app_and_no_longer(stage):
    class Slow(Profile):
        def edit(self):
            self.later(0.7, super().edit)

        def save(self):
            self.later(0.7, super().save)

    record_rename(stage)
    app = Slow()
    assert stage.run(app).passed
    assert (app.landed, app.clock.now() < 1.7) == (["edit", "save"], True)


def test_it_waits_until_the_target_is_enabled(stage):
    record_add(stage)
    app = Todos()
    app.view = lambda: Todos.view(app).replace('do="add"', 'do="add"' + " :disabled" * (app.clock.now() < 0.5))
    assert stage.run(app).passed


@pytest.mark.parametrize("comes", ["at once", "never", "after typing"])
def test_a_recorded_popup_may_come_at_any_time_or_not_at_all(stage, comes):
    model = adding()
    model.goals[""].insert(0, click("No thanks"))
    record(stage, ADD_MILK, Todos(below=POPUP), model)

    class Late(Todos):
        def view(self):
            if self.fields.get("title") and not self.landed:
                self.below = POPUP
            return super().view()

    app = {"at once": Todos(below=POPUP), "never": Todos(), "after typing": Late()}[comes]
    run = stage.run(app, routes="frozen")
    assert (run.passed, app.landed) == (True, ["close_popup"] * (comes != "never") + ["add"])


def test_an_unknown_popup_is_not_clicked_through(stage):
    record_add(stage)
    app = Todos(below=POPUP)
    run = stage.run(app, routes="frozen")
    assert (run.code, app.performed) == (1, [])
    assert "is covered" in run.problem


@pytest.mark.parametrize("landed", [True, False])
def test_an_action_whose_fate_is_unknown_is_looked_for_and_never_repeated(stage, landed):
    class Unreliable(Todos):
        def perform(self, action):
            if landed or not isinstance(action, Tap):
                super().perform(action)
            if isinstance(action, Tap):
                raise EnvironmentFault("the tap timed out")

    record_add(stage)
    app = Unreliable()
    run = stage.run(app)
    assert (run.code, app.items) == ((0, ["Milk"]) if landed else (3, []))


def test_a_screen_on_the_way_may_be_reworded(stage):
    class Reworded(Profile):
        def edit(self):
            super().edit()
            self.html = self.html.replace("Details", "About you")

    record_rename(stage)
    assert stage.run(Reworded(), routes="frozen").passed


def test_a_message_left_over_from_the_step_before_is_waited_out(stage):
    class Fading(ToyApp):
        def view(self):
            return f'<button do="save">Save</button>{self.html}'

        def start(self):
            self.later(0.5, lambda: self.show(""))

        def save(self):
            self.show("<p>Saved</p>")

    record(stage, {"goal": "Save", "expect": 'visible "Saved"'}, Fading(), ScriptedModel([click("Save"), achieved()]))
    assert stage.run(Fading("<p>Saved</p>"), routes="frozen").passed
    assert not stage.run(broken(Fading("<p>Saved</p>"), save=nothing), routes="frozen").passed
