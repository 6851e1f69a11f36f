"""A provider over HTTP: asks, adapts to what it refuses, and tries again within bounds."""

import random
import threading
from dataclasses import replace
from typing import Any

import msgspec

from arbigent.core.clock import Clock
from arbigent.core.errors import EnvironmentFault, FatalFault
from arbigent.core.events import Log
from arbigent.core.secrets import Secrets
from arbigent.models import truncation
from arbigent.models.api_log import ApiLog, parsed
from arbigent.models.contract import Reply, Request
from arbigent.models.faults import Fault, Outlook, fault_in
from arbigent.models.providers import Account, Address, Api
from arbigent.models.quirks import Quirk, quirk_in
from arbigent.models.replies import understand
from arbigent.models.transport import Transport
from arbigent.models.wire import chat, messages, responses
from arbigent.models.wire.common import Completion, WireFormat
from arbigent.models.wire.plain_schema import with_plain_schema
from arbigent.models.written_calls import with_tools_in_the_prompt

MOST_TRIES = 5
MOST_TIME_OUTS = 2
"""Fewer, because each is slow and the provider may bill for it."""
LONGEST_PAUSE_S = 120
MOST_OUTAGES = 3
"""After this many questions in a row without a reply, the scenarios that are left would only wait in turn."""

_FIRST_PAUSE_S = 0.5
_FIRST_PAUSE_AT_A_RATE_LIMIT_S = 5
_LONGEST_IMPORT_S = 120
_FORMATS: dict[Api, WireFormat] = {"chat/completions": chat, "responses": responses, "v1/messages": messages}


