"""A project's sources and recordings with their unsaved changes, which are saved, undone and discarded together."""

import codecs
import json
import os
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arbigent.core.errors import UsageError
from arbigent.core.files import write_atomically
from arbigent.studio.editing.following import Ledger
from arbigent.studio.editing.recordings import Changes, Recordings
from arbigent_dsl.source.paths import relative_path

_SUFFIXES = (".yaml", ".yml", ".xml", ".js")
_MOST_UNDOS = 200
_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE, codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_MARKED = dict(zip(_MARKS, ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be"), strict=True))

Texts = Mapping[str, str | None]
"""By path from the project's folder. None is a file that does not exist."""


class ChangedOnDisk(UsageError):
    """A file is no longer the one that the unsaved changes were made to."""


@dataclass(slots=True)
class _Step:
    """What one undo or redo puts back."""

    texts: Texts
    recordings: Changes
    ledger: Ledger


class Drafts:
    """`revision` grows with every change, whether made here or on disk."""

    def __init__(self, folder: Path, root: str, recordings: Recordings) -> None:
        self.folder = folder
        self.recordings = recordings
        self.ledger = Ledger()
        self.revision = 0
        self.unsaved: dict[str, str | None] = {}
        self.undos: deque[_Step] = deque(maxlen=_MOST_UNDOS)
        self.redos: list[_Step] = []
        self._root = root
        self.on_disk: dict[str, bytes | None] = {}
        self._last_typed_in: object = None

    @property
    def has_unsaved(self) -> bool:
        return bool(self.unsaved or self.recordings.unsaved)

    def may_open(self, path: str) -> bool:
        """Only sources within the project. Its .arbigent folder is left out, since settings there may hold a key."""
        if path == self._root:
            return True
        written = PurePosixPath(path)
        if str(written) != path or "\\" in path or "\0" in path or written.is_absolute() or ".." in written.parts:
            return False
        real = Path(os.path.realpath(self.folder / path))
        if not real.is_relative_to(self.folder) or real.suffix.lower() not in _SUFFIXES:
            return False
        return not any(part.startswith(".") and part != ".maestro" for part in real.relative_to(self.folder).parts)

    def text(self, path: str) -> str | None:
        """With its own line endings."""
        return self.unsaved[path] if path in self.unsaved else self._saved_text(path)

    def change(self, texts: Texts, *, typed_in: object = None) -> None:
        """Changes in a row that are `typed_in` the same place are undone together."""
        before = {path: self.text(path) for path in texts}
        if before != texts:
            if typed_in is None or typed_in != self._last_typed_in:
                self.undos.append(_Step(before, {}, self.ledger))
            self.redos.clear()
            self._put(texts)
            self._last_typed_in = typed_in

    def amend(self, recordings: Changes, *, alone: bool = False) -> None:
        """They are undone with the latest change, unless they stand `alone`."""
        if not recordings:
            return
        if alone or not self.undos:
            self.undos.append(_Step({}, {}, self.ledger))
            self.redos.clear()
            self.revision += 1
            self._last_typed_in = None
        self.undos[-1].recordings = {**self.recordings.put(recordings), **self.undos[-1].recordings}

    def before_typing(self, typed_in: object) -> Texts:
        """What the latest changes replaced, if they were typed in this same place."""
        return self.undos[-1].texts if typed_in is not None and typed_in == self._last_typed_in else {}

    def undo(self) -> None:
        if self.undos:
            self.redos.append(self._go_to(self.undos.pop()))

    def redo(self) -> None:
        if self.redos:
            self.undos.append(self._go_to(self.redos.pop()))

    def discard(self) -> None:
        """Takes the files as they are on disk. This too can be undone."""
        mine = _Step(dict(self.unsaved), dict(self.recordings.unsaved), self.ledger)
        self.unsaved.clear()
        self.recordings.discard()
        self.refresh()
        self.undos += [mine] if mine.texts or mine.recordings else []
        self.redos.clear()
        self.revision += 1
        self._last_typed_in = None

    def refresh(self) -> None:
        """Follows what has changed on disk, but for files with unsaved changes."""
        for path in self.on_disk.keys() - self.unsaved.keys():
            if self.on_disk[path] != (now := self._read(path)):
                self.on_disk[path] = now
                self.revision += 1
                # Undoing would write an old text over the other program's change.
                self.undos.clear()
                self.redos.clear()
                self._last_typed_in = None

    def conflicts(self) -> list[str]:
        sources = [path for path in self.unsaved if self._read(path) != self.on_disk[path]]
        return sources + [relative_path(file, self.folder) for file in self.recordings.conflicts()]

    def save(self) -> None:
        """Nothing is written unless every file is as it was when it was read."""
        if conflicts := self.conflicts():
            hint = "copy what you need from its text here, then discard your changes"
            raise ChangedOnDisk(f"{conflicts[0]} has changed on disk, so nothing was saved", hint=hint)
        for path in self.unsaved:
            if self.on_disk[path] is not None and not os.access(self.folder / path, os.W_OK):
                raise UsageError(f"{path} is read-only, so nothing was saved")
        for path, text in list(self.unsaved.items()):
            self._write(path, text)
            del self.unsaved[path]
            self.revision += 1
        self.revision += bool(self.recordings.unsaved)
        self.recordings.save()
        self._last_typed_in = None

    def _go_to(self, step: _Step) -> _Step:
        back = _Step(self._put(step.texts), self.recordings.put(step.recordings), self.ledger)
        self.ledger = step.ledger
        return back

    def _write(self, path: str, text: str | None) -> None:
        before, content = self.on_disk[path], None
        try:
            if text is None:
                (self.folder / path).unlink(missing_ok=True)
            else:
                mark, encoding = _encoding(before or b"")
                target, content = (self.folder / path).resolve(), mark + text.encode(encoding)
                mode = None if before is None else target.stat().st_mode
                write_atomically(target, content)
                if mode is not None:
                    target.chmod(mode)
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}", hint="your changes are still here") from error
        self.on_disk[path] = content

    def _put(self, texts: Texts) -> Texts:
        before = {path: self.text(path) for path in texts}
        for path, text in texts.items():
            self.unsaved[path] = text
            if text == self._saved_text(path):
                del self.unsaved[path]
        self.revision += 1
        self._last_typed_in = None
        return before

    def _saved_text(self, path: str) -> str | None:
        if not self.may_open(path):
            raise UsageError(f"{path} is not a source file within the project's folder")
        if path not in self.on_disk:
            self.on_disk[path] = self._read(path)
        if (content := self.on_disk[path]) is None:
            return None
        mark, encoding = _encoding(content)
        try:
            return content[len(mark) :].decode(encoding)
        except UnicodeDecodeError as error:
            raise UsageError(f"{path} is not valid {encoding.upper()} text", hint="save it as UTF-8") from error

    def _read(self, path: str) -> bytes | None:
        file = self.folder / path
        try:
            return file.read_bytes() if file.is_file() else None
        except OSError:
            return None


def _encoding(content: bytes) -> tuple[bytes, str]:
    mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
    return mark, _MARKED[mark] if mark else json.detect_encoding(content)
