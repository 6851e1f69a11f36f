import json
import re
import subprocess
import threading

import pytest

from arbigent.core.clock import Clock
from arbigent.core.errors import Interrupted
from arbigent.maestro.builtin.runner import BuiltinRunner
from arbigent.maestro.builtin.scripting import sandbox
from arbigent.maestro.builtin.scripting.fakes import FAKER_CALLS, fake
from arbigent.maestro.contract import FlowCall
from tests.dsl.maestro.reading import Folder
from tests.maestro.builtin.phone import Phone, bench_for, performed, run, run_on, statuses
from tests.support.browser import site  # noqa: F401
from tests.support.maestro_cli import Bench


@pytest.fixture
def children(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *args, **options: started.append(popen(*args, **options)) or started[-1]
    )
    return started


def typed(tmp_path, *texts, **options):
    return performed(tmp_path, "\n".join(f"- inputText: {json.dumps(text)}" for text in texts), **options).typed


def run_script(tmp_path, source, phone=None, **options):
    return run(tmp_path, "- runScript: js/a.js", phone, files={"js/a.js": source, "js/up.txt": "content"}, **options)


def test_plain_variables_start_no_engine(tmp_path, children):
    assert (typed(tmp_path, "Hi ${ NAME }!${}", env={"NAME": "Ann"}), children) == (["Hi Ann!"], [])


def test_expressions_come_to_the_text_that_maestro_gives(tmp_path, children):
    cases = {
        "${1 + 1} and ${3 / 2}": "2 and 1.5",
        "${MISSING}": "undefined",
        "${MISSING || 'default'}": "default",
        "${N + 1}": "11",
        "\\${N}": "${N}",
        "${['a'].map(x => { return x + 'é' })[0]}": "aé",
        "${maestro.platform} ${maestro.copiedText}": "android undefined",
        "${json('{\"a\": [1]}').a[0]}": "1",
        "${relativePoint(0.131, 0.5)}": "14%,50%",
        "${var local = 1; leaked = 2; N = 3; output.twice = (n) => 2 * n; 'set'}": "set",
        "${[local, leaked, N, output.twice(2)].join()}": ",,1,4",
        "${({a: null})}": '{"a":null}',
    }
    assert typed(tmp_path, *cases, env={"N": "1"}) == list(cases.values())
    assert [child.poll() is None for child in children] == [False]


def test_a_variables_value_is_data_wherever_it_stands(tmp_path):
    value = "${output.a = 1}\\${b} \"'}\n\U0001f600"
    written = ["{{text}}", '{"a": "{{text}}"}', "C:{{\\}}{{my text}}", "{{class}}{{text}}$", "${output.a}"]
    folder = Folder(tmp_path, {"p.yaml": json.dumps({"maestro": [{"inputText": text} for text in written]})})
    flow, phone = folder.reader.read_commands(folder.value("p.yaml", "maestro")), Phone()
    call = FlowCall(flow=flow.key, env={"text": value, "my text": value, "class": "c"})
    list(BuiltinRunner().run([call], Bench(tmp_path, folder.reader.library(), phone).context))
    assert phone.typed == [value, f'{{"a": "{value}"}}', f"C:\\{value}", f"c{value}$", "undefined"]


def test_a_variable_may_hide_a_built_in_for_a_while(tmp_path):
    commands = (
        "- runFlow: {env: {Date: today, JSON: j}, commands: [inputText: '${Date + JSON}']}\n- inputText: ${typeof Date}"
    )
    assert performed(tmp_path, commands).typed == ["todayj", "function"]


def test_a_script_has_its_own_env_the_clipboard_and_the_log(tmp_path):
    commands = "- setClipboard: copied\n- runScript: {file: a.js, env: {WHO: '${1 + 1}'}}\n- inputText: ${WHO}"
    script = "const user = {name: WHO + maestro.copiedText};\noutput.user = user;\nconsole.log('made', user)"
    phone = Phone()
    bench = bench_for(tmp_path, commands, phone, files={"a.js": script})
    result = run_on(bench, captures={"name": "output.user.name", "user": "output.user"})
    assert result.captured == {"name": "2copied", "user": '{"name":"2copied"}'}
    assert (phone.typed, bench.log) == (["undefined"], ['console.log: made {"name":"2copied"}'])


