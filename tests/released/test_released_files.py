"""What users stored with the released version, commit 223ffda, opens whole today.

That commit wrote the plan, routes, snapshot and results in board/ (see write.py), and shop/ is its example project.
Never write them anew or edit them to make a test pass.
"""

import json
import os
import re
import shutil
from collections import Counter
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from PIL import Image

from arbigent import Runner
from tests.released.board_app import Board, installed
from tests.support import command
from tests.support.browser import SHOP
from tests.support.needs import ROOT
from tests.support.provider_server import ProviderServer
from tests.support.scripted_model import ScriptedModel, says

RELEASED = Path(__file__).parent
PLAN = "--plan", ".arbigent/plan.json"
JUDGED = ("judged", "judged-optionally", "judged-strictly")


@pytest.fixture
def board(tmp_path):
    folder = shutil.copytree(RELEASED / "board", tmp_path / "board")
    for shard in folder.glob("shard-*"):
        for name in ("report.html", "junit.xml", "result.yml", ".arbigent-lock"):
            (shard / name).touch()
    return folder


@pytest.fixture
def arbigent(board, tmp_path):
    path = installed(tmp_path / "packages"), ROOT
    env = {"PYTHONPATH": os.pathsep.join(map(str, path)), "OPENAI_API_KEY": None}
    return partial(command.arbigent, cwd=board, env=env)


def replay(board, scenario, **options):
    runner = Runner(driver=Board, routes="frozen", results_dir=board / "results", console=False, **options)
    (result,) = runner.run(board / "arbigent.yaml", scenario_ids=scenario).scenarios
    return result


def outcomes(results):
    """Of each scenario in junit.xml."""
    cases = ElementTree.parse(results / "junit.xml").iter("testcase")
    verdicts = ("failure", "error", "skipped")
    return {case.get("name"): next((part.tag for part in case if part.tag in verdicts), "passed") for case in cases}


def stored(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.glob("arbigent.*s/**/*.*")}


def test_the_routes_hold_every_action_and_key_of_version_1():
    routes = [yaml.safe_load(file.read_bytes()) for file in RELEASED.glob("board/arbigent.routes/*/*/*.yaml")]
    actions = [action for route in routes for action in route.get("actions", ())]
    assert {route["formatVersion"] for route in routes} == {1}
    assert set().union(*routes) == {
        *("goal", "assert", "given", "actions", "tolerate", "proof", "picture", "formatVersion")
    }
    assert {action["do"] for action in actions} == {
        *("click", "double_click", "long_press", "hover", "focus", "input_text", "select_option", "select_text"),
        *("press_key", "scroll", "swipe", "drag", "back", "wait"),
    }
    assert set().union(*actions) == {
        *("do", "target", "at", "to", "toAt", "text", "clear", "submit", "key", "direction", "times"),
        *("milliseconds", "optional", "altersTarget", "exactRole", "effects"),
    }


@pytest.mark.parametrize("source", [PLAN, ()], ids=["plan", "project"])
@pytest.mark.parametrize(
    ("platform", "flags", "passed"),
    [
        ("web", ("--driver", "board", "--exclude-tags", "broken,judged"), "form cards tv execution retried"),
        ("android", ("--driver", "phone", "--scenario-ids", "phone"), "phone"),
    ],
    ids=["web", "android"],
)
def test_it_replays_with_the_same_inputs_as_then(board, arbigent, source, platform, flags, passed):
    if source:
        (board / "arbigent.yaml").unlink()
        shutil.rmtree(board / "flows")
    arbigent("run", *source, "--routes", "frozen", "--os", platform, *flags, code=0)
    assert [name for name, end in outcomes(board / "arbigent-result").items() if end == "passed"] == passed.split()
    assert (board / "inputs.txt").read_text() == (board / f"inputs-{platform}.txt").read_text()
    assert stored(board) == stored(RELEASED / "board")


