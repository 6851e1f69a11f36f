"""What an XCUITest or accessibility element says about itself, on iOS and tvOS.

Besides the attributes that `RawNode` lists, the parser sets `accessible`, `:covered` on what lies under the keyboard
and `:obscured` on what lies behind an alert.
"""

from arbigent.core.raw_tree import RawNode
from arbigent.screen.dialects.facts import Facts

_ROLES = {
    "Alert": "dialog",
    "Sheet": "dialog",
    "Dialog": "dialog",
    "Popover": "dialog",
    "Button": "button",
    "Icon": "button",
    "Link": "link",
    "TextField": "textbox",
    "SecureTextField": "textbox",
    "SearchField": "textbox",
    "TextView": "textbox",
    "TextArea": "textbox",
    "Switch": "switch",
    "Toggle": "switch",
    "CheckBox": "checkbox",
    "RadioButton": "radio",
    "Slider": "slider",
    "PickerWheel": "combobox",
    "PopUpButton": "combobox",
    "Table": "list",
    "CollectionView": "list",
    "Cell": "listitem",
    "Menu": "menu",
    "MenuItem": "menuitem",
    "Tab": "tab",
    "TabBar": "tablist",
    "NavigationBar": "navigation",
    "Toolbar": "toolbar",
    "Heading": "heading",
    "Image": "image",
    "ActivityIndicator": "progressbar",
    "ProgressIndicator": "progressbar",
}
_CHECKABLE = frozenset({"switch", "checkbox", "radio"})
_CONTROLS = _CHECKABLE | {"button", "link", "textbox", "slider", "combobox", "listitem", "menuitem", "tab"}
_SCROLLERS = frozenset({"ScrollView", "Table", "CollectionView", "WebView"})
_PLAIN = frozenset({"Other", "GenericElement", "Element", "Group"})
# The status bar changes by itself, and text is typed without the keys.
_LEFT_OUT = frozenset({"StatusBar", "Keyboard"})


def describe(node: RawNode, parent: RawNode | None) -> Facts | None:
    if node.tag in _LEFT_OUT:
        return None
    get = node.attributes.get
    identifier, value, placeholder = get("identifier", ""), get("value", ""), get("placeholder", "")
    label = "" if node.tag in ("Application", "Window") else get("label") or get("title", "")
    role = _ROLES.get(node.tag, "")
    facts = Facts(
        role=role,
        label=label,
        ids=(identifier,) if identifier and node.tag != "Application" else (),
        kind=node.tag,
        hidden=get("visible") == "false",
        actionable=role in _CONTROLS,
        scrollable=node.tag in _SCROLLERS,
        enabled=get("enabled") != "false",
        focused=get("focused") == "true",
        selected=get("selected") == "true",
        covered="true" in (get(":covered"), get(":obscured")),
        obscured=get(":obscured") == "true",
    )
    if node.tag in ("StaticText", "Heading"):
        facts.label, facts.text = "", label or value
        facts.value = value if label and value not in ("", label) and not value.isdecimal() else None
    elif role == "textbox":
        facts.editable, facts.password = True, node.tag == "SecureTextField"
        # An empty field gives its placeholder as its value.
        facts.value, facts.placeholder = "" if value == placeholder else value, placeholder
    elif role in _CHECKABLE:
        facts.checked = value == "1"
    elif node.tag in _PLAIN:
        _describe_plain(node, facts)
    elif value and not facts.selected:
        facts.value = value
    return facts


def _describe_plain(node: RawNode, facts: Facts) -> None:
    """React Native and custom controls are plain views, and nothing says whether one takes taps."""
    if "scroll bar" in facts.label and not node.children:
        facts.label = ""
    elif node.attributes.get("accessible", "false" if node.children else "true") == "true":
        facts.actionable = bool(facts.label or facts.ids)
        facts.value = node.attributes.get("value") or None
    elif any((label := child.attributes.get("label")) and label in facts.label for child in node.children):
        # A container's label only repeats its children's.
        facts.label = ""
