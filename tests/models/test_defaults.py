"""Each default model is one that its provider still serves, and the first request to it is one that it takes."""

import inspect
import json
import re
from dataclasses import replace

import pytest

from arbigent.models.providers import PROVIDERS
from tests.models.documented_shapes import conforms
from tests.models.harness import CLICK, CLICKED, REQUEST, error, with_options


def openai_models():
    """Those that the SDK lists, and those of which it has a notice."""
    from openai.types.shared import chat_model

    listed, _, notices = inspect.getsource(chat_model).partition("Deprecated values:")
    return set(re.findall(r'"([\w.-]+)"', listed)), set(re.findall(r'"([\w.-]+)"', notices))


def anthropic_models():
    from anthropic._data.deprecated_models import DEPRECATED_MODELS
    from anthropic.types import model

    return set(re.findall(r'"([\w.-]+)"', inspect.getsource(model))), set(DEPRECATED_MODELS)


@pytest.mark.parametrize(
    ("provider", "catalogue"),
    [("openai", openai_models), ("azureopenai", openai_models), ("anthropic", anthropic_models)],
)
def test_the_installed_sdk_announces_no_end_of_a_default_model(provider, catalogue):
    listed, ending = catalogue()
    assert ending, "the SDK keeps its notices somewhere else now"
    assert PROVIDERS[provider].model_name in listed - ending


@pytest.fixture
def hosted(server, monkeypatch):
    """The loopback server as OpenAI's own host."""
    monkeypatch.setitem(PROVIDERS, "openai", replace(PROVIDERS["openai"], endpoint=server.url))


def test_the_default_model_gets_its_tools_through_responses_and_caches_up_to_the_goal(models, server, hosted):
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming as Documented

    assert models.open(endpoint=None).ask(REQUEST).call == CLICKED
    [asked] = server.requests
    assert (asked.path, asked.body["store"]) == ("/v1/responses", False)
    assert asked.body["prompt_cache_options"] == {"mode": "explicit"}
    assert ["prompt_cache_breakpoint" in part for part in asked.body["input"][-1]["content"]] == [True, False, False]
    assert conforms(asked.body, Documented)


def test_a_refused_cache_breakpoint_is_left_out(models, server, hosted):
    refusal = error(400, "Unknown parameter: 'prompt_cache_options'.")
    server.script = lambda asked: refusal if "prompt_cache" in json.dumps(asked.body) else CLICK
    assert models.open().ask(REQUEST).call == CLICKED
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("model_name", "chosen", "path"),
    [
        ("gpt-5.6-luna", None, "/v1/responses"),
        ("gpt-5.4", None, "/v1/chat/completions"),
        (None, False, "/v1/chat/completions"),
    ],
)
def test_an_older_model_and_the_users_choice_keep_chat_completions(models, server, hosted, model_name, chosen, path):
    models.open(model_name=model_name).ask(with_options(use_responses_api=chosen))
    assert server.requests[0].path == path


@pytest.mark.parametrize(
    ("endpoint", "path"),
    [
        ("", "/openai/responses"),
        ("/openai/deployments/gpt-6-sol/", "/openai/responses"),
        ("/openai/deployments/gpt-35-turbo/", "/openai/deployments/gpt-35-turbo/chat/completions"),
    ],
)
def test_on_azure_the_deployments_name_decides_the_first_request(models, server, endpoint, path):
    models.open("azureopenai", endpoint=server.origin + endpoint).ask(REQUEST)
    assert server.requests[0].path == path
