"""Makes Maestro fail a flow at an AI command that says no, or cannot run. By default it only warns."""

import yaml

_AI_COMMANDS = {"assertWithAI": "assertion", "extractTextWithAI": "query", "assertNoDefectsWithAI": None}
"""With the field that their short form gives."""


def with_required_ai_commands(text: str) -> str:
    """The flow with `optional: false` on each AI command that does not say."""
    if "WithAI" not in text:
        return text
    # As nodes, in which each scalar keeps its spelling.
    header, *bodies = documents = list(yaml.compose_all(text, yaml.SafeLoader))
    for commands in (*_fields(header, "onFlowStart", "onFlowComplete"), *bodies):
        _require(commands)
    return yaml.serialize_all(documents, Dumper=yaml.SafeDumper, allow_unicode=True, width=len(text))


def _require(commands: yaml.Node) -> None:
    for index, command in enumerate(commands.value if isinstance(commands, yaml.SequenceNode) else ()):
        if isinstance(command, yaml.ScalarNode) and command.value in _AI_COMMANDS:
            commands.value[index] = command = _mapping((command, _mapping()))
        if isinstance(command, yaml.MappingNode):
            for _, body in command.value:
                for inner in _fields(body, "commands"):
                    _require(inner)
            command.value = [
                (name, _required(body, _AI_COMMANDS[name.value]) if name.value in _AI_COMMANDS else body)
                for name, body in command.value
            ]


def _required(body: yaml.Node, short_field: str | None) -> yaml.Node:
    if not isinstance(body, yaml.MappingNode):
        body = _mapping((_text(short_field), body)) if short_field else _mapping()
    if any(not written.tag.endswith(":null") for written in _fields(body, "optional")):
        return body
    others = [(name, value) for name, value in body.value if name.value != "optional"]
    return _mapping(*others, (_text("optional"), yaml.ScalarNode("tag:yaml.org,2002:bool", "false")))


def _fields(node: yaml.Node, *names: str) -> list[yaml.Node]:
    return [value for name, value in node.value if name.value in names] if isinstance(node, yaml.MappingNode) else []


def _mapping(*pairs: tuple[yaml.Node, yaml.Node]) -> yaml.MappingNode:
    return yaml.MappingNode("tag:yaml.org,2002:map", list(pairs))


def _text(value: str) -> yaml.ScalarNode:
    return yaml.ScalarNode("tag:yaml.org,2002:str", value)
