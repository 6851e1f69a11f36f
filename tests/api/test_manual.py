"""The manual's examples run, and it describes exactly what is public."""

import dataclasses
import re
import subprocess
import sys
from typing import get_args

import pytest

import arbigent
from tests.support import command
from tests.support.needs import ROOT
from tests.support.toy_app import Todos

MANUAL = (ROOT / "docs/python-api.md").read_text(encoding="utf-8")
EXAMPLES = {
    f"{page.name}-{number}": source
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for number, source in enumerate(re.findall(r"(?s)```python\n(.*?)```", page.read_text(encoding="utf-8")), 1)
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_runs(name, provider, monkeypatch):
    monkeypatch.setattr("arbigent.engine.worker.open_driver", lambda platform, request: Todos())
    exec(compile(EXAMPLES[name], name, "exec"), {"__name__": "__main__"})


def test_the_command_finds_the_manuals_driver_by_its_entry_point(folder, provider):
    (source,) = (source for source in EXAMPLES.values() if "(Driver)" in source)
    ((group, name, target),) = re.findall(r'entry-points\."(.*)"\]\n(\w+) = "(.*)"', MANUAL)
    (metadata := folder / "packages/house-1.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: house\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    (metadata.parent / "house_drivers.py").write_text(source)
    flags = "--driver", name, "--device", "lobby", "--openai-endpoint", provider.url, "--expect", 'visible "Ticket 1"'
    command.arbigent("run", "task", "Print a ticket", *flags, cwd=folder, env={"PYTHONPATH": metadata.parent}, code=0)
    assert "lobby" in (folder / "arbigent-result/results.json").read_text()


def test_it_names_everything_public():
    public = [*arbigent.__all__, *(field.name for field in dataclasses.fields(arbigent.Runner))]
    public += [action.__name__ for action in get_args(arbigent.actions.Action)]
    assert [name for name in public if not re.search(rf"[`.]{name}[`(]|import .*\b{name}\b", MANUAL)] == []


def test_every_attribute_that_it_promises_is_there():
    rows = re.findall(r"(?m)^\| `([A-Z]\w+)` \| (`[a-z].*) \|$", MANUAL) + re.findall(r"`([A-Z]\w+)`: ([^|.]*)", MANUAL)
    assert len(rows) >= 15
    for name, attributes in rows:
        kind = getattr(arbigent, name)
        assert set(re.findall(r"`(\w+)`", attributes)) <= set(dir(kind)), name


def test_importing_the_package_imports_nothing_and_its_names_no_heavy_package():
    script = """
import sys, arbigent
assert not hasattr(arbigent, "__wrapped__")
assert [name for name in sys.modules if name.startswith("arbigent")] == ["arbigent"]
from arbigent import *
assert Runner and "Runner" in dir(arbigent) and not hasattr(arbigent, "runner")
assert not {"openai", "anthropic", "mcp", "playwright", "adbutils", "PIL", "click", "yaml"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
