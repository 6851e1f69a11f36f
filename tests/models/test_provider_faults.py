import socket
import threading
import time
from email.utils import formatdate

import pytest

from arbigent.core.clock import Clock
from arbigent.core.errors import EnvironmentFault, FatalFault, Interrupted, TimeLimitReached
from tests.models.harness import CLICK, CLICKED, KEY, REQUEST, error, with_options
from tests.support.provider_server import Raw, in_turn

HTML = "<!doctype html><html><head><title>Sign in &amp; continue</title></head><body>goal_achieved</body></html>"


def gemini_error(status, message, *details):
    return Raw([{"error": {"code": status, "message": message, "details": list(details)}}], status)


def fault_of(model, request=REQUEST):
    with pytest.raises(EnvironmentFault) as raised:
        model.ask(request)
    return raised.value


@pytest.fixture
def stalled(server):
    released = threading.Event()
    server.script = lambda asked: (released.wait(60), CLICK)[1]
    yield
    released.set()


@pytest.mark.parametrize(
    "trouble",
    [
        error(500, "The server had an error"),
        error(529, "Overloaded", type="overloaded_error"),
        error(408, "Timed out"),
        error(429, "Rate limit reached", code="rate_limit_exceeded"),
        gemini_error(429, "You exceeded your current quota", {"violations": [{"quotaId": "RequestsPerMinute"}]}),
        Raw(HTML, 502),
        Raw(status=None),
        Raw('{"choices": [{"mess'),
        Raw(""),
        Raw({"error": {"message": "Upstream failed", "code": 502}}),
    ],
)
def test_a_passing_fault_is_tried_again(models, server, trouble):
    server.script = in_turn(trouble, CLICK)
    assert models.open().ask(REQUEST).call == CLICKED
    assert len(server.requests) == 2
    assert [level for level, _ in models.logged] == ["warn"]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_tries_are_bounded_and_pauses_grow(models, server, provider):
    server.script = in_turn(error(503, "Come back later"))
    fault = fault_of(models.open(provider))
    assert type(fault) is EnvironmentFault
    assert fault.message.startswith(f"after 5 tries, {provider} at {server.url}/")
    assert fault.message.endswith("failed (HTTP 503): Come back later")
    assert len(server.requests) == 5
    assert all(least <= pause <= least * 1.25 for least, pause in zip([0.5, 1, 2, 4], models.clock.pauses, strict=True))


def test_a_rate_limit_is_waited_out_for_over_a_minute(models, server):
    server.script = in_turn(error(429, "Slow down"))
    fault_of(models.open())
    assert 60 < sum(models.clock.pauses) < 100


@pytest.mark.parametrize(
    ("answer", "pause"),
    [
        (error(429, "Slow down", {"Retry-After": "7"}), 7),
        (error(503, "Busy", {"Retry-After": "0"}), 0),
        (error(429, "Slow down", {"Retry-After": "7", "retry-after-ms": "6500"}), 6.5),
        (gemini_error(429, "Slow down", {"retryDelay": "12s"}), 12),
    ],
)
def test_retry_after_is_honoured(models, server, answer, pause):
    server.script = in_turn(answer, CLICK)
    models.open().ask(REQUEST)
    assert models.clock.pauses == [pause]


def test_retry_after_may_be_a_date(models, server):
    busy = lambda: error(503, "Busy", {"Retry-After": formatdate(time.time() + 100, usegmt=True)})  # noqa: E731
    server.script = lambda asked: busy() if len(server.requests) == 1 else CLICK
    models.open().ask(REQUEST)
    assert 60 < models.clock.pauses[0] <= 100


@pytest.mark.parametrize("written", ["soon", "-5", "nan", "inf"])
def test_a_senseless_retry_after_is_ignored(models, server, written):
    server.script = in_turn(error(503, "Busy", {"Retry-After": written}), CLICK)
    models.open().ask(REQUEST)
    assert 0.5 <= models.clock.pauses[0] < 1


@pytest.mark.parametrize(
    ("provider", "answer", "said"),
    [
        ("openai", error(401, "Incorrect API key provided"), "Incorrect API key provided"),
        ("openai", error(403, "No access to this model"), "No access to this model"),
        ("openai", error(429, "You exceeded your quota", code="insufficient_quota"), "You exceeded your quota"),
        ("openai", Raw({"error": {"message": "Add credits", "code": 402}}), "Add credits"),
        ("openai", Raw({"error": 'model "lava" not found'}, 404), 'model "lava" not found'),
        ("openai", error(429, "Daily limit", {"Retry-After": "3600"}), "pause of 3600 s"),
        ("openai", Raw("", 307, {"Location": "/v2/chat?key=1"}), "redirects (HTTP 307) to /v2/chat"),
        ("azureopenai", error(404, "No such deployment", code="DeploymentNotFound"), "No such deployment"),
        ("gemini", gemini_error(400, "API key not valid. Please pass a valid API key."), "API key not valid."),
        ("gemini", gemini_error(429, "Quota exceeded", {"violations": [{"quotaId": "RequestsPerDay"}]}), "exceeded"),
        ("anthropic", error(401, "invalid x-api-key", type="authentication_error"), "invalid x-api-key"),
        ("anthropic", error(400, "Your credit balance is too low"), "Your credit balance is too low"),
    ],
)
def test_a_lasting_fault_stops_every_worker_at_once_in_the_providers_words(models, server, provider, answer, said):
    server.script = in_turn(answer)
    source = models.source(provider)
    for _worker in range(2):
        fault = fault_of(source.open(models.clock))
        assert type(fault) is FatalFault
        assert said in fault.message
        assert fault.hint
    assert (len(server.requests), models.clock.pauses) == (1, [])


