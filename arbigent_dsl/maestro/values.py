"""Reads the plain values of a flow with Maestro's coercions. A bad one is reported, and a harmless one stands in."""

from collections.abc import Collection, Iterator

from arbigent_dsl.maestro.catalogue import Kind
from arbigent_dsl.maestro.expressions import has_expression
from arbigent_dsl.maestro.scalars import Value, as_number, as_text, resolved
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import did_you_mean
from arbigent_dsl.source.nodes import Map, Node, Scalar, Sequence, describe, quoted

RULE = "flow"
TRAP = "flow-trap"
NOT_EVALUATED = "Maestro evaluates no ${...} and no variable in this field"


class ValueReader:
    def __init__(self, problems: Collector) -> None:
        self.problems = problems

    def mismatch(self, node: Node, name: str, wanted: str, hint: str = "") -> None:
        if isinstance(node, Scalar) and has_expression(node.text):
            hint = NOT_EVALUATED
        self.problems.error(node.position, RULE, f"{quoted(name)} must be {wanted}, not {describe(node)}", hint)

    def fields(
        self, node: Map, owner: str, known: Collection[str], *, lenient: bool = False
    ) -> Iterator[tuple[str, Node]]:
        """The known fields that have a value. The unknown ones are reported."""
        for name, value in node.values.items():
            if name in known:
                if not is_null(value) or name == "env":
                    yield name, value
                continue
            if lenient and name.startswith("x-"):
                continue
            at, hint = node.keys[name].position, did_you_mean(name, known) or _FIELD_HINTS.get(name, "")
            if lenient:
                self.problems.warning(at, TRAP, f"Maestro ignores {quoted(name)} in {owner}", hint)
            else:
                hint = hint or f"its fields are {', '.join(known)}"
                self.problems.error(at, RULE, f"{owner} has no field {quoted(name)}", hint)

    def scalar(self, node: Node, name: str, kind: Kind) -> str:
        """A field of one of the scalar kinds, as `Command.options` holds it."""
        match kind:
            case Kind.TYPED:
                return self.typed(node, name)
            case Kind.FLAG:
                return as_text(self.flag(node, name))
            case Kind.INTEGER:
                return str(int(self.number(node, name)))
            case Kind.NUMBER:
                return str(self.number(node, name))
        return self.text(node, name)

    def text(self, node: Node, name: str) -> str:
        if isinstance(node, Scalar):
            return node.text
        self.mismatch(node, name, "text", "if it is text, put it in quotes")
        return ""

    def string(self, node: Node, name: str) -> str:
        """Text in a place where Maestro refuses what looks like a number or a flag."""
        if isinstance(node, Scalar) and not isinstance(resolved(node), str):
            message = f"{quoted(name)} must be text, and Maestro does not read {node.text} as text"
            self.problems.error(node.position, RULE, message, f"write {quoted(node.text)}")
        return self.text(node, name)

    def typed(self, node: Node, name: str, *, exact: bool = False) -> str:
        """`exact` is for a text that must be absent, where looking for another one would always pass."""
        if not isinstance(node, Scalar):
            return self.text(node, name)
        text = as_text(resolved(node))
        if text.lower() != node.text.lower():
            report, rule = (self.problems.error, RULE) if exact else (self.problems.warning, TRAP)
            message = f"Maestro reads {node.text} as {quoted(text)}"
            report(node.position, rule, message, f"write {quoted(node.text)} to keep it as it is")
        return text

    def flag(self, node: Node, name: str) -> bool:
        value = resolved(node) if isinstance(node, Scalar) else None
        if isinstance(value, int):
            return bool(value)
        if isinstance(value, str) and value.lower() in ("true", "false"):
            return value.lower() == "true"
        self.mismatch(node, name, "true or false")
        return False

    def number(self, node: Node, name: str) -> float:
        value = resolved(node) if isinstance(node, Scalar) else None
        if isinstance(value, str):
            value = as_number(value)
        if value is None or isinstance(value, bool):
            self.mismatch(node, name, "a number")
            return 0
        return value

    def items(self, node: Node, name: str) -> list[Node]:
        if isinstance(node, Sequence):
            return node.items
        self.mismatch(node, name, "a list", 'start each item with "- " on a line of its own, or write [one, two]')
        return []

    def texts(self, node: Node, name: str) -> tuple[str, ...]:
        return tuple(self.text(item, name) for item in self.items(node, name) if not is_null(item))

    def env(self, node: Node, name: str) -> dict[str, str]:
        entries = self._entries(node, name)
        for key, value in entries.items():
            if is_null(value):
                self.problems.error(value.position, RULE, f"{quoted(key)} has no value", 'write "" for none')
        return {key: self.text(value, key) for key, value in entries.items()}

    def arguments(self, node: Node, name: str) -> dict[str, Value]:
        return {key: _argument(value) for key, value in self._entries(node, name).items()}

    def choice(self, node: Node, name: str, choices: Collection[str]) -> str:
        """One of `choices`, returned in lower case."""
        text = node.text if isinstance(node, Scalar) else ""
        if text.lower() not in map(str.lower, choices):
            self.mismatch(node, name, f"one of {', '.join(choices)}", did_you_mean(text, choices))
        return text.lower()

    def _entries(self, node: Node, name: str) -> dict[str, Node]:
        if isinstance(node, Map):
            return node.values
        self.mismatch(node, name, "a map of names to values")
        return {}


def _argument(node: Node) -> Value:
    """A list or a map reaches the app as Java prints it."""
    if isinstance(node, Sequence):
        return f"[{', '.join(as_text(_argument(item)) for item in node.items)}]"
    if isinstance(node, Map):
        return "{" + ", ".join(f"{key}={as_text(_argument(value))}" for key, value in node.values.items()) + "}"
    return "null" if node.is_null else resolved(node)


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and node.is_null


_FIELD_HINTS = {
    "timeout": "extendedWaitUntil waits with a timeout",
    "when": 'only runFlow and runScript take "when": put this command in the "commands" of a runFlow',
}
