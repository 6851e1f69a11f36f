"""Toy apps and the goals on them that several tests record."""

from tests.support.scripted_model import ScriptedModel, achieved, click, says, type_into
from tests.support.toy_app import Todos, ToyApp

POPUP = '<dialog><p>Join our club</p><button do="close_popup">No thanks</button></dialog>'
ADD_MILK = {"goal": "Add Milk", "expect": 'visible "Milk"'}
ADD_FLOW = {"maestro": [{"tapOn": "New todo"}, {"inputText": "Milk"}, {"tapOn": "Add"}, {"assertVisible": "Milk"}]}
DELETE_MILK = {"goal": "Delete Milk", "expect": 'not visible "Milk"'}
RENAME = {"goal": "Change my name to Ada", "expect": 'visible "Saved"'}


class Profile(ToyApp):
    """Three actions over two screens. `button` is the label of the last one, and `result` what it shows."""

    def __init__(self, button="Save", result="<p>Saved</p>", beside=""):
        super().__init__()
        self.button, self.result, self.beside = button, result, beside

    def start(self):
        self.show('<h1>Profile</h1><button do="edit">Edit</button>')

    def edit(self):
        self.show(f'<h1>Details</h1><input name="name" :label="Name"><button do="save">{self.button}</button>')
        self.html += self.beside

    def save(self):
        self.show(f"<h1>Profile</h1><p>{self.fields.get('name')}</p>{self.result}")


def broken(app, **methods):
    """Replaces what the app does."""
    vars(app).update(methods)
    return app


def nothing(*_):
    pass


def renaming(button="Save", **more):
    return ScriptedModel([click("Edit"), type_into("Name", "Ada"), click(f'"{button}"'), achieved("Saved")], **more)


def adding(item="Milk"):
    return ScriptedModel([type_into("New todo", item), click('"Add"'), achieved(f'text "{item}"')])


def deleting(item="Milk"):
    return ScriptedModel([click(f'"Delete" by="{item}"'), achieved("Todos")])


def believer():
    """Claims every goal at once, and as a judge confirms everything."""
    return ScriptedModel([achieved()], says("yes"))


def discerning():
    """Claims every goal at once, and as a judge takes no message for a failure."""
    return ScriptedModel([achieved()])


def record(stage, step, app, model, **settings):
    run = stage.steps(step, **settings).run(app, model)
    assert run.passed, run
    assert stage.route_files, run
    return run


def record_rename(stage, step=RENAME, **settings):
    return record(stage, step, Profile(), renaming(), **settings)


def record_add(stage, step=ADD_MILK):
    return record(stage, step, Todos("Eggs"), adding())


def record_delete(stage, step=DELETE_MILK):
    return record(stage, step, Todos("Eggs", "Milk"), deleting())


def targets(route):
    return [action.get("target") for action in route["actions"]]
