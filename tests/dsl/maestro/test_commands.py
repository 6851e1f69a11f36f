import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arbigent_dsl.maestro.catalogue import COMMANDS
from arbigent_dsl.maestro.model import Condition, ElementSelector
from tests.dsl.maestro.reading import HEADER, Folder, read_commands


def command(tmp_path, text):
    folder, flow = read_commands(tmp_path, f"- {text}")
    assert folder.errors == []
    return flow.commands[0]


def test_a_selector_keeps_all_its_parts_and_the_tap_keeps_its_own(tmp_path):
    tap = command(
        tmp_path,
        """tapOn: {id: row, index: 2, width: "40", traits: square long-text, enabled: yes, below: Title,
           containsDescendants: [a, {id: b}], repeat: 2.9, optional: "true", label: Open it}""",
    )
    assert tap.selector == ElementSelector(
        id="row",
        index="2",
        width=40,
        traits=("square", "long-text"),
        states={"enabled": True},
        relatives={"below": ElementSelector(text="Title")},
        descendants=(ElementSelector(text="a"), ElementSelector(id="b")),
    )
    assert (tap.options, tap.optional, tap.label) == ({"repeat": "2"}, True, "Open it")


def test_a_point_alone_is_not_a_selector(tmp_path):
    assert command(tmp_path, 'tapOn: {point: "5,5"}').selector is None
    assert command(tmp_path, 'tapOn: {point: "5,5", id: a}').selector == ElementSelector(id="a")


@pytest.mark.parametrize(
    ("written", "name", "options"),
    [
        ("action: back", "back", {}),
        ("hide keyboard", "hideKeyboard", {}),
        ("eraseText: 3", "eraseText", {"charactersToErase": "3"}),
        ("launchApp: other.app", "launchApp", {"appId": "other.app"}),
        ("launchApp: {url: /a, stopApp: off, label: }", "launchApp", {"appId": "/a", "stopApp": "false"}),
        (
            "setLocation: {latitude: 78.2150, longitude: 010}",
            "setLocation",
            {"latitude": "78.2150", "longitude": "010"},
        ),
    ],
)
def test_the_forms_of_a_command(tmp_path, written, name, options):
    read = command(tmp_path, written)
    assert (read.name, read.options) == (name, options)


def test_conditions_and_typed_arguments(tmp_path):
    block = command(tmp_path, "runFlow: {when: {platform: iOS, true: '${a}', notVisible: x}, commands: [back]}")
    assert block.condition == Condition(platform="ios", true="${a}", not_visible=ElementSelector(text="x"))
    launch = command(tmp_path, "launchApp: {arguments: {a: 1, b: true, c: 1.5, d: '1', e: [{f: yes}]}}")
    assert [repr(value) for value in launch.arguments.values()] == ["1", "True", "1.5", "'1'", "'[{f=true}]'"]


@pytest.mark.parametrize(
    ("written", "optional"),
    [
        ("assertWithAI: fine", False),
        ("assertWithAI: {assertion: fine, optional: true}", True),
        ("assertWithAI: {assertion: fine, optional: false}", False),
        ("extendedWaitUntil: {visible: {id: a, optional: true}}", True),
        ("inputText: {text: a, optional: true}", False),
    ],
)
def test_what_makes_a_command_optional(tmp_path, written, optional):
    assert command(tmp_path, written).optional is optional


