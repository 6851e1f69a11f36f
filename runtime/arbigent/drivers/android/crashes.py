"""Crashes and ANRs, from the device's log."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from arbigent.core.errors import AppCrashed, EnvironmentFault
from arbigent.core.raw_tree import RawTree
from arbigent.drivers.android.adb import Adb
from arbigent.drivers.recovery import TRIES

_LINE = re.compile(r"\s*(?P<time>\d+\.\d+)\s+(?P<pid>\d+)\s+\d+ [A-Z] (?P<tag>[^:]+?)\s*: ?(?P<text>.*)")
_PROCESS = re.compile(r"^Process: ([\w.]+)|>>> ([\w.]+)\S* <<<", re.MULTILINE)
_ANR = re.compile(r"\[\d+,\d+,([\w.]+)[^,]*,-?\d+,(.*)\]")
_FILTERS = ("AndroidRuntime:E", "libc:F", "DEBUG:F", "am_anr:I", "*:S")
_NOT_UNDER_TEST = re.compile(r"android|com\.android\.systemui|dev\.mobile\.maestro.*|.*launcher.*|com\.miui\.home")
_EXCERPT_LINES = 40


@dataclass(frozen=True, slots=True)
class _Crash:
    key: tuple[str, str]
    package: str
    verb: str
    excerpt: str


class CrashWatch:
    """Watches the apps that were launched or seen. Others crash in the background of every emulator."""

    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._packages: set[str] = set()
        self._reported: set[tuple[str, str]] = set()
        self._unraised: list[_Crash] = []
        self.since = ""
        self.seen_any = False

    def start(self) -> None:
        """Disregard all that has happened so far."""
        # By the device's clock, which need not agree with ours. It tells whole seconds, so the log is read once.
        self.since = self._adb.do("read the device's clock", ["date", "+%s"]) + ".000"
        self._reported = {crash.key for crash in self._logged()}
        self._unraised, self.seen_any = [], False

    def watch(self, package: str) -> None:
        self._packages.add(package)

    def watch_shown(self, tree: RawTree) -> None:
        for window in tree.root.children:
            package = window.attributes.get("package", "")
            if package and ":keyboard" not in window.attributes and not _NOT_UNDER_TEST.fullmatch(package):
                self.watch(package)

    def watch_installed(self) -> None:
        """For when someone else has launched apps: take in those of the user's own that have crashed since."""
        crashed = {crash.package for crash in self._logged() if crash.key not in self._reported} - self._packages
        if crashed:
            own = self._adb.run(["pm", "list", "packages", "-3"]).text.replace("package:", "").split()
            self._packages.update(name for name in crashed.intersection(own) if not _NOT_UNDER_TEST.fullmatch(name))

    def collect(self) -> None:
        for crash in self._logged():
            if crash.key not in self._reported:
                self._reported.add(crash.key)
                if crash.package in self._packages:
                    self._unraised.append(crash)
                    self.seen_any = True

    def has_unraised(self) -> bool:
        self.collect()
        return bool(self._unraised)

    def check(self) -> None:
        """Raise `AppCrashed`, once for each crash."""
        if self.has_unraised():
            crash = self._unraised.pop(0)
            raise AppCrashed(f"{crash.package} {crash.verb}", found=crash.excerpt)

    def _logged(self) -> Iterator[_Crash]:
        command = ["logcat", "-d", "-b", "crash", "-b", "events", "-v", "epoch", "-T", self.since, *_FILTERS]
        # logcat gives up with "unexpected EOF" when the log grows faster than it reads.
        for _ in range(TRIES):
            reply = self._adb.run(command)
            if not reply.code:
                return _crashes_in(reply.text)
        raise EnvironmentFault(
            f"the log of {self._adb.serial} cannot be read, so a crash would go unseen: {reply.complaint}",
            hint='turn logging on: in the developer options, "Logger buffer sizes" must not be off',
        )


def _crashes_in(log: str) -> Iterator[_Crash]:
    # By writer: the lines of two processes that crash together are interleaved.
    reports: dict[str, list[re.Match[str]]] = {}
    for line in filter(None, map(_LINE.fullmatch, log.splitlines())):
        if line["tag"] != "am_anr":
            reports.setdefault(line["pid"], []).append(line)
        elif anr := _ANR.fullmatch(line["text"]):
            yield _Crash((line["time"], anr[1]), anr[1], "stopped responding", f"ANR in {anr[1]}: {anr[2]}")
    for pid, lines in reports.items():
        texts = [line["text"] for line in lines]
        if process := _PROCESS.search("\n".join(texts)):
            yield _Crash((lines[0]["time"], pid), process[1] or process[2], "crashed", _excerpt(texts))


def _excerpt(lines: list[str]) -> str:
    """The start, and the causes, which come last and say the most."""
    causes = [line for line in lines[_EXCERPT_LINES:] if line.startswith("Caused by")]
    return "\n".join(lines[:_EXCERPT_LINES] + causes[-3:])
