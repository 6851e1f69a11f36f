"""Closed streams, old locales, and values that were damaged on their way in."""

import sys

import pytest

from arbigent.replay.paths import place
from tests.support.command import ARBIGENT, arbigent

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
needs_locales = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are always Unicode")


def test_a_command_works_with_its_streams_closed(shop, folder):
    arbigent("-c", '"$0" compile <&- >&- 2>&-', ARBIGENT, cwd=folder, program="sh", code=0)
    assert (folder / ".arbigent/plan.json").is_file()


@needs_locales
def test_a_file_that_the_locale_cannot_name_is_not_called_missing(write, folder):
    write("arbigent.yaml", "include: café.yaml")
    write("café.yaml", "scenarios: [{goal: Pay}]")
    assert "PYTHONUTF8=1" in arbigent("compile", cwd=folder, env=ASCII, code=2).err


@needs_locales
def test_routes_that_the_locale_cannot_name_are_not_pruned(write, folder):
    write("arbigent.yaml", "scenarios: [{id: café, goal: Pay}]")
    route = write(f"arbigent.routes/{place('web', 'café', 'pay-0123abcd')}.yaml", "")
    assert "PYTHONUTF8=1" in arbigent("routes", "prune", cwd=folder, env=ASCII, code=3).err
    assert route.exists()


def test_a_value_in_another_encoding_is_refused_and_not_typed_as_something_else(cli, shop):
    assert 'the value of "user" is not text' in cli("run", "--variables", "user=Zo\udceb", code=2).err


@pytest.mark.parametrize(("value", "warned"), [("hunter2\n", True), ("hunter2\r", True), ("one\ntwo\n", False)])
def test_a_secret_with_a_stray_line_break_draws_a_warning(cli, write, monkeypatch, value, warned):
    write("arbigent.yaml", "{settings: {secrets: {pin: PIN}}, scenarios: [{goal: 'Type {{pin}}'}]}")
    monkeypatch.setenv("PIN", value)
    assert ('the secret "pin" ends in a line break' in cli("run", "--dry-run").err) == warned
