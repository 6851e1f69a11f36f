"""OpenAI's Chat Completions, which Azure, Gemini and local servers speak too."""

from typing import Any

import msgspec

from arbigent.core.results import Usage
from arbigent.models.contract import Picture, Request, Tool
from arbigent.models.wire.common import Completion, RawCall, data_url, extra_fields, given


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: Any = None


class _ToolCall(msgspec.Struct):
    function: _Function | None = None


class _Part(msgspec.Struct):
    text: str | None = None


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _PromptDetails(msgspec.Struct):
    cached_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None


class _Reply(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None
    system_fingerprint: Any = None


def body(request: Request, model_name: str) -> dict[str, Any]:
    content = [_part(part, request.options.image_detail) for part in request.parts if part]
    system = [{"role": "system", "content": request.system}] if request.system else []
    fields = {
        "model": model_name,
        "messages": [*system, {"role": "user", "content": content}],
        "tools": [_tool(tool) for tool in request.tools] or None,
        "tool_choice": "required" if request.tools else None,
        "temperature": request.options.temperature,
    }
    return given(fields) | extra_fields(request)


def read(text: str) -> Completion:
    reply = msgspec.json.decode(text, type=_Reply, strict=False)
    choice = reply.choices[0] if reply.choices else _Choice()
    message = choice.message or _Message()
    usage = _usage(reply.usage) if reply.usage else None
    content = message.content or ""
    said = content if isinstance(content, str) else "".join(part.text or "" for part in content)
    reason = choice.finish_reason or ""
    if message.refusal or reason.startswith("content_filter"):
        return Completion(text=message.refusal or said, ending="refused", usage=usage)
    if "MALFORMED_FUNCTION_CALL" in reason.upper():  # Gemini's.
        return Completion(text=said, ending="malformed", usage=usage)
    functions = [call.function for call in message.tool_calls or () if call.function]
    call = RawCall(functions[0].name or "", functions[0].arguments) if functions else None
    return Completion(
        text=said,
        call=call,
        ending="cut off" if reason == "length" else "finished",
        usage=usage,
        from_ollama=reply.system_fingerprint == "fp_ollama",
    )


def _part(part: str | Picture, detail: str | None) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": given({"url": data_url(part), "detail": detail})}


def _tool(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters) or None}
    return {"type": "function", "function": given(function)}


def _usage(counts: _Usage) -> Usage:
    prompt = counts.prompt_tokens or 0
    cached = counts.prompt_tokens_details.cached_tokens if counts.prompt_tokens_details else 0
    # Some servers count thinking in the total alone, and it is billed as output.
    output = max(counts.completion_tokens or 0, (counts.total_tokens or 0) - prompt)
    return Usage(1, prompt, cached or 0, output)
