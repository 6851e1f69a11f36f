"""What an app does behind its screen, as a driver reports it."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote, urlsplit

LONGEST_DOWNLOAD = 10 * 2**20
"""This many bytes of a download are read."""
_READING_METHODS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True, slots=True, kw_only=True)
class HttpRequest:
    method: str
    url: str
    kind: Literal["page", "data", "asset", "beacon"] = "data"
    own_site: bool = True
    """It goes to the site of the page, or to that of the base URL."""
    body: str | None = field(default="", repr=False)
    """What was sent. `None` where the browser does not tell."""
    graphql: Literal["", "query", "mutation"] = ""
    operation: str = ""
    """The name of a GraphQL operation."""
    status: int | None = None
    refused: bool = False
    """The answer reports an error, whatever its status."""
    record: frozenset[str] = field(default=frozenset(), repr=False)
    """The texts of the record whose key ends the path, if the page has read the list of such records."""
    other_records: frozenset[str] = field(default=frozenset(), repr=False)
    failure: str = ""
    """Why no answer came."""
    cancelled: bool = False
    """The page gave it up, as by leaving, or the test took the browser offline."""
    aborted: bool = False
    """The page cancelled it with no action or navigation in between, as on a timeout of its own."""
    pending: bool = False
    """Its answer has not fully arrived."""
    prompted: bool = True
    """It followed an action or a page load closely, and so is no background traffic."""
    started: float = 0.0
    """In seconds, from any fixed moment."""

    @property
    def may_write(self) -> bool:
        """Whether it could change data, wherever it goes."""
        return self.method not in _READING_METHODS and self.kind != "beacon" and self.graphql != "query"

    @property
    def is_write(self) -> bool:
        return self.may_write and self.own_site

    @property
    def unanswered(self) -> bool:
        return self.pending and self.status is None

    @property
    def origin(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.url).path) or "/"

    @property
    def address(self) -> str:
        """As reports show it. The query is left out, since it may hold a token."""
        return ("" if self.own_site else self.origin) + self.path + (f"#{self.operation}" if self.operation else "")

    @property
    def status_class(self) -> str:
        """Such as `2xx`. Empty without an answer."""
        return "" if self.status is None else "refused" if self.refused else f"{self.status // 100}xx"

    @property
    def succeeded(self) -> bool:
        return self.status_class in ("2xx", "3xx")

    @property
    def went_wrong(self) -> bool:
        return not self.succeeded and not self.unanswered and not (self.cancelled and self.status is None)

    @property
    def outcome(self) -> str:
        if self.status is not None:
            return (
                f"was answered {self.status}"
                + f" with {'GraphQL errors' if self.graphql else 'an error'}" * self.refused
            )
        if self.pending:
            return "was never answered"
        return "was cancelled before its answer" if self.cancelled else f"got no answer ({self.failure})"

    def __str__(self) -> str:
        return f"{self.method} {self.address} {self.outcome}"


@dataclass(frozen=True, slots=True)
class PageError:
    message: str
    uncaught: bool = True
    """An exception, and not a line that the app chose to log."""
    foreign: bool = False
    """Another site's script threw it as it started, which is as if that script had not loaded."""

    def __str__(self) -> str:
        return f"uncaught {self.message}" if self.uncaught else f"console error: {self.message}"


@dataclass(frozen=True, slots=True)
class BrowserDialog:
    """A native alert, confirm or prompt."""

    message: str


@dataclass(frozen=True, slots=True)
class Download:
    name: str
    content: bytes = field(default=b"", repr=False)
    """Its start, if it is very large."""
    failure: str = ""
    pending: bool = False

    @property
    def complete(self) -> bool:
        return not (self.pending or self.failure)


AppEvent = HttpRequest | PageError | BrowserDialog | Download
