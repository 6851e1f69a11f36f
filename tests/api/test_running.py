import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import arbigent
from arbigent import Goal, Interceptors, ModelOptions, Runner, UsageError, actions
from arbigent.engine.extensions import Extensions
from tests.support.scripted_model import ScriptedModel, achieved, click, type_into
from tests.support.toy_app import Todos


def methods(result):
    return [step.method for step in result.scenarios[0].attempts[-1].steps if step.method]


def test_a_project_is_solved_reported_and_then_replayed_with_no_model(runner, folder, capsys):
    first = runner().run()
    assert first and [(one.id, one.status) for one in first.scenarios] == [("ticked", "passed"), ("empty", "passed")]
    assert 'name="ticked"' in (folder / "arbigent-result/junit.xml").read_text() and capsys.readouterr().out == ""
    again = runner(model=None, routes="frozen", console=True).run("arbigent.yaml")
    assert again and (methods(first), methods(again), again.usage.calls) == (["model"] * 2, ["replayed"] * 2, 0)
    assert "ticked" in capsys.readouterr().out


def test_a_result_is_false_unless_the_run_passed(runner):
    failed, broken = runner(model=ScriptedModel([achieved()])).run(), runner(model=None).run()
    assert (bool(failed), failed.exit_code, failed.scenarios[0].problem.expected) == (False, 1, 'visible "Milk"')
    assert (bool(broken), broken.exit_code) == (False, 3) and "no API key" in broken.problem.message


@pytest.mark.parametrize(
    ("selection", "ran"),
    [
        ({"scenario_ids": "added"}, ["added"]),
        ({"scenario_ids": ["empty", "added"]}, ["added", "empty"]),
        ({"tags": "smoke"}, ["ticked"]),
        ({"exclude_tags": ("smoke",)}, ["empty"]),
    ],
)
def test_selection(runner, selection, ran):
    assert [scenario.id for scenario in runner().run(**selection).scenarios] == ran


def test_loading_writes_nothing_and_the_project_keeps_its_folder(runner, folder, monkeypatch):
    project = arbigent.load()
    assert project.scenario_ids == ("added", "ticked", "empty")
    assert [path.name for path in folder.iterdir()] == ["arbigent.yaml"]
    (folder / "elsewhere").mkdir()
    monkeypatch.chdir(folder / "elsewhere")
    assert runner().run(project)
    assert (folder / "arbigent.routes").is_dir() and (folder / "elsewhere/arbigent-result").is_dir()


def test_loading_raises_every_error_and_warns_at_the_line(folder):
    (folder / "bad.yaml").write_text("scenarios:\n  - {id: a, goal: Go, dependency: b, expect: visble}\n")
    with pytest.raises(UsageError, match=r"(?s)bad.yaml:2:.*bad.yaml:2:"):
        arbigent.load(Path("bad.yaml"))
    (folder / "odd.yaml").write_text("scenarios:\n  - id: a\n    maxStep: 3\n    goal: Open order #42\n")
    with pytest.warns(UserWarning, match="ends before") as caught:
        arbigent.load("odd.yaml")
    assert (Path(caught[0].filename), caught[0].lineno) == (folder / "odd.yaml", 4)


def test_goals_run_in_order_on_one_screen_and_keep_their_routes(runner, app, folder):
    goals = ["Add Milk", Goal("Tick Milk", expect=['visible "0 left"', 'visible "Milk"'], replay=False)]
    assert runner().run_goals(goals, name="milk", app="todo", url="http://toy.test/list")
    assert app.performed[:2] == [actions.LaunchApp("todo"), actions.OpenLink("http://toy.test/list")]
    assert (app.landed, app.attempts) == (["add", "toggle Milk"], 1)
    assert len(list(folder.glob("arbigent-cache/routes/web/milk/*"))) == 1
    assert methods(runner().run_goals(iter(goals), name="milk")) == ["replayed", "model"]


def test_a_goal_has_its_own_limits(runner, app, model):
    result = runner().run_goal(Goal("Add Milk", max_step=1), max_retry=1)
    assert (result.exit_code, app.attempts, len(model.requests)) == (1, 2, 2)


def test_a_goal_takes_variables_and_a_secret_stays_out_of_the_result(runner, app):
    model = ScriptedModel([type_into("New todo", "{{password}}", submit=True), achieved()])
    made = runner(model=model, variables={"password": "hunter2-Xy", "who": "Bob: #1"})
    result = made.run_goal(Goal("Add {{password}} for {{who}}", expect='visible "1 left"'))
    assert result and app.items == ["hunter2-Xy"] and "for Bob: #1" in model.texts[0]
    assert "hunter2" not in repr(result) + repr(made)


def test_options_reach_the_run(runner, folder):
    asked = []

    def open_driver(request):
        asked.append((request.device, request.options.headed))
        both_opened.wait(60)
        return Todos()

    both_opened = threading.Barrier(2)
    made = runner(driver=open_driver, workers=2, devices=["a", "b"], headed=True, results_dir="out", routes_dir="kept")
    assert made.run() and sorted(asked) == [("a", True), ("b", True)]
    assert (folder / "out/report.html").exists() and (folder / "kept/web").is_dir()
    lazy = runner(model=ScriptedModel([achieved()]), fail_fast=True)
    assert [scenario.status for scenario in lazy.run().scenarios] == ["failed", "skipped"]


