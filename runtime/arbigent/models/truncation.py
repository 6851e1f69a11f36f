"""Local servers shorten a request that does not fit their context, and answer as if they had read all of it."""

import json
import re
from dataclasses import replace

import msgspec

from arbigent.models.contract import Picture, Request
from arbigent.models.wire.common import Completion

HINT = "give the model a context of 16,000 tokens or more; for Ollama, set OLLAMA_CONTEXT_LENGTH where it is started"

_FEWEST_AFTER_A_CUT = 1024
"""Half of the shortest context in use. A lower count is a placeholder, or leaves out what was cached."""
_OLLAMA_TOKENS_PER_PICTURE = 768
# Tokenizers split text into about these pieces before they split it further.
_PIECE = re.compile(r"[\u3040-\u9fff]{1,3}|[^\w\n]?[^\W\d]+|\d{1,3}| ?[^\w\s]+")
_TOKENS_PER_PIECE = 0.8


class _Loaded(msgspec.Struct):
    name: str
    context_length: int = 0


class _Listing(msgspec.Struct):
    models: list[_Loaded]


def with_text_last(request: Request) -> Request:
    """The pictures, then all text as one part. Ollama makes a message of each part, and always keeps the last."""
    pictures = [part for part in request.parts if isinstance(part, Picture)]
    labels = (f"(picture {number})" if len(pictures) > 1 else "" for number in range(1, len(pictures) + 1))
    texts = [part if isinstance(part, str) else next(labels) for part in request.parts]
    return replace(request, parts=(*pictures, "\n".join(filter(None, texts))))


def ollama_context(listing: str, model_name: str) -> int | None:
    """A loaded model's context length, from the answer to `/api/ps`."""
    try:
        loaded = msgspec.json.decode(listing, type=_Listing).models
    except msgspec.DecodeError:
        return None
    names = model_name.lower(), f"{model_name.lower()}:latest"
    return next((model.context_length or None for model in loaded if model.name.lower() in names), None)


def sign_of_truncation(request: Request, completion: Completion, context: int | None) -> str | None:
    """What in the reported usage shows that the model did not get the whole request."""
    if completion.usage is None or (read := completion.usage.input_tokens) <= _FEWEST_AFTER_A_CUT:
        return None
    if read < (fewest := _fewest_tokens(request, with_tools=completion.call is not None)):
        return f"it read {read:,} tokens of a request that has over {fewest:,}"
    pictures = sum(isinstance(part, Picture) for part in request.parts)
    # A picture is dropped when it does not fit, and the request's start when the reply fills the context.
    room = max(pictures * _OLLAMA_TOKENS_PER_PICTURE, completion.usage.output_tokens)
    if context is not None and read + room >= context:
        return f"it read {read:,} tokens and holds {context:,}, which leaves no room for all of the request and a reply"
    return None


def _fewest_tokens(request: Request, *, with_tools: bool) -> int:
    """Tools count for little, since each server words them in its own way, and some leave them out."""
    text = "\n".join([request.system, *(part for part in request.parts if isinstance(part, str))])
    tools = " ".join(f"{tool.description} {json.dumps(dict(tool.parameters))}" for tool in request.tools)
    return int(len(_PIECE.findall(text)) * _TOKENS_PER_PIECE) + with_tools * len(tools.split()) // 2
