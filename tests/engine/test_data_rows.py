from tests.support.scripted_model import ScriptedModel, achieved, click, type_into
from tests.support.toy_app import Todos

ADD = {"goal": "Add {{item}}", "expect": 'visible "{{item}}" in listitem'}


def test_rows_have_a_result_each_and_one_route(stage):
    stage.project(
        {"id": "add", "each": [{"item": "Milk"}, {"item": "Tea {{unique}}"}, {"item": "Jam"}], "steps": [ADD]}
    )
    run = stage.run(
        Todos(), ScriptedModel([type_into("New todo", "Milk"), click('button "Add"'), achieved()]), reports=True
    )
    assert [(one.id, one.status, one.attempts[0].steps[0].method) for one in run.result.scenarios] == [
        ("add[Milk]", "passed", "model"),
        ("add[Tea {{unique}}]", "passed", "replayed"),
        ("add[Jam]", "passed", "replayed"),
    ]
    assert (len(stage.route_files), (stage.results / "junit.xml").read_text().count("<testcase")) == (1, 3)
    assert (stage.run(app := Todos(), ids=["add[Jam]"], routes="frozen").passed, app.items) == (True, ["Jam"])


def test_one_row_fails_alone_and_its_secret_is_in_no_report(stage):
    rows = [{"password": "pw-of-ada", "user": "Ada"}, {"password": "pw-of-grace", "user": "Grace"}]
    stage.project({"id": "in", "each": rows, "expect": ['visible "{{user}}"', 'visible "{{password}}"']})
    run = stage.run(Todos("Ada", "pw-of-ada"), reports=True)
    assert [(one.id, one.status) for one in run.result.scenarios] == [("in[Ada]", "passed"), ("in[Grace]", "failed")]
    assert not any(b"pw-of-" in file.read_bytes() for file in stage.results.rglob("*") if file.is_file())


def test_a_row_whose_steps_are_all_skipped_is_not_passed(stage):
    step = {"expect": 'visible "Todos"', "when": '"{{item}}" == "Milk"'}
    first = {"id": "first", "expect": 'visible "Todos"'}
    run = stage.project(first, {"id": "a", "dependency": "first", "each": [{"item": "Tea"}], "steps": [step]}).run(
        Todos()
    )
    assert run.scenario.status == "skipped"
