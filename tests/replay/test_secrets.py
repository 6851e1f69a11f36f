import json
from html import escape
from io import BytesIO
from urllib.parse import quote

from PIL import Image

from arbigent.screen.screenshots import MASK_COLOUR
from tests.replay.apps import Profile
from tests.support.scripted_model import ScriptedModel, achieved, click, type_into

SECRET = 'hunter 2&"<é>'
SPELLINGS = (SECRET, quote(SECRET), json.dumps(SECRET)[1:-1], escape(SECRET))


class Indiscreet(Profile):
    """Shows what was typed, in the page and in its address."""

    def save(self):
        self.url += f"?typed={quote(self.fields['name'])}"
        self.show(f"<h1>Profile</h1><p>{escape(self.fields['name'])}</p>{self.result}")


def test_a_secret_that_the_app_shows_is_in_no_route_prompt_or_report(stage, monkeypatch):
    monkeypatch.setenv("PHRASE", SECRET)
    stage.steps({"goal": "Set my name to {{phrase}}"}, {"assert": "It is saved"}, secrets={"phrase": "PHRASE"})
    kept, prompts = [], []
    for label in ("Save", "Store"):
        moves = [click("Edit"), type_into("Name", "{{phrase}}"), click(label), achieved("Saved", "{{phrase}}")]
        app, model = Indiscreet(label), ScriptedModel(moves)
        assert stage.run(app, model, reports=True).passed
        assert app.fields["name"] == SECRET
        kept += [file.read_bytes() for file in stage.folder.rglob("*") if file.is_file()]
        prompts += [text.encode() for text in model.texts]
    assert stage.proposals
    assert [form for form in SPELLINGS for content in kept + prompts if form.encode() in content] == []
    shown = Image.open(BytesIO(model.requests[-1].parts[-1].data)).getpixel((120, 24))
    assert all(abs(one - other) < 12 for one, other in zip(shown, MASK_COLOUR, strict=True))


def test_a_secret_may_change_without_a_new_route(stage, monkeypatch):
    monkeypatch.setenv("PHRASE", SECRET)
    stage.steps({"goal": "Set my name to {{phrase}}", "expect": 'visible "Saved"'}, secrets={"phrase": "PHRASE"})
    moves = [click("Edit"), type_into("Name", "{{phrase}}"), click("Save"), achieved()]
    assert stage.run(Indiscreet(), ScriptedModel(moves)).passed
    monkeypatch.setenv("PHRASE", "rotated-today")
    app = Indiscreet()
    assert stage.run(app, routes="frozen").passed
    assert app.fields["name"] == "rotated-today"
