import pytest

from arbigent.core import actions
from arbigent.core.errors import UsageError
from tests.maestro.builtin.phone import Phone, row
from tests.support.toy_app import Todos, ToyApp


def types(text):
    return {"maestro": [{"tapOn": "New todo"}, {"inputText": text}, {"tapOn": "Add"}]}


def test_when_looks_once_and_a_skipped_step_says_why(stage):
    app = Todos()
    run = stage.steps(types("Tea") | {"when": 'visible "Milk"'}, {"expect": 'visible "Todos"'}).run(app)
    assert (run.passed, [step.status for step in run.steps], app.performed) == (True, ["skipped", "passed"], [])
    assert (run.steps[0].notes, app.clock.now()) == (('Skipped, because this does not hold: visible "Milk".',), 0)


def test_a_failed_check_ends_the_steps_and_keeps_a_picture(stage):
    run = stage.steps({"expect": 'visible "Milk"', "timeoutMs": 300}, types("Milk")).run(app := Todos("Milks"))
    assert (run.code, len(run.steps), round(app.clock.now(), 1)) == (1, 1, 0.3)
    assert (run.step.problem.expected, 'nearest: text "Milks"' in run.step.problem.found) == ('visible "Milk"', True)
    assert (stage.results / run.step.attachments[0].path).is_file()


def test_a_capture_lasts_through_dependants_and_finally(stage):
    capture = {"capture": {"order": {"from": 'text(id "no")', "regex": r"#(\d+)"}}}
    stage.project(
        {"id": "ordered", "steps": [capture], "finally": [types("cancel {{order}}")]},
        {"id": "tracked", "dependency": "ordered", "steps": [types("track {{order}}")]},
    )
    app = Todos(above='<p id="no">Order #417</p>')
    assert stage.run(app).passed
    assert app.items == ["track 417", "cancel 417"]


@pytest.mark.parametrize("html", ["<p>Wait</p>", '<p>Wait</p><p id="no"></p>', '<p id="no">1</p><p id="no">2</p>'])
def test_there_is_nothing_to_capture_but_exactly_one_text(stage, html):
    run = stage.steps({"capture": {"order": 'text(id "no")'}}).run(ToyApp(html))
    assert (run.code, run.step.problem.message) == (1, 'there is nothing to capture for "order"')


def test_a_flows_output_can_be_captured(stage):
    flow = {"maestro": [{"evalScript": "${output.user = {name: 'Ada'}}"}], "capture": {"who": "output.user.name"}}
    assert stage.steps(flow, {"expect": 'visible "{{who}}"'}).run(Todos("Ada")).passed


def test_an_unbound_variable_stops_the_run_before_a_device_starts(stage):
    stage.steps({"expect": 'visible "{{usr}}"'}, variables={"user": "Ada"})
    with pytest.raises(UsageError, match=r'"usr" has no value.*did you mean "user"'):
        stage.run(app := Todos())
    assert app.attempts == 0
    assert stage.run(Todos("Grace"), variables={"usr": "Grace"}).passed


def test_a_failure_in_a_subflow_names_its_file_and_line(stage):
    (stage.folder / "outer.yaml").write_text("appId: a\n---\n- runFlow: inner.yaml\n")
    (stage.folder / "inner.yaml").write_text("appId: a\n---\n- assertVisible: Todos\n- tapOn: Missing\n")
    position = stage.steps({"maestro": "outer.yaml"}).run(Todos()).step.problem.position
    assert (position.file, position.line) == ("inner.yaml", 4)


def test_arbigents_initialization_methods_run_in_order(stage):
    methods = [
        {"type": "CleanupData", "packageName": "shop"},
        {"type": "LaunchApp", "packageName": "shop"},
        {"type": "Wait", "durationMs": 2000},
        {"type": "OpenLink", "link": "shop://{{page}}"},
        {"type": "Back", "times": 2},
        {"type": "Reconnect"},
    ]
    stage.project(
        {"id": "main", "initializationMethods": methods, "expect": 'visible "Todos"'}, variables={"page": "a"}
    )
    app = Todos()
    assert stage.run(app).passed
    expected = [
        actions.ClearState("shop"),
        actions.LaunchApp("shop"),
        actions.OpenLink("shop://a"),
        *[actions.Back()] * 2,
    ]
    assert (app.performed, round(app.clock.now())) == (expected, 2)


def test_open_encodes_its_variables_and_reload_launches_a_phones_app_again(stage):
    launch = {"maestro": [{"launchApp": "shop"}]}
    stage.steps(launch, {"open": "shop://find/{{item}}"}, {"reload": True}, variables={"item": "a/b?c"}, os="android")
    phone = Phone([row("Shop", 0)])
    assert stage.run(phone).passed
    assert phone.performed[-3:] == [
        actions.OpenLink("shop://find/a%2Fb%3Fc"),
        actions.StopApp("shop"),
        actions.LaunchApp("shop"),
    ]


def test_a_failed_assert_true_shows_its_values_and_calls_nothing_twice(stage):
    script = "${output.got = {status: 404, body: '{\"id\": 7}'}; output.calls = 0; output.f = () => ++output.calls}"
    condition = "${output.f() && json(output.got.body).id > output.calls && output.got.status == 'a.b'}"
    problem = stage.steps({"maestro": [{"evalScript": script}, {"assertTrue": condition}]}).run(Todos()).step.problem
    assert problem.expected == condition
    assert problem.found.endswith("json(output.got.body).id is 7\noutput.calls is 1\noutput.got.status is 404")
