import json
import socket
from urllib.parse import parse_qsl, unquote

import pytest

SIGN_IN = {"http": "/sign-in?user=ada", "expect": "status == 302"}
HOSTILE = "a/b?c=d&e#f \"g\", \\ 'h' {{i}} ü😀"
DOCUMENT = {"name": "Taxi", "total": 12.5, "code": "007", "ok": True, "none": None, "rows": [{"n": 1}, {"n": 2}]}


def echo(document, **more):
    return {"http": {"url": "/say", "json": document}, **more}


def test_requests_share_cookies_and_captures_with_no_device(run_steps, notes):
    create = {"http": {"url": "/api/notes", "json": {"title": "Milk"}}, "capture": {"note": 'json("$.id")'}}
    read = {"http": "/api/notes", "expect": 'json("$[?@.id == {{note}}].title") == "Milk"'}
    run = run_steps(SIGN_IN, create, read | {"when": 'platform == "web"'})
    assert (run.passed, run.scenario.attempts[0].device) == (True, "no device"), run
    assert [step.status for step in run.steps] == ["passed"] * 3


def test_a_write_that_is_sent_to_the_sign_in_page_fails(run_steps):
    run = run_steps({"http": {"url": "/api/notes", "json": {"title": "Milk"}}})
    assert (run.code, run.step.problem.message) == (1, "POST /api/notes was answered 302, a redirect to /")


@pytest.mark.parametrize(
    ("check", "holds"),
    [
        ('json("$.name") == "Taxi" and header("content-TYPE") contains "json"', True),
        ('json("$.total") == "12.50" and json("$.total") > 12 and json("$.ok") == "true"', True),
        ('count(json("$.rows")) == 2 and count(json("$.rows[*].n")) == 2 and count(json("$.absent")) == 0', True),
        ('body matches /taxi/ and json("$.none") == "null" and status < 300', True),
        ('json("$.code") == "7"', False),
        ('json("$.ok") == 1', False),
        ('json("$.name") > 1', False),
        ('json("$.rows[*].n") == 1', False),
        ('json("$.absent") != "Taxi"', False),
        ('not json("$.absent") == "Taxi"', False),
        ('not header("X-Absent") == "1"', False),
    ],
)
def test_a_check_holds_only_of_a_value_that_is_there(run_steps, check, holds):
    assert run_steps(echo(DOCUMENT, expect=check)).code == (0 if holds else 1)


def test_a_failure_shows_the_status_the_value_and_the_start_of_the_body(run_steps):
    problem = run_steps(
        echo({"total": 31, "pad": "x" * 9000}, expect='json("$.total") == "{{sum}}"'), sum="32"
    ).step.problem
    assert (problem.message, problem.expected) == (
        "POST /say was answered 200, and the check does not hold",
        'json("$.total") == "32"',
    )
    assert problem.found.startswith('json("$.total") is 31\nbody: {"total":31,"pad":"xx') and len(problem.found) < 600


def test_a_check_of_the_body_does_not_excuse_a_bad_status(run_steps):
    step = {"http": "/say?status=404&text=gone", "expect": ['body contains "gone"']}
    assert run_steps(step).code == 1
    assert run_steps(step | {"expect": [*step["expect"], "status == 404"]}).passed


def test_a_variable_is_data_in_an_address_a_body_a_form_and_a_path(run_steps, notes):
    finds = """json("$[?@.k == '{{v}}'].n") == 2"""
    run = run_steps(
        {"http": "{{baseUrl}}/x/{{v}}?q={{v}}"},
        echo([{"k": "other", "n": 1}, {"k": "{{v}}", "n": 2, "zip": "010"}], expect=finds),
        {"http": {"url": "/say", "form": {"q": "{{v}}"}}},
        v=HOSTILE,
    )
    assert run.passed, run
    (_, address, _, _), (_, _, _, body), (_, _, _, form) = notes.seen
    path, query = address.split("?")
    assert (list(map(unquote, path.split("/"))), parse_qsl(query)) == (["", "x", HOSTILE], [("q", HOSTILE)])
    assert (json.loads(body)[1], parse_qsl(form)) == ({"k": HOSTILE, "n": 2, "zip": "010"}, [("q", HOSTILE)])


@pytest.mark.parametrize(
    ("request_", "value"),
    [({"url": "/say", "headers": {"X-Name": "{{v}}"}}, "a\r\nX-Admin: 1"), ({"url": "/api/notes/{{v}}"}, "..")],
)
def test_a_value_that_would_change_the_request_is_not_sent(run_steps, notes, request_, value):
    assert (run_steps({"http": request_}, v=value).code, notes.seen) == (1, [])


def test_an_error_page_gives_away_no_cookie_or_credential(run_steps, notes):
    run = run_steps(SIGN_IN, {"http": {"url": "/debug", "headers": {"Authorization": "Bearer {{k}}"}}}, k="k3y-k3y-k3y")
    assert "Broken." in run.problem
    assert notes.sign_ins[0] not in repr(run.events) and "k3y-k3y-k3y" not in run.problem


@pytest.mark.parametrize("reading", ['json("$.absent")', 'json("$.none")', {"from": "body", "regex": "zebra"}])
def test_nothing_is_captured_where_there_is_no_value(run_steps, reading):
    assert 'nothing to capture for "x"' in run_steps(echo(DOCUMENT, capture={"x": reading})).problem


def test_time_and_size_are_limited(run_steps):
    assert "was not answered within 0.2 s" in run_steps({"http": "/hang", "timeoutMs": 200}).problem
    assert "larger than 10 MB" in run_steps({"http": "/say?text=0123456789&times=1100000"}).problem


def test_a_server_that_is_down_is_no_verdict_on_the_app(run_steps):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        run = run_steps({"http": "http://127.0.0.1:{{port}}/"}, port=str(unused.getsockname()[1]))
    assert (run.code, "could not reach" in run.problem) == (3, True)
