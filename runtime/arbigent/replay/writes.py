"""The requests by which an action changes data: how they are recorded, and how they are known again."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any
from urllib.parse import parse_qs, urlsplit

from arbigent.core.evidence import AppEvent, HttpRequest
from arbigent.core.secrets import Secrets, any_spelling
from arbigent.replay.route import Write
from arbigent.screen.heuristics import is_record_key
from arbigent.screen.requests import names_request
from arbigent.screen.wording import Wording
from arbigent_dsl.language.templates import Template, Variable
from arbigent_dsl.language.tree import RequestPattern

_DOUBLE_SUBMISSION_S = 2
_SHORTEST_FOR_OTHER_SITES = 3
_IDEMPOTENT = ("PUT", "DELETE")


def carries(request: HttpRequest, value: str) -> bool:
    """Whether its address or its body holds a value, in any encoding, and not merely within a longer word."""
    parts = urlsplit(request.url)
    pattern = rf"(?:(?<![^\W_])|(?<=%[0-9A-Fa-f]{{2}})|(?<=\\[nrt]))(?:{any_spelling(value.strip())})(?![^\W_])"
    return bool(value.strip()) and re.search(pattern, f"{parts.path}?{parts.query}\n{request.body or ''}") is not None


def is_write_with(request: HttpRequest, typed: Iterable[str]) -> bool:
    """A request to another site is a write only where it takes a typed value there."""
    long_enough = (value for value in typed if len(value) >= _SHORTEST_FOR_OTHER_SITES)
    return request.is_write or (request.may_write and any(carries(request, value) for value in long_enough))


def fields_of(request: HttpRequest) -> str:
    """A fingerprint of the names in a body of JSON or of a form. It tells nothing of the values."""
    body, names = request.body or "", None
    with suppress(ValueError, RecursionError):
        names = set(_names_in(json.loads(body)))
    if names is None:
        names = set(re.findall(r'(?im)^content-disposition: form-data; name="([^"]*)"', body) or parse_qs(body, True))
        names = names if "=" in body else set()
    return "f" + sha256(repr(sorted(names)).encode(errors="replace")).hexdigest()[:6] if names else ""


def _names_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _names_in(inner)


def pattern_for(request: HttpRequest, wording: Wording, secrets: Secrets) -> RequestPattern:
    """Variables become placeholders, and a record's key becomes `*`."""
    parts: list[str | Variable] = [] if request.own_site else [secrets.redact(request.origin, wildcards)]
    path = secrets.redact(request.path, lambda secret: wildcards(secret) if "/" in secret else secret)
    for segment in path.split("/")[1:]:
        template = wording.template(segment, any_case=False)
        literal = "".join(part for part in template.parts if isinstance(part, str))
        varies = is_record_key(literal) or secrets.occur_in(literal) or any(mark in segment for mark in "?#")
        parts += ["/", *(["*"] if varies else template.parts)]
    return RequestPattern(request.method, Template.of(*parts, f"#{request.operation}" if request.operation else ""))


def wildcards(secret: str) -> str:
    """What stands for a secret in a path. One `*` does not reach over a slash."""
    return re.sub("[^/]+", "*", secret)


def record_writes(
    events: Iterable[AppEvent],
    values: Mapping[Template, str],
    wording: Wording,
    secrets: Secrets,
    background: Collection[tuple[str, str]],
) -> tuple[Write, ...]:
    """Those of one action. `values` were typed, and the app sends the `background` methods and addresses by itself."""
    found: dict[Write, list[HttpRequest]] = {}
    for request in (event for event in events if isinstance(event, HttpRequest) and event.status_class):
        if not is_write_with(request, values.values()):
            continue
        carried = tuple(text for text, value in values.items() if carries(request, value))
        if carried or (request.prompted and (request.method, request.address) not in background):
            write = Write(pattern_for(request, wording, secrets), request.status_class, carried)
            found.setdefault(write, []).append(request)
    return tuple(
        replace(write, repeats=len(sent) > 1, times=len({one.path for one in sent}), fields=fields_of(sent[-1]))
        for write, sent in found.items()
    )


