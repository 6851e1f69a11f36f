from importlib.resources import files

import click

from arbigent.core.errors import UsageError
from arbigent_dsl.source.diagnostics import did_you_mean

_ARBIGENTS_TOPICS = {
    "setup": "getting-started",
    "writing-yaml": "project-file",
    "inspecting-project": "cli",
    "running-scenarios": "cli",
    "debugging-failures": "reports",
    "reproducing-manually": "cli",
}


@click.command()
@click.argument("topic", required=False)
def command(topic: str | None) -> None:
    """Print a page of the manual, as Markdown. Without a TOPIC, list the pages. Needs no network."""
    pages = {
        page.name.removesuffix(".md"): page for page in files("arbigent.manual").iterdir() if page.name.endswith(".md")
    }
    if topic is None:
        width = max(map(len, pages)) + 2
        for name in sorted(pages):
            title = pages[name].read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
            click.echo(f"{name:<{width}}{title}")
        return
    # The pages link to each other as `routes.md#modes`.
    name = topic.lower().partition("#")[0].removesuffix(".md")
    page = pages.get(_ARBIGENTS_TOPICS.get(name, name))
    if page is None:
        hint = did_you_mean(name, pages) or "`arbigent guide` lists the topics"
        raise UsageError(f'there is no topic "{topic}"', hint=hint)
    click.echo(page.read_text(encoding="utf-8"), nl=False)
