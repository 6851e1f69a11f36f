from typing import TYPE_CHECKING

from arbigent.core.clock import Clock
from arbigent.core.driver import Driver
from arbigent.core.errors import AppCrashed, Interrupted
from arbigent.core.step_log import StepLog
from arbigent.drivers.options import DriverRequest
from arbigent.drivers.registry import open_driver
from arbigent.engine.config import RunConfig, RunServices
from arbigent.engine.sessions import SharedSession
from arbigent.screen.session import DeviceSession

if TYPE_CHECKING:
    from arbigent.agent.loop import Agent
    from arbigent.agent.mcp_tools import McpTools

_ANSWER_S = 5


class Worker:
    """A device with its clock, its model and its MCP servers, used by one thread."""

    def __init__(self, config: RunConfig, services: RunServices, clock: Clock, number: int) -> None:
        self.config = config
        self.services = services
        self.clock = clock
        clock.grace_s = config.options.grace_s
        listed = config.options.devices.devices
        self._request = DriverRequest(
            clock=clock,
            log=services.sink.log,
            project_folder=config.folder,
            settings=config.plan.settings,
            options=config.options.devices,
            device=listed[number] if number < len(listed) else None,
            base_url=config.base_url,
            will_lend=services.flows is not None and services.flows.name == "cli",
        )
        self._model = services.models.open(clock)
        self.sessions: dict[str, dict[str, SharedSession]] = {}
        """By the browser's settings, since another device has other pages and routes, and then by scenario."""
        self._mcp: McpTools | None = None
        self._driver: Driver | None = None
        self._actors: dict[int, Driver] = {}

    def driver(self) -> Driver:
        """Opened at first use, so that a fault in opening it costs an attempt like any other."""
        if self._driver is None:
            own = self.config.extensions.open_driver
            self._driver = own(self._request) if own else open_driver(self.config.platform, self._request)
        return self._driver

    def actors_driver(self, number: int) -> Driver:
        """A browser of its own, which later scenarios use for their actor of that number."""
        if number not in self._actors:
            own = self.config.extensions.open_driver
            opened = own(self._request) if own else None
            # A front that keeps one device open has no second one to give.
            is_new = opened is not None and opened is not self._driver
            self._actors[number] = opened if opened and is_new else open_driver(self.config.platform, self._request)
        return self._actors[number]

    def agent(self, session: DeviceSession, log: StepLog) -> "Agent":
        """For one step. A run that only replays never gets here, and so loads none of this."""
        from arbigent.agent.loop import Agent
        from arbigent.agent.mcp_tools import McpTools
        from arbigent.agent.model_solver import ModelSolver

        config, interceptors = self.config, self.config.extensions.interceptors
        if solver := config.extensions.solver:
            return Agent(solver, session, log, interceptors)
        self._mcp = self._mcp or McpTools(
            config.plan.settings.mcp_servers,
            folder=config.options.working_directory or config.folder,
            path=config.options.path,
            clock=self.clock,
            log=self.services.sink.log,
        )
        model = ModelSolver(self._model, self.services.models.check, self._mcp, interceptors.decision, session, log)
        return Agent(model, session, log, interceptors)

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
        if self._mcp:
            self._mcp.close()
        for driver in filter(None, (self._driver, *self._actors.values())):
            driver.close()
