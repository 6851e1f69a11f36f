"""What a model is shown of one screen: a list, and a picture at a size of our choosing with the list's numbers."""

from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING

from arbigent.agent.listing import Listing, list_screen
from arbigent.core.geometry import Point, Rect
from arbigent.models.contract import Picture
from arbigent.screen.model import Element, Screen
from arbigent.screen.screenshots import picture, scaled, steady_screenshots
from arbigent.screen.text import quote
from arbigent.screen.waiter import Waiter
from arbigent_dsl.project.settings import AiOptions

if TYPE_CHECKING:
    from PIL.Image import Image

# Below the sizes at which providers shrink a picture themselves, which would shift every coordinate.
_LONGEST_SIDE = 1280
_SHORTEST_SIDE = 768
_MARK = (214, 0, 110)
_MOST_TABS = 20
_MOST_HIDDEN = 0.1
_FORMATS: dict[str | None, tuple[str, dict[str, int]]] = {
    None: ("jpeg", {"quality": 80}),
    "png": ("png", {"compress_level": 3}),
    "webp": ("webp", {"lossless": True, "method": 1}),
    "lossy_webp": ("webp", {"quality": 80, "method": 1}),
}


@dataclass(frozen=True, slots=True)
class View:
    screen: Screen
    listing: Listing
    image: "Image"
    """At the device's own size, with secrets masked and no marks."""
    size: tuple[int, int]
    """Of the picture that the model gets."""

    def picture(self, options: AiOptions, *, marked: bool) -> Picture:
        from PIL.Image import Resampling

        image = self.image.resize(self.size, Resampling.BILINEAR)
        if marked:
            self._mark(image)
        name, settings = _FORMATS[options.image_format]
        buffer = BytesIO()
        image.save(buffer, name, **settings)
        return Picture(buffer.getvalue(), f"image/{name}")

    @property
    def text(self) -> str:
        screen, tree = self.screen, self.screen.tree
        about = [
            f"{key}: {quote(screen.show(text, 200))}"
            for key, text in (("url", tree.url), ("title", tree.title))
            if text
        ]
        about += (
            f"tab {number}{' (this one)' * (number == tree.tab_in_use)}: {quote(screen.show(title, 60))}"
            for number, title in enumerate(tree.tabs[:_MOST_TABS], 1)
        )
        return "\n".join(["<screen>", *(line.replace("</", "<\\/") for line in about), self.listing.text, "</screen>"])

    def box(self, element: Element) -> Rect:
        return scaled(element.bounds, self.screen.tree.viewport, self.size[0])

    def point(self, x: float, y: float) -> Point:
        """From the picture's pixels to the tree's units."""
        viewport = self.screen.tree.viewport
        scale = viewport.width / self.size[0]
        return Point(viewport.left + round(x * scale), viewport.top + round(y * scale))

    def _mark(self, image: "Image") -> None:
        from PIL.ImageDraw import Draw

        draw = Draw(image)
        boxes = {
            number: self.box(element)
            for number, element in enumerate(self.listing.elements, 1)
            if element.facts.actionable and element.in_view and not element.facts.covered
        }
        taken = list(boxes.values())
        for number, box in boxes.items():
            draw.rectangle((box.left, box.top, box.left + max(0, box.width), box.top + max(0, box.height)), None, _MARK)
            tag = _tag(number)
            if place := _free_place(box, tag.size, taken):
                image.paste(tag, place[:2])
                taken.append(place)


def _free_place(box: Rect, size: tuple[int, int], taken: list[Rect]) -> Rect | None:
    """Where a tag hides no other tag and little of any control. In a calendar, tags would pass for the days."""
    width, height = size
    for left, top in (
        (box.left - width + 2, box.top - height + 4),
        (box.left - width, box.top),
        (box.right, box.top),
        (box.left, box.bottom),
    ):
        place = Rect(max(0, left), max(0, top), width, height)
        if all(place.intersection(other).area <= _MOST_HIDDEN * other.area for other in taken):
            return place
    return None


def look(waiter: Waiter, options: AiOptions, *, sought: str = "", exact: bool = False) -> View:
    """`exact` keeps every pixel and lets colours stop changing, for a picture that may be approved."""
    if exact:
        *_, image = steady_screenshots(waiter)
    else:
        image = picture(waiter.driver, waiter.settled(), lossless=options.image_format in ("png", "webp"))
    screen = waiter.settled()
    shrink = min(1, _LONGEST_SIDE / max(image.size), _SHORTEST_SIDE / min(image.size))
    size = (max(1, round(image.width * shrink)), max(1, round(image.height * shrink)))
    return View(screen, list_screen(screen, picture_width=size[0], sought=sought), image, size)


@cache
def _tag(number: int) -> "Image":
    from PIL import Image, ImageDraw, ImageFont

    tag = Image.new("RGB", (4 + 7 * len(str(number)), 13), _MARK)
    ImageDraw.Draw(tag).text((2, -1), str(number), "white", ImageFont.load_default(12))
    return tag
