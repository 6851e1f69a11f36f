import pytest
from PIL import Image

from arbigent.core.events import Logged
from tests.replay.apps import ADD_MILK, adding
from tests.support.toy_app import Todos, ToyApp


def receipt(clock="09:41", total="$12.00"):
    return ToyApp(f'<h1>Receipt</h1><p id="clock">{clock}</p><p>{total}</p>')


@pytest.fixture
def approved(stage):
    return stage.folder / "arbigent.snapshots/web/main/receipt.png"


def approve(stage, **more):
    stage.steps({"snapshot": "receipt", **more})
    assert stage.run(receipt(), update_snapshots=True).passed


def test_a_missing_picture_is_written_and_fails_whatever_the_retries(stage, approved):
    run = stage.steps({"snapshot": "receipt"}, maxRetry=2).run(receipt())
    assert (run.code, approved.is_file()) == (1, True)
    assert stage.run(receipt()).passed


def test_a_picture_written_for_one_scenario_does_not_pass_the_next(stage):
    leaves = ({"id": name, "dependency": "main", "steps": [{"expect": 'visible "Receipt"'}]} for name in "ab")
    run = stage.project({"id": "main", "steps": [{"snapshot": "receipt"}]}, *leaves).run(receipt())
    assert [scenario.status for scenario in run.result.scenarios] == ["failed", "failed"]


def test_a_difference_fails_with_a_diff_and_leaves_the_approved_picture(stage, approved):
    approve(stage)
    before = approved.read_bytes()
    run = stage.run(receipt(total="$999.00"))
    pictures = {item.kind: stage.results / item.path for item in run.step.attachments}
    assert (run.code, approved.read_bytes()) == (1, before)
    colours = {colour: count for count, colour in Image.open(pictures["snapshot-diff"]).getcolors(10_000)}
    halo = sum(count for (red, green, blue), count in colours.items() if red > green > blue)
    assert halo > colours[230, 0, 40] and run.step.problem.found.startswith(f"{colours[230, 0, 40]:,} of ")
    assert {"snapshot-expected", "snapshot-actual"} <= set(pictures)
    assert stage.run(receipt(total="$999.00"), update_snapshots=True).passed
    assert stage.run(receipt(total="$999.00")).passed


def test_a_tolerance_allows_a_share_of_the_pixels(stage):
    approve(stage, tolerance=5)
    assert stage.run(receipt(total="$999.00")).passed


def test_a_mask_hides_only_its_element(stage):
    approve(stage, mask='id "clock"')
    assert stage.run(receipt(clock="Half past nine")).passed
    assert not stage.run(receipt(total="$999.00")).passed


def test_another_size_and_an_unreadable_picture_are_named(stage, approved):
    approve(stage)
    Image.new("RGB", (10, 20)).save(approved)
    assert "10x20 pixels" in stage.run(receipt()).problem
    approved.write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "Git LFS" in stage.run(receipt()).problem


@pytest.mark.parametrize(("last", "routes"), [('visible "Milk"', 1), ('visible "Tea"', 0)])
def test_a_first_picture_stops_no_later_step_and_costs_no_route(stage, last, routes):
    run = stage.steps({"snapshot": "before"}, ADD_MILK, {"snapshot": "after"}, {"expect": last}).run(Todos(), adding())
    assert (run.code, len(list(stage.folder.glob("arbigent.snapshots/**/*.png")))) == (1, 2)
    assert len(stage.route_files) == routes
    told = [event.message for event in run.events if isinstance(event, Logged)][-1:]
    saved = [f"Saved {file.relative_to(stage.folder).as_posix()}" for file in stage.route_files]
    assert told == (saved or ["What the model solved is not saved, because the attempt did not pass."])
    assert stage.run(Todos(), routes="frozen").passed == bool(routes)
