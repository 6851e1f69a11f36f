"""A project's variables inside a flow. Each can be given with `-e`, and a secret's value is never written."""

import re
from collections.abc import Container, Iterable
from typing import Any

from arbigent.export.losses import Inexpressible
from arbigent.export.texts import Piece, Script, escaped, expression, script, string, text
from arbigent_dsl.language.templates import Template, Variable
from arbigent_dsl.maestro.placeholders import reading
from arbigent_dsl.project.settings import BASE_URL, UNIQUE, Settings, is_secret_name, variable_defaults

_AS_REGEX = (
    r'output.literally = (text) => text.trim().replace(/[\\.^\x24*+?()[\]{}|]/g, (mark) => "\\" + mark)'
    r'.replace(/\s+/g, "\\s+")'
)


class Variables:
    """Remembers which are read. Those that a flow sets itself live in `output`, which alone outlasts a command."""

    def __init__(self, settings: Settings) -> None:
        self.required: dict[str, None] = {}
        self._settings = settings
        self._defaults = {name: one for name, one in variable_defaults(settings).items() if not self.is_secret(name)}
        self._captured: dict[str, bool] = {}
        self._lost: set[str] = set()
        self._read: dict[str, None] = {}
        self._in_regex = False

    def is_secret(self, name: str) -> bool:
        return name in self._settings.secrets or is_secret_name(name)

    def secret_source(self, name: str) -> str:
        """The environment variable that Maestro can take a secret from, which keeps it off the command line."""
        return "MAESTRO_" + re.sub(r"\W", "_", self._settings.secrets.get(name, name.upper()), flags=re.ASCII)

    def pieces(self, template: Template) -> list[Piece]:
        return [part if isinstance(part, str) else self._value(part.name) for part in template.parts]

    def text(self, template: Template) -> str:
        return text(self.pieces(template))

    def setting(self, name: str, template: Template) -> str:
        """The value of an `env` entry or an argument. A secret that was written out becomes a variable."""
        written_out = is_secret_name(name) and template.parts and not template.names
        return self.text(Template.of(Variable(name)) if written_out else template)

    def regex(self, template: Template, *, is_pattern: bool = False) -> list[Piece]:
        self._in_regex |= bool(template.names)
        return [
            Script(f"output.literally({piece.source})")
            if isinstance(piece, Script)
            else (piece if is_pattern else escaped(piece))
            for piece in self.pieces(template)
        ]

    def capture(self, name: str, source: str, *, surely: bool) -> list[Any]:
        """Commands that keep a value, and that fail where there is none."""
        self._captured[name] = surely or self._captured.get(name, False)
        self._lost.discard(name)
        holds = {"condition": expression(f"!!{_kept(name)}"), "label": text([f"{name} was captured"])}
        return [{"evalScript": expression(f"{_kept(name)} = {source}")}, {"assertTrue": holds}]

    def all_set(self, names: Iterable[str], *, after_failure: bool) -> str:
        """JavaScript for whether captures took place: those under a `when`, or else those that a failure cuts off."""
        doubtful = (name for name in dict.fromkeys(names) if self._captured.get(name) is after_failure)
        return " && ".join(f"!!{self._value(name).source}" for name in doubtful if name not in self._lost)

    def lose(self, name: str) -> None:
        self._lost.add(name)

    def for_flow(self, source: str, known: Iterable[str], given: Container[str]) -> dict[str, str]:
        """The `env` that a called flow needs, of the variables that its scripts name and that are not `given`."""
        names = (*self._settings.variables, *self._defaults, *self._settings.secrets, *self._captured, *self._lost)
        names += (BASE_URL,) * bool(self._settings.web.server)
        named = [name for name in (*names, UNIQUE) if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", source)]
        values = {name: self._value(name).source for name in (*named, *known) if name not in given}
        return {name: expression(value) for name, value in values.items() if value != reading(name)}

    def header(self) -> dict[str, str]:
        """A header's `env` beats `-e`, so each entry gives way by itself."""
        env = {}
        for name in self._read:
            if self.is_secret(name):
                env[name] = expression(f'{reading(name)} || {self.secret_source(name)} || ""')
            elif name in self._defaults and not self._defaults[name].names:
                env[name] = expression(f"{reading(name)} || {string(self._defaults[name].render({}))}")
        return env

    def prelude(self) -> list[Any]:
        """Without it, Maestro would type "undefined" for a variable that has no value."""
        commands: list[Any] = [
            {"assertTrue": {"condition": expression(f"!!{reading(name)}"), "label": text([f"{name} is given"])}}
            for name in self.required
        ]
        if UNIQUE in self._read:
            fresh = f'{UNIQUE} || "u" + Math.random().toString(16).slice(2, 11)'
            commands.append({"evalScript": expression(f"{_kept(UNIQUE)} = {fresh}")})
        return commands + [{"evalScript": expression(_AS_REGEX)}] * self._in_regex

    def _value(self, name: str) -> Script:
        if name in self._lost:
            raise Inexpressible(f"the flow cannot capture {{{{{name}}}}}")
        if self._captured.get(name):
            return Script(_kept(name))
        if name in self._captured:
            return Script(f"({_kept(name)} || {self._given(name, needed=False)})")
        return Script(self._given(name, needed=True))

    def _given(self, name: str, *, needed: bool) -> str:
        self._read[name] = None
        default = self._defaults.get(name)
        if default is None and name == UNIQUE:
            return _kept(name)
        if default is None and needed:
            self.required[name] = None
        # The entries of one `env` do not see each other, so a default that reads others is worked out where it is used.
        if default and default.names:
            return f"({reading(name)} || {script(self.pieces(default)).source})"
        return reading(name)


def _kept(name: str) -> str:
    key = f"arbigent_{name}"
    return f"output.{key}" if key.isascii() and key.isidentifier() else f"output[{string(key)}]"
