"""The type rules of comparisons."""

from arbigent_dsl.language.errors import LanguageError
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import PLATFORMS, AnswerPart, Comparison, CountOf, Operand, Pattern, Property, StatusOf
from arbigent_dsl.source.diagnostics import did_you_mean

_TEXT, _NUMBER, _PATTERN = "text", "a number", "a regular expression"


def require_comparable(comparison: Comparison, offset: int) -> None:
    """Reject a comparison of unlike things, and one whose outcome no app can change."""
    if problem := _type_problem(comparison) or _constant_problem(comparison):
        raise LanguageError(problem[0], offset, problem[1])


def _type(operand: Operand) -> str:
    if isinstance(operand, AnswerPart):
        return _NUMBER if operand.name in ("status", "exitCode", "count") else _TEXT
    return (
        _NUMBER
        if isinstance(operand, CountOf | StatusOf | int)
        else _PATTERN
        if isinstance(operand, Pattern)
        else _TEXT
    )


def _type_problem(comparison: Comparison) -> tuple[str, str] | None:
    operator, types = comparison.operator, (_type(comparison.left), _type(comparison.right))
    if operator == "matches":
        wrong = types != (_TEXT, _PATTERN)
        return ('"matches" takes text and a regular expression', "as in: url matches /orders/") if wrong else None
    if _PATTERN in types:
        return f'"{operator}" does not take a regular expression', 'write "matches", with the /…/ on its right'
    if operator == "contains":
        return ('"contains" takes text on both sides', "put the number in quotes") if _NUMBER in types else None
    if any(isinstance(side, AnswerPart) and side.name == "json" for side in (comparison.left, comparison.right)):
        return None  # Only the answer will tell whether it is a number.
    if operator not in ("==", "!=") and _TEXT in types:
        return f'"{operator}" compares numbers, not text', 'use it with count(…), or test text with "matches"'
    if types[0] != types[1]:
        numbers = {CountOf: "count(…)", StatusOf: "status(…)"}
        read = numbers.get(type(comparison.left)) or numbers.get(type(comparison.right))
        for side in (comparison.left, comparison.right):
            read = side.name if isinstance(side, AnswerPart) and _type(side) == _NUMBER else read
        hint = f"{read} is a number, written without quotes" if read else "put the number in quotes"
        return f"cannot compare {types[0]} with {types[1]}", hint
    return None


def _constant_problem(comparison: Comparison) -> tuple[str, str] | None:
    sides = (comparison.left, comparison.right)
    constants = [side for side in sides if _is_constant(side)]
    if len(constants) == 2:
        return "this compares two constants", "read one side from the screen, as with text(…), or use a variable"
    if comparison.operator == "contains" and comparison.right == Template():
        return "every text contains the empty text", ""
    if Property("platform") in sides and constants and comparison.operator in ("==", "!="):
        name = str(constants[0])
        if name not in PLATFORMS:
            return f'unknown platform "{name}"', did_you_mean(name, PLATFORMS) or f"one of: {', '.join(PLATFORMS)}"
    return None


def _is_constant(operand: Operand) -> bool:
    text = operand.source if isinstance(operand, Pattern) else operand
    return isinstance(text, int) or (isinstance(text, Template) and not text.names)
