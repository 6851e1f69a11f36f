"""Starting, stopping and resetting apps, and opening links."""

from collections.abc import Mapping
from typing import cast

from arbigent.core import actions
from arbigent.maestro.builtin.errors import CommandFailed
from arbigent.maestro.builtin.session import Handler, Session
from arbigent.screen.text import quote
from arbigent_dsl.maestro.catalogue import PERMISSION_VALUES
from arbigent_dsl.maestro.model import Command

_OPENED_AS_WRITTEN = ("http", "/", "./", "../", "?", "#")


def _launch(session: Session, command: Command) -> None:
    app, options, perform = _app(session, command), command.options, session.finder.perform
    if options.get("clearKeychain") == "true" and session.platform == "ios":
        perform(actions.ClearKeychain())
    if options.get("clearState") == "true":
        perform(actions.ClearState(app))
    if session.platform != "web":
        permissions = {"all": "allow"} if command.permissions is None else command.permissions
        perform(actions.SetPermissions(app, _permissions(permissions)))
        if options.get("stopApp") != "false":
            perform(actions.StopApp(app))
    session.act(actions.LaunchApp(app, command.arguments))


def _stop(session: Session, command: Command) -> None:
    session.finder.perform(actions.StopApp(_app(session, command), as_system=command.name == "killApp"))


def _clear_state(session: Session, command: Command) -> None:
    app = _app(session, command)
    session.finder.perform(actions.ClearState(app))
    if session.platform != "web":
        session.finder.perform(actions.SetPermissions(app, {"all": "unset"}))


def _clear_keychain(session: Session, _: Command) -> None:
    session.finder.perform(actions.ClearKeychain())


def _set_permissions(session: Session, command: Command) -> None:
    session.finder.perform(actions.SetPermissions(_app(session, command), _permissions(command.permissions or {})))


def _open_link(session: Session, command: Command) -> None:
    link = command.options["link"]
    if session.platform == "web" and not link.startswith(_OPENED_AS_WRITTEN):
        link = f"https://{link}"
    session.act(actions.OpenLink(link, in_browser=command.options.get("browser") == "true"))


def _app(session: Session, command: Command) -> str:
    """On the web, no app at all means the base URL."""
    written = command.options.get("appId")
    return session.scripts.interpolate(session.flow.app) if written is None else written


def _permissions(written: Mapping[str, str]) -> actions.Permissions:
    # iOS has further degrees of some permissions, which come down to these.
    degrees = {"always": "allow", "inuse": "allow", "limited": "allow", "never": "deny"}
    permissions = {name: degrees.get(value.lower(), value.lower()) for name, value in written.items()}
    for name, value in permissions.items():
        if value not in PERMISSION_VALUES:
            raise CommandFailed(f"the permission {name} must be allow, deny or unset, not {quote(written[name])}")
    return cast(actions.Permissions, permissions)


HANDLERS: dict[str, Handler] = {
    "launchApp": _launch,
    "stopApp": _stop,
    "killApp": _stop,
    "clearState": _clear_state,
    "clearKeychain": _clear_keychain,
    "setPermissions": _set_permissions,
    "openLink": _open_link,
}