@dataclass(frozen=True, slots=True)
class Match:
    """What became of a recorded write."""

    write: Write
    request: HttpRequest | None = None
    moved: bool = False
    """The request went to another path."""
    double: HttpRequest | None = None
    records: int = 1
    """To how many different paths it went as recorded."""
    stray: bool = False
    """It is about another record than its action's row."""

    @property
    def lost_values(self) -> list[str]:
        return _lost(self.write, self.request) if self.request else []

    @property
    def as_recorded(self) -> bool:
        return self.request is not None and _agrees(self.write, self.request)


def match_writes(
    writes: Sequence[Write],
    requests: Iterable[HttpRequest],
    is_tolerated: Callable[[HttpRequest], bool] = lambda _: False,
) -> list[Match]:
    """Each request stands for at most one write. Their variables are already filled in."""
    sent = {place: request for place, request in enumerate(requests) if request.may_write}
    free = dict(sent)
    found: dict[int, Match] = {}

    def is_unrecorded(request: HttpRequest) -> bool:
        return not is_tolerated(request) and not any(names_request(write.request, request) for write in writes)

    # Those that agree in everything are paired first. A later write goes first, as it may hold all earlier values.
    for wanted in ("agrees", "same path", "moved"):
        for at, write in reversed(list(enumerate(writes))):
            if at in found:
                continue
            # Typed values tell a write wherever it comes. Without them, only its place does.
            later = [(place, one) for place, one in free.items() if write.carries or place >= write.after]
            if wanted == "moved":
                fitting = [place for place, one in later if is_unrecorded(one) and _is_same_write_elsewhere(write, one)]
            else:
                later = [(place, one) for place, one in later if names_request(write.request, one)]
                fitting = [place for place, one in later if wanted == "same path" or _agrees(write, one)]
            if fitting:
                found[at] = Match(write, free.pop(fitting[-1]), moved=wanted == "moved")
    matches = [found.get(at, Match(write)) for at, write in enumerate(writes)]
    all_came = len(found) == len(writes)
    return [
        replace(
            match,
            double=next((one for one in free.values() if _doubles(match, one)), None),
            records=match.write.times if match.moved else _records(match.write, sent.values()),
            stray=all_came and _strays(match.write, sent.values()),
        )
        for match in matches
    ]


def _records(write: Write, sent: Iterable[HttpRequest]) -> int:
    return max(1, len({one.path for one in sent if names_request(write.request, one) and _agrees(write, one)}))


def _strays(write: Write, sent: Iterable[HttpRequest]) -> bool:
    """Only where the row's name is known to belong to another record, in each request that could be this write."""
    named = [request for request in sent if names_request(write.request, request)] if write.row else []
    return bool(named) and all(one.record.isdisjoint(write.row) and one.other_records & {*write.row} for one in named)


def _lost(write: Write, request: HttpRequest) -> list[str]:
    values = (text.render({}) for text in write.carries)
    return [] if request.body is None else [value for value in values if value.strip() and not carries(request, value)]


def _agrees(write: Write, request: HttpRequest) -> bool:
    return request.status_class == write.status and not _lost(write, request)


def _is_same_write_elsewhere(write: Write, request: HttpRequest) -> bool:
    """Analytics must not pass for a write that has gone, though they may hold its values and are POSTs too."""
    path = write.request.path.render({}) if isinstance(write.request.path, Template) else ""
    stays_on_site = request.own_site or not path.startswith("/")
    if not (stays_on_site and request.succeeded and write.status in ("2xx", "3xx")):
        return False
    if write.carries:
        return request.body is not None and not _lost(write, request) and fields_of(request) == write.fields
    names = [name for name in re.split("[/#]", path) if name and "*" not in name]
    keeps_its_name = bool(names) and names[-1] in re.split("[/#]", request.address)
    is_alike = request.method != "POST" and fields_of(request) == write.fields and not request.graphql
    same_key = path.endswith("*") == is_record_key(request.path.rpartition("/")[2])
    return request.method == write.request.method and same_key and (keeps_its_name or is_alike)


def _doubles(match: Match, other: HttpRequest) -> bool:
    write, request = match.write, match.request
    if request is None or write.repeats or request.method in _IDEMPOTENT or not (request.succeeded and other.succeeded):
        return False
    same_content = not _lost(write, other) if write.carries else other.body == request.body
    same_place = (other.method, other.address) == (request.method, request.address)
    return same_content and same_place and abs(other.started - request.started) < _DOUBLE_SUBMISSION_S
