"""Decides whether what a model said is a tool call, and words the feedback when it is not."""

import json

from arbigent.core.results import Usage
from arbigent.models.contract import Reply, Request, ToolCall
from arbigent.models.wire.common import Completion, RawCall
from arbigent.models.written_calls import without_thinking, written_call

_ASK_AGAIN = "Reply with exactly one tool call."


def understand(completion: Completion, request: Request) -> Reply:
    text = without_thinking(completion.text)
    usage = completion.usage or Usage(calls=1)
    found = _call_or_problem(completion, text, request)
    if isinstance(found, ToolCall):
        return Reply(call=found, text=text, usage=usage)
    return Reply(text=text, problem=found, usage=usage)


def _call_or_problem(completion: Completion, text: str, request: Request) -> ToolCall | str:
    if completion.ending == "refused":
        return f"The reply was a refusal, or was blocked by the provider's filter. {_ASK_AGAIN}"
    if completion.ending == "cut off":
        return f"The reply was cut off at the length limit, so it was not used. Be brief. {_ASK_AGAIN}"
    if completion.ending == "malformed":
        return f"The call was not well formed, so nothing was done. {_ASK_AGAIN}"
    call = completion.call or written_call(text, [tool.name for tool in request.tools])
    if call is not None:
        return _parsed(call)
    if not text:
        return f"The reply was empty. {_ASK_AGAIN}"
    return f"The reply was text with no tool call, so nothing was done. {_ASK_AGAIN}" if request.tools else ""


def _parsed(call: RawCall) -> ToolCall | str:
    arguments = call.arguments
    try:
        # Twice, because some servers encode arguments that the model had already encoded.
        for _ in range(2):
            if isinstance(arguments, str):
                arguments = json.loads(arguments, strict=False) if arguments.strip() else None
        if arguments is None:
            arguments = {}
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        return f"The arguments of the call were not one valid JSON object, so nothing was done. {_ASK_AGAIN}"
    return ToolCall(call.name.removeprefix("functions."), arguments)
