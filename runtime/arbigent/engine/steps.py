"""What each kind of node does, but for flows. Each returns if all is well, and raises if not."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from arbigent.agent.context import StepContext
from arbigent.agent.interception import Initialization, Task, intercept
from arbigent.core import actions
from arbigent.core.errors import ActionRefused, StepFailure
from arbigent.replay.goals import reach
from arbigent.replay.store import ScenarioRoutes
from arbigent.screen.checks import bind, explain_reading, read
from arbigent.screen.matching import search
from arbigent.screen.model import Screen
from arbigent_dsl.language.printing import write
from arbigent_dsl.language.templates import Template, Variable, parse_template
from arbigent_dsl.plan.nodes import Capture, CaptureNode, DeviceNode, GoalNode


class Skipped(Exception):
    """The step did not run. The message says why."""


def run_goal(node: GoalNode, context: StepContext, routes: ScenarioRoutes, *, picture_each_action: bool) -> None:
    task, ran = Task(node.scenario, context.for_model(node.goal), node.max_step), False

    def run(wanted: Task) -> None:
        nonlocal ran
        reworded = node if wanted.goal == task.goal else _reworded(node, wanted.goal, context)
        ran = False
        reach(replace(reworded, max_step=wanted.max_step), context, routes, picture_each_action=picture_each_action)
        ran = True

    intercept(context.interceptors.task, task, run)
    if not ran:
        raise Skipped("an interceptor did not let it finish")


def _reworded(node: GoalNode, text: str, context: StepContext) -> GoalNode:
    """It is no longer the goal that the route reaches. A captured text that looks like a placeholder stays text."""
    lookalikes = set(parse_template(context.for_model(node.goal)).names) - context.secrets_in(node.goal)
    goal = parse_template(text).substitute({name: Template.of(str(Variable(name))) for name in lookalikes})
    return replace(node, goal=goal, replay=False)


def run_device_step(node: DeviceNode, context: StepContext) -> None:
    ran = False

    def run(wanted: Initialization) -> None:
        nonlocal ran
        _operate(wanted, node, context)
        ran = True

    call = Initialization(node.scenario, node.operation, node.target.render(context.values))
    intercept(context.interceptors.initialization, call, run)
    if not ran:
        raise Skipped("an interceptor did not let it finish")


def capture(node: CaptureNode, context: StepContext) -> Mapping[str, str]:
    captures = [replace(one, reading=bind(one.reading, context.values)) for one in node.captures]
    context.waiter.until(lambda screen: all(_captured(one, screen) for one in captures))
    screen = context.waiter.settled()
    values = {one.variable: _captured(one, screen) for one in captures}
    for one in captures:
        if not values[one.variable]:
            raise StepFailure(
                f'there is nothing to capture for "{one.variable}"',
                expected=f"{write(one.reading)} " + (f"matches /{one.regex}/" if one.regex else "is one text"),
                found=explain_reading(one.reading, screen),
            )
    return values


def _captured(capture: Capture, screen: Screen) -> str:
    """An empty text is most likely one that has not loaded yet, and would make every later check of it pass."""
    found = read(capture.reading, screen)
    if found is None or capture.regex is None:
        return "" if found is None else str(found)
    groups = search(capture.regex, str(found), ignore_case=False)
    return groups[min(1, len(groups) - 1)] or "" if groups else ""


def _operate(call: Initialization, node: DeviceNode, context: StepContext) -> None:
    waiter, app = context.waiter, call.target
    match call.operation:
        case "launch_app":
            arguments = {
                name: value.render(context.values) if isinstance(value, Template) else value
                for name, value in node.arguments.items()
            }
            if waiter.driver.platform != "web":
                waiter.perform(actions.SetPermissions(app, {"all": "allow"}))
                waiter.perform(actions.StopApp(app))
            waiter.perform(actions.LaunchApp(app, arguments))
        case "clear_data":
            waiter.perform(actions.ClearState(app))
        case "open_link":
            waiter.perform(actions.OpenLink(call.target))
        case "back":
            for _ in range(node.amount):
                with suppress(ActionRefused):
                    waiter.perform(actions.Back())
        case "wait":
            waiter.clock.sleep(node.amount / 1000)
            waiter.forget()
        case "reconnect":
            waiter.driver.reconnect()
            waiter.forget()
        case unknown:
            raise StepFailure(f'there is no initialization "{unknown}"')
