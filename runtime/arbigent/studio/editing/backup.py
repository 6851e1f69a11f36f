"""Unsaved changes on disk, written as they are made, so that the next launch can offer them however this one ends."""

import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from arbigent.core.files import write_atomically
from arbigent.replay.paths import file_name
from arbigent.studio.editing.drafts import Drafts
from arbigent.studio.editing.recordings import Key


class Kept(msgspec.Struct):
    """Each change has what was on disk when it was made, then what is to be."""

    texts: dict[str, tuple[bytes | None, str | None]]
    recordings: list[tuple[Key, bytes | None, bytes | None]]


class Backup:
    """The texts are also written as plain files, for a person to read."""

    def __init__(self, folder: Path, project_file: Path, drafts: Drafts) -> None:
        self.folder = folder
        self._file = folder / f"{file_name(project_file.name)}.json"
        self._drafts = drafts
        self._written: Kept | None = None
        self.offered = self._read()
        """What an earlier launch left, until it is restored or declined."""

    def update(self) -> None:
        drafts, recordings = self._drafts, self._drafts.recordings
        texts = {path: (drafts.on_disk[path], text) for path, text in drafts.unsaved.items()}
        kept = Kept(texts, [(key, recordings.bases[key], content) for key, content in recordings.unsaved.items()])
        if not drafts.has_unsaved:
            if self._written:
                self._remove(self._written)
            self._written = None
        elif kept != self._written:
            if self.offered and not self._written:
                shutil.copytree(self.folder, self.folder.with_name(f"{self.folder.name}-earlier"), dirs_exist_ok=True)
            write_atomically(self._file, msgspec.json.encode(kept))
            for path, text in drafts.unsaved.items():
                if text is not None:
                    write_atomically(self.folder / path, text)
            self._written = kept

    def restore(self) -> None:
        kept, self.offered = self.offered, None
        if kept:
            drafts, recordings = self._drafts, self._drafts.recordings
            drafts.change({path: text for path, (_, text) in kept.texts.items()})
            drafts.amend({key: content for key, _, content in kept.recordings}, alone=not kept.texts)
            # Saving must still notice what has changed on disk since.
            drafts.on_disk |= {path: base for path, (base, _) in kept.texts.items() if path in drafts.unsaved}
            recordings.bases |= {key: base for key, base, _ in kept.recordings if key in recordings.unsaved}

    def decline(self) -> None:
        if self.offered and not self._written:
            self._remove(self.offered)
        self.offered = None

    def _remove(self, kept: Kept) -> None:
        for file in (self._file, *(self.folder / path for path in kept.texts)):
            file.unlink(missing_ok=True)

    def _read(self) -> Kept | None:
        with suppress(OSError, msgspec.DecodeError):
            kept = msgspec.json.decode(self._file.read_bytes(), type=Kept)
            # Results may have come from elsewhere, and may name any path.
            if all(map(self._drafts.may_open, kept.texts)) and all(key.is_plain for key, _, _ in kept.recordings):
                return kept
        return None
