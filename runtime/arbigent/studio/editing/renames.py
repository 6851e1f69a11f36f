"""Routes and approved pictures are filed under a scenario's id, so they must follow when it changes."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from arbigent.replay.paths import file_name, routes_folder, snapshots_folder
from arbigent_dsl.plan.model import Plan


class Renames:
    """Both names have the files until a save shows which one stays. An undo may bring either back."""

    def __init__(self, project_folder: Path, routes_dir: Path | None) -> None:
        self._project_folder = project_folder
        self._routes_dir = routes_dir
        self._aliases: list[set[str]] = []

    def note(self, old: str, new: str) -> None:
        known = next((names for names in self._aliases if old in names), None)
        if known is None:
            self._aliases.append({old, new})
        else:
            known.add(new)

    def follow(self, plan: Plan) -> None:
        """Replaces nothing, as the new name may be that of a scenario whose deletion is not saved yet."""
        for name, folder in list(self._left_behind(plan)):
            _merge(folder, folder.with_name(file_name(name)), replacing=False)

    def settle(self, saved: Plan) -> None:
        for name, folder in list(self._left_behind(saved)):
            _merge(folder, folder.with_name(file_name(name)), replacing=True)
            shutil.rmtree(folder)
        # An old name that is in use again belongs to another scenario.
        self._aliases = [names for names in self._aliases if len(names & saved.scenarios.keys()) < 2]

    def _left_behind(self, plan: Plan) -> Iterator[tuple[str, Path]]:
        """Each folder under a scenario's other name, with the name that it has now."""
        project = self._project_folder
        roots = routes_folder(plan, project, self._routes_dir), snapshots_folder(plan, project)
        for names in self._aliases:
            if len(present := names & plan.scenarios.keys()) == 1:
                found = (one for root in roots for name in names - present for one in root.glob(f"*/{file_name(name)}"))
                yield from ((min(present), folder) for folder in found if folder.is_dir())


def _merge(source: Path, target: Path, *, replacing: bool) -> None:
    """With `replacing`, the later of two files of one name stays."""

    def copy(file: str, onto: str) -> None:
        if not Path(onto).exists() or (replacing and Path(file).stat().st_mtime > Path(onto).stat().st_mtime):
            shutil.copy2(file, onto)

    shutil.copytree(source, target, copy_function=copy, dirs_exist_ok=True)
