import json
import shutil
import subprocess
import sys

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbigent_dsl.compiler import compile_project
from arbigent_dsl.plan import storage
from arbigent_dsl.source.schema import load_schema
from tests.dsl.mutations import mutated
from tests.dsl.projects import SAMPLE, copy_of_sample, round_trip, succeeded

PLAN = succeeded(compile_project(SAMPLE))


@pytest.fixture
def project(tmp_path):
    return copy_of_sample(tmp_path / "project")


def stored(project):
    file = project.parent / storage.DEFAULT_PATH
    storage.dump(succeeded(compile_project(project)), project.parent, file)
    return file


def test_a_plan_survives_a_round_trip_and_fits_its_schema():
    assert round_trip(PLAN) == PLAN
    jsonschema.validate(json.loads(storage.dumps(PLAN)), load_schema("plan").keywords)


def test_a_plan_is_byte_identical_from_another_folder_and_process(project, tmp_path):
    other = copy_of_sample(tmp_path / "else where [é]")
    script = (
        "from pathlib import Path; from arbigent_dsl import compiler; from arbigent_dsl.plan import storage\n"
        "result = compiler.compile_project(Path('../arbigent.yaml'))\n"
        "storage.dump(result.plan, result.folder, Path('..') / storage.DEFAULT_PATH)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=other.parent / "flows", check=True, timeout=100)
    assert (other.parent / storage.DEFAULT_PATH).read_bytes() == stored(project).read_bytes()


def test_a_plan_finds_its_folder_after_a_move_and_needs_no_source(project, tmp_path):
    stored(project)
    moved = project.parent.rename(tmp_path / "moved")
    shutil.rmtree(moved / "flows")
    loaded = storage.load(moved / storage.DEFAULT_PATH)
    assert loaded.folder == moved.resolve()
    assert loaded.plan.flows.assets["flows/account.js"].startswith(b"output.user")


def test_loading_a_fresh_plan_imports_no_parser(project):
    script = (
        "import sys; from pathlib import Path; from arbigent_dsl.plan import storage, selection, variables\n"
        "assert storage.load_fresh(storage.DEFAULT_PATH, Path('arbigent.yaml'))\n"
        "assert not {'yaml', 'lark', 'jsonschema'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=stored(project).parents[1], check=True, timeout=100)


@pytest.mark.parametrize(
    "path",
    [
        "arbigent.yaml",
        "flows/login.yaml",
        "flows/account.js",
        "checkout/new.yaml",
        "suite/new.yml",
        "suite/config.yaml",
    ],
)
def test_a_changed_or_newly_matching_file_makes_a_plan_stale(project, path):
    file = stored(project)
    assert storage.load_fresh(file, project)
    with (project.parent / path).open("a") as stream:
        stream.write("\n")
    assert storage.load_fresh(file, project) is None


def test_an_unrelated_file_does_not(project):
    file = stored(project)
    (project.parent / "suite/notes.txt").touch()
    assert storage.load_fresh(file, project).plan == PLAN


def test_a_plan_of_another_project_or_version_is_not_fresh(project, monkeypatch):
    file = stored(project)
    assert storage.load_fresh(file, project.with_name("other.yaml")) is None
    monkeypatch.setattr(storage, "VERSION", "99")
    assert storage.load_fresh(file, project) is None


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (b"{", b"", "is not JSON"),
        (b"formatVersion", b"version", "is not a plan"),
        (b'"formatVersion": 2', b'"formatVersion": 3', "has format 3"),
        (b'"kind": "snapshot"', b'"kind": "video"', "found 'video'"),
        (b'"maxStep": 4', b'"maxStep": "4"', "expected int"),
        (b'"id": "010#1"', b'"id": "lost"', 'names the node "010#1"'),
        (b'"dependency": "signed-in"', b'"dependency": "buy-a-mug"', "depends on itself"),
    ],
)
def test_a_damaged_plan_is_refused_with_the_reason(old, new, reason):
    with pytest.raises(storage.PlanError, match=reason):
        storage.loads(storage.dumps(PLAN).replace(old, new, 1))


@given(st.randoms(use_true_random=True))
def test_any_mutation_of_a_stored_plan_is_refused_or_round_trips(random):
    try:
        plan = storage.loads(json.dumps(mutated(json.loads(storage.dumps(PLAN)), random)).encode()).plan
    except storage.PlanError as error:
        assert error.hint
    else:
        assert round_trip(plan) == plan


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_that_went_through_a_windows_tool_is_the_same(encoding):
    assert storage.loads(storage.dumps(PLAN).decode().encode(encoding)).plan == PLAN
