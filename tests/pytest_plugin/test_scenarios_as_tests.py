"""Real pytest, real pytest-xdist and a real browser."""

import sys
from xml.etree import ElementTree

import pytest

from tests.support.command import arbigent

PROJECT = """\
settings:
  os: web
  maxRetry: 0
  web: {server: {directory: site}}
scenarios:
  - id: home
    steps: [{maestro: [{openLink: "{{baseUrl}}"}]}]
  - id: greets
    dependency: home
    tags: [smoke, skip]
    steps: [{expect: 'visible "Hello, {{name}}"'}]
  - id: says goodbye
    dependency: home
    steps:
      - expect: visible "Goodbye"
        timeoutMs: 1500
  - id: on-a-phone
    os: [ios]
    steps: [{expect: visible "Hello"}]
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("<h1>Hello, Ada</h1><script>console.error('no fonts')</script>")
    (tmp_path / "arbigent.yaml").write_text(PROJECT)
    (tmp_path / "other.yaml").write_text("scenarios: [{id: other, goal: Look}]")
    (tmp_path / "pytest.ini").write_text("[pytest]")
    return tmp_path


def pytest_in(folder, *arguments, code):
    plugins = "-p", "arbigent", "-p", "xdist"
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return arbigent("-m", "pytest", *plugins, *arguments, program=sys.executable, cwd=folder, env=env, code=code).out


def collected(folder, *arguments, code=0):
    return [line for line in pytest_in(folder, "--co", "-q", *arguments, code=code).splitlines() if "::" in line]


def test_nothing_is_collected_unless_asked(folder):
    assert collected(folder, code=5) == []


def test_the_default_selection_of_the_default_project(folder):
    assert collected(folder, "--arbigent") == [
        "arbigent.yaml::greets",
        "arbigent.yaml::says goodbye",
        "arbigent.yaml::on-a-phone",
    ]


def test_a_named_file_and_a_tag_as_a_keyword(folder):
    assert collected(folder, "--arbigent", "other.yaml", "arbigent.yaml", "-k", "smoke or other") == [
        "other.yaml::other",
        "arbigent.yaml::greets",
    ]


def test_the_ini_file_and_the_settings_file_apply(folder):
    (folder / "pytest.ini").write_text("[pytest]\narbigent = true\narbigent_args = --exclude-tags smoke")
    (folder / ".arbigent").mkdir()
    (folder / ".arbigent/settings.yml").write_text("run: {scenario-ids: [home, greets], project-file: arbigent.yaml}")
    assert collected(folder) == ["arbigent.yaml::home"]


def test_a_bad_project_or_flag_is_a_collection_error(folder):
    assert "--tags" in pytest_in(folder, "--arbigent", "--arbigent-args=--tgs x", code=2)
    (folder / "arbigent.yaml").write_text("scenarios: [{id: a, goal: A, dependency: b}]")
    assert "arbigent.yaml:1:42: error" in pytest_in(folder, "--arbigent", code=2)


def test_a_selection_that_is_all_for_another_platform_is_no_pass(folder):
    shown = pytest_in(folder, "--arbigent", "--arbigent-args=--scenario-ids on-a-phone", code=2)
    assert "none of the selected scenarios runs on web" in shown


@pytest.mark.slow
def test_xdist_distributes_scenarios_and_each_keeps_its_verdict(folder):
    flags = "--arbigent-args=--variables name=Ada --maestro-engine builtin"
    shown = pytest_in(folder, "--arbigent", flags, "-n2", "-v", "--junit-xml=out.xml", code=1)
    assert "1 failed, 1 passed, 1 skipped" in shown
    assert "PytestWarning: console error: no fonts" in shown
    assert "[gw0]" in shown and "[gw1]" in shown
    cases = {case.get("name"): case for case in ElementTree.parse(folder / "out.xml").iter("testcase")}
    failure = cases["says goodbye"].find("failure").text
    assert "arbigent.yaml:15:" in failure and 'visible "Goodbye"' in failure
    assert (folder / failure.split()[-1]).is_file()
    assert cases["on-a-phone"].find("skipped") is not None


def test_xdist_workers_do_not_share_a_device(folder):
    shown = pytest_in(folder, "--arbigent", "other.yaml", "--arbigent-args=--os android --device one", "-n2", code=1)
    assert "2 pytest workers cannot share a device" in shown
