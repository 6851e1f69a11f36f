"""Installing the build that is to be tested."""

import zipfile
from pathlib import Path

from arbigent.core.errors import FatalFault
from arbigent.drivers.android.adb import Adb

_COPY = "/data/local/tmp/arbigent-app.apk"
_INSTALL_S = 300
_UNINSTALL = "remove the installed app, and its data with it: `adb uninstall PACKAGE`"
_REMEDIES = {
    "INSTALL_FAILED_UPDATE_INCOMPATIBLE": f"another key signed the installed app, so {_UNINSTALL}",
    "INSTALL_FAILED_VERSION_DOWNGRADE": _UNINSTALL,
    "INSTALL_FAILED_NO_MATCHING_ABIS": "build it for this device's processor, which for an emulator is the host's",
    "INSTALL_FAILED_USER_RESTRICTED": 'turn on "Install via USB" in the developer options',
}


def install(adb: Adb, apk: Path) -> None:
    """Over the installed version, whose data stays."""
    _require_apk(apk)
    adb.log("info", f"installing {apk.name} on {adb.serial}")
    adb.push(apk, _COPY)
    # -t takes what Android Studio marks as test-only, and -d an older debug build.
    said = adb.run(["pm", "install", "-r", "-t", "-d", _COPY], seconds=_INSTALL_S).text
    adb.run(["rm", "-f", _COPY])
    # Before Android 9 a failure may exit with 0.
    if "Success" not in said.splitlines():
        raise FatalFault(
            f"{apk.name} cannot be installed on {adb.serial}: {said[:400] or 'the device gave no answer'}",
            hint=next((remedy for code, remedy in _REMEDIES.items() if code in said), ""),
        )


def _require_apk(file: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            archive.getinfo("AndroidManifest.xml")
    except (zipfile.BadZipFile, KeyError, OSError) as error:
        hint = "make one APK of an app bundle with `bundletool build-apks --mode=universal`, and unzip it"
        raise FatalFault(f"{file} is not an APK", hint=hint if file.suffix in (".aab", ".apks") else "") from error
