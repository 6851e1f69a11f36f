"""The names that a flow needs from outside to know its app, as in `appId: ${APP_ID}`."""

import re
from collections.abc import Iterator

from arbigent_dsl.maestro.catalogue import COMMANDS
from arbigent_dsl.maestro.model import Command, Flow, FlowLibrary
from arbigent_dsl.source.position import Position

_BARE_NAME = re.compile(r"(?<!\\)\$\{\s*([A-Za-z_]\w*)\s*\}")


def app_variables(library: FlowLibrary, key: str) -> dict[str, Position]:
    """Those that no `env` or script of the flow sets. Maestro would launch "undefined" for each."""
    flow = library.flows[key]
    found = dict.fromkeys(_BARE_NAME.findall(flow.app), flow.position)
    for holder, command in _surely_run(library, flow):
        if not command.extra and COMMANDS[command.name].default_app:
            for name in _BARE_NAME.findall(command.options.get("appId", holder.app)):
                found.setdefault(name, command.position)
    return {name: at for name, at in found.items() if not _is_set(name, library, key)}


def _surely_run(library: FlowLibrary, flow: Flow) -> Iterator[tuple[Flow, Command]]:
    """A command under a `when` may be for another platform, whose app need not be named."""
    pending, seen = [(flow, (*flow.on_start, *flow.commands, *flow.on_complete))], {flow.key}
    for holder, commands in pending:
        for command in (command for command in commands if not command.condition):
            yield holder, command
            if command.commands:
                pending.append((holder, command.commands))
            if command.flow and command.flow not in seen:
                seen.add(command.flow)
                inner = library.flows[command.flow]
                pending.append((inner, (*inner.on_start, *inner.commands, *inner.on_complete)))


def _is_set(name: str, library: FlowLibrary, key: str) -> bool:
    assigned = re.compile(rf"\b{name}\b['\"\]\s]*(?:\|\||\?\?)?=(?!=)")
    for flow in library.reachable(key):
        commands = list(flow.walk())
        # `APP_ID: ${APP_ID}` only hands it on.
        if any(
            name in env and name not in _BARE_NAME.findall(env[name])
            for env in (flow.env, *(one.env for one in commands))
        ):
            return True
        scripts = [one.options.get("script", "") for one in commands]
        scripts += (library.assets[one.assets[0]].decode() for one in commands if one.name == "runScript")
        if any(map(assigned.search, scripts)):
            return True
    return False
