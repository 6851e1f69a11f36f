import codecs
import os
import sys

import pytest

from arbigent_dsl.compiler import compile_project
from arbigent_dsl.plan import storage
from tests.dsl.projects import SAMPLE, compiled, copy_of_sample, messages, plan_of, steps_of, succeeded

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_encoding_and_line_ends_leave_the_plan_byte_identical(tmp_path, save):
    project = copy_of_sample(tmp_path / "copy")
    for file in project.parent.rglob("*.yaml"):
        file.write_bytes(save(file.read_text(encoding="utf-8")))
    assert storage.dumps(succeeded(compile_project(project))) == storage.dumps(succeeded(compile_project(SAMPLE)))


@pytest.mark.parametrize("word", ["010", "no", "1.10", "2025-01-02", "0x1F", "1e3", "12:30", "true"])
def test_a_text_field_keeps_its_spelling(word):
    plan = plan_of(f"scenarios:\n- id: {word}\n  goal: {word}\n  tags:\n  - {word}")
    assert (plan.scenarios[word].tags, steps_of(plan)[0].title) == ((word,), word)


@pytest.mark.parametrize(("written", "value"), [('"7"', 7), ("010", 10), ("0x10", 16), ("0o10", 8), ("+3", 3)])
def test_a_number_field_takes_what_arbigent_takes(written, value):
    assert steps_of(plan_of(f"scenarios: [{{goal: Go, maxStep: {written}}}]"))[0].max_step == value


@pytest.mark.parametrize(("written", "value"), [("FALSE", False), ("no", False), ("'true'", True), ("On", True)])
def test_a_flag_takes_the_usual_words(written, value):
    assert steps_of(plan_of(f"scenarios: [{{goal: Go, replay: {written}}}]"))[0].replay is value


def test_an_empty_optional_key_is_an_absent_one():
    result = compiled("""
        settings:
        fixedScenarios: ~
        scenarios:
          - id: a
            tags:
            dependency: null
            goal:
            steps:
              - maestro: [back]
                env:
                when:
              - maestro:
                goal: Go
    """)
    assert result.diagnostics == ()
    assert [node.kind for node in steps_of(result.plan)] == ["maestro", "goal"]


def test_anchors_and_merge_keys_share_values_and_own_keys_win():
    result = compiled("""
        x-base: &base {maxStep: 4, maxRetry: 1, goal: Shared}
        x-other: &other {maxStep: 9, tags: [smoke]}
        scenarios:
          - {id: a, goal: Own, <<: [*base, *other]}
    """)
    scenario, (goal,) = result.plan.scenarios["a"], steps_of(result.plan)
    assert (goal.title, goal.max_step, scenario.max_retry, scenario.tags) == ("Own", 4, 1, ("smoke",))
    assert result.diagnostics == ()


def test_document_markers_around_the_project_are_harmless():
    assert list(plan_of("---\nscenarios: [{id: a, goal: Go}]\n---\n").scenarios) == ["a"]


def test_a_windows_path_finds_its_flow():
    plan = plan_of("scenarios: [{steps: [{maestro: flows\\a.yaml}]}]", {"flows/a.yaml": "appId: a\n---\n- back"})
    assert steps_of(plan)[0].flow == "flows/a.yaml"


def test_mcp_json_may_be_indented_with_tabs():
    plan = plan_of("""scenarios: []\nsettings:\n  mcpJson: |\n    {\n    \t"mcpServers":{"a":{"command":"b\\/c"}}}""")
    assert [(server.name, server.command) for server in plan.settings.mcp_servers] == [("a", "b/c")]


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems refuse such a name")
def test_a_file_name_that_is_not_text_is_reported(tmp_path):
    (tmp_path / "arbigent.yaml").write_text("flows: '*.yml'")
    (tmp_path / os.fsdecode(b"caf\xe9.yml")).write_text("appId: a\n---\n- back")
    assert messages(compile_project(tmp_path / "arbigent.yaml")) == ["this file's name is not valid UTF-8"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("  goal: #1 in the list\n  expect: visible 'Done'", 'the value ends before this "#"'),
        ("  goal: |\n    Pay\n    expect: visible 'Paid'", 'this "expect" is part of the text above it'),
        ("  expect: ! visible 'Error'", '"!" is not part of a check'),
        ("  steps: [{maestro: []}]", "there is no command here, so nothing can fail"),
        ("  goal: !%c0%80 Pay", 'a value starts with "!", and is not a valid tag'),
    ],
)
def test_a_step_that_yaml_reads_otherwise_than_it_was_meant_is_reported(lines, message):
    assert message in messages(compiled(f"scenarios:\n- id: a\n{lines}"))


def test_a_secret_that_a_comment_cuts_short_is_not_repeated():
    diagnostics = compiled("settings:\n  variables:\n    password: hunter #2\nscenarios: []").diagnostics
    assert "yaml" in [each.rule for each in diagnostics] and "hunter" not in repr(diagnostics)


def test_a_flow_header_with_a_no_break_space_says_what_to_type():
    (error,) = compiled("flows: f.yaml", {"f.yaml": "appId:\xa0a.b\n---\n- back"}).errors
    assert "a plain space" in error.hint


def test_a_capture_takes_the_regular_expressions_that_a_run_takes():
    assert plan_of(r"scenarios: [{steps: [{capture: {word: {from: title, regex: '(?<word>\p{L}+)'}}}]}]")


def test_links_that_lead_in_a_circle_give_each_flow_once(tmp_path):
    for name in ("flows/a.yaml", "flows/deep/er/b.yaml", "flows/.hidden/c.yaml", "elsewhere/d.yaml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("appId: a.b\n---\n- back")
    for name, target in {"here": ".", "deep/up": "..", "linked": "../elsewhere"}.items():
        (tmp_path / "flows" / name).symlink_to(target)
    for pattern in ("flows/**/*.yaml", "flows/**", "f*/**/**/*.yaml", (tmp_path / "flows/**").as_posix()):
        plan = succeeded(compile_project(tmp_path / "a.yaml", overlay={"a.yaml": f"flows: '{pattern}'"}))
        assert list(plan.scenarios) == ["flows/a", "flows/deep/er/b", "flows/linked/d"]


def test_a_link_that_leads_nowhere_is_called_so(tmp_path):
    (tmp_path / "arbigent.yaml").symlink_to("gone.yaml")
    (message,) = messages(compile_project(tmp_path / "arbigent.yaml"))
    assert message == 'project file "arbigent.yaml" is a link that leads nowhere'
