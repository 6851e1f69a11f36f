import json
from pathlib import Path

import pytest

from arbigent.core import events
from arbigent.core.errors import FatalFault, UsageError
from arbigent.core.results import Attachment
from arbigent.reports.folder import LEDGER
from arbigent.reports.junit_file import RUN_CASE
from tests.reports.runs import begin, failed, passed, report

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("content")


def listing(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


def test_a_run_removes_the_last_runs_files_and_nobody_elses(tmp_path):
    write(tmp_path, "notes.txt", "screenshots/mine.png")
    first = begin(tmp_path, ["a"])
    write(tmp_path, "screenshots/a/1.png", "maestro/a/deep/log.txt")
    first.finish([passed("a")])
    write(tmp_path, "screenshots/added-later.png")

    begin(tmp_path, ["b"]).finish([passed("b")])
    begin(tmp_path, ["c"]).finish([passed("c")])

    reports = {LEDGER, "arbigent.log", "junit.xml", "report.html", "result.yml", "results.json"}
    assert listing(tmp_path) - reports == {
        "notes.txt",
        "screenshots",
        "screenshots/mine.png",
        "screenshots/added-later.png",
    }


def test_old_reports_are_gone_as_soon_as_a_run_starts(tmp_path):
    report(tmp_path, passed("old"))
    reporting = begin(tmp_path, ["new"])
    assert listing(tmp_path) == {LEDGER, "arbigent.log", "junit.xml"}
    assert list(reporting.cases) == [RUN_CASE] and "old" not in reporting.text("arbigent.log")


def test_the_files_of_a_killed_run_are_removed_too(tmp_path):
    killed = begin(tmp_path, ["a"])
    write(tmp_path, "screenshots/a.png")
    killed.add(failed("a", attachments=(Attachment("screenshot", "screenshots/a.png"),)))
    report(tmp_path, passed("a"))
    assert not (tmp_path / "screenshots").exists()


def test_an_edited_ledger_cannot_reach_outside_our_subfolders(tmp_path):
    folder = tmp_path / "out"
    write(tmp_path, "precious.txt", "linked/precious.txt", "out/precious.txt")
    (folder / "screenshots").symlink_to(tmp_path / "linked")
    names = ["../precious.txt", str(tmp_path / "precious.txt"), "screenshots/precious.txt", "precious.txt", 7]
    (folder / LEDGER).write_bytes("\n".join(map(json.dumps, names)).encode() + b'\n\xff"half a li')
    report(folder, passed("a"))
    assert all((tmp_path / name / "precious.txt").exists() for name in (".", "linked", "out"))


def test_a_results_folder_that_is_a_file_is_a_fault_that_names_it(tmp_path):
    write(tmp_path, "out")
    with pytest.raises(FatalFault, match=r"cannot write .*out: File exists"):
        begin(tmp_path / "out", ["a"])
    assert (tmp_path / "out").read_text() == "content"


@needs_full_device
def test_a_full_disk_is_a_fault_that_says_so(tmp_path):
    with pytest.raises(FatalFault, match="the disk is full: cannot write /dev/full"):
        begin(tmp_path, ["a"], log_file=Path("/dev/full"))


def test_a_report_that_fails_is_raised_once_and_the_others_are_written_red(tmp_path):
    reporting = begin(tmp_path, ["a"])
    (tmp_path / LEDGER).unlink()
    (tmp_path / LEDGER).mkdir()
    result = passed("a", attachments=(Attachment("screenshot", "screenshots/a.png"),))
    with pytest.raises(FatalFault, match=LEDGER):
        reporting.emit(events.StepFinished("a", result.attempts[0].steps[0]))
    reporting.add(result)
    reporting.finish([result])
    assert list(reporting.cases) == ["a", RUN_CASE]
    assert json.loads(reporting.text("results.json"))["run"]["result"]["exit_code"] == 3


def test_junit_stays_red_when_a_last_report_cannot_be_written(tmp_path):
    reporting = begin(tmp_path, ["a"])
    (tmp_path / "report.html").mkdir()
    with pytest.raises(FatalFault, match=r"report\.html"):
        reporting.finish([passed("a")])
    assert list(reporting.cases) == ["a", RUN_CASE] and (tmp_path / "result.yml").exists()


def test_the_reports_in_a_read_only_folder_are_not_shown_as_this_runs(tmp_path, monkeypatch):
    assert "Reports: " in report(tmp_path, passed("a")).console
    # Root may write anywhere, so no mode of the folder would do.
    monkeypatch.setattr("os.access", lambda path, mode: False)
    assert "Reports: " not in report(tmp_path, passed("a")).console


@pytest.mark.parametrize("name", ["arbigent.log", "junit.xml", "report.html", "result.yml", "results.json"])
def test_a_report_that_no_run_wrote_stops_the_run_with_nothing_changed(tmp_path, name):
    report(tmp_path, passed("a"))
    write(tmp_path, name)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(UsageError, match=f"no run wrote {name} in"):
        begin(tmp_path, ["a"])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_log_file_that_no_run_wrote_is_not_replaced(tmp_path):
    for _ in range(2):
        begin(tmp_path, ["a"], log_file=tmp_path / "ours.log").finish([passed("a")])
    write(tmp_path, "server.log")
    with pytest.raises(UsageError, match=r"no run wrote .*server\.log"):
        begin(tmp_path, ["a"], log_file=tmp_path / "server.log")


def test_reports_are_ours_without_their_ledger_and_so_are_arbigents(tmp_path):
    report(tmp_path / "downloaded", passed("a"))
    (tmp_path / "downloaded" / LEDGER).unlink()
    write(tmp_path, "arbigent/report.html", "arbigent/arbigent.log")
    (tmp_path / "arbigent/result.yml").write_text('scenarios:\n- id: "a"\n  goal: "Go"\n  isSuccess: true\n')
    for name in ("downloaded", "arbigent"):
        assert list(report(tmp_path / name, passed("b")).cases) == ["b"]
