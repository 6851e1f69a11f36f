"""Scenarios that only send requests and run programs, and so open no device."""

from collections.abc import Iterable

from arbigent.core.actions import Action
from arbigent.core.driver import Driver
from arbigent.core.errors import ActionRefused
from arbigent.core.geometry import Rect
from arbigent.core.raw_tree import RawNode, RawTree
from arbigent_dsl.language.tree import Downloaded, Platform, Property, Reading, Sent, Visible, walk
from arbigent_dsl.plan.nodes import HttpNode, Node, RunNode


def looks_at_the_app(check: object) -> bool:
    parts = (part for part in walk(check) if part != Property("platform"))
    return any(isinstance(part, Visible | Sent | Downloaded | Reading) for part in parts)


def needs_a_device(nodes: Iterable[Node]) -> bool:
    return any(not isinstance(node, HttpNode | RunNode) or looks_at_the_app(node.guards) for node in nodes)


class NoDevice(Driver):
    """Its screen is empty, which is enough for a `when` about the platform or a variable."""

    name = "no device"

    def __init__(self, platform: Platform) -> None:
        self.platform = platform

    def read(self) -> RawTree:
        viewport = Rect(0, 0, 1, 1)
        return RawTree(self.platform, RawNode("body", {}, viewport), viewport)

    def screenshot(self, *, lossless: bool = True) -> bytes:
        raise ActionRefused("there is no device to take a screenshot of")

    def perform(self, action: Action) -> None:
        raise ActionRefused("there is no device to act on")
