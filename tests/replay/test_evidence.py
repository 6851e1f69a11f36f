"""What the app does behind its screen decides a goal, whatever the screen shows and the model claims."""

import json

import pytest

from arbigent.core.evidence import Download, HttpRequest, PageError
from tests.replay.apps import ADD_MILK, adding, believer, broken, nothing, record
from tests.support.scripted_model import ScriptedModel, achieved, click, type_into
from tests.support.served_app import ServedTodos

BOTH = pytest.mark.parametrize("step", [ADD_MILK, {"goal": "Add Milk"}], ids=["expect", "no expect"])
BROKEN = {
    "POST /api/todos was answered 500": lambda: ServedTodos("Eggs", statuses=[500]),
    "POST /api/todos was answered 403": lambda: ServedTodos("Eggs", statuses=[403]),
    "POST /api/todos was never answered": lambda: ServedTodos("Eggs", delay=60),
    "did not send POST /api/todos": lambda: broken(ServedTodos("Eggs"), send=nothing),
    'no longer carries "Milk"': lambda: sending({"title": ""}),
    "was sent twice": lambda: sending({"title": "Milk"}, {"title": "Milk"}),
    "TypeError: x is null": lambda: ServedTodos("Eggs", also=[PageError("TypeError: x is null")]),
}


def sending(*bodies):
    app = ServedTodos("Eggs")
    return broken(app, send=lambda _: [ServedTodos.send(app, body) for body in bodies])


def recorded(stage, step=ADD_MILK, **settings):
    return record(stage, step, ServedTodos("Eggs"), adding(), **settings)


def test_a_route_stores_the_write_and_not_its_body(stage):
    recorded(stage)
    (write,) = stage.route["actions"][1]["writes"]
    assert (write["request"], write["status"], write["carries"]) == ('POST "/api/todos"', "2xx", ["Milk"])
    assert "title" not in stage.route_files[0].read_text()


@BOTH
@pytest.mark.parametrize("cause", BROKEN)
def test_a_replay_fails_with_the_cause_and_asks_no_model(stage, step, cause):
    recorded(stage, step)
    run = stage.run(BROKEN[cause](), model := believer())
    assert run.code == 1 and cause in run.step.problem.message and not model.requests
    assert "tolerate:" in run.problem and "refresh" not in run.problem


@BOTH
def test_a_first_recording_fails_on_a_server_error_and_saves_nothing(stage, step):
    run = stage.steps(step).run(ServedTodos(statuses=[500]), adding())
    assert run.code == 1 and "was answered 500" in run.problem and not stage.route_files


def test_a_flow_fails_on_a_server_error_too(stage):
    flow = {"maestro": [{"tapOn": "New todo"}, {"inputText": "Milk"}, {"tapOn": "Add"}, {"assertVisible": "Milk"}]}
    assert stage.steps(flow).run(ServedTodos()).passed
    assert "POST /api/todos was answered 500" in stage.run(ServedTodos(statuses=[500])).problem


def test_a_step_waits_for_its_write(stage):
    recorded(stage)
    app = ServedTodos("Eggs", delay=0.8)
    assert stage.run(app, routes="frozen").passed and app.stored == [{"title": "Milk"}]


def test_a_moved_write_is_healed_with_no_model(stage):
    recorded(stage)
    run = stage.run(ServedTodos("Eggs", path="/v2/items"), model := believer())
    assert run.passed and run.step.method == "healed" and not model.requests
    assert stage.proposals[0]["actions"][1]["writes"][0]["request"] == 'POST "/v2/items"'


def test_a_heal_must_cause_the_recorded_write(stage):
    def renamed(**more):
        app = ServedTodos("Eggs")
        return broken(app, view=lambda: ServedTodos.view(app).replace(">Add<", ">Create<"), **more)

    recorded(stage)
    moves = [type_into("New todo", "Milk"), click('"Create"'), achieved('text "Milk"')]
    assert stage.run(renamed(), ScriptedModel(moves)).step.method == "healed"
    assert "did not send POST /api/todos" in stage.run(renamed(send=nothing), ScriptedModel(moves)).problem


def doubling():
    app = ServedTodos("Eggs")
    return broken(app, add=lambda: [ServedTodos.add(app), app.items.append(app.items[-1])])


@BOTH
def test_data_that_comes_back_twice_fails(stage, step):
    recorded(stage, step)
    assert 'added "Milk" more than once' in stage.run(doubling(), believer()).problem


