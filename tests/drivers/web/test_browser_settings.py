import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arbigent.core.errors import UsageError
from tests.support.scripted_model import achieved, click

TELLS = """<meta name=viewport content="width=device-width"><p id=out></p><script>out.textContent = [
    innerWidth, navigator.language, new Date().toLocaleString("sv").slice(0, 16), new Date(0).getFullYear(),
    matchMedia("(prefers-color-scheme: dark)").matches, /Android/.test(navigator.userAgent)].join(" ")</script>
    <button onpointerdown="textContent = event.pointerType">Press</button>"""


class Gate(BaseHTTPRequestHandler):
    """Asks for an account at /private, and notes what each request came with."""

    def do_GET(self):
        account = self.headers["Authorization"]
        self.server.seen.append((self.headers["Host"].partition(":")[0], self.path, self.headers["X-Preview"], account))
        other = f"http://localhost:{self.server.server_port}"
        moved = {"/away": f"{other}/private", "/app": "/private"}.get(self.path)
        self.send_response(302 if moved else 401 if self.path == "/private" and not account else 200)
        self.send_header(*(("Location", moved) if moved else ("WWW-Authenticate", 'Basic realm="stage"')))
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<p>Inside</p><iframe src=/away></iframe><img src={other}/picture>".encode() * bool(account))

    def log_message(self, *_):
        pass


@pytest.fixture
def gate():
    with ThreadingHTTPServer(("127.0.0.1", 0), Gate) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_scenario_overrides_the_project_and_its_device_has_routes_of_its_own(play, stage):
    web = {"locale": "de-DE", "timezone": "Asia/Tokyo", "clock": "2030-01-31T09:00:00Z", "viewport": "900x600"}
    own = {"web": {"device": "Pixel 7", "colorScheme": "dark", "timezone": "Europe/Berlin"}}
    run = play(TELLS, {"expect": 'visible "900 de-DE 2030-01-31 18:00 1970 false false"'}, web=web)
    assert run.passed, run
    goal = {"goal": "Press it", "expect": ['visible "412 de-DE 2030-01-31 10:00 1970 true true"', 'visible "touch"']}
    run = play(TELLS, goal, web=web, scenario=own, moves=[click('"Press"'), achieved()])
    assert run.passed, run
    assert [file.parts[-3] for file in stage.route_files] == ["web-pixel-7"]
    assert play(TELLS, goal, web=web, scenario=own).passed


def test_headers_and_the_account_reach_no_other_origin_even_by_a_redirect(play, gate):
    url = f"http://127.0.0.1:{gate.server_port}"
    web = {"baseUrl": url, "headers": {"X-Preview": "{{key}}"}, "basicAuth": {"username": "qa", "password": "{{key}}"}}
    mock = {"mock": {"request": 'GET "/unused"', "status": 200}}
    steps = [mock, {"open": "/app"}, {"expect": 'visible "Inside"'}, {"http": {"url": "/private"}}]
    run = play("", *steps, {"http": {"url": url.replace("127.0.0.1", "localhost")}}, web=web, variables={"key": "k-1"})
    assert run.passed, run
    assert {preview for host, _, preview, _ in gate.seen if host == "127.0.0.1"} == {"k-1"}
    elsewhere = {tuple(rest) for host, *rest in gate.seen if host == "localhost"}
    assert elsewhere == {(path, None, None) for path in ("/private", "/picture", "/")}


def test_an_untrusted_certificate_names_the_setting_that_accepts_it(play, tmp_path):
    files = [tmp_path / "certificate.pem", tmp_path / "key.pem"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*command, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(*files)
    with ThreadingHTTPServer(("127.0.0.1", 0), Gate) as server:
        server.seen, server.socket = [], context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/"
        refused = play("", {"open": url})
        accepted = play("", {"open": url}, {"http": {"url": url}}, web={"ignoreHttpsErrors": True})
        server.shutdown()
    assert refused.code == 1 and "settings.web.ignoreHttpsErrors" in refused.problem
    assert accepted.passed, accepted


@pytest.mark.parametrize(
    ("web", "reason"),
    [
        ({"browser": "firefox", "device": "Pixel 7"}, "Firefox cannot emulate"),
        ({"browser": "webkit", "headers": {"X-A": "b"}}, 'WebKit cannot keep "headers" to one origin'),
        ({"headers": {"X-A": "{{unset}}"}}, 'the variable "unset" has no value'),
    ],
)
def test_what_cannot_work_is_refused_before_a_browser_starts(stage, web, reason):
    with pytest.raises(UsageError, match=reason):
        stage.steps({"expect": "visible button"}, web=web).run(None)
