from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec

from arbigent.api.arguments import Count, Seconds, hints_as_notes, names, require, require_choice, require_functions
from arbigent.api.project import Project, StrPath, load
from arbigent.core.driver import Driver
from arbigent.core.errors import UsageError
from arbigent.core.results import RunResult
from arbigent.drivers.options import DeviceOptions, DriverRequest
from arbigent.drivers.registry import open_own_driver
from arbigent.engine import loading
from arbigent.engine.extensions import Extensions, Hook
from arbigent.engine.options import RunOptions
from arbigent.engine.preparation import Preparation
from arbigent.engine.selection import select_scenarios
from arbigent.engine.tasks import TASK, TASK_ROUTES, Goal, project_of_goals
from arbigent.interception import Interceptors
from arbigent.models.contract import Model
from arbigent.models.options import ModelOptions
from arbigent.replay.modes import RoutesMode
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.project.settings import MaestroEngine

_INTERRUPTED = 130


@dataclass(frozen=True, slots=True, kw_only=True)
class Result(RunResult):
    """True only if the run passed, so that `assert runner.run()` means what it says."""

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True, slots=True, kw_only=True)
class Runner:
    """How to run. A field means what the flag of its name means, and `None` leaves the choice to the project.

    A run raises `UsageError` before it touches a device. Whatever goes wrong after that is in its `Result`.
    """

    os: Platform | None = None
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    routes: RoutesMode | None = None
    routes_dir: StrPath | None = None
    results_dir: StrPath = "arbigent-result"
    maestro_engine: MaestroEngine | None = None
    workers: int = 1
    devices: Sequence[str] = ()
    app: StrPath | None = None
    headed: bool = False
    fail_fast: bool = False
    fail_on_heal: bool = False
    fail_on_flaky: bool = False
    retries: int | None = None
    verify_routes: bool = True
    scenario_timeout_s: float | None = None
    console: bool = True
    """Print the run's progress and summary."""
    model_options: ModelOptions = field(default_factory=ModelOptions)
    model: Model | None = None
    """Takes the place of the provider. The options' budget and time limit still apply."""
    driver: Callable[[DriverRequest], Driver] | str | None = None
    """What opens each worker's driver, or the name of an installed one."""
    interceptors: Interceptors = field(default_factory=Interceptors)
    set_up: Sequence[Hook] = ()
    clean_up: Sequence[Hook] = ()

    def __post_init__(self) -> None:
        require_choice("os", self.os, Platform)
        require_choice("routes", self.routes, RoutesMode)
        require_choice("maestro_engine", self.maestro_engine, MaestroEngine)
        require("workers", self.workers, Count)
        require("retries", self.retries, Annotated[int, msgspec.Meta(ge=0)] | None)
        require("scenario_timeout_s", self.scenario_timeout_s, Seconds | None)
        require("variables", self.variables, dict[str, str])
        names("devices", self.devices)
        for name, kind in (("model_options", ModelOptions), ("interceptors", Interceptors)):
            if not isinstance(getattr(self, name), kind):
                raise UsageError(f"{name} must be an instance of arbigent.{kind.__name__}")
        require("max_tokens", self.model_options.max_tokens, Count | None)
        require("timeout_s", self.model_options.timeout_s, Seconds)
        if self.model is not None and (isinstance(self.model, type) or not hasattr(self.model, "ask")):
            raise UsageError("model must be an object with the method ask; name a provider's model in model_options")
        if not (self.driver is None or isinstance(self.driver, str) or callable(self.driver)):
            raise UsageError("driver must be a function that returns a Driver, since each worker opens its own")
        require_functions("set_up", self.set_up)
        require_functions("clean_up", self.clean_up)
        for point in fields(Interceptors):
            require_functions(f"interceptors.{point.name}", getattr(self.interceptors, point.name))

    def run(
        self,
        project: Project | StrPath | None = None,
        *,
        scenario_ids: str | Sequence[str] | None = None,
        tags: str | Sequence[str] | None = None,
        exclude_tags: str | Sequence[str] = (),
    ) -> Result:
        """Run the selected scenarios: by default, all that nothing depends on."""
        loaded = (project if isinstance(project, Project) else load(project))._loaded
        with hints_as_notes():
            ids, tagged = _chosen("scenario_ids", scenario_ids), _chosen("tags", tags)
            selected = select_scenarios(loaded.plan, ids, tagged, names("exclude_tags", exclude_tags))
            return self._run(loaded, selected, self.routes_dir)

    def run_goal(
        self,
        goal: Goal | str,
        *,
        name: str = TASK,
        app: str | None = None,
        url: str | None = None,
        max_retry: int | None = None,
    ) -> Result:
        """`run_goals` for one goal."""
        return self.run_goals([goal], name=name, app=app, url=url, max_retry=max_retry)

    def run_goals(
        self,
        goals: Sequence[Goal | str],
        *,
        name: str = TASK,
        app: str | None = None,
        url: str | None = None,
        max_retry: int | None = None,
    ) -> Result:
        """Run one scenario, with the id `name`: launch `app`, open `url`, then reach each goal in order."""
        if isinstance(goals, str | Goal):
            raise UsageError("goals must be a list; run_goal takes a single one")
        listed = [goal if isinstance(goal, Goal) else Goal(goal) for goal in goals]
        for goal in listed:
            require("a goal", goal.text, str)
            names("expect", goal.expect)
        require("name, app or url", [name, app or "", url or ""], list[str])
        with hints_as_notes():
            project = project_of_goals(listed, Path.cwd(), name=name, app=app, url=url, max_retry=max_retry)
            return self._run(project, tuple(project.plan.scenarios), self.routes_dir or TASK_ROUTES, is_task=True)

    def _run(
        self, project: loading.Project, selected: Sequence[str], routes_dir: StrPath | None, *, is_task: bool = False
    ) -> Result:
        from arbigent.engine.run import run_plan
        from arbigent.reports.standard import ReportOptions, standard_listeners

        # A task goes on from whatever screen it finds, so it cannot be run a second time.
        options = replace(self._options(routes_dir), verify_routes=self.verify_routes and not is_task)
        platform = Preparation(project.plan, project.folder, selected, options).platform
        extensions = Extensions(
            model=self.model,
            open_driver=partial(open_own_driver, self.driver, platform) if callable(self.driver) else None,
            interceptors=self.interceptors,
            set_up=self.set_up,
            clean_up=self.clean_up,
        )
        listeners = standard_listeners(ReportOptions(console=self.console))
        result = run_plan(project.plan, project.folder, selected, options, listeners=listeners, extensions=extensions)
        if result.exit_code == _INTERRUPTED:
            # The engine held it back to clean up and write the reports. The caller must stop too.
            raise KeyboardInterrupt
        return Result(**{each.name: getattr(result, each.name) for each in fields(RunResult)})

    def _options(self, routes_dir: StrPath | None) -> RunOptions:
        return RunOptions(
            platform=self.os,
            variables=dict(self.variables),
            results_folder=Path(self.results_dir).absolute(),
            routes=self.routes,
            routes_dir=None if routes_dir is None else Path(routes_dir).absolute(),
            maestro_engine=self.maestro_engine,
            workers=self.workers,
            fail_fast=self.fail_fast,
            fail_on_heal=self.fail_on_heal,
            fail_on_flaky=self.fail_on_flaky,
            retries=self.retries,
            scenario_timeout_s=self.scenario_timeout_s,
            devices=DeviceOptions(
                devices=tuple(names("devices", self.devices)),
                driver=self.driver if isinstance(self.driver, str) else None,
                app=Path(self.app).absolute() if self.app else None,
                headed=self.headed,
            ),
            model=self.model_options,
        )


def _chosen(name: str, value: str | Sequence[str] | None) -> Sequence[str]:
    """A list that came out empty must not select everything."""
    if value is not None and not names(name, value):
        raise UsageError(f"{name} is empty, so no scenario is selected")
    return () if value is None else names(name, value)
