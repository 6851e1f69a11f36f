from tests.support.browser_stage import run_in_browser
from tests.support.notes_server import notes  # noqa: F401


def test_each_dependant_gets_its_own_copy_of_a_session_and_no_file_does(stage, notes):  # noqa: F811
    mark, greeted = {"maestro": [{"tapOn": "Mark"}]}, {"expect": 'visible "Hello, ada"'}
    unmarked, marked = ({"expect": f'visible "{word} {word}"'} for word in ("none", "marked"))
    stage.project(
        {"id": "ada", "session": "shared", "steps": [{"open": "/sign-in?user=ada"}, greeted]},
        {"id": "marked", "session": "shared", "dependency": "ada", "steps": [mark, marked]},
        {"id": "first", "dependency": "marked", "steps": [greeted]},
        {"id": "inherits", "dependency": "marked", "steps": [marked, {"http": "/api/notes"}]},
        {"id": "leaves", "dependency": "ada", "steps": [unmarked, mark, {"open": "/sign-out"}]},
        {"id": "last", "dependency": "ada", "steps": [greeted, unmarked]},
        web={"baseUrl": notes.url},
        timeoutMs=10_000,
    )
    run = run_in_browser(stage, reports=True)
    assert (run.passed, len(notes.sign_ins)) == (True, 2), run
    assert [one.attempts[0].steps[0].status for one in run.result.scenarios] == [
        "passed",
        "skipped",
        "skipped",
        "passed",
    ]
    written = b"".join(file.read_bytes() for file in stage.folder.rglob("*") if file.is_file())
    assert not any(cookie.encode() in written for cookie in notes.sign_ins)
