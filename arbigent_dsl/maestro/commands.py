"""Reads command lists, as the catalogue describes them."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Protocol

from arbigent_dsl.maestro.catalogue import ACTIONS, COMMANDS, COMMON_FIELDS, SWITCH_VALUES, CommandSpec, Kind
from arbigent_dsl.maestro.checks import check_command
from arbigent_dsl.maestro.model import Command, Condition, ElementSelector
from arbigent_dsl.maestro.selectors import read_condition, read_selector
from arbigent_dsl.maestro.values import RULE, TRAP, ValueReader, is_null
from arbigent_dsl.source.diagnostics import did_you_mean
from arbigent_dsl.source.nodes import Map, Node, Scalar, Sequence, describe, quoted
from arbigent_dsl.source.position import Position

_SCALAR_KINDS = (Kind.TEXT, Kind.TYPED, Kind.AMOUNT, Kind.FLAG, Kind.INTEGER, Kind.NUMBER)
_TAPS = ("tapOn", "doubleTapOn", "longPressOn")
_NO_SLEEP = "Maestro has no command that only waits: use extendedWaitUntil or waitForAnimationToEnd"
_COMMAND_HINTS = {"sleep": _NO_SLEEP, "wait": _NO_SLEEP, "openBrowser": "use openLink"}


class Links(Protocol):
    """Follows the paths in one flow. Each method returns a key of the library, or None once it has said why not."""

    def subflow(self, path: Scalar, at: Position) -> str | None: ...

    def asset(self, path: Scalar, at: Position, what: str) -> str | None: ...

    def respell(self, word: Node, spelling: str) -> None:
        """Have the Maestro CLI get a word in the only letter case that it accepts."""
        ...

    def deeper(self, at: Position) -> AbstractContextManager[bool]:
        """Enter a command list. False means that it is nested too deep to be read."""
        ...


class CommandReader:
    def __init__(self, values: ValueReader, links: Links, extra_commands: Collection[str]) -> None:
        self._values = values
        self._problems = values.problems
        self._links = links
        self._extra_commands = extra_commands

    def read_body(self, node: Node, name: str) -> tuple[Command, ...]:
        """The commands of a whole flow."""
        if isinstance(node, Sequence) and not node.items:
            self._problems.error(node.position, RULE, "there is no command here, so nothing can fail")
        return self.read_list(node, name)

    def read_list(self, node: Node, name: str) -> tuple[Command, ...]:
        with self._links.deeper(node.position) as allowed:
            items = self._values.items(node, name) if allowed else []
            return tuple(filter(None, map(self._read_item, items)))

    def _read_item(self, item: Node) -> Command | None:
        if isinstance(item, Scalar) and not is_null(item):
            return self._read_named("hideKeyboard" if item.text == "hide keyboard" else item.text, None, item.position)
        if not isinstance(item, Map) or not item.values:
            message = f"expected a command, not {'an empty map' if isinstance(item, Map) else describe(item)}"
            self._problems.error(item.position, RULE, message, 'write "- back" or "- tapOn: Sign in"')
            return None
        name, *others = item.values
        for other in others:
            hint = 'start a new command with "- "' if other in COMMANDS else f"indent it to make it a field of {name}"
            message = f"{quoted(other)} stands beside {quoted(name)}, and a list item holds one command"
            self._problems.error(item.keys[other].position, RULE, message, hint)
        return None if others else self._read_named(name, item.values[name], item.keys[name].position)

    def _read_named(self, name: str, value: Node | None, at: Position) -> Command | None:
        if name in self._extra_commands:
            return Command(name=name, position=at, extra=True)
        if name == "action" and value is not None:
            chosen = self._values.choice(value, name, ACTIONS)
            if action := next((action for action in ACTIONS if action.lower() == chosen), None):
                self._links.respell(value, action)
            return Command(name=action, position=at) if action else None
        spec = COMMANDS.get(name)
        if spec is None:
            self._report_unknown(name, at)
            return None
        if value is None and spec.bare:
            return Command(name=name, position=at, optional=bool(spec.optional))
        if value is None or is_null(value):
            hint = f'write "- {name}" without the colon' if spec.bare else _usage(name, spec)
            self._problems.error(at, RULE, f"{name} has no value", hint)
            return None

        errors = self._problems.error_count
        command = Command(name=name, position=at, optional=bool(spec.optional))
        if spec.is_selector:
            given = value.values if isinstance(value, Map) else {}
            command = self._with_own_selector(command, value)
        else:
            given = self._given_fields(command, spec, value)
            command = self._with_fields(command, spec, given)
        if self._problems.error_count == errors:
            check_command(command, spec, given, self._values)
        return command

    def _report_unknown(self, name: str, at: Position) -> None:
        first_word, colon, _ = name.partition(":")
        if colon and first_word in COMMANDS:
            hint = "put a space after the colon"
        else:
            hint = _COMMAND_HINTS.get(name) or did_you_mean(name, COMMANDS)
        hint = hint or "if a newer Maestro has it, list it in settings.maestro.extraCommands"
        self._problems.error(at, RULE, f"unknown command {quoted(name)}", hint)

    def _with_own_selector(self, command: Command, value: Node) -> Command:
        written = read_selector(value, command.name, self._values)
        options = dict(written.extras)
        label, optional = options.pop("label", None), options.pop("optional", None) == "true"
        on_point = command.name in _TAPS and "point" in options and written.selector == ElementSelector()
        selector = None if on_point else written.selector
        return replace(command, label=label, optional=optional, options=options, selector=selector)

    def _given_fields(self, command: Command, spec: CommandSpec, value: Node) -> dict[str, Node]:
        if not isinstance(value, Map):
            return self._shorthand(command.name, spec, value)
        swipes_element = command.name == "swipe" and "from" in value.values and "start" not in value.values
        lenient = spec.lenient and not swipes_element
        given = dict(self._values.fields(value, command.name, {**spec.fields, **COMMON_FIELDS}, lenient=lenient))
        for name in spec.required:
            if name not in given:
                self._problems.error(command.position, RULE, f"{command.name} needs {quoted(name)}")
        if command.name == "inputText" and isinstance(given.get("text"), Scalar):
            self._values.string(given["text"], "text")
        if spec.optional is None and (ignored := given.pop("optional", None)):
            self._problems.warning(ignored.position, TRAP, f'Maestro ignores "optional" in {command.name}')
        return given

    def _shorthand(self, name: str, spec: CommandSpec, value: Node) -> dict[str, Node]:
        if spec.shorthand is None:
            self._values.mismatch(value, name, "a map", _usage(name, spec))
            return {}
        if spec.fields[spec.shorthand] is Kind.TEXT and isinstance(value, Scalar):
            self._values.string(value, name)
        return {spec.shorthand: value}

    def _with_fields(self, command: Command, spec: CommandSpec, given: Mapping[str, Node]) -> Command:
        values, kinds = self._values, {**spec.fields, **COMMON_FIELDS}
        options = {
            name: values.scalar(node, name, kinds[name]) for name, node in given.items() if kinds[name] in _SCALAR_KINDS
        }
        if options.get("value", "").lower() in SWITCH_VALUES:
            options["value"] = options["value"].lower()
            self._links.respell(given["value"], options["value"])
        if "url" in options:
            options["appId"] = options.pop("url")
        label, optional = options.pop("label", None), options.pop("optional", None)
        optional_flag = command.optional if optional is None else optional == "true"
        command = replace(command, label=label, optional=optional_flag, options=options)
        for name, node in given.items():
            if kinds[name] is Kind.SELECTOR:
                command = self._with_selector(command, name, node)
            elif kinds[name] not in _SCALAR_KINDS or name == "file":
                command = self._with_part(command, name, node)
        return command

    def _with_selector(self, command: Command, name: str, node: Node) -> Command:
        written = read_selector(node, name, self._values)
        if written.extras.get("optional") == "true" and name != "cropOn":
            command = replace(command, optional=True)
        if name == "from" and "point" in written.extras:
            command = replace(command, options={**command.options, "point": written.extras["point"]})
        if name == "visible":
            return replace(command, condition=replace(command.condition or Condition(), visible=written.selector))
        if name == "notVisible":
            return replace(command, condition=replace(command.condition or Condition(), not_visible=written.selector))
        return replace(command, selector=written.selector)

    def _with_part(self, command: Command, name: str, node: Node) -> Command:
        values = self._values
        match name:
            case "when" | "while":
                return replace(command, condition=read_condition(node, name, values))
            case "commands":
                return replace(command, commands=self.read_list(node, name))
            case "env":
                return replace(command, env=values.env(node, name))
            case "permissions":
                return replace(command, permissions=values.env(node, name))
            case "arguments":
                return replace(command, arguments=values.arguments(node, name))
            case "points":
                return replace(command, points=values.texts(node, name))
            case "files":
                values.texts(node, name)
                paths = node.items if isinstance(node, Sequence) else []
                return replace(command, assets=self._assets(paths, command, "media file"))
            case "file" if command.name == "runScript":
                return replace(command, assets=self._assets([node], command, "script"))
            case "file" if isinstance(node, Scalar):
                return replace(command, flow=self._links.subflow(node, command.position))
        return command

    def _assets(self, paths: list[Node], command: Command, what: str) -> tuple[str, ...]:
        keys = (self._links.asset(path, command.position, what) for path in paths if isinstance(path, Scalar))
        return tuple(filter(None, keys))


def _usage(name: str, spec: CommandSpec) -> str:
    if spec.is_selector:
        return f'write "{name}: Sign in", or indent a selector under it; text that starts with # needs quotes'
    if spec.shorthand:
        return f'write its {spec.shorthand} after "{name}: "'
    return f"indent its fields under it: {', '.join({**spec.fields, **COMMON_FIELDS})}"
