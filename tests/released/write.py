"""Wrote the files in board/, but for the project and its flow: `python -m tests.released.write`.

It ran in a checkout of commit 223ffda, with this folder copied in. Files from a later commit would test nothing.
The reports that nothing reads back (report.html, junit.xml and result.yml) were then removed from the two shards.
"""

import os
import shutil
import tempfile
from pathlib import Path

from tests.released import board_app
from tests.support.command import arbigent
from tests.support.needs import ROOT
from tests.support.provider_server import ProviderServer
from tests.support.scripted_model import ScriptedModel, achieved, call, choose, click, number_of, says, type_into

BOARD = Path(__file__).with_name("board")


def drag_to_build(text):
    return call("drag", '"Plan"', to_element=number_of('"Build"', text))(text)


def judge(text):
    if "tidy" in text.partition("</statements>")[0]:
        return says("yes")(text)
    return says("yes", '"Shared"', 'heading "Board"', provable=True)(text)


GOALS = {
    "Save the title": [
        click("No thanks", popup=True),
        choose('"Size"', "Large"),
        type_into('"Title"', "Milk", clear=True, submit=True),
        achieved("Saved"),
    ],
    "Order": [click("Order the usual"), achieved("Ordered")],
    "Archive": [click('"Archive"'), achieved("Archived")],
    "Print": [click('"Print"'), call("wait", milliseconds=2000), achieved("Printed")],
    "every way": [
        call("double_click", '"Plan"'),
        call("hover", '"Build"'),
        call("select_text", "Read the notes", text="notes"),
        drag_to_build,
        call("drag", x=20, y=600, to_x=200, to_y=620),
        call("click_at", x=120, y=560),
        click('"Star"'),
        call("press_key", key="tab", count=2),
        call("scroll", direction="up"),
        call("back"),
        click('button "Share"'),
        achieved('"Shared"', '"Opened"'),
    ],
    "Play film": [click("Film 1"), call("focus", "Film 2"), achieved("Playing")],
    "Hold a card": [call("long_press", '"Plan"'), call("swipe", '"Build"', direction="left"), achieved("Held")],
}


def main():
    with tempfile.TemporaryDirectory() as scratch, ProviderServer(ScriptedModel(GOALS, judge)) as provider:
        path = [board_app.installed(Path(scratch)), ROOT, os.environ.get("PYTHONPATH", "")]
        env = {"PYTHONPATH": os.pathsep.join(map(str, path)), "OPENAI_API_KEY": "none"}

        def run(*flags, code=0):
            (BOARD / "inputs.txt").unlink(missing_ok=True)
            arbigent("run", "--openai-endpoint", provider.url, *flags, cwd=BOARD, env=env, code=code)

        arbigent("compile", cwd=BOARD, env=env, code=0)
        web = "--driver", "board"
        phone = "--driver", "phone", "--os", "android", "--scenario-ids", "phone"
        run(*web, "--exclude-tags", "broken", "--update-snapshots")
        run(*phone)
        for name, flags in {"web": (*web, "--exclude-tags", "broken,judged"), "android": phone}.items():
            run(*flags, "--routes", "frozen")
            (BOARD / "inputs.txt").rename(BOARD / f"inputs-{name}.txt")
        for shard, code in ((1, 0), (2, 1)):
            run(*web, "--shard", f"{shard}/2", "--results-dir", f"shard-{shard}", code=code)
        (BOARD / "inputs.txt").unlink()
        shutil.rmtree(BOARD / "arbigent-result")


if __name__ == "__main__":
    main()
