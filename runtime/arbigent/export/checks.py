"""Checks as Maestro's assertions and conditions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from arbigent.export.claims import All, Claim, Claims, Either, Holds, Seen, Unseen
from arbigent.export.losses import Caveat, Inexpressible, Losses
from arbigent.export.selectors import Located, Query
from arbigent.export.texts import expression, text
from arbigent_dsl.language import tree
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.tree import Check, Platform
from arbigent_dsl.project.settings import Settings

_USUAL_TIMEOUT_MS = Settings().timeout_ms


class Checks:
    def __init__(self, platform: Platform, claims: Claims, losses: Losses) -> None:
        self.timeout_ms = 0
        self._web = platform == "web"
        self._claims = claims
        self._losses = losses
        self._flags = count(1)
        self._in_view: Query | None = None

    def expect(self, checks: Sequence[Check]) -> list[Any]:
        """What must be there comes first, so that what must be gone is not looked for on the screen before."""
        claims = [claim for check in _conjuncts(checks) for claim in self._expected(check)]
        waits = sorted(claims, key=lambda pair: isinstance(pair[0], Unseen))
        return [command for claim, label in waits for command in self.assertion(claim, label)]

    def effects(self, effects: Sequence[Check]) -> list[Any]:
        """All the signs of an effect showed when it was recorded, so the one that Maestro sees best will do."""
        return self.expect([_best_sign(one) if isinstance(one, tree.AnyOf) else one for one in effects])

    def guarded(self, check: Check, commands: list[Any]) -> list[Any]:
        """Raises `Inexpressible`."""
        self._losses.mind(Caveat.WHEN)
        return self.when(self._claims.of(check), commands)

    def assertion(self, claim: Claim, label: str = "") -> list[Any]:
        match claim:
            case Seen(query, place):
                return [*self._scroll_to(place), self._wait("visible", query)]
            case Unseen(query):
                return [self._wait("notVisible", query)]
            case All(claims):
                return [command for inner in claims for command in self.assertion(inner, label)]
            case Holds(source):
                return [{"assertTrue": {"condition": expression(source), "label": text([label])}}]
            case Either():
                probes, flag = self._probes(claim)
                return [*probes, *self.assertion(flag, label)]

    def when(self, claim: Claim, commands: list[Any]) -> list[Any]:
        match claim:
            case All(claims):
                for inner in reversed(claims):
                    commands = self.when(inner, commands)
                return commands
            case Either():
                probes, flag = self._probes(claim)
                return [*probes, *self.when(flag, commands)]
            case Holds(source):
                condition: dict[str, Any] = {"true": expression(source)}
            case Seen(query) | Unseen(query):
                condition = {"visible" if isinstance(claim, Seen) else "notVisible": query}
        return [{"runFlow": {"when": condition, "commands": commands}}]

    def flag(self) -> str:
        return f"output.arbigentFlag{next(self._flags)}"

    def forget(self) -> None:
        """The screen may have changed."""
        self._in_view = None

    def _wait(self, state: str, query: Query) -> Any:
        if self.timeout_ms == _USUAL_TIMEOUT_MS:
            return {"assertVisible" if state == "visible" else "assertNotVisible": query}
        return {"extendedWaitUntil": {state: query, "timeout": self.timeout_ms}}

    def _scroll_to(self, place: Located | None) -> list[Any]:
        """We see a whole page, and Maestro only the window. A row is centred, so that all of it is in view."""
        landmark = place and (place.row_text or place.query)
        if not (self._web and place and landmark) or "css" in landmark or landmark == self._in_view:
            return []
        self._in_view = landmark
        search = Query(element=landmark, timeout=self.timeout_ms, optional=True)
        if "text" not in landmark:
            # It may be larger than the window.
            search["visibilityPercentage"] = 10
        down = search.having(centerElement=True) if place.row_text else search
        return [{"scrollUntilVisible": down}, {"scrollUntilVisible": search.having(direction="UP")}]

    def _expected(self, check: Check) -> Iterator[tuple[Claim, str]]:
        self._losses.subject = write(check)
        self._losses.mind(Caveat.WAITS)
        try:
            yield self._claim_in_part(check), write(check)
        except Inexpressible as reason:
            self._losses.add("left out", reason)

    def _claim_in_part(self, check: Check) -> Claim:
        """An `or` that loses an alternative only gets stricter."""
        if not isinstance(check, tree.AnyOf):
            return self._claims.of(check)
        claims, reasons = [], []
        for alternative in check.checks:
            try:
                claims.append(self._claims.of(alternative))
            except Inexpressible as reason:
                reasons.append(reason)
        if not claims:
            raise reasons[0]
        if reasons:
            self._losses.add("changed", f"only the other alternatives count, as {reasons[0]}")
        return Either(tuple(claims)) if len(claims) > 1 else claims[0]

    def _probes(self, claim: Either) -> tuple[list[Any], Holds]:
        """Maestro has no `or`, so each alternative is tried in turn and sets a flag."""
        self._losses.mind(Caveat.WHEN)
        flag = self.flag()
        probes: list[Any] = [{"evalScript": expression(f"{flag} = false")}]
        for alternative in claim.claims:
            held = [{"evalScript": expression(f"{flag} = true")}]
            probes += self.when(All((Holds(f"!{flag}"), alternative)), held)
        return probes, Holds(flag)


def _conjuncts(checks: Iterable[Check]) -> Iterator[Check]:
    for check in checks:
        yield from _conjuncts(check.checks) if isinstance(check, tree.AllOf) else [check]


def _best_sign(signs: tree.AnyOf) -> Check:
    """Of those that Maestro sees exactly, a heading, else a short text, which is seldom spread over elements."""

    def rank(sign: Check) -> tuple[bool, bool, bool, bool, int]:
        parts = list(tree.walk(sign))
        unreadable = any(isinstance(part, tree.Property) for part in parts)
        loose = any(isinstance(part, tree.Selector) and (part.after or part.before) for part in parts)
        heading = isinstance(sign, tree.Visible) and sign.selector.role == "heading"
        return unreadable, loose, not heading, bool(re.search(r"\d", write(sign))), len(write(sign))

    return min(signs.checks, key=rank)
