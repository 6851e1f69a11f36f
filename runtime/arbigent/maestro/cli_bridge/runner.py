"""Runs flows on the Maestro CLI, on the device that the goals around them use."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from arbigent.core.errors import ArbigentError, EnvironmentFault, Interrupted, TimeLimitReached
from arbigent.maestro.cli_bridge import adb
from arbigent.maestro.cli_bridge.dead_pages import dead_page, is_error_page, shown_address
from arbigent.maestro.cli_bridge.installation import OR_BUILTIN, Installation
from arbigent.maestro.cli_bridge.invocation import Ending, Invocation, Timeouts
from arbigent.maestro.cli_bridge.outcome import Outcome
from arbigent.maestro.cli_bridge.refusals import refusals
from arbigent.maestro.cli_bridge.run_folder import RunFolder
from arbigent.maestro.cli_bridge.workspace import stage
from arbigent.maestro.contract import FlowCall, FlowContext, FlowResult
from arbigent.maestro.workspace_settings import settings_of
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.maestro.model import FlowLibrary
from arbigent_dsl.source.diagnostics import Diagnostic

_QUOTED_LINES = 8
_DEFAULT_TIMEOUT = Timeouts()


class CliRunner:
    name = "cli"

    def __init__(self, installation: Installation, timeout: Timeouts = _DEFAULT_TIMEOUT) -> None:
        self._installation = installation
        self._timeout = timeout

    def refusals(self, library: FlowLibrary, flow: str, platform: Platform) -> list[Diagnostic]:
        return refusals(library, flow, platform)

    def run(self, calls: Sequence[FlowCall], context: FlowContext) -> Iterator[FlowResult]:
        for _, alike in groupby(calls, lambda call: _honors_modal_views(call, context)):
            for batch in batches(list(alike), context.library, context.driver.platform):
                for result in self.run_in_one_start(batch, context):
                    yield result
                    if result.failure:
                        return

    def run_in_one_start(
        self, calls: Sequence[FlowCall], context: FlowContext, *, keep_going: bool = False
    ) -> Iterator[FlowResult]:
        """The device is back with its driver before the first result is yielded."""
        # The folder is private and short-lived, because the CLI writes every variable's value into it.
        with tempfile.TemporaryDirectory(prefix="arbigent-maestro-", ignore_cleanup_errors=True) as scratch:
            invocation = self._prepare(calls, context, Path(scratch), keep_going)
            began_blank = shown_address(calls, context) == "about:blank"
            ending: Ending | ArbigentError | Interrupted
            try:
                with context.driver.lend() as loan:
                    ending = invocation.run(loan)
            except (ArbigentError, Interrupted) as cut_short:
                ending = cut_short
            if isinstance(ending, Ending):
                outcomes = _reported(calls, context, invocation, ending)
            else:
                outcomes = _finished_before(ending, calls, context, invocation)
            for index, outcome in enumerate(outcomes):
                result = outcome.result()
                first_page, last = began_blank and index == 0, result.failure or index == len(calls) - 1
                suspect = isinstance(ending, Ending) and not keep_going and (first_page or last)
                if suspect and is_error_page(shown_address([outcome.call], context)):
                    dead = dead_page(outcome.traced, context, first_page=first_page)
                    result = replace(result, failure=dead or result.failure)
                yield result
                if result.failure and not keep_going:
                    return

    def _prepare(self, calls: Sequence[FlowCall], context: FlowContext, folder: Path, keep_going: bool) -> Invocation:
        platform, project = context.driver.platform, context.project_folder
        try:
            workspace = stage(
                calls,
                context.library,
                platform,
                project_folder=project,
                folder=folder,
                keep_going=keep_going,
                honor_modal_views=_honors_modal_views(calls[0], context),
            )
        except OSError as error:
            raise EnvironmentFault(f"cannot lay out the flows for the Maestro CLI: {error}") from error
        silence_s = self._timeout.silence_s + _longest_wait_s(calls, context.library)
        return Invocation(
            installation=self._installation,
            workspace=workspace,
            run_folder=RunFolder(folder / "run"),
            platform=platform,
            project_folder=project,
            timeout=replace(self._timeout, silence_s=silence_s),
            clock=context.clock,
            log=lambda level, line: context.log(level, context.secrets.redact(line)),
        )


def batches(calls: Sequence[FlowCall], library: FlowLibrary, platform: Platform) -> Iterator[Sequence[FlowCall]]:
    """The runs of adjacent calls that mean the same in one start of the CLI as they would apart."""
    first = 0
    for after, call in enumerate(calls, 1):
        # A capture can fail after the CLI has gone on, and its web driver sets `arguments` on every later page.
        commands = (command for flow in library.reachable(call.flow) for command in flow.walk())
        lingers = platform == "web" and any(command.arguments for command in commands)
        if call.captures or lingers or after == len(calls):
            yield calls[first:after]
            first = after


def _honors_modal_views(call: FlowCall, context: FlowContext) -> bool | None:
    """The CLI takes this setting once for each start."""
    return settings_of(call, context).honor_modal_views if context.driver.platform == "ios" else None


def _longest_wait_s(calls: Sequence[FlowCall], library: FlowLibrary) -> float:
    """The CLI logs nothing while a command waits."""
    commands = (command for flow in library.reachable(*(call.flow for call in calls)) for command in flow.walk())
    timeouts = (command.options.get("timeout", "").replace("_", "") for command in commands)
    return max((float(timeout) for timeout in timeouts if timeout.isdecimal()), default=0) / 1000


def _reported(
    calls: Sequence[FlowCall], context: FlowContext, invocation: Invocation, ending: Ending
) -> Iterator[Outcome]:
    """A flow has passed only if the exit code, the report and its commands all say so."""
    folder = invocation.run_folder
    verdicts = folder.verdicts()
    if verdicts is None:
        yield from _finished_before(_broke("wrote no report", ending, context), calls, context, invocation)
        return
    if ending.exit_code != int(any(failure is not None for failure in verdicts.values())):
        raise _broke("ended with an exit code that its report does not explain", ending, context)
    for call, name in zip(calls, invocation.workspace.names, strict=True):
        executions, failure = folder.executions(name), verdicts.get(name)
        if name not in verdicts or (failure is None and not executions):
            raise _broke(f"left no record of running {context.library.flows[call.flow].name}", ending, context)
        reported = "" if failure is None else failure.strip() or "Unknown error"
        yield Outcome(call, context, executions, folder.logs(name), reported)


def _finished_before(
    cause: BaseException, calls: Sequence[FlowCall], context: FlowContext, invocation: Invocation
) -> Iterator[Outcome]:
    """The flows that had passed, so that `cause` is laid on the one that was running, or else on the last."""
    folder = invocation.run_folder
    for index, (call, name) in enumerate(zip(calls, invocation.workspace.names, strict=True)):
        if isinstance(cause, TimeLimitReached) and (run := folder.unfinished(index)):
            yield Outcome(call, context, [run], folder.logs(name), time_limit=cause)
            return
        if index == len(calls) - 1:
            break
        outcome = Outcome(call, context, folder.executions(name), folder.logs(name))
        if not outcome.passed:
            break
        yield outcome
    raise cause


def _broke(what: str, ending: Ending, context: FlowContext) -> EnvironmentFault:
    code = ending.exit_code
    status = f"killed by signal {-code}" if code < 0 else f"exit code {code}"
    lines = context.secrets.redact(ending.last_output).splitlines()
    said = [line for line in lines if line.strip() and not line.startswith("\tat ")][-_QUOTED_LINES:]
    hint = "its whole output is in arbigent.log"
    if context.driver.platform == "android" and "not connected" in ending.last_output and (reason := adb.other_port()):
        hint = f"{reason}; attach the device there, {OR_BUILTIN}"
    return EnvironmentFault("\n".join([f"the Maestro CLI {what} ({status})", *said]), hint=hint)
