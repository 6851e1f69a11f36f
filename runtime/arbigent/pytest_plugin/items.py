"""A project file as a pytest collector, and each selected scenario as a test."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from arbigent.cli.running import run_selected
from arbigent.cli.selection_flags import Selected
from arbigent.core.errors import ArbigentError, UsageError
from arbigent.core.processes import descendant_ids
from arbigent.core.results import Status
from arbigent.drivers.options import DeviceOptions
from arbigent.engine.loading import Project, compile_afresh
from arbigent.engine.options import RunOptions
from arbigent.engine.preparation import Preparation
from arbigent.pytest_plugin.arguments import Arguments, arguments_of
from arbigent.reports import stored, wording


class ProjectFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            arguments = arguments_of(self.config)
            project = compile_afresh(self.path, allow_unknown_keys=arguments.allow_unknown_keys)
            selected = arguments.selection.of(project.plan, arguments.options.results_folder)
            prepared = Preparation(project.plan, project.folder, selected.ids, arguments.options)
            prepared.require_one_for_the_platform(selected.whole)
        except ArbigentError as error:
            raise self.CollectError(_described(error)) from error
        for warning in project.warnings:
            self.warn(pytest.PytestCollectionWarning(f"{warning.position}: {warning.message}"))
        for scenario_id in selected.ids:
            item = ScenarioItem.from_parent(self, name=scenario_id, project=project, arguments=arguments)
            if reason := prepared.exclusion(scenario_id):
                item.add_marker(pytest.mark.skip(reason))
            yield item


class ScenarioItem(pytest.Item):
    def __init__(self, *, project: Project, arguments: Arguments, **node: Any) -> None:
        super().__init__(**node)
        self._project = project
        self._arguments = arguments
        self._scenario = project.plan.scenarios[self.name]
        # Keywords, not marks: as a mark, a tag named `skip` or `xfail` would change the verdict.
        self.extra_keyword_matches.update(self._scenario.tags)

    def reportinfo(self) -> tuple[Path, int, str]:
        position = self._scenario.position
        return self._project.folder / position.file, position.line - 1, self.name

    def runtest(self) -> None:
        server = self._project.plan.settings.web.server
        # The first worker to finish would stop the server under the others.
        shared_command = server.command if server and _xdist_workers() > 1 else None
        try:
            options = self._options()
            project = _without_server(self._project) if shared_command else self._project
            run = run_selected(
                project, Selected((self.name,)), options, self._arguments.reports, spared=descendant_ids()
            )
        except ArbigentError as error:
            raise pytest.fail.Exception(_described(error), pytrace=False) from None
        if run.exit_code > 128:
            raise KeyboardInterrupt
        (result,) = run.scenarios
        report = options.results_folder / "report.html"
        self.user_properties += [("arbigent.outcome", wording.outcome(result)), ("arbigent.report", str(report))]
        for warning in result.warnings:
            self.warn(pytest.PytestWarning(wording.printable(warning)))
        if result.status is Status.SKIPPED and run.exit_code != 3:
            pytest.skip(wording.explain(result).problem.message)
        if run.passed:
            return
        if result.status is Status.PASSED and run.problem:
            reason = run.problem.message
        else:
            reason = wording.explain(result).text(stored.load(options.results_folder).facts)
        if shared_command:
            reason += f"\n  note:     under pytest-xdist, start `{shared_command}` before pytest"
        pytest.fail(wording.printable(f"{reason}\n  report:   {report}"), pytrace=False)

    def _options(self) -> RunOptions:
        options = self._arguments.options
        digest = hashlib.sha256(self.nodeid.encode(errors="replace")).hexdigest()[:8]
        slug = re.sub(r"[^A-Za-z0-9]+", "-", self.name)[:60]
        folder = options.results_folder / "pytest" / f"{slug}-{digest}"
        return replace(options, results_folder=folder, devices=self._own_device(options))

    def _own_device(self, options: RunOptions) -> DeviceOptions:
        """Under pytest-xdist each worker starts a browser of its own, but must be given a device of its own."""
        workers = _xdist_workers()
        if workers == 1 or (options.platform or self._project.plan.settings.platform) == "web":
            return options.devices
        listed = options.devices.devices
        number = int(os.environ["PYTEST_XDIST_WORKER"].removeprefix("gw"))
        if len(listed) < workers:
            hint = "list one for each: --arbigent-args='--device A,B'"
            raise UsageError(f"{workers} pytest workers cannot share a device", hint=hint)
        if number >= len(listed):
            raise UsageError("this worker replaces one that crashed, and cannot tell which device is free")
        return replace(options.devices, devices=(listed[number],))


def _xdist_workers() -> int:
    return int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))


def _without_server(project: Project) -> Project:
    settings = project.plan.settings
    settings = replace(settings, web=replace(settings.web, server=None))
    return replace(project, plan=replace(project.plan, settings=settings))


def _described(error: ArbigentError) -> str:
    return f"{error.message}\n  {error.hint}".rstrip()
