"""Typing, keys and the flow's own clipboard."""

import random
import string

from arbigent.core import actions
from arbigent.maestro.builtin.errors import CommandFailed
from arbigent.maestro.builtin.scripting.fakes import fake
from arbigent.maestro.builtin.session import Handler, Session
from arbigent.maestro.summaries import describe_selector
from arbigent_dsl.maestro.model import Command

_RANDOM_LENGTH = 8
_LONGEST_RANDOM = 100_000
_ERASED = 50
_FAKES = {
    "inputRandomEmail": ("internet", "emailAddress"),
    "inputRandomPersonName": ("name", "fullName"),
    "inputRandomCityName": ("address", "cityName"),
    "inputRandomCountryName": ("address", "country"),
    "inputRandomColorName": ("color", "name"),
}


def _input_text(session: Session, command: Command) -> None:
    _type(session, command.options["text"])


def _input_random_characters(session: Session, command: Command) -> None:
    length = int(session.number(command, "length", _RANDOM_LENGTH))
    if length > _LONGEST_RANDOM:
        raise CommandFailed(f"{command.name} types at most {_LONGEST_RANDOM:,} characters")
    length = length if length > 0 else _RANDOM_LENGTH
    if command.name == "inputRandomNumber":
        _type(session, random.choice("123456789") + "".join(random.choices(string.digits, k=length - 1)))
    else:
        _type(session, "".join(random.choices(string.ascii_lowercase, k=length)))


def _input_fake(session: Session, command: Command) -> None:
    _type(session, str(fake(*_FAKES[command.name])))


def _erase(session: Session, command: Command) -> None:
    if (count := int(session.number(command, "charactersToErase", _ERASED))) > 0:
        session.act(actions.EraseText(count))


def _copy(session: Session, command: Command) -> None:
    assert command.selector is not None
    texts = session.find(command.selector, optional=command.optional).texts[:3]
    # An empty text can be copied only where there is an accessibility text to be empty.
    text = next(filter(None, texts), texts[2] if len(texts) > 2 else None)
    if text is None:
        hint = "only an element's own text counts, not that of the elements inside it"
        raise CommandFailed(f"{describe_selector(command.selector)} has no text to copy", hint=hint)
    session.scripts.clipboard = text


def _set_clipboard(session: Session, command: Command) -> None:
    session.scripts.clipboard = command.options["text"]


def _paste(session: Session, _: Command) -> str | None:
    _type(session, session.scripts.clipboard or "")
    return "nothing was copied" if session.scripts.clipboard is None else None


def _type(session: Session, text: str) -> None:
    if text:
        session.act(actions.TypeText(text, must_arrive=True))


HANDLERS: dict[str, Handler] = {
    "inputText": _input_text,
    "inputRandomText": _input_random_characters,
    "inputRandomNumber": _input_random_characters,
    **dict.fromkeys(_FAKES, _input_fake),
    "eraseText": _erase,
    "copyTextFrom": _copy,
    "setClipboard": _set_clipboard,
    "pasteText": _paste,
    "pressKey": lambda session, command: session.act(actions.PressKey(actions.Key(command.options["key"].lower()))),
    "back": lambda session, _: session.act(actions.Back()),
    "hideKeyboard": lambda session, _: session.act(actions.HideKeyboard()),
}
