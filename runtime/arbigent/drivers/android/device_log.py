"""The device's log for one attempt."""

from arbigent.drivers.android.adb import Adb

_MOST_LINES = 20_000


class DeviceLog:
    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._since = ""
        self._lines: list[str] = []

    def start(self, since: str) -> None:
        self._since, self._lines = since, []

    def collect(self) -> None:
        """Keep what the device has now, since it may be cleared."""
        # adbd logs each command that it is given, and so what is typed.
        reply = self._adb.run(["logcat", "-d", "-v", "threadtime", "-T", self._since, "adbd:S"])
        known = set(self._lines)
        self._lines = [*self._lines, *(line for line in reply.text.splitlines() if line not in known)][-_MOST_LINES:]

    def read(self) -> str:
        self.collect()
        return "\n".join(self._lines)
