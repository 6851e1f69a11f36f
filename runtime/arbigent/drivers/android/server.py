"""Our server on the device, whose source is in tools/android-server.

uiautomator2's own server listens on every network interface, asks for no password and runs shell commands, and has no
option to do otherwise. Ours uses its classes, but talks over the adb stream that started it and ends with that stream.
"""

import base64
import json
import socket
import threading
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from importlib.resources import files
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

from arbigent.drivers.android.adb import Adb, FileRefused
from arbigent.drivers.android.discovery import ADB_ERRORS
from arbigent.drivers.recovery import Dropped

_LIBRARY = "/data/local/tmp/u2.jar"
_PROGRAM = "/data/local/tmp/arbigent-server.dex"
_COMMAND = f"CLASSPATH={_PROGRAM}:{_LIBRARY} app_process / arbigent.DeviceServer"
_MARK = b"arbigent:"
_START_S = 60


class CannotStart(Exception):
    """The device is well, but the server does not run on it."""


class Server:
    def __init__(self, adb: Adb) -> None:
        """Start it. Raises `CannotStart`, or `Dropped` when the device could not be asked."""
        self._clock = adb.clock
        _copy_files(adb)
        self._ids = count(1)
        self._printed: deque[str] = deque(maxlen=20)
        self._lock = threading.Lock()
        self.ended = False
        ready: Future[dict[str, Any]] = Future()
        self._waiting = {0: ready}
        self._socket = adb.stream(f"exec:{_COMMAND}")
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            self._clock.result(ready, _START_S)
        except BaseException as error:
            self.close()
            printed = " ".join(self._printed)[-300:]
            if isinstance(error, TimeoutError):
                raise CannotStart(f"it was not ready within {_START_S} s: {printed}") from error
            if isinstance(error, Dropped) and printed:
                raise CannotStart(printed) from error
            raise

    def call(self, method: str, params: tuple[object, ...], seconds: float) -> dict[str, Any]:
        """The reply, which has a `result` or an `error`. Raises `Dropped` or `TimeoutError`."""
        number = next(self._ids)
        reply: Future[dict[str, Any]] = Future()
        with self._lock:
            if self.ended:
                raise Dropped("the server on it has ended", maybe_sent=False)
            self._waiting[number] = reply
        request = json.dumps({"id": number, "method": method, "params": params}).encode() + b"\n"
        try:
            self._clock.call(lambda: self._socket.sendall(request), seconds)
        except TimeoutError:
            raise
        except OSError as error:
            raise Dropped(error, maybe_sent=True) from error
        return self._clock.result(reply, seconds)

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def _listen(self) -> None:
        """Replies are matched by id, because a call that was cancelled still gets its own."""
        with suppress(*ADB_ERRORS, ValueError, LookupError), self._socket.makefile("rb") as lines:
            for line in lines:
                if line.startswith(_MARK):
                    reply = json.loads(line.removeprefix(_MARK))
                    self._waiting.pop(reply["id"]).set_result(reply)
                elif line.strip():
                    self._printed.append(line.decode(errors="replace").strip())
        with self._lock:
            self.ended = True
            for waiting in self._waiting.values():
                waiting.set_exception(Dropped("the server on it has ended", maybe_sent=True))


def program() -> bytes:
    return base64.b64decode(json.loads(files(__package__).joinpath("server.json").read_bytes())["dex"])


def library_file() -> Path:
    """Found without importing uiautomator2, which takes long."""
    spec = find_spec("uiautomator2")
    if spec is None or spec.origin is None:
        raise CannotStart("the Python package uiautomator2 is not installed")
    return Path(spec.origin).parent / "assets" / "u2.jar"


def _copy_files(adb: Adb) -> None:
    try:
        for content, path in ((library_file().read_bytes(), _LIBRARY), (program(), _PROGRAM)):
            if not adb.has_file(content, path):
                adb.write_file(content, path)
    except FileRefused as error:
        raise CannotStart(f"{error.message}: {error.hint}") from error
    except OSError as error:
        raise CannotStart(str(error)) from error
