"""Route files as reviewers edit them, and as version control leaves them."""

import threading

import pytest

from arbigent.core.errors import UsageError
from arbigent.replay.file_format import files_of, read_stored
from arbigent.replay.paths import file_name
from arbigent.replay.store import write_files
from tests.replay.apps import RENAME, Profile, record_rename, renaming
from tests.support.needs import ROOT

AS_PEOPLE_SAVE_IT = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "comments": lambda text: f"# Reviewed\n---\n{text}\n\n# End".encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}
DAMAGED = {
    "cut short": (lambda text: text[: text.index("- do: input_text")], "may be cut short"),
    "empty": (lambda text: "", "cannot be read"),
    "conflict": (lambda text: text.replace("proof:", "<<<<<<< HEAD\nproof:") + "=======\n>>>>>>> x\n", "conflict"),
    "newer": (lambda text: text.replace("formatVersion: 2", "new: key\nformatVersion: 3"), "from a newer arbigent"),
    "typo": (lambda text: text.replace("target", "traget", 1), 'did you mean "target"'),
    "bad selector": (lambda text: text.replace('button "Edit"', 'buton "Edit"'), ".yaml:4:11"),
    "no proof": (lambda text: text[: text.index("proof:")] + "formatVersion: 2\n", 'no "proof"'),
}


@pytest.mark.parametrize("saved", AS_PEOPLE_SAVE_IT.values(), ids=AS_PEOPLE_SAVE_IT)
def test_it_replays_however_it_was_saved(stage, saved):
    record_rename(stage)
    (file,) = stage.route_files
    file.write_bytes(saved(file.read_text()))
    assert stage.run(Profile(), routes="frozen").passed


@pytest.mark.parametrize(("damage", "said"), DAMAGED.values(), ids=DAMAGED)
def test_a_damaged_file_is_named_before_a_device_starts_and_is_left_alone(stage, damage, said):
    record_rename(stage)
    (file,) = stage.route_files
    file.write_text(text := damage(file.read_text()))
    app = Profile()
    with pytest.raises(UsageError) as refusal:
        stage.run(app, renaming())
    assert file.name in refusal.value.message
    assert said in refusal.value.message.replace("Did", "did")
    assert (app.attempts, file.read_text()) == (0, text)
    assert stage.run(app, renaming(), routes="refresh").passed
    assert stage.run(app, routes="frozen").passed


def test_a_reviewer_can_fix_a_target_by_hand(stage):
    record_rename(stage)
    (file,) = stage.route_files
    file.write_text(file.read_text().replace('button "Save"', "button /save|store/"))
    assert stage.run(Profile("Store"), routes="frozen").passed


def test_editing_the_proof_cannot_outvote_the_projects_expect(stage):
    record_rename(stage)
    (file,) = stage.route_files
    file.write_text(file.read_text().replace('proof:\n- visible "Saved"', 'proof:\n- visible "Ada"'))
    assert not stage.run(Profile(result="<p>Lost</p>"), routes="frozen").passed


@pytest.mark.parametrize("file", sorted((ROOT / "examples").rglob("*.routes/*/*/*.yaml")), ids=lambda file: file.stem)
def test_a_route_is_written_as_it_was_read(file):
    written = files_of(read_stored(file.parent, file.name))[".yaml"]
    assert written.partition(b"formatVersion")[0] == file.read_bytes().partition(b"formatVersion")[0]


def test_a_reader_never_sees_half_of_a_parallel_write(tmp_path):
    contents, stem = [letter * 200_000 for letter in (b"a", b"b", b"c")], tmp_path / "route"
    write_files(stem, {".yaml": contents[0]})

    def write(content):
        for _ in range(30):
            write_files(stem, {".yaml": content})

    writers = [threading.Thread(target=write, args=(content,)) for content in contents]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        assert stem.with_suffix(".yaml").read_bytes() in contents
    assert [file.name for file in tmp_path.iterdir()] == ["route.yaml"]


def test_workers_that_solve_one_goal_leave_one_good_route(stage):
    leaves = ({"id": f"leaf-{n}", "dependency": "named", "steps": [{"expect": 'visible "Ada"'}]} for n in range(6))
    stage.project({"id": "named", "steps": [RENAME]}, *leaves)
    assert stage.run(Profile, renaming(), workers=3).passed
    assert len(stage.route_files) == 1
    assert stage.run(Profile, routes="frozen", workers=3).passed


def test_scenario_ids_become_distinct_safe_folder_names():
    ids = ["login", "Login", "../login", "a/b", "a-b", "con", "ログイン", "x" * 300, "x" * 301, "..", "a:b?"]
    names = [file_name(one) for one in ids]
    assert len({name.casefold() for name in names}) == len(ids)
    assert [name for name in names if len(name.encode()) > 130 or set(name) & set("./\\:?") or name == "con"] == []


def test_a_text_that_a_comment_cuts_short_is_not_typed(tmp_path):
    lines = [
        "goal: Move",
        "actions:",
        "- do: input_text",
        "  text: Flat #4",
        "proof: [visible 'a']",
        "formatVersion: 1",
    ]
    (tmp_path / "route.yaml").write_text("\n".join(lines))
    with pytest.raises(UsageError, match=r'route\.yaml:4:14: the value ends before this "#"'):
        read_stored(tmp_path, "route.yaml")
