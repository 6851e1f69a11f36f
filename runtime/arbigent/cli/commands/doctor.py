import os
from pathlib import Path

import click

from arbigent.cli.device_flags import device_flags, platform_flag
from arbigent.cli.doctor import Doctor, Finding
from arbigent.cli.flags import Command
from arbigent.cli.model_flags import model_flags
from arbigent.cli.output import counted
from arbigent.cli.project_flags import ProjectChoice, project_flags
from arbigent.drivers.options import DeviceOptions
from arbigent.engine.loading import PROJECT_NAMES
from arbigent.models.options import ModelOptions
from arbigent_dsl.language.tree import Platform
from arbigent_dsl.project.settings import Settings

_COLOURS = {"ok": "green", "note": "yellow", "failed": "red"}


@click.command(cls=Command)
@project_flags
@platform_flag
@device_flags
@model_flags
def command(project: ProjectChoice, platform: Platform | None, devices: DeviceOptions, model: ModelOptions) -> int:
    """Check the browser, adb, devices, WebDriverAgent, Java, Maestro and the model's key, and say how to fix each.

    Every device that is ready has its screen read and pictured, and no app on it is touched. With --os, or a project
    that names one, only that platform is checked, and it has to work. Exits 3 if a check fails.
    """
    settings, folder = Settings(), Path()
    if project.named_file or project.plan_file or any(Path(name).exists() for name in PROJECT_NAMES):
        loaded = project.load()
        settings, folder = loaded.plan.settings, loaded.folder
    failures = 0
    for finding in Doctor(platform or settings.platform, settings, folder, devices, model).findings():
        _show(finding)
        failures += finding.verdict == "failed"
    click.echo(f"\n{counted(failures, 'check')} failed." if failures else "\nNothing that a run needs is broken.")
    return 3 if failures else 0


def _show(finding: Finding) -> None:
    verdict = finding.verdict.ljust(6)
    verdict = verdict if os.environ.get("NO_COLOR") else click.style(verdict, fg=_COLOURS[finding.verdict], bold=True)
    click.echo(f"{verdict}  {finding.subject:14}  {finding.detail}")
    for line in finding.remedy.splitlines():
        click.echo(" " * 24 + line)
