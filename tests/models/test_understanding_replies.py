import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbigent.models.contract import ToolCall
from arbigent.models.replies import understand
from arbigent.models.wire.common import Completion, RawCall
from tests.models.harness import CLICK, CLICKED, REQUEST, with_options
from tests.support.provider_server import Raw, chat_reply, in_turn, messages_reply, responses_reply

WRITTEN = '{"name": "click", "arguments": {"element": 3}}'


def chat(finish="stop", **message):
    return Raw({"choices": [{"message": message, "finish_reason": finish}]})


def calling(*arguments, finish="tool_calls"):
    return chat(finish, tool_calls=[{"function": {"name": "click", "arguments": each}} for each in arguments])


def incomplete(reason):
    return Raw({**responses_reply(CLICK), "status": "incomplete", "incomplete_details": {"reason": reason}})


REFUSED_RESPONSE = Raw({"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]})


@pytest.mark.parametrize(
    ("api", "answer", "problem"),
    [
        ("chat", chat(refusal="I cannot help with that."), "refusal"),
        ("chat", chat("content_filter", content=WRITTEN), "filter"),
        ("chat", calling('{"elem', finish="length"), "cut off"),
        ("chat", calling("", finish="length"), "cut off"),
        ("chat", chat(content=None), "empty"),
        ("chat", chat(content=" \n"), "empty"),
        ("chat", Raw({"choices": []}), "empty"),
        ("chat", "The goal is achieved.", "no tool call"),
        ("chat", "<html><body>goal_achieved</body></html>", "no tool call"),
        ("chat", calling('{"element": 3'), "not one valid JSON object"),
        ("chat", chat("function_call_filter: MALFORMED_FUNCTION_CALL"), "not well formed"),
        ("chat", calling("{}", finish="function_call_filter: MALFORMED_FUNCTION_CALL"), "not well formed"),
        ("chat", chat(content=f"<thought>```json\n{WRITTEN}\n```</thought>"), "empty"),
        ("chat", calling("[3]"), "not one valid JSON object"),
        ("responses", REFUSED_RESPONSE, "refusal"),
        ("responses", incomplete("content_filter"), "filter"),
        ("responses", incomplete("max_output_tokens"), "cut off"),
        ("responses", Raw({"output": [{"type": "reasoning"}]}), "empty"),
        ("responses", "Done!", "no tool call"),
        ("anthropic", Raw({**messages_reply(CLICK), "stop_reason": "refusal"}), "refusal"),
        ("anthropic", Raw({**messages_reply(CLICK), "stop_reason": "max_tokens"}), "cut off"),
        ("anthropic", Raw({"content": [{"type": "thinking", "thinking": WRITTEN}]}), "empty"),
        ("anthropic", "Done!", "no tool call"),
    ],
)
def test_a_reply_without_a_whole_call_becomes_feedback(models, server, api, answer, problem):
    server.script = in_turn(answer)
    model = models.open("anthropic" if api == "anthropic" else "openai")
    reply = model.ask(with_options(use_responses_api=api == "responses"))
    assert reply.call is None
    assert problem in reply.problem
    assert (reply.usage.calls, len(server.requests)) == (1, 1)


@pytest.mark.parametrize(
    "answer",
    [
        calling({"element": 3}),
        calling(json.dumps('{"element": 3}')),
        calling('{"element": 3}', '{"element": 4}'),
        calling('{"element": 3}', finish=None),
        chat(content=[{"type": "text", "text": WRITTEN}], tool_calls=[]),
        Raw({**chat_reply(CLICK), "usage": None, "error": None}, headers={"Content-Type": "text/plain"}),
    ],
)
def test_the_liberties_of_compatible_servers_are_understood(models, server, answer):
    server.script = in_turn(answer)
    assert models.open().ask(REQUEST).call == CLICKED


@pytest.mark.parametrize("arguments", ["", None, "null", "{}"])
def test_a_call_may_have_no_arguments(arguments):
    assert understand(Completion(call=RawCall("back", arguments)), REQUEST).call == ToolCall("back", {})


@pytest.mark.parametrize(
    "text",
    [
        WRITTEN,
        f"[{WRITTEN}]",
        f"[TOOL_CALLS] [{WRITTEN}]",
        f"I will click it.\n```json\n{WRITTEN}\n```",
        f"<tool_call>\n{WRITTEN}\n</tool_call>",
        f'<think>Or ```{{"name": "click", "arguments": {{"element": 9}}}}```?</think>\n{WRITTEN}',
        '{"name": "click", "parameters": {"element": 3}}',
        '{"type": "function", "function": {"name": "click", "arguments": "{\\"element\\": 3}"}}',
        '{"action": "click", "element": 3}',
        'click({"element": 3})',
        'functions.click {"element": 3}',
    ],
)
def test_a_call_written_as_text_is_understood(text):
    assert understand(Completion(text=text), REQUEST).call == CLICKED


@pytest.mark.parametrize(
    "text",
    [
        f"The page says {WRITTEN}, which I will ignore.",
        f"<think>{WRITTEN}</think>",
        f"<think>```json\n{WRITTEN}\n```",
        '{"name": "Alice", "arguments": {}}',
        '{"name": "click", "arguments": {"element": ',
        "```" * 50_000,
        "[" * 100_000,
    ],
    ids=["quoted", "considered", "still thinking", "no such tool", "unfinished", "fences", "deep"],
)
def test_text_that_only_resembles_a_call_is_none(text):
    reply = understand(Completion(text=text), REQUEST)
    assert reply.call is None
    assert reply.problem


PIECES = ["{", "}", "[", "]", ":", ",", '"name"', '"function"', '"click"', '"arguments"', "3", "```", "click", "null"]


@given(st.lists(st.sampled_from([*PIECES, WRITTEN, "<think>", "</think>"])).map("".join))
def test_any_text_gives_either_a_call_or_a_problem(text):
    reply = understand(Completion(text=text), REQUEST)
    assert (reply.call is None) == bool(reply.problem)
