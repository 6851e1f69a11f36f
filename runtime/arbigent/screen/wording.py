"""Turns text from one run into text that fits the next: variables become placeholders, and times become patterns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from arbigent.screen.heuristics import volatile_parts
from arbigent.screen.text import fold, tidy
from arbigent_dsl.language.templates import Template, Variable
from arbigent_dsl.language.tree import Pattern

Varying = Literal["times", "ids", "numbers"]
"""What a pattern leaves open. Each takes in those before it."""

_SHORTEST_PART = 3
"""A shorter value, such as "US", stands for its variable only where it is the whole text."""


@dataclass(frozen=True)
class Wording:
    """`values` are the variables to put back; `goal` is what was asked for, and its words always stay exact."""

    values: Mapping[str, str] = field(default_factory=dict)
    goal: str = ""

    def template(self, text: str, *, any_case: bool = True) -> Template:
        """`any_case` suits text that will be looked for; text that will be typed or compared must keep its own."""
        same = fold if any_case else str
        whole = next((name for name, value in self.values.items() if value and same(value) == same(text)), None)
        if whole:
            return Template.of(Variable(whole))
        names = {tidy(value): name for name, value in self.values.items() if len(tidy(value)) >= _SHORTEST_PART}
        if not names:
            return Template.of(text)
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        pieces = re.split(rf"(?<![^\W_])({longest_first})(?![^\W_])", text)
        return Template.of(*(Variable(names[piece]) if at % 2 else piece for at, piece in enumerate(pieces)))

    def lasting(self, text: str, *, any_case: bool = True, vary: Varying = "times") -> Template | Pattern:
        """The text itself, or a pattern for the whole of it where a part may differ next time."""
        template = self.template(text, any_case=any_case)
        if self.asked_for(text):
            return template
        parts: list[str | Variable] = []
        exact = True
        for part in template.parts:
            if isinstance(part, Variable):
                parts.append(part)
            else:
                parts.append(self._pattern(part, vary))
                exact &= parts[-1] == escaped(part)
        return template if exact else Pattern(Template.of("^", *parts, "$"))

    def is_volatile(self, text: str) -> bool:
        """Whether it holds a time, or a number that looks generated."""
        return isinstance(self.lasting(text, vary="ids"), Pattern)

    def has_number(self, text: str) -> bool:
        """Whether it holds a time, or any number that was not asked for."""
        return isinstance(self.lasting(text, vary="numbers"), Pattern)

    def asked_for(self, text: str) -> bool:
        return bool(text) and re.search(rf"(?<!\w){re.escape(fold(text))}(?!\w)", fold(self.goal)) is not None

    def _pattern(self, text: str, vary: Varying) -> str:
        def plain(piece: str) -> str:
            if vary != "numbers":
                return escaped(piece)
            return re.sub(r"\d+", lambda number: number[0] if self.asked_for(number[0]) else r"\d+", escaped(piece))

        pattern, done = "", 0
        for found, stored_as in volatile_parts(text, generated=vary != "times"):
            if not self.asked_for(found[0]):
                pattern += plain(text[done : found.start()]) + stored_as
                done = found.end()
        return pattern + plain(text[done:])


def escaped(text: str) -> str:
    """Less than `re.escape` does, so that a reviewer can still read it."""
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)
