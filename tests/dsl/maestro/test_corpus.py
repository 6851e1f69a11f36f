"""Maestro's own test flows, and those of six apps. They are compiled and never run."""

import json
import re
import shutil

import pytest
import yaml
from jsonschema import Draft7Validator

from arbigent.maestro.builtin.runner import BuiltinRunner
from arbigent_dsl.compiler import compile_project
from arbigent_dsl.source.diagnostics import Severity
from tests.dsl.maestro import derived
from tests.dsl.maestro.reading import Folder, copy_of_corpus

_NOT_FLOWS = ("project", "config", "another_config", "platform_settings", "regression_config", "ignored", "skip")
# Maestro accepts these, and each holds a check that cannot fail.
_REFUSED = {
    "valid/parser/024_string_non_string_commands.yaml": [10],  # assertTrue: 323
    "third-party/rocketchat/tests/assorted/broadcast.yaml": [131],  # assertVisible with only a label
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return copy_of_corpus(tmp_path_factory.mktemp("corpus"))


def flow_files(corpus, part):
    files = sorted(file for file in (corpus / part).rglob("*.y*ml") if file.stem not in _NOT_FLOWS)
    return [path for file in files if (path := file.relative_to(corpus).as_posix()) not in _REFUSED]


def compiled(folder, flows):
    (folder / "project.yaml").write_text(f"flows: {flows}")
    return compile_project(folder / "project.yaml")


def errors_of(compilation):
    return [problem for problem in compilation.diagnostics if problem.severity is Severity.ERROR]


@pytest.mark.parametrize(("part", "least"), [("valid", 350), ("third-party", 288)])
def test_every_valid_flow_compiles(corpus, part, least):
    paths = flow_files(corpus, part)
    compilation = compiled(corpus, json.dumps(paths))
    assert errors_of(compilation) == []
    assert len(compilation.plan.scenarios) == len(paths) >= least


@pytest.mark.parametrize(("path", "lines"), _REFUSED.items())
def test_a_flow_with_a_check_that_cannot_fail_is_refused(corpus, path, lines):
    assert [(each.position.file, each.position.line) for each in errors_of(compiled(corpus, path))] == [
        (path, line) for line in lines
    ]


def test_every_valid_workspace_compiles(corpus):
    counts = {
        folder.name[:3]: len(compiled(corpus, f"[valid/workspaces/{folder.name}]").plan.scenarios)
        for folder in (corpus / "valid/workspaces").iterdir()
    }
    assert [counts[number] for number in ("002", "005", "006", "008", "019", "020", "021")] == [2, 2, 4, 1, 2, 2, 2]


def test_the_schema_accepts_the_third_party_flows(corpus):
    validator = Draft7Validator(json.loads(derived.schema()))
    for path in flow_files(corpus, "third-party")[::4]:
        for document in yaml.load_all((corpus / path).read_bytes(), yaml.CBaseLoader):
            assert validator.is_valid(document), path


def test_every_invalid_case_is_rejected_where_maestro_rejects_it(corpus):
    cases = sorted((corpus / "invalid").iterdir())
    assert len(cases) == 24
    for case in cases:
        entry = {"path": "workspace"}
        for key in ("includeTags", "excludeTags"):
            if (case / f"{key}.txt").exists():
                entry[key] = (case / f"{key}.txt").read_text().split()
        errors = errors_of(compiled(case, json.dumps([entry])))
        assert errors, case.name
        title = (case / "error.txt").read_text(encoding="utf-8").partition("\n")[0]
        if place := re.search(r"/(workspace/.+):(\d+):\d+$", title):
            # For a bad swipe, Maestro points at whatever follows it, here the end of the file. We point at the fault.
            line = 4 if case.name.startswith("e019") else int(place[2])
            assert (errors[0].position.file, errors[0].position.line) == (place[1], line), case.name


def selected(plan, platform):
    return {
        scenario.position.file for scenario in plan.scenarios.values() if platform in (scenario.platforms or [platform])
    }


def test_the_rocket_chat_suite_is_adopted_by_tag(corpus):
    suite = corpus / "third-party/rocketchat"
    entries = """
      - {path: rocketchat, excludeTags: [android-only], exclude: &broken "**/broadcast.yaml"}
      - {path: rocketchat, includeTags: [android-only], os: [android], exclude: *broken}"""
    plan = compiled(suite.parent, entries).plan
    tags = {
        file.relative_to(suite.parent).as_posix(): next(yaml.load_all(file.read_bytes(), yaml.CBaseLoader)).get(
            "tags", []
        )
        for file in (suite / "tests").rglob("*.y*ml")
    }
    tests = {path for path in tags if "util" not in tags[path] and not path.endswith("/broadcast.yaml")}
    android_only = {path for path in tests if "android-only" in tags[path]}
    assert len(android_only) == 4
    assert (selected(plan, "android"), selected(plan, "ios")) == (tests, tests - android_only)


def test_the_stripe_suite_is_adopted_by_folder(corpus, tmp_path):
    shutil.copytree(corpus / "third-party/stripe-react-native", tmp_path / "e2e")
    plan = compiled(tmp_path, "[e2e, {path: e2e/ios-only, os: [ios]}, {path: e2e/android-only, os: [android]}]").plan
    for platform, count in (("android", 29 + 11), ("ios", 29 + 7)):
        files = [*tmp_path.glob("e2e/*.yml"), *tmp_path.glob(f"e2e/{platform}-only/*.yml")]
        assert selected(plan, platform) == {file.relative_to(tmp_path).as_posix() for file in files}
        assert len(files) == count


@pytest.mark.parametrize("platform", ["android", "ios"])
def test_the_built_in_engine_accepts_the_third_party_flows(corpus, platform):
    reader, paths = Folder(corpus).reader, flow_files(corpus, "third-party")
    assert all(map(reader.read_file, paths))
    library = reader.library()
    assert [path for path in paths if BuiltinRunner().refusals(library, path, platform)] == []
