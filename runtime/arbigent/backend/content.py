"""The headers and the body of a request or a mock, with their variables filled in."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from arbigent.core.errors import LastingFailure
from arbigent_dsl.project.exchanges import Content


def rendered(content: Content, values: Mapping[str, str]) -> tuple[dict[str, str], bytes | None]:
    """The names of the headers are in lower case."""
    kind, body = "", None
    if content.json is not None:
        kind, body = "application/json", content.json.render(values)
    elif content.form is not None:
        fields = [(one.name, one.value.render(values)) for one in content.form]
        kind, body = "application/x-www-form-urlencoded", urlencode(fields)
    elif content.text is not None:
        kind, body = "text/plain; charset=utf-8", content.text.render(values)
    headers = {"content-type": kind} if kind else {}
    for one in content.headers:
        headers[one.name.lower()] = value = one.value.render(values).strip()
        if re.search(r"[\r\n\0]", value):
            raise LastingFailure(f'the value of the header "{one.name}" holds a line break')
    return headers, None if body is None else body.encode(errors="replace")
