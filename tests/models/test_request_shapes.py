from dataclasses import replace

import pytest

from arbigent.models.contract import Picture, Request, Tool
from tests.models.documented_shapes import conforms
from tests.models.harness import CLICKED, KEY, REQUEST, SCHEMA, with_options

PICTURE = "cGljdHVyZQ=="


def test_chat_completions(models, server):
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Documented

    assert models.open().ask(with_options(temperature=0.0, image_detail="low")).call == CLICKED
    [asked] = server.requests
    assert (asked.path, asked.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert asked.headers["content-type"] == "application/json"
    content = [
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PICTURE}", "detail": "low"}},
        {"type": "text", "text": 'Goal: sign in\n[3] button "Sign in"'},
    ]
    function = {"name": "click", "description": "Click an element.", "parameters": SCHEMA}
    assert asked.body == {
        "model": "gpt-6.2-sol",
        "messages": [{"role": "system", "content": "Drive the app."}, {"role": "user", "content": content}],
        "tools": [{"type": "function", "function": function}],
        "tool_choice": "required",
        "temperature": 0.0,
    }
    assert conforms(asked.body, Documented)
    assert not conforms({**asked.body, "tools": [{"type": "function", **function}]}, Documented)


def test_responses(models, server):
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming as Documented

    extra = {"reasoning_effort": "low", "reasoning": {"summary": "auto"}, "max_completion_tokens": 900}
    assert models.open().ask(with_options(use_responses_api=True, extra_body=extra)).call == CLICKED
    [asked] = server.requests
    assert asked.path == "/v1/responses"
    content = [
        {"type": "input_text", "text": "Goal: sign in"},
        {"type": "input_image", "image_url": f"data:image/png;base64,{PICTURE}", "detail": "auto"},
        {"type": "input_text", "text": '[3] button "Sign in"'},
    ]
    tool = {"name": "click", "description": "Click an element.", "parameters": SCHEMA}
    assert asked.body == {
        "model": "gpt-6.2-sol",
        "input": [{"role": "system", "content": "Drive the app."}, {"role": "user", "content": content}],
        "tools": [{"type": "function", **tool, "strict": False}],
        "tool_choice": "required",
        "store": False,
        "reasoning": {"effort": "low", "summary": "auto"},
        "max_output_tokens": 900,
    }
    assert conforms(asked.body, Documented)
    assert not conforms({**asked.body, "reasoning_effort": "low"}, Documented)


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/messages"])
def test_anthropic_caches_the_stable_part(models, server, ending):
    from anthropic.types.message_create_params import MessageCreateParamsNonStreaming as Documented

    model = models.open("anthropic", endpoint=server.origin + ending, model_name="claude-haiku-4-5")
    assert model.ask(with_options(temperature=0.5, use_responses_api=True)).call == CLICKED
    [asked] = server.requests
    assert asked.path == "/v1/messages"
    cached = {"cache_control": {"type": "ephemeral"}}
    content = [
        {"type": "text", "text": "Goal: sign in", **cached},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PICTURE}},
        {"type": "text", "text": '[3] button "Sign in"'},
    ]
    assert asked.body == {
        "model": "claude-haiku-4-5",
        "max_tokens": 16000,
        "system": [{"type": "text", "text": "Drive the app.", **cached}],
        "messages": [{"role": "user", "content": content}],
        "tools": [{"name": "click", "description": "Click an element.", "input_schema": SCHEMA}],
        "tool_choice": {"type": "auto", "disable_parallel_tool_use": True},
    }
    assert conforms(asked.body, Documented)
    assert models.logged == [("warn", "claude-haiku-4-5 takes no temperature, so none is sent")]


def test_anthropic_gets_the_headers_that_its_sdk_sends(models, server):
    import anthropic

    models.open("anthropic").ask(REQUEST)
    with anthropic.Anthropic(api_key=KEY, base_url=server.origin) as client:
        client.messages.create(**server.requests[0].body)
    ours, theirs = (
        {name: value for name, value in asked.headers.items() if "stainless" not in name and name != "content-length"}
        for asked in server.requests
    )
    assert ours == theirs
    assert "anthropic-version" in ours
    assert any(KEY in value for value in ours.values())


DEPLOYED = "/openai/deployments/prod/chat/completions"
BY_MODEL_NAME = "/openai/deployments/named/chat/completions"


