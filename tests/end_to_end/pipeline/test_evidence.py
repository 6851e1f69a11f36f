"""What a run keeps to explain a failure, and what it must never keep."""

import base64
import json
import re
import zipfile
from urllib.parse import quote, quote_plus

from tests.end_to_end.pipeline.rig import fails, visits
from tests.support.provider_server import Call, ProviderServer

SECRET = 'Tr0ub4dor &"3/é+zq'
NOISY = "<h1>Out of order</h1><script>console.error('the cart is undefined'); fetch('/api/cart')</script>"
# Shows what was typed, logs it, and sends it in an address, plain and as JSON.
LEAKY = """<label>Password <input id="word"></label>
<button onclick="leak(word.value)">Sign in</button> <p id="out"></p>
<script>function leak(typed) {
  out.textContent = document.title = `Wrong password ${typed}`;
  console.error("refused", typed, JSON.stringify({ typed }));
  fetch(`/api/login?word=${encodeURIComponent(typed)}`);
  fetch(`/api/login?${new URLSearchParams({ typed, json: JSON.stringify({ typed }) })}`);
  history.replaceState(null, "", `?word=${typed}`);
}</script>"""


def test_a_failure_keeps_its_screen_console_errors_failed_requests_and_trace(rig):
    rig.page("/noisy", NOISY)
    rig.project(fails("noisy", "/noisy"))
    summary = rig.folder / "summary.md"
    finished = rig.run("--trace", code=1, env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": summary})

    case = rig.cases["noisy"]
    for report in (case.findtext("failure"), finished.out, summary.read_text(encoding="utf-8")):
        assert "Out of order" in report and "the cart is undefined" in report and "/api/cart" in report
    failing_line = (rig.folder / "arbigent.yaml").read_text().splitlines()[int(case.get("line")) - 1]
    assert "expect" in failing_line and f"::error file=arbigent.yaml,line={case.get('line')}," in finished.out
    picture, trace = re.findall(r"\[\[ATTACHMENT\|(.+)]]", case.findtext("system-out"))
    assert (rig.folder / picture).stat().st_size > 0
    assert any(name.endswith(".trace") for name in zipfile.ZipFile(trace).namelist())


def types_the_password(asked):
    def numbered(words):
        return int(re.search(rf"\[(\d+)] {words}", asked.text)[1])

    if "Wrong password" in asked.text:
        return Call("goal_achieved", evidence=[1])
    if 'value="{{password}}"' in asked.text:
        return Call("click", element=numbered('button "Sign in"'))
    return Call("input_text", text="{{password}}", element=numbered("textbox"))


def test_a_secret_is_in_no_output_however_the_app_spells_it(rig):
    rig.page("/leaky", LEAKY)
    flow = {"maestro": [{"tapOn": {"id": "word"}}, {"inputText": "${password}"}, {"tapOn": "Sign in"}]}
    goal = {"goal": "Sign in with {{password}}", "expect": "visible /Wrong password/"}
    wrong = {"expect": 'text(id "out") == "Welcome, {{password}}" and url contains "/home"', "timeoutMs": 300}
    rig.project(
        visits("by-flow", "/leaky", steps=[flow, {"capture": {"shown": 'text(id "out")'}}, wrong]),
        visits("by-address", "/leaky", steps=[flow, {"expect": 'url contains "/home"', "timeoutMs": 300}]),
        visits("by-goal", "/leaky", steps=[goal]),
        secrets={"password": "SHOP_PASSWORD"},
    )
    with ProviderServer(types_the_password) as model:
        flags = "--trace", "--log-level", "debug", "--ai-api-logging", "--openai-endpoint", model.url
        github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": rig.folder / "summary.md"}
        finished = rig.run(*flags, code=1, env={"SHOP_PASSWORD": SECRET, "OPENAI_API_KEY": "key-4-test", **github})

    assert rig.verdicts == {"by-flow": "failure", "by-address": "failure", "by-goal": "passed"}, finished
    assert "Wrong password {{password}}" in rig.cases["by-flow"].findtext("failure")
    assert list(rig.folder.glob("*.routes/**/*.*"))
    outputs = {str(path): path.read_bytes() for path in rig.folder.rglob("*") if path.is_file()}
    traces = map(zipfile.ZipFile, rig.results.rglob("*.zip"))
    outputs |= {f"{trace.filename} {name}": trace.read(name) for trace in traces for name in trace.namelist()}
    outputs |= {"console": finished.output.encode(), "requests": repr([each.body for each in model.requests]).encode()}
    spellings = [SECRET, quote(SECRET), quote_plus(SECRET), json.dumps(SECRET)[1:-1], base64.b64encode(SECRET.encode())]
    # Its first letters are the same in every encoding, so they also find a spelling that is not listed.
    for spelling in [*spellings, "Tr0ub4dor", "key-4-test"]:
        sought = spelling if isinstance(spelling, bytes) else spelling.encode()
        assert [name for name, content in outputs.items() if sought in content] == [], spelling


def test_a_secret_from_the_app_or_the_base_url_is_scrubbed_from_a_trace(rig):
    rig.page("/shows", f"<h1>Ready</h1><script>console.log({json.dumps(SECRET)})</script>")
    by_base_url = {"id": "by-base-url", "steps": [{"expect": 'visible "Ready"'}]}
    rig.project(
        visits("by-app", f"{rig.site.url}/shows"),
        by_base_url,
        secrets={"password": "SHOP_PASSWORD"},
        web={"baseUrl": rig.site.url + "/ready#{{password}}"},
    )
    finished = rig.run("--trace", "--variables", "pasword=other", code=0, env={"SHOP_PASSWORD": SECRET})
    traces = [zipfile.ZipFile(file) for file in rig.results.rglob("*.zip")]
    contents = [b"".join(map(trace.read, trace.namelist())) for trace in traces]
    assert [(b"{{password}}" in content, b"Tr0ub4dor" in content) for content in contents] == [(True, False)] * 2
    assert 'did you mean "password"?' in finished.out
