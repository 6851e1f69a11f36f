import io
import shutil
from dataclasses import replace

import pytest

from arbigent.core.errors import UsageError
from arbigent.core.lock import sole_use_of
from arbigent.core.results import ActionResult, Attachment, Problem, Status
from arbigent.reports import stored
from arbigent.reports.junit_file import RUN_CASE
from arbigent.reports.merge import merge
from arbigent.reports.refusal import refused_facts, report_refusal
from arbigent.reports.standard import ReportOptions
from tests.reports.runs import Reporting, begin, failed, passed, plan_for, report, scenario

ALL = ("a", "b", "c")


@pytest.fixture
def shard(tmp_path):
    def write(number, *results, total=2, name=None, plan=None, **start):
        folder = tmp_path / (name or f"shard-{number}")
        start = {"shard": (number, total), "whole_selection": ALL} | start
        report(folder, *results, plan=plan or plan_for(ALL), start=start)
        return folder

    return write


@pytest.fixture
def merged(tmp_path):
    def run(*folders):
        reporting = Reporting(tmp_path / "merged", [], io.StringIO())
        result = merge(folders, reporting.folder, ReportOptions(stream=reporting.stream, environment={}))
        return result, reporting

    return run


def test_shards_join_in_the_order_of_the_selection(shard, merged):
    result, reports = merged(shard(2, failed("b")), shard(1, passed("a"), passed("c")))
    assert result.exit_code == 1 and list(reports.cases) == list(ALL)
    assert "FAILED b" in reports.console and "1 failed, 2 passed" in reports.console
    assert list(stored.timings(reports.folder)) == list(ALL)
    assert reports.text("arbigent.log").index("shard 1/2") < reports.text("arbigent.log").index("shard 2/2")


def test_a_failure_outranks_an_error_as_in_a_single_run(shard, merged):
    result, _ = merged(shard(1, failed("a", status=Status.ERROR), passed("b")), shard(2, failed("c")))
    assert result.exit_code == 1


def test_an_empty_shard_is_fine(shard, merged):
    result, _ = merged(shard(1, *map(passed, ALL)), shard(2))
    assert result.exit_code == 0


def test_shards_in_which_nothing_ran_are_no_pass(shard, merged):
    result, _ = merged(shard(1, *(scenario(name, status=Status.SKIPPED) for name in ALL)), shard(2))
    assert (result.exit_code, result.problem.message) == (2, "no scenario ran in any shard")


def test_a_missing_shard_fails_and_its_scenarios_are_errors(shard, merged):
    result, reports = merged(shard(1, passed("a"), total=3), shard(3, passed("c"), total=3))
    assert result.exit_code == 2 and "shard 2/3 is missing" in reports.console
    assert [name for name, case in reports.cases.items() if case.find("error") is not None] == ["b"]


def test_a_missing_shard_fails_even_if_it_had_nothing_to_run(shard, merged):
    result, reports = merged(shard(1, *map(passed, ALL)))
    assert result.exit_code == 2 and RUN_CASE in reports.cases


def test_a_killed_shard_is_missing(tmp_path, shard, merged):
    begin(tmp_path / "killed", ["c"]).add(passed("c"))
    result, reports = merged(shard(1, passed("a"), passed("b")), tmp_path / "killed")
    assert result.exit_code == 2 and f"no results.json in {tmp_path / 'killed'}" in reports.console


def test_shards_dealt_by_different_timings_cannot_lose_a_scenario(shard, merged):
    result, _ = merged(shard(1, passed("a")), shard(2, passed("c")))
    assert (result.exit_code, result.problem.message) == (2, "no shard ran b")


@pytest.mark.parametrize(
    ("number", "ran", "changes", "message"),
    [
        (1, "c", {}, "shard 1/2 is doubled"),
        (2, "a", {}, 'scenario "a" is doubled'),
        (2, "c", {"total": 3}, "differ in the number of shards"),
        (2, "c", {"platform": "ios"}, "differ in the platform"),
        (2, "c", {"whole_selection": ("c",)}, "differ in the selection"),
        (2, "c", {"plan": replace(plan_for(ALL), sources={"shop.yaml": "1"})}, "differ in the project's files"),
    ],
)
def test_shards_that_are_not_one_run_change_nothing(tmp_path, shard, merged, number, ran, changes, message):
    folders = shard(1, passed("a"), passed("b")), shard(number, passed(ran), name="other", **changes)
    with pytest.raises(UsageError, match=message):
        merged(*folders)
    assert not (tmp_path / "merged").exists()


