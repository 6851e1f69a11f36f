import pytest

from tests.support.scripted_model import ScriptedModel, achieved, click
from tests.support.toy_app import ToyApp


class Portal(ToyApp):
    """It is its own browser context. The server's `live` sessions outlast an attempt, and the `cookie` does not."""

    def __init__(self):
        super().__init__()
        self.live, self.sign_ins, self.notes = set(), 0, []

    def start(self):
        self.cookie = None

    def view(self):
        if self.cookie not in self.live:
            return '<input name="user" placeholder="User"><button do="sign_in">Sign in</button>'
        return (
            f'<h1>Claims</h1><p id="no">{self.cookie}</p><button do="sign_out">Sign out</button>'
            '<input name="note" placeholder="Note" enter="note">'
        )

    def sign_in(self):
        self.sign_ins += 1
        self.cookie = self.sign_ins
        self.live.add(self.cookie)

    def sign_out(self):
        self.live.discard(self.cookie)

    def note(self):
        self.notes.append(self.fields.pop("note"))

    def browser(self):
        return self if self.platform == "web" else None

    def treat_dialogs(self, *_, **__):
        """It opens none."""

    def allow_uploads(self, *_):
        """It asks for no file."""

    def set_up(self, setup):
        pass

    def save_state(self):
        return self.cookie

    def restore_state(self, state):
        self.cookie = state


SIGN_IN = [{"maestro": [{"tapOn": "Sign in"}]}, {"capture": {"no": 'text(id "no")'}}, {"expect": 'visible "Claims"'}]
CLERK = {"id": "clerk", "session": "shared", "steps": SIGN_IN}
STILL_IN = {"expect": 'text(id "no") == "{{no}}"'}


def dependant(name, *steps, **more):
    return {"id": name, "dependency": "clerk", "steps": list(steps or [STILL_IN]), **more}


def notes(text):
    return {"maestro": [{"tapOn": "Note"}, {"inputText": text}, {"pressKey": "Enter"}]}


def signs_in_as(user):
    return CLERK | {"steps": [{"maestro": [{"tapOn": "User"}, {"inputText": user}]}, *SIGN_IN]}


def test_dependants_start_signed_in_with_what_was_captured(stage):
    run = stage.project(CLERK, dependant("a"), dependant("b"), dependant("c")).run(app := Portal())
    assert (run.passed, app.sign_ins, app.attempts) == (True, 1, 3), run
    assert [step.status for step in run.steps] == ["skipped"] * 3 + ["passed"]


def test_a_dependant_that_signs_out_fails_no_other(stage):
    leaves = dependant("leaves", {"maestro": [{"tapOn": "Sign out"}]}, {"expect": 'visible "Sign in"'})
    run = stage.project(CLERK, leaves, dependant("b"), dependant("c")).run(app := Portal())
    assert (run.passed, app.sign_ins, [len(one.attempts) for one in run.result.scenarios]) == (True, 2, [1, 1, 1])


def test_a_session_that_expires_in_a_dependant_costs_an_attempt_and_no_verdict(stage):
    app = Portal()

    def expire(node, *_):
        if node.scenario == "b":
            app.live.discard(1)

    wait = {"initializationMethods": [{"type": "Wait", "durationMs": 1}]}
    run = stage.project(CLERK, dependant("a"), dependant("b", **wait)).run(app, extensions={"on_step": expire})
    assert (run.passed, run.scenario.flaky, app.sign_ins) == (True, True, 2), run


def test_a_dependants_own_failure_is_final(stage):
    stage.project(CLERK, dependant("a"), dependant("b", {"expect": 'visible "Paid"'}), dependant("c"))
    run = stage.run(app := Portal())
    assert [(one.status, len(one.attempts)) for one in run.result.scenarios] == [
        ("passed", 1),
        ("failed", 1),
        ("passed", 1),
    ]
    assert app.sign_ins == 1


def test_a_sign_in_that_the_model_solved_is_skipped_only_once_its_route_is_saved(stage):
    clerk = CLERK | {"steps": [{"goal": "Sign in", "expect": 'visible "Claims"'}, *SIGN_IN[1:]]}
    stage.project(clerk, dependant("fails", {"expect": 'visible "Paid"'}), dependant("b"), dependant("c"))
    run = stage.run(Portal(), ScriptedModel([click("Sign in"), achieved()] * 2))
    assert (len(stage.route_files), run.steps[0].status) == (1, "skipped"), run


def test_unique_is_new_for_each_dependant_and_what_the_sign_in_made_of_it_stays(stage):
    both, app = [dependant(name, notes("{{email}} {{unique}}")) for name in "ab"], Portal()
    assert stage.project(signs_in_as("{{email}}"), *both, variables={"email": "{{unique}}@x"}).run(app).passed
    (email, unique), (same_email, other_unique) = map(str.split, app.notes)
    assert (app.sign_ins, email == same_email, unique == other_unique) == (1, True, False)
    run = stage.project(signs_in_as("{{unique}}"), *both, variables={"email": "x"}).run(app := Portal())
    assert (run.passed, app.sign_ins) == (True, 2)


def test_a_session_is_not_taken_to_another_kind_of_browser(stage):
    german = {"web": {"locale": "de-DE"}}
    stage.project(CLERK, dependant("a"), dependant("b", **german), dependant("c", **german), dependant("d"))
    assert (stage.run(app := Portal()).passed, app.sign_ins) == (True, 2)


def test_a_row_never_gets_the_session_of_another_user(stage):
    rows = [{"user": "ada", "n": 1}, {"user": "ada", "n": 2}, {"user": "grace", "n": 3}]
    assert stage.project(signs_in_as("{{user}}"), dependant("a", each=rows)).run(app := Portal()).passed
    assert app.sign_ins == 2


@pytest.mark.parametrize("change", [{"finally": [{"expect": 'visible "Claims"'}]}, {"steps": SIGN_IN[:2]}])
def test_a_session_that_cannot_be_trusted_is_not_shared(stage, change):
    assert stage.project(CLERK | change, dependant("a"), dependant("b")).run(app := Portal()).passed
    assert app.sign_ins == 2


def test_a_device_that_is_no_browser_runs_the_chain(stage):
    app = Portal()
    app.browser = lambda: None
    assert (stage.project(CLERK, dependant("a"), dependant("b")).run(app).passed, app.sign_ins) == (True, 2)


def test_the_words_of_a_captured_phrase_stay_hidden_in_a_dependant(stage):
    class Wallet(Portal):
        def view(self):
            return super().view() + '<ol id="words"><li>walnut</li><li>orbit</li></ol>'

    clerk = CLERK | {"steps": [{"capture": {"mnemonic": 'text(id "words")'}}, *SIGN_IN]}
    run = stage.project(clerk, dependant("a", {"expect": 'visible "walnuts"'})).run(app := Wallet())
    assert app.sign_ins == 1 and '"{{mnemonic}}"' in run.problem and '"walnut"' not in run.problem
