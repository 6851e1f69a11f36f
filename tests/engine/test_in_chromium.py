import zipfile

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


def test_a_failure_after_the_sign_in_keeps_a_trace_and_a_video_with_no_credential(stage, notes):  # noqa: F811
    sign_in = [{"open": "/sign-in?user=ada&word={{password}}"}, {"expect": 'visible "Hello, ada"'}]
    calls = "<h1>Calls</h1><script>fetch('/debug', {headers: {Authorization: 'Bearer ' + 'tok3n'.repeat(3)}})</script>"
    fails = [{"open": "/say?text={{page}}"}, {"http": "/api/notes"}, {"expect": 'visible "Paid"', "timeoutMs": 1000}]
    stage.project(
        {"id": "ada", "session": "shared", "steps": sign_in},
        {"id": "passes", "dependency": "ada", "expect": 'visible "Hello, ada"'},
        {"id": "fails", "dependency": "ada", "steps": fails},
        {"id": "shows", "dependency": "ada", "steps": [{"open": "/say?text=<p>hunter&times=2"}, *fails[2:]]},
        web={"baseUrl": notes.url},
        variables={"page": calls},
        timeoutMs=10_000,
    )
    run = run_in_browser(stage, trace="on-failure", video="on-failure", variables={"password": "hunter"})
    kept = [
        {item.kind: stage.results / item.path for item in one.attempts[0].attachments} for one in run.result.scenarios
    ]
    assert [sorted(files) for files in kept] == [["screenshot"], ["trace", "video"], ["trace"]]
    assert kept[1]["video"].read_bytes()[4:8] == b"ftyp"
    traces = [zipfile.ZipFile(files["trace"]) for files in kept[1:]]
    content = b"".join(trace.read(name) for trace in traces for name in trace.namelist()).decode(errors="replace")
    assert "Calls" in content and "Broken." in content
    assert [text for text in ("hunter", "tok3ntok3n", *notes.sign_ins) if text in content] == []


def test_actors_have_their_own_cookies_and_storage_and_share_sessions(stage, notes):  # noqa: F811
    def signed_in(user):
        return {"id": user, "session": "shared", "steps": [{"open": f"/sign-in?user={user}"}, greets(user)]}

    def greets(user):
        return {"expect": [f'visible "Hello, {user}"', 'visible "none none"']}

    boss = {"as": "boss"}
    steps = [greets("bob") | boss, {"maestro": [{"tapOn": "Mark"}]} | boss, {"reload": True}, greets("ada")]
    stage.project(
        signed_in("ada"),
        signed_in("bob"),
        {"id": "both", "dependency": "ada", "actors": {"boss": "bob"}, "each": [{"n": 1}, {"n": 2}]}
        | {"steps": [*steps, {"http": "/say?text={{n}}"} | boss]},
        web={"baseUrl": notes.url},
        timeoutMs=20_000,
    )
    run = run_in_browser(stage)
    assert (run.passed, len(notes.sign_ins)) == (True, 2), run
    assert notes.sessions[notes.seen[-1][2]["Cookie"].removeprefix("sid=")] == "bob"


def test_a_sign_in_that_lives_in_indexed_db_is_shared(stage, notes):  # noqa: F811
    page = """<h1></h1><script>
        const opening = indexedDB.open("auth");
        opening.onupgradeneeded = () => opening.result.createObjectStore("users");
        opening.onsuccess = () => {
          const users = opening.result.transaction("users", "readwrite").objectStore("users");
          if (location.hash) users.put("ada", "me");
          users.get("me").onsuccess = (got) => document.querySelector("h1").textContent = got.target.result ?? "nobody";
        };
    </script>"""
    known = {"expect": 'visible "ada"'}
    again = [{"open": "/say?text={{page}}"}, known]
    stage.project(
        {"id": "in", "session": "shared", "steps": [{"open": "/say?text={{page}}#in"}, known, *again]},
        *({"id": name, "dependency": "in", "steps": again} for name in "ab"),
        web={"baseUrl": notes.url},
        variables={"page": page},
        timeoutMs=10_000,
    )
    run = run_in_browser(stage)
    assert (run.passed, run.steps[0].status) == (True, "skipped"), run
