"""Reading what the CLI writes: its log, its JUnit report and each flow's `commands.json`."""

import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from arbigent.core.errors import EnvironmentFault
from arbigent.maestro.cli_bridge.executions import Execution
from arbigent.maestro.cli_bridge.logs import TypingFilter, logged_flows

_STARTED = re.compile(r": (.*) RUNNING$")


class RunFolder:
    def __init__(self, path: Path) -> None:
        path.mkdir()
        self.path = path
        self.report = path.with_name("report.xml")
        self.last_started = ""
        """The command that the log last showed starting."""
        self._log_read = 0
        self._typing = TypingFilter()

    def new_log_lines(self) -> list[str]:
        """The whole lines that the log has gained. Half a line could hold half a secret, which no redaction finds."""
        try:
            with (self.path / "maestro.log").open("rb") as log:
                log.seek(self._log_read)
                whole, newline, _ = log.read().rpartition(b"\n")
        except FileNotFoundError:
            return []
        self._log_read += len(whole + newline)
        lines = list(self._typing.filter(whole.decode(errors="replace").splitlines()))
        for line in lines:
            if started := _STARTED.search(line):
                self.last_started = started[1]
        return lines

    def verdicts(self) -> dict[str, str | None] | None:
        """From each flow's name to why it failed, or to None if it passed. None when there is no readable report."""
        try:
            report = ElementTree.parse(self.report)
        except (OSError, ElementTree.ParseError):
            return None
        return {case.get("name", ""): case.findtext("failure") for case in report.iter("testcase")}

    def executions(self, name: str) -> list[Execution]:
        """A flow's top-level commands in order, or nothing if the CLI did not get to the flow's end."""
        folder = self.path / name
        try:
            records = json.loads((folder / "commands.json").read_bytes())
        except (OSError, ValueError):
            return []
        try:
            return _nest(records, folder)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise EnvironmentFault(
                f"the Maestro CLI wrote a commands.json of an unknown form ({error!r})",
                hint="update arbigent, or pass --maestro-engine builtin",
            ) from error

    def unfinished(self, index: int) -> Execution | None:
        """The `runFlow` of the call with that index, if the log shows that the CLI was stopped in it."""
        try:
            flows = logged_flows((self.path / "maestro.log").read_text(encoding="utf-8", errors="replace"))
        except OSError:
            return None
        return flows[index] if len(flows) > index and flows[index].status == "RUNNING" else None

    def logs(self, name: str) -> list[Path]:
        """Maestro's own log of a flow, and a phone's logs and crash reports."""
        return sorted(path for path in (self.path / name / "logs").glob("*") if path.is_file())


def _nest(records: Any, folder: Path) -> list[Execution]:
    levels: list[list[Execution]] = [[]]
    for record in records:
        facts = record["metadata"]
        kind = next(iter(record["command"]), "")
        if kind == "defineVariablesCommand":
            continue  # No command of the source, and a subflow's is recorded at its caller's depth.
        execution = Execution(
            kind=kind,
            status=facts["status"],
            started=facts.get("timestamp", 0) / 1000,
            seconds=facts.get("duration", 0) / 1000,
            error=facts.get("error", {}).get("message", ""),
            evaluated=facts.get("evaluatedCommand", {}).get(kind),
            files=tuple(folder / artifact["path"] for artifact in facts.get("artifacts", ())),
        )
        depth = facts.get("depth", 0)
        levels[depth].append(execution)
        levels[depth + 1 :] = [execution.inner]
    return levels[0]
