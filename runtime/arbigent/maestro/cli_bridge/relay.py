"""A program that passes for chromedriver, and makes the real one attach to our browser instead of starting its own.

Maestro has no option for this. Its Selenium client starts this program with `--port=N`, and each request goes on to
the real chromedriver, except that a new session asks for the debugger address that we give.

    python relay.py CHROMEDRIVER DEBUGGER_ADDRESS DEVTOOLS_VERSION --port=N

It runs outside the package, so it imports only the standard library.
"""

import argparse
import json
import re
import subprocess
import threading
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

_LOOPBACK = "127.0.0.1"
_STARTS = 3
"""chromedriver needs one port number for both IPv4 and IPv6, and ends if the second is taken."""
_REPLY_S = 330
"""A little over WebDriver's own limit for loading a page."""
# With Host and Origin, chromedriver's own defence against requests from web pages still works.
_FORWARDED = ("Content-Type", "Host", "Origin")


def attaching_request(debugger_address: str) -> bytes:
    """Maestro's own options are dropped: they are for starting a browser, and chromedriver refuses them here."""
    wanted = {"browserName": "chrome", "goog:chromeOptions": {"debuggerAddress": debugger_address}}
    return json.dumps({"capabilities": {"firstMatch": [wanted]}}).encode()


def with_known_version(reply: bytes, devtools_version: int) -> bytes:
    """Selenium turns DevTools off, and with it recordings and locations, for a browser that is newer than it knows.

    The few commands that Maestro uses are the same in later versions, so it is told of the latest that it does know.
    """

    def lowered(found: re.Match[bytes]) -> bytes:
        return b"%b%d" % (found[1], min(int(found[2]), devtools_version))

    return re.sub(rb'("browserVersion":\s*")(\d+)', lowered, reply) if devtools_version else reply


# Not an HTTPServer, which looks up the machine's name first: on macOS that can take seconds.
class _Relay(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, port: int, debugger_address: str, devtools_version: int) -> None:
        super().__init__((_LOOPBACK, port), _Handler)
        self.driver_port = 0
        self.debugger_address = debugger_address
        self.devtools_version = devtools_version


class _Handler(BaseHTTPRequestHandler):
    server: _Relay
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if (self.command, self.path) == ("POST", "/session"):
            status, reply = self._forward(attaching_request(self.server.debugger_address))
            reply = with_known_version(reply, self.server.devtools_version)
        else:
            status, reply = self._forward(body)
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)
        if self.path == "/shutdown":
            self.server.shutdown()

    do_POST = do_DELETE = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _forward(self, body: bytes) -> tuple[int, bytes]:
        headers = {name: self.headers[name] for name in _FORWARDED if name in self.headers}
        driver = HTTPConnection(_LOOPBACK, self.server.driver_port, timeout=_REPLY_S)
        try:
            driver.request(self.command, self.path, body or None, headers)
            reply = driver.getresponse()
            return reply.status, reply.read()
        except (OSError, HTTPException) as error:
            problem = {"error": "unknown error", "message": f"chromedriver not reachable: {error}"}
            return HTTPStatus.INTERNAL_SERVER_ERROR, json.dumps({"value": problem}).encode()
        finally:
            driver.close()


def _announced_port(driver: "subprocess.Popen[str]") -> int | None:
    assert driver.stdout is not None
    for line in driver.stdout:
        if started := re.search(r"started successfully on port (\d+)", line):
            threading.Thread(target=driver.stdout.read, daemon=True).start()
            return int(started[1])
    return None


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("chromedriver")
    parser.add_argument("debugger_address")
    parser.add_argument("devtools_version", type=int)
    parser.add_argument("--port", type=int, required=True)
    options, _ = parser.parse_known_args()
    # Playwright's browser is seldom the very version of the machine's chromedriver, and near versions work.
    command = [options.chromedriver, "--port=0", "--disable-build-check"]
    # Selenium only saw that its port was free, so it is taken before anything else can get it.
    with _Relay(options.port, options.debugger_address, options.devtools_version) as relay:
        for _ in range(_STARTS):
            driver = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", errors="replace")
            try:
                if port := _announced_port(driver):
                    relay.driver_port = port
                    relay.serve_forever(poll_interval=0.02)
                    return
            finally:
                driver.kill()
    raise SystemExit("chromedriver ended before it opened a port")


if __name__ == "__main__":
    main()
