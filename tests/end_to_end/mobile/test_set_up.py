"""The build and the ports, from the project file and the command line."""

import zipfile

import pytest

from arbigent.cli.main import exit_code_of
from tests.support.devices.apps import NOTES

PROJECT = """
settings:
  android: {app: out/notes.apk, reverse: [8081]}
  ios: {app: out/Notes.app}
scenarios:
  - {id: first, steps: [expect: visible "My notes"]}
  - {id: second, steps: [expect: visible "My notes"]}
"""


@pytest.fixture
def built(project, monkeypatch):
    project.write(PROJECT)
    (project.folder / "out/Notes.app").mkdir(parents=True)
    (project.folder / "out/Notes.app/Info.plist").write_text(NOTES)
    with zipfile.ZipFile(project.folder / "out/notes.apk", "w") as apk:
        apk.writestr("AndroidManifest.xml", NOTES)
    monkeypatch.chdir(project.folder)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    return project


@pytest.mark.parametrize("platform", ["android", "ios"])
def test_a_run_installs_the_build_once(lab, built, platform):
    device = getattr(lab, platform)()
    device.show(NOTES)
    assert exit_code_of(built.command(device)) == 0
    assert len(device.installs) == 1 and len(built.outcomes) == 2


def test_ports_last_for_the_run_and_doctor_neither_forwards_nor_installs(lab, built, monkeypatch):
    device = lab.android()
    device.show(NOTES)
    forwarded = set()
    monkeypatch.setattr(device.faults, "take", lambda _: forwarded.update(device.reversed))
    assert exit_code_of(["doctor", "--os", "android"]) == 0
    assert (forwarded, device.installs) == (set(), [])
    assert exit_code_of(built.command(device)) == 0
    assert (forwarded, device.reversed) == ({"tcp:8081"}, {})


def test_the_flag_is_refused_for_a_missing_file_and_for_the_web(lab, built, capsys):
    assert exit_code_of(["run", "--os", "android", "--app", "gone.apk"]) == 3
    assert "no build to install at gone.apk" in capsys.readouterr().out
    assert exit_code_of(["run", "--os", "web", "--app", "out/notes.apk"]) == 3
    assert "--app installs a build on a phone" in "".join(capsys.readouterr())
