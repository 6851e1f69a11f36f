import shlex
import socket
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from arbigent.core.clock import Clock
from arbigent.core.errors import FatalFault
from arbigent.drivers.servers import serving
from arbigent_dsl.project.settings import Server
from tests.support.subjects import free_port

PYTHON = shlex.quote(sys.executable)


@pytest.fixture
def log():
    return []


@pytest.fixture
def serve(tmp_path, log):
    (tmp_path / "my site").mkdir()
    (tmp_path / "my site/index.html").write_text("Home")
    (tmp_path / "private.txt").write_text("Private")
    return lambda url="", **server: serving(Server(**server), url, tmp_path, Clock(), lambda *line: log.append(line))


def fetch(url):
    with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
        return response.read().decode()


def test_a_directory_is_served_until_the_block_ends(serve):
    with serve(directory="my site") as url:
        assert fetch(url) == "Home"
        with pytest.raises(HTTPError, match="404"):
            fetch(f"{url}../private.txt")
    with pytest.raises(OSError, match="refused"):
        fetch(url)


def test_a_directory_keeps_the_path_of_the_base_url(serve):
    with serve("http://localhost:8000/my%20site/", directory=".") as url:
        assert fetch(url) == "Home"


def test_a_missing_directory_is_named(serve):
    with pytest.raises(FatalFault, match=r"no folder .*dist to serve"), serve(directory="dist"):
        pass


def test_a_command_is_waited_for_and_stopped_with_its_children(serve):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with serve(url, command=f"cd 'my site' && {PYTHON} -m http.server -b 127.0.0.1 {port} & wait") as base:
        assert (base, fetch(url)) == (url, "Home")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_server_that_already_answers_is_not_taken_for_ours(serve):
    with (
        serve(directory="my site") as url,
        pytest.raises(FatalFault, match="already answers") as raised,
        serve(url, command="sleep 60"),
    ):
        pass
    assert "server.reuse" in raised.value.hint


def test_unless_it_may_be_reused(serve, tmp_path):
    with serve(directory="my site") as url, serve(url, command="touch started", reuse=True) as base:
        assert fetch(base) == "Home"
    assert not (tmp_path / "started").exists()


def test_a_command_that_fails_is_quoted(serve):
    url = f"http://127.0.0.1:{free_port()}"
    with (
        pytest.raises(FatalFault, match=r"exit code 7(?s:.*)\nno database"),
        serve(url, command="echo no database; exit 7"),
    ):
        pass


def test_a_command_that_never_listens_runs_out_of_time(serve):
    url = f"http://127.0.0.1:{free_port()}"
    with (
        pytest.raises(FatalFault, match=r"did not answer within 0\.2 s"),
        serve(url, command="sleep 60", timeout_ms=200),
    ):
        pass


@pytest.mark.parametrize("url", ["", "/app", "http://127.0.0.1:port"])
def test_a_command_needs_an_address(serve, url):
    with pytest.raises(FatalFault, match="needs an address"), serve(url, command="sleep 60"):
        pass
