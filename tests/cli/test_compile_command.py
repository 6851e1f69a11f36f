import json
from pathlib import Path

import pytest

PLAN = Path(".arbigent/plan.json")
BROKEN = "scenarios:\n  - id: pay\n    goal: Pay\n    dependency: logn\n  - id: login\n    goal: Log in\n"
DOUBTFUL = "scenarios:\n  - goal: Open order #42\n"


def test_compile_writes_the_plan(cli, shop):
    assert cli("compile").out == "Compiled arbigent.yaml to .arbigent/plan.json: 4 scenarios, 5 steps\n"
    assert [each["id"] for each in json.loads(PLAN.read_text())["scenarios"]] == ["signed-in", "buy", "search", "help"]


@pytest.mark.parametrize("command", ["compile", "run", "scenarios"])
def test_an_error_shows_its_place_as_seen_from_the_working_folder(cli, write, command):
    write("ui/shop.yaml", BROKEN)
    shown = cli(command, "--project-file", "ui/shop.yaml", code=2).err
    assert shown.startswith("ui/shop.yaml:4:17: error: ")
    assert "dependency: logn" in shown and 'did you mean "login"?' in shown
    assert shown.endswith("error: ui/shop.yaml does not compile: 1 error\n")
    assert not PLAN.exists()


def test_a_warning_fails_only_a_strict_compile(cli, write):
    write("arbigent-project.yaml", DOUBTFUL)
    assert "--strict allows none" in cli("compile", "--strict", code=2).err
    assert not PLAN.exists()
    finished = cli("compile")
    assert 'ends before this "#"' in finished.err
    assert finished.out.endswith("1 scenario, 1 step, 1 warning\n")


def test_json_diagnostics_are_all_of_standard_output(cli, write, shop):
    assert json.loads(cli("compile", "--format", "json").out)["diagnostics"] == []
    write("arbigent.yaml", BROKEN)
    (found,) = json.loads(cli("compile", "--format", "json", code=2).out)["diagnostics"]
    assert (found["file"], found["line"], found["column"]) == ("arbigent.yaml", 4, 17)


def test_github_annotations(cli, write):
    write("arbigent.yaml", BROKEN)
    assert cli("compile", "--format=github", code=2).out.startswith("::error file=arbigent.yaml,line=4,col=17,")


def test_without_a_project_the_message_says_how_to_get_one(cli):
    assert "`arbigent init`" in cli("compile", code=2).err


def test_the_plan_never_replaces_a_source(cli, shop):
    before = shop.read_bytes()
    assert "one of the project's own files" in cli("compile", "--output", "./arbigent.yaml", code=2).err
    assert shop.read_bytes() == before


def test_a_plan_that_cannot_be_written_is_exit_3(cli, shop):
    assert "cannot write arbigent.yaml/plan.json" in cli("compile", "--output", "arbigent.yaml/plan.json", code=3).err


def test_a_plan_runs_without_its_project_file(cli, asked, shop, folder):
    cli("compile", "--output", "build/ui/plan.json")
    shop.unlink()
    call = asked("run", "--plan", "build/ui/plan.json")
    assert (call.selected.ids, call.project.folder) == (("buy", "search", "help"), folder.resolve())


def test_run_sees_an_edit_made_after_compile(cli, asked, shop):
    cli("compile")
    shop.write_text(shop.read_text().replace("id: help", "id: faq"))
    assert asked("run").selected.ids == ("buy", "search", "faq")
    assert '"faq"' in PLAN.read_text()
