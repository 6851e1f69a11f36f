"""The kinds of value that flags take."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import click

_NAME = re.compile(r"[^\W\d][\w.-]*")
_DURATION = re.compile(r"\s*([0-9]{1,9}(?:\.[0-9]+)?)\s*(ms|s|m|h|)\s*")
_SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}
_LONGEST_VALUE = 10_000
# A value that starts with a quote ends at the same quote, where a comma or the end follows.
_QUOTED = re.compile(r"""\s*(["'])(.*?)\1\s*(?:,|\Z)""", re.DOTALL)
# In any other value a quoted part hides its commas, but a lone quote or an apostrophe is just a character.
_PLAIN = re.compile(r"""((?:"[^"]*"|(?<!\w)'[^']*'|[^,])*),?""")
_BLANKS = re.compile(r"[\s,]*")
_ASSIGNED = re.compile(r"([^=,]*)=")


class _Value(click.ParamType):  # type: ignore[type-arg]
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return self.parse(value) if isinstance(value, str) else value

    def parse(self, text: str) -> Any:
        raise NotImplementedError


class Names(_Value):
    """Names between commas."""

    name = "a,b"

    def parse(self, text: str) -> tuple[str, ...]:
        names = tuple(name.strip() for name in text.split(",") if name.strip())
        if not names:
            raise click.BadParameter("it is empty")
        return names


class When(_Value):
    """`true` and `false` are how a settings file writes a flag."""

    name = "on|off|on-failure"

    def parse(self, text: str) -> str:
        word = text.lower()
        mode = {"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off"}.get(word, word)
        if mode not in self.name.split("|"):
            raise click.BadParameter(f'"{text}" is not on, off or on-failure')
        return mode


class Workers(_Value):
    name = "N|auto"

    def parse(self, text: str) -> int | Literal["auto"]:
        if text.lower() != "auto" and not re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
            raise click.BadParameter(f'"{text}" is neither "auto" nor a number from 1')
        return "auto" if text.lower() == "auto" else int(text)


class Shard(_Value):
    name = "i/n"

    def parse(self, text: str) -> tuple[int, int]:
        from arbigent_dsl.plan.selection import SelectionError, parse_shard

        try:
            return parse_shard(text)
        except SelectionError as error:
            raise click.BadParameter(f"{error.message}; {error.hint}") from error


class Duration(_Value):
    """Seconds, from `90`, `90s`, `500ms`, `5m` or `1h`."""

    name = "duration"

    def parse(self, text: str) -> float:
        written = _DURATION.fullmatch(text)
        if not written or not float(written[1]):
            raise click.BadParameter(f'"{text}" is not a length of time above zero, such as 90s or 5m')
        return float(written[1]) * _SECONDS[written[2]]


class Location(_Value):
    """A path. No shell expands the `~` in a settings file or in `--flag=~/x`, so this does."""

    name = "path"

    def parse(self, text: str) -> Path:
        if not text or "\0" in text:
            raise click.BadParameter("this is not a path")
        return Path.home() / text[2:] if text.startswith("~/") else Path(text)


class Variables(_Value):
    """`a=1,b="x, y"`. No message repeats a value, since it may be a secret."""

    name = "name=value,..."

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> dict[str, str]:
        variables = dict(value if isinstance(value, Mapping) else _assignments(value))
        for name, text in variables.items():
            if not _NAME.fullmatch(name):
                raise click.BadParameter(f'"{name}" is not a name: use letters, digits and "_", and no digit first')
            if len(text) > _LONGEST_VALUE:
                raise click.BadParameter(f'the value of "{name}" is longer than {_LONGEST_VALUE:,} characters')
        return variables


class Assignment(Variables):
    """One `NAME=value`, as Maestro's `-e` takes it: all that follows the first `=` is the value."""

    name = "name=value"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> dict[str, str]:
        if isinstance(value, str):
            name, equals, text = value.partition("=")
            if not equals:
                raise click.BadParameter("this is not NAME=value")
            value = {name: text}
        return super().convert(value, param, ctx)


def joined(lists: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    """The names of a repeated `Names` flag, each once."""
    return tuple(dict.fromkeys(name for names in lists for name in names))


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    offset, name = 0, ""
    while (offset := _end(_BLANKS, text, offset)) < len(text):
        assigned = _ASSIGNED.match(text, offset)
        # Past a comma, what is not a name may be the rest of a secret.
        if not assigned or (name and not _NAME.fullmatch(assigned[1].strip())):
            after = f'what follows the value of "{name}"' if name else "this"
            raise click.BadParameter(f"{after} is not name=value; put a value that has a comma in quotes")
        name, offset = assigned[1].strip(), assigned.end()
        if quoted := _QUOTED.match(text, offset):
            yield name, quoted[2]
            offset = quoted.end()
            continue
        start, offset = offset, _end(_PLAIN, text, offset)
        value = text[start:offset].removesuffix(",").strip()
        if value.startswith(('"', "'")) and value.count(value[0]) == 1:
            raise click.BadParameter(f'the quote that starts the value of "{name}" is never closed')
        yield name, value


def _end(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset
