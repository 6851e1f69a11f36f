"""What a program that runs a plan may put in place of our parts, or around them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from arbigent.core.clock import Clock
from arbigent.core.driver import Driver
from arbigent.core.step_log import StepLog
from arbigent.drivers.options import DriverRequest
from arbigent.interception import Interceptors
from arbigent.models.contract import Model
from arbigent.screen.session import DeviceSession
from arbigent_dsl.plan.nodes import Node

if TYPE_CHECKING:
    from arbigent.agent.solver import Solver

Hook = Callable[[str, Driver], None]
"""Called with a scenario's id and its device."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Extensions:
    model: Model | None = None
    solver: "Solver | None" = None
    """Is asked wherever the model would be."""
    open_driver: Callable[[DriverRequest], Driver] | None = None
    """Called once for each worker, and for each of its actors. The run closes what it returns."""
    interceptors: Interceptors = field(default_factory=Interceptors)
    set_up: Sequence[Hook] = ()
    """Before each attempt's first step."""
    clean_up: Sequence[Hook] = ()
    """After each attempt's `finally`, however the attempt went."""
    on_step: Callable[[Node, DeviceSession, StepLog], None] | None = None
    """Called as each step begins, for a front that shows the screen as the step sees it."""
    keeps_unfinished_work: bool = False
    """Routes are saved even if their attempt does not pass, for a front that picks among them afterwards."""
    make_clock: Callable[[threading.Event], Clock] = Clock
