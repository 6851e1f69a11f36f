"""The recordings as a run uses them: folders that have the unsaved changes, whose new files join the draft."""

from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from arbigent.engine.options import RunOptions
from arbigent.studio.editing.following import since
from arbigent.studio.editing.recordings import Folders, differences
from arbigent.studio.editing.workspace import Workspace
from arbigent.studio.running.history import SUBFOLDER


class Loan:
    """Make it together with the plan that is to run, under `lock`, and close it once the run has ended.

    With `in_place`, a project that has nothing unsaved lends its own folders, so that results name its own files.
    """

    def __init__(
        self, workspace: Workspace, options: RunOptions, lock: AbstractContextManager[object], *, in_place: bool = False
    ) -> None:
        drafts = workspace.drafts
        self.is_in_place = in_place and not drafts.has_unsaved
        self.is_open = True
        self._workspace, self._lock, self._ledger = workspace, lock, workspace.ledger
        self.lent, self._folders, self._scratch = drafts.recordings.files(), drafts.recordings.folders, ExitStack()
        if not self.is_in_place:
            (parent := options.results_folder / SUBFOLDER).mkdir(parents=True, exist_ok=True)
            copy = Path(self._scratch.enter_context(TemporaryDirectory(prefix="unsaved-", dir=parent)))
            self._folders = Folders(copy / "routes", copy / "snapshots")
            self._folders.write(self.lent)
        self.options = replace(options, routes_dir=self._folders.routes, snapshots_dir=self._folders.snapshots)

    def close(self) -> bool:
        """Returns whether the run recorded something that is not saved yet."""
        with self._scratch, self._lock:
            self.is_open = False
            after, drafts = self._folders.files(), self._workspace.drafts
            if not (written := differences(self.lent, after)):
                return False
            changes = since(self._ledger, self._workspace.ledger, self.lent, after)
            before = {key: self.lent.get(key) for key in written} if self.is_in_place else None
            self._workspace.record(changes, written_over=before)
            return drafts.has_unsaved
