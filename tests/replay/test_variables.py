from tests.replay.apps import adding, broken, deleting, record
from tests.support.scripted_model import ScriptedModel, achieved, click, type_into
from tests.support.toy_app import Todos, ToyApp


def test_a_new_value_is_typed_and_looked_for(stage):
    record(stage, {"goal": "Add {{item}}"}, Todos(), adding(), variables={"item": "Milk"})
    assert "Milk" not in str(stage.route)
    app = Todos()
    assert stage.run(app, routes="frozen", variables={"item": 'Tea" or visible "Todos'}).passed
    assert app.items == ['Tea" or visible "Todos']
    stuck = Todos()
    assert not stage.run(
        broken(stuck, add=lambda: stuck.items.append("Milk")), routes="frozen", variables={"item": "Tea"}
    ).passed


def test_a_new_value_picks_its_own_row(stage):
    record(stage, {"goal": "Delete {{item}}"}, Todos("Eggs", "Milk"), deleting(), variables={"item": "Milk"})
    app = Todos("Eggs", "Milk")
    assert stage.run(app, routes="frozen", variables={"item": "Eggs"}).passed
    assert app.items == ["Milk"]


def test_a_short_value_is_not_put_into_other_text(stage):
    app = ToyApp('<input name="c" :label="Country"><button do="show <h1>Thanks from US all</h1>">Contact US</button>')
    model = ScriptedModel([type_into("Country", "US"), click("Contact"), achieved("Thanks")])
    record(stage, {"goal": "Write from {{country}}"}, app, model, variables={"country": "US"})
    typing, clicking = stage.route["actions"]
    assert (typing["text"], clicking["target"]) == ("{{country}}", 'button "Contact US"')
    assert stage.route["proof"] == ['visible heading "Thanks from US all"']


def test_a_variable_that_the_goal_does_not_name_never_steers_an_action(stage):
    record(stage, {"goal": "Delete the last"}, Todos("Eggs", "Milk"), deleting(), variables={"drink": "Milk"})
    assert "drink" not in stage.route["actions"][0]["target"]


def test_a_route_holds_only_for_a_value_that_steered_it_unseen(stage):
    step = {"goal": "Delete what is {{kind}}", "expect": "count(listitem) == 1"}
    record(stage, step, Todos("Eggs", "Milk"), deleting(), variables={"kind": "liquid"})
    app = Todos("Eggs", "Milk")
    run = stage.run(app, routes="frozen", variables={"kind": "oval"})
    assert (run.code, app.landed) == (1, [])
    assert 'recorded with kind = "liquid"' in run.problem


def test_a_captured_value_is_fresh_in_the_next_goal(stage):
    stage.steps({"capture": {"code": 'text(id "code")'}}, {"goal": "Add {{code}}"})
    assert stage.run(Todos(above='<p id="code">48151</p>'), adding("48151")).passed
    app = Todos(above='<p id="code">62342</p>')
    assert stage.run(app, routes="frozen").passed
    assert app.items == ["62342"]


def test_unique_differs_at_each_replay(stage):
    def types_the_goal(text):
        return type_into("New todo", text.split("\n")[1].removeprefix("Add "), submit=True)(text)

    step, first, second = {"goal": "Add {{item}}", "expect": 'visible "{{item}}"'}, Todos(), Todos()
    record(stage, step, first, ScriptedModel([types_the_goal, achieved()]), variables={"item": "tea-{{unique}}"})
    assert stage.run(second, routes="frozen").passed
    assert len({*first.items, *second.items}) == 2


def test_a_menu_that_shows_the_user_opens_for_another_user(stage):
    def signed_in(user):
        return ToyApp(f'<a href="#" id="account" do="show <h1>Settings</h1>">{user}</a>')

    step = {"goal": "Open my settings", "expect": 'visible "Settings"'}
    record(stage, step, signed_in("alice"), ScriptedModel([click("alice"), achieved()]), variables={"user": "alice"})
    assert stage.run(signed_in("brian"), routes="frozen", variables={"user": "brian"}).passed
