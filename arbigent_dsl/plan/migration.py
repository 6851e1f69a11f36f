"""Brings a plan that an earlier release wrote up to today's format."""

import re
from typing import Any

from arbigent_dsl.plan.codec import decoder

_AI_COMMANDS = ("assertWithAI", "assertNoDefectsWithAI", "extractTextWithAI")
# From a key of an Execution task to that of the `assert` node that it has become.
_RENAMED = {
    "goal": "purpose",
    "expect": "checks",
    "imageAssertions": "statements",
    "maxStep": "maxLooks",
    "imageAssertionHistoryCount": "historyCount",
}


def migrate_from_version_1(document: dict[str, Any]) -> None:
    """Changes the JSON in place. Raises `Mismatch`."""
    for node in decoder(tuple[Any, ...])(document.get("nodes")):
        if not isinstance(node, dict):
            continue
        if node.get("kind") == "assert":
            node["statements"] = [node.pop("statement", None)]
        elif node.pop("execution", False):
            node |= {"kind": "assert", "maxLooks": 10, "aiOptions": node.get("aiOptions", {})}
            node |= {new: node.pop(old) for old, new in _RENAMED.items() if old in node}
    _require_ai_commands(document.get("flows"), "")


def _require_ai_commands(part: object, flow_text: str) -> None:
    """Version 1 called them all optional, so only the flow's text tells which ones its author meant to be."""
    if isinstance(part, dict):
        flow_text = str(part["text"]) if "commands" in part and "text" in part else flow_text
        name = part.get("name")
        if name in _AI_COMMANDS and not re.search(rf"(?s){name}:((?!\n\s*- ).)*?optional: *true", flow_text):
            part.pop("optional", None)
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        _require_ai_commands(inner, flow_text)
