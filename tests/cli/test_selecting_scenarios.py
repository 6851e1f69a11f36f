from pathlib import Path

import pytest

from arbigent.cli.selection_flags import Selected
from arbigent.core.results import AttemptResult, RunResult, ScenarioResult, Status
from arbigent.reports import stored
from arbigent.reports.record import RunFacts, RunRecord
from arbigent_dsl.source.position import Position


def earlier_run(outcomes, *, folder="arbigent-result", shard=None):
    scenarios = tuple(
        ScenarioResult(
            id=name, position=Position("a"), status=status, attempts=(AttemptResult(status=status, seconds=seconds),)
        )
        for name, (status, seconds) in outcomes.items()
    )
    facts = RunFacts(version="0", project="a", platform="web", started=0, selected=tuple(outcomes), shard=shard)
    stored.save(RunRecord(facts=facts, result=RunResult(scenarios=scenarios, exit_code=1)), Path(folder))


PASSED, FAILED, ERROR = (Status.PASSED, 1.0), (Status.FAILED, 1.0), (Status.ERROR, 1.0)


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ("", "buy search help"),
        ("--scenario-ids help,signed-in --scenario-ids help", "signed-in help"),
        ("--tags smoke --tags slow", "buy search"),
        ("--exclude-tags slow", "buy help"),
    ],
)
def test_selections(asked, arguments, ids):
    assert asked("run", *arguments.split()).selected == Selected(tuple(ids.split()))


def test_a_shard_knows_the_whole_selection_and_may_be_empty(asked):
    whole = ("buy", "search", "help")
    assert asked("run", "--shard=1/2").selected == Selected(("buy", "search"), (1, 2), whole)
    assert asked("run", "--shard=4/4").selected == Selected((), (4, 4), whole)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--scenario-ids", "serch"], 'unknown scenario "serch"\n  did you mean "search"?'),
        (["--tags", "smok"], 'did you mean "smoke"?'),
        (["--tags", "slow", "--exclude-tags", "slow"], "no scenario is selected"),
        (["--tags", ""], "it is empty"),
        (["--tags", "slow", "--scenario-ids", "buy"], "--scenario-ids and --tags cannot be used together"),
        (["--last-failed"], "no results of an earlier run"),
        (["--shard", "1/2", "--shard-timings", "absent"], "no results of an earlier run at absent"),
    ],
)
def test_an_unknown_or_empty_selection_is_exit_2(cli, shop, arguments, message):
    assert message in cli("run", *arguments, code=2).err
    assert "the run did not start" in Path("arbigent-result/junit.xml").read_text()


def test_timings_balance_the_shards(asked):
    earlier_run({"buy": (Status.PASSED, 60), "search": PASSED, "help": FAILED}, folder="before")
    shards = [asked("run", "--shard", f"{n}/2", "--shard-timings", "before").selected.ids for n in (1, 2)]
    assert shards == [("buy",), ("search", "help")]


def test_last_failed_takes_what_did_not_pass_even_a_dependency(asked):
    earlier_run({"signed-in": FAILED, "buy": PASSED, "search": ERROR, "gone": FAILED})
    call = asked("run", "--last-failed")
    assert call.selected.ids == ("signed-in", "search")
    assert "no longer in the project: gone" in call.err
    assert asked("run", "--last-failed", "--tags", "slow").selected.ids == ("search",)
    assert asked("run", "--last-failed", "--exclude-tags", "slow").selected.ids == ("signed-in",)


def test_last_failed_after_a_green_run_is_an_empty_selection(cli, shop):
    earlier_run({"buy": PASSED})
    assert "no scenario failed in arbigent-result" in cli("run", "--last-failed", code=2).err


def test_a_shard_reruns_all_of_its_own_failures(asked):
    earlier_run({"buy": FAILED, "search": FAILED}, shard=(1, 2))
    assert asked("run", "--last-failed", "--shard", "1/2").selected.ids == ("buy", "search")
    earlier_run({"buy": FAILED, "search": FAILED})
    assert asked("run", "--last-failed", "--shard", "1/2").selected.ids == ("buy",)
