"""The built-in providers, and where each request to one of them goes."""

import os
import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import parse_qsl, quote, urlsplit

from arbigent.core.addresses import is_http_url
from arbigent.core.errors import FatalFault, UsageError
from arbigent.models.options import ModelOptions

Api = Literal["chat/completions", "responses", "v1/messages"]

_OPENAI_MODEL = "gpt-6.2-sol"
_REASONS_BY_DEFAULT = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_AZURE_API_VERSION = "2024-10-21"
_AZURE_RESPONSES_API_VERSION = "2025-04-01-preview"
_AZURE_FIRST_WITH_RESPONSES = "2025-03-01"
_AZURE_PATH = re.compile(r"(?P<root>.*?)(?:/openai(?:/deployments/(?P<deployment>[^/]+)|(?P<v1>/v1))?)?")
_OPERATION = re.compile(r"/(chat/completions|responses|messages)$")


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    flag_prefix: str
    key_variable: str
    model_name: str
    endpoint: str | None
    apis: tuple[Api, ...] = ("chat/completions", "responses")
    """The wire formats that it speaks, its usual one first."""
    plain_schemas: bool = False
    """It refuses all but a few keywords in a tool's schema."""

    @property
    def package(self) -> Literal["openai", "anthropic"]:
        return "anthropic" if "v1/messages" in self.apis else "openai"

    def flag(self, option: str) -> str:
        return f"--{self.flag_prefix}-{option}"


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider("openai", "openai", "OPENAI_API_KEY", _OPENAI_MODEL, "https://api.openai.com/v1/"),
        Provider("azureopenai", "azure-openai", "AZURE_OPENAI_API_KEY", _OPENAI_MODEL, None),
        Provider(
            "gemini",
            "gemini",
            "GEMINI_API_KEY",
            "gemini-flash-latest",
            "https://generativelanguage.googleapis.com/v1beta/openai/",
            apis=("chat/completions",),
            plain_schemas=True,
        ),
        Provider(
            "anthropic",
            "anthropic",
            "ANTHROPIC_API_KEY",
            "claude-sonnet-5-6",
            "https://api.anthropic.com",
            apis=("v1/messages",),
        ),
    )
}


@dataclass(frozen=True, slots=True)
class Address:
    """`url` has no query and no credentials, so it can be shown."""

    url: str
    model_name: str
    query: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class Account:
    """A provider with everything that the user chose or left to its defaults."""

    provider: Provider
    origin: str
    path: str
    query: dict[str, str] = field(repr=False)
    model_name: str
    api_key: str | None = field(repr=False)
    api_version: str | None
    own_server: bool
    """The endpoint is not the provider's: a local server or a gateway, which may serve any model under any name."""

    @property
    def needs_responses(self) -> bool:
        """Whether the model is known to refuse tools in Chat Completions. Of any other, the refusal tells."""
        return not self.own_server and bool(_REASONS_BY_DEFAULT.match(self.address("responses").model_name))

    def address(self, api: Api) -> Address:
        if self.provider.name == "azureopenai":
            return self._azure_address(api)
        path = self.path.removesuffix("/v1") if api == "v1/messages" else self.path
        return Address(f"{self.origin}{path}/{api}", self.model_name, self.query)

    def _azure_address(self, api: Api) -> Address:
        """The portal shows the resource's root, a deployment's URL and the v1 API; each leads elsewhere."""
        form = _AZURE_PATH.fullmatch(self.path)
        assert form is not None
        root = f"{self.origin}{form['root']}/openai"
        if form["v1"]:
            return Address(f"{root}/v1/{api}", self.model_name, self.query)
        deployment = form["deployment"] or quote(self.model_name, safe="")
        version = self.query.get("api-version") or self.api_version
        if api == "responses":
            if not version or version < _AZURE_FIRST_WITH_RESPONSES:
                version = _AZURE_RESPONSES_API_VERSION
            query = {**self.query, "api-version": version}
            return Address(f"{root}/responses", form["deployment"] or self.model_name, query)
        query = {**self.query, "api-version": version or _AZURE_API_VERSION}
        return Address(f"{root}/deployments/{deployment}/{api}", self.model_name, query)


def check_endpoint(provider: Provider, endpoint: str) -> None:
    flag = provider.flag("endpoint")
    if not is_http_url(endpoint.strip()) or len(endpoint.split()) > 1:
        raise UsageError(f"{flag} is not an HTTP URL", hint="write it in full, such as http://localhost:11434/v1")
    parts = urlsplit(endpoint.strip())
    if parts.username or parts.password:
        raise UsageError(f"{flag} holds a user name or password", hint=f"put the key in {provider.key_variable}")


def account_for(provider: Provider, options: ModelOptions) -> Account:
    """Raises `FatalFault` when something that only the user can give is missing."""
    endpoint = options.endpoint or provider.endpoint
    if endpoint is None:
        raise FatalFault(
            f"a model is needed, and {provider.name} has no endpoint",
            hint=f"pass {provider.flag('endpoint')} https://RESOURCE.openai.azure.com",
        )
    parts = urlsplit(endpoint.strip())
    key = (options.api_key or os.environ.get(provider.key_variable, "")).strip()
    own_server = provider.endpoint is not None and parts.hostname != urlsplit(provider.endpoint).hostname
    if not key and not own_server:
        raise FatalFault(
            f"a model is needed, and there is no API key for {provider.name}",
            hint=f"set {provider.key_variable} or pass {provider.flag('api-key')}; --ai-type chooses another provider",
        )
    if not (key.isascii() and key.isprintable()):
        raise FatalFault(
            f"the API key for {provider.name} holds a line break or a character outside ASCII",
            hint="copy it again from the provider",
        )
    return Account(
        provider=provider,
        origin=f"{parts.scheme}://{parts.netloc}",
        path=_OPERATION.sub("", parts.path.rstrip("/")),
        query=dict(parse_qsl(parts.query)),
        model_name=(options.model_name or "").strip() or provider.model_name,
        api_key=key or None,
        api_version=options.api_version,
        own_server=own_server,
    )
