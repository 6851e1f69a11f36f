from typing import get_args

import click

from arbigent_dsl.project.settings import BrowserName


@click.command()
@click.argument("name", type=click.Choice(get_args(BrowserName), case_sensitive=False), default="chromium")
def command(name: BrowserName) -> None:
    """Check that a browser starts, Chromium unless another is named, and download Playwright's only if none does."""
    from arbigent.drivers.web.install import find_or_download

    click.echo(f"The browser is ready: {find_or_download(name)}")
