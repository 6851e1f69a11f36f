"""Turns the flows that `flows`, or a command line, names into scenarios."""

import posixpath
import re
from dataclasses import dataclass, replace
from pathlib import Path

from arbigent_dsl.language.tree import Platform
from arbigent_dsl.maestro.model import Flow, FlowLibrary
from arbigent_dsl.project.flows import Flows
from arbigent_dsl.project.labels import read_platforms, read_tags
from arbigent_dsl.project.model import Definition, FlowStep, Heading, Project
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import Scalar, quoted
from arbigent_dsl.source.position import Position
from arbigent_dsl.source.values import Record

_APP_ID = re.compile(r"(?!.*\.(?:html?|php|aspx?|jsp)$)[A-Za-z]\w*(?:\.[A-Za-z][\w-]*)+")


@dataclass(frozen=True, slots=True)
class FlowChoice:
    """What `maestro test` takes: flow files and folders, and a file to use in place of a folder's config.yaml."""

    paths: tuple[Path, ...] = ()
    config: Path | None = None


def adopt_flows(project: Record, flows: Flows, max_retry: int, problems: Collector) -> list[Definition]:
    """A flow that several entries name is one scenario, with the tags and platforms of them all."""
    adopted: dict[str, Definition] = {}
    for entry, node in project.each("flows"):
        if isinstance(node, Scalar):
            for flow in flows.adopted(node):
                adopted.setdefault(flow.key, _scenario(flow, max_retry))
            continue
        tags, platforms = read_tags(entry), read_platforms(entry)
        config = entry.scalar("config") if "config" in entry else None
        for flow in _filtered(flows.adopted(entry.scalar("path"), config, entry.scalars("exclude")), entry, problems):
            known = adopted.get(flow.key) or _scenario(flow, max_retry)
            adopted[flow.key] = replace(
                known,
                tags=tuple(dict.fromkeys(known.tags + tags)),
                platforms=tuple(dict.fromkeys(known.platforms + platforms)),
                max_retry=entry.get("maxRetry", known.max_retry),
            )
    library = flows.library(adopted)
    return [replace(each, platforms=each.platforms or platforms_of(library, key)) for key, each in adopted.items()]


def with_only(project: Project, paths: list[str], max_retry: int) -> Project:
    """Its settings, with these flows as its scenarios. One that it has adopted keeps the tags and platforms it got."""
    known = {each.position: each for each in project.scenarios}
    flows = {flow.key: flow for path in paths for flow in project.flows.suite(path, Position(path), [project.name])}
    library = project.flows.library(flows)
    chosen = {
        key: known.get(flow.position) or replace(_scenario(flow, max_retry), platforms=platforms_of(library, key))
        for key, flow in flows.items()
    }
    settings = project.settings
    if settings.platform is None and chosen and all(each.platforms == ("web",) for each in chosen.values()):
        settings = replace(settings, platform="web")
    return replace(project, settings=settings, scenarios=tuple(chosen.values()), reusables=(), fixed_flows=())


def platforms_of(library: FlowLibrary, key: str) -> tuple[Platform, ...]:
    """Those to which a flow limits itself: a phone cannot open a `url` header, nor a browser launch an app's id."""
    flow = library.flows[key]
    if flow.web:
        return ("web",)
    pending, seen = [flow], {key}
    for each in pending:
        for command in (*each.on_start, *each.commands):
            if command.name == "launchApp" and _APP_ID.fullmatch(command.options.get("appId", each.app)):
                return ("android", "ios")
            if command.flow and command.flow not in seen and not command.condition:
                seen.add(command.flow)
                pending.append(library.flows[command.flow])
    return ()


def _scenario(flow: Flow, max_retry: int) -> Definition:
    return Definition(
        id=posixpath.splitext(flow.path)[0],
        position=flow.position,
        steps=(FlowStep(Heading(flow.position), flow),),
        tags=tuple(dict.fromkeys(flow.tags)),
        max_retry=max_retry,
    )


def _filtered(flows: list[Flow], entry: Record, problems: Collector) -> list[Flow]:
    included, excluded = (set(read_tags(entry, key)) for key in ("includeTags", "excludeTags"))
    kept = [flow for flow in flows if excluded.isdisjoint(flow.tags) and (not included or included & set(flow.tags))]
    if flows and not kept:
        problems.error(entry.position, "flow", f"these tags leave no flow of {quoted(entry['path'])} to run")
    return kept
