"""`--update-snapshots` for flows: `assertScreenshot` writes its baseline where it would have failed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from arbigent.maestro.contract import FlowCall, FlowContext, FlowResult, FlowRunner
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.maestro.model import FlowLibrary
from arbigent_dsl.source.diagnostics import Diagnostic


class ApprovesBaselines:
    """Around the built-in engine, for one run."""

    def __init__(self, runner: FlowRunner) -> None:
        self.name = runner.name
        self._runner = runner
        self._approved: set[Path] = set()

    def refusals(self, library: FlowLibrary, flow: str, platform: Platform) -> list[Diagnostic]:
        return self._runner.refusals(library, flow, platform)

    def run(self, calls: Sequence[FlowCall], context: FlowContext) -> Iterator[FlowResult]:
        return self._runner.run(calls, replace(context, approved=self._approved))
