"""All that is public. Users import it from `arbigent`, and every later release must keep it working."""

import arbigent.actions as actions
from arbigent.api.project import Project, load
from arbigent.api.runner import Result, Runner
from arbigent.core.driver import Driver
from arbigent.core.errors import ActionRefused, ArbigentError, EnvironmentFault, FatalFault, StepFailure, UsageError
from arbigent.core.geometry import Point, Rect
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent.core.results import AttemptResult, Method, Problem, ScenarioResult, Status, StepResult, Usage
from arbigent.drivers.options import DriverRequest
from arbigent.engine.tasks import Goal
from arbigent.interception import Initialization, Interceptors, Task, Turn, Verdict
from arbigent.models.contract import Model, Picture, Reply, Request, Tool, ToolCall
from arbigent.models.options import ModelOptions

__all__ = [
    "ActionRefused",
    "ArbigentError",
    "AttemptResult",
    "Driver",
    "DriverRequest",
    "EnvironmentFault",
    "FatalFault",
    "Goal",
    "Initialization",
    "Interceptors",
    "Method",
    "Model",
    "ModelOptions",
    "Picture",
    "Point",
    "Problem",
    "Project",
    "RawNode",
    "RawTree",
    "Rect",
    "Reply",
    "Request",
    "Result",
    "Runner",
    "ScenarioResult",
    "Status",
    "StepFailure",
    "StepResult",
    "Task",
    "Tool",
    "ToolCall",
    "Turn",
    "Usage",
    "UsageError",
    "Verdict",
    "actions",
    "load",
]
