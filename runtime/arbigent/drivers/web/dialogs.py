"""A page's native dialogs. An open one stops the page's scripts, so we describe it and draw it ourselves."""

import asyncio
import textwrap
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import count
from typing import Any, NamedTuple, TypeVar

from playwright.async_api import Dialog, Error

from arbigent.core import actions
from arbigent.core.browser import DialogPolicy
from arbigent.core.errors import ActionRefused, TargetMoved
from arbigent.core.geometry import Rect
from arbigent.core.raw_tree import RawNode, RawTree

T = TypeVar("T")

_MOST_ANSWERED_SHOWN = 3
_LINE = 24
_WIDTH = 360


class Part(NamedTuple):
    """The handle of a node of an open dialog."""

    dialog: int
    name: str


@dataclass(slots=True)
class _Open:
    dialog: Dialog
    number: int
    text: str
    is_edited: bool = False


class Dialogs:
    """Alerts and "leave this page?" have only one useful answer, and get it at once under any policy."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self.policy: DialogPolicy = "accept"
        self.open: _Open | None = None
        self.answered: list[str] = []
        """The messages of those that were answered unasked since the last action."""
        self._note = note
        self._numbers = count(1)
        self._opened = asyncio.Event()
        self._held_up: list[asyncio.Task[Any]] = []

    async def on_dialog(self, dialog: Dialog) -> None:
        self._note(dialog.message)
        is_question = dialog.type in ("confirm", "prompt")
        if is_question and self.policy == "show" and self.open is None:
            self.open = _Open(dialog, next(self._numbers), dialog.default_value)
            self._opened.set()
            return
        if dialog.message:
            self.answered = [*self.answered, dialog.message][-_MOST_ANSWERED_SHOWN:]
        # The Maestro CLI may have answered first.
        with suppress(Error):
            await (dialog.dismiss() if is_question and self.policy != "accept" else dialog.accept(dialog.default_value))

    async def unless_one_opens(self, work: Coroutine[Any, Any, T], *, resume: bool = False) -> T | None:
        """A call to the page does not return while a dialog is open. With `resume`, it goes on after the answer."""
        task = asyncio.create_task(work)
        try:
            await self._until_one_opens(task)
            if task.done():
                return task.result()
            if resume:
                self._held_up.append(task)
            return None
        finally:
            if task not in self._held_up:
                task.cancel()

    async def answer(self, *, accept: bool) -> None:
        shown, self.open = self.open, None
        self._opened.clear()
        if shown:
            with suppress(Error):
                await (shown.dialog.accept(shown.text) if accept else shown.dialog.dismiss())
        while self._held_up and not self.open:
            await self._until_one_opens(self._held_up[0])
            if self._held_up[0].done() and not (task := self._held_up.pop(0)).cancelled():
                # The action has landed, or there would have been no dialog.
                task.exception()

    async def take(self, action: actions.Action) -> bool:
        """Whether the action was for the open dialog. One that leaves the page cancels it, and is still to be done."""
        shown, target = self.open, getattr(action, "target", None)
        part = target.node.handle if target and target.node else None
        if isinstance(part, Part) and (shown is None or part.dialog != shown.number):
            raise TargetMoved("the dialog has closed")
        if shown is None:
            return False
        match action:
            case actions.Tap() if isinstance(part, Part):
                if part.name in ("OK", "Cancel"):
                    await self.answer(accept=part.name == "OK")
            case actions.PressKey(actions.Key.ENTER | actions.Key.ESCAPE as key):
                await self.answer(accept=key is actions.Key.ENTER)
            case actions.TypeText() if shown.dialog.type == "prompt" and (target is None or isinstance(part, Part)):
                # A prompt's default is selected, so the first key replaces it.
                kept = shown.text if shown.is_edited and not action.clear else ""
                shown.text, shown.is_edited = kept + action.text, True
            case actions.OpenLink() | actions.LaunchApp() | actions.ClearState() | actions.Back():
                await self.answer(accept=False)
                return False
            case _:
                raise (TargetMoved if target else ActionRefused)("a browser dialog is open, and needs an answer first")
        return True

    def over(self, page: RawTree) -> RawTree:
        """The page as it was last read, behind the open dialog or with the messages of those that were answered."""
        if self.open:
            root = _obscured(page.root)
            root = replace(root, children=[*root.children, self._nodes(self.open, page.viewport)])
            return replace(page, root=root, busy=False, reacting=False, unheard_tap="")
        line = Rect(0, 0, page.viewport.width, _LINE)
        said = [RawNode("#dialog", {":message": message}, line) for message in self.answered]
        return replace(page, root=replace(page.root, children=[*page.root.children, *said])) if said else page

    def picture(self, viewport: Rect) -> bytes:
        from PIL import Image, ImageDraw

        image = Image.new("RGB", (viewport.width, viewport.height), "gray")
        draw = ImageDraw.Draw(image)
        for node in self._nodes(self.open, viewport).walk() if self.open else ():
            box = node.bounds
            if node.tag == "#text" or node.tag == "input":
                text = node.attributes.get("text") or node.attributes.get(":value", "")
                lines = textwrap.wrap(text, max(6, box.width // 8))[: box.height // _LINE]
                draw.multiline_text((box.left + 4, box.top + 4), "\n".join(lines), "black", font_size=14)
            if node.tag in ("dialog", "button", "input"):
                draw.rectangle((*box[:2], box.right, box.bottom), "white" if node.tag == "dialog" else None, "black")
        buffer = BytesIO()
        image.save(buffer, "png")
        return buffer.getvalue()

    async def _until_one_opens(self, task: asyncio.Task[Any]) -> None:
        opening = asyncio.create_task(self._opened.wait())
        try:
            await asyncio.wait([task, opening], return_when=asyncio.FIRST_COMPLETED)
        finally:
            opening.cancel()

    def _nodes(self, shown: _Open, viewport: Rect) -> RawNode:
        width = max(200, min(_WIDTH, viewport.width))
        left = (viewport.width - width) // 2

        def part(tag: str, name: str, box: Rect, text: str) -> RawNode:
            words = RawNode("#text", {"text": text}, box, handle=Part(shown.number, f"{name} text"))
            return RawNode(tag, {}, box, [words], Part(shown.number, name))

        parts = [part("p", "message", Rect(left + 12, 12, width - 24, 3 * _LINE), shown.dialog.message)]
        if shown.dialog.type == "prompt":
            attributes = {":value": shown.text, ":focused": "true", ":label": shown.dialog.message}
            box = Rect(left + 12, 4 * _LINE, width - 24, _LINE)
            parts.append(RawNode("input", attributes, box, handle=Part(shown.number, "field")))
        for at, name in enumerate(("Cancel", "OK")):
            parts.append(part("button", name, Rect(left + width - 176 + 88 * at, 6 * _LINE, 76, _LINE), name))
        return RawNode("dialog", {":native": "true"}, Rect(left, 0, width, 8 * _LINE), parts, Part(shown.number, ""))


def _obscured(root: RawNode) -> RawNode:
    copies: dict[int, RawNode] = {}
    for node in reversed(list(root.walk())):
        attributes = {name: value for name, value in node.attributes.items() if name != ":focused"}
        flags = {":covered": "true", ":obscured": "true"}
        children = [copies[id(child)] for child in node.children]
        copies[id(node)] = replace(node, attributes=attributes | flags, children=children)
    return copies[id(root)]
