"""A model provider on loopback, which a test scripts with a function from request to reply.

    with ProviderServer(lambda asked: Call("click", element=3)) as server:
        run(..., "--openai-endpoint", server.url)

The function returns a `Call`, a text (prose) or a `Raw` answer. The first two are sent in the wire format of the
path that was asked, so one script serves every provider. `in_turn` makes a script from a list of replies.
"""

import base64
import json
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 50
"""What every `Call` and text reports as its usage."""


class Call:
    def __init__(self, name, /, **arguments):
        self.name = name
        self.arguments = arguments


@dataclass
class Raw:
    """A body of text is sent as it is, and anything else as JSON. A status of None drops the connection."""

    body: object = ""
    status: int | None = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    path: str
    query: dict
    headers: dict
    """Names are in lower case."""
    body: dict

    @property
    def _messages(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def system(self):
        blocks = [block["text"] for block in self.body.get("system", [])]
        return "\n".join(blocks + [message["content"] for message in self._messages if message["role"] == "system"])

    @property
    def text(self):
        """All the text of the user's message."""
        return "\n".join(part["text"] for part in self._messages[-1]["content"] if "text" in part)

    @property
    def pictures(self):
        parts = [part for part in self._messages[-1]["content"] if "text" not in part]
        places = [part.get("source") or part["image_url"] for part in parts]
        texts = [place if isinstance(place, str) else place.get("url") or place["data"] for place in places]
        return [base64.b64decode(text.rpartition(",")[2]) for text in texts]

    @property
    def tools(self):
        """The names of the tools on offer."""
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]


def in_turn(*replies):
    """Gives the replies in order, and the last one from then on."""
    left = list(replies)
    return lambda asked: left.pop(0) if len(left) > 1 else left[0]


class ProviderServer:
    """`script` may be replaced at any time. An error in it answers 401, which ends a run, and is raised on exit."""

    def __init__(self, script=None):
        self.script = script
        self.requests = []
        self.pages = {}
        """From a path to the JSON that a GET of it returns."""
        self._errors = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.answer = self._answer
        self._http.pages = self.pages
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        if self._errors:
            raise self._errors[0]

    def _answer(self, asked):
        self.requests.append(asked)
        try:
            reply = self.script(asked)
            return reply if isinstance(reply, Raw) else Raw(_WRITERS[asked.path.rpartition("/")[2]](reply))
        except Exception as error:
            self._errors.append(error)
            return Raw({"error": {"message": f"the test's script failed: {traceback.format_exc(-1)}"}}, 401)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(Raw(self.server.pages[self.path]) if self.path in self.server.pages else Raw("not found", 404))

    def do_POST(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])).decode())
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._send(self.server.answer(Asked(url.path, dict(parse_qsl(url.query)), headers, body)))

    def _send(self, raw):
        if raw.status is None:
            self.close_connection = True
            return
        payload = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(payload), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def handle(self):
        with suppress(ConnectionError):  # The client gave up waiting.
            super().handle()

    def log_message(self, *_):
        pass


def chat_reply(reply):
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        message = {"content": None, "tool_calls": [{"id": "call_1", "type": "function", "function": function}]}
    else:
        message = {"content": reply}
    finish = "tool_calls" if isinstance(reply, Call) else "stop"
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def responses_reply(reply):
    if isinstance(reply, Call):
        item = {"type": "function_call", "call_id": "c1", "name": reply.name, "arguments": json.dumps(reply.arguments)}
    else:
        content = [{"type": "output_text", "text": reply, "annotations": []}]
        item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}
    return {
        "id": "resp_1",
        "object": "response",
        "status": "completed",
        "output": [{"type": "reasoning", "id": "rs_1", "summary": []}, item],
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def messages_reply(reply):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": "toolu_1", "name": reply.name, "input": reply.arguments}
    else:
        block = {"type": "text", "text": reply}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [block],
        "stop_reason": "tool_use" if isinstance(reply, Call) else "end_turn",
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


_WRITERS = {"completions": chat_reply, "responses": responses_reply, "messages": messages_reply}
