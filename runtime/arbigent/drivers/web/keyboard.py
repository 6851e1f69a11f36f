"""Typing, keys and native lists."""

from contextlib import suppress

from arbigent.core.actions import Key, SelectOption, SelectText, Tap, TypeText
from arbigent.core.errors import ActionRefused, RefusedAfterTap
from arbigent.drivers.web import pointer
from arbigent.drivers.web.script import Answer, DocumentGone, ask
from arbigent.drivers.web.session import Tab

_KEYS = {
    Key.ENTER: "Enter",
    Key.BACKSPACE: "Backspace",
    Key.DELETE: "Delete",
    Key.ESCAPE: "Escape",
    Key.TAB: "Tab",
    Key.SPACE: "Space",
    Key.PAGE_UP: "PageUp",
    Key.PAGE_DOWN: "PageDown",
    Key.HOME: "Home",
    Key.UP: "ArrowUp",
    Key.DOWN: "ArrowDown",
    Key.LEFT: "ArrowLeft",
    Key.RIGHT: "ArrowRight",
    Key.CENTER: "Enter",
    Key.MENU: "ContextMenu",
    Key.PLAY_PAUSE: "MediaPlayPause",
    Key.NEXT: "MediaTrackNext",
    Key.PREVIOUS: "MediaTrackPrevious",
    Key.VOLUME_UP: "AudioVolumeUp",
    Key.VOLUME_DOWN: "AudioVolumeDown",
}


async def press(tab: Tab, key: Key) -> None:
    if key not in _KEYS:
        raise ActionRefused(f'a browser has no "{key}" key')
    if key is Key.ENTER:
        # Frameworks take typed text over at the next frame, and nobody presses Enter sooner than that.
        with suppress(DocumentGone):
            await ask(tab.page.main_frame, "nextFrame", fromNow=True)
    await tab.page.keyboard.press(_KEYS[key])


async def erase(tab: Tab, count: int) -> None:
    for _ in range(count):
        await tab.page.keyboard.press("Backspace")


async def type_text(tab: Tab, action: TypeText) -> None:
    field = await _prepare(tab, action)
    keyboard, text = tab.page.keyboard, action.text
    if field.get("done"):
        return
    if action.clear and field.get("filled") and not text:
        await keyboard.press("Delete")
    if not field["everyKey"] and len(text) > 1:
        # The last character comes as a real key, for pages that listen for keys and not for input.
        last = text[-1] if text[-1].isascii() and text[-1].isprintable() else ""
        await keyboard.insert_text(text.removesuffix(last))
        text = last
    if text:
        await keyboard.type(text)


async def select_option(tab: Tab, action: SelectOption) -> None:
    addressed = pointer.address(tab, action.target)
    if addressed is None:
        raise ActionRefused("an option can be chosen only in a list that was read from the screen")
    await ask(addressed[0], "selectOption", target=addressed[1], label=action.label)


async def select_text(tab: Tab, action: SelectText) -> None:
    addressed = pointer.address(tab, action.target)
    if addressed is None:
        raise ActionRefused("text can be selected only in an element that was read from the screen")
    await ask(addressed[0], "selectText", target=addressed[1], text=action.text)


async def _prepare(tab: Tab, action: TypeText) -> Answer:
    if addressed := pointer.address(tab, action.target):
        answer = await ask(addressed[0], "prepareTyping", target=addressed[1], text=action.text, clear=action.clear)
        if not answer.get("needsClick"):
            return answer
    if action.target is None:
        return await _prepare_focused(tab, action)
    await pointer.tap(tab, Tap(action.target))
    try:
        return await _prepare_focused(tab, action)
    except ActionRefused as refusal:
        raise RefusedAfterTap(refusal.message, hint=refusal.hint) from None
    except DocumentGone:
        raise RefusedAfterTap("it is no field") from None


async def _prepare_focused(tab: Tab, action: TypeText) -> Answer:
    frame = tab.page.main_frame
    at_end = action.target is not None
    while "frame" in (answer := await ask(frame, "prepareTyping", text=action.text, clear=action.clear, atEnd=at_end)):
        child = await tab.reader.child_frame(frame, answer["frame"])
        if child is None:
            raise ActionRefused("no field has the focus")
        frame = child
    return answer