def test_a_provider_is_chosen_and_held_to_its_budget_by_the_model_options(runner, provider):
    options = ModelOptions(model_name="house-model", max_tokens=2000)
    result = runner(model=None, model_options=options).run()
    assert (result.exit_code, [asked.body["model"] for asked in provider.requests]) == (3, ["house-model"] * 2)


def test_one_runner_serves_runs_that_overlap_on_other_threads(runner):
    shared = runner(driver=lambda _: Todos(), routes="off")
    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(lambda name: replace(shared, results_dir=name).run(), "ab"))


def test_ctrl_c_is_raised_again_once_clean_up_has_run_and_reports_are_written(runner, folder):
    def interrupt(turn, proceed):
        raise KeyboardInterrupt

    cleaned = []
    with pytest.raises(KeyboardInterrupt):
        runner(interceptors=Interceptors(step=[interrupt]), clean_up=[lambda name, _: cleaned.append(name)]).run()
    assert cleaned == ["ticked"] and "interrupted" in (folder / "arbigent-result/results.json").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"os": "Windows"}, "os must be one of android, ios, web"),
        ({"routes": "freeze"}, "routes must be one of"),
        ({"maestro_engine": "own"}, "maestro_engine must be one of"),
        ({"workers": 0}, "workers"),
        ({"scenario_timeout_s": "5m"}, "scenario_timeout_s"),
        ({"variables": {"count": 3}}, "variables"),
        ({"devices": [5554]}, "devices"),
        ({"model": "gpt-4.1"}, "model_options"),
        ({"model": ScriptedModel}, "an object with the method ask"),
        ({"model_options": {"provider": "gemini"}}, "arbigent.ModelOptions"),
        ({"model_options": ModelOptions(max_tokens=0)}, "max_tokens"),
        ({"driver": Todos()}, "a function that returns a Driver"),
        ({"set_up": print}, "set_up must be a list of functions"),
        ({"interceptors": [print]}, "arbigent.Interceptors"),
        ({"interceptors": Interceptors(action=print)}, "interceptors.action must be a list"),
    ],
)
def test_a_wrong_option_is_refused_at_once(options, message):
    with pytest.raises(UsageError, match=message):
        Runner(**options)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (lambda runner: runner.run("missing.yaml"), "missing.yaml"),
        (lambda runner: runner.run(scenario_ids="tiked"), 'did you mean "ticked"'),
        (lambda runner: runner.run(scenario_ids=[]), "scenario_ids is empty"),
        (lambda runner: runner.run(tags=()), "tags is empty"),
        (lambda runner: runner.run_goals([]), "there are no goals"),
        (lambda runner: runner.run_goals("Add Milk"), "goals must be a list"),
        (lambda runner: runner.run_goal(" "), "the goal is empty"),
        (lambda runner: runner.run_goal(None), "a goal is wrong"),
        (lambda runner: runner.run_goal("Go", url=Path("page.html")), "url is wrong"),
        (lambda runner: runner.run_goal("Add {{what}}"), 'the variable "what" has no value'),
        (lambda runner: runner.run_goal(Goal("Go", expect="visble 1")), "in: visble 1"),
        (lambda runner: runner.run_goal(Goal("Go", expect="")), "in: "),
        (lambda runner: runner.run_goal(Goal("Go", max_step=0)), "maxStep"),
        (lambda runner: replace(runner, driver="kisok").run(), 'no driver named "kisok"'),
        (lambda runner: replace(runner, model=None, model_options=ModelOptions(provider="x")).run(), "no provider"),
    ],
)
def test_a_wrong_run_is_refused_before_a_device_or_a_report(runner, app, folder, start, message):
    with pytest.raises(UsageError, match=message):
        start(runner())
    assert app.attempts == 0 and not (folder / "arbigent-result").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"os": "ios"}, "drives web, and this run is for ios"),
        ({"driver": lambda _: None}, "must be an arbigent.Driver"),
    ],
)
def test_a_driver_that_does_not_fit_is_named(runner, options, message):
    result = runner(**options).run()
    assert result.exit_code == 3 and message in result.scenarios[0].problem.message


@pytest.mark.slow
def test_a_goal_is_solved_and_replayed_in_a_real_browser(folder, monkeypatch):
    monkeypatch.setattr("arbigent.api.runner.Extensions", Extensions)
    (folder / "site").mkdir()
    (folder / "site/index.html").write_text("""<button onclick="out.textContent = 'Rung'">Ring</button><p id=out>""")
    scenarios = [{"id": "first", "goal": "Ring", "expect": 'visible "Rung"'}]
    settings = {"os": "web", "web": {"server": {"directory": "site"}}}
    scenarios.append({"id": "second", "dependency": "first", "steps": [{"expect": 'visible "Rung"'}]})
    (folder / "bell.yaml").write_text(json.dumps({"settings": settings, "scenarios": scenarios}))
    model, seen = ScriptedModel([click("Ring"), achieved()]), []
    runner = Runner(model=model, console=False, clean_up=[lambda _, driver: seen.append(driver.read().url)])
    result = runner.run("bell.yaml", scenario_ids=["first", "second"])
    assert result and len(model.requests) == 2 and [url.startswith("http://127.0.0.1:") for url in seen] == [True] * 3
