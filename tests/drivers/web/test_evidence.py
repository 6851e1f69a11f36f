"""What the browser reports of a page's requests, errors and downloads."""

import json

import pytest

from arbigent.core.evidence import HttpRequest, PageError
from arbigent.drivers.web.answers import is_refusal, texts_of_records
from arbigent.drivers.web.graphql import operation_in
from arbigent.drivers.web.sites import same_site


def test_writes_are_told_from_reads_beacons_and_other_sites(fresh_page, site):
    site.page("ok", "/notes")
    site.routes["/graphql"] = json.dumps({"errors": [{"message": "no"}]})
    fresh_page.show(f"""<button onclick="go()">Go</button><script>
        const post = (url, body) => fetch(url, {{method: "POST", body, mode: "no-cors"}})
        async function go() {{
            await post("/notes?key=1", "title=Caf%C3%A9")
            await post("/graphql", JSON.stringify({{query: "mutation Add {{ add }}"}}))
            await post("/graphql", JSON.stringify({{query: "{{ notes }}"}}))
            await post("{site.other_origin}/notes", "seen")
            navigator.sendBeacon("/notes", "bye")
            document.title = "done"
            null.x
        }}</script>""")
    fresh_page.tap("button")
    fresh_page.expect('title == "done" and status(POST "/notes?key=1") == 200')
    fresh_page.expect(
        'body(POST "/notes?key=1") contains "Café" and sent POST "/graphql#Add" and not sent PUT "/notes"'
    )
    events = fresh_page.driver.events()
    assert [str(one) for one in events if isinstance(one, HttpRequest) and one.is_write] == [
        "POST /notes was answered 200",
        "POST /graphql#Add was answered 200 with GraphQL errors",
    ]
    assert [one.message[:9] for one in events if isinstance(one, PageError)] == ["TypeError"]


def test_only_another_sites_script_that_throws_as_it_starts_is_foreign(fresh_page, site):
    site.routes["/chat.js"] = "window.later = () => null.inHandler; null.atStart"
    fresh_page.show(f'<script src="{site.other_origin}/chat.js"></script><button onclick="later()">Go</button>')
    fresh_page.tap("button")
    fresh_page.expect('visible "Go"')
    assert [one.foreign for one in fresh_page.driver.events() if isinstance(one, PageError)] == [True, False]


@pytest.mark.parametrize(
    ("answer", "refused"),
    [
        ('{"errors": [{"message": "no"}]}', True),
        ('{"error": "over budget"}', True),
        ('[{"ok": true}, {"success": false}]', True),
        ('{"ok": true, "errors": [], "error": null}', False),
        ('{"ok": 0, "note": {"error": "a title"}}', False),
        ("error", False),
    ],
)
def test_an_answer_can_report_an_error(answer, refused):
    assert is_refusal(answer.encode()) is refused


def test_a_record_is_found_in_a_list_by_its_key():
    answer = json.dumps({"results": [{"id": 1, "tags": ["Eggs"]}, {"id": 2, "title": "Milk"}]}).encode()
    assert texts_of_records(answer, "2") == ({"Milk"}, {"Eggs"})
    assert texts_of_records(answer, "3") == (set(), set())


def test_a_download_is_checked_by_name_and_content(fresh_page):
    fresh_page.show('<a download="notes-1.csv" href="data:text/csv,title%0AMilk">Export</a>')
    fresh_page.tap("link")
    fresh_page.expect('downloaded "notes-*.csv" and text(download /csv$/) contains "Milk" and not downloaded "a.pdf"')


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ({"query": "query Notes { notes }"}, ("query", "Notes")),
        ({"query": "{ mine: notes { id } }"}, ("query", "notes")),
        ({"query": '# mutation X {\n{ find(text: "} mutation Y {") }'}, ("query", "find")),
        ({"query": "mutation { addNote(title: 1) }"}, ("mutation", "addNote")),
        ({"query": "query A { a } mutation B { b }", "operationName": "B"}, ("mutation", "B")),
        ([{"query": "{ a }"}, {"query": "mutation B { b }"}], ("mutation", "B")),
        ({"operationName": "Save", "extensions": {"persistedQuery": {}}}, ("mutation", "Save")),
        ({"query": "blue mugs"}, ("", "")),
    ],
)
def test_a_graphql_request_is_known_by_its_operation(body, found):
    assert operation_in(json.dumps(body)) == found


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("http://localhost:3000", "http://localhost:8000", True),
        ("https://app.shop.com", "https://api.shop.com", True),
        ("https://shop.co.uk", "https://ads.co.uk", False),
        ("https://a.github.io", "https://b.github.io", False),
        ("http://10.0.0.1", "http://192.0.0.1", False),
        ("about:blank", "", False),
    ],
)
def test_a_site_is_a_registrable_domain(one, other, same):
    assert same_site(one, other) is same


@pytest.mark.parametrize(("then", "aborted"), [("", True), ("location = '/next'", False)])
def test_a_write_that_the_page_gives_up_is_told_from_one_that_it_leaves_behind(fresh_page, site, then, aborted):
    site.routes["/save"] = lambda _: str(site.closing.wait(20))
    site.page("<title>done</title>", "/next")
    fresh_page.show(f"""<button onclick="save(); {then}">Save</button><script>
        const signal = () => AbortSignal.timeout({100 if aborted else 60_000})
        const save = () => fetch("/save", {{method: "POST", signal: signal()}}).catch(() => document.title = "done")
        </script>""")
    fresh_page.tap("button")
    fresh_page.expect('title == "done"')
    (save,) = (one for one in fresh_page.driver.events() if isinstance(one, HttpRequest) and one.is_write)
    assert save.aborted is aborted
