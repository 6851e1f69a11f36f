"""Launching and stopping apps, their data and permissions, and noticing that one has crashed."""

import re
from collections.abc import Iterator

from arbigent.core.actions import LaunchApp, SetPermissions
from arbigent.core.errors import ActionRefused, AppCrashed
from arbigent.core.events import Log
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent.drivers.ios.backend import Backend
from arbigent.drivers.ios.simulator import Simulator

_BUNDLE_ID = re.compile(r"\w[\w.-]*", re.ASCII)
_HOME_SCREENS = frozenset({"com.apple.springboard", "com.apple.HeadBoard", "com.apple.PineBoard"})
_NOTIFICATIONS_QUESTION = "Would Like to Send You Notifications"


class Apps:
    def __init__(self, backend: Backend, simulator: Simulator | None, log: Log) -> None:
        self._backend = backend
        self._simulator = simulator
        self._log = log
        self._watched: str | None = None
        self._crashed: str | None = None
        self._front_label: str | None = None
        self._notifications = "unset"

    def simulator(self, what: str) -> Simulator:
        if self._simulator is None:
            raise ActionRefused(
                f"cannot {what}: that takes simctl, and so a simulator on this Mac",
                hint="if this is one, name it with --device",
            )
        return self._simulator

    def launch(self, action: LaunchApp) -> None:
        app = self._installed(action.app)
        self.let_go()
        if action.arguments and self._backend.is_running(app):
            message = f"{app} is already running, so it would not get its launch arguments"
            raise ActionRefused(message, hint="leave out stopApp: false, or the arguments")
        self._backend.launch(app, list(_launch_arguments(action)))
        self._watched, self._front_label = app, None

    def stop(self, app: str) -> None:
        self._backend.terminate(self._may_end(app))

    def clear(self, app: str) -> None:
        self.simulator(f"clear the data of {app}").clear_data(self._may_end(app))

    def set_permissions(self, action: SetPermissions) -> None:
        wishes = action.permissions
        app = self._may_end(action.app)
        self._notifications = wishes.get("notifications") or wishes.get("all") or self._notifications
        left = self._simulator.set_permissions(action) if self._simulator else list(wishes)
        # `all` comes with every launch, and means all that can be set.
        if named := [name for name in left if name not in ("all", "notifications")]:
            self._log("warn", f"{', '.join(named)} cannot be set beforehand on this device, so {app} will ask")

    def notifications_answer(self, tree: RawTree) -> RawNode | None:
        """No tool can set this permission, so the button that grants or denies it, when iOS is asking."""
        if self._notifications != "unset":
            for alert in tree.root.walk():
                if alert.tag == "Alert" and _NOTIFICATIONS_QUESTION in alert.attributes.get("label", ""):
                    wanted = "Allow" if self._notifications == "allow" else "Don"
                    buttons = (node for node in alert.walk() if node.tag == "Button")
                    return next((one for one in buttons if one.attributes.get("label", "").startswith(wanted)), None)
        return None

    def start(self) -> None:
        """Disregard all that has happened so far."""
        self._watched = self._front_label = self._crashed = None

    def notice(self, tree: RawTree) -> None:
        """Raise `AppCrashed` if the app has left the front and is no longer running."""
        label = tree.root.attributes.get("label", "")
        changed, self._front_label = label != self._front_label, label
        # The home screen and the system's alerts share a blank label, so an app can die behind them unchanged.
        if changed or not label.strip() or self._crashed:
            self.check()
        if changed and self._watched is None and (front := self._backend.front_app()) not in _HOME_SCREENS:
            self._watched = front

    def check(self) -> None:
        self._collect()
        app, self._crashed = self._crashed, None
        if app:
            self._front_label = None
            place = "~/Library/Logs/DiagnosticReports" if self._simulator else "Xcode's Devices window"
            raise AppCrashed(
                f"{app} crashed", found="it is no longer running, and no step stopped it", hint=f"see {place}"
            )

    def let_go(self) -> None:
        """The app may be stopped on purpose from now on. A crash that came first is still raised, by `check`."""
        self._collect()
        self._watched = self._front_label = None

    def _collect(self) -> None:
        if self._watched and not self._backend.is_running(self._watched):
            self._crashed, self._watched = self._watched, None

    def _may_end(self, app: str) -> str:
        self._installed(app)
        if app == self._watched:
            self.let_go()
        return app

    def _installed(self, app: str) -> str:
        if not _BUNDLE_ID.fullmatch(app):
            raise ActionRefused(f'"{app}" is not a bundle id')
        # Asked to launch an app that is not there, WebDriverAgent can hang or die.
        if self._simulator and app != self._watched:
            self._simulator.bundle_path(app)
        return app


def _launch_arguments(action: LaunchApp) -> Iterator[str]:
    """As Maestro passes them: `-name value`, which UserDefaults reads, but a flag without its dash."""
    for name, value in action.arguments.items():
        if isinstance(value, bool):
            yield from (name, str(value).lower())
        else:
            yield from (name if name.startswith("-") else f"-{name}", str(value))
