"""Real Arbigent projects, against what Arbigent itself would do with them."""

import json

import pytest

from arbigent_dsl.compiler import compile_project
from arbigent_dsl.plan.selection import all_tags, select, shard
from tests.dsl.projects import messages, round_trip, steps_of, succeeded
from tests.support import needs

BROKEN_FLOW = "takahirom__arbigent/history/2025-06-17-e2e-test-android.yaml"
RECONNECT = "takahirom__arbigent/history/2025-09-24-test-reconnect.yaml"
METHODS = {
    "launch_app": "LaunchApp",
    "clear_data": "CleanupData",
    "open_link": "OpenLink",
    "back": "Back",
    "wait": "Wait",
}


@pytest.fixture(scope="module")
def corpus():
    folder = needs.corpus("arbigent")
    files = json.loads((folder / "expected.json").read_bytes())["files"]
    return {
        name: (compile_project(folder / name), facts) for name, facts in files.items() if facts["kind"] != "settings"
    }


@pytest.fixture(scope="module")
def loadable(corpus):
    found = {name: pair for name, pair in corpus.items() if pair[1]["loads"] and name != BROKEN_FLOW}
    assert len(found) > 25
    return [(name, succeeded(result), facts) for name, (result, facts) in found.items()]


def test_ids_selection_tags_and_shards_are_arbigents(loadable):
    for name, plan, facts in loadable:
        ours = {
            "scenario_ids": list(plan.scenarios),
            "default_run": select(plan),
            "shard_of_2": [shard(select(plan), number, 2) for number in (1, 2)],
            "tags": all_tags(plan),
            "selected_by_tag": {tag: select(plan, tags=[tag]) for tag in all_tags(plan)},
        }
        recorded = ("scenario_ids", "default_run", "tags") if facts["kind"].startswith("journey") else ours
        assert [ours[key] for key in recorded] == [facts[key] for key in recorded], name
        assert round_trip(plan) == plan, name


def test_attempts_and_tasks_are_arbigents(loadable):
    for name, plan, facts in loadable:
        if "max_step" in facts:
            assert [node.max_step for node in plan.nodes.values()] == [facts["max_step"]], name
        for scenario_id, expected in facts.get("plans", {}).items():
            assert plan.scenarios[scenario_id].most_retries + 1 == expected["attempts"], name
            assert list(tasks(plan, scenario_id)) == [
                ([method for method in task["init"] if method != "Noop"], task["max_step"], task["image_assertions"])
                for task in expected["tasks"]
            ], name


def test_each_key_that_arbigent_ignores_gets_a_warning(corpus):
    for name, (result, facts) in corpus.items():
        for key in facts.get("ignored_keys", ()):
            assert any(f'"{key.rpartition(".")[2]}"' in each.message for each in result.warnings), name


def test_what_arbigent_rejects_is_rejected_except_the_documented_reconnect(corpus):
    assert [name for name, (result, facts) in corpus.items() if result.plan and not facts["loads"]] == [RECONNECT]


def test_a_flow_that_maestro_could_not_read_is_an_error(corpus):
    assert messages(corpus[BROKEN_FLOW][0]) == ['"----" is not a document separator']


def tasks(plan, scenario_id):
    methods = []
    for node in (node for scenario in plan.chain(scenario_id) for node in steps_of(plan, scenario.id)):
        if node.kind == "goal":
            yield methods, node.max_step, len(node.image_assertions)
            methods = []
        elif node.kind == "assert":
            yield methods, node.max_looks, len(node.statements)
            methods = []
        else:
            methods.append("MaestroYaml" if node.kind == "maestro" else METHODS[node.operation])
