from tests.support.browser_stage import run_in_browser


def test_requests_mocks_and_reloads_meet_in_the_browser(stage, notes):
    rate = {"request": 'GET "/api/rate"'}
    stage.steps(
        {"mock": rate | {"json": {"EUR": 1.1}}},
        {"mock": {"request": 'GET "/api/rates"'}},
        {"http": "/sign-in?user=ada", "expect": "status == 302"},
        {"expect": ['visible "Hello, ada"', 'visible "1.1"']},
        {"open": "/sign-in?user={{user}}"},
        {"expect": 'visible "Hello, {{user}}"'},
        {"http": {"url": "/api/notes", "json": {"title": "Milk"}}},
        {"mock": rate | {"status": 503}},
        {"http": "/sign-out", "expect": "status == 302"},
        {"reload": True},
        {"expect": ['visible "Please sign in"', 'visible "unknown"']},
        {"http": "/say"},
        web={"baseUrl": notes.url},
        variables={"user": "b=c#d"},
        timeoutMs=10_000,
    )
    run = run_in_browser(stage)
    assert (run.passed, run.scenario.warnings) == (True, ['no request matched the mock of GET "/api/rates"']), run
    assert [path for _, path, _, _ in notes.seen if path == "/api/rate"] == []
    assert "Cookie" not in notes.seen[-1][2]
