"""Finds the driver for a platform, or one that another package provides, and imports only that one."""

from collections.abc import Callable
from importlib import import_module

from arbigent.core.clock import Clock
from arbigent.core.driver import Driver
from arbigent.core.errors import FatalFault, UsageError
from arbigent.drivers.inventory import Device
from arbigent.drivers.options import DriverRequest
from arbigent_dsl.language.tree import Platform

ENTRY_POINTS = "arbigent.drivers"

Opener = Callable[[DriverRequest], Driver]


def open_driver(platform: Platform, request: DriverRequest) -> Driver:
    name = request.options.driver
    if name is None:
        if platform == "web" and request.options.app:
            raise FatalFault("--app installs a build on a phone, and this run is for the web", hint="pass --os")
        built_in: Opener = import_module(f"arbigent.drivers.{platform}.driver").open_driver
        return built_in(request)
    return open_own_driver(installed_opener(name), platform, request, called=f'the driver "{name}"')


def open_own_driver(opener: Opener, platform: Platform, request: DriverRequest, called: str = "the driver") -> Driver:
    driver = opener(request)
    if not (isinstance(driver, Driver) and hasattr(driver, "platform") and hasattr(driver, "name")):
        raise UsageError(f"{called} must be an arbigent.Driver with a platform and a name, not {driver!r}")
    if driver.platform != platform:
        driver.close()
        raise UsageError(
            f"{called} drives {driver.platform}, and this run is for {platform}", hint=f"pass --os {driver.platform}"
        )
    return driver


def list_devices(platform: Platform, clock: Clock) -> list[Device]:
    """Also those that are not ready. The web has none."""
    if platform == "android":
        from arbigent.drivers.android import discovery as android

        return android.list_devices(android.adb_client())
    if platform == "ios":
        from arbigent.drivers.ios import discovery as ios

        return [*ios.list_plugged_in(clock), *ios.list_simulators(clock)]
    return []


def installed_opener(name: str) -> Opener:
    from importlib.metadata import entry_points

    installed = entry_points(group=ENTRY_POINTS)
    if name not in installed.names:
        known = ", ".join(sorted(installed.names))
        raise UsageError(
            f'no driver named "{name}" is installed',
            hint=f"installed: {known}" if known else f"a package adds one in the entry point group {ENTRY_POINTS}",
        )
    try:
        opener: Opener = installed[name].load()
    except (ImportError, AttributeError) as error:
        raise UsageError(f'the driver "{name}" cannot be loaded: {error}') from error
    return opener
