import sys
from contextlib import closing, nullcontext
from pathlib import Path

import click

from arbigent.agent.generation.drafts import as_yaml
from arbigent.agent.generation.generator import Generator
from arbigent.cli.flags import Command
from arbigent.cli.model_flags import model_flags
from arbigent.cli.output import counted, show_warning
from arbigent.cli.project_flags import ProjectChoice, show_diagnostics, source_flags
from arbigent.cli.values import Location
from arbigent.core.clock import Clock
from arbigent.core.errors import UsageError
from arbigent.core.events import Level
from arbigent.core.files import write_atomically
from arbigent.core.results import Usage
from arbigent.engine.loading import ProjectError, compile_afresh
from arbigent.models.options import ModelOptions
from arbigent.models.source import ModelSource
from arbigent_dsl.project.settings import Prices
from arbigent_dsl.source.files import decoded

_MOST_BYTES = 200_000


@click.command(cls=Command)
@click.argument("cases", type=Location(), nargs=-1, required=True)
@source_flags
@click.option("--dry-run", is_flag=True, help="Print the scenarios, and leave the project as it is.")
@model_flags
def command(cases: tuple[Path, ...], project: ProjectChoice, dry_run: bool, model: ModelOptions) -> None:
    """Turn the test cases in the text files CASES (- is standard input) into scenarios, and add them to the project.

    They are compiled, and fixed from the diagnostics, before anything is written. No device is used.
    """
    text = "\n\n".join(map(_read_cases, cases))
    if len(text) > _MOST_BYTES:
        raise _too_long("the test cases")
    file = project.file
    try:
        compiled = compile_afresh(file)
    except ProjectError as error:
        show_diagnostics(error.diagnostics, error.folder)
        raise UsageError(error.summary) from error
    generator = Generator(file, compiled.plan, compiled.warnings)
    prices = compiled.plan.settings.prices

    def keep(name: str, content: bytes) -> str:
        write_atomically(project.working_directory / "arbigent-result/jsonls" / f"generate-{name}", content)
        return f"jsonls/generate-{name}"

    with closing(ModelSource(model, prices=prices, secrets=generator.secrets, log=_log, keep=keep)) as source:
        generated = generator.generate(text, source.open(Clock()), _log)
    # First, so that what was paid for is not lost if the file cannot be written.
    click.echo(as_yaml({"scenarios": generated.scenarios}), nl=False)
    for warning in generated.warnings:
        show_warning(warning)
    count, spent = counted(len(generated.scenarios), "scenario"), _spent(generated.usage, prices)
    if dry_run:
        click.echo(f"Generated {count}, and left {file} as it is ({spent}).", err=True)
    else:
        generator.save(generated)
        click.echo(f"Added {count} to {file} ({spent}).", err=True)


def _read_cases(file: Path) -> str:
    piped = str(file) == "-"
    name = "standard input" if piped else str(file)
    try:
        with nullcontext(sys.stdin.buffer) if piped else file.open("rb") as stream:
            data = stream.read(_MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from error
    if len(data) > _MOST_BYTES:
        raise _too_long(name)
    not_text = UsageError(f"{name} is not UTF-8 text", hint="save it as plain text, Markdown or CSV, in UTF-8")
    try:
        text = decoded(data)
    except UnicodeDecodeError as error:
        raise not_text from error
    if "\0" in text:
        raise not_text
    if not text.strip():
        raise UsageError(f"{name} is empty")
    return text


def _too_long(what: str) -> UsageError:
    return UsageError(f"there is more than {_MOST_BYTES // 1000} kB in {what}", hint="generate a few cases at a time")


def _log(level: Level, message: str) -> None:
    if level == "info":
        click.echo(message, err=True)
    elif level != "debug":
        show_warning(message)


def _spent(usage: Usage, prices: Prices | None) -> str:
    tokens = counted(usage.tokens, "token") if usage.tokens else ""
    money = f"{usage.cost:.4f} {prices.currency}" if prices and usage.cost is not None else ""
    return ", ".join(filter(None, [counted(usage.calls, "model call"), tokens, money]))
