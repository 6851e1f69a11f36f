"""Exporting a project in this process, and what the tests export."""

import shutil

from arbigent.cli.main import exit_code_of
from arbigent.engine.loading import compile_afresh
from arbigent.maestro.builtin.runner import BuiltinRunner
from arbigent.maestro.contract import FlowCall
from arbigent.replay.inventory import keys_of
from arbigent.replay.paths import place
from tests.support.fake_clock import FakeClock
from tests.support.maestro_cli import Bench, library_of, write_files
from tests.support.needs import ROOT

SHOP = ROOT / "examples/shop"
SHOP_PASSWORD = "demo-password"


def export(project, output, *arguments):
    flags = ["--project-file", project, "--output", output, "--working-directory", output.parent, *arguments]
    return exit_code_of(["export", "--maestro", *map(str, flags)])


def write_project(folder, text, *stored, platform="web", files=None):
    """`stored` are the files of its goals and statements, in order."""
    write_files(folder, {"arbigent.yaml": text, **(files or {})})
    nodes = compile_afresh(folder / "arbigent.yaml").plan.nodes.values()
    places = [place(platform, node.scenario, key) for node in nodes for key, _ in keys_of(node)]
    routes = zip(places, stored, strict=False)
    write_files(folder, {f"arbigent.routes/{at}.yaml": f"{route}\nformatVersion: 1\n" for at, route in routes})
    return folder / "arbigent.yaml"


def run_flow(flow, driver, clock=None, **env):
    """On the built-in engine, which the differential suite holds to Maestro."""
    bench = Bench(flow.parent, library_of(flow.parent, flow.name), driver, clock=clock or FakeClock())
    (result,) = BuiltinRunner().run([FlowCall(flow=flow.name, env=env)], bench.context)
    return result


def broken_shop(folder, old, new):
    site = shutil.copytree(SHOP / "site", folder / "site")
    script = (site / "shop.js").read_text(encoding="utf-8")
    assert old in script
    (site / "shop.js").write_text(script.replace(old, new), encoding="utf-8")
    return site
