"""Taking screenshots, and comparing the screen with one."""

import posixpath
import re
from pathlib import Path
from typing import TYPE_CHECKING

from arbigent.core.results import Attachment
from arbigent.maestro.builtin.errors import CommandFailed
from arbigent.maestro.builtin.session import Handler, Session
from arbigent.screen.screenshots import decode, encode, extension, scaled
from arbigent.screen.text import quote
from arbigent_dsl.maestro.model import Command

if TYPE_CHECKING:
    from PIL.Image import Image

_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tiff", ".wbmp", ".heic", ".heif")
_THRESHOLD_PERCENT = 95
_TOLERATED_SQUARE = 0.1**2 * 3 * 255**2
"""Two pixels match when their colours are within a tenth of the distance from black to white."""
_LONGEST_NAME = 100


def _take(session: Session, command: Command) -> None:
    path = posixpath.normpath(command.options["path"] + ".png")
    session.pictures[path] = _picture(session, command)
    _attach(session, "screenshot", path, session.pictures[path])


def _assert(session: Session, command: Command) -> str:
    threshold = session.number(command, "thresholdPercentage", _THRESHOLD_PERCENT)
    written = command.options["path"]
    path = posixpath.normpath(written if written.lower().endswith(_SUFFIXES) else f"{written}.png")
    baseline, taken = _baseline(session, path), _picture(session, command)
    try:
        expected = decode(baseline)
    except (OSError, ValueError) as error:
        raise CommandFailed(f"{quote(path)} is not a picture that can be read", hint="save it as a PNG") from error
    actual = decode(taken)
    if expected.size != actual.size:
        sizes = [f"{image.width}x{image.height}" for image in (expected, actual)]
        failure = CommandFailed(f"the screen has another size than {quote(path)}", expected=sizes[0], found=sizes[1])
    else:
        differences = _differences(expected, actual)
        percent = 100 * differences.histogram()[0] / (actual.width * actual.height)
        likeness = f"{percent:.2f} % of the pixels match"
        if percent >= threshold:
            return likeness
        failure = CommandFailed(f"the screen differs from {quote(path)}", expected=f"{threshold:g} %", found=likeness)
        actual.paste((255, 0, 64), mask=differences)
        _attach(session, "snapshot-diff", path, encode(actual), "-diff")
    _attach(session, "snapshot-expected", path, encode(expected), "-expected")
    _attach(session, "snapshot-actual", path, taken, "-actual")
    raise failure


def _picture(session: Session, command: Command) -> bytes:
    if command.selector is None:
        return session.context.screenshot()
    element, viewport = session.find(command.selector, optional=command.optional), session.finder.current().viewport
    image = decode(session.context.screenshot())
    box = scaled(element.bounds.intersection(viewport), viewport, image.width)
    if not box.area:
        raise CommandFailed("the element to crop on has no area on the screen")
    return encode(image.crop((box.left, box.top, box.right, box.bottom)))


def _baseline(session: Session, path: str) -> bytes:
    """Beside the flow, among those that it took, or in the working folder."""
    beside = session.context.project_folder / posixpath.dirname(session.flow.path) / path
    for source in (beside, session.pictures.get(path), Path(path)):
        try:
            if source is not None:
                return source if isinstance(source, bytes) else source.read_bytes()
        except (OSError, ValueError):
            continue
    hint = "make one with takeScreenshot, and copy it from the results to the flow's folder"
    raise CommandFailed(f"there is no picture {quote(path)} beside {session.flow.path} to compare with", hint=hint)


def _differences(expected: "Image", actual: "Image") -> "Image":
    """White where the pixels do not match."""
    from PIL import ImageChops, ImageMath

    red, green, blue = ImageChops.difference(expected, actual).split()
    differing: Image = ImageMath.lambda_eval(
        lambda bands: (sum(bands[name] * bands[name] for name in "rgb") > int(_TOLERATED_SQUARE)) * 255,
        r=red,
        g=green,
        b=blue,
    )
    return differing.convert("L")


def _attach(session: Session, kind: str, path: str, data: bytes, suffix: str = "") -> None:
    stem = re.sub(r"[^\w-]+", "-", session.context.secrets.redact(posixpath.splitext(path)[0])).strip("-")
    name = f"{stem[-_LONGEST_NAME:] or 'screenshot'}{suffix}.{extension(data)}"
    session.attachments.append(Attachment(kind, session.context.keep(name, data)))


HANDLERS: dict[str, Handler] = {"takeScreenshot": _take, "assertScreenshot": _assert}