def test_a_row_that_is_like_one_from_an_earlier_run_passes(stage):
    recorded(stage)
    assert stage.run(ServedTodos("Eggs", "Milk"), routes="frozen").passed


def test_rows_that_were_alike_in_the_recording_too_pass(stage):
    assert not record(stage, ADD_MILK, doubling(), adding()).step.warnings
    assert stage.run(doubling(), routes="frozen").passed


@pytest.mark.parametrize(("then", "now", "code"), [(b"Milk", b"", 1), (b"Milk", b"Eggs", 0), (b"", b"", 0)])
def test_a_download_may_not_become_empty(stage, then, now, code):
    record(stage, ADD_MILK, ServedTodos(also=[Download("a.csv", then)]), adding())
    assert stage.run(ServedTodos(also=[Download("a.csv", now)]), believer()).code == code


def test_analytics_that_follow_every_input_are_no_writes_of_the_route(stage):
    def perform(action):
        app.happened.append(HttpRequest(method="POST", url="http://toy.test/track", body="{}", status=204))
        ServedTodos.perform(app, action)

    app = ServedTodos("Eggs")
    record(stage, ADD_MILK, broken(app, perform=perform), adding())
    assert stage.run(ServedTodos("Eggs"), routes="frozen").passed


def test_an_exception_that_the_recording_saw_is_only_a_warning(stage):
    def throwing():
        return ServedTodos("Eggs", also=[PageError("Error: no ads")])

    record(stage, ADD_MILK, throwing(), adding())
    run = stage.run(throwing(), routes="frozen")
    assert run.passed and run.step.warnings == ("uncaught Error: no ads",)


@pytest.mark.parametrize("where", ["step", "scenario", "settings"])
def test_tolerate_allows_it(stage, where):
    recorded(stage)
    at = {name: {"tolerate": 'POST "/api/todos"'} if name == where else {} for name in ("step", "scenario", "settings")}
    stage.project({"id": "main", "steps": [ADD_MILK | at["step"]], **at["scenario"]}, **at["settings"])
    run = stage.run(ServedTodos("Eggs", statuses=[500]), routes="frozen")
    assert run.passed and not run.step.warnings


@pytest.mark.parametrize("text", ["12 passed, 0 failed", "Unable to attend? Tell us", "Payment failed"])
def test_words_that_stand_on_the_page_fail_nothing(stage, text):
    recorded(stage)
    assert stage.run(ServedTodos("Eggs", above=f'<p :tone="red">{text}</p>'), routes="frozen").passed


@pytest.mark.parametrize(
    ("check", "holds"),
    [
        ('sent POST "/api/todos"', True),
        ('sent POST "/api/*"', True),
        ('sent DELETE "/api/todos"', False),
        ('not sent POST "/api/todos"', False),
        ('status(POST "/api/todos") == 201', True),
        ('status(POST "/api/todos") == 200', False),
        ('status(POST "/api/likes") != 500', False),
        ('body(POST "/api/todos") contains "Milk"', True),
        ('body(POST "/api/todos") contains "Eggs"', False),
        ('downloaded "todos.csv"', False),
    ],
)
def test_a_lone_expect_is_about_the_last_step_that_acted(stage, check, holds):
    run = stage.steps(ADD_MILK, {"expect": 'visible "Todos"'}, {"expect": check}).run(ServedTodos(), adding())
    assert run.code == (0 if holds else 1)


def test_an_earlier_steps_request_does_not_count(stage):
    idle = {"maestro": [{"tapOn": "Todos"}]}
    assert stage.steps(ADD_MILK, idle, {"expect": 'sent POST "/api/todos"'}).run(ServedTodos(), adding()).code == 1


def test_a_warning_on_a_passing_scenario_is_in_every_report(stage):
    recorded(stage)
    read = HttpRequest(method="GET", url="http://toy.test/api/avatar?key=k3y", status=502)
    assert stage.run(ServedTodos("Eggs", also=[read]), reports=True).passed
    for name in ("junit.xml", "results.json", "result.yml", "report.html", "arbigent.log"):
        text = (stage.results / name).read_text()
        assert "GET /api/avatar was answered 502" in text and "k3y" not in text, name
    (scenario,) = json.loads((stage.results / "results.json").read_text())["run"]["result"]["scenarios"]
    assert [one["address"] for one in scenario["attempts"][0]["steps"][0]["requests"]] == ["/api/todos", "/api/avatar"]
