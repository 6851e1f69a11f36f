"""Finding the Maestro CLI, and whether it can run flows here."""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arbigent.core.clock import Clock
from arbigent.core.errors import FatalFault
from arbigent.core.files import write_atomically
from arbigent_dsl.language.tree import Platform

OLDEST_VERSION = (2, 7, 0)
"""The first to write the run folder that we read."""

OR_BUILTIN = "or pass --maestro-engine builtin"
_VERSION = re.compile(r"^(\d+)\.(\d+)\.(\d+)\S*$", re.MULTILINE)
_VERSION_S = 60


@dataclass(frozen=True, slots=True)
class Installation:
    executable: Path
    version: str
    chromedriver: Path | None = None
    """Needed only on the web."""

    @property
    def devtools_version(self) -> int:
        """The latest Chrome whose DevTools protocol the CLI's Selenium knows, or 0 if its libraries are not found."""
        home = self.executable.resolve().parent.parent
        jars = (jar for lib in ("lib", "libexec/lib") for jar in (home / lib).glob("selenium-devtools-v*.jar"))
        return max((int(found[1]) for jar in jars if (found := re.search(r"-v(\d+)-", jar.name))), default=0)


def find_executable() -> Path | None:
    """The CLI that `ARBIGENT_MAESTRO` names, else the one on the PATH, else the one where its installer puts it."""
    if os.environ.get("ARBIGENT_MAESTRO"):
        return _named_program("ARBIGENT_MAESTRO")
    found = shutil.which("maestro") or shutil.which("maestro", path=os.path.expanduser("~/.maestro/bin"))  # noqa: PTH111
    return Path(found).absolute() if found else None


def not_installed() -> FatalFault:
    return FatalFault(
        "the Maestro CLI is not installed: it is not on the PATH or in ~/.maestro/bin",
        hint=f"install it, name it in ARBIGENT_MAESTRO, {OR_BUILTIN}",
    )


def inspect_installation(executable: Path, platform: Platform) -> Installation:
    """Raises `FatalFault` with the reason why this CLI cannot run flows on that platform."""
    from arbigent.maestro.cli_bridge.adb import other_host

    if platform == "android" and (reason := other_host()):
        raise FatalFault(reason, hint=f"run arbigent on that machine, {OR_BUILTIN}")
    chromedriver = _find_chromedriver() if platform == "web" else None
    version = _version(executable)
    if tuple(map(int, version.groups())) < OLDEST_VERSION:
        oldest = ".".join(map(str, OLDEST_VERSION))
        raise FatalFault(
            f"the Maestro CLI at {executable} is version {version[0]}, and {oldest} or later is needed",
            hint=f"update it, {OR_BUILTIN}",
        )
    return Installation(executable, version[0], chromedriver)


def _named_program(variable: str) -> Path:
    named = os.environ[variable]
    found = shutil.which(os.path.expanduser(named))  # noqa: PTH111
    if found is None:
        raise FatalFault(f"{variable} names {named}, which is not a program", hint="correct or unset the variable")
    return Path(found).absolute()


def _find_chromedriver() -> Path:
    if os.environ.get("SE_CHROMEDRIVER"):
        return _named_program("SE_CHROMEDRIVER")
    found = shutil.which("chromedriver")
    if found is None:
        raise FatalFault(
            "the Maestro CLI needs chromedriver to reach the browser, and there is none on the PATH",
            hint=f"install the one for your browser's version, name it in SE_CHROMEDRIVER, {OR_BUILTIN}",
        )
    return Path(found).absolute()


def _version(executable: Path) -> re.Match[str]:
    """Asking starts a JVM, so the answer is kept until the CLI or Java changes."""
    note = _version_note(executable)
    with suppress(OSError, UnicodeError):
        if known := _VERSION.search(note.read_text(encoding="utf-8")):
            return known
    version = _ask_version(executable)
    with suppress(OSError):
        write_atomically(note, version[0])
    return version


def _version_note(executable: Path) -> Path:
    import hashlib

    from platformdirs import user_cache_path

    java_home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(java_home, "bin") if java_home else None)
    programs = [Path(program).resolve() for program in (executable, java) if program]
    identity = repr([(program, program.stat().st_ctime_ns) for program in programs])
    return user_cache_path("arbigent") / "maestro-versions" / hashlib.sha256(identity.encode()).hexdigest()


def _ask_version(executable: Path) -> re.Match[str]:
    from arbigent.core.processes import ProcessGroup
    from arbigent.maestro.cli_bridge.environment import quiet_environment

    try:
        with (
            quiet_environment() as env,
            ProcessGroup([str(executable), "--version"], on_line=lambda _: None, env=env) as cli,
        ):
            exit_code = cli.wait(Clock(), _VERSION_S)
        said = cli.last_output
    except OSError as error:
        exit_code, said = None, str(error)
    if exit_code == 0 and (version := _VERSION.search(said)):
        return version
    raise FatalFault(
        f"the Maestro CLI at {executable} does not tell its version: {said.strip() or 'it printed nothing'}",
        hint=f"it needs Java 17 or later; make `maestro --version` work, {OR_BUILTIN}",
    )
