"""The choice between the Maestro CLI and the built-in engine."""

from arbigent.core.errors import FatalFault
from arbigent.core.events import Log
from arbigent.maestro.cli_bridge.installation import find_executable, inspect_installation, not_installed
from arbigent.maestro.contract import FlowRunner
from arbigent.maestro.workspace_settings import WarnsOfIgnoredSettings
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.project.settings import MaestroEngine


def choose_runner(engine: MaestroEngine, platform: Platform, log: Log) -> FlowRunner:
    """The runner for a whole run, safe to share among workers. `FatalFault` when `cli` is asked for and unusable."""
    return WarnsOfIgnoredSettings(_chosen(engine, platform, log))


def _chosen(engine: MaestroEngine, platform: Platform, log: Log) -> FlowRunner:
    if engine == "builtin":
        return _builtin()
    executable = find_executable()
    if executable is None:
        if engine == "cli":
            raise not_installed()
        return _builtin()
    try:
        installation = inspect_installation(executable, platform)
    except FatalFault as unusable:
        if engine == "cli":
            raise
        log("warn", f"Flows run on the built-in engine, because {unusable.message}")
        return _builtin()

    from arbigent.maestro.cli_bridge.adb import other_port
    from arbigent.maestro.cli_bridge.runner import CliRunner

    if engine == "auto" and platform == "android" and (reason := other_port()):
        log("warn", f"Flows run on the built-in engine, because {reason}")
        return _builtin()
    log("debug", f"Flows run on Maestro {installation.version} ({executable})")
    return CliRunner(installation)


def _builtin() -> FlowRunner:
    from arbigent.maestro.builtin.runner import BuiltinRunner

    return BuiltinRunner()