@pytest.mark.parametrize(
    ("endpoint", "responses", "path", "version", "model_name"),
    [
        ("", False, BY_MODEL_NAME, "2024-10-21", "named"),
        ("/openai/", False, BY_MODEL_NAME, "2024-10-21", "named"),
        ("/openai/deployments/prod/", False, DEPLOYED, "2024-10-21", "named"),
        ("/openai/deployments/prod", False, DEPLOYED, "2024-10-21", "named"),
        (f"{DEPLOYED}?api-version=2025-01-01-preview", False, DEPLOYED, "2025-01-01-preview", "named"),
        ("/gateway/openai/deployments/prod/", False, f"/gateway{DEPLOYED}", "2024-10-21", "named"),
        ("/openai/v1/", False, "/openai/v1/chat/completions", None, "named"),
        ("/openai/v1/", True, "/openai/v1/responses", None, "named"),
        ("/openai/deployments/prod/", True, "/openai/responses", "2025-04-01-preview", "prod"),
        ("/openai/responses?api-version=2025-03-01-preview", True, "/openai/responses", "2025-03-01-preview", "named"),
    ],
)
def test_azure_takes_every_form_of_endpoint(models, server, endpoint, responses, path, version, model_name):
    model = models.open("azureopenai", endpoint=server.origin + endpoint, model_name="named")
    assert model.ask(with_options(use_responses_api=responses)).call == CLICKED
    [asked] = server.requests
    assert (asked.path, asked.query.get("api-version"), asked.body["model"]) == (path, version, model_name)
    assert asked.headers["api-key"] == KEY
    assert "authorization" not in asked.headers


def test_azure_is_addressed_as_by_its_sdk(models, server):
    import openai

    models.open("azureopenai", endpoint=server.origin, model_name="prod", api_version="2025-01-01").ask(REQUEST)
    with openai.AzureOpenAI(azure_endpoint=server.origin, api_key=KEY, api_version="2025-01-01") as client:
        client.chat.completions.create(**server.requests[0].body)
    ours, theirs = ((asked.path, asked.query, asked.headers["api-key"]) for asked in server.requests)
    assert ours == theirs


def test_gemini_gets_only_the_fields_and_keywords_that_it_knows(models, server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}, "additionalProperties": False}
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": {"Node": node},
        "type": "object",
        "properties": {
            "const": {"const": "a", "title": "Kind"},
            "digits": {"anyOf": [{"type": "null"}, {"type": "integer", "enum": [4, 6]}], "description": "How many"},
            "nodes": {"type": ["array", "null"], "items": {"$ref": "#/$defs/Node"}},
        },
        "required": ["const", "gone"],
    }
    tools = (Tool("find", "Find.", schema), Tool("back", "Go back.", {"type": "object", "properties": {}}))
    model = models.open("gemini", endpoint=f"{server.origin}/v1beta/openai/")
    model.ask(replace(with_options(use_responses_api=True), tools=tools))
    [asked] = server.requests
    assert (asked.path, asked.headers["authorization"]) == ("/v1beta/openai/chat/completions", f"Bearer {KEY}")
    assert "openai-organization" not in asked.headers
    assert set(asked.body) == {"model", "messages", "tools", "tool_choice"}
    find, back = (tool["function"] for tool in asked.body["tools"])
    assert back == {"name": "back", "description": "Go back."}
    assert find["parameters"] == {
        "type": "object",
        "properties": {
            "const": {"type": "string", "enum": ["a"]},
            "digits": {"type": "integer", "description": "How many"},
            "nodes": {"type": "array", "items": {"type": "object", "properties": {"next": {"type": "object"}}}},
        },
        "required": ["const"],
    }


@pytest.mark.parametrize("ending", ["/v1", "/v1/", "/v1/chat/completions", "/v1 \n"])
def test_a_compatible_server_needs_no_key_and_no_exact_spelling(models, server, ending):
    assert models.open(endpoint=server.origin + ending, api_key=None).ask(REQUEST).call == CLICKED
    assert server.requests[0].path == "/v1/chat/completions"


def test_extra_body_overrides_everything_but_the_conversation(models, server):
    extra = {"temperature": 1, "top_k": 5, "model": "x", "messages": [], "tools": [], "stream": True}
    models.open().ask(with_options(temperature=0.2, extra_body=extra))
    body = server.requests[0].body
    assert (body["temperature"], body["top_k"], body["model"]) == (1, 5, "gpt-6.2-sol")
    assert (len(body["messages"]), len(body["tools"]), "stream" in body) == (2, 1, False)


def test_nothing_optional_is_sent_unless_it_was_asked_for(models, server):
    models.open().ask(Request(system="", parts=("", "Hello")))
    message = {"role": "user", "content": [{"type": "text", "text": "Hello"}]}
    assert server.requests[0].body == {"model": "gpt-6.2-sol", "messages": [message]}


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_any_text_and_picture_format_arrives(models, server, provider):
    models.open(provider).ask(replace(REQUEST, parts=('日本語 "🙂" half \ud83d', Picture(b"RIFF", "image/webp"))))
    [asked] = server.requests
    assert (asked.text, asked.pictures) == ('日本語 "🙂" half ?', [b"RIFF"])
    assert "image/webp" in str(asked.body)


@pytest.mark.parametrize("provider", ["gemini", "azureopenai"])
def test_headers_that_are_meant_for_openai_reach_no_other_provider(models, server, monkeypatch, provider):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer gateway-1\nX-Gateway-Key: gateway-2")
    models.open(provider, endpoint=server.origin).ask(REQUEST)
    sent = " ".join(server.requests[0].headers.values())
    assert (KEY in sent, "gateway" in sent) == (True, False)