@pytest.mark.parametrize(
    ("written", "meant", "warns"),
    [
        ("Yes", "true", True),
        ("off", "false", True),
        ("007", "7", True),
        ("010", "8", True),
        ("0x1F", "31", True),
        ("1_000", "1000", True),
        ("+1555", "1555", True),
        ("1.10", "1.1", True),
        ("1e3", "1000.0", True),
        ("12345678.5", "1.23456785E7", True),
        ("0.0001", "1.0E-4", True),
        ("'007'", "007", False),
        ("089", "089", False),
        ("12:30", "12:30", False),
        ("2024-01-15", "2024-01-15", False),
        ("=", "=", False),
        ("4.12", "4.12", False),
        ("9" * 5000, "9" * 5000, False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_unquoted_scalar_means_what_it_does_in_maestro(tmp_path, written, meant, warns):
    folder, flow = read_commands(tmp_path, f"- inputText: {written}\n- tapOn: {written}")
    assert (flow.commands[0].options["text"], flow.commands[1].selector.text) == (meant, meant)
    assert len(folder.warnings) == 2 * warns


@pytest.mark.parametrize(
    ("written", "column", "said"),
    [
        ("tapon: a", 3, 'unknown command "tapon" did you mean "tapOn"?'),
        ("tapOn:Save", 3, "put a space after the colon"),
        ("sleep: 100", 3, "use extendedWaitUntil"),
        ("tapOn: #save", 3, "text that starts with # needs quotes"),
        ("back:", 3, 'write "- back" without the colon'),
        ("tapOn: {txt: a}", 11, 'did you mean "text"?'),
        ("tapOn: {text: a, when: {visible: a}}", 20, "only runFlow and runScript"),
        ("assertVisible: {text: a, timeout: 5}", 28, "extendedWaitUntil waits with a timeout"),
        ("tapOn: [a]", 10, "must be text or a selector, not a list"),
        ("tapOn: {id: a, enabled: '${on}'}", 27, "Maestro evaluates no ${...}"),
        ("tapOn: {traits: sqare}", 19, 'did you mean "square"?'),
        ("eraseText: many", 14, "must be a number"),
        ("inputText: {text: 123}", 21, 'write "123"'),
        ("openLink: {browser: true}", 3, 'openLink needs "link"'),
        ("pressKey: Entr", 13, 'did you mean "Enter"?'),
        ("scroll: down", 11, "must be a map"),
        ("swipe: {start: '1,1'}", 3, 'needs "direction", or "start" and "end"'),
        ("swipe: {start: '1,1', end: '5%,5%'}", 3, "both in pixels or both in percent"),
        ("swipe: {start: '1%,1%', end: '5%,105%'}", 32, "two whole numbers"),
        ("swipe: {direction: up, end: '1,1'}", 3, "not both"),
        ("swipe: {direction: up, from: a, speed: 1}", 35, 'has no field "speed"'),
        ("extendedWaitUntil: {timeout: 1}", 3, 'needs "visible" or "notVisible"'),
        ("runFlow: {env: {A: b}}", 3, 'needs "file" or "commands"'),
        ("runFlow: {commands: [back], env: {A: ~}}", 40, '"A" has no value'),
        ("runFlow: {commands: [back], when: {platform: Andriod}}", 48, 'did you mean "Android"?'),
        ("setOrientation: sideways", 19, "must be one of PORTRAIT"),
        ("setDarkMode: dark", 16, "must be one of enabled, disabled"),
        ("travel: {points: [north]}", 3, "needs points such as"),
        ("travel: {points: ['${a},${b}']}", 3, "Maestro evaluates no ${...}"),
        ("action: bak", 11, 'did you mean "back"?'),
        ("setAirplaneMode: enable", 20, 'did you mean "enabled"?'),
        ("assertTrue: ${a.includes('$')}", 15, 'cannot hold a "$"'),
        ("repeat: {times: thrice, commands: [back]}", 19, "not a number"),
        ("tapOn: {point: '1.5%,2%'}", 18, "will fail"),
        ("runFlow: {commands: [back], env: ~}", 36, "must be a map"),
    ],
)
def test_a_mistake_is_one_error_at_its_place(tmp_path, written, column, said):
    folder, flow = read_commands(tmp_path, f"- {written}")
    (error,) = folder.errors
    assert (flow, error.position.line, error.position.column) == (None, 3, column)
    assert said in f"{error.message} {error.hint}"


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("appId: a\nonFlowEnd: [back]\n---\n- back", 2, 'did you mean "onFlowComplete"?'),
        ("appId: a\njsEngine: rhino\n---\n- back", 2, "Rhino"),
        (HEADER + "- runFlow: {when: {true: 1 == 2}, commands: [back]}", 3, 'write "${1 == 2}"'),
        (HEADER + "- evalScript: output.a = 1", 3, "nothing is evaluated"),
        (HEADER + "- inputText: {text: a, id: b}", 3, 'ignores "id"'),
        (HEADER + "- retry: {maxRetries: 5, commands: [back]}", 3, "at most 3"),
        (HEADER + "- repeat: {commands: [back]}", 3, "until a command fails"),
    ],
)
def test_a_trap_is_one_warning(tmp_path, text, line, said):
    folder = Folder(tmp_path, {"flow.yaml": text})
    assert folder.reader.read_file("flow.yaml")
    (warning,) = folder.problems
    assert warning.position.line == line
    assert said in f"{warning.message} {warning.hint}"


def test_every_mistake_of_a_flow_is_reported(tmp_path):
    folder, _ = read_commands(tmp_path, "- tapon: a\n- back\n- repeat: {times: 2, commands: [bak]}\n- pressKey: Nope")
    assert [error.position.line for error in folder.errors] == [3, 5, 6]


def test_a_listed_command_of_a_newer_maestro_is_let_through(tmp_path):
    folder = Folder(tmp_path, {"flow.yaml": HEADER + "- shake: {times: [1]}"}, extra_commands=["shake"])
    (shake,) = folder.reader.read_file("flow.yaml").commands
    assert (shake.name, shake.extra) == ("shake", True)


_FIELDS = sorted({name for spec in COMMANDS.values() for name in spec.fields} | {"true", "below", "traits", "point"})
_VALUES = st.recursive(
    st.sampled_from(["a", "1", "-1.5e400", "yes", "~", "''", "'${a}'", "'5%,5%'", "up", "flow.yaml", "back", '"\\0"']),
    lambda inner: (
        st.lists(inner, max_size=2).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from(_FIELDS), inner, max_size=3).map(
            lambda fields: f"{{{', '.join(f'{name}: {value}' for name, value in fields.items())}}}"
        )
    ),
    max_leaves=5,
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(name=st.sampled_from([*COMMANDS, "action"]), value=_VALUES)
def test_any_value_gives_a_command_or_an_error(tmp_path_factory, name, value):
    folder, flow = read_commands(tmp_path_factory.getbasetemp() / "any-value", f"- {name}: {value}")
    assert (len(flow.commands) if flow else 0) == (not folder.errors)
