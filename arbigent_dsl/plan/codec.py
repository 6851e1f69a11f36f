"""Frozen dataclasses to JSON values and back, as their type annotations direct.

Keys are in camel case and defaults are left out, except in a position. In a union of dataclasses, `kind` tells
which one is meant. A template is a string, or a list of strings and `{"variable": name}`.
"""

import base64
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from arbigent_dsl.language.templates import Template, Variable
from arbigent_dsl.source.diagnostics import Severity
from arbigent_dsl.source.position import Position

Convert = Callable[[Any], Any]


class Mismatch(ValueError):
    """A JSON value is not of the type that its place calls for."""


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    key: str
    annotation: Any
    default: Any


@cache
def members(cls: type) -> tuple[Member, ...]:
    hints = get_type_hints(cls)
    return tuple(
        Member(
            field.name,
            _camel(field.name),
            hints[field.name],
            field.default if field.default_factory is MISSING else field.default_factory(),
        )
        for field in fields(cls)
    )


def kind_of(cls: type) -> str:
    return getattr(cls, "kind", None) or cls.__name__[0].lower() + cls.__name__[1:]


def is_record(annotation: Any) -> bool:
    return is_dataclass(annotation) and annotation is not Template


@cache
def encoder(annotation: Any) -> Convert:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return _union_encoder(arguments)
    if origin is tuple:
        item = encoder(arguments[0])
        return _same if item is _same else lambda value: [*map(item, value)]
    if origin is Mapping:
        entry = encoder(arguments[1])
        return lambda value: {key: entry(each) for key, each in value.items()}
    if annotation is Template:
        return _encode_template
    if annotation is Position:
        return lambda value: {"file": value.file, "line": value.line, "column": value.column}
    return _record_encoder(annotation, None) if is_record(annotation) else _same


@cache
def decoder(annotation: Any) -> Convert:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return _union_decoder(arguments)
    if origin is tuple:
        return _tuple_decoder(decoder(arguments[0]), None if arguments[-1] is ... else len(arguments))
    if origin is Mapping:
        entry = decoder(arguments[1])
        return lambda value: {key: entry(each) for key, each in _exactly(dict, value).items()}
    if origin is Literal:
        return lambda value: value if value in arguments else _refuse(value, " or ".join(arguments))
    if is_record(annotation):
        return _record_decoder(annotation)
    return _SIMPLE.get(annotation) or (lambda value: _exactly(annotation, value))


def _record_encoder(cls: type, kind: str | None) -> Convert:
    # Filled on first use, because a type may hold itself and most types are in no given plan.
    layout: list[tuple[str, str, Any, Convert]] = []

    def encode(value: Any) -> dict[str, Any]:
        if not layout:
            layout[:] = [(each.name, each.key, each.default, encoder(each.annotation)) for each in members(cls)]
        encoded = {"kind": kind} if kind else {}
        for name, key, default, convert in layout:
            held = getattr(value, name)
            if held is not default and (type(held) is not type(default) or held != default):
                encoded[key] = held if convert is _same else convert(held)
        return encoded

    return encode


def _record_decoder(cls: type) -> Convert:
    layout: dict[str, tuple[str, Convert]] = {}

    def decode(value: Any) -> Any:
        if not layout:
            layout.update({each.key: (each.name, decoder(each.annotation)) for each in members(cls)})
        written = _exactly(dict, value)
        given = {entry[0]: entry[1](held) for key, held in written.items() if (entry := layout.get(key))}
        try:
            return cls(**given)
        except TypeError:
            absent = [each.key for each in members(cls) if each.default is MISSING and each.name not in given]
            raise Mismatch(f"a {kind_of(cls)} has no {', '.join(absent)}") from None

    return decode


def _union_encoder(options: tuple[Any, ...]) -> Convert:
    records = [option for option in options if is_record(option)]
    by_class = {get_origin(option) or option: encoder(option) for option in options if encoder(option) is not _same}
    if len(records) > 1:
        by_class.update({record: _record_encoder(record, kind_of(record)) for record in records})
    if Mapping in by_class:
        by_class[dict] = by_class[Mapping]
    return (lambda value: by_class.get(type(value), _same)(value)) if by_class else _same


def _union_decoder(options: tuple[Any, ...]) -> Convert:
    by_kind = {kind_of(option): decoder(option) for option in options if is_record(option)}
    by_type = {json_type: decoder(option) for option in options for json_type in _json_types(option)}

    def decode(value: Any) -> Any:
        if type(value) is dict and len(by_kind) > 1:
            convert = by_kind.get(str(value.get("kind")))
            return convert(value) if convert else _refuse(value.get("kind"), " or ".join(by_kind))
        convert = by_type.get(type(value))
        return convert(value) if convert else _refuse(value, " or ".join(each.__name__ for each in by_type))

    return decode


def _tuple_decoder(item: Convert, length: int | None) -> Convert:
    def decode(value: Any) -> tuple[Any, ...]:
        items = tuple(map(item, _exactly(list, value)))
        return items if length in (None, len(items)) else _refuse(value, f"{length} items")

    return decode


def _json_types(annotation: Any) -> tuple[type, ...]:
    origin = get_origin(annotation)
    if annotation is Template:
        return (str, list)
    if origin is Mapping or is_record(annotation):
        return (dict,)
    return ({tuple: list, Literal: str}.get(origin, annotation),)


def _encode_template(template: Template) -> Any:
    parts = template.parts
    if len(parts) == 1 and isinstance(parts[0], str):
        return parts[0]
    return [part if isinstance(part, str) else {"variable": part.name} for part in parts] or ""


def _decode_template(value: Any) -> Template:
    if type(value) is str:
        return Template((value,) if value else ())
    return Template.of(
        *(
            part if type(part) is str else Variable(_exactly(str, _exactly(dict, part).get("variable")))
            for part in _exactly(list, value)
        )
    )


def _exactly(json_type: type, value: Any) -> Any:
    return value if type(value) is json_type else _refuse(value, json_type.__name__)


def _refuse(value: Any, expected: str) -> Any:
    raise Mismatch(f"expected {expected}, found {repr(value)[:60]}")


def _same(value: Any) -> Any:
    return value


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


_SIMPLE: dict[Any, Convert] = {
    Any: _same,
    NoneType: _same,
    Template: _decode_template,
    Severity: Severity,
    float: lambda value: value if type(value) is int else _exactly(float, value),
    bytes: lambda value: base64.b64decode(_exactly(str, value), validate=True),
}
