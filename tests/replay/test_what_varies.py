"""The second run tells what varies, and must take no fault of the app for that."""

import pytest

from tests.replay.apps import ADD_FLOW, ADD_MILK, DELETE_MILK, adding, broken, deleting, record
from tests.support.scripted_model import ScriptedModel, achieved, click, says
from tests.support.served_app import HookedTodos, saying
from tests.support.toy_app import ToyApp


def test_verifying_does_not_learn_a_refusal_as_normal(stage):
    database = []

    def add(app):
        app.save()
        title = app.fields.pop("title")
        app.below = "<p>That name is already taken</p>" if title in database else "<p>Todo added</p>"
        database[:] = app.items = [title]

    app = HookedTodos(on_start=lambda app: app.items.extend(database))
    first = record(stage, ADD_MILK, broken(app, add=lambda: add(app)), ScriptedModel(adding().goals, says("yes")))
    assert "already taken" in first.step.warnings[0] and stage.run(app, routes="frozen").code == 1


def test_verifying_does_not_drop_the_state_of_a_toggle(stage):
    database = set()

    def toggled(app):
        app.request("PATCH", "/api/todos/7")
        app.below = "<p>Saved</p>"

    app = HookedTodos("Milk", on_start=lambda app: setattr(app, "done", database), on_toggle=toggled)
    step = {"goal": "Mark Milk as done", "expect": 'visible "Saved"'}
    first = record(stage, step, app, ScriptedModel([click("checkbox"), achieved("Saved")]))
    database.add("Milk")
    assert first.step.warnings and stage.run(app, routes="frozen").code == 1


def test_verifying_does_not_drop_the_goals_own_data(stage):
    def add(app, shows):
        app.save()
        app.items += [app.fields.pop("title")] * shows
        app.below = "<p>Saved</p>"

    flaky, bad = HookedTodos(), HookedTodos()
    step = {"goal": "Add Milk", "expect": 'visible "Saved"'}
    first = record(stage, step, broken(flaky, add=lambda: add(flaky, flaky.attempts == 1)), adding())
    assert first.step.warnings and stage.run(broken(bad, add=lambda: add(bad, False)), routes="frozen").code == 1


def test_a_500_in_a_later_step_of_the_verifying_run_is_reported(stage):
    def delete(app):
        app.request("DELETE", "/api/todos/7", status=204 if app.attempts == 1 else 500)

    run = stage.steps(ADD_MILK, {"maestro": [{"tapOn": "Delete"}]}).run(HookedTodos(on_remove=delete), adding())
    assert run.passed and "DELETE /api/todos/7 was answered 500" in run.step.warnings[0]


def test_there_is_no_second_run_where_only_a_model_could_clean_up(stage):
    stage.project({"id": "main", "steps": [ADD_MILK], "finally": [DELETE_MILK | {"replay": False}]})
    model = ScriptedModel({"Add": adding().goals[""], "Delete": deleting().goals[""]})
    run = stage.run(app := HookedTodos("Eggs"), model)
    assert run.passed
    assert app.landed.count("add") == app.landed.count("remove Milk") == 1


def test_the_verifying_run_does_not_swap_a_stored_proof_for_later_scenarios(stage):
    def shop(total):
        app = ToyApp()
        return broken(
            app,
            start=lambda: app.show('<button do="buy">Buy</button>'),
            buy=lambda: app.show(f'<p>Total {total(app)}</p><button do="ship">Ship</button>'),
            ship=lambda: app.show("<p>Shipped</p>"),
        )

    model = ScriptedModel({"Buy": [click("Buy"), achieved("Total")], "Ship": [click("Ship"), achieved("Shipped")]})
    buy = {"id": "buy", "steps": [{"goal": "Buy it"}]}
    assert stage.project(buy).run(shop(lambda _: 1200), model).passed
    ship = {"id": "ship", "dependency": "buy", "steps": [{"goal": "Ship it", "expect": 'visible "Shipped"'}]}
    look = {"id": "look", "dependency": "buy", "steps": [{"expect": 'visible "Ship"'}]}
    run = stage.project(buy, ship, look).run(
        shop(lambda app: 1200 if app.attempts == 1 else 9900), model, ids=["ship", "look"]
    )
    assert run.code == 1, (run, stage.proposals)


def heartbeat(app, every=1.0, takes=0.3):
    def ping():
        app.request("POST", "/api/session/ping", delay=takes, prompted=False)
        app.later(every, ping)

    app.later(every, ping)


@pytest.mark.parametrize("step", [ADD_FLOW, ADD_MILK], ids=["flow", "goal"])
def test_a_session_ping_in_flight_fails_nothing(stage, step):
    stage.steps(step, timeoutMs=10000)
    problems = []
    for tenths in range(1, 21):
        app = HookedTodos(on_start=heartbeat, on_add=lambda app, delay=tenths / 10: app.save(delay=delay))
        problems += filter(None, [stage.run(app, adding()).problem.partition("\n")[0]])
    assert not problems, (len(problems), problems[0])


def test_a_toast_that_names_someone_else_each_time_replays(stage):
    names = iter(["Ada", "Grace", "Linus"])
    app = HookedTodos(on_add=lambda app: saying(f'<p role="alert">Assigned to {next(names)}</p>')(app))
    first = record(stage, ADD_MILK, app, adding())
    assert not first.step.warnings and stage.run(app, routes="frozen").passed


def test_a_create_that_becomes_an_update_is_told(stage):
    def on_add(app):
        app.save() if app.attempts == 1 else app.request("PUT", "/api/todos/7", '{"title": "Milk"}')

    app = HookedTodos(on_add=on_add)
    first = record(stage, ADD_MILK, app, adding())
    assert "went to PUT /api/todos/7" in first.step.warnings[0]


@pytest.mark.parametrize(
    ("hint", "stays", "code"), [("Unsaved edits", False, 0), ("Unsaved edits", True, 1), ("Could not save", False, 1)]
)
def test_a_hint_during_typing_counts_only_if_it_stays(stage, hint, stays, code):
    def view():
        is_shown = app.fields.get("title") or (stays and app.items)
        return HookedTodos.view(app) + f'<p role="alert">{hint}</p>' * bool(is_shown)

    record(stage, ADD_MILK, HookedTodos(), adding())
    app = HookedTodos()
    assert stage.run(broken(app, view=view), routes="frozen").code == code


@pytest.mark.parametrize(("autosaves", "saves", "code"), [(0, True, 0), (3, True, 0), (0, False, 1)])
def test_an_autosave_that_a_later_save_replaces_is_not_required(stage, autosaves, saves, code):
    def editor(autosaves, saves):
        def perform(action):
            HookedTodos.perform(app, action)
            for _ in range(autosaves * bool(app.fields.get("title"))):
                app.save("/pages/15/edit")

        app = HookedTodos(on_add=lambda app: saves and app.save("/pages/15/edit", status=302))
        return broken(app, perform=perform)

    record(stage, ADD_MILK, editor(1, True), adding())
    assert stage.run(editor(autosaves, saves), routes="frozen").code == code
