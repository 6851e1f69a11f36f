import pytest

from arbigent.core.errors import EnvironmentFault
from tests.models.harness import CLICK, CLICKED, REQUEST, error, with_options
from tests.support.provider_server import in_turn

NEEDS_RESPONSES = error(400, "Function tools with reasoning_effort are not supported for m in /v1/chat/completions")


@pytest.mark.parametrize(
    ("field", "refusal"),
    [
        ("tool_choice", error(400, 'tool_choice: type "tool" and "any" are not supported for this model')),
        ("temperature", error(400, "Unsupported value: 'temperature' does not support 0.2", code="unsupported_value")),
        ("temperature", error(400, "temperature is deprecated for this model")),
    ],
)
def test_a_refused_field_is_left_out_from_then_on(models, server, field, refusal):
    server.script = lambda asked: refusal if field in asked.body else CLICK
    model = models.open()
    assert [model.ask(with_options(temperature=0.2)).call for _ in range(2)] == [CLICKED, CLICKED]
    assert [field in asked.body for asked in server.requests] == [True, False, False]
    assert len(models.logged) == 1


def test_a_temperature_out_of_range_is_the_users_to_mend(models, server):
    server.script = in_turn(error(400, "Invalid 'temperature': decimal above maximum value"), CLICK)
    with pytest.raises(EnvironmentFault, match="above maximum"):
        models.open().ask(with_options(temperature=9))


def test_a_model_whose_tools_need_responses_gets_them_there(models, server):
    server.script = lambda asked: CLICK if asked.path == "/v1/responses" else NEEDS_RESPONSES
    assert models.open().ask(REQUEST).call == CLICKED


def test_but_not_against_the_users_choice(models, server):
    server.script = in_turn(NEEDS_RESPONSES, CLICK)
    with pytest.raises(EnvironmentFault, match="Function tools with reasoning_effort"):
        models.open().ask(with_options(use_responses_api=False))


@pytest.mark.parametrize(
    "refusal", [error(400, "gemma3 does not support tools"), error(500, "tools param requires --jinja flag")]
)
def test_a_server_without_tools_gets_them_as_text(models, server, refusal):
    server.script = lambda asked: refusal if asked.tools else '{"name": "click", "arguments": {"element": 3}}'
    assert models.open().ask(REQUEST).call == CLICKED
    assert '"name": "click", "description": "Click an element."' in server.requests[1].system
    assert "tool_choice" not in server.requests[1].body


def test_adapting_is_bounded(models, server):
    server.script = in_turn(NEEDS_RESPONSES)
    with pytest.raises(EnvironmentFault):
        models.open().ask(REQUEST)
    assert len(server.requests) == 2


def test_a_server_that_drops_tools_in_silence_gets_them_in_the_prompt_until_it_calls_one(models, server):
    server.script = in_turn("The picture shows a shop.", CLICK, "Prose again.", CLICK)
    model = models.open()
    for _ in range(4):
        model.ask(REQUEST)
    assert ["Click an element." in asked.system for asked in server.requests] == [False, True, False, False]
    assert all(asked.tools == ["click"] for asked in server.requests)


@pytest.mark.parametrize(
    ("given", "sent"),
    [("2024-10-21", "2025-04-01-preview"), ("2025-01-01-preview", "2025-04-01-preview"), ("2025-03-01-preview",) * 2],
)
def test_azure_is_asked_for_responses_in_a_version_that_has_them(models, server, given, sent):
    server.script = lambda asked: CLICK if asked.path == "/openai/responses" else NEEDS_RESPONSES
    endpoint = f"{server.origin}/openai/deployments/prod/chat/completions?api-version={given}"
    assert models.open("azureopenai", endpoint=endpoint).ask(REQUEST).call == CLICKED
    assert [asked.query["api-version"] for asked in server.requests] == [given, sent]
