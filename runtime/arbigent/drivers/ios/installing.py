"""Installing the build that is to be tested."""

from pathlib import Path

from arbigent.core.errors import FatalFault
from arbigent.drivers.ios.connection import Connection
from arbigent.drivers.ios.tools import complaint, run_tool
from arbigent.drivers.options import DriverRequest

_INSTALL_S = 300


def install(connection: Connection, build: Path, request: DriverRequest) -> None:
    """Over the installed version, whose data stays."""
    if connection.simulator:
        command = ["simctl", "install", connection.udid]
        hint = "a simulator takes the .app folder of a build for the iphonesimulator SDK"
    elif connection.udid:
        command = ["devicectl", "device", "install", "app", "--device", connection.udid]
        hint = "a real device needs iOS 17, Xcode 15, and a build that is signed for it"
    else:
        raise FatalFault(
            f"{build.name} cannot be installed through WebDriverAgent", hint="name a device of this Mac with --device"
        )
    request.log("info", f"installing {build.name} on {connection.name}")
    result = run_tool(["xcrun", *command, str(build.absolute())], request.clock, seconds=_INSTALL_S)
    if result.returncode:
        raise FatalFault(f"{build.name} cannot be installed on {connection.name}: {complaint(result)}", hint=hint)
