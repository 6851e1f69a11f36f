"""Which flows of a folder `maestro test FOLDER` runs, and in what order: the folder's config.yaml."""

import glob
import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from arbigent_dsl.maestro.model import Flow
from arbigent_dsl.maestro.values import RULE, TRAP, ValueReader, is_null
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import did_you_mean
from arbigent_dsl.source.files import Sources
from arbigent_dsl.source.nodes import Map, Node, Scalar, quoted
from arbigent_dsl.source.position import Position
from arbigent_dsl.source.yaml_reader import read_documents

_SUFFIXES = (".yaml", ".yml")
_MATCH_LIMIT_S = 2
CONFIG_NAMES = ("config.yaml", "config.yml")
_CONFIG_KEYS = (
    *("flows", "includeTags", "excludeTags", "executionOrder", "testOutputDir", "platform", "notifications"),
    *("baselineBranch", "disableRetries", "targetBranch", "local", "appId", "appStartup", "appSize"),
)
_GLOB_TOKEN = re.compile(r"\*\*+|\\.|\[[^\]]+\]|\{[^{}]*\}|.", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Config:
    position: Position
    patterns: tuple[Scalar, ...] = ()
    include_tags: tuple[Scalar, ...] = ()
    exclude_tags: tuple[Scalar, ...] = ()
    order: tuple[Scalar, ...] = ()


class Workspaces:
    def __init__(
        self, sources: Sources, problems: Collector, read: Callable[[str], Flow | None], exclude: Collection[str] = ()
    ) -> None:
        self._named = set(exclude)
        self._excluded = _any_of(each + below for each in exclude for below in ("", "/**"))
        self._sources = sources
        self._problems = problems
        self._values = ValueReader(problems)
        self._read = read

    def folder(self, folder: str, at: Position, config_file: str | None = None) -> list[Flow]:
        prefix = "" if folder == "." else f"{folder}/"
        errors = self._problems.error_count
        config = self._config(config_file or self._own_config(prefix), at)
        if self._problems.error_count > errors:
            return []
        paths = self._matching(prefix, config)
        if not paths:
            self._report_no_match(folder, config)
        paths = self._kept(paths)
        flows = [flow for flow in map(self._read, paths) if flow]
        chosen = [flow for flow in flows if _has_wanted_tags(flow, config)]
        if flows and not chosen and len(flows) == len(paths):
            first_tag = (*config.include_tags, *config.exclude_tags)[0]
            self._problems.error(first_tag.position, RULE, f"these tags leave no flow of {quoted(folder)} to run")
        return self._ordered(chosen, flows, config.order)

    def pattern(self, pattern: str, at: Position) -> list[Flow]:
        paths = self._flow_files(self._sources.glob(pattern))
        if not paths:
            self._problems.error(at, RULE, f"no flow file matches {quoted(pattern)}", self._sources.similar(pattern))
        return [flow for flow in map(self._read, self._kept(paths)) if flow]

    def _kept(self, paths: list[str]) -> list[str]:
        # As a glob, a name such as `[id]` would not match itself.
        unnamed = (path for path in paths if self._named.isdisjoint([path, *map(str, PurePosixPath(path).parents)]))
        return [path for path in unnamed if not self._excluded(path)]

    def _own_config(self, prefix: str) -> str | None:
        return next((prefix + name for name in CONFIG_NAMES if self._sources.kind(prefix + name) == "file"), None)

    def _config(self, path: str | None, at: Position) -> _Config:
        source = self._sources.read(path, at) if path else None
        documents = read_documents(source, self._problems, allow_repeats=True) if source else None
        if not documents or is_null(documents[0]):
            return _Config(at)
        root = documents[0]
        if not isinstance(root, Map):
            self._values.mismatch(root, "config.yaml", "a map")
            return _Config(at)
        given = dict(self._values.fields(root, "config.yaml", _CONFIG_KEYS, lenient=True))
        patterns = self._scalars(given, "flows")
        return _Config(
            root.keys["flows"].position if patterns else at,
            patterns,
            self._scalars(given, "includeTags"),
            self._scalars(given, "excludeTags"),
            self._order(given["executionOrder"]) if "executionOrder" in given else (),
        )

    def _order(self, node: Node) -> tuple[Scalar, ...]:
        if not isinstance(node, Map):
            self._values.mismatch(node, "executionOrder", 'a map with "flowsOrder"')
            return ()
        given = dict(self._values.fields(node, "executionOrder", ("flowsOrder", "continueOnFailure"), lenient=True))
        if (flag := given.get("continueOnFailure")) and not self._values.flag(flag, "continueOnFailure"):
            message = "each flow is a scenario of its own, and runs even when an earlier one failed"
            self._problems.warning(
                flag.position, TRAP, message, "make flows that need each other steps of one scenario"
            )
        return self._scalars(given, "flowsOrder")

    def _scalars(self, given: dict[str, Node], name: str) -> tuple[Scalar, ...]:
        """A field that takes one text or a list of them."""
        node = given.get(name)
        if node is None or isinstance(node, Scalar):
            return (node,) if node else ()
        items = self._values.items(node, name)
        return tuple(item for item in items if self._values.text(item, name) and isinstance(item, Scalar))

    def _matching(self, prefix: str, config: _Config) -> list[str]:
        patterns = [pattern.text for pattern in config.patterns] or ["*"]
        wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
        included, excluded = _any_of(wanted), _any_of(pattern[1:] for pattern in patterns if pattern.startswith("!"))
        below = "**/" if any("/" in pattern or "**" in pattern for pattern in wanted) else ""
        names = (path.removeprefix(prefix) for path in self._sources.glob(f"{glob.escape(prefix)}{below}*.[yY]*[lL]"))
        try:
            paths = [prefix + name for name in names if included(name) and not excluded(name)]
        except TimeoutError:
            self._problems.error(config.position, "limit", "these patterns take too long to match", 'use fewer "*"')
            return []
        return self._flow_files(paths)

    def _flow_files(self, paths: list[str]) -> list[str]:
        for path in paths:
            if path.lower().endswith(_SUFFIXES) and not path.endswith(_SUFFIXES):
                message = "Maestro passes over this file, because of the capitals in its extension"
                self._problems.warning(Position(path), TRAP, message, 'end its name in ".yaml"')
        return [path for path in paths if path.endswith(_SUFFIXES) and not self._is_config(path)]

    def _is_config(self, path: str) -> bool:
        if posixpath.basename(path) in CONFIG_NAMES:
            return True
        source = self._sources.read(path)
        if source is None or "appId" in source.text:
            return False
        documents = read_documents(source, Collector()) or []
        return len(documents) == 1 and isinstance(documents[0], Map) and set(documents[0].keys) <= set(_CONFIG_KEYS)

    def _report_no_match(self, folder: str, config: _Config) -> None:
        if not config.patterns:
            message = f"the folder {quoted(folder)} has no flow file at its top level"
            hint = 'for those in its subfolders, use a glob with **, or list "flows" in its config.yaml'
        elif all(pattern.text.startswith("!") for pattern in config.patterns):
            message, hint = "these patterns only leave flows out", 'add one that takes flows in, such as "*"'
        else:
            message, hint = f"these patterns match no flow file in {quoted(folder)}", ""
        self._problems.error(config.position, RULE, message, hint)

    def _ordered(self, chosen: list[Flow], flows: list[Flow], order: tuple[Scalar, ...]) -> list[Flow]:
        names = {flow.name for flow in flows}
        ranks: dict[str, int] = {}
        for name in order:
            ranks.setdefault(name.text, len(ranks))
            if name.text not in names:
                message = f"no flow of this folder is named {quoted(name.text)}"
                self._problems.warning(name.position, TRAP, message, did_you_mean(name.text, names))
        return sorted(chosen, key=lambda flow: ranks.get(flow.name, len(ranks)))


def _has_wanted_tags(flow: Flow, config: _Config) -> bool:
    included = not config.include_tags or any(tag.text in flow.tags for tag in config.include_tags)
    return included and not any(tag.text in flow.tags for tag in config.exclude_tags)


def _any_of(patterns: Iterable[str]) -> Callable[[str], object]:
    """Whether a name matches. It raises `TimeoutError`, which `re` cannot."""
    import regex

    either = regex.compile("|".join(_as_regex(pattern.removeprefix("./")) for pattern in patterns))
    return lambda name: either.fullmatch(name, timeout=_MATCH_LIMIT_S)


def _as_regex(pattern: str) -> str:
    """Java's globs, in which `**` crosses folders anywhere in a name and `{a,b}` gives a choice."""
    return "".join(map(_token_as_regex, _GLOB_TOKEN.findall(pattern)))


def _token_as_regex(token: str) -> str:
    if token.startswith("**"):
        return ".*"
    if len(token) == 1:
        return {"*": "[^/]*", "?": "[^/]"}.get(token, re.escape(token))
    if token.startswith("{"):
        return f"(?:{'|'.join(map(_as_regex, token[1:-1].split(',')))})"
    if token.startswith("["):
        negated = token.startswith("[!") and len(token) > 3
        members = re.findall(r"(.)(?:-(.))?", token[1 + negated : -1])
        ranges = "".join(f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in members)
        return f"[{'^/' * negated}{ranges}]"
    return re.escape(token[1])
