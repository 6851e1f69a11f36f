"""A server that silently shortens a request never gets its answer acted on."""

import re
from dataclasses import replace

import pytest

from arbigent.core.errors import EnvironmentFault
from arbigent.models.contract import Picture
from tests.models.harness import CLICK, CLICKED, REQUEST
from tests.support.provider_server import Raw, chat_reply, in_turn

GOAL = "<goal>Sign in</goal>"


def step(lines):
    screen = "\n".join(f'[{number}] button "Add to cart"' for number in range(lines))
    return replace(REQUEST, system="Drive the app. " * 300, parts=(GOAL, screen, Picture(b"picture")))


def tokens(text):
    return re.findall(r"\w+|\S", text)


def counted(count, **fields):
    return Raw({**chat_reply(CLICK), "usage": {"prompt_tokens": count, "completion_tokens": 20}, **fields})


class Ollama:
    """As its source has it: each part is a message, the earliest go until the rest fit, and then the first tokens."""

    PICTURE = ("<picture>",) * 768

    def __init__(self, server, context=4096, halves=True):
        self.context, self.halves, self.seen = context, halves, []
        server.script = self
        server.pages["/api/ps"] = {"models": [{"name": "qwen3-vl:latest", "context_length": context}]}

    def __call__(self, asked):
        parts = asked.body["messages"][-1]["content"]
        messages = [tokens(part["text"]) if "text" in part else self.PICTURE for part in parts]
        while True:
            self.seen = [*tokens(asked.system), *(token for message in messages for token in message)]
            if len(self.seen) <= self.context or len(messages) == 1:
                break
            del messages[0]
        if len(self.seen) >= self.context:
            self.seen = self.seen[-(self.context // 2 + 2 if self.halves else self.context) :]
        return counted(len(self.seen), system_fingerprint="fp_ollama")


@pytest.mark.parametrize("halves", [True, False])
@pytest.mark.parametrize("lines", [240, 280, 320, 330, 1000])
def test_a_request_that_ollama_shortened_is_an_error(models, server, lines, halves):
    ollama = Ollama(server, halves=halves)
    with pytest.raises(EnvironmentFault, match="context is too short") as raised:
        models.open(model_name="qwen3-vl").ask(step(lines))
    assert "<picture>" not in ollama.seen
    assert "OLLAMA_CONTEXT_LENGTH" in raised.value.hint


@pytest.mark.parametrize(("context", "lines"), [(4096, 20), (32768, 210), (32768, 1000)])
def test_a_request_that_fits_is_answered(models, server, context, lines):
    ollama = Ollama(server, context)
    assert models.open(model_name="qwen3-vl").ask(step(lines)).call == CLICKED
    assert {"goal", "<picture>"} <= set(ollama.seen)


def test_the_goal_is_in_the_message_that_is_dropped_last(models, server):
    ollama = Ollama(server)
    server.pages.clear()
    models.open(model_name="qwen3-vl").ask(step(240))
    assert "goal" in ollama.seen


def test_any_server_that_counts_fewer_tokens_than_the_text_has_words_has_shortened_it(models, server):
    server.script = in_turn(counted(4000))
    with pytest.raises(EnvironmentFault, match="read 4,000 tokens"):
        models.open().ask(step(1000))


@pytest.mark.parametrize("answer", [counted(0), counted(1), counted(1000), Raw({**chat_reply(CLICK), "usage": None})])
def test_a_count_below_any_models_context_says_nothing(models, server, answer):
    server.script = in_turn(answer)
    assert models.open().ask(step(1000)).call == CLICKED


def test_several_pictures_keep_their_places_in_the_text(models, server):
    models.open().ask(replace(REQUEST, parts=("Before:", Picture(b"1"), "After:", Picture(b"2"))))
    [asked] = server.requests
    assert (asked.pictures, asked.text) == ([b"1", b"2"], "Before:\n(picture 1)\nAfter:\n(picture 2)")
