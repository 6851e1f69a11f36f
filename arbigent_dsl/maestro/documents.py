"""Reads the two documents of a flow: the header and the commands."""

import re
from dataclasses import replace

from arbigent_dsl.maestro.catalogue import HEADER_FIELDS
from arbigent_dsl.maestro.commands import CommandReader
from arbigent_dsl.maestro.model import Flow
from arbigent_dsl.maestro.values import RULE, TRAP, ValueReader, is_null
from arbigent_dsl.source.diagnostics import did_you_mean
from arbigent_dsl.source.nodes import Map, Node, Scalar, Sequence, describe, quoted
from arbigent_dsl.source.position import Position
from arbigent_dsl.source.text import Text

_SHAPE = 'a flow is a header such as "appId: com.example.app", then a line with ---, then a list of commands'
_MARKER = re.compile(r"^---", re.MULTILINE)
_OPTIONS: tuple[str, ...] = ("jsEngine", "androidWebViewHierarchy")
_HOOK_HINTS = {"onFlowEnd": 'did you mean "onFlowComplete"?'}


def read_flow(blank: Flow, source: Text, documents: list[Node], values: ValueReader, commands: CommandReader) -> Flow:
    """`blank` with what the documents hold."""
    problems = values.problems
    if not documents or not isinstance(documents[0], Map):
        is_mistyped = documents and isinstance(documents[0], Scalar) and documents[0].text.startswith(("appId", "url"))
        hint = 'after the key, write ": ", with a plain colon and a plain space' if is_mistyped else _SHAPE
        problems.error(documents[0].position if documents else blank.position, RULE, "this flow has no header", hint)
        return blank
    if len(documents) == 1 and "scenarios" in documents[0].values:
        problems.error(blank.position, RULE, "this is a project, not a flow", "name a project with --project-file")
        return blank
    header, body = documents[0], documents[1] if len(documents) > 1 else None
    marker = _MARKER.search(source.text, header.end)
    header_end = source.position_at(marker.start() if marker else header.end)
    flow = _with_header(blank, header, header_end, values, commands)

    if isinstance(body, Sequence):
        flow = replace(flow, commands=commands.read_body(body, "commands"))
    elif body is None or is_null(body):
        problems.error(header_end, RULE, "this flow has no commands", _SHAPE)
    else:
        hint = 'start each command with "- "'
        problems.error(body.position, RULE, f"expected a list of commands, not {describe(body)}", hint)
    if unread := next((document for document in documents[2:] if not is_null(document)), None):
        problems.error(unread.position, RULE, "Maestro does not read past a second ---", "remove that line")
    return flow


def _with_header(flow: Flow, header: Map, end: Position, values: ValueReader, commands: CommandReader) -> Flow:
    for name, key in header.keys.items():
        if name not in HEADER_FIELDS and not name.startswith("x-"):
            hint = _HOOK_HINTS.get(name) or did_you_mean(name, HEADER_FIELDS)
            values.problems.warning(key.position, TRAP, f"Maestro ignores the header key {quoted(name)}", hint)
    given = {name: node for name, node in header.values.items() if not is_null(node) or name == "env"}
    texts = {name: values.text(given[name], name) for name in ("appId", "url", "name") if name in given}
    options = {name: values.text(given[name], name) for name in _OPTIONS if name in given}
    if "appId" not in texts and "url" not in texts:
        values.problems.error(end, RULE, 'the header ends without "appId" or "url"', _SHAPE)
    if options.get("jsEngine") == "rhino":
        message = "Maestro no longer has the Rhino engine, and fails this flow"
        values.problems.warning(given["jsEngine"].position, TRAP, message, "remove this line")
    on_start, on_complete = (
        commands.read_list(given[name], name) if name in given else () for name in ("onFlowStart", "onFlowComplete")
    )
    return replace(
        flow,
        name=texts.get("name", flow.name),
        app=texts.get("url", texts.get("appId", "")),
        web="url" in texts,
        tags=values.texts(given["tags"], "tags") if "tags" in given else (),
        env=values.env(given["env"], "env") if "env" in given else {},
        properties=values.env(given["properties"], "properties") if "properties" in given else {},
        options=options,
        on_start=on_start,
        on_complete=on_complete,
    )
