"""A field that a secret was typed into stays masked, whatever it then shows."""

import re
from dataclasses import replace
from urllib.parse import quote

import pytest

from arbigent.core import actions
from arbigent.core.evidence import PageError
from arbigent.core.raw_tree import RawNode
from arbigent.screen import masking
from tests.support.leaks import holding, is_masked
from tests.support.scripted_model import ScriptedModel, achieved, click, type_into
from tests.support.served_app import ServedTodos
from tests.support.toy_app import ToyApp

CODE = "abcd-4242-wxyz"
FORMATS = {
    "upper case": str.upper,
    "regrouped": lambda text: " ".join(re.findall("..?.?", text.replace("-", ""))),
    "cut": lambda text: text[:11],
    "scrambled": lambda text: text[::-1],
}


class Form(ToyApp):
    def __init__(self, formatted=str.upper, platform="web", tells_focus=True):
        super().__init__()
        self.formatted, self.platform, self.tells_focus = formatted, platform, tells_focus

    def start(self):
        self.below = ""

    def view(self):
        fields = '<input name="code" placeholder="Code"><input name="city" placeholder="City">'
        return f'<h1>Form</h1>{fields}<button do="send">Send</button>{self.below}'

    def perform(self, action):
        super().perform(action)
        if isinstance(action, actions.TypeText) and self._focus == "code":
            self.fields["code"] = self.formatted(self.fields["code"])

    def send(self):
        self.below = f"<p>Sent {self.fields.pop('code')}</p>"

    def read(self):
        tree = super().read()
        return tree if self.platform == "web" else replace(tree, platform=self.platform, url="", root=self.native(tree))

    def native(self, tree):
        android, nodes = self.platform == "android", []
        for node in tree.root.walk():
            get = node.attributes.get
            focus = {"focused": get(":focused", "false")} if self.tells_focus else {}
            if node.tag == "input" and android:
                said = {"text": get(":value") or get("placeholder"), "hint": get("placeholder"), "clickable": "true"}
                nodes.append(RawNode("android.widget.EditText", said | focus, node.bounds))
            elif node.tag == "input":
                said = {"value": get(":value") or get("placeholder"), "placeholder": get("placeholder")}
                nodes.append(RawNode("TextField", said | focus, node.bounds))
            elif node.tag == "#text":
                tag, name = ("android.widget.TextView", "text") if android else ("StaticText", "label")
                nodes.append(RawNode(tag, {name: get("text")}, node.bounds))
        return RawNode("hierarchy" if android else "Application", {}, tree.viewport, nodes)


@pytest.fixture
def steps(stage, monkeypatch):
    monkeypatch.setenv("CODE", CODE)
    return lambda *steps, **settings: stage.steps(*steps, secrets={"code": "CODE"}, **settings)


def types(text, field="Code"):
    return {"maestro": [{"tapOn": field}, {"inputText": text}]}


def last_screenshot(stage):
    return max((stage.results / "screenshots").iterdir())


@pytest.mark.parametrize("platform", ["web", "android", "ios"])
@pytest.mark.parametrize("formatted", FORMATS.values(), ids=FORMATS)
def test_it_is_masked_for_the_model_and_in_the_replay(stage, steps, formatted, platform):
    steps({"goal": "Enter {{code}} and Bonn"}, os=platform)
    moves = [type_into("Code", "{{code}}"), type_into("City", "Bonn"), achieved("Code", "City")]
    for model, routes in ((ScriptedModel(moves), "auto"), (None, "frozen")):
        run = stage.run(Form(formatted, platform), model, reports=True, routes=routes)
        assert run.passed and not run.step.warnings, run
        assert holding(formatted(CODE), stage, run, model) == []
        assert is_masked(last_screenshot(stage), 1) and not is_masked(last_screenshot(stage), 2)
        assert not model or re.search(r'"Code" value="\{\{code}}".*\n.*"City" value="Bonn"', model.texts[-1])


@pytest.mark.parametrize(("platform", "tells_focus"), [("web", True), ("android", True), ("ios", False)])
@pytest.mark.parametrize("formatted", FORMATS.values(), ids=FORMATS)
def test_it_is_masked_in_a_flow(stage, steps, formatted, platform, tells_focus):
    flow = {"maestro": [*types("${code}")["maestro"], {"assertVisible": "Absent"}]}
    run = steps(flow, os=platform).run(Form(formatted, platform, tells_focus), reports=True)
    assert 'no element matches "Absent"' in run.problem
    assert holding(formatted(CODE), stage, run) == []
    assert is_masked(last_screenshot(stage), 1) and not is_masked(last_screenshot(stage), 2)


