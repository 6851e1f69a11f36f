"""From each tool call to what the device is told to do."""

from dataclasses import replace

import pytest

from arbigent.core import actions
from arbigent.core.actions import Key
from arbigent.core.geometry import Point
from tests.agent.harness import Tally, history, pursue
from tests.support.provider_server import Call
from tests.support.scripted_model import achieved, call, choose, click, gives_up, number_of, type_into
from tests.support.toy_app import LINE, Todos, ToyApp

FORM = """<button>Save</button><button>Save all</button><input name="title" placeholder="Title">
<select name="size" :label="Size"></select><button :disabled>Pay</button><a href="/">Twin</a><a href="/">Twin</a>"""
SAVE, SAVE_ALL, TITLE, SIZE, PAY, _, SECOND_TWIN = (Point(120, line * LINE + LINE // 2) for line in range(7))
EVERYWHERE = {"click", "input_text", "press_key", "back", "wait", "search", "goal_achieved", "goal_failed"}
POINTER = {"scroll", "double_click", "drag", "click_at"}


def act(stage, *moves, platform="web", app=None, **options):
    """What the device was told to do, with each target as its point, and the results of the moves."""
    app = app or ToyApp(FORM)
    app.platform = platform
    run, model = pursue(stage, app, [*moves, gives_up()], settings={"os": platform}, **options)
    assert len(model.requests) == len(moves) + 1, run
    return list(map(_by_points, app.performed)), run.step.actions[:-1], model


def _by_points(action):
    targets = {name: getattr(action, name, None) for name in ("target", "start", "end")}
    return replace(action, **{name: one.point for name, one in targets.items() if isinstance(one, actions.Target)})


def drag(start, end):
    return lambda text: Call("drag", element=number_of(start, text), to_element=number_of(end, text))


@pytest.mark.parametrize(
    ("move", "performed"),
    [
        (click('"Save"'), [actions.Tap(SAVE)]),
        (call("double_click", '"Save"'), [actions.Tap(SAVE, count=2)]),
        (call("hover", '"Save"'), [actions.Hover(SAVE)]),
        (type_into("Title", "Ünï 🙂"), [actions.TypeText("Ünï 🙂", TITLE)]),
        (type_into("Title", 42, clear="true"), [actions.TypeText("42", TITLE, clear=True)]),
        (type_into("Title", "a", submit=True), [actions.TypeText("a", TITLE), actions.PressKey(Key.ENTER)]),
        (choose("Size", "Large"), [actions.SelectOption(SIZE, "Large")]),
        (call("press_key", key="tab", count=2), [actions.PressKey(Key.TAB)] * 2),
        (call("press_key", key="ArrowDown", count=None), [actions.PressKey(Key.DOWN)]),
        (call("scroll", direction="up"), [actions.Scroll("up")]),
        (call("scroll", "Size", direction="right"), [actions.Scroll("right", SIZE)]),
        (drag('"Save"', "Title"), [actions.Drag(SAVE, TITLE)]),
        (call("drag", x=24, y=320, to_x=120, to_y=480), [actions.Drag(Point(24, 320), Point(120, 480))]),
        (call("click_at", x=60, y=320), [actions.Tap(Point(60, 320))]),
        (call("back"), [actions.Back()]),
    ],
)
def test_each_tool_reaches_the_device(stage, move, performed):
    assert act(stage, move)[0] == performed


def test_the_tools_of_a_touch_screen(stage):
    moves = call("long_press", '"Save"'), call("swipe", direction="left"), call("swipe", '"Save"', direction="right")
    (press, left, right), _, _ = act(stage, *moves, platform="android")
    assert press.target == SAVE and press.hold_ms >= 500
    assert left.start.x > left.end.x and left.start.y == left.end.y
    assert right.start.x < right.end.x and right.start.y == right.end.y == SAVE.y


def test_a_phone_can_be_turned(stage):
    performed = act(stage, call("rotate", orientation="landscape_left"), platform="android")[0]
    assert performed == [actions.SetOrientation("landscape_left")]


@pytest.mark.parametrize(
    ("platform", "form_factor", "offered", "withheld"),
    [
        ("web", "Mobile", POINTER | {"hover", "select_option"}, {"dpad", "rotate"}),
        ("android", "Mobile", POINTER | {"long_press", "swipe", "rotate"}, {"dpad", "hover"}),
        ("ios", "Mobile", POINTER | {"long_press", "swipe", "select_option"}, {"dpad", "hover"}),
        ("android", "Tv", {"dpad", "focus"}, POINTER),
    ],
)
def test_tools_follow_the_platform_and_each_takes_a_note(stage, platform, form_factor, offered, withheld):
    tools = act(stage, platform=platform, deviceFormFactor=form_factor)[2].requests[0].tools
    names = {tool.name for tool in tools}
    assert len(names) == len(tools) and names >= EVERYWHERE | offered and not names & (withheld | {"click_text"})
    assert all("note" in tool.parameters["properties"] for tool in tools)


def test_a_phone_offers_its_own_keys(stage):
    performed, _, model = act(stage, call("press_key", key="home"), platform="android")
    (tool,) = (tool for tool in model.requests[0].tools if tool.name == "press_key")
    assert performed == [actions.PressKey(Key.HOME)] and "home" in tool.parameters["properties"]["key"]["enum"]


class Menu(ToyApp):
    """A column of buttons, used with a remote."""

    def start(self):
        self.at, self.opened = 0, None

    def view(self):
        return "".join(f"<button {':focused' * (at == self.at)}>Frames {at}</button>" for at in range(4))

    def perform(self, action):
        self.performed.append(action)
        key = getattr(action, "key", None)
        self.at = min(3, max(0, self.at + {Key.DOWN: 1, Key.UP: -1}.get(key, 0)))
        self.opened = self.at if key is Key.CENTER else self.opened


def test_on_a_tv_the_focus_travels_by_keys(stage):
    app, moves = Menu(), (click("Frames 2"), call("focus", "Frames 1"), call("dpad", key="down", count=2))
    performed, _, _ = act(stage, *moves, app=app, deviceFormFactor="Tv")
    assert [action.key for action in performed] == [Key.DOWN, Key.DOWN, Key.CENTER, Key.UP, Key.DOWN, Key.DOWN]
    assert (app.opened, app.at) == (2, 3)


@pytest.mark.parametrize(
    ("text", "point"), [("Save", SAVE), ("ve a", SAVE_ALL), ("S.*l", SAVE_ALL), ("Twin[1]", SECOND_TWIN)]
)
def test_click_with_text_prefers_a_whole_match(stage, text, point):
    assert act(stage, call("click_text", text=text), additionalActions=["ClickWithText"])[0] == [actions.Tap(point)]


@pytest.mark.parametrize("text", ["Twin", "Twin[2]", "Nowhere", "Save (", "Pay", ""])
def test_click_with_text_never_guesses(stage, text):
    performed, (result,), _ = act(stage, call("click_text", text=text), additionalActions=["ClickWithText"])
    assert (performed, result.status) == ([], "failed")


def test_the_projects_additional_actions_join_the_goals(stage):
    app, settings = Menu(), {"additionalActions": ["ClickAtCoordinates"], "deviceFormFactor": "Tv"}
    moves = [call("click_at", x=60, y=320), call("click_text", text="Frames 1"), gives_up()]
    pursue(stage, app, moves, settings=settings, additionalActions=["ClickWithText"])
    assert (_by_points(app.performed[0]), app.opened) == (actions.Tap(Point(60, 320)), 1)


@pytest.mark.parametrize(
    "move",
    [
        lambda _: Call("click", element=99),
        lambda _: Call("click", element=-1),
        lambda _: Call("click", element="the first"),
        lambda _: Call("click", element=[1]),
        call("click"),
        click("Pay"),
        call("click_text", text="Save"),
        call("dpad", key="center"),
        call("format_disk"),
        call("press_key", key="hyper"),
        call("press_key", key="power"),
        call("press_key", key="lock"),
        call("scroll", direction="sideways"),
        call("click_at", x=5000, y=5),
        call("click_at", x="nan", y=5),
        call("drag", '"Save"'),
        call("input_text", "Title"),
        type_into("Title", "x" * 100_000),
        call("goal_achieved", evidence="all of it"),
        lambda _: "I have clicked it.",
    ],
)
def test_a_call_that_cannot_be_followed_does_nothing_and_is_fed_back(stage, move):
    performed, (result,), model = act(stage, move)
    assert (performed, result.status) == ([], "failed")
    assert result.feedback and result.feedback in history(model.texts[1])[1]


def test_what_the_device_refuses_is_fed_back(stage):
    assert "no field has the focus" in history(act(stage, call("input_text", text="a"))[2].texts[1])[1]


def test_text_goes_to_the_focused_field_by_default(stage):
    app = ToyApp(FORM)
    act(stage, click("Title"), call("input_text", text="a"), app=app)
    assert app.fields == {"title": "a"}


def test_presses_and_waits_are_bounded(stage):
    app = ToyApp(FORM)
    performed, _, _ = act(stage, call("press_key", key="tab", count=10**9), call("wait", milliseconds=10**12), app=app)
    assert 1 < len(performed) <= 100 and 1 <= app.clock.now() <= 60


def test_waiting_lets_the_app_finish(stage):
    class Slow(ToyApp):
        def start(self):
            self.later(4.5, lambda: self.show("<p>Ready</p>"))

    _, model = pursue(stage, Slow("<p>Loading</p>"), [call("wait")] * 5 + [gives_up()])
    assert ["Ready" in text for text in model.texts] == [False] * 5 + [True]


class Masked(ToyApp):
    """Its fields keep four characters, as under a `maxlength`."""

    def perform(self, action):
        super().perform(action)
        self.fields = {name: text[:4] for name, text in self.fields.items()}


@pytest.mark.parametrize("named", [True, False])
def test_typed_text_is_read_back(stage, named):
    typing = call("input_text", "Title" if named else None, text="abcdefg")
    told = [act(stage, click("Title"), typing, app=app)[1][1].feedback for app in (Masked(FORM), ToyApp(FORM))]
    assert '"abcd"' in told[0] and "abcd" not in told[1]


def test_text_added_to_what_a_field_held_is_read_back(stage):
    assert '"oldnew"' in act(stage, type_into("Title", "old"), type_into("Title", "new"))[1][1].feedback


def thinking_while(change, move):
    def slow(text):
        change()
        return move(text)

    return slow


def test_an_element_that_moved_while_the_model_thought_is_still_the_one(stage):
    app = Todos("Milk", "Eggs")
    act(stage, thinking_while(lambda: app.items.insert(0, "Tea"), click('"Delete" by="Eggs"')), app=app)
    assert app.items == ["Tea", "Milk"]


def test_one_that_went_away_is_not_replaced_by_its_neighbour(stage):
    app = Todos("Milk", "Eggs")
    _, (result,), _ = act(stage, thinking_while(lambda: app.items.remove("Milk"), click('"Delete" by="Milk"')), app=app)
    assert (app.items, app.performed, result.status) == (["Eggs"], [], "failed")


def test_each_step_is_reported_with_its_note_picture_and_target(stage):
    run, _ = pursue(stage, Tally(), [click("More", note="once"), achieved()], expect='visible "101"')
    clicked, claimed = run.step.actions
    assert (clicked.note, clicked.target, claimed.target) == ("once", (0, 0, 240, LINE), None)
    assert all((stage.results / action.screenshot).stat().st_size for action in run.step.actions)
