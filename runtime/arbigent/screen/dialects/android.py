"""What a uiautomator node says about itself: Views, Compose, Flutter and WebView content.

Besides uiautomator's attributes, the parser sets `:keyboard` on the keyboard's window and `:covered` on what lies
under it. A toast is a node of the class `android.widget.Toast`, and a field's error is one tagged `#error`, after
the field.
"""

from arbigent.core.raw_tree import RawNode
from arbigent.screen.dialects.facts import Facts

# By the end of the class name, so that subclasses match. The first match wins.
_ROLES = {
    "EditText": "textbox",
    "AutoCompleteTextView": "textbox",
    "SearchAutoComplete": "textbox",
    "CheckBox": "checkbox",
    "RadioButton": "radio",
    "Switch": "switch",
    "SwitchCompat": "switch",
    "ToggleButton": "switch",
    "Button": "button",
    "Spinner": "combobox",
    "SeekBar": "slider",
    "RatingBar": "slider",
    "ProgressBar": "progressbar",
    "ImageView": "image",
    ".Image": "image",
    "$Tab": "tab",
    "TabWidget": "tablist",
    "Toolbar": "toolbar",
    "RecyclerView": "list",
    "ListView": "list",
    "GridView": "list",
    "Dialog": "dialog",
    "Toast": "status",
    "#error": "alert",
}
_CONTROLS = frozenset({"button", "checkbox", "radio", "switch", "combobox", "slider", "textbox", "tab"})
# The ids that Android's and Material's own layouts give these.
_ROLES_BY_ID = {
    "parentPanel": "dialog",
    "grant_dialog": "dialog",
    "design_bottom_sheet": "dialog",
    "snackbar_text": "status",
    "textinput_error": "alert",
}
# The clock and the battery change by themselves, and a screen that holds them would never be the same twice.
_SYSTEM_BARS = frozenset(
    f"com.android.systemui:id/{name}"
    for name in ("status_bar", "status_bar_container", "navigation_bar_frame", "navigation_bar_view")
)


def describe(node: RawNode, parent: RawNode | None) -> Facts | None:
    get = node.attributes.get
    resource_id = get("resource-id", "")
    if resource_id in _SYSTEM_BARS or get(":keyboard") == "true":
        return None
    short_id = resource_id.rpartition(":id/")[2]
    text, label, hint = _words(get("text", "")), _words(get("content-desc", "")), get("hint", "")
    checkable = get("checkable") == "true"
    # The rows of a ListView or GridView leave their clicks to the list.
    in_adapter = parent is not None and parent.tag.endswith(("ListView", "GridView")) and _pressable(parent)
    pressable = _pressable(node) or in_adapter
    role = _ROLES_BY_ID.get(short_id) or _role(node, parent, pressable, named=bool(text or label))
    editable = role == "textbox"
    return Facts(
        role=role,
        label=label,
        text="" if editable else text,
        # An empty field gives its hint as its text.
        value=("" if text == hint else text) if editable else None,
        placeholder=hint if editable else "",
        ids=tuple(dict.fromkeys(filter(None, (short_id, resource_id)))),
        kind=f"{node.tag}#{short_id}",
        hidden=get("visible-to-user") == "false" or get("displayed") == "false",
        actionable=role != "list" and (pressable or checkable or role in _CONTROLS),
        editable=editable,
        password=get("password") == "true",
        scrollable=get("scrollable") == "true",
        enabled=get("enabled") != "false",
        focused=get("focused") == "true",
        selected=get("selected") == "true",
        checked=get("checked") == "true" if checkable else None,
        covered=get(":covered") == "true",
    )


def _pressable(node: RawNode) -> bool:
    return "true" in (node.attributes.get("clickable"), node.attributes.get("long-clickable"))


def _words(text: str) -> str:
    """A WebView names a picture that has no description after its address."""
    return "" if text.startswith("data:image/") or ";base64," in text[:40] else text


def _class_role(tag: str) -> str:
    return next((role for ending, role in _ROLES.items() if tag.endswith(ending)), "")


def _role(node: RawNode, parent: RawNode | None, pressable: bool, *, named: bool) -> str:
    role = _class_role(node.tag)
    checkable = node.attributes.get("checkable") == "true"
    if role in _CONTROLS:
        # Compose tells a control's role in an empty child of it, which is not a control of its own.
        is_marker = not (pressable or checkable or named or node.children or node.attributes.get("resource-id"))
        return "" if is_marker and parent is not None and _pressable(parent) else role
    if checkable:
        told = (_class_role(child.tag) for child in node.children)
        return next((role for role in told if role in ("radio", "switch")), "checkbox")
    if role in ("", "image") and parent is not None and _class_role(parent.tag) == "list":
        return "listitem" if pressable or node.children else role
    return "button" if pressable and role in ("", "image") else role