def test_a_shard_is_never_merged_over(shard, merged):
    folders = shard(1, passed("a"), name="merged"), shard(2, passed("b"), passed("c"))
    with pytest.raises(UsageError, match="would overwrite"):
        merged(*folders)
    assert stored.load(folders[0]).facts.shard == (1, 2)


def test_folders_without_any_results_are_refused(tmp_path, merged):
    with pytest.raises(UsageError, match=r"no results\.json in"):
        merged(tmp_path)
    with pytest.raises(UsageError, match="there is no folder"):
        merged(tmp_path / "shards/*")


def test_an_artifact_may_hold_the_results_folder_itself(shard, merged):
    first, second = shard(1, passed("a"), name="one/arbigent-result"), shard(2, passed("b"), passed("c"))
    assert merged(first.parent, second)[0].exit_code == 0


def test_pictures_of_the_same_name_stay_apart_and_outlive_the_shards(shard, merged):
    name = "screenshots/1.png"
    shown = {"attachments": (Attachment("screenshot", name),), "actions": (ActionResult(summary="x", screenshot=name),)}
    folders = shard(1, failed("a", **shown), passed("b")), shard(2, failed("c", **shown))
    for folder in folders:
        (folder / "screenshots").mkdir()
        (folder / name).write_text(folder.name)
    merged(*folders)
    result, reports = merged(*folders)
    for folder in folders:
        shutil.rmtree(folder)
    for index, content in ((0, "shard-1"), (2, "shard-2")):
        (step,) = result.scenarios[index].attempts[0].steps
        assert reports.text(step.attachments[0].path) == reports.text(step.actions[0].screenshot) == content
    assert len(list((reports.folder / "screenshots").iterdir())) == 2


def test_a_route_that_two_shards_healed_has_one_proposal(shard, merged):
    folders = shard(1, passed("a"), passed("b")), shard(2, passed("c"))
    for folder in folders:
        (folder / "routes").mkdir()
        (folder / "routes/login.yaml").write_text(folder.name)
    _, reports = merged(*reversed(folders))
    assert [path.read_text() for path in (reports.folder / "routes").iterdir()] == ["shard-1"]


def test_a_merge_leaves_alone_a_folder_that_a_run_is_writing(shard, tmp_path):
    shards = [shard(1, passed("a"), passed("b")), shard(2, passed("c"))]
    with sole_use_of(tmp_path / "busy"), pytest.raises(UsageError, match="another run is writing"):
        merge(shards, tmp_path / "busy", ReportOptions(console=False))
    assert not (tmp_path / "busy/junit.xml").exists()


def test_results_with_a_time_that_is_no_number_are_refused(shard):
    file = shard(1, passed("a")) / stored.FILE_NAME
    file.write_text(file.read_text().replace('"seconds":4.2', '"seconds":NaN'))
    with pytest.raises(UsageError, match="does not hold the results of a run"):
        stored.load(file)


def test_a_shard_that_was_refused_is_missing_from_red_reports(shard, merged, tmp_path):
    report_refusal(tmp_path / "refused", refused_facts("shop.yaml", "web"), Problem("no"), 2, junit_strict=False)
    result, _ = merged(shard(1, passed("a"), passed("b")), tmp_path / "refused")
    assert (result.exit_code, result.problem.message) == (2, "shard 2/2 is missing")


def test_a_shards_proposal_replaces_an_earlier_one_and_the_others_keep_waiting(shard, merged, tmp_path):
    def proposing(name, **texts):
        folder = shard(1, *map(passed, ALL), total=1, name=name)
        (folder / "routes/web/a").mkdir(parents=True)
        for key, text in texts.items():
            (folder / f"routes/web/a/{key}.yaml").write_text(text)
        return folder

    merged(proposing("first", pay="old", search="waiting"))
    merged(proposing("second", pay="new"))
    assert {file.stem: file.read_text() for file in tmp_path.glob("merged/routes/web/a/*")} == {
        "pay": "new",
        "search": "waiting",
    }
