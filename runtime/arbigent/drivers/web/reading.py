"""Turns what the page's frames report into one raw tree."""

import asyncio
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playwright.async_api import Error, Frame, Page

from arbigent.core.errors import TargetMoved
from arbigent.core.geometry import Rect
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent.drivers.web.script import Answer, DocumentGone, ask, number_in_parent

_FRAME_TIMEOUT_S = 5
_INHERITED_FROM_FRAME = (":hidden", ":covered", ":obscured", ":scrolled-away")

Row = tuple[int, str, dict[str, str], int, int, int, int, int]


class Handle(NamedTuple):
    document: str
    number: int


@dataclass(slots=True)
class _Document:
    """A frame as last read."""

    frame: Frame
    head: dict[str, Any]
    rows: list[Row]
    frame_numbers: frozenset[int]
    children: dict[int, "_Document"] = field(default_factory=dict)

    def family(self) -> list["_Document"]:
        return [self, *(member for child in self.children.values() for member in child.family())]


class Reader:
    """Reads one tab. An unchanged page is neither sent nor built again."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._documents: dict[Frame, _Document] = {}
        self._numbers: dict[Frame, int] = {}
        self._stuck: dict[Frame, asyncio.Task[_Document | None]] = {}
        self._built: tuple[list[str], RawNode] | None = None

    async def read(self) -> RawTree:
        top = await self._read_frame(self._page.main_frame)
        family = top.family()
        self._documents = {document.frame: document for document in family}
        self._numbers = {frame: number for frame, number in self._numbers.items() if not frame.is_detached()}
        viewport = Rect(0, 0, top.head["width"], top.head["height"])
        versions = [document.head["version"] for document in family]
        if self._built is None or self._built[0] != versions:
            self._built = versions, _build(top) or RawNode("body", {}, viewport)
        busy = any(document.head["busy"] for document in family)
        reacting = any(document.head["reacting"] for document in family)
        unheard = max(document.head["unheardTap"] for document in family)
        return RawTree("web", self._built[1], viewport, top.head["url"], top.head["title"], busy, reacting, unheard)

    def frame_of(self, handle: Handle) -> Frame:
        for document in self._documents.values():
            if document.head["document"] == handle.document:
                return document.frame
        raise TargetMoved("the target is no longer on the screen")

    def holder_of(self, frame: Frame) -> Handle:
        """The element that shows a child frame."""
        parent = self._documents.get(frame.parent_frame) if frame.parent_frame else None
        if parent is None or frame not in self._numbers:
            raise TargetMoved("the target is no longer on the screen")
        return Handle(parent.head["document"], self._numbers[frame])

    async def child_frame(self, parent: Frame, number: int) -> Frame | None:
        for child in parent.child_frames:
            if await self._number_of(child) == number:
                return child
        return None

    async def _number_of(self, frame: Frame) -> int | None:
        if frame not in self._numbers and (number := await number_in_parent(frame)) is not None:
            self._numbers[frame] = number
        return self._numbers.get(frame)

    async def _read_frame(self, frame: Frame) -> _Document:
        known = self._documents.get(frame)
        answer: Answer = await ask(frame, "read", known=known and known.head["version"])
        if known is not None and answer["rows"] is None:
            document = _Document(frame, answer["head"], known.rows, known.frame_numbers)
        else:
            shown = frozenset(row[7] for row in answer["rows"] if ":origin" in row[2] and ":hidden" not in row[2])
            document = _Document(frame, answer["head"], answer["rows"], shown)
        if document.frame_numbers:
            await asyncio.gather(*(self._adopt(document, child) for child in frame.child_frames))
        return document

    async def _adopt(self, parent: _Document, frame: Frame) -> None:
        """An advertisement that hangs or never loads must not take the page with it: it is read as empty."""
        if frame in self._stuck and not self._stuck[frame].done():
            return
        self._stuck.pop(frame, None)
        task = asyncio.create_task(self._read_child(parent, frame))
        await asyncio.wait([task], timeout=_FRAME_TIMEOUT_S)
        if not task.done():
            self._stuck[frame] = task
        elif (child := task.result()) is not None:
            parent.children[self._numbers[frame]] = child

    async def _read_child(self, parent: _Document, frame: Frame) -> _Document | None:
        # A frame that loads lazily has no address, and would not answer, until it is scrolled to.
        if not frame.url or await self._number_of(frame) not in parent.frame_numbers:
            return None
        try:
            return await self._read_frame(frame)
        except DocumentGone:
            parent.head["busy"] = True
        except Error:
            pass  # The frame's own process has crashed, and it shows nothing.
        return None


def _build(document: _Document) -> RawNode | None:
    name = document.head["document"]
    nodes: list[RawNode] = []
    families: list[list[RawNode]] = []
    for parent, tag, attributes, left, top, width, height, number in document.rows:
        children: list[RawNode] = []
        node = RawNode(tag, attributes, Rect(left, top, width, height), children, Handle(name, number))
        nodes.append(node)
        families.append(children)
        if parent >= 0:
            families[parent].append(node)
        if number in document.children and (body := _build(document.children[number])):
            _place_in_frame(body, node)
            children.append(body)
    return nodes[0] if nodes else None


def _place_in_frame(body: RawNode, frame: RawNode) -> None:
    x, y, scale = map(float, frame.attributes[":origin"].split())
    inherited = {flag: "true" for flag in _INHERITED_FROM_FRAME if flag in frame.attributes}
    for node in body.walk():
        left, top, width, height = (side * scale for side in node.bounds)
        node.bounds = Rect(round(x + left), round(y + top), round(width), round(height))
        outside = node.bounds.area > 0 and not node.bounds.intersection(frame.bounds).area
        if inherited or outside:
            node.attributes = {**node.attributes, **inherited, **({":scrolled-away": "true"} if outside else {})}
    if body.bounds.height > frame.bounds.height:
        body.attributes = {**body.attributes, ":scrollable": "true"}
