"""The plan as a file. Loading one imports no YAML, schema or grammar package."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from arbigent_dsl.plan.codec import Mismatch, decoder, encoder
from arbigent_dsl.plan.edges import edges
from arbigent_dsl.plan.migration import migrate_from_version_1
from arbigent_dsl.plan.model import Plan, Scenario
from arbigent_dsl.plan.nodes import MaestroNode, Node
from arbigent_dsl.source.files import decoded, is_unchanged, locate
from arbigent_dsl.source.globbing import listing
from arbigent_dsl.source.memory import no_garbage_collection
from arbigent_dsl.source.ordering import cycles
from arbigent_dsl.source.paths import relative_path
from arbigent_dsl.version import VERSION

FORMAT_VERSION = 2
DEFAULT_PATH = Path(".arbigent/plan.json")
_RECOMPILE = "write it again with `arbigent compile`"


class PlanError(ValueError):
    """A file is not a plan that this version can run."""

    def __init__(self, message: str, hint: str = _RECOMPILE) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


@dataclass(frozen=True, slots=True)
class StoredPlan:
    plan: Plan
    folder: Path
    """The project's folder, found from where the file lies now."""
    compiler: str
    """The version that wrote it."""
    format_version: int = FORMAT_VERSION


@no_garbage_collection()
def dumps(plan: Plan, folder: str = "..") -> bytes:
    """`folder` leads from the folder of the plan's file to that of the project."""
    scenario, node = encoder(Scenario), encoder(Node)
    document = {
        "formatVersion": FORMAT_VERSION,
        "compiler": VERSION,
        "folder": folder,
        "sources": {},
        **encoder(Plan)(replace(plan, scenarios={}, nodes={})),
        "scenarios": [scenario(each) for each in plan.scenarios.values()],
        "nodes": [node(each) for each in plan.nodes.values()],
        "edges": [{"from": edge.source, "to": edge.target, "kind": edge.kind} for edge in edges(plan)],
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"


def dump(plan: Plan, project_folder: Path, file: Path) -> None:
    """Replace `file` in one step, so that a parallel run never reads half a plan. Raises OSError."""
    file.parent.mkdir(parents=True, exist_ok=True)
    folder = relative_path(project_folder.resolve(), file.parent.resolve())
    draft = file.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        draft.write_bytes(dumps(plan, folder))
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


@no_garbage_collection()
def loads(data: bytes, beside: Path = Path(), name: str = "the plan") -> StoredPlan:
    """`beside` is the folder of the plan's file. Raises PlanError."""
    try:
        document = msgspec.json.decode(decoded(data))
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise PlanError(f"{name} is not JSON: {error}") from None
    if not isinstance(document, dict) or "formatVersion" not in document:
        raise PlanError(f"{name} is not a plan: it has no formatVersion")
    if document["formatVersion"] not in (1, FORMAT_VERSION):
        raise PlanError(
            f"{name} has format {document['formatVersion']!r}, and arbigent {VERSION} reads format {FORMAT_VERSION}",
            f"upgrade arbigent, or {_RECOMPILE}",
        )
    try:
        if document["formatVersion"] == 1:
            migrate_from_version_1(document)
        text = decoder(str)
        folder = (beside / text(document.get("folder"))).resolve()
        return StoredPlan(_plan(document), folder, text(document.get("compiler")), document["formatVersion"])
    except (ValueError, RecursionError) as error:
        raise PlanError(f"{name} is damaged: {error}") from None


def load(file: Path) -> StoredPlan:
    """Raises PlanError."""
    try:
        data = file.read_bytes()
    except OSError as error:
        raise PlanError(f'cannot read the plan "{file}": {error.strerror}') from None
    return loads(data, file.parent, f'"{file}"')


def is_stale(stored: StoredPlan) -> bool:
    """Whether a source, a glob's listing or our version has changed since the plan was compiled."""
    plan, folder = stored.plan, stored.folder
    return (
        (stored.compiler, stored.format_version) != (VERSION, FORMAT_VERSION)
        or not all(is_unchanged(folder / path, digest) for path, digest in plan.sources.items())
        or any(listing(folder, pattern) != found for pattern, found in plan.listings.items())
    )


def load_fresh(file: Path, project: Path) -> StoredPlan | None:
    """The plan in `file`, if compiling `project` now would give the same one."""
    with suppress(PlanError):
        stored = load(file)
        if (stored.folder, stored.plan.project) == locate(project) and not is_stale(stored):
            return stored
    return None


def _plan(document: dict[str, Any]) -> Plan:
    scenarios = decoder(tuple[Scenario, ...])(document.pop("scenarios", None))
    nodes = decoder(tuple[Node, ...])(document.pop("nodes", None))
    plan: Plan = decoder(Plan)(document)
    plan = replace(plan, scenarios={each.id: each for each in scenarios}, nodes={each.id: each for each in nodes})
    _check_references(plan)
    return plan


def _check_references(plan: Plan) -> None:
    scenarios, library = plan.scenarios.values(), plan.flows
    parents = {each.id: [each.dependency] for each in scenarios if each.dependency is not None}
    commands = [command for flow in library.flows.values() for command in flow.walk()]
    flows = {node.flow for node in plan.nodes.values() if isinstance(node, MaestroNode)}
    absent = {
        "node": {node for each in scenarios for node in each.steps + each.cleanup} - plan.nodes.keys(),
        "scenario": {parent for (parent,) in parents.values()}.union(*(each.actors.values() for each in scenarios))
        - plan.scenarios.keys(),
        "flow": flows.union(command.flow for command in commands if command.flow) - library.flows.keys(),
        "file": {asset for command in commands for asset in command.assets} - library.assets.keys(),
    }
    for what, names in absent.items():
        if names:
            raise Mismatch(f'it names the {what} "{min(names)}", and does not hold it')
    for cycle in cycles(parents):
        raise Mismatch(f'the scenario "{cycle[0]}" depends on itself')
