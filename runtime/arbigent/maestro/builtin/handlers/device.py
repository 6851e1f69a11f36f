"""The device's own settings: position, orientation, switches and gallery."""

import math
import tempfile
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any, Literal, cast

from arbigent.core import actions
from arbigent.maestro.builtin.errors import CommandFailed
from arbigent.maestro.builtin.session import Handler, Session
from arbigent.screen.text import quote
from arbigent_dsl.maestro.catalogue import ORIENTATIONS
from arbigent_dsl.maestro.expressions import parse_orientation, parse_place
from arbigent_dsl.maestro.model import Command

_WALKING_SPEED = 4
_STEPS_PER_LEG = 50
_EARTH_RADIUS_M = 6_371_000

Place = tuple[float, float]


def _set_location(session: Session, command: Command) -> None:
    place = session.number(command, "latitude"), session.number(command, "longitude")
    session.finder.perform(actions.SetLocation(*place))


def _travel(session: Session, command: Command) -> None:
    places = list(filter(None, map(parse_place, command.points)))
    speed = session.number(command, "speed", _WALKING_SPEED)
    if speed <= 0:
        raise CommandFailed('"speed" of travel must be more than 0')
    if places:
        session.finder.perform(actions.SetLocation(*places[0]))
    for start, end in pairwise(places):
        for step in range(1, _STEPS_PER_LEG + 1):
            on_the_way = (one + (other - one) * step / _STEPS_PER_LEG for one, other in zip(start, end, strict=True))
            session.finder.perform(actions.SetLocation(*on_the_way))
            session.clock.sleep(_metres_between(start, end) / speed / _STEPS_PER_LEG)


def _set_orientation(session: Session, command: Command) -> None:
    written = command.options["orientation"]
    orientation = parse_orientation(written)
    if orientation is None:
        raise CommandFailed(f"the orientation must be one of {', '.join(ORIENTATIONS)}, not {quote(written)}")
    session.act(actions.SetOrientation(cast(Any, orientation.lower())))


def _set_switch(session: Session, command: Command) -> None:
    session.finder.perform(actions.SetSwitch(_switch(command), command.options["value"].lower() == "enabled"))


def _toggle_switch(session: Session, command: Command) -> None:
    name = _switch(command)
    session.finder.perform(actions.SetSwitch(name, not session.context.driver.switch_is_on(name)))


def _assert_appearance(session: Session, command: Command) -> None:
    dark = session.context.driver.switch_is_on("dark_mode")
    if dark != (command.name == "assertDarkMode"):
        raise CommandFailed(f"dark mode is {'on' if dark else 'off'}")


def _add_media(session: Session, command: Command) -> None:
    with tempfile.TemporaryDirectory(prefix="arbigent-media-") as folder:
        files = [Path(folder, str(number), PurePosixPath(key).name) for number, key in enumerate(command.assets)]
        for file, key in zip(files, command.assets, strict=True):
            file.parent.mkdir()
            file.write_bytes(session.context.library.assets[key])
        session.finder.perform(actions.AddMedia(tuple(files)))


def _switch(command: Command) -> Literal["airplane_mode", "dark_mode"]:
    return "dark_mode" if command.name.endswith("DarkMode") else "airplane_mode"


def _metres_between(start: Place, end: Place) -> float:
    from_north, from_east, to_north, to_east = map(math.radians, (*start, *end))
    across = math.cos(from_north) * math.cos(to_north) * math.sin((to_east - from_east) / 2) ** 2
    haversine = math.sin((to_north - from_north) / 2) ** 2 + across
    return 2 * _EARTH_RADIUS_M * math.asin(math.sqrt(max(0, min(1, haversine))))


HANDLERS: dict[str, Handler] = {
    "setLocation": _set_location,
    "travel": _travel,
    "setOrientation": _set_orientation,
    "setAirplaneMode": _set_switch,
    "setDarkMode": _set_switch,
    "toggleAirplaneMode": _toggle_switch,
    "toggleDarkMode": _toggle_switch,
    "assertDarkMode": _assert_appearance,
    "assertLightMode": _assert_appearance,
    "addMedia": _add_media,
}
