"""A check as a claim about what Maestro sees, in which only single sightings are negated."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from arbigent.export.losses import Caveat, Inexpressible, Losses
from arbigent.export.selectors import FIELD_ROLES, Located, Query, Selectors
from arbigent.export.texts import Piece, script, string, text
from arbigent.export.variables import Variables
from arbigent_dsl.language import tree
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import Check, Comparison, Pattern, Platform, Selector

_NO_EVENTS = "Maestro sees neither requests nor downloads"
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_TIDIED = r'.trim().replace(/\s+/g, " ")'


@dataclass(frozen=True, slots=True)
class Seen:
    query: Query
    place: Located | None = None
    """What to scroll to first."""


@dataclass(frozen=True, slots=True)
class Unseen:
    query: Query


@dataclass(frozen=True, slots=True)
class Holds:
    source: str


@dataclass(frozen=True, slots=True)
class All:
    claims: "tuple[Claim, ...]"


@dataclass(frozen=True, slots=True)
class Either:
    claims: "tuple[Claim, ...]"


Claim = Seen | Unseen | Holds | All | Either


class Claims:
    """Raises `Inexpressible`."""

    def __init__(self, platform: Platform, selectors: Selectors, variables: Variables, losses: Losses) -> None:
        self._platform = platform
        self._selectors = selectors
        self._variables = variables
        self._losses = losses

    def of(self, check: Check, wanted: bool = True) -> Claim:
        match check:
            case tree.Not(inner):
                return self.of(inner, not wanted)
            case tree.AllOf(checks) | tree.AnyOf(checks):
                claims = tuple(self.of(inner, wanted) for inner in checks)
                return All(claims) if isinstance(check, tree.AllOf) == wanted else Either(claims)
            case tree.Visible(selector):
                return self._visible(selector, wanted)
            case tree.Sent() | tree.Downloaded():
                raise Inexpressible(_NO_EVENTS)
            case Comparison():
                return self._compared(check, wanted)

    def only(self, selector: Selector, place: Located) -> tuple[Query, list[Claim]]:
        """The query for one element, and what must hold for it to be the one that is meant."""
        if ordinal := selector.ordinal:
            last, beyond = (place.query.having(index=ordinal.total - less) for less in (1, 0))
            return place.query.having(index=ordinal.number - 1), [Seen(last), Unseen(beyond)]
        return place.query, [Unseen(place.query.having(index=1))] if place.countable else []

    def _visible(self, selector: Selector, wanted: bool) -> Claim:
        place = self._selectors.locate(selector, with_role=selector.ordinal is not None)
        query, counted = self.only(selector, place) if selector.ordinal else (place.query, [])
        if wanted:
            return All((Seen(query, place), *counted))
        self._losses.mind(Caveat.ABSENCE)
        if selector.ordinal:
            return self._counted(replace(selector, ordinal=None), "!=", selector.ordinal.total)
        return Unseen(query)

    def _compared(self, check: Comparison, wanted: bool) -> Claim:
        left, operator, right = check.left, str(check.operator), check.right
        if operator in _OPPOSITES and isinstance(left, Template | int):
            left, operator, right = right, _MIRRORED.get(operator, operator), left
        if operator == "!=":
            operator, wanted = "==", not wanted
        if isinstance(left, tree.CountOf) and isinstance(right, int):
            return self._counted(left.selector, operator if wanted else _OPPOSITES[operator], right)
        if isinstance(left, tree.TextOf) and isinstance(right, Template | Pattern):
            return self._reads(left.selector, operator, right, wanted)
        if isinstance(right, Pattern):
            source = script(self._variables.regex(right.source, is_pattern=True)).source
            test = f'new RegExp({source}, "i").test({self._value(left)})'
        else:
            one, other = self._value(left), self._value(right)
            test = f"{one}.includes({other})" if operator == "contains" else f"{one} === {other}"
        return Holds(test if wanted else f"!({test})")

    def _value(self, operand: tree.Operand) -> str:
        if operand == tree.Property("platform"):
            return string(self._platform)
        if isinstance(operand, tree.Property):
            raise Inexpressible(f"Maestro cannot read a page's {'address' if operand.name == 'url' else 'title'}")
        if isinstance(operand, tree.EventReading):
            raise Inexpressible(_NO_EVENTS)
        if not isinstance(operand, Template):
            raise Inexpressible("Maestro compares the screen only with a given text or number")
        if not operand.names:
            return string(" ".join(operand.render({}).split()))
        return f"({script(self._variables.pieces(operand)).source}){_TIDIED}"

    def _counted(self, selector: Selector, operator: str, number: int) -> Claim:
        place = self._selectors.locate(selector, with_role=True)
        if selector.ordinal:
            raise Inexpressible("Maestro cannot count by position")
        if not place.countable:
            self._losses.add("weaker", "Maestro knows no roles, so it counts whatever has this name")
        self._losses.mind(Caveat.ABSENCE)

        def at_least(least: int) -> Claim:
            return Seen(place.query.having(index=least - 1)) if least > 0 else Holds("true")

        def at_most(most: int) -> Claim:
            return Unseen(place.query.having(index=most)) if most >= 0 else Holds("false")

        claims: dict[str, Claim] = {
            "==": All((at_least(number), at_most(number))),
            "!=": Either((at_most(number - 1), at_least(number + 1))),
            "<": at_most(number - 1),
            "<=": at_most(number),
            ">": at_least(number + 1),
            ">=": at_least(number),
        }
        return claims[operator]

    def _reads(self, selector: Selector, operator: str, value: Template | Pattern, wanted: bool) -> Claim:
        if selector.role in FIELD_ROLES and selector.text is not None:
            return self._holds_value(selector, operator, value, wanted)
        place = self._selectors.locate(selector)
        query, counted = self.only(selector, place)
        if selector.ordinal:
            raise Inexpressible("Maestro cannot test the text of an element that it finds by position")
        regex = self._regex(operator, value)

        def saying(words: Iterable[Piece]) -> Query:
            return query.having(text=text([*(("(?=", *place.name, r"\z)") if place.name else ()), *words]))

        if wanted and self._platform == "web" and query.keys() == {"id"} and place.countable and operator != "matches":
            # `childOf` takes in the element itself, so its text may be in one of its parts, if no other has any.
            other = Query(text=text(["(?!", *regex, r"\z).*\S.*"]), childOf=query)
            alone = [Unseen(other)] if operator == "==" else []
            return All((Seen(Query(text=text(regex), childOf=query), place), *counted, *alone))
        if wanted:
            return All((Seen(saying(regex), place), *counted))
        # An element whose text is all in its parts has none for Maestro, and would differ from anything.
        return All((Seen(saying([r".*\S.*"]), place), *counted, Unseen(saying(regex))))

    def _holds_value(self, field: Selector, operator: str, value: Template | Pattern, wanted: bool) -> Claim:
        """For Maestro a field's name and its value are both `text`, so no selector can ask for the two together."""
        if value == Template():
            raise Inexpressible("Maestro cannot tell that a field with no id is empty")
        self._losses.mind(Caveat.FIELDS)
        query = Query(text=text(self._regex(operator, value)))
        if wanted:
            return Seen(query, Located(query))
        place = self._selectors.locate(field)
        return All((Seen(place.query, place), Unseen(query)))

    def _regex(self, operator: str, value: Template | Pattern) -> list[Piece]:
        regex = self._selectors.regex(value, padded=operator == "==")
        if isinstance(value, Pattern):
            return list(regex)
        has_case = value.names or value.render({}).lower() != value.render({}).upper()
        exact = ["(?-i:", *regex, ")"] if has_case else list(regex)
        return exact if operator == "==" else [".*", *exact, ".*"]
