"""Stand-ins for a model, as scripts for a `ProviderServer`. They see only what a model is sent."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tests.support.provider_server import Asked, Call

Script = Callable[[Asked], Call]

AS_QUOTED = "<the first text that the goal quotes>"


@dataclass(frozen=True)
class Step:
    tool: str
    line: str = ""
    """A pattern for its element's line in the list that the model gets."""
    arguments: Mapping[str, object] = field(default_factory=dict)


_YES = {"statement": 1, "reason": "It is so.", "answer": "yes", "score": 100, "provable": True}


def solver(steps: Sequence[Step], cites: Sequence[str]) -> Script:
    """Takes the steps, then claims the goal and cites the lines that match. As a judge it sees no fault."""

    def answer(asked: Asked) -> Call:
        if "verdict" in asked.tools and "reports that something failed" in asked.text:
            return Call("verdict", results=[{**_YES, "answer": "no", "score": 0, "evidence": []}])
        if "verdict" in asked.tools:
            return _agreement([_number(line, asked) for line in cites])
        done = int(re.search(r"This is step (\d+)", asked.text)[1]) - 1
        if done >= len(steps):
            return Call("goal_achieved", evidence=[_number(line, asked) for line in cites])
        step = steps[done]
        element = {"element": _number(step.line, asked)} if step.line else {}
        arguments = {key: _quoted(asked) if value == AS_QUOTED else value for key, value in step.arguments.items()}
        return Call(step.tool, **element, **arguments)

    return answer


def boaster(asked: Asked) -> Call:
    """Claims success whatever the screen shows, and cites all of it. As a judge it agrees."""
    everything = [int(number) for number in re.findall(r"^\[(\d+)\]", asked.text, re.MULTILINE)]
    return _agreement(everything) if "verdict" in asked.tools else Call("goal_achieved", evidence=everything)


def _agreement(evidence: list[int]) -> Call:
    return Call("verdict", results=[{**_YES, "evidence": evidence}])


def _quoted(asked: Asked) -> str:
    return asked.text.split('"')[1]


def _number(pattern: str, asked: Asked) -> int:
    for line in re.finditer(r"^\[(\d+)\] .*", asked.text, re.MULTILINE):
        if re.search(pattern, line[0]):
            return int(line[1])
    raise LookupError(f"no line matches {pattern}:\n{asked.text}")
