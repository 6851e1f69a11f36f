"""The folder that flows are exported to. People finish those flows by hand, so only an untouched file is replaced."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from arbigent.core.errors import UsageError
from arbigent.core.files import write_atomically

LEDGER = ".arbigent-export.json"
"""From each file's path to the hash of what was last written there."""

_NOTE = re.compile(rb"(?s)\A(# Written by .*?)Exporting[\s#]+again.*?\.\n")


def write_export(folder: Path, files: Mapping[str, bytes]) -> None:
    """Raises `UsageError`, with nothing written, where a file would lose what export did not put there."""
    written: dict[str, str] = {}
    with suppress(OSError, ValueError, TypeError):
        written = dict(json.loads((folder / LEDGER).read_bytes()))
    digests = {path: _digest(content) for path, content in files.items()}
    present = {path: _digest((folder / path).read_bytes()) for path in files if (folder / path).exists()}
    if changed := [path for path, digest in present.items() if digest not in (digests[path], written.get(path))]:
        lines = (
            f"{folder / path} {'has been edited' if path in written else 'is not known to be an unedited export'}"
            for path in changed
        )
        raise UsageError("\n".join(lines), hint="nothing was written: move or delete it, or choose another --output")
    for path, content in files.items():
        write_atomically(folder / path, content)
    write_atomically(folder / LEDGER, json.dumps(written | digests, indent=1, sort_keys=True) + "\n")


def _digest(content: bytes) -> str:
    """Git may change line endings, and releases word the note on exporting again differently. Neither is an edit."""
    return hashlib.sha256(_NOTE.sub(rb"\1", content.replace(b"\r\n", b"\n"))).hexdigest()
