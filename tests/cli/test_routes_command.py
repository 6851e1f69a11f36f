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
    assert cli("routes", "prune").out.startswith("android/removed/sign-in-0123abcd.yaml\n1 file removed, and kept in")
    assert [file.exists() for file in (old, notes, elsewhere, gone.parent)] == [True, True, True, False]


def test_prune_touches_nothing_while_the_project_does_not_compile(recorded, cli):
    recorded.file.write_text("scenarios: [")
    cli("routes", "prune", code=2)
    assert recorded.route_files


def test_prune_touches_nothing_while_the_project_has_a_warning(recorded, cli):
    recorded.file.write_text("scenarios:\n  - id: main\n    goal: Change my name to #Ada\n")
    assert "nothing is pruned while the project has 1 warning" in cli("routes", "prune", code=2).err
    assert recorded.route_files


def test_prune_does_not_go_by_a_plan_that_is_out_of_date(recorded, cli):
    project = recorded.file.read_text()
    recorded.steps({"goal": "Sign out"})
    cli("compile", "--output", "old.json")
    recorded.file.write_text(project)
    cli("routes", "prune", "--plan", "old.json", code=2)
    assert recorded.route_files


def test_what_was_pruned_comes_back_but_never_over_a_newer_route(recorded, cli, write):
    (route,) = recorded.route_files
    content, other = route.read_bytes(), write("arbigent.routes/ios/gone/sign-in-0123abcd.yaml", "old")
    recorded.steps({"goal": "Sign out"})
    assert "2 files removed" in cli("routes", "prune").out
    write(other, "new")
    assert "1 file restored" in cli("routes", "restore").out
    assert (route.read_bytes(), other.read_text()) == (content, "new")
    cli("routes", "restore", code=2)


def test_a_route_under_an_earlier_name_is_kept_until_it_has_a_successor(recorded, cli, write):
    (route,) = recorded.route_files
    earlier = route.rename(route.with_name(f"with-a-secret-{route.name[-13:]}"))
    assert cli("routes", "prune").out == "0 files removed.\n"
    write(route, earlier.read_bytes())
    assert cli("routes", "prune").out.startswith(f"web/main/{earlier.name}\n1 file")


@pytest.fixture
def proposed(recorded):
    assert recorded.run(Profile("Store"), renaming("Store"), reports=True).scenario.healed
    return recorded


def test_a_proposal_waits_through_other_runs_until_it_is_dismissed(proposed, cli):
    route = proposed.route_files[0].read_bytes()
    assert not proposed.run(Profile("Store"), reports=True, routes="frozen").result.passed
    cli("run", "--tags", "absent", code=2)
    assert 'button "Store"' in cli("routes", "diff").out
    assert cli("routes", "dismiss", "main").out.startswith("dismissed  web/main/")
    assert not (proposed.results / "routes").exists() and proposed.route_files[0].read_bytes() == route
    cli("routes", "dismiss", code=2)


def test_a_proposal_outlives_a_second_heal_and_goes_once_the_route_replays_as_it_is(proposed, cli):
    assert proposed.run(Profile("Store"), renaming("Store"), reports=True).scenario.healed
    assert 'button "Store"' in cli("routes", "diff").out
    assert proposed.run(Profile("Save"), reports=True).step.method == "replayed"
    assert not (proposed.results / "routes").exists()


def test_list_says_that_a_route_of_format_1_lacks_evidence(recorded, cli):
    assert "evidence" not in cli("routes", "list").out
    recorded.route_files[0].write_text(
        'goal: Change my name to Ada\nactions:\n- do: click\n  target: button "Save"\n'
        'proof:\n- visible "Ada"\nformatVersion: 1\n'
    )
    listed = cli("routes", "list").out
    assert listed.startswith("replayed  ") and listed.splitlines()[1].endswith(".yaml  (lacks evidence)")
    assert "0 of 1 will need the model" in listed and "--routes refresh" in listed
