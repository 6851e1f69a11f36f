import pytest

from tests.replay.apps import RENAME, Profile, record_rename, renaming


@pytest.fixture
def recorded(stage, folder):
    record_rename(stage)
    return stage


def test_list_and_dry_run_say_what_will_need_the_model(recorded, cli):
    recorded.steps(RENAME, {"goal": "Sign out"}, {"goal": "Pick the cheapest", "replay": False})
    assert cli("routes", "list").out.splitlines() == [
        "replayed          main: Change my name to Ada",
        f"                  {recorded.route_files[0].relative_to(recorded.folder).as_posix()}",
        "needs the model   main: Sign out",
        "always the model  main: Pick the cheapest",
        "On web, 2 of 3 will need the model.",
    ]
    assert "On ios, 3 of 3" in cli("routes", "list", "--os", "ios").out
    dry = cli("run", "--dry-run").out
    assert "Change my name to Ada  [replayed]" in dry
    assert "Sign out  [needs the model]" in dry


def test_diff_shows_what_a_heal_proposes(recorded, cli):
    assert "holds no proposal" in cli("routes", "diff").err
    recorded.run(Profile("Store"), renaming("Store"))
    assert '-  target: button "Save"\n+  target: button "Store"' in cli("routes", "diff", "main").out
    assert 'did you mean "main"' in cli("routes", "diff", "mian", code=2).err


def test_accepting_nothing_is_an_error(recorded, cli):
    assert "holds no proposal" in cli("routes", "accept", code=2).err


def test_prune_removes_only_routes_that_nothing_uses(recorded, cli, write):
    (old,) = recorded.route_files
    notes = write("arbigent.routes/web/main/notes.yaml", "ours")
    elsewhere = write(f"arbigent.routes/ios/main/{old.name}", old.read_bytes())
    gone = write("arbigent.routes/android/removed/sign-in-0123abcd.yaml", "not even readable: [")
    assert "1 file no longer in use" in cli("routes", "list").out
    assert "1 file would be removed" in cli("routes", "prune", "--dry-run").out
    assert gone.exists()
    assert cli("routes", "prune").out == "android/removed/sign-in-0123abcd.yaml\n1 file removed.\n"
    assert [file.exists() for file in (old, notes, elsewhere, gone.parent)] == [True, True, True, False]


def test_prune_touches_nothing_while_the_project_does_not_compile(recorded, cli):
    recorded.file.write_text("scenarios: [")
    cli("routes", "prune", code=2)
    assert recorded.route_files
