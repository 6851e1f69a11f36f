"""`adb reverse`: ports on which the device reaches this machine as its own localhost."""

from collections.abc import Sequence
from functools import partial

from arbigent.drivers.android.adb import Adb


class ReversePorts:
    def __init__(self, adb: Adb, ports: Sequence[int]) -> None:
        self._adb = adb
        self._addresses = [f"tcp:{port}" for port in ports]
        self._found: dict[str, str | None] = {}
        """Where each port that we changed led before."""
        self._forwarded_at: int | None = None

    def forward(self) -> None:
        if not self._addresses:
            return
        adb = self._adb
        current = self._current()
        for address in self._addresses:
            if current.get(address) != address:
                adb.ask(f"forward {address}", partial(adb.device.reverse, address, address))
                self._found.setdefault(address, current.get(address))
        self._forwarded_at = adb.connections

    def keep(self) -> None:
        """A device forgets them when its connection drops."""
        if self._forwarded_at not in (None, self._adb.connections):
            self.forward()

    def restore(self) -> None:
        adb = self._adb
        found, self._found, self._forwarded_at = self._found, {}, None
        current = self._current() if found else {}
        for address, before in found.items():
            if before:
                adb.ask(f"put {address} back", partial(adb.device.reverse, address, before))
            elif address in current:
                adb.ask(f"stop forwarding {address}", partial(adb.device.reverse_remove, address))

    def _current(self) -> dict[str, str]:
        return {one.remote: one.local for one in self._adb.ask("list forwarded ports", self._adb.device.reverse_list)}
