import click

from arbigent.cli.flags import option
from arbigent.cli.output import show_warning
from arbigent.cli.project_flags import ProjectChoice, project_flags
from arbigent.cli.refusals import ReportingCommand
from arbigent.cli.report_flags import report_flags
from arbigent.cli.run_flags import run_flags
from arbigent.cli.running import run_selected
from arbigent.cli.selection_flags import Selected, Selection, selection_flags
from arbigent.engine.loading import Project
from arbigent.engine.options import RunOptions
from arbigent.reports.standard import ReportOptions


@click.command(cls=ReportingCommand)
@option("--dry-run/--no-dry-run", default=False, help="Say what would run. Needs no key and no device.")
@project_flags
@selection_flags
@run_flags
@report_flags
def command(
    dry_run: bool, project: ProjectChoice, selection: Selection, options: RunOptions, reports: ReportOptions
) -> int:
    """Run scenarios and write reports. The project is compiled first if it has changed.

    Any flag can be set in .arbigent/settings.yml. `arbigent run task GOAL` runs one goal with no project.

    \b
    Exit codes: 0 passed, 1 a scenario failed, 2 bad project, flag or selection,
    3 the environment broke, 130 or 143 interrupted.
    """
    loaded = project.load(refresh=not dry_run)
    selected = selection.of(loaded.plan, options.results_folder)
    if dry_run:
        _preview(loaded, selected, options)
        return 0
    return run_selected(loaded, selected, options, reports).exit_code


def _preview(project: Project, selected: Selected, options: RunOptions) -> None:
    from arbigent.engine.preview import preview

    outlook = preview(project.plan, project.folder, selected.ids, options)
    # Arbigent's own line, which scripts look for.
    click.echo(f"[Execution Plan] Selected scenarios for execution: [{', '.join(selected.ids)}]")
    for line in outlook.lines:
        click.echo(line)
    for warning in outlook.warnings:
        show_warning(warning)
