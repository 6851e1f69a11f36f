"""Starts what a project asks for before a run: its app's server, a folder of pages, or WebDriverAgent."""

import os
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

from arbigent.core.addresses import is_http_url
from arbigent.core.clock import Clock
from arbigent.core.errors import FatalFault
from arbigent.core.events import Log
from arbigent.core.processes import ProcessGroup
from arbigent_dsl.project.settings import Server

_POLL_S = 0.05
_PROBE_TIMEOUT_S = 5
_NOT_READY = (502, 503, 504)


@contextmanager
def serving(server: Server | None, url: str, folder: Path, clock: Clock, log: Log) -> Iterator[str]:
    """Keep the server running, and yield the base URL: `url`, unless the server gets a free port."""
    if server is not None and server.directory is not None:
        with _serving_directory(folder / server.directory) as root:
            yield urljoin(root, urlsplit(url).path)
    elif server is not None and server.command is not None:
        env = {"PORT": str(_free_port())} if not url and "PORT" in server.command else {}
        url = f"http://127.0.0.1:{env['PORT']}/" if env else url
        with _running(server.command, server, url, env, folder, clock, log):
            yield url
    else:
        yield url


@contextmanager
def _serving_directory(directory: Path) -> Iterator[str]:
    from arbigent.drivers.static_site import StaticSite

    if not directory.is_dir():
        raise FatalFault(f"there is no folder {directory} to serve", hint="build the site, or correct server.directory")
    with StaticSite(directory) as site:
        thread = threading.Thread(target=site.serve_forever, name="site", daemon=True)
        thread.start()
        try:
            yield site.url
        finally:
            site.stop()


@contextmanager
def _running(
    command: str, server: Server, url: str, env: Mapping[str, str], folder: Path, clock: Clock, log: Log
) -> Iterator[None]:
    _check_address(url)
    timeout_s = server.timeout_ms / 1000
    if _answers(url):
        if not server.reuse:
            raise FatalFault(
                f"something already answers at {url}, where `{command}` should start",
                hint="it may be an old build or another app: stop it, or set server.reuse to true to test it",
            )
        log("info", f"something already answers at {url}, so it is used and `{command}` is not started")
        yield
        return
    log("info", f"starting `{command}`")
    with ProcessGroup(
        command, on_line=lambda line: log("debug", f"server: {line}"), folder=folder, env={**os.environ, **env}
    ) as process:
        deadline = clock.deadline(timeout_s)
        while not _answers(url):
            # A command that ends well may have left its server in the background.
            if process.exit_code:
                code = process.wait(clock, 1)
                raise FatalFault(
                    _with_output(f"`{command}` ended with exit code {code} before {url} answered", process)
                )
            if deadline.passed:
                raise FatalFault(
                    _with_output(f"{url} did not answer within {timeout_s:g} s of starting `{command}`", process),
                    hint="check that the server listens at that address, or raise server.timeoutMs",
                )
            clock.sleep(_POLL_S)
        yield


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _with_output(message: str, process: ProcessGroup) -> str:
    return f"{message}. Its last output:\n{process.last_output}" if process.last_output else message


def _check_address(url: str) -> None:
    if not is_http_url(url):
        raise FatalFault(
            f'the server needs an address at which to wait for it, and "{url}" is not one',
            hint="set baseUrl to one such as http://127.0.0.1:8000",
        )


def _answers(url: str) -> bool:
    """Any answer will do but a proxy's "not yet". A port that Docker forwards accepts connections long before."""
    from http.client import HTTPConnection, HTTPException

    parts = urlsplit(url)
    host = parts.hostname or ""
    try:
        if parts.scheme == "https":
            # A development server's certificate is seldom one that Python trusts.
            socket.create_connection((host, parts.port or 443), _PROBE_TIMEOUT_S).close()
            return True
        connection = HTTPConnection(host, parts.port or 80, timeout=_PROBE_TIMEOUT_S)
        try:
            connection.request("GET", quote(parts.path or "/", safe="/%"))
            return connection.getresponse().status not in _NOT_READY
        finally:
            connection.close()
    except (OSError, HTTPException):
        return False
