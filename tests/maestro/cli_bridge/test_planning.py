"""What the bridge decides before the CLI starts: refusals, batches and the files that it lays out."""

import pytest
import yaml

from arbigent.maestro.cli_bridge.refusals import refusals
from arbigent.maestro.cli_bridge.runner import batches
from arbigent.maestro.cli_bridge.workspace import stage, with_active_start_hook
from arbigent.maestro.contract import FlowCall
from tests.support.maestro_cli import library_of, write_files

HEADER = "appId: shop\n---\n"


def library(folder, files):
    write_files(folder, files)
    return library_of(folder, *(name for name in files if name.endswith(".yaml")))


@pytest.mark.parametrize(
    ("platform", "flow", "refused"),
    [
        ("web", HEADER + "- pressKey: enter\n- pressKey: Tab", [(4, "only Enter and Backspace")]),
        ("web", HEADER + "- openLink: /cart", [(3, "no relative link")]),
        ("web", "url: /shop\n---\n- back\n- launchApp", [(4, "no relative link")]),
        ("web", HEADER + "- runFlow: {when: {platform: Android}, commands: [pressKey: Home]}", []),
        ("android", HEADER + "- pressKey: Home\n- openLink: /cart", []),
        ("ios", HEADER + "- tapOn: {text: Buy, below: {css: h1}}", [(3, "only on the web")]),
        ("android", "url: http://shop.test\n---\n- back", [(1, "only on the web")]),
    ],
)
def test_what_the_cli_would_fail_on_is_refused_by_line(tmp_path, platform, flow, refused):
    found = refusals(library(tmp_path, {"flow.yaml": flow}), "flow.yaml", platform)
    assert len(found) == len(refused)
    for diagnostic, (line, words) in zip(found, refused, strict=True):
        assert diagnostic.position.line == line and words in diagnostic.message


def test_a_subflow_is_refused_once(tmp_path):
    files = {"flow.yaml": HEADER + "- runFlow: sub.yaml\n" * 2, "sub.yaml": HEADER + "- pressKey: Home"}
    assert [str(each.position) for each in refusals(library(tmp_path, files), "flow.yaml", "web")] == ["sub.yaml:3:3"]


@pytest.mark.parametrize(("platform", "sizes"), [("web", [3, 1, 1]), ("android", [3, 2])])
def test_a_start_is_shared_until_a_capture_or_lingering_arguments(tmp_path, platform, sizes):
    flows = library(tmp_path, {"a.yaml": HEADER + "- back", "b.yaml": HEADER + "- launchApp: {arguments: {x: 1}}"})
    calls = [
        FlowCall(flow="a.yaml", env={"user": "ada"}),
        FlowCall(flow="a.yaml", env={"user": "bob"}),
        FlowCall(flow="a.yaml", captures={"id": "output.id"}),
        FlowCall(flow="b.yaml"),
        FlowCall(flow="a.yaml"),
    ]
    assert [len(batch) for batch in batches(calls, flows, platform)] == sizes


@pytest.mark.parametrize(
    "header",
    [
        "appId: x\nonFlowStart:\n  - back\n  - scroll\n",
        "appId: x\r\nonFlowStart:\r\n- back\r\n- scroll\r\n",
        "name: 😀\nonFlowStart: # set-up [first]\n    -\n      # a - b\n      back\n    - scroll\nappId: x\n",
        "{appId: x, tags: [a], onFlowStart: [back, scroll]}\n",
        "appId: x\nonFlowStart: &hook\n  - tapOn: a\n    label: b\n",
        "appId: x\nonFlowStart: []\n",
    ],
)
def test_a_start_hook_gains_one_command_however_it_is_written(header):
    before, _ = yaml.safe_load_all(text := header + "---\n- back\n")
    after, commands = yaml.safe_load_all(with_active_start_hook(text))
    assert after == {**before, "onFlowStart": [{"evalScript": "${0}"}, *before["onFlowStart"]]}
    assert commands == ["back"]


def test_paths_that_leave_the_project_resolve_inside_the_workspace(tmp_path):
    project, workspace = tmp_path / "project", tmp_path / "workspace"
    files = {
        "flows/a.yaml": HEADER + "- runFlow: ../../common/b.yaml\n- assertScreenshot: shots/${name}",
        "../common/b.yaml": HEADER + "- runScript: ../project/seed.js",
        "seed.js": "output.seeded = true",
        "flows/shots/home.png": b"picture",
        "flows/shots/notes.txt": "not a picture",
    }
    write_files(project, files)
    stage(
        [FlowCall(flow="flows/a.yaml")],
        library_of(project, "flows/a.yaml"),
        "ios",
        project_folder=project,
        folder=workspace,
    )

    header, (command,) = yaml.safe_load_all((workspace / "flow-1/a.yaml").read_text())
    assert header["appId"] == "shop"
    flows = (workspace / command["runFlow"]).parent
    assert flows.is_relative_to(workspace)
    assert (flows / "../../common/../project/seed.js").read_text() == "output.seeded = true"
    assert [file.name for file in (flows / "shots").iterdir()] == ["home.png"]


@pytest.mark.parametrize(
    ("written", "staged"),
    [
        ("assertWithAI: It says 007", {"assertWithAI": {"assertion": "It says 007", "optional": False}}),
        ("assertNoDefectsWithAI", {"assertNoDefectsWithAI": {"optional": False}}),
        ("assertNoDefectsWithAI: {label: Neat}", {"assertNoDefectsWithAI": {"label": "Neat", "optional": False}}),
        ("extractTextWithAI: |\n    the code", {"extractTextWithAI": {"query": "the code", "optional": False}}),
        ("assertWithAI: {assertion: a, optional: true}", {"assertWithAI": {"assertion": "a", "optional": True}}),
        (
            "retry: {commands: [assertNoDefectsWithAI]}",
            {"retry": {"commands": [{"assertNoDefectsWithAI": {"optional": False}}]}},
        ),
        ("tapOn: assertNoDefectsWithAI", {"tapOn": "assertNoDefectsWithAI"}),
    ],
)
def test_an_ai_command_is_optional_only_where_the_flow_says_so(tmp_path, written, staged):
    text = (
        f"appId: shop\nonFlowComplete: [assertNoDefectsWithAI]\n---\n- inputText: 007\n- runFlow: b.yaml\n- {written}"
    )
    flows = library(tmp_path, {"a.yaml": text, "b.yaml": f"{HEADER}- {written}"})
    stage([FlowCall(flow="a.yaml")], flows, "ios", project_folder=tmp_path, folder=tmp_path / "staged")

    (called,), (subflow,) = (list(tmp_path.glob(f"staged/files/**/{name}")) for name in (".arbigent-*", "b.yaml"))
    header, commands = yaml.safe_load_all(called.read_text())
    assert header["onFlowComplete"] == [{"assertNoDefectsWithAI": {"optional": False}}]
    assert commands[-1] == list(yaml.safe_load_all(subflow.read_text()))[1][0] == staged
    assert "inputText: 007\n" in called.read_text()
