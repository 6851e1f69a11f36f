"""The project as the page gets it."""

from collections.abc import Iterator
from typing import Any

from arbigent.engine.options import RunOptions
from arbigent.engine.preparation import Preparation
from arbigent.replay.inventory import keys_of
from arbigent.replay.paths import routes_folder
from arbigent.studio.editing.documents import Document
from arbigent.studio.editing.workspace import Workspace
from arbigent.studio.web.choices import choices_view
from arbigent_dsl.plan.nodes import GoalNode, Node
from arbigent_dsl.source.editing import with_line_feeds
from arbigent_dsl.source.position import Position


def project_view(workspace: Workspace, options: RunOptions) -> dict[str, Any]:
    """While there are errors, `scenarios` are those of the last text that compiled."""
    standing, drafts, plan = workspace.standing, workspace.drafts, workspace.last_plan
    prepared = Preparation(plan, workspace.folder, (), options) if plan else None
    return {
        "revision": standing.revision,
        "name": workspace.name,
        "folder": workspace.folder.name,
        "exists": bool(standing.documents or standing.diagnostics or standing.plan),
        "compiles": standing.plan is not None,
        "unsaved": sorted(drafts.unsaved),
        "can_undo": bool(drafts.undos),
        "can_redo": bool(drafts.redos),
        "files": [_file(path, document, path in standing.used) for path, document in standing.documents.items()],
        "diagnostics": [
            {"severity": each.severity, "message": each.message, "hint": each.hint, **_place(workspace, each.position)}
            for each in standing.diagnostics
        ],
        "scenarios": list(_scenarios(workspace, prepared)) if prepared else [],
        "choices": choices_view(options, prepared),
    }


def _file(path: str, document: Document, used: bool) -> dict[str, Any]:
    editor, commands = document.editor, (at for at, step in document.steps if isinstance(step.get("maestro"), list))
    sources = ((at, editor.source([*at, "maestro"])) for at in commands if editor)
    return {
        "path": path,
        "kind": document.kind,
        "used": used,
        "text": with_line_feeds(document.text),
        "data": document.data,
        "commands": {"/".join(map(str, at)): source.text for at, source in sources if source},
    }


def _place(workspace: Workspace, position: Position) -> dict[str, Any]:
    document = workspace.standing.documents.get(position.file)
    return {"file": position.file, "line": position.line, "path": document.path_at(position) if document else ()}


def _scenarios(workspace: Workspace, prepared: Preparation) -> Iterator[dict[str, Any]]:
    plan, platform = prepared.plan, prepared.platform
    folder = routes_folder(plan, workspace.folder, prepared.options.routes_dir)
    stored = {file.relative_to(folder).as_posix() for file in folder.glob(f"{platform}/*/*.yaml")}

    def route(node: Node) -> str | None:
        places = {f"{prepared.store.place(node.scenario, key)}.yaml" for key, _ in keys_of(node)}
        if isinstance(node, GoalNode) and not node.replay:
            return "never"
        return None if not places else "stored" if places <= stored else "missing"

    for scenario in plan.scenarios.values():
        nodes = [plan.nodes[node] for node in (*scenario.steps, *scenario.cleanup)]
        yield {
            "id": scenario.id,
            "dependency": scenario.dependency,
            "tags": scenario.tags,
            **_place(workspace, scenario.position),
            "nodes": [
                {
                    "id": node.id,
                    "kind": node.kind,
                    "title": node.title,
                    "route": route(node),
                    "cleanup": node.id in scenario.cleanup,
                    **_place(workspace, node.position),
                }
                for node in nodes
            ],
        }
