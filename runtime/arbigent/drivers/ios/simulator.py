"""What only `simctl` can do, and so only a simulator."""

import re
import shutil
import tempfile
from datetime import datetime
from pathlib import Path

from arbigent.core.actions import SetPermissions
from arbigent.core.clock import Clock
from arbigent.core.errors import ActionRefused, EnvironmentFault, FatalFault
from arbigent.drivers.ios.tools import complaint, run_tool

# From Maestro's names to simctl's.
_SERVICES = {
    "all": "all",
    "calendar": "calendar",
    "contacts": "contacts",
    "location": "location-always",
    "medialibrary": "media-library",
    "microphone": "microphone",
    "motion": "motion",
    "photos": "photos",
    "reminders": "reminders",
    "siri": "siri",
}
# That is an error to simctl, and none to us. Code 3 is "No such process".
_NOT_RUNNING = re.compile(r"found nothing to terminate|NSPOSIXErrorDomain, code=3\b")
# The system's own log is vast. An XCTest runner is left out because it logs what it types.
_INSTALLED_APPS = 'processImagePath CONTAINS "/Bundle/Application/" AND NOT processImagePath CONTAINS "-Runner.app/"'
_MOST_LOG_LINES = 20_000
_VERBS = {"allow": "grant", "deny": "revoke", "unset": "reset"}


class Simulator:
    def __init__(self, udid: str, clock: Clock) -> None:
        self.udid = udid
        self._clock = clock

    def do(self, what: str, verb: str, *arguments: str) -> str:
        """`what` completes "cannot ..."."""
        result = run_tool(["xcrun", "simctl", verb, self.udid, *arguments], self._clock)
        if not result.returncode:
            return result.stdout.strip()
        said = complaint(result)
        if "current state: Shutdown" in said or "Invalid device" in said:
            raise FatalFault(f"the simulator {self.udid} is gone: {said}")
        raise ActionRefused(f"cannot {what}: {said}")

    def bundle_path(self, app: str) -> Path:
        return Path(self.do(f"find the app {app}, which may not be installed", "get_app_container", app))

    def log_since(self, start: datetime) -> str:
        show = ["log", "show", "--style", "compact", "--info", "--start", f"{start:%Y-%m-%d %H:%M:%S%z}"]
        lines = self.do("read the log", "spawn", *show, "--predicate", _INSTALLED_APPS).splitlines()
        return "\n".join(lines[-_MOST_LOG_LINES:])

    def terminate(self, app: str) -> None:
        try:
            self.do(f"stop {app}", "terminate", app)
        except ActionRefused as refusal:
            if not _NOT_RUNNING.search(refusal.message):
                raise

    def clear_data(self, app: str) -> None:
        """By installing the app afresh from a copy of itself."""
        bundle = self.bundle_path(app)
        if app.startswith("com.apple."):
            raise ActionRefused(f"cannot clear the data of {app}: a system app cannot be installed afresh")
        self.terminate(app)
        copy = Path(tempfile.mkdtemp(prefix="arbigent-app-")) / bundle.name
        try:
            shutil.copytree(bundle, copy, symlinks=True)
        except OSError as error:
            shutil.rmtree(copy.parent)
            raise EnvironmentFault(f"cannot copy {app} to install it afresh: {error}") from error
        # A cancel between the two would leave the simulator without the app.
        with self._clock.cleaning_up(60):
            try:
                self.do(f"clear the data of {app}", "uninstall", app)
                self.do(f"install {app} again", "install", str(copy))
            except (ActionRefused, EnvironmentFault) as error:
                raise EnvironmentFault(error.message, hint=f"a copy of the app is kept in {copy}") from error
        shutil.rmtree(copy.parent)

    def set_permissions(self, action: SetPermissions) -> list[str]:
        """Returns the names that simctl has no say over."""
        for name in sorted(action.permissions.keys() & _SERVICES.keys(), key=lambda name: (name != "all", name)):
            wish = action.permissions[name]
            self.do(f"{wish} {name} for {action.app}", "privacy", _VERBS[wish], _SERVICES[name], action.app)
        return [name for name in action.permissions if name not in _SERVICES]
