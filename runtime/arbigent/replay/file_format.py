"""Routes and confirmations as YAML files that a reviewer can read and edit."""

import re
from pathlib import Path
from typing import Any

import yaml

from arbigent.agent.moves import KEYS, Move, Spot
from arbigent.core.errors import UsageError
from arbigent.replay.route import Confirmation, Route, RouteAction, Stored
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.templates import Template
from arbigent_dsl.project.phrases import Phrases
from arbigent_dsl.source.collector import Collector
from arbigent_dsl.source.diagnostics import Severity, did_you_mean
from arbigent_dsl.source.files import Sources
from arbigent_dsl.source.schema import load_schema
from arbigent_dsl.source.validation import read_record
from arbigent_dsl.source.values import Record

FORMAT_VERSION = 1

_VERSION_LINE = re.compile(r"^formatVersion: *(\d{1,9})", re.MULTILINE)
_POINTING = ("click", "double_click", "long_press", "hover", "drag")
_FIX = "fix it, restore it from version control, or record it again with --routes refresh"


class DamagedRoute(UsageError):
    """A route's file cannot be read."""


def files_of(stored: Stored) -> dict[str, bytes]:
    """The content of its files, by suffix. The YAML comes last, so that it is written last."""
    if isinstance(stored, Route):
        fields = {
            "goal": str(stored.goal),
            "given": dict(stored.given),
            "actions": [_action_fields(action) for action in stored.actions],
            "tolerate": [write(selector) for selector in stored.tolerated],
        }
    else:
        fields = {"assert": str(stored.statement), "given": dict(stored.given)}
    picture = stored.picture if isinstance(stored, Confirmation) else None
    document = {**fields, "proof": list(map(write, stored.proof)), "picture": bool(picture)}
    text = yaml.safe_dump(
        {**_without_empty(document), "formatVersion": FORMAT_VERSION}, sort_keys=False, allow_unicode=True, width=10**6
    )
    return {**({".png": picture} if picture else {}), ".yaml": text.encode(errors="replace")}


def read_stored(folder: Path, path: str) -> Stored:
    """`path` is relative to `folder`, as positions will be. Raises `DamagedRoute`."""
    problems = Collector()
    sources = Sources(folder, problems)
    source = sources.read(path, what="route")
    version = _VERSION_LINE.search(source.text) if source else None
    if version and int(version[1]) > FORMAT_VERSION:
        raise DamagedRoute(f"{path} has format {version[1]}, from a newer arbigent", hint="upgrade arbigent")
    record = source and read_record(source, load_schema("route"), problems, what="this route", unknown=Severity.ERROR)
    stored = _Reader(sources, problems).stored(record, path) if record and not problems.error_count else None
    # A warning counts too: it tells of a value that YAML has cut short.
    if stored is None or any(problems):
        found = [f"{each.position}: {each.message}" + (f" ({each.hint})" if each.hint else "") for each in problems]
        cut_short = ["it has no formatVersion at its end, so it may be cut short"] if source and not version else []
        raise DamagedRoute("\n".join([f"the route {path} cannot be read", *found, *cut_short]), hint=_FIX)
    return stored


def _action_fields(action: RouteAction) -> dict[str, Any]:
    move = action.move
    return _without_empty(
        {
            "do": move.verb,
            "target": action.target and write(action.target),
            "at": _written(move.at),
            "to": action.destination and write(action.destination),
            "toAt": _written(move.to_at),
            "text": str(move.text),
            "clear": move.clear,
            "submit": move.submit,
            "key": move.key,
            "direction": move.verb in ("scroll", "swipe") and move.direction,
            "times": move.times > 1 and move.times,
            "milliseconds": move.milliseconds,
            "optional": action.optional,
            "altersTarget": action.alters_target,
            "exactRole": action.exact_role,
            "effects": list(map(write, action.effects)),
        }
    )


def _without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _written(spot: Spot | None) -> str:
    return f"{spot[0]:g}%,{spot[1]:g}%" if spot else ""


def _spot(written: str | None) -> Spot | None:
    if written is None:
        return None
    across, down = (float(part.strip(" %")) for part in written.split(","))
    return across, down


class _Reader:
    def __init__(self, sources: Sources, problems: Collector) -> None:
        self._sources = sources
        self._problems = problems
        self._phrases = Phrases(problems)

    def stored(self, record: Record, path: str) -> Stored:
        proof, given = self._phrases.checks(record, "proof"), dict(record["given"] or {})
        if not proof and not ("assert" in record and record["picture"]):
            self._problems.error(record.position, "route", 'it has no "proof"')
        if "assert" in record:
            beside = str(Path(path).with_suffix(".png").as_posix())
            picture = self._sources.read_bytes(beside, record.at("picture"), "picture") if record["picture"] else None
            return Confirmation(self._template(record, "assert"), proof, picture, given)
        actions = tuple(map(self._action, record["actions"] or ()))
        tolerated = tuple(filter(None, map(self._phrases.selector, record.scalars("tolerate"))))
        return Route(self._template(record, "goal"), actions, proof, tolerated, given)

    def _template(self, record: Record, key: str) -> Template:
        return self._phrases.template(record.scalar(key)) if key in record else Template()

    def _action(self, record: Record) -> RouteAction:
        verb = record["do"]
        needs_target = verb in ("focus", "select_option", "select_text") or record["optional"] or record["altersTarget"]
        if "target" not in record and (needs_target or (verb in _POINTING and "at" not in record)):
            self._problems.error(record.position, "route", f'this {verb} needs a "target"')
        if verb == "drag" and "to" not in record and "toAt" not in record:
            self._problems.error(record.position, "route", 'this drag needs a "to"')
        if verb == "press_key" and record["key"] not in KEYS:
            message = f'there is no key "{record["key"]}"'
            self._problems.error(record.position, "route", message, did_you_mean(record["key"], KEYS))
        move = Move(
            verb,
            self._template(record, "text"),
            at=_spot(record["at"]),
            to_at=_spot(record["toAt"]),
            **{name: record[name] for name in ("clear", "submit", "key", "direction", "times", "milliseconds")},
        )
        target, destination = (
            self._phrases.selector(record.scalar(key)) if key in record else None for key in ("target", "to")
        )
        effects = self._phrases.checks(record, "effects")
        return RouteAction(
            move,
            target,
            destination,
            effects,
            record["optional"],
            record.position,
            record["altersTarget"],
            record["exactRole"],
        )