class Service:
    """Shared by all workers, so that what one learns about the provider holds for all."""

    def __init__(
        self, account: Account, *, timeout_s: float, secrets: Secrets, log: Log, api_log: ApiLog | None
    ) -> None:
        self.transport = Transport(account, timeout_s)
        self._account = account
        self._timeout_s = timeout_s
        self._secrets = secrets
        self._log = log
        self._api_log = api_log
        self._lock = threading.Lock()
        self._quirks: set[Quirk] = set()
        self._outages = 0
        self._has_called = False
        self._context_length: int | None = None

    def ask(self, request: Request, clock: Clock) -> Reply:
        clock.call(self.transport.client, _LONGEST_IMPORT_S)
        exchanges: list[dict[str, Any]] = []
        try:
            completion = self._persist(request, clock, exchanges)
        finally:
            logged_at = self._api_log.write(exchanges) if self._api_log and exchanges else None
        self._outages = 0
        if self._account.own_server:
            self._refuse_if_truncated(request, completion, clock)
        reply = understand(completion, request)
        if completion.call is not None:
            self._has_called = True
        # A server whose chat template has no place for tools drops them, and answers a forced call with prose.
        forced = "tools" in exchanges[-1]["request"] and exchanges[-1]["request"].get("tool_choice") == "required"
        if forced and not self._has_called and not reply.call and reply.text and completion.ending != "refused":
            self._learn(Quirk.DROPS_TOOLS)
        return replace(reply, api_call=logged_at)

    def _persist(self, request: Request, clock: Clock, exchanges: list[dict[str, Any]]) -> Completion:
        tries = time_outs = 0
        adapted_to: set[Quirk] = set()
        while True:
            api = self._api(request)
            address = self._account.address(api)
            outcome = self._try(request, api, address, clock, exchanges)
            if isinstance(outcome, Completion):
                return outcome
            fault, quirk = outcome
            if quirk is not None and quirk not in adapted_to:
                adapted_to.add(quirk)
                self._learn(quirk)
                continue
            tries += 1
            time_outs += fault.timed_out
            message = self._secrets.redact(f"{self._account.provider.name} at {address.url} {fault.message}")
            if fault.outlook is Outlook.LASTING:
                raise FatalFault(message, hint=fault.hint)
            if fault.outlook is Outlook.THIS_REQUEST:
                raise EnvironmentFault(message, hint=fault.hint)
            pause = _pause(fault, tries)
            if pause > LONGEST_PAUSE_S:
                raise FatalFault(f"{message} It asks for a pause of {pause:.0f} s.", hint="run again later")
            if tries >= MOST_TRIES or time_outs == MOST_TIME_OUTS:
                raise self._outage(f"after {tries} tries, {message}", fault.hint)
            self._log("warn", f"{message}; trying again in {pause:.1f} s")
            clock.sleep(pause)

    def _try(
        self, request: Request, api: Api, address: Address, clock: Clock, exchanges: list[dict[str, Any]]
    ) -> Completion | tuple[Fault, Quirk | None]:
        body = self._body(request, api, address.model_name)
        exchange: dict[str, Any] = {"url": address.url, "request": body}
        exchanges.append(exchange)
        started = clock.now()
        try:
            # The client's own time-out is for each read, and a server that trickles bytes never reaches it.
            answer = clock.call(lambda: self.transport.post(address, body), self._timeout_s)
        except TimeoutError:
            exchange["error"] = message = f"did not answer within {self._timeout_s:g} s"
            return Fault(message, Outlook.PASSING, "a slow model needs a longer --ai-timeout", timed_out=True), None
        except ConnectionError as error:
            exchange["error"] = message = f"cannot be reached: {error}"
            hint = f"check the network and {self._account.provider.flag('endpoint')}"
            return Fault(message, Outlook.PASSING, hint), None
        finally:
            exchange["seconds"] = round(clock.now() - started, 3)
        if self._api_log:
            exchange.update(status=answer.status, response=parsed(answer.text))
        if answer.status == 200:
            try:
                return _FORMATS[api].read(answer.text)
            except (msgspec.DecodeError, RecursionError) as error:
                exchange["error"] = str(error)
        # Before its message is shortened, which could leave half of a secret.
        answer = replace(answer, text=self._secrets.redact(answer.text))
        return fault_in(answer, self._account.provider), quirk_in(answer, request, body)

    def _refuse_if_truncated(self, request: Request, completion: Completion, clock: Clock) -> None:
        account = self._account
        if completion.from_ollama and self._context_length is None:
            loaded = Address(f"{account.origin}{account.path.removesuffix('/v1')}/api/ps", account.model_name)
            try:
                listing = clock.call(lambda: self.transport.get(loaded), self._timeout_s).text
            except (TimeoutError, ConnectionError):
                listing = ""
            self._context_length = truncation.ollama_context(listing, account.model_name)
        if sign := truncation.sign_of_truncation(request, completion, self._context_length):
            message = f"the reply of {account.model_name} was not used, because its context is too short: {sign}"
            raise EnvironmentFault(message, hint=truncation.HINT)

    def _api(self, request: Request) -> Api:
        apis, chosen = self._account.provider.apis, request.options.use_responses_api
        needed = self._account.needs_responses or Quirk.TOOLS_NEED_RESPONSES in self._quirks
        responses_wanted = needed if chosen is None else chosen
        return "responses" if responses_wanted and "responses" in apis else apis[0]

    def _body(self, request: Request, api: Api, model_name: str) -> dict[str, Any]:
        account = self._account
        openai = account.provider.name == "openai"
        if openai and account.own_server and api == "chat/completions":
            request = truncation.with_text_last(request)
        if account.provider.plain_schemas:
            request = replace(request, tools=tuple(map(with_plain_schema, request.tools)))
        if api == "v1/messages" and request.options.temperature is not None:
            self._learn(Quirk.NO_TEMPERATURE)
        if request.tools and Quirk.NO_TOOLS in self._quirks:
            request = replace(with_tools_in_the_prompt(request), tools=())
        elif request.tools and Quirk.DROPS_TOOLS in self._quirks and not self._has_called:
            request = with_tools_in_the_prompt(request)
        body = _FORMATS[api].body(request, model_name)
        caches = openai and account.needs_responses and Quirk.NO_CACHE_BREAKPOINT not in self._quirks
        if caches and api == "responses":
            responses.cache_up_to_the_goal(body)
        if Quirk.NO_TOOL_CHOICE in self._quirks:
            body.pop("tool_choice", None)
        if Quirk.NO_TEMPERATURE in self._quirks:
            body.pop("temperature", None)
        return body

    def _learn(self, quirk: Quirk) -> None:
        with self._lock:
            known = quirk in self._quirks
            self._quirks.add(quirk)
        if not known:
            self._log("warn" if quirk is Quirk.NO_TEMPERATURE else "info", f"{self._account.model_name} {quirk.value}")

    def _outage(self, message: str, hint: str) -> EnvironmentFault:
        with self._lock:
            self._outages += 1
            lasting = self._outages >= MOST_OUTAGES
        if lasting:
            return FatalFault(f"{MOST_OUTAGES} requests in a row got no reply; {message}", hint=hint)
        return EnvironmentFault(message, hint=hint)


def _pause(fault: Fault, tries: int) -> float:
    if fault.retry_after_s is not None:
        return fault.retry_after_s
    first = _FIRST_PAUSE_AT_A_RATE_LIMIT_S if fault.rate_limited else _FIRST_PAUSE_S
    # Workers that were turned away together should not come back together.
    return first * 2.0 ** (tries - 1) * random.uniform(1, 1.25)
