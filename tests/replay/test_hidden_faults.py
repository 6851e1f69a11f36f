"""Faults that something else might stand in for, or that a judge might talk away."""

import pytest

from arbigent.core.evidence import PageError
from tests.replay.apps import ADD_FLOW, ADD_MILK, DELETE_MILK, adding, believer, broken, deleting, record
from tests.support.scripted_model import ScriptedModel, achieved, click, gives_up, says, type_into
from tests.support.served_app import HookedTodos, saying
from tests.support.toy_app import Todos, ToyApp


def test_polling_by_get_does_not_hide_a_write_to_the_same_path(stage):
    def poll(app):
        app.later(0, lambda: app.request("GET", "/api/todos", prompted=False))

    def delete(app):
        app.request("POST", "/api/todos", '{"delete": 7}')

    record(stage, DELETE_MILK, HookedTodos("Eggs", "Milk", on_start=poll, on_remove=delete), deleting())
    assert stage.run(HookedTodos("Eggs", "Milk", on_start=poll), believer()).code == 1


def test_a_tolerated_request_does_not_stand_in_for_a_lost_write(stage):
    def telemetry(app):
        app.save("/api/telemetry")

    both = HookedTodos(on_add=lambda app: (app.save(), telemetry(app)))
    record(stage, ADD_MILK, both, adding(), tolerate='POST "/api/telemetry"')
    assert stage.run(HookedTodos(on_add=telemetry), routes="frozen").code == 1


def test_a_request_from_before_the_action_does_not_stand_in_for_its_write(stage):
    def load(app):
        def first_read():
            del app.read
            app.request("POST", "/rpc", '{"call": "list"}')
            return app.read()

        app.read = first_read

    def delete(app):
        app.request("POST", "/rpc", '{"call": "delete", "id": 7}')

    record(stage, DELETE_MILK, HookedTodos("Eggs", "Milk", on_start=load, on_remove=delete), deleting())
    assert stage.route["actions"][0]["writes"]
    assert stage.run(HookedTodos("Eggs", "Milk", on_start=load), routes="frozen").code == 1


@pytest.mark.parametrize("statuses", [[204], [204, 403, 403]], ids=["not sent", "refused"])
def test_each_write_of_a_batch_counts(stage, statuses):
    def batch(*answers):
        def delete(app):
            for number, status in enumerate(answers, 1):
                app.request("DELETE", f"/api/todos/{number}", status=status)

        return HookedTodos("Eggs", "Milk", on_remove=delete)

    record(stage, DELETE_MILK, batch(204, 204, 204), deleting())
    assert stage.run(batch(*statuses), routes="frozen").code == 1


def test_a_first_recording_fails_on_a_500_from_a_backend_on_another_site(stage):
    app = HookedTodos(on_add=lambda app: app.save("https://backend.example/rest/todos", status=500, own_site=False))
    assert stage.steps(ADD_MILK).run(app, adding()).code == 1


@pytest.mark.parametrize("step", [ADD_FLOW, ADD_MILK], ids=["flow", "goal"])
def test_a_write_that_the_app_gives_up_on_fails(stage, step):
    timed_out = {"aborted": True, "cancelled": True, "failure": "net::ERR_ABORTED"}
    run = stage.steps(step).run(HookedTodos(on_add=lambda app: app.save(delay=0.5, end=timed_out)), adding())
    assert run.code == 1


def test_a_value_typed_in_the_step_before_must_be_carried(stage):
    model = ScriptedModel(
        {"Type": [type_into("New todo", "Milk"), achieved()], "Submit": [click('"Add"'), achieved('text "Milk"')]}
    )
    typed = {"goal": "Type Milk", "expect": 'text(textbox) == "Milk"'}
    assert stage.steps(typed, {"goal": "Submit it", "expect": 'visible "Milk"'}).run(HookedTodos(), model).passed
    emptied = HookedTodos(on_add=lambda app: app.request("POST", "/api/todos", '{"title": ""}'))
    assert stage.run(emptied, routes="frozen").code == 1


def test_an_error_in_a_list_of_messages_is_a_message(stage):
    record(stage, ADD_MILK, HookedTodos(), adding())
    error = '<ul class="errorlist"><li>Error: your change could not be saved</li></ul>'
    assert stage.run(HookedTodos(on_add=saying(error)), routes="frozen").code == 1


def test_a_message_whose_numbers_changed_is_not_the_recorded_one(stage):
    record(stage, ADD_MILK, HookedTodos(on_add=saying('<p role="status">1 saved, 0 failed</p>')), adding())
    assert stage.run(HookedTodos(on_add=saying('<p role="status">0 saved, 1 failed</p>')), routes="frozen").code == 1


def renamed(app):
    return broken(app, view=lambda: HookedTodos.view(app).replace(">Add<", ">Create<"))


