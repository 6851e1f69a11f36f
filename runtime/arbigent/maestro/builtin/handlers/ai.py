"""Maestro's AI commands, put to the configured model."""

from arbigent.maestro.builtin.errors import CommandFailed
from arbigent.maestro.builtin.session import Handler, Session
from arbigent_dsl.maestro.model import Command

_NO_DEFECTS = (
    "The screen has no visual defect: no text or control is cut off, overlaps another or is plainly out of place, "
    "no picture is broken, and no text is garbled or in a different language from the rest."
)


def _assert(session: Session, command: Command) -> str:
    statement = command.options.get("assertion", _NO_DEFECTS)
    session.finder.settle()
    holds, reason = session.context.eyes.judge(statement)
    if not holds:
        raise CommandFailed(f"the model does not confirm it: {reason}", expected=statement, found=reason)
    return reason


def _extract(session: Session, command: Command) -> None:
    session.finder.settle()
    name = command.options.get("outputVariable", "aiOutput")
    session.scripts.variables[name] = session.context.eyes.extract(command.options["query"])


HANDLERS: dict[str, Handler] = {
    "assertWithAI": _assert,
    "assertNoDefectsWithAI": _assert,
    "extractTextWithAI": _extract,
}
