from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from arbigent.agent.interception import Interceptors
from arbigent.agent.mcp_tools import McpTools
from arbigent.core.results import ActionResult, Attachment, Method, Usage
from arbigent.models.contract import Model, Reply, Request
from arbigent.screen.waiter import Waiter
from arbigent_dsl.language.templates import Template, Variable
from arbigent_dsl.project.settings import Settings


@dataclass(slots=True, kw_only=True)
class StepContext:
    """What one step works with, and what it has to tell once it ends, however it ends."""

    waiter: Waiter
    model: Model
    require_model: Callable[[], None] = lambda: None
    """Raises `FatalFault` where no model can be asked, as without a key."""
    settings: Settings
    values: Mapping[str, str]
    """Every variable, secrets included."""
    fresh: Collection[str] = ()
    """The variables that differ at each attempt: captured ones, `unique` and those made from it."""
    keep: Callable[[str, bytes], str]
    """Stores a file among the results, given a path for it there, and returns the path that it got."""
    on_action: Callable[[ActionResult], None]
    interceptors: Interceptors = field(default_factory=Interceptors)
    mcp: McpTools | None = None
    solver: str = "the model"
    """What messages call whoever is in the model's place."""
    also_named: set[str] = field(default_factory=set)
    """Variables that a person in that place typed by name, which count as if the goal had named them."""

    method: Method | None = None
    spent: list[Usage] = field(default_factory=list)
    last_api_call: str | None = None
    actions: list[ActionResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)

    def ask(self, request: Request) -> Reply:
        """The one way to the model, so that nothing reaches it uncounted or with a secret in it."""
        reply = self.model.ask(self.waiter.secrets.redact_all(request))
        self.spent.append(reply.usage)
        self.last_api_call = reply.api_call
        self.waiter.grow_stale()
        return reply

    def report(self, action: ActionResult) -> None:
        self.actions.append(action)
        self.on_action(action)

    def attach(self, kind: str, path: str, content: bytes) -> None:
        self.attachments.append(Attachment(kind, self.keep(path, content)))

    def for_model(self, text: Template) -> str:
        """With its variables filled in, but for secrets."""
        return self.waiter.secrets.redact(text.render(self.values))

    def secrets_in(self, text: Template) -> set[str]:
        """Those whose values it holds. A placeholder that came in as data, as by a capture, names nothing."""
        plain, shown = text.render(self.values), self.for_model(text)
        written = {name: str(Variable(name)) for name in self.waiter.secrets.values}
        return {name for name, placeholder in written.items() if shown.count(placeholder) > plain.count(placeholder)}
