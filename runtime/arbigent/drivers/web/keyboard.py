"""Typing, keys and native lists."""

import re
from contextlib import suppress
from itertools import groupby

from playwright.async_api import Frame

from arbigent.core.actions import Key, SelectOption, SelectText, Tap, TypeText
from arbigent.core.errors import ActionRefused, RefusedAfterTap
from arbigent.drivers.web import chromium, pointer
from arbigent.drivers.web.script import Answer, DocumentGone, ask
from arbigent.drivers.web.session import Tab

_WORD = re.compile(r"\w+\W?")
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


async def press_chord(tab: Tab, chord: str) -> None:
    with suppress(DocumentGone):
        await ask(tab.page.main_frame, "nextFrame", fromNow=True)
    # Only a key that is named by its place gives a capital with Shift.
    await tab.page.keyboard.press(re.sub(r"(?<=\+)[a-z]$", lambda letter: f"Key{letter[0].upper()}", chord))


async def erase(tab: Tab, count: int) -> None:
    for _ in range(count):
        await tab.page.keyboard.press("Backspace")


async def type_text(tab: Tab, action: TypeText) -> None:
    frame, field = await _prepare(tab, action)
    keyboard, text = tab.page.keyboard, action.text.replace("\r\n", "\n")
    if field.get("done"):
        return
    if action.clear and field.get("filled") and not text:
        await keyboard.press("Delete")
    if text and not field["everyKey"]:
        await keyboard.insert_text(text)
    elif text:
        outcome = await _type_keys(tab, frame, text.rstrip("\n"))
        if action.must_arrive and outcome.get("dropped"):
            # What it holds is not quoted: a part of a secret would not be recognised and masked.
            limit = f"it holds at most {outcome['limit']} characters" if outcome["limit"] else "it ignored some keys"
            hint = "if the field is meant to refuse this text, give the command `optional: true`"
            raise ActionRefused("the field did not take all of the text", found=limit, hint=hint)
        for _ in range(len(text) - len(text.rstrip("\n"))):
            await press(tab, Key.ENTER)


async def _type_keys(tab: Tab, frame: Frame, text: str) -> Answer:
    """A word at a time while the field only collects them, and else with a pause for the page after each key."""
    typed, paced = 0, True
    while typed < len(text):
        word = None if paced else _WORD.match(text, typed)
        end = word.end() if word else typed + 1
        await _send_keys(tab, text[typed:end])
        typed = end
        if typed < len(text):
            answer = await _after_keys(frame, text[:typed], is_last=False)
            if answer.get("leftFields") or "gone" in answer:
                raise ActionRefused("the focus left the field before all of the text was typed")
            paced = bool(answer.get("paced"))
    return await _after_keys(frame, text, is_last=True)


async def _after_keys(frame: Frame, text: str, *, is_last: bool) -> Answer:
    try:
        return await ask(frame, "afterKeys", text=text, isLast=is_last)
    except DocumentGone:
        return {"gone": True}


async def _send_keys(tab: Tab, text: str) -> None:
    for is_foreign, run in groupby(text, lambda character: character.isalnum() and not character.isascii()):
        if is_foreign and chromium.drives(tab.page.context.browser):
            await chromium.press_characters(tab.page, "".join(run))
        else:
            await tab.page.keyboard.type("".join(run))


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


async def _prepare(tab: Tab, action: TypeText) -> tuple[Frame, Answer]:
    if addressed := pointer.address(tab, action.target):
        answer = await ask(addressed[0], "prepareTyping", target=addressed[1], text=action.text, clear=action.clear)
        if not answer.get("needsClick"):
            return addressed[0], answer
    if action.target is None:
        return await _prepare_focused(tab, action)
    await pointer.tap(tab, Tap(action.target))
    try:
        return await _prepare_focused(tab, action)
    except ActionRefused as refusal:
        raise RefusedAfterTap(refusal.message, hint=refusal.hint) from None
    except DocumentGone:
        raise RefusedAfterTap("it is no field") from None


async def _prepare_focused(tab: Tab, action: TypeText) -> tuple[Frame, Answer]:
    frame = tab.page.main_frame
    at_end = action.target is not None
    while "frame" in (answer := await ask(frame, "prepareTyping", text=action.text, clear=action.clear, atEnd=at_end)):
        child = await tab.reader.child_frame(frame, answer["frame"])
        if child is None:
            raise ActionRefused("no field has the focus")
        frame = child
    return frame, answer
