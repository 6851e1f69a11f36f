"""Takes secrets, cookies and authorization headers out of a Playwright trace."""

import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from arbigent.core.secrets import Secrets
from arbigent.screen.checks import without_credentials
from arbigent_dsl.project.settings import is_secret_key

_MASK = "***"
_LOGS = (".trace", ".network", ".stacks")
_PICTURES = (".jpeg", ".jpg", ".png", ".webp", ".gif", ".woff", ".woff2", ".ttf")
_CARRIERS = re.compile("cookie|authorization|csrf|xsrf|session", re.IGNORECASE)
_LISTS_OF_CREDENTIALS = ("cookies", "localStorage")
# A shorter one, such as "true" or "en-US", is no credential, and hiding it everywhere would garble the trace.
_SHORTEST = 8


def scrubbed(trace: Path, secrets: Secrets) -> bytes:
    """A credential is first found where the trace names it, and then hidden wherever else it stands."""
    found: set[str] = set()
    buffer = BytesIO()
    with zipfile.ZipFile(trace) as source, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as target:
        logs = {
            name: [_masked(json.loads(line), found) for line in source.read(name).splitlines() if line.strip()]
            for name in source.namelist()
            if name.endswith(_LOGS)
        }
        credentials = Secrets({f"credential {at}": value for at, value in enumerate(found)})

        def clean(text: str) -> str:
            return credentials.redact(secrets.redact(text), lambda _: _MASK)

        for name in source.namelist():
            if name in logs:
                content = "".join(json.dumps(_each_text(event, clean)) + "\n" for event in logs[name]).encode()
            elif name.endswith(_PICTURES):
                content = source.read(name)
            else:
                text = clean(source.read(name).decode(errors="surrogateescape"))
                is_data = not name.endswith((".html", ".css", ".js", ".svg"))
                content = (without_credentials(text) if is_data else text).encode(errors="surrogateescape")
            target.writestr(name, content)
    return buffer.getvalue()


def _masked(value: Any, found: set[str], key: str = "") -> Any:
    """`key` is the one that it stands under. Headers, cookies and fields are all maps of a name and a value."""
    if isinstance(value, list):
        return [_masked(item, found, key) for item in value]
    if not isinstance(value, dict):
        return value
    name, text = value.get("name"), value.get("value")
    is_pair = isinstance(name, str) and isinstance(text, str)
    if is_pair and (key in _LISTS_OF_CREDENTIALS or _is_credential(str(name))):
        found.update(part for part in _parts(str(name), str(text)) if len(part) >= _SHORTEST)
        return value | {"value": _MASK}
    if key == "httpCredentials":
        return value | {"password": _MASK}
    return {inner: _masked(item, found, inner) for inner, item in value.items()}


def _is_credential(name: str) -> bool:
    return not name.lower().startswith("access-control") and (is_secret_key(name) or bool(_CARRIERS.search(name)))


def _parts(name: str, text: str) -> Iterator[str]:
    if name.lower() in ("cookie", "set-cookie"):
        pairs: Iterable[str] = text.split(";") if name.lower() == "cookie" else re.findall(r"(?m)^[^;\n]*", text)
        yield from (pair.partition("=")[2].strip('" ') for pair in pairs)
    else:
        # Without its scheme, such as "Bearer".
        yield text.rpartition(" ")[2] if name.lower().endswith("authorization") else text


def _each_text(value: Any, clean: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_each_text(item, clean) for item in value]
    if isinstance(value, dict):
        return {key: _each_text(item, clean) for key, item in value.items()}
    return clean(value) if isinstance(value, str) else value
