"""One run of `maestro test`, watched until it ends, stalls or is cancelled."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arbigent.core.clock import Clock
from arbigent.core.driver import Loan
from arbigent.core.errors import EnvironmentFault, FatalFault
from arbigent.core.events import Log
from arbigent.core.processes import ProcessGroup
from arbigent.maestro.cli_bridge import adb
from arbigent.maestro.cli_bridge.environment import quiet_environment, write_chromedriver_stand_in, write_program
from arbigent.maestro.cli_bridge.installation import OR_BUILTIN, Installation
from arbigent.maestro.cli_bridge.logs import without_typing
from arbigent.maestro.cli_bridge.run_folder import RunFolder
from arbigent.maestro.cli_bridge.workspace import Workspace
from arbigent.maestro.contract import LONGEST_FLOW_S
from arbigent_dsl.language.tree import Platform

_WATCH_S = 0.25


@dataclass(frozen=True, slots=True, kw_only=True)
class Timeouts:
    silence_s: float = 360
    """How long the CLI may log nothing. A script's HTTP call may take five minutes."""
    flow_s: float = LONGEST_FLOW_S
    """For each flow: a `repeat` with no end is never silent."""
    stop_s: float = 10
    """From SIGTERM to SIGKILL. The CLI removes its driver from a phone in that time."""


@dataclass(frozen=True, slots=True)
class Ending:
    exit_code: int
    last_output: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Invocation:
    installation: Installation
    workspace: Workspace
    run_folder: RunFolder
    platform: Platform
    project_folder: Path
    timeout: Timeouts
    clock: Clock
    log: Log

    def run(self, loan: Loan) -> Ending:
        """However this ends, nothing that the CLI started is still running."""
        with quiet_environment() as quiet:
            cli = self._start(self._command(loan), {**quiet, **self.workspace.env, **self._stand_ins(loan)})
            try:
                return Ending(self._watch(cli), "\n".join(map(without_typing, cli.last_output.splitlines())))
            finally:
                cli.stop(self.clock.time_to_stop(self.timeout.stop_s))
                self._pass_log_on()

    def _command(self, loan: Loan) -> list[str]:
        device = ["--headless"] if self.platform == "web" else ["--platform", self.platform]
        if self.platform != "web" and loan.device_id:
            device += ["--device", loan.device_id]
        return [
            str(self.installation.executable),
            *("test", "--no-ansi", *device),
            *("--format", "junit", "--output", str(self.run_folder.report)),
            # Unless flattened, the CLI deletes old folders beside the one that it is given.
            *("--debug-output", str(self.run_folder.path), "--flatten-debug-output"),
            *self.workspace.arguments,
        ]

    def _stand_ins(self, loan: Loan) -> dict[str, str]:
        folder, installation = self.run_folder.path.parent, self.installation
        programs = write_program(folder / "bin/adb", adb.stand_in_command(self.platform)).parent
        env = {"PATH": os.pathsep.join([str(programs), os.environ.get("PATH", os.defpath)])}
        if installation.chromedriver is not None:
            stand_in = write_chromedriver_stand_in(
                folder, installation.chromedriver, loan.debugger_address, installation.devtools_version
            )
            env["SE_CHROMEDRIVER"] = str(stand_in)
        return env

    def _start(self, command: Sequence[str], env: Mapping[str, str]) -> ProcessGroup:
        try:
            scratch = self.run_folder.path.parent
            return ProcessGroup(command, on_line=self._say, folder=self.project_folder, env=env, scratch=scratch)
        except OSError as error:
            raise FatalFault(f"the Maestro CLI cannot start: {error}", hint=f"reinstall it, {OR_BUILTIN}") from error

    def _watch(self, cli: ProcessGroup) -> int:
        allowed_s = self.timeout.flow_s * len(self.workspace.names)
        overall = self.clock.deadline(allowed_s)
        silence = self.clock.deadline(self.timeout.silence_s)
        while True:
            with suppress(TimeoutError):
                return cli.wait(self.clock, _WATCH_S)
            if self._pass_log_on():
                silence = self.clock.deadline(self.timeout.silence_s)
            if silence.passed:
                raise self._stopped(f"did nothing for {self.timeout.silence_s:g} s")
            if overall.passed:
                raise self._stopped(f"was still running after {allowed_s:g} s")

    def _stopped(self, reason: str) -> EnvironmentFault:
        command = self.run_folder.last_started
        return EnvironmentFault(f"the Maestro CLI {reason}, and was stopped" + (f" at: {command}" if command else ""))

    def _pass_log_on(self) -> bool:
        lines = self.run_folder.new_log_lines()
        for line in lines:
            self._say(line)
        return bool(lines)

    def _say(self, line: str) -> None:
        if line:
            self.log("debug", f"maestro: {without_typing(line)}")
