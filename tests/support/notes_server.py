"""A small app with sessions in cookies and a JSON API, served from this process."""

import json
import threading
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import pytest

PAGE = """<!doctype html><h1>{heading}</h1><p id="rate"></p><p id="stored"></p>
<button onclick="localStorage.mark = sessionStorage.mark = 'marked'; show()">Mark</button>
<a href="/sign-out">Sign out</a>
<script>
  const show = () => stored.textContent = `${{localStorage.mark ?? "none"}} ${{sessionStorage.mark ?? "none"}}`;
  show();
  fetch("/api/rate").then((got) => got.ok ? got.json() : {{EUR: "unknown"}}).then((all) => rate.textContent = all.EUR);
</script>"""


class NotesServer(ThreadingHTTPServer):
    """`seen` has each request as (method, path, headers, body). `sessions` is from each live cookie to its user."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen, self.sessions, self.notes, self.sign_ins = [], {}, [], []
        self.closing = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        app, address = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        app.seen.append((self.command, self.path, self.headers, body))
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("sid")
        user, query = app.sessions.get(cookie and cookie.value), dict(parse_qsl(address.query))
        match address.path:
            case "/sign-in":
                app.sign_ins.append(sid := uuid4().hex)
                app.sessions[sid] = query["user"]
                self._answer(302, "", {"Location": "/", "Set-Cookie": f"sid={sid}; HttpOnly; Path=/"})
            case "/sign-out":
                app.sessions.pop(cookie and cookie.value, None)
                self._answer(302, "", {"Location": "/", "Set-Cookie": "sid=; Max-Age=0; Path=/"})
            case "/api/notes" if not user:
                self._answer(302, "", {"Location": "/"})
            case "/api/notes":
                app.notes += [{"id": len(app.notes) + 1, **json.loads(body)}] if body else []
                self._answer(201 if body else 200, json.dumps(app.notes[-1] if body else app.notes))
            case "/api/rate":
                self._answer(200, '{"EUR": 0.9}')
            case "/say":
                self._answer(int(query.get("status", 200)), query.get("text", body) * int(query.get("times", 1)))
            case "/debug":
                self._answer(500, f"Broken. {self.headers}")
            case "/hang":
                app.closing.wait(10)
            case _:
                self._answer(200, PAGE.format(heading=f"Hello, {user}" if user else "Please sign in"))

    do_POST = do_GET

    def _answer(self, status, text, headers=None):
        self.send_response(status)
        kind = "text/html" if text.startswith("<") else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": len(text.encode()), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def notes():
    with NotesServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
