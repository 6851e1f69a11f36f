"""A step's requests, each with what a project would write to check it or to tolerate it."""

import re

from arbigent.core.results import RequestResult
from arbigent.screen.heuristics import is_record_key
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import RequestPattern

_ADDRESS = re.compile(r"([a-z]+://[^/]*)?([^#]*)(.*)", re.DOTALL)
_STATUS = re.compile(r"was answered (\d{3})$")


def request_view(request: RequestResult) -> dict[str, object]:
    pattern, status = _pattern(request), _STATUS.match(request.outcome)
    return {
        "line": f"{request.method} {request.address}",
        "outcome": request.outcome,
        "failed": request.failed,
        "tolerance": pattern,
        "check": f"status({pattern}) == {status[1]}" if status else f"sent {pattern}",
    }


def _pattern(request: RequestResult) -> str:
    """A record's key and a masked secret differ from run to run."""
    parts = _ADDRESS.fullmatch(request.address)
    assert parts is not None
    segments = ("*" if is_record_key(one) or "{{" in one or "*" in one else one for one in parts[2].split("/"))
    return write(RequestPattern(request.method, Template.of(f"{parts[1] or ''}{'/'.join(segments)}{parts[3]}")))
