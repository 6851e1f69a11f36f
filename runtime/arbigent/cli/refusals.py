"""A command that runs scenarios leaves red reports whatever stops it first: a flag, a setting or the project."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from arbigent.cli.flags import Command
from arbigent.core.errors import ArbigentError, Interrupted, UsageError
from arbigent.core.results import Problem
from arbigent.engine.loading import PROJECT_NAMES, ProjectError
from arbigent.engine.options import RunOptions

_NEEDED = ("dry_run", "results_dir", "working_directory", "project_file", "os", "junit_strict")


class ReportingCommand(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        typed = list(args)
        try:
            return super().parse_args(ctx, args)
        except (click.ClickException, ArbigentError) as error:
            _report(error, self._readable_values(ctx, typed))
            raise

    def invoke(self, ctx: click.Context) -> Any:
        with _unless_reported(dict(ctx.params)):
            return super().invoke(ctx)

    def _readable_values(self, ctx: click.Context, args: list[str]) -> dict[str, Any]:
        """The flags that say where reports go, from a command line that has a mistake somewhere."""
        lenient = click.Context(self, ctx.parent, ctx.info_name, resilient_parsing=True, ignore_unknown_options=True)
        typed, _, _ = self.make_parser(lenient).parse_args(args)
        values = {}
        for flag in (flag for flag in self.params if flag.name in _NEEDED):
            with suppress(click.ClickException, ArbigentError):
                values[str(flag.name)] = flag.process_value(lenient, flag.consume_value(lenient, typed)[0])
        # What click gives for an absent flag is a marker of its own.
        return {name: value for name, value in values.items() if isinstance(value, Path | str | bool)}


@contextmanager
def _unless_reported(values: dict[str, Any]) -> Iterator[None]:
    junit = _results_folder(values) / "junit.xml"
    before = _stamp(junit)
    try:
        yield
    except (Exception, KeyboardInterrupt, Interrupted) as error:
        # A run that got as far as starting has written reports of its own.
        if _stamp(junit) == before:
            _report(error, values)
        raise


def _stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return file.stat().st_ino, file.stat().st_mtime_ns
    return None


def _results_folder(values: dict[str, Any]) -> Path:
    return Path(values.get("working_directory") or "", values.get("results_dir") or RunOptions().results_folder)


def _report(error: BaseException, values: dict[str, Any]) -> None:
    if values.get("dry_run"):
        return
    from arbigent.reports.refusal import refused_facts, report_refusal

    reason, hint, code = _explained(error)
    project = Path(values.get("project_file") or PROJECT_NAMES[0]).name
    facts, problem = (
        refused_facts(project, values.get("os") or "unknown"),
        Problem(f"the run did not start: {reason}", hint=hint),
    )
    report_refusal(_results_folder(values), facts, problem, code, junit_strict=bool(values.get("junit_strict")))


def _explained(error: BaseException) -> tuple[str, str, int]:
    if isinstance(error.__cause__, ProjectError):
        error = error.__cause__
    if isinstance(error, KeyboardInterrupt | Interrupted):
        return "it was interrupted", "", 130
    if isinstance(error, click.ClickException):
        return error.format_message(), "", 2
    if isinstance(error, ArbigentError):
        return error.message, error.hint, 2 if isinstance(error, UsageError) else 3
    return f"{type(error).__name__}: {error}", "", 3
