from collections.abc import Sequence
from pathlib import Path

import click

from arbigent.cli.device_flags import platform_flag
from arbigent.cli.flags import Command, option
from arbigent.cli.output import counted, show_error
from arbigent.cli.project_flags import ProjectChoice, project_flags
from arbigent.cli.run_flags import run_flags
from arbigent.cli.signals import cancelled_by_signals
from arbigent.cli.values import Location
from arbigent.core.errors import UsageError
from arbigent.engine.loading import Project
from arbigent.engine.options import RunOptions
from arbigent.engine.preparation import Preparation
from arbigent.engine.proposals import Proposal, accept, find_proposals
from arbigent.engine.selection import select_scenarios
from arbigent.replay.inventory import orphans, remove
from arbigent.replay.paths import routes_folder
from arbigent_dsl.language.tree import Platform

_STATES = {
    "route": "replayed",
    "checks": "checks",
    "picture": "picture",
    "missing": "needs the model",
    "never": "always the model",
}

_routes_dir = option("--routes-dir", type=Location(), help="Where routes are kept, instead of PROJECT.routes.")
_scenarios = click.argument("scenarios", nargs=-1, metavar="[SCENARIO]...")


@click.group()
def command() -> None:
    """List, compare, accept and prune the routes by which goals are replayed."""


@command.command("list", cls=Command)
@project_flags
@platform_flag
@_routes_dir
def list_routes(project: ProjectChoice, platform: Platform | None, routes_dir: Path | None) -> None:
    """Say of each goal and statement whether it is replayed or will need the model."""
    loaded = project.load()
    options = RunOptions(platform=platform, routes_dir=routes_dir)
    prepared = Preparation(loaded.plan, loaded.folder, list(loaded.plan.scenarios), options)
    secrets = loaded.secrets
    for entry in prepared.entries:
        click.echo(f"{_STATES[entry.state]:<18}{entry.node.scenario}: {' '.join(secrets.redact(entry.text).split())}")
        if not entry.needs_model:
            click.echo(f"{'':<18}{prepared.store.shown(entry.place)}")
    asking = sum(entry.needs_model for entry in prepared.entries)
    click.echo(f"On {prepared.platform}, {asking} of {len(prepared.entries)} will need the model.")
    if unused := orphans(loaded.plan, routes_folder(loaded.plan, loaded.folder, routes_dir)):
        click.echo(f"{counted(len(unused), 'file')} no longer in use; `arbigent routes prune` removes them.")


@command.command(cls=Command)
@_scenarios
@project_flags
@platform_flag
@_routes_dir
@option("--results-dir", type=Location(), default="arbigent-result", show_default=True, help="The run that healed.")
def diff(
    scenarios: Sequence[str],
    project: ProjectChoice,
    platform: Platform | None,
    routes_dir: Path | None,
    results_dir: Path,
) -> None:
    """Show how the last run's proposals differ from the routes."""
    options = RunOptions(
        platform=platform, routes_dir=routes_dir, results_folder=project.working_directory / results_dir
    )
    proposals = _chosen(project.load(), scenarios, options)
    for proposal in proposals:
        for line in proposal.diff.splitlines():
            click.secho(line, fg={"+": "green", "-": "red"}.get(line[:1]))
    if not proposals:
        click.echo(_none_in(options), err=True)


@command.command("accept", cls=Command)
@_scenarios
@project_flags
@run_flags
def accept_proposals(scenarios: Sequence[str], project: ProjectChoice, options: RunOptions) -> int:
    """Replay the last run's proposals with no model, and let those that pass replace their routes."""
    loaded = project.load()
    proposals = _chosen(loaded, scenarios, options)
    if not proposals:
        raise UsageError(_none_in(options), hint="a run leaves one for each goal that it healed; see --results-dir")
    with cancelled_by_signals(options.grace_s) as cancellation:
        trials = accept(loaded, proposals, options, cancel=cancellation.flag)
    for trial in trials:
        if trial.objection:
            show_error(f"{trial.proposal.place} is not accepted", trial.objection)
        else:
            click.echo(f"accepted  {trial.proposal.place}")
    return cancellation.exit_code or min(filter(None, (trial.exit_code for trial in trials)), default=0)


@command.command(cls=Command)
@project_flags
@_routes_dir
@option("--dry-run/--no-dry-run", default=False, help="Only name the files.")
def prune(project: ProjectChoice, routes_dir: Path | None, dry_run: bool) -> None:
    """Remove the routes of goals that the project no longer has, on every platform."""
    loaded = project.load()
    folder = routes_folder(loaded.plan, loaded.folder, routes_dir)
    unused = orphans(loaded.plan, folder)
    for file in unused:
        click.echo(file.relative_to(folder).as_posix())
    if not dry_run:
        remove(unused)
    click.echo(f"{counted(len(unused), 'file')} {'would be ' * dry_run}removed.")


def _chosen(project: Project, scenarios: Sequence[str], options: RunOptions) -> list[Proposal]:
    """A scenario cannot be replayed without those that it depends on, so theirs come too."""
    plan = project.plan
    if scenarios:
        owners = {each.id for scenario in select_scenarios(plan, scenarios) for each in plan.chain(scenario)}
    else:
        owners = set(plan.scenarios)
    return [proposal for proposal in find_proposals(project, options) if proposal.node.scenario in owners]


def _none_in(options: RunOptions) -> str:
    return f"{options.results_folder} holds no proposal that differs from the routes"
