"""Reads the keys of `web` that set up the browser, in the settings or in a scenario."""

import re
from datetime import datetime
from zoneinfo import available_timezones

from arbigent_dsl.language.templates import Template
from arbigent_dsl.project.phrases import Phrases
from arbigent_dsl.project.settings import BasicAuth, BrowserSettings, is_secret_key
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.nodes import quoted
from arbigent_dsl.source.values import Record

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_SET_BY_THE_BROWSER = ("host", "cookie", "content-length", "connection", "transfer-encoding", "upgrade")


def read_browser_settings(web: Record | None, phrases: Phrases, problems: Collector) -> BrowserSettings | None:
    """Nothing where none of them is written."""
    if not web:
        return None
    width, height = map(int, re.findall(r"\d+", web["viewport"])) if "viewport" in web else (0, 0)
    account = web["basicAuth"]
    settings = BrowserSettings(
        browser=web.get("browser"),
        device=web.get("device"),
        viewport=(width, height) if width else None,
        locale=web.get("locale"),
        timezone=_timezone(web, problems) if "timezone" in web else None,
        color_scheme=web.get("colorScheme"),
        clock=_clock(web, problems) if "clock" in web else None,
        headers=_headers(web["headers"], phrases, problems) if web["headers"] else {},
        basic_auth=BasicAuth(*(_text(account, key, phrases, problems) for key in ("username", "password")))
        if account and "username" in account and "password" in account
        else None,
        ignore_https_errors=web.get("ignoreHttpsErrors"),
    )
    return None if settings == BrowserSettings() else settings


def _timezone(web: Record, problems: Collector) -> str:
    name: str = web["timezone"]
    # Windows has no list of them, and then the browser has the last word.
    if (known := available_timezones()) and name not in known:
        hint = problems.suggest(name, sorted(known)) or "write a name such as Europe/Berlin"
        problems.error(web.at("timezone"), "web", f"there is no time zone {quoted(name)}", hint)
    return name


def _clock(web: Record, problems: Collector) -> str | None:
    try:
        moment = datetime.fromisoformat(web["clock"])
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo is None:
        message = '"clock" must be a date and a time with its offset'
        problems.error(web.at("clock"), "web", message, "write it as 2030-01-31T09:00:00Z, or end it with +01:00")
    return moment.isoformat() if moment else None


def _headers(headers: Record, phrases: Phrases, problems: Collector) -> dict[str, Template]:
    for name in headers:
        if not _HEADER_NAME.fullmatch(name):
            problems.error(headers.key_at(name), "web", f"{quoted(name)} is not the name of a header")
        elif name.lower() in _SET_BY_THE_BROWSER:
            problems.error(headers.key_at(name), "web", f"only the browser can set the header {quoted(name)}")
    return {name.lower(): _text(headers, name, phrases, problems) for name in headers}


def _text(record: Record, key: str, phrases: Phrases, problems: Collector) -> Template:
    text = phrases.template(record.scalar(key))
    if is_secret_key(key) and text.parts and not text.names:
        message = f"the secret {quoted(key)} is written out, so it will be in the plan"
        hint = "name an environment variable under settings.secrets, and read it as a {{variable}}"
        problems.warning(record.at(key), "literal-secret", message, hint)
    return text
