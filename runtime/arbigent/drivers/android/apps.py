"""Launching, stopping and clearing apps, and opening links."""

import re
from collections.abc import Iterator

from arbigent.core.actions import LaunchApp, OpenLink, StopApp
from arbigent.core.errors import ActionRefused
from arbigent.drivers.android.adb import Adb

_LAUNCH_S = 60
_PACKAGE = re.compile(r"[A-Za-z][\w.]*", re.ASCII)
_MAIN = ("-a", "android.intent.action.MAIN")
_CATEGORIES = ("android.intent.category.LAUNCHER", "android.intent.category.LEANBACK_LAUNCHER")
_BROWSER = "com.android.chrome"


def require_installed(adb: Adb, package: str) -> None:
    """Most commands say nothing about a package that does not exist."""
    if not _PACKAGE.fullmatch(package):
        raise ActionRefused(f'"{package}" is not an Android package name')
    if "package:" not in adb.run(["pm", "path", package]).text:
        raise ActionRefused(
            f"the app {package} is not installed on {adb.serial}",
            hint="name its build in settings.android.app, or pass --app",
        )


def launch(adb: Adb, action: LaunchApp) -> set[str]:
    """Returns the packages of which one has yet to come to the screen; none if Android saw the launch through."""
    require_installed(adb, action.app)
    category, activity = _entry_point(adb, action.app)
    said = _start(adb, f"launch {action.app}", [*_MAIN, "-c", category, "-n", activity, *_extras(action)])
    if action.arguments and "Warning: Activity not started" in said:
        adb.log("warn", f"{action.app} was already running, so it may not have got its launch arguments")
    return {action.app, *_named_packages(said)} if _is_unconfirmed(said) else set()


def open_link(adb: Adb, action: OpenLink) -> set[str]:
    """Returns what `launch` does."""
    package = [_BROWSER] if action.in_browser and "package:" in adb.run(["pm", "path", _BROWSER]).text else []
    said = _start(adb, f"open {action.link}", ["-a", "android.intent.action.VIEW", "-d", action.link, *package])
    if not _is_unconfirmed(said):
        return set()
    if awaited := _named_packages(said):
        return awaited
    raise ActionRefused(f"cannot open {action.link}: {said}")


def stop(adb: Adb, action: StopApp) -> None:
    require_installed(adb, action.app)
    adb.do(f"stop {action.app}", ["am", "kill" if action.as_system else "force-stop", action.app])


def clear(adb: Adb, package: str) -> None:
    require_installed(adb, package)
    said = adb.do(f"clear the data of {package}", ["pm", "clear", package])
    if "Success" not in said:
        raise ActionRefused(f"cannot clear the data of {package}: {said or 'the device gave no answer'}")


def _start(adb: Adb, what: str, intent: list[str]) -> str:
    said = adb.do(what, ["am", "start", "-W", *intent], once="a launch", seconds=_LAUNCH_S)
    if not re.search(r"^Status: (ok|timeout)", said, re.MULTILINE):
        raise ActionRefused(f"cannot {what}: {said or 'the device gave no answer'}")
    return said


def _is_unconfirmed(said: str) -> bool:
    """A timeout is a slow start or a hung one. "Not started because" is a launch that Android put off or dropped."""
    return bool(re.search(r"^(Status: timeout|Warning: Activity not started because)", said, re.MULTILINE))


def _named_packages(said: str) -> set[str]:
    return set(re.findall(r"^Activity: ([\w.]+)/", said, re.MULTILINE))


def _entry_point(adb: Adb, package: str) -> tuple[str, str]:
    for category in _CATEGORIES:
        # Not `resolve-activity`: for an app with two launcher icons, that names the system's chooser.
        listed = adb.run(["cmd", "package", "query-activities", "--brief", *_MAIN, "-c", category, package]).text
        activities = [word for word in listed.split() if word.startswith(package + "/")]
        if activities:
            # LeakCanary adds an icon of its own to debug builds.
            return category, min(activities, key=lambda activity: "leakcanary" in activity)
    raise ActionRefused(f"the app {package} has no activity to launch", hint="open it by a deep link")


def _extras(action: LaunchApp) -> Iterator[str]:
    for name, value in action.arguments.items():
        match value:
            case bool():
                yield from ("--ez", name, str(value).lower())
            case int():
                yield from ("--ei" if -(2**31) <= value < 2**31 else "--el", name, str(value))
            case float():
                yield from ("--ef", name, repr(value))
            case _:
                yield from ("--es", name, value)
