"""What one model or server refuses and others take. It is learnt from the refusal, since no list of names keeps up."""

import re
from enum import Enum
from typing import Any

from arbigent.models.contract import Request
from arbigent.models.transport import Answer


class Quirk(Enum):
    """Each value says what is done about it."""

    TOOLS_NEED_RESPONSES = "takes tools only through the Responses API, which is used from now on"
    NO_TOOLS = "takes no tools, so they are described in the prompt from now on"
    DROPS_TOOLS = "may not be shown its tools by the server, so they are described in the prompt too"
    NO_TOOL_CHOICE = "cannot be made to call a tool, so it is only asked to from now on"
    NO_CACHE_BREAKPOINT = "takes no cache breakpoint, so none is sent"
    NO_TEMPERATURE = "takes no temperature, so none is sent"


_SAYS_NO = re.compile(r"support|deprecated|unknown|invalid|not permitted|requires", re.IGNORECASE)


def quirk_in(answer: Answer, request: Request, body: dict[str, Any]) -> Quirk | None:
    """The part of `body` that the answer refuses, if the request can do without it."""
    text = answer.text
    if answer.status not in (400, 404, 422, 500) or not _SAYS_NO.search(text):
        return None
    if "tools" in body and "Function tools with reasoning_effort are not supported" in text:
        return Quirk.TOOLS_NEED_RESPONSES if request.options.use_responses_api is None else None
    if "tools" in body and re.search("does not support tools|tools param requires --jinja", text):
        return Quirk.NO_TOOLS
    if "tool_choice" in body and re.search("tool[_ ]choice", text):
        return Quirk.NO_TOOL_CHOICE
    if "prompt_cache_options" in body and "prompt_cache" in text:
        return Quirk.NO_CACHE_BREAKPOINT
    if "temperature" in body and "temperature" in text and re.search("support|deprecated", text):
        return Quirk.NO_TEMPERATURE
    return None
