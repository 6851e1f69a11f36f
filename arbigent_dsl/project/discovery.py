"""Finds the Maestro suites below a folder, and the entries of `flows` that adopt them."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arbigent_dsl.language.tree import Platform
from arbigent_dsl.maestro.apps import app_variables
from arbigent_dsl.maestro.catalogue import COMMANDS
from arbigent_dsl.maestro.model import Flow
from arbigent_dsl.maestro.reader import FlowReader
from arbigent_dsl.maestro.workspace import CONFIG_NAMES, Workspaces
from arbigent_dsl.project.adoption import platforms_of
from arbigent_dsl.project.excerpts import with_source_lines
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import Diagnostic, Severity
from arbigent_dsl.source.files import Sources
from arbigent_dsl.source.position import Position

BROKEN = "with errors"

_GENERATED = {
    "node_modules",
    "Pods",
    "build",
    "dist",
    "vendor",
    "venv",
    "DerivedData",
    "arbigent-result",
    "arbigent-export",
}
_HELPERS = {"subflows", "sub-flows", "helpers", "utils"}
_HEADER = re.compile(r"""(?m)^["']?(?:appId|url)["']? *:""")
_COMMANDS = re.compile(r"(?m)^---.*\n(?:[ \t]*(?:#.*)?\n)*[ \t]*[-\[]")
# Words such as "retry" and "back" are in other YAML too.
_OWN_COMMAND = re.compile(rf"(?m)^- +(?:{'|'.join(name for name in COMMANDS if not name.islower())})\b")
_PATTERNS = re.compile(r"(?m)^flows *:")
_TAG_FILTERS = re.compile(r"(?m)^(?:in|ex)cludeTags *:")
_ONE_PLATFORM = re.compile(r"(?i)(?:only[-_]?)?(android|ios)(?:[-_]?only)?")
_PHONES: tuple[Platform, ...] = ("android", "ios")


@dataclass(frozen=True, slots=True)
class Entry:
    """An item of a project's `flows`."""

    path: str
    platform: Platform | None = None
    tag: str | None = None
    config: str | None = None
    exclude: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Suites:
    entries: tuple[Entry, ...]
    platform: Platform
    """The web if most of the flows are for it, and otherwise a phone that some of them run on."""
    app_variables: tuple[str, ...]
    """Such as `APP_ID`, which the flows expect from `-e`."""
    left_out: dict[str, list[str]]
    """From a reason to the flows that are not adopted for it."""
    errors: tuple[Diagnostic, ...]


def find_suites(folder: Path) -> Suites | None:
    """None where the folder holds no flow to adopt."""
    suites = _Finder(folder).suites()
    return suites if suites.entries else None


class _Finder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files = list(_yaml_files(folder))
        self._problems = Collector()
        self._sources = Sources(folder, self._problems)
        self._reader = FlowReader(self._sources, self._problems)
        self._configs = {_parent(path): path for path in self._files if posixpath.basename(path) in CONFIG_NAMES}
        self._config_texts = {path: self._text(path) for path in self._configs.values()}
        candidates = (path for path in self._files if path not in self._config_texts)
        self._flows = {path: self._reader.read_file(path) for path in candidates if _is_flow(self._text(path))}

    def suites(self) -> Suites:
        homes = {path: self._home(path) for path in self._flows}
        selections = {home: self._selection(home) for home in dict.fromkeys(homes.values())}
        left_out: dict[str, list[str]] = defaultdict(list)
        tests: dict[str, Flow] = {}
        for path, flow in self._flows.items():
            if path in self._reader.called:
                left_out["that other flows call"].append(path)
            elif path not in selections[homes[path]]:
                left_out["that a config.yaml does not select"].append(path)
            elif flow is None:
                left_out[BROKEN].append(path)
            elif _HELPERS.intersection(PurePosixPath(path).parts):
                left_out["in a folder of helpers"].append(path)
            else:
                tests[path] = flow
        entries = [
            entry
            for home in dict.fromkeys(homes[path] for path in tests)
            for entry in self._entries(home, selections[home], tests)
        ]
        if not entries:
            # With nothing else to run, leaving out what has errors would gain nothing.
            entries = list(map(Entry, dict.fromkeys(homes[path] for path in left_out.pop(BROKEN, ()))))
        library = self._reader.library(tests)
        names = {name for path in tests for name in app_variables(library, path) if not name.startswith("MAESTRO_")}
        platforms = [
            _named_platforms(flow) or platforms_of(library, path) or _likely_platforms(flow)
            for path, flow in tests.items()
        ]
        errors = (
            each for each in self._problems if each.severity is Severity.ERROR and each.position.file in self._flows
        )
        return Suites(
            tuple(entries),
            self._platform(platforms, tests.values()),
            tuple(sorted(names)),
            dict(left_out),
            with_source_lines(errors, self._sources) if left_out.get(BROKEN) else (),
        )

    def _text(self, path: str) -> str:
        """Most YAML in a repository is not Maestro's, so it is no fault if it cannot be read."""
        source = Sources(self._folder, Collector()).read(path)
        return source.text if source else ""

    def _config_above(self, folder: str, key: re.Pattern[str]) -> str | None:
        configs = (self._configs.get(str(each)) for each in (PurePosixPath(folder), *PurePosixPath(folder).parents))
        return next((config for config in configs if config and key.search(self._config_texts[config])), None)

    def _home(self, path: str) -> str:
        """The folder that one would give to `maestro test` to run a flow."""
        config = self._config_above(_parent(path), _PATTERNS)
        return _parent(config or path)

    def _inherited_config(self, folder: str) -> str | None:
        config = None if folder in self._configs else self._config_above(folder, _TAG_FILTERS)
        return None if config and _PATTERNS.search(self._config_texts[config]) else config

    def _selection(self, folder: str) -> set[str]:
        """The files that an entry for this folder would take for flows. Those with errors are among them."""
        broken: set[str] = set()

        def read(path: str) -> Flow | None:
            if self._flows.get(path) is None:
                broken.add(path)
            return self._flows.get(path)

        chosen = Workspaces(self._sources, Collector(), read).folder(
            folder, Position(folder), self._inherited_config(folder)
        )
        return broken | {flow.key for flow in chosen}

    def _entries(self, home: str, selection: set[str], tests: dict[str, Flow]) -> Iterator[Entry]:
        own = [flow for path, flow in tests.items() if path in selection]
        config, exclude = self._inherited_config(home), _shortened(selection - tests.keys(), tests, home)
        yield Entry(home, _folder_platform(home), config=config, exclude=exclude)
        for folder in dict.fromkeys(_parent(flow.path) for flow in own):
            if (platform := _folder_platform(folder)) != _folder_platform(home):
                others = (path for path in self._selection(folder) if path not in tests)
                yield Entry(folder, platform, exclude=tuple(sorted(others)))
        for tag in sorted({tag for flow in own for tag in flow.tags}):
            if platform := _platform_named(tag):
                yield Entry(home, platform, tag, config, exclude)

    def _platform(self, platforms: list[tuple[Platform, ...]], flows: Iterable[Flow]) -> Platform:
        def has(*patterns: str) -> bool:
            return any(any(self._folder.glob(above + pattern)) for pattern in patterns for above in ("", "*/"))

        is_apples = (has("*.xcodeproj") and not has("build.gradle*")) or any(
            flow.app.startswith("com.apple.") for flow in flows
        )
        on_phones = [each for each in platforms if each != ("web",)]
        if 2 * len(on_phones) < len(platforms):
            return "web"
        order = _PHONES[::-1] if is_apples else _PHONES
        return next((platform for platform in order if any(platform in each for each in on_phones)), order[0])


def _yaml_files(folder: Path) -> Iterator[str]:
    for inner, folders, files in os.walk(folder):
        folders[:] = sorted(
            name for name in folders if name not in _GENERATED and (name[0] != "." or "maestro" in name)
        )
        names = (name for name in sorted(files) if name.endswith((".yaml", ".yml")) and name[0] != ".")
        yield from (Path(inner, name).relative_to(folder).as_posix() for name in names)


def _is_flow(text: str) -> bool:
    """A flow that has lost its header or its `---` counts too, so that it is reported and not passed over."""
    header = _HEADER.search(text)
    return bool(header and _COMMANDS.search(text, header.end())) or _OWN_COMMAND.search(text) is not None


def _parent(path: str) -> str:
    return posixpath.dirname(path) or "."


def _platform_named(word: str) -> Platform | None:
    found = _ONE_PLATFORM.fullmatch(word)
    return next((platform for platform in _PHONES if found and found[1].lower() == platform), None)


def _folder_platform(folder: str) -> Platform | None:
    return next(filter(None, map(_platform_named, reversed(folder.split("/")))), None)


def _named_platforms(flow: Flow) -> tuple[Platform, ...]:
    return tuple(filter(None, [_folder_platform(_parent(flow.path)), *map(_platform_named, flow.tags)]))


def _likely_platforms(flow: Flow) -> tuple[Platform, ...]:
    """Before Maestro had `url`, a web flow gave its address as the `appId`."""
    return ("web",) if flow.app.startswith(("http://", "https://")) else _PHONES


def _shortened(paths: Iterable[str], tests: Iterable[str], home: str) -> tuple[str, ...]:
    """A folder below `home` that holds no test stands for its files, so that a new helper there is left out too."""
    needed = {str(folder) for path in (*tests, f"{home}/_") for folder in PurePosixPath(path).parents}
    return tuple(
        sorted(
            {
                next((str(each) for each in reversed(PurePosixPath(path).parents) if str(each) not in needed), path)
                for path in paths
            }
        )
    )
