from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from arbigent.core.clock import Clock
from arbigent.core.errors import FatalFault
from arbigent.core.events import Log
from arbigent_dsl.project.settings import BrowserName, Settings


@dataclass(frozen=True, slots=True, kw_only=True)
class DeviceOptions:
    """What the command line says about devices."""

    devices: tuple[str, ...] = ()
    app: Path | None = None
    """The build to install, instead of the one that the settings name."""
    driver: str | None = None
    """The name of a driver in the `arbigent.drivers` entry points, to use instead of the platform's own."""
    browser: BrowserName | None = None
    """Instead of the one that the settings name."""
    headed: bool = False
    playwright_server: str | None = None
    wda_url: str | None = None
    ios_backend: Literal["wda", "idb"] = "wda"
    ios_real_device_id: str | None = None
    ios_real_device_port: int | None = None
    ios_xctest_apple_team_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class DriverRequest:
    """All that is needed to open one worker's driver."""

    clock: Clock
    log: Log
    project_folder: Path
    settings: Settings = field(default_factory=Settings)
    options: DeviceOptions = DeviceOptions()
    device: str | None = None
    """This worker's device, out of `options.devices`."""
    base_url: str = ""
    will_lend: bool = False
    """The Maestro CLI is going to attach."""
    for_a_run: bool = True
    """False when the device is only being checked, so that nothing is installed or forwarded."""

    def build(self, named: str | None) -> Path | None:
        """What to install, given what the platform's settings name."""
        path = self.options.app or (self.project_folder / Path(named).expanduser() if named else None)
        if path is None or not self.for_a_run:
            return None
        if not path.exists():
            raise FatalFault(f"there is no build to install at {path}", hint="build the app first, or pass --app")
        return path
