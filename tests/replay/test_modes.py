import pytest

from tests.replay.apps import RENAME, Profile, record_rename, renaming, targets


def methods(stage, runs=2, **options):
    return [stage.run(Profile(), renaming(), **options).step.method for _ in range(runs)]


def test_auto_solves_once(stage):
    assert methods(stage.steps(RENAME)) == ["model", "replayed"]


def test_off_saves_nothing_and_uses_nothing(stage):
    assert (methods(stage.steps(RENAME), routes="off"), stage.route_files) == (["model", "model"], [])
    record_rename(stage)
    assert methods(stage, 1, routes="off") == ["model"]


def test_refresh_replaces_a_route(stage):
    record_rename(stage)
    assert stage.run(Profile("Store"), renaming("Store"), routes="refresh").step.method == "model"
    assert targets(stage.route)[-1] == 'button "Store"'


def test_frozen_fails_a_goal_with_no_route_once_and_asks_nothing(stage):
    model = renaming()
    run = stage.steps(RENAME, maxRetry=3).run(Profile(), model, routes="frozen")
    assert (run.code, len(run.scenario.attempts), model.requests) == (1, 1, [])


def test_a_goal_that_needs_fresh_judgement_goes_to_the_model_even_when_frozen(stage):
    stage.steps(RENAME | {"replay": False})
    assert (methods(stage, routes="frozen"), stage.route_files) == (["model", "model"], [])


def test_a_missing_key_is_found_before_a_device_starts(stage):
    app = Profile()
    run = stage.steps(RENAME).run(app)
    assert (run.code, app.attempts) == (3, 0)
    assert "OPENAI_API_KEY" in run.problem


def test_another_folder_holds_the_routes_of_another_build(stage):
    record_rename(stage)
    beta = stage.folder / "beta"
    assert stage.run(Profile("Store"), renaming("Store"), routes_dir=beta).step.method == "model"
    assert stage.run(Profile("Store"), routes="frozen", routes_dir=beta).passed
    assert stage.run(Profile(), routes="frozen").passed


@pytest.mark.parametrize(
    ("strategy", "second"),
    [
        ({"aiDecisionCacheStrategy": {"type": "Disk"}}, "replayed"),
        ({"aiDecisionCacheStrategy": {"type": "InMemory"}}, "replayed"),
        ({"aiDecisionCacheStrategy": {"type": "Disabled"}}, "model"),
        ({"aiDecisionCacheStrategy": {"type": "Disabled"}, "replayWithFallback": True}, "replayed"),
    ],
)
def test_arbigents_cache_strategies_are_served_by_routes(stage, strategy, second):
    assert methods(stage.steps(RENAME, cacheStrategy=strategy)) == ["model", second]


def test_a_scenario_can_turn_its_cache_off(stage):
    assert (
        methods(stage.project({"id": "main", **RENAME, "cacheOptions": {"forceCacheDisabled": True}})) == ["model"] * 2
    )