def test_capturing_what_the_flow_did_not_set_fails(tmp_path):
    assert "output.user.name" in run(tmp_path, "- back", captures={"name": "output.user.name"}).failure.message


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("\n\nthrow new Error('no user')", "js/a.js:3: Error: no user"),
        ("\nlet a = ;", "js/a.js:2: SyntaxError"),
        ("\nfaker.pokemon().name()", "js/a.js:2: Error: the built-in engine has no faker.pokemon().name()"),
        ("http.get('file:///etc/hostname')", "GET file:///etc/hostname failed"),
        ("const f = () => f(); f()", "stack"),
        ("const a = []; for (;;) a.push('x'.repeat(1e6) + a.length, new Uint8Array(1e7))", "out of memory"),
    ],
)
def test_a_scripts_error_names_its_line(tmp_path, source, said):
    failure = run_script(tmp_path, source).failure
    assert said in failure.message
    assert str(failure.position) == "flow.yaml:3:3"


def test_neither_optional_nor_retry_hides_a_scripts_error(tmp_path):
    assert statuses(run(tmp_path, "- retry: {optional: true, commands: [evalScript: '${a.b}']}")) == "failed failed"


def test_an_endless_script_is_stopped(tmp_path, monkeypatch, children):
    monkeypatch.setattr(sandbox, "TIME_LIMIT_S", 0.3)
    assert "did not end within 0.3 s" in run_script(tmp_path, "for (;;) {}", Phone(clock=Clock())).failure.message
    assert [child.poll() is None for child in children] == [False]


def test_a_signal_stops_a_script(tmp_path, children):
    phone = Phone(clock=Clock())
    threading.Timer(0.3, phone.clock.cancel.set).start()
    with pytest.raises(Interrupted):
        run_script(tmp_path, "for (;;) {}", phone)
    assert all(child.poll() is not None for child in children)


def test_http_sends_and_receives_as_maestro_does(tmp_path, site):  # noqa: F811
    def echo(request):
        body = request.rfile.read(int(request.headers["Content-Length"] or 0)).decode()
        return json.dumps([request.command, request.headers["X-Key"], body], ensure_ascii=False)

    script = """
      const post = http.post(ECHO, {headers: {'X-Key': 7}, body: 'grüß'});
      const form = http.request(ECHO, {method: 'POST', multipartForm: {n: 1, doc: {filePath: 'up.txt'}}});
      const gone = http.get(ECHO + '/gone');
      output.plain = [post.ok, json(post.body), post.headers['content-type'], gone.ok, gone.status];
      output.form = json(form.body)[2];"""
    captures = {"plain": "output.plain", "form": "output.form"}
    captured = run_script(tmp_path, script, env={"ECHO": site.page(echo)}, captures=captures).captured
    assert json.loads(captured["plain"]) == [True, ["POST", "7", "grüß"], "text/html; charset=utf-8", False, 404]
    assert re.search(r'name="n"\s+1\s.*filename="up.txt"\s+content\s', captured["form"], re.DOTALL)


def test_faker_from_a_flow(tmp_path):
    texts = [
        "${faker.number().digits(4)}",
        "${faker.expression(\"#{Name.first_name} #{number.numberBetween '3','4'}\")}",
    ]
    assert re.fullmatch(r"\d{4}\|\w+ 3", "|".join(typed(tmp_path, *texts)))


def test_every_listed_faker_call_answers():
    arguments = {"digits": [3], "numberBetween": [1, 9], "randomDouble": [2, 1, 9], "option": ["a"]}
    for provider, methods in FAKER_CALLS.items():
        for method in methods:
            answer = fake(provider, method, *arguments.get(method, [] if provider else ["#?"]))
            assert json.dumps(answer) not in ('""', "null"), (provider, method)


@pytest.mark.parametrize(
    "source",
    [
        "new Date().toLocaleDateString('en-GB', {month: 'long'})",
        "(5).toLocaleString('en-US', {style: 'currency', currency: 'USD'})",
        "(1234.5).toLocaleString('de-DE')",
        "'é'.localeCompare('f')",
        "'i'.toLocaleUpperCase('tr')",
    ],
)
def test_what_needs_locale_data_fails_and_gives_no_other_text(tmp_path, source):
    assert "no locale data" in run_script(tmp_path, source).failure.message
