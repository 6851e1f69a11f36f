"""What a run shares, and what each of its workers has to itself."""

from collections.abc import Mapping
from dataclasses import dataclass

from arbigent.agent.mcp_tools import McpTools
from arbigent.assertions.snapshots import Snapshots
from arbigent.core.clock import Clock
from arbigent.core.driver import Driver
from arbigent.core.errors import AppCrashed, Interrupted
from arbigent.drivers.options import DriverRequest
from arbigent.drivers.registry import open_driver
from arbigent.engine.event_sink import EventSink
from arbigent.engine.extensions import Extensions
from arbigent.engine.preparation import Preparation
from arbigent.maestro.contract import FlowRunner
from arbigent.models.source import ModelSource

_ANSWER_S = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Shared:
    prepared: Preparation
    extensions: Extensions
    sink: EventSink
    models: ModelSource
    flows: FlowRunner | None
    snapshots: Snapshots
    given: Mapping[str, str]
    """With the base URL, now that the server has one."""
    base_url: str


class Worker:
    """A device with its clock and its MCP servers, used by one thread."""

    def __init__(self, shared: Shared, clock: Clock, number: int) -> None:
        prepared, options = shared.prepared, shared.prepared.options
        self.shared = shared
        self.clock = clock
        clock.grace_s = options.grace_s
        self.model = shared.models.open(clock)
        self.mcp = McpTools(
            prepared.plan.settings.mcp_servers,
            folder=options.working_directory or prepared.folder,
            path=options.path,
            clock=clock,
            log=shared.sink.log,
        )
        listed = options.devices.devices
        self._request = DriverRequest(
            clock=clock,
            log=shared.sink.log,
            project_folder=prepared.folder,
            settings=prepared.plan.settings,
            options=options.devices,
            device=listed[number] if number < len(listed) else None,
            base_url=shared.base_url,
            will_lend=shared.flows is not None and shared.flows.name == "cli",
        )
        self._driver: Driver | None = None

    def driver(self) -> Driver:
        """Opened at first use, so that a fault in opening it costs an attempt like any other."""
        if self._driver is None:
            own = self.shared.extensions.open_driver
            self._driver = own(self._request) if own else open_driver(self.shared.prepared.platform, self._request)
        return self._driver

    def has_lost_its_device(self) -> bool:
        """Whether it had one of the listed devices, and that no longer answers."""
        if self._driver is None or self._request.device is None:
            return False
        try:
            with self.clock.limit(_ANSWER_S, "no answer"):
                self._driver.read()
        except (AppCrashed, Interrupted):
            return False
        except Exception:
            return True
        return False

    def close(self) -> None:
        self.mcp.close()
        if self._driver:
            self._driver.close()
