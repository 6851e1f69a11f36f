"""Tool calls that travel as text: local models often write one out, and some servers take no tools at all."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from arbigent.models.contract import Request
from arbigent.models.wire.common import RawCall

_OPENING_OF_A_BLOCK = re.compile(r"```(?:json|tool_call|tool_code)?|<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>")
_NAME_BEFORE_ARGUMENTS = re.compile(r"(?:functions\.)?([\w-]+)\s*\(?\s*(?=\{)")
_MOST_BLOCKS = 8


def with_tools_in_the_prompt(request: Request) -> Request:
    tools = (
        json.dumps({"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)})
        for tool in request.tools
    )
    how = 'To call a tool, reply with only this JSON: {"name": TOOL, "arguments": {...}}. The tools:'
    return replace(request, system="\n".join([request.system, "", how, *tools]))


def without_thinking(text: str) -> str:
    """A call that a model only considered is not a call. The opening tag may have been part of the prompt."""
    for tag in ("think", "thought"):
        text = text.rpartition(f"</{tag}>")[2].partition(f"<{tag}>")[0]
    return text.strip()


def written_call(text: str, tool_names: Collection[str]) -> RawCall | None:
    """A call that opens the text or a marked block in it. JSON in mid-sentence may be a quotation of the screen."""
    for block in _blocks(text):
        named = _NAME_BEFORE_ARGUMENTS.match(block)
        try:
            value, _ = json.JSONDecoder().raw_decode(block, named.end() if named else 0)
        except (ValueError, RecursionError):
            continue
        call = RawCall(named[1], value) if named else _call_in(value)
        if call is not None and call.name in tool_names:
            return call
    return None


def _blocks(text: str) -> Iterator[str]:
    yield text
    for block in _OPENING_OF_A_BLOCK.split(text, _MOST_BLOCKS)[1:]:
        yield block.lstrip()


def _call_in(value: object) -> RawCall | None:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict) and isinstance(value.get("function"), dict):
        value = value["function"]
    if not isinstance(value, dict):
        return None
    key = next((key for key in ("action", "tool", "function", "name") if isinstance(value.get(key), str)), None)
    if key is None:
        return None
    beside_the_name = {name: item for name, item in value.items() if name != key}
    return RawCall(value[key], value.get("arguments", value.get("parameters", beside_the_name)))
