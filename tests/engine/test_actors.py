from arbigent_dsl.plan.graph import mermaid
from arbigent_dsl.plan.selection import select
from tests.dsl.projects import plan_of, round_trip
from tests.support.toy_app import Todos


def adds(text, **more):
    return {"maestro": [{"tapOn": "New todo"}, {"inputText": text}, {"tapOn": "Add"}], **more}


def run_with_browsers(stage):
    apps = []
    return stage.run(lambda: apps.append(Todos()) or apps[-1], reports=True), apps


def test_each_step_runs_in_the_browser_of_its_actor(stage):
    steps = [adds("claim"), adds("approval {{first}}", **{"as": "boss"}), adds("thanks")]
    stage.project(
        {"id": "start", "steps": [adds("hello", when='not visible "hello"')]},
        {
            "id": "manager",
            "dependency": "start",
            "steps": [{"capture": {"first": "text(listitem)"}}],
            "finally": [adds("bye")],
        },
        {"id": "claim", "dependency": "start", "actors": {"boss": "manager"}, "steps": steps},
    )
    run, (own, boss) = run_with_browsers(stage)
    assert ([one.id for one in run.result.scenarios], run.passed) == (["claim"], True), run
    assert own.items == ["hello", "claim", "thanks"]
    assert [item.split()[:2] for item in boss.items] == [["hello"], ["approval", "hello"], ["bye"]]


def test_a_failure_in_an_actors_chain_fails_the_scenario_before_its_steps(stage):
    stage.project(
        {"id": "manager", "expect": 'visible "Approvals"'},
        {"id": "claim", "actors": {"boss": "manager"}, "steps": [adds("claim")]},
    )
    run, (own, _) = run_with_browsers(stage)
    assert (run.code, run.step.scenario, own.items) == (1, "manager", [])


def test_an_actors_scenario_counts_as_a_dependency_and_a_call_passes_its_actor_on():
    plan = plan_of("""
        reusableScenarios: [{id: approve, steps: [{goal: Open it}, {goal: Approve it}]}]
        scenarios:
          - {id: manager, tags: [a], goal: Sign in}
          - {id: claim, tags: [a], actors: {boss: manager}, steps: [{goal: Claim}, {uses: approve, as: boss}]}
    """)
    assert select(plan) == select(plan, tags=["a"]) == ["claim"]
    assert [node.title for node in plan.nodes.values()][1:] == ["Claim", "As boss: Open it", "As boss: Approve it"]
    assert "n0 == actor ==> n2" in mermaid(plan) and round_trip(plan) == plan
