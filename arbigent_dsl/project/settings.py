"""A project's settings, as the project model and the plan both hold them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import Platform, Tolerance

BrowserName = Literal["chromium", "firefox", "webkit"]
MaestroEngine = Literal["auto", "cli", "builtin"]

UNIQUE = "unique"
BASE_URL = "baseUrl"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_OWNERS = (
    "access|account|admin|api|app|auth|card|client|db|encryption|licen[cs]e|login|master|priv|private|recovery|service|"
    "signing|ssh|test|user|wallet"
)
# Whole words, so that "keyboard", "sortKey", "boardingPass" and "isPrivate" stay readable.
_SECRET_WORDS = re.compile(
    r"(?!(?:is|has|use|show) ).*\b(?:passwd|pwd|pass ?(?:phrase|code)|private|mnemonics?|nsec|pkey|credentials?|jwt|"
    rf"bearer|cvv|cvc|(?:seed|recovery) ?(?:phrase|words)|(?:{_OWNERS}) ?(?:keys?|pass|pin))\b|(?:pass|pin)$"
)


@dataclass(frozen=True, slots=True)
class Server:
    """Something to start before the run: a shell `command`, or a `directory` to serve on a free port."""

    command: str | None = None
    directory: str | None = None
    timeout_ms: int = 60_000
    reuse: bool = False
    """Use one that answers already, instead of refusing to run."""


@dataclass(frozen=True, slots=True)
class BasicAuth:
    username: Template
    password: Template


@dataclass(frozen=True, slots=True)
class BrowserSettings:
    """Those keys of `web` that a scenario may set too. What is not written is `None`."""

    browser: BrowserName | None = None
    device: str | None = None
    viewport: tuple[int, int] | None = None
    locale: str | None = None
    timezone: str | None = None
    color_scheme: Literal["light", "dark"] | None = None
    clock: str | None = None
    """A moment in ISO 8601, with its offset."""
    headers: Mapping[str, Template] = field(default_factory=dict)
    """By name, in lower case."""
    basic_auth: BasicAuth | None = None
    ignore_https_errors: bool | None = None

    def overridden_by(self, other: "BrowserSettings") -> "BrowserSettings":
        """Headers add up. A device brings its own viewport."""
        written: dict[str, Any] = {
            one.name: value for one in fields(other) if (value := getattr(other, one.name)) is not None
        }
        written["headers"] = {**self.headers, **other.headers}
        base = replace(self, viewport=None) if other.device else self
        return replace(base, **written)

    @property
    def variable_names(self) -> list[str]:
        account = (self.basic_auth.username, self.basic_auth.password) if self.basic_auth else ()
        return [name for text in (*self.headers.values(), *account) for name in text.names]


@dataclass(frozen=True, slots=True)
class WebSettings:
    base_url: Template | None = None
    server: Server | None = None
    viewport: tuple[int, int] = (1280, 800)
    options: BrowserSettings | None = None

    @property
    def picks_its_port(self) -> bool:
        """Whether the app is served on a free port, and so gets its address only then."""
        return self.server is not None and (self.server.directory is not None or self.base_url is None)


@dataclass(frozen=True, slots=True)
class AndroidSettings:
    app: str | None = None
    reverse: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class IosSettings:
    """`server.command` starts WebDriverAgent."""

    server: Server | None = None
    app: str | None = None


@dataclass(frozen=True, slots=True)
class MaestroSettings:
    engine: MaestroEngine = "auto"
    extra_commands: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class PromptSettings:
    system_prompts: tuple[str, ...] | None = None
    system_prompts_for_tv: tuple[str, ...] | None = None
    additional_system_prompts: tuple[str, ...] = ()
    user_prompt_template: str | None = None
    app_ui_structure: str = ""
    scenario_generation_custom_instruction: str = ""


@dataclass(frozen=True, slots=True)
class AiOptions:
    temperature: float | None = None
    image_detail: Literal["high", "low"] | None = None
    image_format: Literal["png", "webp", "lossy_webp"] | None = None
    historical_step_limit: int | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    use_responses_api: bool | None = None


@dataclass(frozen=True, slots=True)
class McpServer:
    """A server on standard input and output (`command`) or on HTTP (`url`)."""

    name: str
    command: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    enabled: bool = True


@dataclass(frozen=True, slots=True)
class Prices:
    """Money per million tokens."""

    input: float
    output: float
    cached_input: float | None = None
    currency: str = "USD"


@dataclass(frozen=True, slots=True)
class Settings:
    platform: Platform | None = None
    timeout_ms: int = 10_000
    variables: Mapping[str, Template] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict)
    """From a variable's name to the environment variable that holds its value."""
    web: WebSettings = WebSettings()
    android: AndroidSettings = AndroidSettings()
    ios: IosSettings = IosSettings()
    maestro: MaestroSettings = MaestroSettings()
    prompt: PromptSettings = PromptSettings()
    ai_options: AiOptions = field(default_factory=AiOptions)
    mcp_servers: tuple[McpServer, ...] = ()
    prices: Prices | None = None
    tolerate: tuple[Tolerance, ...] = ()
    use_routes: bool = True
    """False under an explicit `Disabled` cache strategy."""


def is_secret_name(name: str) -> bool:
    """Whether a variable is a secret by its name alone."""
    if any(word in name.casefold() for word in ("password", "secret", "token")):
        return True
    # PWD is the shell's working folder.
    return name != "PWD" and _SECRET_WORDS.match(" ".join(_WORD.findall(name)).lower()) is not None


def is_secret_key(key: str) -> bool:
    """The same, for a key that may also be an HTTP header."""
    return is_secret_name(key) or key.casefold() == "authorization"


def variable_defaults(settings: Settings) -> dict[str, Template]:
    """`settings.variables`, and `web.baseUrl` as the default of `{{baseUrl}}` unless it reads that variable."""
    url = settings.web.base_url
    built_in = {BASE_URL: url} if url and BASE_URL not in url.names else {}
    return {**built_in, **settings.variables}