def test_the_project_compiles_with_no_error(arbigent):
    arbigent("compile", code=0)


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_the_plans_flows_are_judged_as_those_of_a_new_plan(board, arbigent, answer):
    ends = []
    for source in (PLAN, ("--project-file", "arbigent.yaml")):
        with ProviderServer(ScriptedModel(judge=says(answer))) as provider:
            model = "--openai-endpoint", provider.url, "--openai-api-key", "none"
            arbigent("run", *source, "--driver", "board", "--tags", "judged", *model)
        assert len(provider.requests) == len(JUDGED)
        ends.append(outcomes(board / "arbigent-result"))
        (board / ".arbigent/plan.json").unlink(missing_ok=True)
    old, new = ends
    assert old == new
    assert (old["judged-optionally"], old["judged-strictly"]) == ("passed", "passed" if answer == "yes" else "failure")


def test_the_plans_execution_task_asserts_and_does_not_act(board, arbigent):
    flags = "--driver", "board", "--routes", "off", "--scenario-ids", "execution"
    with ProviderServer(ScriptedModel(judge=says("no"))) as provider:
        arbigent("run", *PLAN, *flags, "--openai-endpoint", provider.url, "--openai-api-key", "none", code=1)
    assert provider.requests and all("The board was opened" in asked.text for asked in provider.requests)
    assert all("click" not in asked.tools for asked in provider.requests)


def test_a_route_follows_its_variable_and_holds_only_for_its_given(board):
    assert replay(board, "form", variables={"title": "Bread"}).status == "passed"
    assert "text=Bread" in (board / "inputs.txt").read_text()
    assert "oolong" in str(replay(board, "form", variables={"usual": "coffee"}).problem)


@pytest.mark.parametrize(
    ("picture", "step"), [("arbigent.snapshots/web/cards/*.png", "snapshot"), ("arbigent.routes/*/*/*.png", "assert")]
)
def test_a_stored_picture_is_compared(board, picture, step):
    (file,) = board.glob(picture)
    with Image.open(file) as approved:
        Image.new("RGB", approved.size, "red").save(file)
    assert replay(board, "cards").attempts[-1].failed_step.kind == step


def test_the_results_merge(board, arbigent):
    arbigent("merge", "shard-1", "shard-2", code=1)
    merged = board / "arbigent-result"
    passed = dict.fromkeys(("form", "cards", "tv", "execution", "retried", *JUDGED), "passed")
    assert outcomes(merged) == {**passed, "phone": "skipped", "broken": "failure"}
    assert "Sold out" in (merged / "junit.xml").read_text()
    copied = {file.read_bytes() for file in merged.rglob("*") if file.is_file()}
    assert [file for file in board.glob("shard-*/screenshots/*") if file.read_bytes() not in copied] == []
    assert not _titles(*board.glob("shard-*")) - _titles(merged)


def _titles(*folders):
    found = []
    for folder in folders:
        json.loads((folder / "results.json").read_bytes(), object_hook=lambda one: found.append(one.get("title")))
    return Counter(filter(None, found))


def test_the_results_name_the_last_failed(board, arbigent):
    arbigent("run", "--last-failed", "--results-dir", "shard-2", "--driver", "board", code=1)
    assert outcomes(board / "shard-2") == {"broken": "failure"}


def test_the_manual_still_has_the_released_examples():
    """tests/api/test_manual.py runs every example in the manual."""
    released, today = (
        re.findall(r"(?s)```python\n(.*?)```", page.read_text(encoding="utf-8"))
        for page in (RELEASED / "python-examples.md", ROOT / "docs/python-api.md")
    )
    assert len(released) == 6
    assert [example for example in released if example not in today] == []


@pytest.mark.slow
def test_the_example_shops_routes_replay_in_a_browser(tmp_path):
    folder = shutil.copytree(RELEASED / "shop", tmp_path / "shop")
    shutil.copytree(SHOP, folder / "site")
    flags = "--routes", "frozen", "--maestro-engine", "builtin"
    command.arbigent("run", *flags, cwd=folder, env={"SHOP_PASSWORD": "demo-password"}, code=0)
    assert outcomes(folder / "arbigent-result") == dict.fromkeys(
        ("buy-a-mug", "change-of-mind", "wrong-password"), "passed"
    )
    assert stored(folder) == stored(RELEASED / "shop")
