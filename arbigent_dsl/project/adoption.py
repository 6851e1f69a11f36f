"""Turns the flows that `flows` names into scenarios."""

import posixpath
from dataclasses import replace

from arbigent_dsl.maestro.model import Flow
from arbigent_dsl.project.flows import Flows
from arbigent_dsl.project.labels import read_platforms, read_tags
from arbigent_dsl.project.model import Definition, FlowStep, Heading
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import Scalar, quoted
from arbigent_dsl.source.values import Record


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
    return list(adopted.values())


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
