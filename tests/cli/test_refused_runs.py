import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from arbigent.core.lock import sole_use_of
from tests.reports.runs import failed, passed, report

RESULTS = Path("arbigent-result")


def verdict(folder=RESULTS):
    (case,) = ElementTree.parse(folder / "junit.xml").iter("testcase")
    error = case.find("error")
    code = json.loads((folder / "results.json").read_text())["run"]["result"]["exit_code"]
    return code, "" if error is None else error.get("message") + error.text


@pytest.mark.parametrize(
    ("arguments", "files", "said"),
    [
        (["run"], {"arbigent.yaml": "scenarios: [{goal: Go, expcet: a}]"}, 'unknown key "expcet"'),
        (["run", "--project-file", "absent.yaml"], {}, "does not exist"),
        (["run", "--tags", "smok"], {}, 'unknown tag "smok"'),
        (["run", "--wrokers", "2"], {}, "--wrokers"),
        (["run", "--workers", "none"], {}, "--workers"),
        (["run", "--workers"], {}, "--workers"),
        (["run"], {".arbigent/settings.yml": "os: ["}, "settings.yml:"),
        (["run"], {".arbigent/settings.yml": "fail-on-hael: true"}, 'did you mean "fail-on-heal"'),
        (["run"], {"arbigent.yaml": "scenarios: [{goal: 'Be {{who}}'}]"}, '"who" has no value'),
        (["run", "task", "Go", "--expect", "visible buton"], {}, "buton"),
    ],
)
def test_a_refused_run_replaces_the_last_green_reports(cli, shop, write, arguments, files, said):
    report(RESULTS, passed("a"))
    for name, text in files.items():
        write(name, text)
    cli(*arguments, code=2)
    code, text = verdict()
    assert code == 2 and "the run did not start" in text and said in text


@pytest.mark.parametrize("flags", [["--nonsense", "--results-dir", "out"], ["--nonsense"]])
def test_they_go_where_the_run_would_have_put_them(cli, shop, write, flags):
    write(".arbigent/settings.yml", f"working-directory: work\nresults-dir: {'other' if flags[1:] else 'out'}")
    cli("run", *flags, code=2)
    assert verdict(Path("work/out"))[0] == 2 and not RESULTS.exists()


@pytest.mark.parametrize("mistake", ["--nonsense", "--tags=smok"])
def test_a_dry_run_changes_no_report(cli, shop, mistake):
    report(RESULTS, passed("a"))
    cli("run", mistake, "--dry-run", code=2)
    assert verdict() == (0, "")


def test_the_reports_of_a_run_that_is_going_are_left_alone(cli, shop):
    report(RESULTS, passed("a"))
    with sole_use_of(RESULTS):
        cli("run", "--tags=smok", code=2)
    assert verdict() == (0, "")


def test_what_failed_last_outlives_refusals(cli, asked):
    report(RESULTS, passed("help"), failed("search"))
    cli("run", "--last-failed", "--nonsense", code=2)
    cli("run", "--tags=smok", code=2)
    assert asked("run", "--last-failed").selected.ids == ("search",)


@pytest.mark.parametrize("source", [[], ["--plan", ".arbigent/plan.json"]])
def test_a_run_repeats_the_warnings_of_a_stored_plan(cli, asked, write, source):
    write("arbigent.yaml", "scenarios:\n  - goal: Open order #42\n")
    warning = cli("compile").err
    assert 'ends before this "#"' in warning
    assert asked("run", *source).err == warning


def test_unknown_keys_are_allowed_only_for_the_command_that_is_told_so(cli, asked, write):
    write("arbigent.yaml", "scenarios: [{goal: Go, futureOption: 1}]")
    assert "--allow-unknown-keys" in cli("compile", code=2).err
    cli("compile", "--allow-unknown-keys")
    assert 'unknown key "futureOption" is ignored' in asked("run", "--allow-unknown-keys").err
    cli("run", code=2)
    write(".arbigent/settings.yml", "allow-unknown-keys: true\nfail-on-heals: true\nx-mine: 1")
    assert asked("run").err.count("warning") == 2
