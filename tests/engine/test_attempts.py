import pytest

from arbigent.core.errors import AppCrashed, EnvironmentFault, FatalFault
from tests.engine.test_steps import types
from tests.replay.apps import broken
from tests.support.toy_app import Todos, ToyApp

FAILS = {"expect": 'visible "Nowhere"'}
PASSES = {"expect": 'visible "Todos"'}


def chain(last_step, cleanup):
    return (
        {"id": "first", "steps": [types("1")], "finally": [types("tidy 1")]},
        {"id": "second", "dependency": "first", "steps": [last_step], "finally": [cleanup]},
    )


def test_finally_runs_last_scenario_first_also_after_a_failure(stage):
    app = Todos()
    run = stage.project(*chain(FAILS, types("tidy 2"))).run(app)
    assert (run.code, app.items, run.step.cleanup) == (1, ["1", "tidy 2", "tidy 1"], False)


def test_a_failure_in_finally_fails_the_scenario_and_the_rest_is_still_tidied(stage):
    app = Todos()
    run = stage.project(*chain(PASSES, FAILS)).run(app)
    assert (run.code, app.items, run.step.cleanup) == (1, ["1", "tidy 1"], True)


def test_a_retry_runs_the_whole_chain_with_a_new_unique(stage):
    typed = []

    class Flaky(Todos):
        def add(self):
            typed.append(self.fields["title"])
            self.above = "<p>Done</p>" * (self.attempts == 2)

    stage.project(
        {"id": "first", "steps": [types("{{unique}}")]},
        {"id": "second", "dependency": "first", "maxRetry": 3, "steps": [{"expect": 'visible "Done"'}]},
    )
    run = stage.run(Flaky())
    assert (run.passed, run.scenario.flaky, len(typed), len(set(typed))) == (True, True, 2, 2)
    assert stage.run(Flaky(), fail_on_flaky=True).code == 1


def test_a_scenario_for_another_platform_is_skipped_with_its_dependants(stage):
    run = stage.project(
        {"id": "native", "os": ["ios"], "steps": [FAILS]},
        {"id": "after", "dependency": "native", "steps": [FAILS]},
        {"id": "web", "os": ["web"], "steps": [PASSES]},
    ).run(Todos())
    assert (run.code, [scenario.status for scenario in run.result.scenarios]) == (0, ["skipped", "passed"])


def raising(fault):
    def read():
        raise fault

    return broken(Todos(), read=read)


def test_a_broken_device_is_an_error_that_costs_attempts_and_a_lost_one_ends_the_run(stage):
    stage.project(*({"id": name, "maxRetry": 1, "steps": [PASSES]} for name in "ab"))
    shaky, lost = raising(EnvironmentFault("no answer")), raising(FatalFault("gone"))
    for app in (shaky, lost):
        run = stage.run(app)
        assert (run.code, [scenario.status for scenario in run.result.scenarios]) == (3, ["error", "error"])
    assert (shaky.attempts, lost.attempts) == (4, 1)


def test_a_scenarios_time_limit_covers_all_its_steps(stage):
    app = Todos()
    run = stage.steps(FAILS | {"timeoutMs": 60_000}).run(app, scenario_timeout_s=2)
    assert (run.code, run.step.problem.message, round(app.clock.now())) == (1, "the scenario did not end within 2 s", 2)


def test_a_retry_in_which_no_step_runs_does_not_undo_a_failure(stage):
    class OffersOnce(ToyApp):
        def view(self):
            return "<p>Offer</p>" if self.attempts == 1 else "<p>Home</p>"

    offer = {"id": "offer", "maxRetry": 1, "steps": [{"when": 'visible "Offer"', "expect": 'visible "10% off"'}]}
    run = stage.project(offer, {"id": "home", "steps": [{"expect": 'visible "Home"'}]}).run(OffersOnce())
    assert (run.code, [scenario.status for scenario in run.result.scenarios]) == (1, ["failed", "passed"])
    assert 'visible "10% off"' in run.problem


def test_a_crash_at_the_last_action_of_finally_fails_the_scenario(stage):
    class CrashesWhenMoved(Todos):
        def read(self):
            if self.performed:
                raise AppCrashed("the app crashed")
            return super().read()

    move = {"maestro": [{"setLocation": {"latitude": 1, "longitude": 2}}]}
    run = stage.project({"id": "main", "steps": [PASSES], "finally": [move]}).run(CrashesWhenMoved())
    assert (run.code, run.scenario.problem.message) == (1, "the app crashed")


def test_a_dependency_and_a_launch_do_not_pass_a_scenario_whose_steps_were_all_left_out(stage):
    launch = [{"type": "LaunchApp", "packageName": "todos"}]
    guarded = [PASSES | {"when": 'visible "Milk"'}]
    stage.project(
        {"id": "first", "steps": [PASSES]},
        {"id": "second", "dependency": "first", "initializationMethods": launch, "steps": guarded},
    )
    assert [stage.run(app).scenario.status for app in (Todos(), Todos("Milk"))] == ["skipped", "passed"]


@pytest.mark.parametrize("text", ["Todos", "Milk"])
def test_only_a_failed_attempt_keeps_the_devices_log_and_without_secrets(stage, text):
    app = Todos()
    app.device_log = lambda: "E/Auth: bad hunter2-x"
    run = stage.steps({"expect": f'visible "{text}"'}).run(app, variables={"password": "hunter2-x"})
    logs = [stage.results / one.path for one in run.scenario.attempts[0].attachments if one.kind == "device-log"]
    assert [log.read_text() for log in logs] == ([] if run.passed else ["E/Auth: bad {{password}}"])
