"""A new route is replayed once before it is saved."""

import subprocess
import sys

import pytest

from tests.replay.apps import ADD_MILK, RENAME, Profile, adding, believer, broken, record, renaming
from tests.support.scripted_model import ScriptedModel, achieved, click
from tests.support.toy_app import Todos, ToyApp


def test_it_is_replayed_once_with_no_model_and_is_no_attempt_of_the_report(stage):
    run = record(stage, ADD_MILK, app := Todos(), model := adding())
    assert app.landed == ["add", "add"] and len(model.requests) == 3
    assert len(run.scenario.attempts) == 1 and not run.step.warnings


def test_it_can_be_skipped(stage):
    assert stage.steps(ADD_MILK).run(app := Todos(), adding(), verify_routes=False).passed
    assert app.landed == ["add"] and stage.route_files


def test_a_route_that_does_not_replay_is_saved_and_the_action_is_named(stage):
    app = Profile()
    once = broken(app, start=lambda: Profile.start(app) if app.attempts == 1 else app.show("<p>Gone</p>"))
    (warning,) = record(stage, RENAME, once, renaming()).step.warnings
    assert "did not replay" in warning and 'button "Edit"' in warning


def ordering(number, total=1200):
    app = ToyApp()
    return broken(
        app,
        start=lambda: app.show('<button do="buy">Buy</button>'),
        buy=lambda: app.show(f"<p>Order {number(app)}</p><p>Total {total}</p>"),
    )


def test_only_what_differed_between_the_two_may_vary(stage):
    model = ScriptedModel([click("Buy"), achieved("Order", "Total")])
    record(stage, {"goal": "Buy it"}, ordering(lambda app: 48210 + app.attempts), model)
    assert stage.run(ordering(lambda _: 77777), routes="frozen").passed
    assert stage.run(ordering(lambda _: 77777, total=9900), believer()).code == 1


@pytest.mark.parametrize(("beside", "target"), [("", r"link /^\d+ Pages$/"), ("<a href>1 Pages</a>", 'link "7 Pages"')])
def test_a_target_may_have_a_counter_that_the_second_run_saw_move(stage, beside, target):
    app = ToyApp()
    broken(
        app,
        start=lambda: app.show(f'<a href do="pages">{6 + app.attempts} Pages</a>{beside}'),
        pages=lambda: app.show("<h1>Explorer</h1>"),
    )
    run = record(stage, {"goal": "Open the pages"}, app, ScriptedModel([click("7 Pages"), achieved("Explorer")]))
    assert (stage.route["actions"][0]["target"], bool(run.step.warnings)) == (target, bool(beside))


def test_a_proof_leaves_out_rows_that_other_runs_left(stage):
    model = ScriptedModel([click('"Delete" by="Milk"'), achieved('text "calc-u81155eb30"')])
    record(stage, {"goal": "Delete Milk"}, Todos("calc-u81155eb30", "Eggs", "Milk"), model)
    assert stage.route["proof"] == ['not visible "Milk"']


def test_replay_does_not_load_the_agent():
    script = (
        "import sys, arbigent.replay.goal; sys.exit(any(name.startswith('arbigent.agent') for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=60, check=False).returncode == 0


def test_a_position_in_a_rows_control_is_no_counter(stage):
    def start():
        names = ["Alpha", "Bravo"] if app.attempts == 1 else ["Bravo", "Alpha"]
        rows = (f'<li><button do="pick {at}">Slot {at}</button><p>{name}</p></li>' for at, name in enumerate(names, 1))
        app.show(f"<ul>{''.join(rows)}</ul>")

    app = ToyApp()
    broken(app, start=start, pick=lambda _: app.show("<h1>Booked</h1>"))
    record(stage, {"goal": "Book the earliest"}, app, ScriptedModel([click("Slot 1"), achieved("Booked")]))
    assert app.landed == ["pick 1", "pick 1"]
