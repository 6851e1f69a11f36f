"""A project as it stands in the studio: compiled with its unsaved changes, whether it has errors or not."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arbigent.core.errors import UsageError
from arbigent.engine.loading import Project
from arbigent.studio.editing.documents import LISTS, Document
from arbigent.studio.editing.drafts import Drafts, Texts
from arbigent.studio.editing.following import Ledger, follow
from arbigent.studio.editing.identities import Address, Identities
from arbigent.studio.editing.recordings import Changes, Folders, Recordings
from arbigent_dsl.compiler import compile_project
from arbigent_dsl.maestro.reader import FlowReader
from arbigent_dsl.plan.model import Plan
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import Diagnostic
from arbigent_dsl.source.files import Sources, locate
from arbigent_dsl.source.globbing import listing

_USUAL_FLOWS = ("flows/**/*.y*ml", ".maestro/**/*.y*ml")
_CONFIGS = ("config.yaml", "config.yml")


@dataclass(frozen=True, slots=True)
class Standing:
    revision: int
    plan: Plan | None
    diagnostics: tuple[Diagnostic, ...]
    documents: Mapping[str, Document]
    """Empty until there is a project file."""
    used: frozenset[str]
    """The files that the compiler read."""
    sketch: Plan | None = None


class Workspace:
    def __init__(self, file: Path, routes_dir: Path | None = None) -> None:
        self.file = file
        self.folder, self.name = locate(file)
        routes, snapshots = (self.folder / f"{Path(self.name).stem}.{kind}" for kind in ("routes", "snapshots"))
        self.drafts = Drafts(self.folder, self.name, Recordings(Folders(routes_dir or routes, snapshots)))
        self.last_plan: Plan | None = None
        """Of the latest text that compiled."""
        self._standing: Standing | None = None
        self._own_flows: set[str] = set()
        self._spare_flows: dict[tuple[str, str], tuple[Diagnostic, ...]] = {}

    @property
    def standing(self) -> Standing:
        if self._standing is None or self._standing.revision != self.drafts.revision:
            self._standing = self._compile()
        return self._standing

    @property
    def ledger(self) -> Ledger:
        """Nothing follows a change that was made elsewhere: its recordings are as that left them."""
        standing, known = self.standing, self.drafts.ledger
        if known.texts != (texts := _texts(standing)):
            self.drafts.ledger = known.updated(texts, known.identities.by_content(standing.documents), standing.sketch)
        return self.drafts.ledger

    def edit(
        self, texts: Texts, *, typed_in: object, shifted: Identities | None, copies: Mapping[Address, Address]
    ) -> None:
        """`shifted` has the new places, where the edit knows them. `copies` leads from a duplicate to its original."""
        old, revision = self.ledger, self.drafts.revision
        self.drafts.change(texts, typed_in=typed_in)
        documents = self.standing.documents
        identities = shifted.by_place(documents) if shifted else old.identities.by_content(documents)
        new = self.drafts.ledger = old.updated(_texts(self.standing), identities, self.standing.sketch)
        items = identities.items
        copied = {items[copy].number: items[one].number for copy, one in copies.items() if {copy, one} <= items.keys()}
        # Two steps that read alike can change places and leave the text as it was.
        is_alone = revision == self.drafts.revision
        self.drafts.ledger = old if is_alone else new
        self.drafts.amend(follow(old, new, self.drafts.recordings.files, copied), alone=is_alone)
        self.drafts.ledger = new

    def record(self, changes: Changes, *, written_over: Changes | None = None) -> None:
        """One step for undo, which is saved at once unless it rests on other unsaved changes.

        `written_over` is what the disk had before a run wrote to it.
        """
        recordings, is_saved = self.drafts.recordings, not self.drafts.has_unsaved
        recordings.put({key: one for key, one in (written_over or {}).items() if key not in recordings.unsaved})
        self.drafts.amend(changes, alone=True)
        if is_saved:
            recordings.save()

    def refresh(self, *, thoroughly: bool = False) -> None:
        """`thoroughly` also looks for new files, and for the fixing of an error in a file that is not followed."""
        self.drafts.refresh()
        if thoroughly and self._is_behind(self.standing):
            self.drafts.revision += 1

    def project(self) -> Project:
        """Compiled anew, since it may read files that are not followed, such as those outside its folder."""
        self.drafts.refresh()
        self._standing = standing = self._compile()
        if standing.plan is None:
            first = next((each for each in standing.diagnostics if each.severity == "error"), None)
            raise UsageError("the project does not compile", hint=f"{first.position}: {first.message}" if first else "")
        return Project(standing.plan, self.folder)

    def _is_behind(self, standing: Standing) -> bool:
        if standing.plan:
            return any(listing(self.folder, pattern) != found for pattern, found in standing.plan.listings.items())
        elsewhere = (
            each.rule in ("file", "include") or each.position.file not in standing.documents
            for each in standing.diagnostics
        )
        return any(elsewhere) and self._compile().diagnostics != standing.diagnostics

    def _compile(self) -> Standing:
        revision = self.drafts.revision
        with suppress(UsageError):
            if self.drafts.text(self.name) is None and not self.file.exists():
                return Standing(revision, None, (), {}, frozenset())
        overlay = {path: text for path, text in self.drafts.unsaved.items() if text is not None}
        compiled = compile_project(self.file, overlay=overlay)
        self.last_plan = compiled.plan or self.last_plan
        self._own_flows |= overlay.keys() - compiled.files
        usual = (path for pattern in _USUAL_FLOWS for path in listing(self.folder, pattern))
        documents = self._documents([self.name, *sorted({*compiled.files, *self._own_flows, *usual})])
        spare = [path for path, each in documents.items() if each.kind == "flow" and path not in compiled.files]
        self._spare_flows = {
            (path, documents[path].text): self._problems_of_flow(path, documents[path].text, overlay) for path in spare
        }
        diagnostics = (*compiled.diagnostics, *(each for found in self._spare_flows.values() for each in found))
        return Standing(
            revision, compiled.plan, tuple(dict.fromkeys(diagnostics)), documents, compiled.files, compiled.sketch
        )

    def _documents(self, paths: Iterable[str]) -> dict[str, Document]:
        known, documents = self._standing.documents if self._standing else {}, {}
        for path in paths:
            with suppress(UsageError):
                if (text := self.drafts.text(path)) is not None:
                    same = path in known and known[path].text == text
                    documents[path] = known[path] if same else self._document(path, text, known.get(path))
        return documents

    def _document(self, path: str, text: str, earlier: Document | None) -> Document:
        name = Path(path).name.lower()
        if name.endswith((".xml", ".js")) or (name in _CONFIGS and path != self.name):
            return Document(text, "other")
        project = Document(text, "project")
        if path == self.name or (earlier and earlier.kind == "project"):
            return project
        return project if (project.data or {}).keys() & {*LISTS, "include", "flows"} else Document(text, "flow")

    def _problems_of_flow(self, path: str, text: str, overlay: Mapping[str, str]) -> tuple[Diagnostic, ...]:
        """Of one that no scenario uses yet, so that the compiler has not looked at it."""
        if (path, text) in self._spare_flows:
            return self._spare_flows[path, text]
        problems = Collector()
        extra = self.last_plan.settings.maestro.extra_commands if self.last_plan else ()
        FlowReader(Sources(self.folder, problems, overlay), problems, extra).read_file(path)
        return tuple(problems)


def _texts(standing: Standing) -> dict[str, str]:
    return {path: document.text for path, document in standing.documents.items()}
