"""What the workers of a run share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arbigent.assertions.snapshots import Snapshots
from arbigent.core.variables import Variables
from arbigent.engine.event_sink import EventSink
from arbigent.engine.extensions import Extensions
from arbigent.engine.options import RunOptions
from arbigent.maestro.contract import FlowRunner
from arbigent.models.source import ModelSource
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.plan.model import Plan


@dataclass(frozen=True, slots=True, kw_only=True)
class RunConfig:
    """All that was settled before the first device started. Nothing in it changes."""

    plan: Plan
    folder: Path
    options: RunOptions
    extensions: Extensions
    platform: Platform
    base_url: str
    given: Mapping[str, str]
    """Variables from flags and the environment, with the base URL now that the server has one."""
    written_secrets: Mapping[str, str]

    def new_variables(self) -> Variables:
        return Variables(self.plan.settings, self.given, self.written_secrets)


@dataclass(frozen=True, slots=True, kw_only=True)
class RunServices:
    """Each of these is safe to use from any worker."""

    sink: EventSink
    models: ModelSource
    flows: FlowRunner | None
    snapshots: Snapshots
    long_polls: set[str] = field(default_factory=set)
