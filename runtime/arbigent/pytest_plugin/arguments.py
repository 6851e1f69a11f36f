"""The flags of `arbigent run`, as given to pytest. Settings files and the environment apply as they do there."""

import os
import shlex
from dataclasses import dataclass, replace

import click
import pytest

from arbigent.cli.project_flags import unknown_keys_flag
from arbigent.cli.report_flags import report_flags
from arbigent.cli.run_flags import run_flags
from arbigent.cli.selection_flags import Selection, selection_flags
from arbigent.core.errors import UsageError
from arbigent.engine.options import RunOptions
from arbigent.reports.standard import ReportOptions


@dataclass(frozen=True, slots=True)
class Arguments:
    selection: Selection
    options: RunOptions
    reports: ReportOptions
    allow_unknown_keys: bool


@click.command(add_help_option=False, params=[unknown_keys_flag()])
@selection_flags
@run_flags
@report_flags
def _command(selection: Selection, options: RunOptions, reports: ReportOptions, allow_unknown_keys: bool) -> Arguments:
    quiet = replace(reports, console=False, log_file=None)
    return Arguments(selection, replace(options, workers=1), quiet, allow_unknown_keys)


def split_words(text: str) -> list[str]:
    """As a shell would. On Windows a backslash parts folders, and escapes nothing."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.sep == "\\":
        words.escape = ""
    return list(words)


def arguments_of(config: pytest.Config) -> Arguments:
    """Raises UsageError."""
    from arbigent.cli.main import arbigent

    try:
        typed = [word for text in config.getoption("arbigent_args") for word in split_words(text)]
    except ValueError as error:
        raise UsageError(f"--arbigent-args: {error}") from error
    try:
        with _command.make_context("run", [*config.getini("arbigent_args"), *typed], click.Context(arbigent)) as ctx:
            arguments: Arguments = _command.invoke(ctx)
    except click.ClickException as error:
        raise UsageError(f"--arbigent-args: {error.format_message()}") from error
    if arguments.selection.last_failed:
        raise UsageError("--arbigent-args: --last-failed has no results to read here", hint="use pytest's own --lf")
    return arguments
