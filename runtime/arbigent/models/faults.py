"""Reads a provider's answer that is not a reply: what it says, and whether asking again can help."""

import html
import json
import math
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from arbigent.models.providers import Provider
from arbigent.models.transport import Answer

_LONGEST_MESSAGE = 600
_BAD_KEY = re.compile(r"API[ _]key (not valid|expired)|API_KEY_INVALID|invalid_api_key|valid API key", re.IGNORECASE)
_SPENT_QUOTA = re.compile(
    r"insufficient_quota|billing_hard_limit|billing_not_active|credit balance is too low"
    r"|reached your specified (workspace )?API usage limits|\"quotaId\": *\"[^\"]*PerDay|, limit: 0\b"
)
_WRONG_REGION = "User location is not supported"
_TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long", re.IGNORECASE)
_TITLE = re.compile(r"<title[^<>]*>([^<]*)", re.IGNORECASE)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')


class Outlook(Enum):
    PASSING = auto()
    """The same request may well succeed in a moment."""
    THIS_REQUEST = auto()
    """This request will never succeed, but another may."""
    LASTING = auto()
    """No request will succeed until the user acts."""


@dataclass(frozen=True, slots=True)
class Fault:
    message: str
    outlook: Outlook
    hint: str = ""
    retry_after_s: float | None = None
    rate_limited: bool = False
    timed_out: bool = False


def fault_in(answer: Answer, provider: Provider) -> Fault:
    error = _error_object(answer.text)
    # Gateways wrap the provider's error, with its status as the code, in an answer of 200.
    code = error.get("code")
    status = code if answer.status == 200 and isinstance(code, int) else answer.status
    said = f"(HTTP {status}): {_message(answer.text, error)}"
    endpoint, model_name = provider.flag("endpoint"), provider.flag("model-name")
    if status == 402 or _SPENT_QUOTA.search(answer.text):
        return Fault(f"has no quota or credit left {said}", Outlook.LASTING, "check the account's plan and billing")
    if status in (401, 403) or _BAD_KEY.search(answer.text):
        hint = f"check {provider.key_variable} or {provider.flag('api-key')}, and that the key may use this model"
        return Fault(f"refused access {said}", Outlook.LASTING, hint)
    if 300 <= status < 400:
        target = answer.headers.get("location", "").partition("?")[0]
        return Fault(f"redirects (HTTP {status}) to {target}", Outlook.LASTING, f"give {endpoint} the final address")
    if status in (404, 405):
        hint = f"check {model_name} and {endpoint}; the endpoint of a compatible server usually ends in /v1"
        return Fault(f"knows no such model or path {said}", Outlook.LASTING, hint)
    if status == 410:
        hint = f"choose a current model or deployment with {model_name} or {endpoint}"
        return Fault(f"no longer serves this model {said}", Outlook.LASTING, hint)
    if _WRONG_REGION in answer.text:
        return Fault(f"refused access {said}", Outlook.LASTING, "run from a region that it serves, or change --ai-type")
    if status == 429:
        hint = "fewer --workers make fewer requests at once"
        return Fault(f"limits the rate {said}", Outlook.PASSING, hint, _retry_after(answer), rate_limited=True)
    if status in (408, 409) or status >= 500:
        return Fault(f"failed {said}", Outlook.PASSING, retry_after_s=_retry_after(answer))
    if status >= 400:
        hint = "the request needs a model or server with a longer context" if _TOO_LONG.search(answer.text) else ""
        return Fault(f"rejected the request {said}", Outlook.THIS_REQUEST, hint)
    return Fault(f"sent something that is not a model's reply {said}", Outlook.PASSING, f"check {endpoint}")


def _error_object(text: str) -> dict[str, Any]:
    """`{"error": {"message": ...}}`, or one of its variants: in a list (Gemini), a bare text (Ollama), or flat."""
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    if isinstance(body, list) and body:
        body = body[0]
    error = body.get("error") or body if isinstance(body, dict) else {}
    return error if isinstance(error, dict) else {"message": error}


def _message(text: str, error: dict[str, Any]) -> str:
    if text.lstrip().startswith("<"):
        title = _TITLE.search(text)
        text = f'an HTML page titled "{html.unescape(title[1]).strip()}"' if title else "an HTML page"
    message = " ".join(str(error.get("message") or error.get("detail") or text).split())
    printable = "".join(filter(str.isprintable, message[:_LONGEST_MESSAGE]))
    return printable + "…" if len(message) > _LONGEST_MESSAGE else printable or "an empty body"


def _retry_after(answer: Answer) -> float | None:
    in_body = _RETRY_DELAY.search(answer.text)
    header = answer.headers.get("retry-after", "")
    for written, unit_s in (answer.headers.get("retry-after-ms", ""), 0.001), (header, 1), (in_body and in_body[1], 1):
        with suppress(ValueError):
            if 0 <= (seconds := float(written or "") * unit_s) < math.inf:
                return seconds
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
