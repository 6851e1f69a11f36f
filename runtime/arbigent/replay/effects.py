"""What an action changed, as checks that a replay can wait for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from urllib.parse import unquote, urlsplit

from arbigent.agent.moves import Move
from arbigent.replay.evidence import by_words, comparison
from arbigent.screen.checks import bind, holds
from arbigent.screen.model import Element, Screen
from arbigent.screen.rows import ROW_ROLES, innermost, texts_within
from arbigent.screen.selectors import lasting_ids, selector_for
from arbigent.screen.text import fold
from arbigent.screen.wording import Wording, escaped
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import (
    AnyOf,
    Check,
    Comparison,
    Not,
    Pattern,
    Property,
    Selector,
    TextOf,
    Visible,
    walk,
)

_MOST = 3
_MOST_TRIED = 40
_LONGEST_TEXT = 120
_STATES = ("checked", "unchecked", "selected", "expanded", "collapsed")
_ANNOUNCERS = ("heading", "alert", "status")


@dataclass(frozen=True)
class Change:
    """`subjects` are the texts typed so far in the goal."""

    before: Screen
    after: Screen
    wording: Wording
    base_url: str = ""
    subjects: Sequence[str] = ()

    def effects(self, move: Move, target: Selector | None) -> tuple[Check, ...]:
        """All that happened to the action's own subject; or else a few other signs, of which any one will do."""
        if move.verb in ("scroll", "focus"):
            return ()
        own = self._brought_about(self._on_target(move, target))
        if move.verb == "input_text" and not move.submit:
            return own
        if required := (*own, *self._brought_about(self._on_subjects(target)))[:_MOST]:
            return required
        # "Are you sure?" comes before the work, and also when the work is then not done.
        questions = [self._shown(text) for text in self._appeared if _is_browser_dialog(text) and "?" in text.name]
        signs = (
            self._brought_about(sign for sign in self._signs() if sign not in questions)
            or self._brought_about(map(self._gone, self._vanished))
            or self._brought_about(questions)
        )
        return (AnyOf(signs),) if len(signs) > 1 else signs

    def losses(self, *, only_asked_for: bool) -> tuple[Check, ...]:
        """The texts that went from a screen which otherwise stayed, those that the goal names first."""
        gone = [text for text in self._vanished if not text.facts.actionable and not self.wording.counts(text.name)]
        if 2 * len(gone) > len(self.before.text_elements):
            return ()
        named = [text for text in gone if self.wording.asked_for(text.name)]
        in_rows = [text for text in gone if any(one.role in ROW_ROLES for one in (text, *text.ancestors()))]
        return self._brought_about(map(self._gone, named if only_asked_for else [*named, *in_rows]))

    def _brought_about(self, candidates: Iterable[Check]) -> tuple[Check, ...]:
        def turned_true(check: Check) -> bool:
            bound = bind(check, self.wording.values)
            return holds(bound, self.after) and not holds(bound, self.before)

        return tuple(islice(filter(turned_true, dict.fromkeys(islice(candidates, _MOST_TRIED))), _MOST))

    @property
    def _appeared(self) -> list[Element]:
        return self._only_on(self.after, self.before)

    @property
    def _vanished(self) -> list[Element]:
        # A browser's dialog goes at any action, so that says nothing about this one.
        return [text for text in self._only_on(self.before, self.after) if not _is_browser_dialog(text)]

    def _only_on(self, screen: Screen, other: Screen) -> list[Element]:
        shown = {text.name for text in other.text_elements if not text.facts.obscured}
        return [
            text
            for text in screen.text_elements
            if text.name not in shown and not text.facts.obscured and 0 < len(text.name) <= _LONGEST_TEXT
        ]

    def _on_target(self, move: Move, target: Selector | None) -> Iterator[Check]:
        if target is None:
            return
        if move.verb in ("input_text", "select_option") and not move.submit:
            if not self.after.secrets.occur_in(move.text.render(self.wording.values)):
                yield Comparison(TextOf(target), "==", move.text)
        elif not target.ordinal:
            yield from (Visible(replace(target, states=(state,))) for state in _STATES)
        if move.verb == "click" and isinstance(target.text, Template):
            yield from self._picked(target.text.render(self.wording.values))

    def _picked(self, name: str) -> Iterator[Check]:
        """A suggestion, or a day of a calendar, goes into a field."""
        for field in self.after.refilled_since(self.before):
            value = self.after.text_of(field)
            if fold(name) in fold(value) and (found := selector_for(field, self.after, self.wording, by_content=False)):
                yield Comparison(TextOf(found), "==", self.wording.template(value, any_case=False))

    def _on_subjects(self, target: Selector | None) -> Iterator[Check]:
        scope = target.inside if target else None
        rows = [part.render(self.wording.values) for part in walk(scope) if isinstance(part, Template)]
        subjects = set(map(fold, (*rows, *self.subjects)))

        def is_subject(text: Element) -> bool:
            return fold(text.name) in subjects

        yield from (self._shown(text) for text in self._appeared if is_subject(text))
        # When the whole page goes, its rows go too, and that says nothing about them.
        if self.before.tree.url == self.after.tree.url and not any(
            text.facts.obscured for text in self.after.text_elements
        ):
            yield from (self._gone(text) for text in self._vanished if is_subject(text))

    def _signs(self) -> Iterator[Check]:
        wording, same_page = self.wording, self.before.tree.url == self.after.tree.url
        if not same_page:
            yield from self._address()
            # A filter's address may be spelt anew, and then only the rows that it took away show that it worked.
            yield from () if self._appeared else self.losses(only_asked_for=False)
        # What a dialog hid comes back when it closes, whether or not its work was done.
        hidden = {text.name for text in self.before.text_elements if text.facts.obscured}
        worded = [text for text in self._appeared if any(map(str.isalpha, text.name))]
        appeared = [text for text in worded if text.name not in hidden]
        yield from (self._shown(text) for text in appeared[:200] if text.role in _ANNOUNCERS)
        was = {name: self.before.text_of(one) for one in self._identified(self.before) for name in one.facts.ids}
        changed = [
            element
            for element in self._identified(self.after)
            if was.get(lasting_ids(element)[0]) not in (None, self.after.text_of(element))
        ]
        for element in innermost(changed):
            name, text = lasting_ids(element)[0], self.after.text_of(element)
            if not wording.passes(text):
                reading = TextOf(Selector(id=Template.of(name)))
                # A counter may start from another number next time.
                moved_on = Comparison(reading, "!=", wording.template(was[name], any_case=False))
                yield moved_on if wording.counts(text) else comparison(reading, text, wording)
                if not any(map(str.isalpha, text)) and (captioned := by_words(element, self.after, wording)):
                    yield captioned
        yield from map(
            self._shown, sorted(appeared[:200], key=lambda text: (wording.counts(text.name), not text.in_view))
        )
        uncovered = [text for text in worded if text.name in hidden] if same_page else []
        yield from map(self._shown, sorted(uncovered[:200], key=lambda text: text.role not in _ANNOUNCERS))

    def _identified(self, screen: Screen) -> Iterator[Element]:
        """Single texts. What a container says changes with every row that is added or moved."""
        return (
            element
            for element in screen.elements
            if element.facts.ids and lasting_ids(element) and 0 < len(element.text) <= 40 and not element.facts.password
            if len(texts_within(element, screen)) <= 1
            and not any(part.role in ROW_ROLES for part in screen.within(element)[1:])
        )

    def _address(self) -> Iterator[Check]:
        url, base = self.after.tree.url, self.base_url.rstrip("/")
        parts = urlsplit(url.removeprefix(base) if base and url.startswith(f"{base}/") else url)
        tail = unquote(parts.path + (f"#{parts.fragment}" if parts.fragment and not parts.query else ""))
        if self.subjects and self.subjects[-1] in unquote(parts.query):
            # A search often changes nothing else that lasts.
            yield Comparison(Property("url"), "contains", self.wording.template(self.subjects[-1], any_case=False))
        template = self.wording.template(tail, any_case=False)
        if any(isinstance(part, str) and re.search(r"\d", part) for part in template.parts):
            loose = (
                re.sub(r"[\w-]*\d[\w-]*", r"[\\w-]+", escaped(part)) if isinstance(part, str) else part
                for part in template.parts
            )
            yield Comparison(Property("url"), "matches", Pattern(Template.of(*loose)))
        elif tail:
            yield Comparison(Property("url"), "contains", template)

    def _shown(self, text: Element) -> Check:
        role = "heading" if text.role == "heading" else None
        return Visible(Selector(role=role, text=self.wording.lasting(text.name, any_count=True)))

    def _gone(self, text: Element) -> Check:
        return Not(Visible(Selector(text=self.wording.template(text.name))))


def _is_browser_dialog(text: Element) -> bool:
    return text.node.tag == "#dialog"