@pytest.mark.parametrize("formatted", FORMATS.values(), ids=FORMATS)
def test_a_check_still_reads_the_field_and_does_not_tell_what_it_found(stage, steps, formatted):
    right, wrong = ({"expect": f'text(textbox "Code") == "{text}"'} for text in (formatted(CODE), "other"))
    run = steps(types("${code}"), right, wrong).run(Form(formatted))
    assert [step.status for step in run.steps] == ["passed", "passed", "failed"]
    assert 'is "{{code}}"' in run.problem


def test_the_new_form_is_hidden_where_the_app_repeats_it_and_its_route_replays(stage, steps):
    steps({"goal": "Send {{code}}", "expect": "visible /Sent/"})
    model = ScriptedModel([type_into("Code", "{{code}}"), click("Send"), achieved()])
    run = stage.run(Form(), model, reports=True)
    assert '"Sent {{code}}"' in model.texts[-1] and holding(CODE.upper(), stage, run, model) == []
    assert is_masked(last_screenshot(stage), 4)
    assert stage.run(Form(), routes="frozen").passed


def test_an_emptied_field_shows_what_is_typed_next(stage, steps):
    later = [{"maestro": [{"tapOn": "Send"}]}, types("plain"), {"expect": 'text(textbox "Code") == "other"'}]
    run = steps(types("${code}"), *later).run(Form())
    assert 'is "PLAIN"' in run.problem and not is_masked(last_screenshot(stage), 1)


def test_a_field_that_the_app_fills_in_meanwhile_is_not_masked(stage, steps):
    app = Form(lambda text: app.fields.update(city="Bonn") or text.upper())
    run = steps(types("${code}"), {"expect": 'text(textbox "City") == "Rome"'}).run(app)
    assert 'is "Bonn"' in run.problem


def test_a_code_that_spreads_over_boxes_is_masked_there_and_its_digits_nowhere_else(stage, monkeypatch):
    class Boxes(ToyApp):
        def perform(self, action):
            super().perform(action)
            if isinstance(action, actions.TypeText):
                self.fields = dict(zip("abcd", action.text, strict=True))

    monkeypatch.setenv("PIN", "7391")
    app = Boxes("".join(f'<input name="{name}" id="{name}">' for name in "abcd") + "<button>7</button>")
    model = ScriptedModel([type_into("id=a", "{{pin}}"), achieved("id=d")])
    assert stage.steps({"goal": "Enter {{pin}}"}, secrets={"pin": "PIN"}).run(app, model).passed
    assert re.findall('value="(.*?)"', model.texts[-1]) == ["{{pin}}"] * 4 and 'button "7"' in model.texts[-1]
    assert [is_masked(last_screenshot(stage), line) for line in range(5)] == [True] * 4 + [False]
    assert '== "1"' not in stage.route_files[0].read_text()


def test_the_paragraphs_of_an_editor_are_masked_too(stage, steps):
    class Editor(Form):
        def view(self):
            text = self.fields.get("code", "")
            return f'<div name="code" role="textbox" :editor :label="Code"><p>{text}</p></div>'

    model = ScriptedModel([type_into("Code", "{{code}}"), achieved("Code")])
    run = steps({"goal": "Enter {{code}}"}).run(Editor(FORMATS["scrambled"]), model, reports=True)
    assert run.passed and holding(CODE[::-1], stage, run, model) == []


def test_a_field_that_got_the_secret_unseen_is_masked(stage, steps):
    app = ToyApp(f'<input name="code" placeholder="Code" :value="{CODE.upper()}">')
    run = steps({"expect": 'text(textbox "Code") == "other"'}).run(app)
    assert 'is "{{code}}"' in run.problem and is_masked(last_screenshot(stage), 0)


def test_a_secret_in_a_requests_path_and_in_an_exception_is_hidden_and_the_route_replays(stage, monkeypatch):
    secret = "first/2f9c+half"
    monkeypatch.setenv("CODE", secret)
    stage.steps({"goal": "Add {{code}}", "expect": 'visible "1 left"'}, secrets={"code": "CODE"})
    app = ServedTodos(path=f"/api/{quote(secret, safe='')}/add", also=[PageError(f"Error: odd {quote(secret)}")])
    model = ScriptedModel([type_into("New todo", "{{code}}"), click("Add"), achieved()])
    run = stage.run(app, model, reports=True)
    assert run.passed and holding("2f9c+", stage, run, model) == []
    assert "/api/*/*/add" in stage.route_files[0].read_text()
    assert (replay := stage.run(app, routes="frozen")).passed, replay


def test_an_attempt_without_secrets_does_none_of_this(stage, monkeypatch):
    monkeypatch.setattr(masking, "_fields", lambda screen: pytest.fail("the fields were looked at"))
    assert stage.steps(types("plain"), {"capture": {"code": 'text(textbox "Code")'}}).run(Form()).passed
