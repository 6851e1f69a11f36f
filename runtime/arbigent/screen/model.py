"""The screen as a person sees it, the same on every platform."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from arbigent.core.actions import Target
from arbigent.core.geometry import Rect
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent.core.secrets import Secrets
from arbigent.screen.dialects.facts import Facts
from arbigent.screen.text import clip, fold

LONGEST_LABEL = 2000
"""A container with more text than this is found by its parts, which keeps matching linear."""


# Not frozen, for the same reason as `RawNode`. Only the projection writes to one.
@dataclass(slots=True, eq=False, repr=False)
class Element:
    node: RawNode
    facts: Facts
    parent: "Element | None"
    index: int
    """Its place in document order. Its descendants are those from here up to `end`."""
    depth: int = 0
    end: int = 0
    children: list["Element"] = field(default_factory=list)
    role: str = ""
    name: str = ""
    """What a person would call it."""
    line: str = ""
    """The run of text that it shows itself, with inline parts such as links. Empty for such a part."""
    text: str = ""
    """All the text within it; empty past `LONGEST_LABEL`, where `Screen.text_of` still has it."""
    span: tuple[int, int] = (0, 0)
    in_view: bool = True

    def __repr__(self) -> str:
        return f"<{self.role} {clip(self.name, 40)!r} at {self.index}>"

    @property
    def labels(self) -> tuple[str, ...]:
        """The texts that it answers to. A field's content is not one: typing "Milk" does not make Milk visible."""
        facts = self.facts
        return tuple(dict.fromkeys(filter(None, (self.name, self.text, self.line, facts.label, facts.placeholder))))

    @property
    def shows_text(self) -> bool:
        return bool(self.line or (self.facts.label and not self.children))

    @property
    def bounds(self) -> Rect:
        return self.node.bounds

    @property
    def states(self) -> tuple[str, ...]:
        facts = self.facts
        holding = (
            ("checked", facts.checked),
            ("unchecked", facts.checked is False),
            ("enabled", facts.enabled),
            ("disabled", not facts.enabled),
            ("selected", facts.selected),
            ("focused", facts.focused),
            ("expanded", facts.expanded),
            ("collapsed", facts.expanded is False),
        )
        return tuple(state for state, holds in holding if holds)

    def holds(self, other: "Element") -> bool:
        """Whether `other` is this element or lies within it."""
        return self.index <= other.index < self.end

    def ancestors(self) -> Iterator["Element"]:
        """From its parent up."""
        ancestor = self.parent
        while ancestor is not None:
            yield ancestor
            ancestor = ancestor.parent


@dataclass(frozen=True, eq=False)
class Screen:
    tree: RawTree
    elements: Sequence[Element]
    """In document order."""
    content: str
    """All of its text. Elements' spans point into this."""
    hints: tuple[str, ...]
    """What the app tells the model with `[[aihint:...]]`."""
    secrets: Secrets
    on_screenshot: "Callable[[Screen], None] | None" = None
    """Told of each one taken, so that a secret which is not known yet can be painted over later."""

    @cached_property
    def empty(self) -> bool:
        return not any(element.shows_text or element.facts.actionable for element in self.elements)

    @cached_property
    def text_elements(self) -> list[Element]:
        return [element for element in self.elements if element.shows_text]

    @cached_property
    def by_label(self) -> dict[str, list[Element]]:
        found: dict[str, list[Element]] = {}
        for element in self.elements:
            for label in {fold(label) for label in element.labels}:
                found.setdefault(label, []).append(element)
        return found

    @cached_property
    def gist(self) -> tuple[object, ...]:
        """Equal for two screens that say the same, wherever things lie and whatever has the focus."""
        said = (
            (element.role, element.name, element.facts.value, [state for state in element.states if state != "focused"])
            for element in self._telling
        )
        return (self.tree.url, *said)

    @cached_property
    def layout(self) -> tuple[object, ...]:
        """Equal for two screens on which the same things lie in the same places."""
        placed = ((element.bounds, element.facts.focused, element.facts.covered) for element in self._telling)
        return (self.gist, *placed, *filter(None, (element.facts.scrolled_by for element in self.elements)))

    @cached_property
    def _telling(self) -> list[Element]:
        return [element for element in self.elements if element.shows_text or element.facts.actionable]

    @property
    def focused(self) -> Element | None:
        return next((element for element in reversed(self.elements) if element.facts.focused), None)

    def refilled_since(self, earlier: "Screen") -> list[Element]:
        """The fields that were there already and hold something else now. Passwords and secrets are left out."""
        held = {
            element.node.handle: element.facts.value for element in earlier.elements if element.facts.value is not None
        }
        held.pop(None, None)
        return [
            element
            for element in self.elements
            if element.facts.value
            and not (element.facts.password or self.secret_in(element))
            and held.get(element.node.handle) not in (None, element.facts.value)
        ]

    def within(self, element: Element) -> Sequence[Element]:
        """An element and all that it holds."""
        return self.elements[element.index : element.end]

    def text_of(self, element: Element) -> str:
        """A field's content; else all the text within; else the label."""
        if element.facts.value is not None:
            return " ".join(element.facts.value.split())
        return self.content[slice(*element.span)].strip() or element.name

    def show(self, text: str, longest: int = 100) -> str:
        """Text for a person or a model. Secrets go first, as a cut one could no longer be recognised."""
        name = self.secrets.parts.get(text)
        return "{{" + name + "}}" if name else clip(self.secrets.redact(text), longest)

    def secret_in(self, element: Element) -> str:
        """The name of the secret that a field holds in another shape than it was typed in, if it does."""
        return self.secrets.fields.get(element.bounds, "") if element.facts.value else ""

    def show_content(self, element: Element, text: str, longest: int) -> str:
        """As `show`, for a text that was read from that element."""
        return "{{" + name + "}}" if (name := self.secret_in(element)) else self.show(text, longest)

    def target(self, element: Element) -> Target:
        in_view = element.bounds.intersection(self.tree.viewport)
        return Target((in_view if in_view.area else element.bounds).centre, element.node)
