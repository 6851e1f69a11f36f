"""Granting and revoking an app's permissions, by Maestro's names."""

import re

from arbigent.core.actions import SetPermissions
from arbigent.core.errors import ActionRefused
from arbigent.drivers.android.adb import Adb
from arbigent.drivers.android.apps import require_installed

_PREFIX = "android.permission."
_GROUPS = {
    "bluetooth": "BLUETOOTH_CONNECT BLUETOOTH_SCAN BLUETOOTH_ADVERTISE",
    "calendar": "READ_CALENDAR WRITE_CALENDAR",
    "camera": "CAMERA",
    "contacts": "READ_CONTACTS WRITE_CONTACTS",
    "location": "ACCESS_COARSE_LOCATION ACCESS_FINE_LOCATION",
    "medialibrary": "READ_EXTERNAL_STORAGE WRITE_EXTERNAL_STORAGE READ_MEDIA_AUDIO READ_MEDIA_IMAGES READ_MEDIA_VIDEO",
    "microphone": "RECORD_AUDIO",
    "notifications": "POST_NOTIFICATIONS",
    "phone": "CALL_PHONE ANSWER_PHONE_CALLS",
    "sms": "READ_SMS RECEIVE_SMS SEND_SMS",
    "storage": "READ_EXTERNAL_STORAGE WRITE_EXTERNAL_STORAGE",
}
# `pm` cannot change these.
_APP_OPS = frozenset(
    _PREFIX + name
    for name in ("MANAGE_EXTERNAL_STORAGE", "SYSTEM_ALERT_WINDOW", "WRITE_SETTINGS", "REQUEST_INSTALL_PACKAGES")
)
# The API level and release before which every app has these.
_DENIABLE_FROM = {"notifications": (33, "13"), "bluetooth": (31, "12")}
# An app also asks for permissions that only later releases have. It needs none of those here.
_UNKNOWN = re.compile(r"Unknown (permission:? android\.|operation string)")
_MODES = {"allow": "allow", "deny": "deny", "unset": "default"}
_REQUESTED = re.compile(r"^( +)requested permissions:\n((?:\1 +\S.*\n?)*)", re.MULTILINE)


def set_permissions(adb: Adb, action: SetPermissions) -> None:
    app = action.app
    require_installed(adb, app)
    report = adb.run(["dumpsys", "package", app]).text
    section = _REQUESTED.search(report)
    requested = re.findall(r"^ +([\w.]+)", section[2], re.MULTILINE) if section else []
    # A work profile's grants follow the owner's.
    owners = re.split(r"^ +User [1-9]\d*:", report, flags=re.MULTILINE)[0]
    granted = set(re.findall(r"([\w.]+): granted=true", owners))

    named: dict[str, str] = {}
    for name, wish in action.permissions.items():
        members = [_PREFIX + member for member in _GROUPS[name].split()] if name in _GROUPS else [name]
        named |= {member: wish for member in members if member in requested}
        if name != "all" and wish == "allow" and not set(members) & set(requested):
            adb.log("warn", f'{app} does not ask for the permission "{name}" on Android, so it was not granted')
        if wish == "deny" and name in _DENIABLE_FROM and adb.api_level < _DENIABLE_FROM[name][0]:
            message = f'"{name}" cannot be denied before Android {_DENIABLE_FROM[name][1]}, so {app} has it'
            raise ActionRefused(message, hint="run this on a newer device")
    general = dict.fromkeys(requested, action.permissions["all"]) if "all" in action.permissions else {}

    # Only what has to change is touched, because revoking ends the app.
    for permission, wanted in {**general, **named}.items():
        if permission in _APP_OPS:
            reply = adb.run(["appops", "set", "--uid", app, permission.removeprefix(_PREFIX), _MODES[wanted]])
        elif (wanted == "allow") != (permission in granted):
            reply = adb.run(["pm", "grant" if wanted == "allow" else "revoke", app, permission])
        else:
            continue
        if _UNKNOWN.search(reply.text):
            continue
        # `all` means all that can be changed. A device that lets none be changed names the right that adb lacks.
        if reply.complaint and (permission in named or "_RUNTIME_PERMISSIONS" in reply.complaint):
            problem = f"cannot {wanted} {permission} for {app}: {reply.complaint}"
            if permission in named:
                raise ActionRefused(problem)
            adb.log("warn", problem)
            return
