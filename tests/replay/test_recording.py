import pytest

from tests.replay.apps import ADD_MILK, RENAME, Profile, adding, broken, nothing, record, record_add, renaming, targets
from tests.support.scripted_model import ScriptedModel, achieved, call, choose, click, type_into
from tests.support.toy_app import Todos, ToyApp


def test_a_route_reads_as_a_person_would_say_it(stage):
    model = ScriptedModel([type_into("New todo", "Milk", submit=True), click('by="Milk"'), achieved(" checked by")])
    record(stage, {"goal": "Add Milk and tick it"}, Todos("Eggs"), model)
    assert stage.route_files[0].read_text() == (
        "goal: Add Milk and tick it\n"
        "actions:\n"
        "- do: input_text\n"
        '  target: textbox "New todo"\n'
        "  text: Milk\n"
        "  submit: true\n"
        "  effects:\n"
        '  - visible "Milk"\n'
        "- do: click\n"
        '  target: checkbox in listitem containing "Milk"\n'
        "  effects:\n"
        '  - visible checkbox checked in listitem containing "Milk"\n'
        "proof:\n"
        '- visible checkbox checked in listitem containing "Milk"\n'
        "formatVersion: 2\n"
    )


def test_a_control_stays_tied_to_its_row_when_it_was_the_only_one(stage):
    step = {"goal": "Empty the list", "expect": "count(listitem) == 0"}
    record(stage, step, Todos("Milk"), ScriptedModel([click("Delete"), achieved()]))
    assert targets(stage.route) == ['button "Delete" in listitem containing "Milk"']


def test_a_button_is_not_tied_to_a_field_that_the_goal_mentions(stage):
    app = ToyApp('<form><label>Password<input name="p" :label="Password"></label><button do="go">Go</button></form>')
    model = ScriptedModel([click('"Go"'), achieved("Welcome")])
    record(stage, {"goal": "Go on with no password"}, broken(app, go=lambda: app.show("<p>Welcome</p>")), model)
    assert targets(stage.route) == ['button "Go"']


def test_probing_dead_ends_and_refused_actions_stay_out(stage):
    class Helpful(Profile):
        def start(self):
            super().start()
            self.html += '<a href="#" do="help">Help</a><button do="idle">Idle</button>'

        def help(self):
            self.show('<h1>Manual</h1><button do="start">Back</button>')

    wandering = [call("click", element=None), click("Idle"), click("Help"), click("Back"), call("wait"), call("scroll")]
    model = renaming()
    model.goals[""][:0] = wandering
    model.goals[""].insert(len(wandering) + 1, click("Name"))
    record(stage, RENAME | {"maxStep": 20}, broken(Helpful(), idle=nothing), model)
    assert targets(stage.route) == ['button "Edit"', 'textbox "Name"', 'button "Save"']


def record_seeing(stage, *texts):
    """Each attempt, and so the replay that verifies the route, ends on the next of the texts."""

    class Changing(Profile):
        def start(self):
            self.result = f"<p>{texts[min(self.attempts, len(texts)) - 1]}</p>"
            super().start()

    model = renaming()
    model.goals[""][-1] = achieved(texts[0])
    return record(stage, {"goal": "Change my name to Ada"}, Changing(), model)


@pytest.mark.parametrize(
    ("seen", "later"),
    [
        (["Saved at 09:41"], "Saved at 17:02"),
        (["Saved on 3 March 2026"], "Saved on 24 December 2026"),
        (["Saved just now"], "Saved 2 minutes ago"),
        (["Order #1041 saved", "Order #1042 saved"], "Order #1187 saved"),
        (["Saved as KK-683295", "Saved as KK-9f2a11"], "Saved as KK-100734"),
        (["Saved 1 name", "Saved 2 names"], "Saved 30 names"),
    ],
)
def test_times_may_differ_and_so_may_a_number_that_differed_between_two_observations(stage, seen, later):
    assert record_seeing(stage, *seen).step.warnings == ()
    assert stage.run(Profile(result=f"<p>{later}</p>"), routes="frozen").passed
    assert not stage.run(Profile(result="<p>Nothing to save</p>"), routes="frozen").passed


@pytest.mark.parametrize(
    ("seen", "later"),
    [
        (["Total: 1200 USD"], "Total: 9900 USD"),
        (["Order 1041 costs 1200", "Order 1042 costs 1200"], "Order 1043 costs 9900"),
    ],
)
def test_a_number_that_was_the_same_both_times_stays_exact(stage, seen, later):
    record_seeing(stage, *seen)
    run = stage.run(Profile(result=f"<p>{later}</p>"), routes="frozen")
    assert (run.code, run.step.problem.message) == (1, "the route's actions were done, but its proof does not hold")