def test_a_rejected_request_is_not_repeated_and_spares_the_run(models, server):
    server.script = in_turn(error(400, "This model's maximum context length is 4096 tokens"), CLICK)
    model = models.open()
    fault = fault_of(model)
    assert type(fault) is EnvironmentFault
    assert "longer context" in fault.hint
    assert len(server.requests) == 1
    assert model.ask(REQUEST).call == CLICKED


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (HTML, 'an HTML page titled "Sign in & continue"'),
        ("", "an empty body"),
        ({"status": "ok"}, '{"status": "ok"}'),
        ({"choices": None, "error": {"message": "No backend"}}, "No backend"),
        ("\x1b[2J" + "x" * 5000, "[2J" + "x" * 596 + "…"),
        ("[" * 100_000, "[" * 600 + "…"),
    ],
    ids=["html", "empty", "other json", "error object", "long", "deep"],
)
def test_a_200_that_is_no_reply_is_a_fault(models, server, body, said):
    server.script = in_turn(Raw(body))
    assert fault_of(models.open()).message.endswith(f"is not a model's reply (HTTP 200): {said}")


def test_a_failed_response_is_a_fault(models, server):
    server.script = in_turn(Raw({"status": "failed", "output": [], "error": {"message": "The model broke"}}))
    assert "The model broke" in fault_of(models.open(), with_options(use_responses_api=True)).message


def test_a_provider_that_stays_down_ends_the_run_but_one_that_recovers_does_not(models, server):
    model = models.open()
    kinds = []
    for up in False, False, True, False, False, False:
        server.script = in_turn(CLICK if up else error(500, "Down"))
        kinds.append(model.ask(REQUEST).call if up else type(fault_of(model)))
    assert kinds == [EnvironmentFault, EnvironmentFault, CLICKED, EnvironmentFault, EnvironmentFault, FatalFault]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_server_that_is_not_listening_is_named(models, provider):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        fault = fault_of(models.open(provider, endpoint=endpoint))
    assert f"at {endpoint}/" in fault.message
    assert "cannot be reached" in fault.message


def test_a_silent_server_is_asked_only_twice(models, stalled):
    fault = fault_of(models.open(timeout_s=0.2))
    assert fault.message.startswith("after 2 tries")
    assert fault.message.endswith("did not answer within 0.2 s")


def test_a_steps_time_limit_ends_the_wait(models, stalled):
    with pytest.raises(TimeLimitReached), models.clock.limit(0.2, "too slow"):
        models.open().ask(REQUEST)


def test_a_cancel_ends_a_pause(models, server):
    clock = Clock()
    server.script = lambda asked: (clock.cancel.set(), error(429, "Slow down", {"Retry-After": "100"}))[1]
    with pytest.raises(Interrupted):
        models.source().open(clock).ask(REQUEST)
    assert len(server.requests) == 1


def test_a_message_shows_no_key_secret_or_query(models, server):
    server.script = in_turn(error(401, f"Bad key {KEY} for hunter2"))
    fault = fault_of(models.open(endpoint=f"{server.url}?code=private", secrets={"password": "hunter2"}))
    assert fault.message == (
        f"openai at {server.url}/chat/completions refused access (HTTP 401): "
        "Bad key {{api-key}} for {{password}}"
    )
    assert server.requests[0].query == {"code": "private"}


def test_a_proxy_setting_that_the_client_cannot_use_is_named(models, server, monkeypatch):
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("https_proxy", server.origin.replace("http", "gopher"))
    fault = fault_of(models.open())
    assert type(fault) is FatalFault
    assert "proxy" in fault.message


@pytest.mark.parametrize(
    ("provider", "answer", "hint"),
    [
        ("azureopenai", error(410, "The model has been retired", code="ModelDeprecated"), "--azure-openai-model-name"),
        ("gemini", gemini_error(400, "User location is not supported for the API use."), "region"),
        ("gemini", gemini_error(429, "Quota exceeded for metric: free_tier_requests, limit: 0, model: m"), "billing"),
    ],
)
def test_a_model_that_this_account_cannot_have_ends_the_run_at_once(models, server, provider, answer, hint):
    server.script = in_turn(answer)
    fault = fault_of(models.open(provider))
    assert (type(fault), len(server.requests)) == (FatalFault, 1)
    assert hint in fault.hint
