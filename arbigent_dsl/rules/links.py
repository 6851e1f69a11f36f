"""A relative link has something to resolve against."""

from arbigent_dsl.project.index import Index
from arbigent_dsl.project.model import DeviceStep, HttpStep
from arbigent_dsl.project.settings import BASE_URL
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import quoted


def check(index: Index, problems: Collector) -> None:
    settings = index.project.settings
    if settings.web.base_url or settings.web.server or BASE_URL in settings.variables:
        return
    links = [(step.heading, step.target) for _, step in index.steps(DeviceStep) if step.operation == "open_link"]
    for heading, written in links + [(step.heading, step.call.url) for _, step in index.steps(HttpStep)]:
        if (link := written.render({})).startswith("/"):
            message = f"the link {quoted(link)} is relative, and the project has no base URL"
            problems.error(heading.position, "web", message, "set settings.web.baseUrl, or write the whole link")
