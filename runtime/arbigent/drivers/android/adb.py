"""One device's shell, with deadlines, exit codes and reconnection."""

import hashlib
import re
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import adbutils

from arbigent.core.clock import Clock
from arbigent.core.errors import ActionRefused, EnvironmentFault, FatalFault
from arbigent.core.events import Log
from arbigent.drivers.android.discovery import ADB_ERRORS, CUT_SHORT, dial, list_devices
from arbigent.drivers.recovery import Dropped, comes_true, persist

T = TypeVar("T")

COMMAND_S = 30.0
_RETURN_S = 20
_BOOT_S = 180
_PUSH_S = 300
# The adb server says these before it passes a command on.
_NEVER_SENT = re.compile(r"device (offline|unauthorized|still \w+|'.*' not found)|connect to adb server")
_REFUSED = re.compile(r"cannot (re)?bind|listener .* not found|more than one device")
# `am`, `pm`, `cmd` and `input` often exit with 0 after printing one of these.
_COMPLAINT = re.compile(
    r"^(Error\b|Failed\b|Failure\b|Exception\b|Security exception|Unknown command|No shell command implementation"
    r"|java\.[\w.]+(Exception|Error)).*",
    re.MULTILINE,
)


class FileRefused(EnvironmentFault):
    """The device is there, but does not take a file."""


@dataclass(frozen=True, slots=True)
class Reply:
    code: int
    stdout: bytes
    text: str
    """Standard output and standard error together."""

    @property
    def complaint(self) -> str:
        """Why the command failed; empty if it did not."""
        lines = [found[0].strip() for found in _COMPLAINT.finditer(self.text)]
        if lines or not self.code:
            return " ".join(lines[:3])
        return self.text[-300:] or f"exit code {self.code}"


class Adb:
    def __init__(self, client: adbutils.AdbClient, serial: str, clock: Clock, log: Log) -> None:
        self.serial = serial
        self.clock = clock
        self.log = log
        self.device = client.device(serial)
        self._client = client
        self._lost = False
        self.connections = 0
        """Goes up whenever the connection may be a new one."""

    @cached_property
    def api_level(self) -> int:
        said = self.do("read the Android version", ["getprop", "ro.build.version.sdk"])
        if not said.isdecimal():
            raise EnvironmentFault(f"{self.serial} does not tell its Android version: {said}")
        return int(said)

    def run(self, command: str | Sequence[str | int], *, once: str = "", seconds: float = 0) -> Reply:
        """Each item of a sequence reaches the program as one argument. A text goes to the shell as it is."""
        words = command if isinstance(command, str) else [str(word) for word in command]
        seconds = seconds or COMMAND_S
        # Without v2, adbutils takes the output of a command that was cut short for all of it.
        result = self._send(lambda: self.device.shell2(words, timeout=seconds, encoding=None, v2=True), once, seconds)
        reply = Reply(result.returncode, result.stdout or result.output, result.output.decode(errors="replace").strip())
        if reply.code and "Can't find service" in reply.text:
            raise EnvironmentFault(f"Android is not fully running on {self.serial}: {reply.text}")
        return reply

    def do(self, what: str, command: Sequence[str | int], *, once: str = "", seconds: float = 0) -> str:
        """Run a command that has to succeed. `what` completes "cannot ..."."""
        reply = self.run(command, once=once, seconds=seconds)
        if reply.complaint:
            raise ActionRefused(f"cannot {what}: {reply.complaint}")
        return reply.text

    def push(self, file: Path, destination: str) -> None:
        try:
            content = file.read_bytes()
        except OSError as error:
            raise ActionRefused(f"cannot read {file}: {error.strerror}") from error
        self.write_file(content, destination)

    def has_file(self, content: bytes, path: str) -> bool:
        return hashlib.md5(content, usedforsecurity=False).hexdigest() in self.run(["toybox", "md5sum", path]).text

    def write_file(self, content: bytes, destination: str) -> None:
        def send() -> None:
            try:
                self.device.sync.push(content, destination, check=True)
            except adbutils.AdbError as error:
                # Of the device's answer, the library keeps the first word and drops the reason.
                if error.args == ("FAIL",):
                    hint = "its storage may be full, locked or read-only"
                    raise FileRefused(f"{self.serial} does not take {destination}", hint=hint) from error
                raise

        self._send(send, "", _PUSH_S)

    def ask(self, what: str, request: Callable[[], T]) -> T:
        """Make a request of adb itself that can safely be repeated. `what` completes "cannot ..."."""

        def send() -> T:
            try:
                return request()
            except adbutils.AdbError as error:
                if _REFUSED.search(str(error)):
                    raise FatalFault(f"cannot {what} on {self.serial}: {error}") from error
                raise

        return self._send(send, "", COMMAND_S)

    def stream(self, service: str) -> socket.socket:
        """A two-way connection to one of adb's services on the device. It has no timeout."""

        def connect() -> socket.socket:
            with self.device.open_transport(timeout=COMMAND_S) as connection:
                connection.send_command(service)
                connection.check_okay()
                # Detached, because the library shuts its own socket down when the connection object goes.
                stream = socket.socket(fileno=connection.conn.detach())
            stream.settimeout(None)
            return stream

        return self._send(connect, "", COMMAND_S)

    def wait_until_usable(self) -> None:
        """Wait for the device to be online and booted, or raise `FatalFault`."""
        self.connections += 1
        # The clean-up after a loss does not wait for it all over again.
        self._lost = not comes_true(self._is_online, self.clock, 0 if self._lost else _RETURN_S)
        if self._lost:
            device = next((device for device in list_devices(self._client) if device.id == self.serial), None)
            raise FatalFault(
                f"the Android device {self.serial} is {device.state if device else 'gone'}",
                hint=(device and device.remedy) or "see whether it still runs and is plugged in: `arbigent devices`",
            )
        if not comes_true(self._has_booted, self.clock, _BOOT_S):
            raise FatalFault(f"the Android device {self.serial} did not finish booting within {_BOOT_S} s")

    def _send(self, work: Callable[[], T], once: str, seconds: float) -> T:
        return persist(
            lambda: self._try(work, seconds), self.wait_until_usable, device=self.serial, log=self.log, once=once
        )

    def _try(self, work: Callable[[], T], seconds: float) -> T:
        try:
            # The library's timeout starts again with every byte that arrives.
            return self.clock.call(work, seconds)
        except (TimeoutError, adbutils.AdbTimeout) as error:
            raise EnvironmentFault(f"{self.serial} did not answer within {seconds:g} s") from error
        except ADB_ERRORS as error:
            # The library's further arguments can hold the command, and so what was being typed.
            cause = str(error.args[0] if isinstance(error, adbutils.AdbError) else error)
            cause = "the reply was cut short" if isinstance(error, CUT_SHORT) or not cause else cause
            raise Dropped(cause, maybe_sent=not _NEVER_SENT.search(cause)) from error

    def _is_online(self) -> bool:
        state = self._state()
        # Dialling again would withdraw the question that an unauthorized device is showing.
        if state in ("", "offline"):
            dial(self._client, self.serial)
            state = self._state()
        return state == "ready"

    def _state(self) -> str:
        return next((device.state for device in list_devices(self._client) if device.id == self.serial), "")

    def _has_booted(self) -> bool:
        try:
            answer = self._try(lambda: self.device.shell(["getprop", "sys.boot_completed"]), COMMAND_S)
        except Dropped:
            self._is_online()
            return False
        return bool(answer == "1")
