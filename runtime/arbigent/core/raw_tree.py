"""What a driver reads: the platform's own tree, unpruned. `Screen` and Maestro's view are projections of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from arbigent.core.geometry import Rect
from arbigent_dsl.language.tree import Platform


# Not frozen, only because a page has thousands of these and frozen instances are slow to build.
@dataclass(slots=True)
class RawNode:
    """One node. `bounds` are relative to the viewport and are not clipped to it.

    Android: `tag` is the class, and `attributes` are uiautomator's (`text`, `resource-id`, `content-desc`, `hint`,
    `clickable`, ...).

    iOS: `tag` is the type without `XCUIElementType`; `attributes` are `identifier`, `label`, `title`, `value`,
    `placeholder`, `enabled`, `visible`, `selected` and `focused`.

    Web: `tag` is the lower-case tag name, and the root is `body`. A text node is a child tagged `#text` with the
    attribute `text`. A frame's `body` is the only child of its `iframe`. Subtrees that render nothing are left out,
    but for the `option`s of a `select`. HTML attributes keep their names. Computed ones start with a colon: `:value`
    is a field's content, `:shadow` marks a node that belongs to a shadow tree, `:selected` a chosen option and
    `:focused` the focus; the rest are listed in the web dialect.

    Flags are the texts "true" and "false", and may be absent when false.
    """

    tag: str
    attributes: Mapping[str, str]
    bounds: Rect
    children: Sequence["RawNode"] = ()
    handle: object = field(default=None, compare=False)
    """The driver's own way back to the live node, equal across reads for as long as the node lives."""

    def walk(self) -> Iterator["RawNode"]:
        """This node and all below it, parents first."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


@dataclass(frozen=True, slots=True)
class RawTree:
    platform: Platform
    root: RawNode
    viewport: Rect
    url: str = ""
    title: str = ""
    busy: bool = False
    """A navigation, a recent request or a short animation is under way, so the screen is not settled."""
    reacting: bool = False
    """The app has put off a part of its answer to the last action."""
    unheard_tap: Literal["", "no handler", "handler came"] = ""
    """No script heard the last tap, as far as the driver can tell, and whether its target has got a handler since."""
    tabs: tuple[str, ...] = ()
    """Where a browser has several: the title or address of each, oldest first."""
    tab_in_use: int = 0
