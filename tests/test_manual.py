"""The examples, commands and links of the README and the manual are held to the product."""

import re

import click
import pytest
import yaml

from arbigent.cli.main import arbigent
from arbigent.replay.file_format import read_stored
from arbigent_dsl.compiler import compile_project
from arbigent_dsl.language.parsing import parse_check
from arbigent_dsl.language.tree import ROLES, STATES
from tests.support.needs import ROOT

PAGES = {page: page.read_text(encoding="utf-8") for page in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]}
PROJECT_KEYS = {"settings", "scenarios", "reusableScenarios", "flows", "include", "fixedScenarios", "steps"}
FLOW = "appId: example\n---\n- launchApp\n"


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page, text in PAGES.items()
        for number, block in enumerate(re.findall(rf"(?ms)^```{language}\n(.*?)^```", text), 1)
    ]


def as_project(text):
    """An example may show only a list of steps, or leave out the scenarios."""
    document = yaml.safe_load(text)
    if "steps" in document:
        document = {"scenarios": [{"id": "example", **document}]}
    if not document.keys() & {"scenarios", "flows"}:
        document["scenarios"] = [{"id": "example", "goal": "Look"}]
    return yaml.safe_dump(document)


def files_named_in(text):
    """Stand-ins for the flows and included projects that an example only names."""
    paths = {path.replace("**/", "").replace("*", "one") for path in re.findall(r"[\w.*/-]+/[\w*-]+\.ya?ml", text)}
    included = "scenarios: [{id: included, goal: Look}]"
    files = {path: included if re.search(rf"include:.*{path.split('/')[0]}", text) else FLOW for path in paths}
    files |= dict.fromkeys(re.findall(r"fixtures/[\w.-]+", text), "")
    tagged = FLOW.replace("---", "tags: [android-only]\n---")
    return files | {".maestro/a.yaml": FLOW, ".maestro/b.yaml": tagged, "e2e/a.yaml": FLOW, "e2e/ios-only/a.yaml": FLOW}


@pytest.mark.parametrize("text", blocks("yaml"))
def test_every_yaml_example_compiles(text, tmp_path):
    keys = set(yaml.safe_load(text))
    if "formatVersion" in keys:
        (tmp_path / "route.yaml").write_text(text)
        assert read_stored(tmp_path, "route.yaml").proof
        return
    if not keys & PROJECT_KEYS:
        # Pipelines and settings files have tests of their own.
        assert keys & {"jobs", "stages", "run"}
        return
    for path, content in (files_named_in(text) | {"arbigent.yaml": as_project(text)}).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(content)
    assert [found.message for found in compile_project(tmp_path / "arbigent.yaml").diagnostics] == []


@pytest.mark.parametrize("text", blocks("check"))
def test_every_example_of_a_check_parses(text):
    assert all(map(parse_check, text.splitlines()))


def test_every_role_and_state_is_listed():
    assert [word for word in {*ROLES, *STATES} if f"`{word}`" not in PAGES[ROOT / "docs/checks.md"]] == []


def shown_commands():
    code = (span for text in PAGES.values() for span in re.findall(r"(?s)```(?:sh|yaml).*?```|`[^`\n]+`", text))
    lines = (line for span in code for line in re.findall(r"(?:[`\n]|&& |: |- |exec )arbigent ([a-z-][^`\n&#]*)", span))
    return sorted(set(map(str.strip, lines)))


@pytest.mark.parametrize("line", shown_commands())
def test_every_command_and_flag_that_is_shown_exists(line):
    words, command = line.split(), arbigent
    words[:2] = ["run task"] if words[:2] == ["run", "task"] else words[:2]
    words[:0] = ["run"] if words[0].startswith("--") and words[0] not in ("--help", "--version") else []
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command = command.get_command(click.Context(command), words.pop(0))
    assert command is not None
    known = {"--help", *(spelling for flag in command.params for spelling in flag.opts + flag.secondary_opts)}
    assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / path).resolve() if path else page
        if not target.exists() or (anchor and anchor not in anchors(PAGES[target])):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in PAGES[ROOT / "README.md"]] == []
