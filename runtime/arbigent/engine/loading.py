"""From a project file, or a stored plan, to a plan that can be run. The compiler is imported only when needed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from arbigent.core.errors import UsageError
from arbigent.core.secrets import Secrets
from arbigent_dsl.plan import storage
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.plan.variables import written_secrets
from arbigent_dsl.source.diagnostics import Diagnostic, did_you_mean

if TYPE_CHECKING:
    from arbigent_dsl.project.adoption import FlowChoice

PROJECT_NAMES = ("arbigent.yaml", "arbigent-project.yaml", "arbigent.yml", "arbigent-project.yml")


@dataclass(frozen=True, slots=True)
class Project:
    plan: Plan
    folder: Path

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return self.plan.warnings

    @property
    def secrets(self) -> Secrets:
        """Those that its files spell out, for a command that shows the plan."""
        return Secrets(written_secrets(self.plan))


class ProjectError(UsageError):
    """A project does not compile. The message lists every diagnostic."""

    def __init__(self, name: str, diagnostics: tuple[Diagnostic, ...], folder: Path) -> None:
        from arbigent_dsl.source import formats

        self.summary = f"{name} does not compile: {formats.summary(diagnostics)}"
        self.diagnostics = diagnostics
        self.folder = folder
        super().__init__(f"{self.summary}\n\n{formats.render(diagnostics, 'text', folder)}")


def find_project(folder: Path = Path()) -> Path:
    """The project file that is meant when none is named."""
    for name in PROJECT_NAMES:
        if (folder / name).exists():
            return folder / name
    others = sorted(path.name for path in folder.glob("*.y*ml"))
    hint = did_you_mean(PROJECT_NAMES[0], others)
    raise UsageError(
        f"there is no {PROJECT_NAMES[0]} or {PROJECT_NAMES[1]} in {folder.resolve()}",
        hint=f"{hint} name the project with --project-file, or start one with `arbigent init`".strip(),
    )


def compile_afresh(
    path: Path,
    *,
    overlay: Mapping[str, str] | None = None,
    allow_unknown_keys: bool = False,
    flows: "FlowChoice | None" = None,
) -> Project:
    """Raises ProjectError. `overlay` is text that stands in for files, by relative path."""
    from arbigent_dsl.compiler import compile_project

    compiled = compile_project(path, overlay=overlay, allow_unknown_keys=allow_unknown_keys, flows=flows)
    if compiled.plan is None:
        name = " ".join(map(str, flows.paths)) if flows and flows.paths else str(path)
        raise ProjectError(name, tuple(compiled.diagnostics), compiled.folder)
    return Project(compiled.plan, compiled.folder)


def load_project(
    path: Path, *, stored: Path | None = None, refresh: bool = False, allow_unknown_keys: bool = False
) -> Project:
    """The plan in the file `stored` while it is up to date, or else a new one, which `refresh` puts there."""
    fresh = storage.load_fresh(stored, path) if stored else None
    # What an earlier command was told to allow must not decide this one's verdict.
    if fresh and (allow_unknown_keys or all(each.rule != "unknown-key" for each in fresh.plan.warnings)):
        return Project(fresh.plan, fresh.folder)
    project = compile_afresh(path, allow_unknown_keys=allow_unknown_keys)
    if stored and refresh:
        # The file only saves time, so a read-only folder is no reason to stop.
        with suppress(OSError):
            storage.dump(project.plan, project.folder, stored)
    return project


def load_plan(file: Path) -> Project:
    """A stored plan as it is, whatever has become of its sources."""
    try:
        stored = storage.load(file)
    except storage.PlanError as error:
        raise UsageError(error.message, hint=error.hint) from error
    return Project(stored.plan, stored.folder)
