"""What the CLI did, as a tree of the commands that it ran."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HEADER = "applyConfigurationCommand"
"""The kind of execution that comes between a flow file's start hook and its body."""


@dataclass(slots=True, kw_only=True)
class Execution:
    """One run of one command. A command in a loop has one for each round."""

    kind: str
    status: str
    """COMPLETED, FAILED, WARNED or SKIPPED; or RUNNING when an error passed it by."""
    started: float = 0.0
    seconds: float = 0.0
    error: str = ""
    evaluated: Any = None
    """The command's fields, with each `${...}` replaced."""
    files: tuple[Path, ...] = ()
    inner: list["Execution"] = field(default_factory=list)

    @property
    def broke_off(self) -> bool:
        return self.status not in ("COMPLETED", "WARNED", "SKIPPED")

    @property
    def reached_body(self) -> bool:
        """Of a command that runs a flow file."""
        return any(inner.kind == HEADER for inner in self.inner)