def test_a_judge_that_agrees_with_everything_clears_no_error_in_a_heal(stage):
    record(stage, ADD_MILK, HookedTodos(), adding())
    error = saying('<p role="alert">Error: your change could not be saved</p>')
    assert stage.run(HookedTodos(on_add=error), believer()).code == 1
    model = ScriptedModel([type_into("New todo", "Milk"), click('"Create"'), achieved('text "Milk"')], says("yes"))
    assert stage.run(renamed(HookedTodos(on_add=error)), model).code == 1


def test_an_unseen_message_in_a_heal_is_put_to_the_judge(stage):
    record(stage, ADD_MILK, HookedTodos(), adding())
    model = ScriptedModel([type_into("New todo", "Milk"), click('"Create"'), achieved('text "Milk"')])
    run = stage.run(renamed(HookedTodos(on_add=saying("<p>Speichern fehlgeschlagen</p>"))), model)
    assert run.passed and "Speichern fehlgeschlagen" in model.texts[-1].partition("</statements>")[0]


def test_a_delete_of_something_else_is_no_moved_write(stage):
    def deleting_at(path):
        return HookedTodos("Eggs", "Milk", on_remove=lambda app: app.request("DELETE", path))

    record(stage, DELETE_MILK, deleting_at("/api/todos/7"), deleting())
    assert stage.run(deleting_at("/api/todos"), believer()).code == 1


def test_an_exception_with_another_status_is_a_new_one(stage):
    def thrown(status):
        return lambda app: app.happened.append(PageError(f"AxiosError: Request failed with status code {status}"))

    record(stage, ADD_MILK, HookedTodos(on_start=lambda app: app.later(0, lambda: thrown(401)(app))), adding())
    assert stage.run(HookedTodos(on_add=lambda app: (app.save(), thrown(500)(app))), routes="frozen").code == 1


def without_max_retry(stage):
    stage.file.write_text(stage.file.read_text().replace("  maxRetry: 0\n", ""))


@pytest.mark.parametrize("status", [200, 402])
def test_a_refusal_at_a_first_recording_is_not_retried_until_it_passes(stage, status):
    def add(app):
        works = app.attempts >= 4
        app.save(status=200 if works else status)
        app.items += [app.fields.pop("title")] * works
        app.below = "" if works else '<p role="alert">Payment failed</p>'

    def honest(text):
        return (gives_up("the app says that the payment failed") if "Payment failed" in text else achieved("Milk"))(
            text
        )

    app = HookedTodos()
    without_max_retry(stage.steps(ADD_MILK))
    model = ScriptedModel([type_into("New todo", "Milk"), click('"Add"'), honest])
    run = stage.run(broken(app, add=lambda: add(app)), model)
    assert run.code == 1, run


def test_a_judge_that_agrees_with_everything_clears_no_error_at_a_first_recording(stage):
    run = stage.steps(ADD_MILK).run(
        HookedTodos(on_add=saying('<p role="alert">Error: could not be saved</p>')),
        ScriptedModel(adding().goals, says("yes")),
    )
    assert run.code == 1, run


def test_a_replay_on_its_own_leftovers_does_not_wait_out_the_timeout(stage):
    database, app = [], Todos()
    broken(app, start=lambda: (Todos.start(app), setattr(app, "items", database)))
    record(stage, ADD_MILK, app, adding(), timeoutMs=10000)
    times = []
    broken(app, start=lambda: (Todos.start(app), setattr(app, "items", database), times.append(app.clock.now())))
    assert stage.run(app, routes="frozen").passed
    assert app.clock.now() - times[0] < 5


@pytest.mark.parametrize(
    ("then", "now", "code"),
    [
        ("", "<p>Payment failed</p>", 1),
        ("", '<p :tone="red">Wir haben kein Geld erhalten</p>', 1),
        ("", "<p>Unable to attend? Tell us</p><p>12 passed, 0 failed</p>", 0),
        ("<p>Error: a page about errors</p>", "<p>Error: a page about errors</p>", 0),
    ],
)
def test_a_new_error_on_the_page_that_an_action_leads_to_counts(stage, then, now, code):
    def shop(beside):
        def order():
            app.url = "http://toy.test/receipt"
            app.show(f"<h1>Order placed</h1>{beside}")

        app = ToyApp()
        return broken(app, start=lambda: app.show('<button do="order">Order</button>'), order=order)

    step = {"goal": "Order it", "expect": 'visible "Order placed"'}
    record(stage, step, shop(then), ScriptedModel([click("Order"), achieved()]))
    assert stage.run(shop(now), routes="frozen").code == code


@pytest.mark.parametrize(("body", "code"), [('{"clicked": "Add"}', 0), ('{"notify": true}', 1)])
def test_of_two_writes_only_a_report_of_the_click_may_go(stage, body, code):
    record(stage, ADD_MILK, HookedTodos(on_add=lambda app: (app.save(), app.request("POST", "/more", body))), adding())
    assert stage.run(HookedTodos(), routes="frozen").code == code
