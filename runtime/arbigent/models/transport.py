"""One HTTP request through the provider's own client, which brings its authentication, proxies and pooling.

Retries and the reading of replies are ours: the clients retry a spent quota, cannot be cancelled while they wait,
and do not validate what comes back.
"""

import json
import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from arbigent.core.errors import FatalFault
from arbigent.models.providers import Account, Address

if TYPE_CHECKING:
    import anthropic
    import openai

_CONNECT_TIMEOUT_S = 10
_NO_KEY = "none"
"""The clients refuse an empty key, and a local server needs none."""


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    text: str
    headers: Mapping[str, str] = field(default_factory=dict)
    """Names are in lower case."""


class Transport:
    """Shared by all workers."""

    def __init__(self, account: Account, timeout_s: float) -> None:
        self._account = account
        self._timeout_s = timeout_s
        self._lock = threading.Lock()
        self._headers: dict[str, Any] = {}
        self._client: openai.OpenAI | anthropic.Anthropic | None = None

    def client(self) -> "openai.OpenAI | anthropic.Anthropic":
        """The first call imports the provider's package, which takes about a second. It opens no connection."""
        with self._lock:
            if self._client is None:
                try:
                    self._client = self._new_client()
                except Exception as error:
                    message = f"the client for {self._account.provider.name} cannot be set up: {error}"
                    raise FatalFault(message, hint="check the proxy and certificate variables") from error
            return self._client

    def post(self, address: Address, body: Mapping[str, Any]) -> Answer:
        """Whatever the server answered; `TimeoutError` or `ConnectionError` when it did not."""
        # A screen's text can hold half of a surrogate pair, which is not valid in UTF-8.
        content = json.dumps(body, ensure_ascii=False, default=str).encode(errors="replace")
        return self._send(self.client().post, address, content=content)

    def get(self, address: Address) -> Answer:
        return self._send(self.client().get, address)

    def _send(self, method: Callable[..., Any], address: Address, **content: bytes) -> Answer:
        import httpx2

        # A redirect would carry the key, or turn the request into a GET.
        options = {"params": address.query, "headers": self._headers, "follow_redirects": False}
        try:
            response = method(address.url, cast_to=httpx2.Response, options=options, **content)
        except Exception as error:
            # Both clients' errors carry the response, or have the HTTP library's error as their cause.
            if isinstance(refusal := getattr(error, "response", None), httpx2.Response):
                response = refusal
            elif isinstance(cause := error.__cause__, httpx2.ReadTimeout | httpx2.WriteTimeout):
                raise TimeoutError from error
            elif isinstance(cause, httpx2.RequestError):
                raise ConnectionError(str(cause) or type(cause).__name__) from error
            else:
                raise
        return Answer(response.status_code, response.text, dict(response.headers))

    def close(self) -> None:
        if self._client is not None:
            self._client.close()

    def _new_client(self) -> "openai.OpenAI | anthropic.Anthropic":
        import httpx2

        account = self._account
        key = account.api_key or _NO_KEY
        timeout = httpx2.Timeout(self._timeout_s, connect=min(self._timeout_s, _CONNECT_TIMEOUT_S))
        if account.provider.package == "anthropic":
            import anthropic

            return anthropic.Anthropic(api_key=key, base_url=account.origin, timeout=timeout, max_retries=0)

        import openai

        if account.provider.name != "openai":
            # The client adds these from the environment, where they are meant for OpenAI and may hold its key.
            custom = [
                line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
            ]
            theirs = [name for name in custom if name and name.lower() != "authorization"]
            self._headers |= dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *theirs], openai.omit)
            self._headers["Authorization"] = f"Bearer {key}"
        if account.provider.name == "azureopenai":
            self._headers |= {"api-key": key, "Authorization": openai.omit}
        return openai.OpenAI(api_key=key, base_url=account.origin, timeout=timeout, max_retries=0)
