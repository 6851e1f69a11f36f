"""Finds secrets that their values alone do not give away: reformatted by a field, or not captured yet."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from arbigent.core.actions import TypeText
from arbigent.core.secrets import Secrets
from arbigent.core.variables import Variables
from arbigent.screen.model import Element, Screen

_TELLING_RUN = 6
"""So many letters and digits of a secret in a row are no coincidence."""
_SHORTEST_FORM = 4
"""Anything shorter is hidden only in its field, or every "42" would be."""
_LONGEST_COMPARED = 2000

_Fields = Mapping[object, Element]


@dataclass(slots=True)
class _Typing:
    """A secret on its way into a field. `contents` are those of all fields before it."""

    name: str
    contents: Mapping[object, str | None]
    aimed: bool
    seen: bool = False


@dataclass(slots=True)
class _Holder:
    """A field that a secret was typed into, and what it last showed."""

    name: str
    handle: object
    value: str = ""
    present: bool = True


class Masking:
    """Follows the screens of one device in their order, and tells `variables` what else to hide.

    Screens keep their true text, so checks are not affected.
    """

    def __init__(self, variables: Variables) -> None:
        self.on_screen: Callable[[Screen], None] | None = None
        """Set while a secret is still to be captured, as is `on_screenshot`."""
        self.on_screenshot: Callable[[Screen], None] | None = None
        self._variables = variables
        self._typings: list[_Typing] = []
        self._holders: dict[object, _Holder] = {}
        self._last: tuple[object, object] = (None, None)

    @property
    def needs_every_screen(self) -> bool:
        return bool(self.on_screen or self._typings) or any(one.present for one in self._holders.values())

    def before_action(self) -> None:
        self._typings = [typing for typing in self._typings if not typing.seen]

    def before_typing(self, action: TypeText, screen: Callable[[], Screen]) -> None:
        name = self._variables.secrets.name_in(action.text)
        if not (name or self._holders):
            return
        fields = _fields(screen())
        aimed = [key for key, field in fields.items() if _is_aimed_at(field, action)]
        if not name:
            for key in aimed or fields:
                if key in self._holders and ((action.clear and aimed) or not self._holders[key].value):
                    del self._holders[key]
        elif not (aimed and all(fields[key].facts.password for key in aimed)):
            self._holders |= {key: _Holder(name, fields[key].node.handle) for key in aimed}
            contents = {key: field.facts.value for key, field in fields.items()}
            self._typings.append(_Typing(name, contents, aimed=bool(aimed)))
        self._last = (None, None)

    def learn(self, screen: Screen) -> Secrets:
        """All that is to be hidden on the newest screen."""
        variables = self._variables
        if self._last[0] is screen.tree and self._last[1] is variables.secrets:
            return variables.secrets
        if self.on_screen:
            self.on_screen(screen)
        fields = {key: field for key, field in _fields(screen).items() if not field.facts.password}
        for typing in self._typings:
            self._find_holders(typing, fields)
        names = self._names_by_content(fields) | self._follow_holders(fields)
        exact = variables.secrets.values.values()
        masked = {
            fields[key]: name
            for key, name in names.items()
            if not any(value in (fields[key].facts.value or "") for value in exact)
        }
        variables.hide_fields({field.bounds: name for field, name in masked.items()})
        for field, name in masked.items():
            # An editor's content is also text of its own.
            variables.hide_parts(name, (one.line for one in screen.within(field)))
        self._last = (screen.tree, variables.secrets)
        return variables.secrets

    def _find_holders(self, typing: _Typing, fields: _Fields) -> None:
        """A code may spread over several boxes, and a phone does not always tell which field has the focus."""
        typing.seen, secret = True, _bare(self._variables.secrets.values.get(typing.name, ""))
        for key, field in fields.items():
            value = field.facts.value or ""
            changed = typing.contents.get(key, value) != value and _bare(value)
            if changed and (not typing.aimed or _bare(value) in secret):
                self._holders.setdefault(key, _Holder(typing.name, field.node.handle))

    def _follow_holders(self, fields: _Fields) -> dict[object, str]:
        """A field is free again once it has been emptied, or has come back with something else in it."""
        by_handle = {field.node.handle: key for key, field in fields.items() if field.node.handle is not None}
        names: dict[object, str] = {}
        holders: dict[object, _Holder] = {}
        for old_key, holder in self._holders.items():
            key = by_handle.get(holder.handle, old_key)
            if key not in fields:
                holder.present = False
                holders.setdefault(key, holder)
                continue
            value = fields[key].facts.value or ""
            value = value if _bare(value) else ""
            if value != holder.value and not (value and holder.present):
                continue
            if value != holder.value:
                secret = self._variables.secrets.values.get(holder.name, "")
                self._variables.hide_forms(holder.name, _forms(value, secret))
            holder.value, holder.present, holders[key] = value, True, holder
            if value:
                names[key] = holder.name
        self._holders = holders
        return names

    def _names_by_content(self, fields: _Fields) -> dict[object, str]:
        """Fields that got a secret unseen: from the Maestro CLI, or from the app after a reload."""
        filled = {key: _bare(field.facts.value) for key, field in fields.items() if field.facts.value}
        secrets = {name: _bare(value) for name, value in self._variables.secrets.values.items()} if filled else {}
        return {
            key: name
            for name, secret in secrets.items()
            if len(secret) >= _TELLING_RUN
            for key, content in filled.items()
            if secret in content
        }


def _fields(screen: Screen) -> dict[object, Element]:
    """By a key that is the same on the next screen, also on a phone, whose nodes have no identity."""
    numbers: Counter[object] = Counter()
    found: dict[object, Element] = {}
    for element in screen.elements:
        facts = element.facts
        if facts.value is not None and (facts.editable or element.role == "textbox"):
            kind = (screen.tree.url, element.node.tag, facts.ids[:1] or (facts.label, facts.placeholder))
            found[kind, numbers[kind]] = element
            numbers[kind] += 1
    return found


def _is_aimed_at(field: Element, action: TypeText) -> bool:
    target = action.target
    if target is None:
        return field.facts.focused
    if target.node and target.node.handle is not None and target.node.handle == field.node.handle:
        return True
    return field.bounds.holds(target.point) and not field.facts.covered


def _bare(text: str) -> str:
    """Its letters and digits, in one case and one for one."""
    return "".join(character.casefold()[0] for character in text if character.isalnum())


def _forms(shown: str, secret: str) -> Sequence[str]:
    """The part of a field's content that spells the secret, which the app may repeat elsewhere."""
    places = [at for at, character in enumerate(shown) if character.isalnum()]
    content, wanted = _bare(shown), _bare(secret)
    start, size = content.find(wanted), len(wanted)
    if start < 0:
        compared = SequenceMatcher(None, content[:_LONGEST_COMPARED], wanted[:_LONGEST_COMPARED], autojunk=False)
        start, _, size = compared.find_longest_match()
    if secret in shown or size < max(_SHORTEST_FORM, min(_TELLING_RUN, len(wanted))):
        return ()
    form = shown[places[start] : places[start + size - 1] + 1]
    return form, "".join(filter(str.isalnum, form))
