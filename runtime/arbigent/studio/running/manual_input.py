"""Looking at the open device and acting on it, outside any goal. Nothing of this is recorded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from arbigent.agent.decisions import arguments_of, decide
from arbigent.agent.feedback import outcome
from arbigent.agent.loop import NOT_MOVES
from arbigent.agent.moves import Aim, make
from arbigent.agent.tools import tools_for
from arbigent.agent.view import View
from arbigent.core.errors import ActionRefused, TargetMoved, UsageError
from arbigent.models.contract import Tool, ToolCall
from arbigent.replay.evidence import checks_for, comparison
from arbigent.screen.checks import bind, explain, holds
from arbigent.screen.describing import describe
from arbigent.screen.model import Element, Screen
from arbigent.screen.selectors import counterpart, selector_for
from arbigent.screen.wording import Wording
from arbigent.studio.running.device import Device
from arbigent_dsl.language.errors import LanguageError
from arbigent_dsl.language.parsing import parse_check
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.templates import Template
from arbigent_dsl.language.tree import AnyOf, Check, Platform, TextOf, Visible, variable_names
from arbigent_dsl.plan.nodes import GoalNode
from arbigent_dsl.project.settings import BASE_URL
from arbigent_dsl.source.position import Position

_SHORTEST_VARIABLE = 4


@dataclass(frozen=True, slots=True)
class Pointed:
    """What can be written of an element. Each check holds on its screen."""

    description: str
    selector: str
    checks: list[str]
    reading: str
    """For a `capture`, where it has a text."""


def moves_on(device: Device, platform: Platform) -> list[Tool]:
    """On a TV, those of the remote."""
    goal = GoalNode(id="", scenario="", position=Position(""), goal=Template(), key="", tv=device.is_tv)
    return [tool for tool in tools_for(goal, platform) if tool.name not in NOT_MOVES]


def act(device: Device, call: ToolCall, seen: View, secrets: Collection[str] = ()) -> str:
    """The call's numbers are those of `seen`, and it may type the named `secrets`. Returns what came of it."""
    moves = {tool.name: tool for tool in moves_on(device, seen.screen.tree.platform)}
    if call.name not in moves:
        raise ActionRefused(f'there is no action "{call.name}" here', hint=f"the actions are: {', '.join(moves)}")
    decision = decide(call.name, arguments_of(call, moves[call.name]), seen, secrets)
    waiter = device.waiter()
    before = waiter.settled()
    element, destination = (_now(one, seen.screen, before) for one in (decision.element, decision.destination))
    by_remote = "dpad" in moves and element is not None
    find_again = (lambda screen: element and counterpart(element, before, screen)) if by_remote else None
    make(decision.move, Aim(before, element, destination, find_again), waiter, device.variables.values)
    after = waiter.settled()
    if device.frames:
        device.frames.take(waiter.driver, after)
    names = [describe(one, before) if one else "" for one in (element, destination)]
    effect = outcome(decision.move, decision.move.text.render(device.variables.values), element, before, after)
    return waiter.secrets.redact(f"{decision.move.summary(*names)}. {effect}".strip())


def point_at(device: Device, element: Element, screen: Screen) -> Pointed:
    wording, secrets = _wording(device), device.variables.secrets
    selector = selector_for(element, screen, wording)
    lasting = selector_for(element, screen, wording, by_content=False)
    text = "" if element.facts.password else screen.text_of(element)
    (evidence,) = checks_for([element], screen, wording)
    candidates: Sequence[Check | None] = [
        # A route takes either of two ways to say it, but a person should choose.
        *(evidence.checks if isinstance(evidence, AnyOf) else [evidence]),
        comparison(TextOf(lasting), text, wording) if lasting and text and not lasting.ordinal else None,
        Visible(selector) if selector else None,
    ]
    checks = [write(check) for check in candidates if check and holds(bind(check, wording.values), screen)]
    return secrets.redact_all(
        Pointed(
            description=describe(element, screen),
            selector=write(selector) if selector else "",
            checks=list(dict.fromkeys(checks)),
            reading=write(TextOf(lasting)) if lasting and text else "",
        )
    )


def try_check(device: Device, text: str, screen: Screen) -> tuple[bool, str]:
    """Whether it holds, and if not, what was found."""
    try:
        check = bind(parse_check(text), device.variables.values)
    except LanguageError as error:
        raise UsageError(error.message, hint=error.hint) from error
    if unset := next(iter(variable_names(check)), None):
        raise UsageError(f'the variable "{unset}" has no value')
    return (True, "") if holds(check, screen) else (False, device.variables.secrets.redact(explain(check, screen)))


def _wording(device: Device) -> Wording:
    """A short value may equal a text by chance."""
    values = device.variables.values.items()
    return Wording({name: value for name, value in values if name != BASE_URL and len(value) >= _SHORTEST_VARIABLE})


def _now(element: Element | None, seen: Screen, now: Screen) -> Element | None:
    found = element and counterpart(element, seen, now)
    if element and not found:
        raise TargetMoved("the screen changed, and that element is gone")
    return found
