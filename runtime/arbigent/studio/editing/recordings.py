"""A project's routes and approved pictures, with the unsaved changes to them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from arbigent.core.errors import UsageError
from arbigent.core.files import write_atomically
from arbigent.replay.paths import SUFFIXES

ROUTES, SNAPSHOTS = "routes", "snapshots"
_ONE_NAME = re.compile(r"[^./\\:\0][^/\\:\0]*")


class Key(NamedTuple):
    """One file: ROOT/PLATFORM/FOLDER/NAME, where the folder is a scenario's."""

    root: str
    platform: str
    folder: str
    name: str

    @property
    def is_plain(self) -> bool:
        return self.root in (ROUTES, SNAPSHOTS) and all(map(_ONE_NAME.fullmatch, self)) and self.name.endswith(SUFFIXES)


Files = dict[Key, bytes]
Changes = Mapping[Key, bytes | None]
"""None is a file that does not exist."""


@dataclass(frozen=True, slots=True)
class Folders:
    routes: Path
    snapshots: Path

    def path(self, key: Key) -> Path:
        return self._root(key.root).joinpath(*key[1:])

    def keys(self, folder: str = "*") -> Iterator[Key]:
        for root in (ROUTES, SNAPSHOTS):
            keys = (Key(root, *file.parts[-3:]) for file in self._root(root).glob(f"*/{folder}/*") if file.is_file())
            yield from (key for key in keys if key.is_plain)

    def read(self, key: Key) -> bytes | None:
        with suppress(OSError):
            return self.path(key).read_bytes()
        return None

    def files(self, folder: str = "*") -> Files:
        return {key: content for key in self.keys(folder) if (content := self.read(key)) is not None}

    def write(self, changes: Changes) -> None:
        """Deletes last, so that a file which moves is never in neither place."""
        for key, content in sorted(changes.items(), key=lambda change: change[1] is None):
            file = self.path(key)
            if content is not None:
                write_atomically(file, content)
                continue
            file.unlink(missing_ok=True)
            with suppress(OSError):
                file.parent.rmdir()

    def _root(self, root: str) -> Path:
        return self.routes if root == ROUTES else self.snapshots


class Recordings:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.unsaved: dict[Key, bytes | None] = {}
        self.bases: dict[Key, bytes | None] = {}
        """What was on disk when each unsaved change was first made."""

    def read(self, key: Key) -> bytes | None:
        return self.unsaved[key] if key in self.unsaved else self.folders.read(key)

    def listed(self, folder: str = "*") -> set[Key]:
        keys = {*self.folders.keys(folder), *(key for key in self.unsaved if folder in ("*", key.folder))}
        return {key for key in keys if self.unsaved.get(key, b"") is not None}

    def files(self, folder: str = "*") -> Files:
        return {key: content for key in self.listed(folder) if (content := self.read(key)) is not None}

    def put(self, changes: Changes) -> Changes:
        """Returns what they replaced."""
        before = {key: self.read(key) for key in changes}
        for key, content in changes.items():
            self.unsaved[key] = content
            self.bases.setdefault(key, before[key])
            if content == self.folders.read(key):
                del self.unsaved[key], self.bases[key]
        return before

    def conflicts(self) -> list[Path]:
        changed = (key for key, mine in self.unsaved.items() if self.folders.read(key) not in (self.bases[key], mine))
        return list(map(self.folders.path, changed))

    def save(self) -> None:
        try:
            self.folders.write(self.unsaved)
        except OSError as error:
            message = f"cannot write {error.filename}: {error.strerror}"
            raise UsageError(message, hint="your changes are still here") from error
        self.discard()

    def discard(self) -> None:
        self.unsaved.clear()
        self.bases.clear()


def differences(old: Files, new: Files) -> dict[Key, bytes | None]:
    return {key: new.get(key) for key in old.keys() | new.keys() if old.get(key) != new.get(key)}