def test_words_that_differ_between_two_observations_are_never_taken_to_vary(stage):
    (warning,) = record_seeing(stage, "Name saved", "Name lost").step.warnings
    assert warning.startswith("its new route did not replay, and will fail next time")
    assert stage.route["proof"] == ['visible paragraph "Name saved"']


def test_a_counter_may_start_from_another_number(stage):
    class Cart(ToyApp):
        def __init__(self, count):
            super().__init__()
            self.count = count

        def view(self):
            counter = f'<nav id="account"><p>Hello</p><p id="count">{self.count}</p></nav>'
            return f'{counter}<button do="add">Add</button><button do="open">Cart ({self.count})</button>{self.html}'

        def add(self):
            self.count += 1

        def open(self):
            self.show("<h1>Your cart</h1>")

    step = {"goal": "Add one and open the cart", "expect": 'visible "Your cart"'}
    record(stage, step, Cart(0), ScriptedModel([click("Add"), click("Cart"), achieved()]))
    assert stage.route["actions"][0]["effects"][0].startswith('text(id "count") != "0"')
    run = stage.run(Cart(7), routes="frozen")
    assert (run.passed, run.step.notes) == (True, ())
    assert "did nothing" in stage.run(broken(Cart(7), add=nothing), routes="frozen").problem


def test_an_edited_goal_misses_its_route_and_a_moved_one_does_not(stage):
    record_add(stage)
    moved = stage.steps({"expect": 'visible "Todos"'}, ADD_MILK | {"name": "Shopping", "maxStep": 3})
    assert moved.run(Todos(), routes="frozen").passed
    edited = stage.steps(ADD_MILK | {"goal": "Add Milk twice"}).run(Todos(), routes="frozen")
    assert (edited.code, edited.step.problem.message[:22]) == (1, "this goal has no route")


def test_another_model_replays_the_same_route(stage):
    record_add(stage)
    other = adding()
    run = stage.steps(ADD_MILK, aiOptions={"temperature": 0.9}).run(Todos(), other)
    assert (run.step.method, other.requests) == ("replayed", [])


def test_a_goal_that_is_used_twice_gets_two_routes(stage):
    class Wizard(ToyApp):
        def start(self):
            self.show('<h1>One</h1><button do="second">Next</button>')

        def second(self):
            self.show('<h1>Two</h1><button do="show <h1>Three</h1>">Finish</button>')

    stage.steps({"goal": "Go on"}, {"goal": "Go on"})
    assert stage.run(Wizard(), ScriptedModel([click("button"), achieved("heading")])).passed
    assert len(stage.route_files) == 2
    assert stage.run(Wizard(), routes="frozen").passed


def test_calls_with_other_inputs_get_other_routes(stage):
    class Plans(ToyApp):
        def start(self):
            self.show('<select name="plan" :label="Plan"></select><button do="go">Go</button>')

        def go(self):
            self.show("<h1>Dashboard</h1>" if self.fields["plan"] == "Free" else "<h1>Payment</h1>")

    stage.project(*({"id": plan, "steps": [{"uses": "join", "with": {"plan": plan}}]} for plan in ("Free", "Team")))
    reusable = "reusableScenarios:\n- {id: join, inputs: {plan: {required: true}}, goal: 'Join on {{inputs.plan}}'}\n"
    stage.file.write_text(stage.file.read_text() + reusable)
    moves = {plan: [choose("Plan", plan), click("Go"), achieved("heading")] for plan in ("Free", "Team")}
    assert stage.run(Plans(), ScriptedModel(moves)).passed
    assert len({file.name for file in stage.route_files}) == 2
    assert stage.run(Plans(), routes="frozen").passed


def test_text_that_was_copied_off_the_screen_gets_no_route(stage):
    run = stage.steps({"goal": "Note down the code"}).run(Todos(above="<p>Your code is 48151</p>"), adding("48151"))
    assert (run.passed, stage.route_files) == (True, [])
    assert 'read it with "capture"' in run.step.notes[0]


@pytest.mark.parametrize(
    ("html", "proof"),
    [('<div :clickable="true">Report</div>', '"Report"'), ("<button>Report</button>", 'button "Report"')],
)
def test_a_proof_keeps_a_role_only_if_the_page_declares_it(stage, html, proof):
    app = ToyApp()
    broken(app, start=lambda: app.show('<button do="make">New</button>'), make=lambda: app.show(html))
    record(stage, {"goal": "Make a file"}, app, ScriptedModel([click("New"), achieved("Report")]))
    assert stage.route["proof"] == [f"visible {proof}"]
