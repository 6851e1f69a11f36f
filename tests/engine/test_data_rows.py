from arbigent.engine.loading import compile_afresh
from arbigent.engine.options import RunOptions
from arbigent.engine.proposals import accept, find_proposals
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


def test_a_heal_in_one_row_serves_all_and_is_accepted_with_a_row(stage):
    class Reworded(Todos):
        def view(self):
            return super().view().replace(">Add<", ">Create<")

    def adding(button):
        return ScriptedModel([type_into("New todo", "Milk"), click(f'button "{button}"'), achieved()])

    stage.project({"id": "add", "each": [{"item": "Milk"}, {"item": "Jam"}], "steps": [ADD]}).run(
        Todos(), adding("Add")
    )
    assert stage.run(Reworded(), adding("Create"), reports=True).passed
    project, options = compile_afresh(stage.file), RunOptions(results_folder=stage.results)
    trials = accept(project, find_proposals(project, options), options, extensions=stage.extensions(Reworded()))
    assert [trial.objection for trial in trials] == [""]
    assert stage.run(Reworded(), routes="frozen").passed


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
