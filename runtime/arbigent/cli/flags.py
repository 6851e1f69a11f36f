"""Flags that settings files can fill in: the command line wins, then the environment, then the files."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from arbigent.cli.output import show_warning
from arbigent.cli.settings_files import Entry, SettingsFiles
from arbigent.cli.values import When
from arbigent.core.errors import UsageError
from arbigent_dsl.source import nodes
from arbigent_dsl.source.diagnostics import LIKELY_TYPO, did_you_mean
from arbigent_dsl.source.scalars import typed

F = TypeVar("F", bound=Callable[..., Any])

_MASK = "****"
_HEADINGS = ("Options", "Project", "Selection", "Running", "Reports", "Device", "Model")


class Flag(click.Option):
    """`aliases` are older spellings, which help leaves out. A `secret` value is never shown."""

    def __init__(
        self,
        declarations: Sequence[str],
        *,
        aliases: Sequence[str] = (),
        secret: bool = False,
        settings_beat_env: bool = False,
        **attributes: Any,
    ) -> None:
        super().__init__(declarations, **attributes)
        self.section = "Options"
        self._shown = ", ".join(sorted(self.opts, key=len))
        self._secret = secret
        self._settings_beat_env = settings_beat_env
        self.opts = [*self.opts, *aliases]
        self.keys = [spelling.removeprefix("--") for spelling in self.opts if spelling.startswith("--")]

    def consume_value(self, ctx: click.Context, opts: Mapping[str, Any]) -> tuple[Any, ParameterSource]:
        value, source = super().consume_value(ctx, opts)
        entry = self._setting(ctx) if source is not ParameterSource.COMMANDLINE else None
        if entry is None:
            return value, source
        try:
            value = self._written_value(entry.value)
            self.type_cast_value(ctx, value)
        except click.BadParameter as error:
            raise UsageError(f'{entry.position}: "{entry.key}": {error.message}') from error
        return value, ParameterSource.DEFAULT_MAP

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        record = super().get_help_record(ctx)
        if record is None:
            return None
        if not self.is_flag:
            spelling = f"{self._shown} {self.make_metavar(ctx)}"
        elif self.secondary_opts == [self._shown.replace("--", "--no-", 1)]:
            spelling = self._shown.replace("--", "--[no-]", 1)
        else:
            spelling = " / ".join([self._shown, *self.secondary_opts])
        return spelling, record[1] + self._origin(ctx)

    def _setting(self, ctx: click.Context) -> Entry | None:
        if self.resolve_envvar_value(ctx) is not None and not self._settings_beat_env:
            return None
        return _settings(ctx).find(_scope(ctx), self.keys)

    def _written_value(self, node: nodes.Node) -> Any:
        if isinstance(node, nodes.Map):
            value: Any = {name: _text(item) for name, item in node.values.items()}
        elif isinstance(node, nodes.Sequence):
            if not self.multiple and len(node.items) != 1:
                raise click.BadParameter("this takes one value, not a list")
            value = ",".join(map(_text, node.items))
        else:
            value = node.text.strip()
        return [value] if self.multiple else value

    def _origin(self, ctx: click.Context) -> str:
        if entry := self._setting(ctx):
            items = entry.value.items if isinstance(entry.value, nodes.Sequence) else [entry.value]
            value = ",".join(item.text if isinstance(item, nodes.Scalar) else "..." for item in items)
            origin = f"{entry.position.file}:{entry.position.line}"
        elif (from_env := self.resolve_envvar_value(ctx)) is not None:
            value, origin = from_env, f"${self.envvar}"
        else:
            return ""
        return f"  (now {_MASK if self._secret else value}, from {origin})"


class Command(click.Command):
    """Lists its flags under the headings of their groups."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A bare `--trace` means on, also in front of the goal of `run task`."""
        bare = {name for one in self.params if isinstance(one.type, When) for name in one.opts}
        following = [*args[1:], ""]
        words = [
            f"{word}=on" if word in bare and not re.fullmatch(r"(?i)on\S*|off|true|false", after) else word
            for word, after in zip(args, following, strict=False)
        ]
        return super().parse_args(ctx, words)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in _HEADINGS}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(parameter.section if isinstance(parameter, Flag) else "Options", []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records, col_max=36)


