"""What a scroll box or a sticky bar hides on a web page. Maestro takes that for visible, and taps what lies there."""

from dataclasses import replace

from arbigent.core.raw_tree import RawNode, RawTree


def is_clipped(node: RawNode) -> bool:
    return ":clipped" in node.attributes or ":scrolled-away" in node.attributes


def for_flows(tree: RawTree, *, keep_clipped: bool = False) -> RawTree:
    """Without what is clipped, and without the text that CSS draws, which Maestro cannot read."""
    if tree.platform != "web":
        return tree
    changed: dict[int, RawNode | None] = {}
    for node in reversed(list(tree.root.walk())):
        children = node.children
        if any(id(child) in changed for child in children):
            children = list(filter(None, (changed.get(id(child), child) for child in children)))
        # A positioned child may show though its parent does not.
        is_bare = node.tag not in ("#text", "option") and all(child.tag in ("#text", "option") for child in children)
        if node.tag == "#drawn" or (is_bare and is_clipped(node) and not keep_clipped):
            changed[id(node)] = None
        elif children is not node.children:
            changed[id(node)] = replace(node, children=children)
    return replace(tree, root=changed.get(id(tree.root)) or tree.root)
