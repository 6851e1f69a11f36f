"""Looks for a secret in all that a run on the stage has left behind."""

from PIL import Image

from arbigent.screen.screenshots import MASK_COLOUR
from tests.support.toy_app import LINE


def holding(text, stage, run, model=None):
    """The files, other than the project's own, and the events and prompts that have it."""
    files = (file for file in stage.folder.rglob("*") if file.is_file() and file != stage.file)
    found = [file.name for file in files if text.encode() in file.read_bytes()]
    found += [type(event).__name__ for event in run.events[1:] if text in repr(event)]
    return found + ["a prompt" for prompt in (model.texts if model else ()) if text in prompt]


def is_masked(picture, line):
    """Whether that line of a toy app's screen, counted from 0, is painted over."""
    with Image.open(picture) as image:
        pixel = image.convert("RGB").getpixel((image.width - 8, line * LINE + LINE // 2))
    return all(abs(one - other) < 24 for one, other in zip(pixel, MASK_COLOUR, strict=True))
