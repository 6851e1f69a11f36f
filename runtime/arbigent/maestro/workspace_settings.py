"""What a flow's workspace configuration says about running it. The compiler reads which flows it chooses."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arbigent.maestro.contract import FlowCall, FlowContext, FlowResult, FlowRunner
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.maestro.model import FlowLibrary
from arbigent_dsl.source.diagnostics import Diagnostic


@dataclass(frozen=True, slots=True)
class WorkspaceSettings:
    path: str = ""
    honor_modal_views: bool | None = None
    has_output_folder: bool = False


def settings_of(call: FlowCall, context: FlowContext) -> WorkspaceSettings:
    flow = context.library.flows[call.flow]
    if flow.config:
        return _read(context.project_folder / flow.config, flow.config)
    for folder in PurePosixPath(flow.path).parents:
        for path in (folder / "config.yaml", folder / "config.yml"):
            if (file := context.project_folder / path).is_file():
                return _read(file, str(path))
    return WorkspaceSettings()


class WarnsOfIgnoredSettings:
    """An engine that says, once in a run, which of these settings it does not apply."""

    def __init__(self, runner: FlowRunner) -> None:
        self.name = runner.name
        self._runner = runner
        self._said: set[str] = set()

    def refusals(self, library: FlowLibrary, flow: str, platform: Platform) -> list[Diagnostic]:
        return self._runner.refusals(library, flow, platform)

    def run(self, calls: Sequence[FlowCall], context: FlowContext) -> Iterator[FlowResult]:
        for settings in (settings_of(call, context) for call in calls):
            ignored = []
            if settings.has_output_folder:
                ignored.append("testOutputDir is not used: a flow's files are among the results; see --results-dir")
            if settings.honor_modal_views is not None and context.driver.platform == "ios" and self.name != "cli":
                ignored.append("snapshotKeyHonorModalViews is not used: it needs --maestro-engine cli")
            for line in (f"{settings.path}: {each}" for each in ignored):
                if line not in self._said:
                    self._said.add(line)
                    context.log("warn", line)
        return self._runner.run(calls, context)


def _read(file: Path, path: str) -> WorkspaceSettings:
    """A file of that name need not be Maestro's. One that is, the compiler has checked."""
    import yaml

    try:
        config = yaml.safe_load(file.read_bytes())
    except (OSError, ValueError, yaml.YAMLError):
        config = None
    if not isinstance(config, dict):
        return WorkspaceSettings()
    honor = None
    with suppress(LookupError, TypeError):
        honor = config["platform"]["ios"]["snapshotKeyHonorModalViews"]
    return WorkspaceSettings(path, honor if isinstance(honor, bool) else None, bool(config.get("testOutputDir")))
