from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from arbigent.drivers.options import DeviceOptions
from arbigent.models.options import ModelOptions
from arbigent.replay.modes import RoutesMode
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.project.settings import MaestroEngine

Keeping = Literal["on", "off", "on-failure"]


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions:
    """How to run a plan. `None` leaves the choice to the project's settings."""

    platform: Platform | None = None
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    results_folder: Path = Path("arbigent-result")
    working_directory: Path | None = None
    path: str | None = None
    """Put in front of the PATH of MCP servers."""
    routes: RoutesMode | None = None
    routes_dir: Path | None = None
    snapshots_dir: Path | None = None
    proposals: Path | None = None
    """A folder of proposed routes to try in place of those that they would replace."""
    verify_routes: bool = True
    """Replay each new route once before it is saved."""
    retries: int | None = None
    """Takes the place of every `maxRetry`."""
    update_snapshots: bool = False
    maestro_engine: MaestroEngine | None = None
    workers: int | Literal["auto"] = 1
    fail_fast: bool = False
    fail_on_heal: bool = False
    fail_on_flaky: bool = False
    scenario_timeout_s: float | None = None
    grace_s: float = 10
    trace: Keeping = "off"
    video: Keeping = "off"
    screenshots: Literal["needed", "actions"] = "needed"
    """`actions` takes a picture at each replayed action too."""
    devices: DeviceOptions = field(default_factory=DeviceOptions)
    model: ModelOptions = field(default_factory=ModelOptions)
