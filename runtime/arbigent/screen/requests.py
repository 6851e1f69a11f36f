"""Which requests, errors and downloads a pattern names. Its variables are already filled in."""

import json
import operator
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import unquote, unquote_plus, urlsplit

from arbigent.core.evidence import AppEvent, Download, HttpRequest, PageError
from arbigent.screen.matching import search
from arbigent.screen.text import tidy
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import Check, Comparison, ExceptionPattern, Pattern, RequestPattern, StatusOf, walk

_ABOUT_A_STATUS: dict[str, Callable[..., bool]] = {
    "==": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}


def names_request(pattern: RequestPattern, request: HttpRequest) -> bool:
    """The origin, the query and the GraphQL operation count only where the pattern has them."""
    if pattern.method != request.method:
        return False
    query = unquote(urlsplit(request.url).query)
    operation = f"#{request.operation}" if request.operation else ""
    if isinstance(pattern.path, Pattern):
        path = request.path + (f"?{query}" if query else "") + operation
        return any(search(pattern.path, start + path) for start in ("", request.origin))
    wanted, _, wanted_operation = pattern.path.render({}).partition("#")
    wanted, _, wanted_query = wanted.partition("?")
    path = request.path if wanted.startswith("/") else request.origin + request.path
    return (
        _fits(unquote(wanted).rstrip("/"), path.rstrip("/"))
        and wanted_operation in ("", request.operation)
        and all(any(_fits(pair, one) for one in query.split("&")) for pair in unquote(wanted_query).split("&") if pair)
    )


def requests_named(pattern: RequestPattern, events: Iterable[AppEvent]) -> list[HttpRequest]:
    return [one for one in events if isinstance(one, HttpRequest) and names_request(pattern, one)]


def status_is_named(checks: Iterable[Check], request: HttpRequest) -> bool:
    """Whether a check asks for the status that this request got."""
    for part in walk(tuple(checks)) if request.status is not None else ():
        if isinstance(part, Comparison) and part.operator in _ABOUT_A_STATUS:
            sides = [request.status if _is_status_of(side, request) else side for side in (part.left, part.right)]
            if all(isinstance(side, int) for side in sides) and _ABOUT_A_STATUS[part.operator](*sides):
                return True
    return False


def _is_status_of(operand: object, request: HttpRequest) -> bool:
    return isinstance(operand, StatusOf) and names_request(operand.request, request)


def names_error(pattern: ExceptionPattern, error: PageError) -> bool:
    if isinstance(pattern.text, Pattern):
        return bool(search(pattern.text, error.message))
    return tidy(pattern.text.render({})) in tidy(error.message)


def downloads_named(name: Template | Pattern, events: Iterable[AppEvent]) -> list[Download]:
    downloads = [one for one in events if isinstance(one, Download)]
    if isinstance(name, Pattern):
        return [one for one in downloads if search(name, one.name)]
    return [one for one in downloads if _fits(name.render({}), one.name)]


def readable_bodies(body: str) -> list[str]:
    """A body as it was sent, and as a person would write its values."""
    with suppress(ValueError, RecursionError):
        return [body, json.dumps(json.loads(body), ensure_ascii=False).replace('\\"', '"').replace("\\\\", "\\")]
    return [body, unquote_plus(body)]


def _fits(wanted: str, text: str) -> bool:
    """`*` stands for anything but a slash."""
    if "*" not in wanted:
        return wanted == text
    return bool(search("^" + "[^/]*".join(map(re.escape, wanted.split("*"))) + "$", text, ignore_case=False))
