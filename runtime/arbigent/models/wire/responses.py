"""OpenAI's Responses API."""

from typing import Any

import msgspec

from arbigent.core.results import Usage
from arbigent.models.contract import Picture, Request, Tool
from arbigent.models.wire.common import Completion, RawCall, data_url, extra_fields, given

_CHAT_NAMES_OF_THE_CAP = ("max_tokens", "max_completion_tokens")


class _Part(msgspec.Struct):
    text: str | None = None
    refusal: str | None = None


class _Item(msgspec.Struct):
    type: str
    name: str | None = None
    arguments: Any = None
    content: list[_Part] | None = None


class _Incomplete(msgspec.Struct):
    reason: str | None = None


class _InputDetails(msgspec.Struct):
    cached_tokens: int | None = None


class _Usage(msgspec.Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_tokens_details: _InputDetails | None = None


class _Reply(msgspec.Struct):
    output: list[_Item]
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    usage: _Usage | None = None


def body(request: Request, model_name: str) -> dict[str, Any]:
    content = [_part(part, request.options.image_detail) for part in request.parts if part]
    system = [{"role": "system", "content": request.system}] if request.system else []
    fields = {
        "model": model_name,
        "input": [*system, {"role": "user", "content": content}],
        "tools": [_tool(tool) for tool in request.tools] or None,
        "tool_choice": "required" if request.tools else None,
        "temperature": request.options.temperature,
        # Otherwise the provider keeps every screenshot.
        "store": False,
    }
    return given(fields) | _in_this_api(extra_fields(request))


def cache_up_to_the_goal(body: dict[str, Any]) -> None:
    """Left to itself, OpenAI bills for caching the whole request, whose end no later step repeats."""
    content = body["input"][-1]["content"]
    if len(content) > 1:
        content[0]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        body.setdefault("prompt_cache_options", {"mode": "explicit"})


def read(text: str) -> Completion:
    reply = msgspec.json.decode(text, type=_Reply, strict=False)
    if reply.status not in (None, "completed", "incomplete"):
        raise msgspec.ValidationError(f"its status is {reply.status}")
    usage = _usage(reply.usage) if reply.usage else None
    parts = [part for item in reply.output if item.type == "message" for part in item.content or ()]
    said = "".join(part.text or part.refusal or "" for part in parts)
    filtered = reply.incomplete_details is not None and reply.incomplete_details.reason == "content_filter"
    if filtered or any(part.refusal for part in parts):
        return Completion(text=said, ending="refused", usage=usage)
    calls = (RawCall(item.name or "", item.arguments) for item in reply.output if item.type == "function_call")
    cut_off = reply.status == "incomplete"
    return Completion(text=said, call=next(calls, None), ending="cut off" if cut_off else "finished", usage=usage)


def _in_this_api(extra: dict[str, Any]) -> dict[str, Any]:
    """Lets one `extraBody` serve both of OpenAI's formats."""
    if "reasoning_effort" in extra:
        reasoning = extra.get("reasoning")
        extra["reasoning"] = {"effort": extra.pop("reasoning_effort")} | (
            reasoning if isinstance(reasoning, dict) else {}
        )
    for name in _CHAT_NAMES_OF_THE_CAP:
        if name in extra:
            extra.setdefault("max_output_tokens", extra.pop(name))
    return extra


def _part(part: str | Picture, detail: str | None) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    return {"type": "input_image", "image_url": data_url(part), "detail": detail or "auto"}


def _tool(tool: Tool) -> dict[str, Any]:
    # Strict mode, this API's default, would make every optional argument required.
    return {
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": dict(tool.parameters) or None,
        "strict": False,
    }


def _usage(counts: _Usage) -> Usage:
    cached = counts.input_tokens_details.cached_tokens if counts.input_tokens_details else 0
    return Usage(1, counts.input_tokens or 0, cached or 0, counts.output_tokens or 0)
