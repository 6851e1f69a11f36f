"""What a command needs beyond the types of its fields, and the traps that Maestro sets in it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from arbigent_dsl.maestro.catalogue import (
    DIRECTIONS,
    KEYS,
    MAX_RETRIES,
    ORIENTATIONS,
    SWITCH_VALUES,
    CommandSpec,
    Kind,
)
from arbigent_dsl.maestro.expressions import has_expression, parse_orientation, parse_place, parse_spot
from arbigent_dsl.maestro.model import Command
from arbigent_dsl.maestro.scalars import as_number
from arbigent_dsl.maestro.selectors import as_expression, check_condition
from arbigent_dsl.maestro.values import NOT_EVALUATED, RULE, TRAP, ValueReader
from arbigent_dsl.source.diagnostics import did_you_mean
from arbigent_dsl.source.nodes import Node, quoted

_SPOT = 'two whole numbers such as "120,300" or "50%,80%"'


@dataclass(frozen=True, slots=True)
class _Written:
    command: Command
    given: Mapping[str, Node]
    values: ValueReader

    def error(self, message: str, hint: str = "") -> None:
        self.values.problems.error(self.command.position, RULE, f"{self.command.name} {message}", hint)

    def refuse(self, field: str, message: str, hint: str = "") -> None:
        self.values.problems.error(self.given[field].position, RULE, message, hint)

    def warn(self, field: str, message: str, hint: str = "") -> None:
        at = self.given[field].position if field in self.given else self.command.position
        self.values.problems.warning(at, TRAP, message, hint)


def check_command(command: Command, spec: CommandSpec, given: Mapping[str, Node], values: ValueReader) -> None:
    """`given` holds the nodes of its fields, all of the right type."""
    written = _Written(command, given, values)
    for name, text in command.options.items():
        if spec.fields.get(name) is Kind.AMOUNT and not has_expression(text) and as_number(text) is None:
            written.refuse(name, f"{quoted(name)} is not a number: {quoted(text)}")
    if check := _CHECKS.get(command.name):
        check(written)


def _tap(written: _Written) -> None:
    point = written.command.options.get("point")
    if point is None or parse_spot(point):
        return
    if not has_expression(point):
        written.refuse("point", f'this tap will fail: "point" must be {_SPOT}')
    elif written.command.selector:
        written.refuse("point", "this tap will fail: it has a point inside an element", NOT_EVALUATED)


def _swipe(written: _Written) -> None:
    given = written.given
    if "direction" in given:
        written.values.choice(given["direction"], "direction", DIRECTIONS)
        if "start" in given or "end" in given:
            written.error('takes "direction" or else "start" and "end", not both')
    elif "start" in given and "end" in given:
        if "from" in given:
            written.warn("from", 'Maestro ignores "from" in a swipe with "start" and "end"')
        spots = {name: parse_spot(written.command.options[name]) for name in ("start", "end")}
        for name, spot in spots.items():
            if spot is None:
                written.values.mismatch(given[name], name, _SPOT)
        if len({spot.in_percent for spot in spots.values() if spot}) > 1:
            written.error('needs "start" and "end" both in pixels or both in percent')
    else:
        written.error('needs "direction", or "start" and "end"')


def _scroll_until_visible(written: _Written) -> None:
    if "direction" in written.given:
        written.values.choice(written.given["direction"], "direction", DIRECTIONS)


def _extended_wait(written: _Written) -> None:
    if "visible" not in written.given and "notVisible" not in written.given:
        written.error('needs "visible" or "notVisible"')


def _press_key(written: _Written) -> None:
    key = written.command.options["key"]
    if key.lower() not in map(str.lower, KEYS):
        hint = NOT_EVALUATED if has_expression(key) else did_you_mean(key, KEYS) or f"the keys are {', '.join(KEYS)}"
        written.values.problems.error(written.given["key"].position, RULE, f"unknown key {quoted(key)}", hint)


def _file_or_commands(written: _Written) -> None:
    if "file" in written.given and "commands" in written.given:
        written.error('takes "file" or "commands", not both')
    elif "file" not in written.given and "commands" not in written.given:
        written.error('needs "file" or "commands"')


def _retry(written: _Written) -> None:
    _file_or_commands(written)
    if (as_number(written.command.options.get("maxRetries", "")) or 0) > MAX_RETRIES:
        written.warn("maxRetries", f"Maestro retries at most {MAX_RETRIES} times")


def _repeat(written: _Written) -> None:
    if "times" not in written.given and "while" not in written.given:
        written.warn("times", 'with neither "times" nor "while", this repeats until a command fails')


def _orientation(written: _Written) -> None:
    orientation = written.command.options["orientation"]
    if not has_expression(orientation) and parse_orientation(orientation) is None:
        written.values.choice(written.given["orientation"], "orientation", ORIENTATIONS)


def _travel(written: _Written) -> None:
    for point in written.command.points:
        if parse_place(point) is None:
            hint = NOT_EVALUATED if has_expression(point) else ""
            written.error(f'needs points such as "52.52,13.40", not {quoted(point)}', hint)


def _eval_script(written: _Written) -> None:
    if not has_expression(script := written.command.options["script"]):
        written.warn("script", '"evalScript" has no ${...}, so nothing is evaluated', as_expression(script))


def _switch(written: _Written) -> None:
    written.values.choice(written.given["value"], "value", SWITCH_VALUES)


_CHECKS: Mapping[str, Callable[[_Written], None]] = {
    "tapOn": _tap,
    "doubleTapOn": _tap,
    "longPressOn": _tap,
    "swipe": _swipe,
    "scrollUntilVisible": _scroll_until_visible,
    "extendedWaitUntil": _extended_wait,
    "pressKey": _press_key,
    "runFlow": _file_or_commands,
    "retry": _retry,
    "repeat": _repeat,
    "setOrientation": _orientation,
    "travel": _travel,
    "setAirplaneMode": _switch,
    "setDarkMode": _switch,
    "assertTrue": lambda written: check_condition(written.given["condition"], "assertTrue", written.values),
    "evalScript": _eval_script,
}
