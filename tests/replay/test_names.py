"""Goals with the same words never get each other's route."""

import pytest

from arbigent.replay.names import names_for, nodes_of
from arbigent.replay.pruning import orphans
from tests.dsl.projects import plan_of
from tests.support.scripted_model import ScriptedModel, achieved, click
from tests.support.toy_app import Todos

STEPS = {
    "a": '{goal: Next, expect: visible "a"}',
    "b": '{goal: Next, expect: visible "b"}',
    "c": '{goal: Next, expect: visible "c"}',
    "1": "{goal: Next}",
    "2": "{goal: Next}",
    "3": "{goal: Next}",
    "-": '{expect: visible "between"}',
}


def goals_of(steps):
    nodes = nodes_of(plan_of(f"scenarios: [{{id: s, steps: [{', '.join(map(STEPS.get, steps))}]}}]"), "s")
    return nodes, [(step, node) for step, node in zip(steps, nodes, strict=True) if step != "-"]


def found(steps, files):
    nodes, goals = goals_of(steps)
    names = names_for(nodes, files, lambda name: f"proof: ['visible \"{files[name]}\"']".encode())
    return {step: names.get(goal.key, goal.key) for step, goal in goals}


def recorded(steps, files):
    return {name: step for step, name in found(steps, files).items()} | files


def released(steps):
    return {goal.key: step for step, goal in goals_of(steps)[1]}


def owners(steps, files):
    return "".join(files.get(name, "?") for name in found(steps, files).values())


@pytest.mark.parametrize(
    ("before", "after", "routes"),
    [
        ("ab", "ab", "ab"),
        ("ab", "b", "b"),
        ("ab", "a", "a"),
        ("ab", "ba", "ba"),
        ("ab", "cab", "?ab"),
        ("a", "ba", "?a"),
        ("a", "-a", "a"),
        ("12", "12", "12"),
        ("12", "2", "?"),
        ("123", "23", "??"),
        ("1", "21", "??"),
    ],
)
@pytest.mark.parametrize("store", [released, lambda steps: recorded(steps, {})], ids=["released", "today"])
def test_an_edit_leaves_a_goal_its_own_route_or_none(store, before, after, routes):
    assert owners(after, store(before)) == routes


def test_repeats_that_are_alike_lose_their_routes_when_one_moves():
    assert owners("-21", recorded("1-2", {})) == "??"


@pytest.mark.parametrize(("first", "second"), ["ab", "12"])
def test_the_route_from_before_a_goal_had_a_repeat_does_not_pass_to_the_repeat(first, second):
    files = recorded(first + second, recorded(first, {}))
    assert owners(second, files) in (second, "?")
    assert owners(second, recorded(second, files)) == second


def test_after_the_first_of_two_is_deleted_the_second_replays_its_own_and_the_other_is_unused(stage):
    first, second = ({"goal": "Delete one", "expect": f'not visible "{item}"'} for item in ("Bread", "Milk"))
    model = ScriptedModel([click('"Delete"'), achieved(), click('"Delete"'), achieved()])
    assert stage.steps(first, second).run(Todos("Bread", "Milk"), model).passed
    app = Todos("Bread", "Milk")
    assert stage.steps(second).run(app, routes="frozen").passed and app.items == ["Bread"]
    (unused,) = orphans(plan_of(stage.file.read_text()), stage.folder / "arbigent.routes")
    assert "Bread" in unused.read_text()
