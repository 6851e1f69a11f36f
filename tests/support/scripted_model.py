"""A model that follows a script, knowing only what each request says.

    model = ScriptedModel({"Put the blue mug": [click('"Add to cart" by="Blue mug"'), achieved("id=cart-count")]})

It is a `Model`, and also a script for a `ProviderServer`. A goal's moves are chosen by a piece of its text, and then by
the request's step number, which counts the actions that a route did before a heal. The last move repeats. An element
is named by a piece of its line in the list.
"""

import re

from arbigent.models.contract import Reply, ToolCall
from tests.support.provider_server import Call


class NotListed(Exception):
    pass


def number_of(piece, text):
    for number, line in re.findall(r"(?m)^\[(\d+)\] (.*)", text):
        if piece in line:
            return int(number)
    raise NotListed(piece)


def call(tool, element=None, **arguments):
    return lambda text: Call(tool, **({"element": number_of(element, text)} if element else {}), **arguments)


def click(element, **arguments):
    return call("click", element, **arguments)


def type_into(element, text, **arguments):
    return call("input_text", element, text=text, **arguments)


def choose(element, option):
    return call("select_option", element, option=option)


def achieved(*evidence):
    """It claims the goal even where the evidence is not there."""
    return lambda text: Call("goal_achieved", evidence=_listed(evidence, text))


def gives_up(reason="it cannot be done"):
    return call("goal_failed", reason=reason)


def says(answer, *evidence, provable=False, score=None):
    """A judge that gives every statement the same answer."""

    def verdict(text):
        count = len(re.findall(r"(?m)^\d+\. ", text.partition("</statements>")[0]))
        result = {
            "answer": answer,
            "reason": f"the script says {answer}",
            "score": 100 * (answer == "yes") if score is None else score,
            "evidence": _listed(evidence, text),
            "provable": provable,
        }
        return Call("verdict", results=[{"statement": number + 1, **result} for number in range(count)])

    return verdict


def trusting(text):
    """A judge that confirms every goal and statement, and takes no message for a failure."""
    return says("no" if "reports that something failed" in text else "yes")(text)


class ScriptedModel:
    """`goals` may be just a list of moves, for any goal. A move gives a `Call`, or a text for prose."""

    def __init__(self, goals=(), judge=None):
        self.goals = goals if isinstance(goals, dict) else {"": list(goals)}
        self.judge = judge or trusting
        self.requests = []
        self.texts = []

    def ask(self, request):
        self.requests.append(request)
        text = "\n".join(part for part in request.parts if isinstance(part, str))
        reply = self._reply(text, [tool.name for tool in request.tools])
        if isinstance(reply, Call):
            return Reply(call=ToolCall(reply.name, reply.arguments))
        return Reply(text=reply, problem="answer with a tool call")

    def __call__(self, asked):
        return self._reply(asked.text, asked.tools)

    def _reply(self, text, tools):
        self.texts.append(text)
        if "verdict" in tools:
            return self.judge(text)
        goal = text.partition("</goal>")[0]
        moves = next((moves for piece, moves in self.goals.items() if piece in goal), None) or [gives_up("no script")]
        step = int(re.search(r"This is step (\d+)", text)[1])
        try:
            return moves[min(step, len(moves)) - 1](text)
        except NotListed as missing:
            return Call("goal_failed", reason=f"the list has no {missing}")


def _listed(pieces, text):
    return [number_of(piece, text) for piece in pieces if re.search(rf"(?m)^\[\d+\] .*{re.escape(piece)}", text)]
