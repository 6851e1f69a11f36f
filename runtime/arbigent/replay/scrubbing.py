"""Takes out of a route what turned out to be a secret only after it was recorded."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from arbigent.core.secrets import Secrets
from arbigent.replay.route import Route, RouteAction, Stored, Write
from arbigent.replay.variables import holds_secret
from arbigent.replay.writes import wildcards
from arbigent.screen.session import DeviceSession
from arbigent.screen.wording import escaped
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import AnyOf, Check, Comparison, Pattern, TextOf

_LONGEST_SHAPE = 16


def scrubbed(stored: Stored, session: DeviceSession, expect: Sequence[Check]) -> Stored | None:
    """Nothing where it cannot do without the secret. A proof that is the step's `expect` is the user's own."""
    if not isinstance(stored, Route):
        return None if holds_secret(stored.proof, session) else stored
    if holds_secret(tuple((one.do, one.target, one.destination) for one in stored.actions), session):
        return None
    proof = stored.proof if expect else _checks(stored.proof, session)
    if not proof:
        return None
    return replace(
        stored,
        actions=tuple(_action(action, session) for action in stored.actions),
        proof=proof,
        exceptions=tuple(session.secrets.redact(one, _ellipsis) for one in stored.exceptions),
    )


def discreet(check: Check, session: DeviceSession) -> Check | None:
    """With a secret's shape in place of it, so that an error in the same element does not pass for it."""
    if not holds_secret(check, session):
        return check
    if isinstance(check, AnyOf):
        rest = _checks(check.checks, session)
        return AnyOf(rest) if len(rest) > 1 else next(iter(rest), None)
    match check:
        case Comparison(TextOf() as reading, "==" | "matches", Template() | Pattern() as text):
            shaped = Comparison(reading, "matches", _with_shapes(text, session.secrets))
            return None if holds_secret(shaped, session) else shaped
    return None


def _with_shapes(text: Template | Pattern, secrets: Secrets) -> Pattern:
    if isinstance(text, Template):
        text = Pattern(Template.of("^", *(escaped(one) if isinstance(one, str) else one for one in text.parts), "$"))
    return Pattern(_without(text.source, secrets, _shape))


def _shape(secret: str) -> str:
    """As many words, the first of about its length. It tells nothing of their characters."""
    first, *rest = secret.split() or [""]
    return rf"\S{{{min(len(first) // 2, _LONGEST_SHAPE)},}}" + (rf"( \S+){{{len(rest)}}}" if rest else "")


def _action(action: RouteAction, session: DeviceSession) -> RouteAction:
    messages = tuple(_without(message, session.secrets, _ellipsis) for message in action.messages)
    return replace(
        action,
        effects=_checks(action.effects, session),
        writes=tuple(_write(write, session.secrets) for write in action.writes),
        messages=messages,
        # The next run shows another value there, and does not know it yet either.
        new_content=action.new_content or messages != action.messages,
        spare_targets=tuple(pair for pair in action.spare_targets if not holds_secret(pair, session)),
    )


def _checks(checks: Iterable[Check], session: DeviceSession) -> tuple[Check, ...]:
    return tuple(dict.fromkeys(filter(None, (discreet(check, session) for check in checks))))


def _write(write: Write, secrets: Secrets) -> Write:
    path = write.request.path
    if not isinstance(path, Template):
        return write
    return replace(write, request=replace(write.request, path=_without(path, secrets, wildcards)))


def _ellipsis(_: str) -> str:
    return "…"


def _without(text: Template, secrets: Secrets, instead: Callable[[str], str]) -> Template:
    return Template.of(*(secrets.redact(one, instead) if isinstance(one, str) else one for one in text.parts))
