"""The holder of a device's single UiAutomation slot: our server, or else `uiautomator dump`."""

from contextlib import suppress
from typing import Any

from arbigent.core.errors import EnvironmentFault
from arbigent.drivers.android.adb import Adb
from arbigent.drivers.android.server import CannotStart, Server
from arbigent.drivers.recovery import TRIES, Dropped, comes_true, persist

CALL_S = 30.0
_SLOT_S = 5
_EMPTY_S = 3
_DUMP_FILE = "/data/local/tmp/arbigent-screen.xml"
_MAESTRO_PACKAGES = ("dev.mobile.maestro", "dev.mobile.maestro.test")
# The brackets keep a pattern from matching the shell that runs it.
_UIAUTOMATOR2_PROCESS = "com.wetest.uia[2]"
_SERVER_PROCESSES = f"arbigent.DeviceServe[r]|{_UIAUTOMATOR2_PROCESS}"
_DEAD_SERVER = ("UiAutomation not connected", "DeadObjectException", "DeadSystem")


class Automation:
    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._server: Server | None = None
        self.why_no_server = ""

    def has_server(self) -> bool:
        """Starts it if need be."""
        if self._server is None and not self.why_no_server:
            self._start()
        return self._server is not None

    def listen_for_toasts(self) -> None:
        """A toast is announced once, so the server has to run before the action that brings it."""
        if self._server and self._server.ended:
            self._restart()
        self.has_server()

    def call(self, method: str, *params: object, once: str = "") -> Any:
        adb = self._adb
        return persist(lambda: self._send(method, params), self._restart, device=adb.serial, log=adb.log, once=once)

    def dump(self) -> str:
        """The screen as XML. Between two windows there is briefly nothing to dump, so an empty one is tried again."""
        deadline = self._adb.clock.deadline(_EMPTY_S)
        while True:
            xml = self.call("dump") if self.has_server() else self._dump_by_command()
            if xml and "<node" in xml:
                return str(xml)
            if deadline.passed:
                raise EnvironmentFault(
                    f"{self._adb.serial} shows no window that can be read", hint="is its screen on and unlocked?"
                )
            self._adb.clock.sleep(0.2)

    def forget_toast(self) -> None:
        if self._server:
            self.call("forgetToast")

    def stop(self) -> None:
        """Stop the server if we started it."""
        if server := self._server:
            self._server = None
            server.close()

    def vacate(self) -> None:
        """Free the slot, also of a server that someone else started."""
        self.stop()
        adb = self._adb
        adb.run(["pkill", "-f", _SERVER_PROCESSES])
        if not comes_true(lambda: adb.run(["pgrep", "-f", _SERVER_PROCESSES]).code != 0, adb.clock, _SLOT_S):
            raise EnvironmentFault(f"the server on {self._adb.serial} does not stop")

    def evict_maestro(self) -> None:
        """Maestro's driver outlives a CLI that was killed."""
        for package in _MAESTRO_PACKAGES:
            self._adb.run(["am", "force-stop", package])

    def _start(self) -> None:
        adb = self._adb
        try:
            persist(self._launch_when_free, adb.wait_until_usable, device=adb.serial, log=adb.log)
        except CannotStart as error:
            self.why_no_server = str(error)
            adb.log(
                "warn",
                f"arbigent's server cannot run on {adb.serial} ({error}); reading the screen with `uiautomator dump`, "
                "which is slower and shows neither toasts nor a field's error",
            )

    def _launch_when_free(self) -> None:
        if self._launch():
            return
        self._adb.log("info", f"another tool holds UiAutomation on {self._adb.serial}; stopping leftover drivers")
        self._evict_leftovers()
        for _ in range(TRIES):
            self._adb.clock.sleep(1)
            if self._launch():
                return
        raise self._slot_taken()

    def _evict_leftovers(self) -> None:
        """Our own server ends with its run, so one that holds the slot is in use, and is left alone."""
        self.evict_maestro()
        self._adb.run(["pkill", "-f", _UIAUTOMATOR2_PROCESS])

    def _launch(self, *, last_try: bool = False) -> bool:
        try:
            self._server = Server(self._adb)
        except CannotStart as error:
            if "already registered" in str(error):
                return False
            if last_try:
                raise
            # A connection that drops while it starts looks the same as a server that gives up.
            return self._launch(last_try=True)
        return True

    def _restart(self) -> None:
        self._adb.wait_until_usable()
        self.vacate()
        if not self.has_server():
            raise EnvironmentFault(f"the server on {self._adb.serial} stopped, and does not start again")

    def _send(self, method: str, params: tuple[object, ...]) -> Any:
        if not self.has_server() or self._server is None:
            raise EnvironmentFault(f"arbigent's server cannot run on {self._adb.serial}: {self.why_no_server}")
        try:
            reply = self._server.call(method, params, CALL_S)
        except TimeoutError as error:
            with suppress(EnvironmentFault):
                self.vacate()
            raise EnvironmentFault(f"{self._adb.serial} did not answer {method} within {CALL_S:g} s") from error
        if problem := reply.get("error"):
            if any(sign in problem for sign in _DEAD_SERVER):
                raise Dropped(problem, maybe_sent=True)
            raise EnvironmentFault(f"{method} failed on {self._adb.serial}: {problem}")
        return reply.get("result")

    def _dump_by_command(self) -> str:
        reply = self._adb.run(["uiautomator", "dump", _DUMP_FILE])
        if _was_killed(reply.code, reply.text):
            self._evict_leftovers()
            self._adb.clock.sleep(1)
            reply = self._adb.run(["uiautomator", "dump", _DUMP_FILE])
        # A dump that fails exits with 0 and leaves the last one's file, so only these words tell.
        if "dumped to" in reply.text:
            xml = self._adb.run(["cat", _DUMP_FILE]).text
            # The file holds whatever was on the screen, secrets too.
            self._adb.run(["rm", "-f", _DUMP_FILE])
            return xml
        if "null root node" in reply.text:
            return ""
        if _was_killed(reply.code, reply.text):
            raise self._slot_taken()
        raise EnvironmentFault(
            f"`uiautomator dump` failed on {self._adb.serial}: {reply.text}",
            hint="it needs a screen that stands still: turn animations off" if "idle state" in reply.text else "",
        )

    def _slot_taken(self) -> EnvironmentFault:
        return EnvironmentFault(
            f"another tool holds UiAutomation on {self._adb.serial}, and Android allows only one",
            hint="stop Appium, a layout inspector, an instrumented test or another arbigent that is using the device",
        )


def _was_killed(code: int, output: str) -> bool:
    return code == 137 or "already registered" in output or output == "Killed"