def option(*declarations: str, **attributes: Any) -> Callable[[F], F]:
    """`click.option`, for a flag that settings files can fill in."""
    return click.option(*declarations, cls=Flag, **attributes)


def switch(spelling: str, help: str) -> Flag:
    """An on-off flag. Its `--no-` form undoes a setting."""
    return Flag([f"{spelling}/--no-{spelling.removeprefix('--')}"], default=False, help=help)


def flag_group(
    heading: str, parameter: str, build: Callable[..., object], *flags: Flag, takes: Sequence[str] = ()
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A decorator that adds `flags` to a command, which gets them as one `parameter`: the result of `build`.

    `build` also `takes` the parameters of the groups that wrap this one.
    """
    names = [*(str(flag.name) for flag in flags), *takes]
    for flag in flags:
        flag.section = heading

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_group(*arguments: Any, **values: Any) -> Any:
            values[parameter] = build(**{name: values.pop(name) for name in names})
            return command(*arguments, **values)

        with_group.__dict__["__click_params__"] = [*getattr(command, "__click_params__", ()), *reversed(flags)]
        return with_group

    return decorate


def one_of(**values: Any) -> tuple[Any, ...]:
    """The values of flags that exclude each other. One that was typed displaces one from a settings file."""
    context = click.get_current_context()
    given = [name for name, value in values.items() if value]
    given = [name for name in given if context.get_parameter_source(name) is ParameterSource.COMMANDLINE] or given
    if len(given) > 1:
        spellings = " and ".join("--" + name.replace("_", "-") for name in given)
        raise UsageError(f"{spellings} cannot be used together")
    return tuple(value if name in given else None for name, value in values.items())


def _text(node: nodes.Node) -> str:
    if not isinstance(node, nodes.Scalar):
        raise click.BadParameter(f"expected text, not {nodes.describe(node)}")
    return node.text


def _scope(ctx: click.Context) -> tuple[str, ...]:
    return (*_scope(ctx.parent), *(ctx.info_name or "").split()) if ctx.parent else ()


def _settings(ctx: click.Context) -> SettingsFiles:
    if __name__ not in ctx.meta:
        ctx.meta[__name__] = SettingsFiles(Path())
        for entry in ctx.meta[__name__]:
            _report_if_unknown(entry, ctx)
    settings: SettingsFiles = ctx.meta[__name__]
    return settings


def _report_if_unknown(entry: Entry, ctx: click.Context) -> None:
    """Another command's section is left for that command to check, since looking at it would import it."""
    root, scope = ctx.find_root().command, _scope(ctx)
    others = set(root.list_commands(ctx)) - set(scope[:1]) if isinstance(root, click.Group) else set()
    if entry.scope[:1] and entry.scope[0] in others:
        return
    name = ".".join([*entry.scope, entry.key])
    if name in chain(_setting_names(ctx.command, scope, ctx), _setting_names(root, (), ctx)):
        return
    known, message = (
        list(_setting_names(root, (), ctx)),
        f"{entry.position}: the setting {nodes.quoted(name)} is not a flag",
    )
    # A misspelt `fail-on-heal` or `exclude-tags` would change a verdict. Any other key may be a newer Arbigent's.
    if (hint := did_you_mean(name, known, LIKELY_TYPO)) and not _allows_unknown_keys(ctx):
        raise UsageError(message, hint=hint)
    show_warning(f"{message}, and is ignored", did_you_mean(name, known))


def _allows_unknown_keys(ctx: click.Context) -> bool:
    if "allow_unknown_keys" in ctx.params:
        return bool(ctx.params["allow_unknown_keys"])
    entry = _settings(ctx).find(_scope(ctx), ["allow-unknown-keys"])
    return entry is not None and isinstance(entry.value, nodes.Scalar) and bool(typed(entry.value.text, ("boolean",)))


def _setting_names(command: click.Command, scope: tuple[str, ...], ctx: click.Context) -> Iterator[str]:
    for key in (key for flag in command.params if isinstance(flag, Flag) for key in flag.keys):
        yield from (key, ".".join([*scope, key]))
    if isinstance(command, click.Group):
        for name in command.list_commands(ctx):
            # A command that cannot be imported here must not stop the one that was asked for.
            with suppress(ImportError):
                if inner := command.get_command(ctx, name):
                    yield from _setting_names(inner, (*scope, *name.split()), ctx)
