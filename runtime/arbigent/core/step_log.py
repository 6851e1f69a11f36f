from collections.abc import Callable, Iterable

from arbigent.core.results import ActionResult, Attachment, Method, Usage


class StepLog:
    """What one step has to tell once it ends, however it ends. Entries are only ever added."""

    def __init__(self, keep: Callable[[str, bytes], str], announce: Callable[[ActionResult], None]) -> None:
        self.keep = keep
        """Stores a file among the results, given a path for it there, and returns the path that it got."""
        self.announce = announce
        """Tells the listeners of an action while the step is still running."""
        self.method: Method | None = None
        self.actions: tuple[ActionResult, ...] = ()
        self.notes: tuple[str, ...] = ()
        self.warnings: tuple[str, ...] = ()
        self.attachments: tuple[Attachment, ...] = ()
        self.usage = Usage()

    def report(self, *actions: ActionResult) -> None:
        self.actions += actions
        for action in actions:
            self.announce(action)

    def add_announced(self, actions: Iterable[ActionResult], attachments: Iterable[Attachment]) -> None:
        self.actions += tuple(actions)
        self.attachments += tuple(attachments)

    def note(self, text: str) -> None:
        self.notes += () if text in self.notes else (text,)

    def warn(self, *texts: str) -> None:
        self.warnings = tuple(dict.fromkeys((*self.warnings, *texts)))

    def attach(self, kind: str, path: str, content: bytes) -> None:
        self.attachments += (Attachment(kind, self.keep(path, content)),)

    def spend(self, usage: Usage) -> None:
        self.usage += usage
