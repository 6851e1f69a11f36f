"""Reads `settings.mcpJson`: JSON in a string."""

import json

from arbigent_dsl.project.settings import McpServer, is_secret_key
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.limits import TOO_DEEP
from arbigent_dsl.source.nodes import Scalar, quoted
from arbigent_dsl.source.schema import load_schema
from arbigent_dsl.source.validation import read_record
from arbigent_dsl.source.values import Record


def read_mcp_servers(scalar: Scalar, problems: Collector) -> tuple[McpServer, ...]:
    if not scalar.text.strip() or not _is_json(scalar, problems):
        return ()
    # JSON is YAML, and reading it as such gives each value its place.
    schema = load_schema("project").definition("mcpJson")
    document = read_record(scalar, schema, problems, what='"mcpJson"', unknown=problems.unknown_keys)
    entries = document.get("mcpServers") if document else None
    return tuple(filter(None, (_server(entries, name, problems) for name in entries))) if entries else ()


def _is_json(scalar: Scalar, problems: Collector) -> bool:
    try:
        json.loads(scalar.text, parse_int=str)
    except json.JSONDecodeError as error:
        trailing_comma = scalar.text[: error.pos + 1].rstrip("]}").rstrip().endswith(",")
        reason = error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
        reason = "a comma has nothing after it" if trailing_comma else reason
        problems.error(scalar.position_at(error.pos), "mcp", f'"mcpJson" is not valid JSON: {reason}')
    except RecursionError:
        problems.error(scalar.position, "limit", TOO_DEEP)
    else:
        return True
    return False


def _server(entries: Record, name: str, problems: Collector) -> McpServer | None:
    server: Record = entries[name]
    if not server.wrote("command") and not server.wrote("url"):
        message = f'the MCP server {quoted(name)} has no "command" or "url", so it has no effect'
        problems.warning(entries.key_at(name), "no-effect", message)
        return None
    for values in filter(None, (server["env"], server["headers"])):
        for key, value in values.items():
            if value and "${" not in value and is_secret_key(key):
                message = f"the secret {quoted(key)} is written out, so it will be in the plan"
                problems.warning(values.at(key), "literal-secret", message, "write ${NAME} to read the environment")
    return McpServer(
        name=name,
        command=server["command"],
        args=tuple(server.get("args", ())),
        env=dict(server.get("env", {})),
        url=None if "command" in server else server["url"],
        headers=dict(server.get("headers", {})),
        enabled=server["enabled"] and not server["disabled"],
    )
