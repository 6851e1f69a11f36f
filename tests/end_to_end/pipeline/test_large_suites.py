"""Workers, shards, and the flags that choose what runs and what counts as a failure."""

import re
import shlex
import shutil
import subprocess

import pytest

from arbigent.reports import stored
from tests.end_to_end.pipeline.rig import fails, visits
from tests.support import command, needs


def test_workers_run_at_once_and_report_in_file_order(rig):
    # Neither page is served until both have been asked for.
    rig.page("/meet", lambda: "<h1>Ready</h1>" if rig.has_visits("/meet", 2) else "<h1>Alone</h1>")
    rig.project(visits("a", "/meet"), visits("b", "/meet"), fails("c"), visits("d"))
    rig.run("--workers", "2", code=1)
    assert list(rig.verdicts.items()) == [("a", "passed"), ("b", "passed"), ("c", "failure"), ("d", "passed")]
    assert sorted(rig.visited) == ["/broken", "/meet", "/meet", "/ready"]


def test_fail_fast_stops_at_a_failure_and_last_failed_runs_it_again(rig):
    rig.page("/fixed", "<h1>Out of order</h1>", "<h1>Ready</h1>")
    rig.project(visits("a"), fails("b", "/fixed"), visits("c", "/tidy"))
    rig.run("--fail-fast", code=1)
    assert rig.visited == ["/ready", "/fixed"]
    assert rig.verdicts == {"a": "passed", "b": "failure", "c": "skipped"}
    first_pictures = set(rig.results.rglob("screenshots/**/*.*"))

    rig.project(visits("a"), visits("b", "/fixed"), visits("c", "/tidy"))
    not_ours = rig.results / "screenshots/notes"
    not_ours.write_text("a person's")
    rig.run("--last-failed", code=0)
    assert rig.verdicts == {"b": "passed"} and not_ours.read_text() == "a person's"
    named = (rig.results / "results.json").read_text()
    pictures = set(rig.results.rglob("screenshots/**/*.*"))
    assert first_pictures - pictures and all(picture.name in named for picture in pictures)


@pytest.mark.parametrize(
    ("flags", "code", "verdict"), [((), 0, "flakyFailure"), (("--fail-on-flaky",), 1, "failure rerunFailure")]
)
def test_a_pass_on_a_retry_is_flaky(rig, flags, code, verdict):
    rig.page("/flaky", "<h1>Out of order</h1>", "<h1>Ready</h1>")
    rig.project(fails("flaky", "/flaky", maxRetry=3))
    rig.run(*flags, code=code)
    assert rig.verdicts == {"flaky": verdict} and rig.visited == ["/flaky", "/flaky"]


def test_shards_merge_and_their_timings_balance_the_next_run(rig):
    rig.project(visits("a"), fails("b"), visits("c"))
    rig.run("--shard", "1/2", "--results-dir", "shards/1", code=1)
    rig.run("--shard", "2/2", "--results-dir", "shards/2", code=0)

    def merge(*numbers, code):
        return command.arbigent("merge", *(f"shards/{number}" for number in numbers), cwd=rig.folder, code=code).output

    assert "shard 1/2 is missing" in merge(2, code=2)
    assert rig.verdicts == {"a": "error", "b": "error", "c": "passed"}
    assert "shard 2/2 is doubled" in merge(1, 2, 2, code=2)
    merge(2, 1, code=1)
    shutil.rmtree(rig.folder / "shards")
    assert list(rig.verdicts.items()) == [("a", "passed"), ("b", "failure"), ("c", "passed")]
    picture = re.search(r"\[\[ATTACHMENT\|(.+)]]", rig.cases["b"].findtext("system-out"))[1]
    assert picture.startswith(str(rig.results)) and (rig.folder / picture).is_file()

    seconds = stored.timings(rig.results)
    planned = rig.run("--dry-run", "--shard", "1/2", "--shard-timings", "arbigent-result", code=0)
    assert f"for execution: [{max(seconds, key=seconds.get)}]" in planned.out


@pytest.mark.parametrize("service", ["GitHub Actions", "GitLab"])
def test_the_commands_of_the_ci_page_work(rig, service):
    page = (needs.ROOT / "docs/ci.md").read_text(encoding="utf-8")
    example = page.partition(f"## {service}\n")[2].split("```")[1]
    compiling, running, merging = re.findall(r"arbigent ((?:compile|run|merge)\b.*)", example)
    rig.project(visits("only"))
    command.arbigent(*shlex.split(compiling), cwd=rig.folder, code=0)
    for number in "1234":
        line = re.sub(r"\$\{\{ matrix.shard }}|\$CI_NODE_INDEX", number, running).replace("$CI_NODE_TOTAL", "4")
        command.arbigent(*shlex.split(line), cwd=rig.folder, code=0)
        if rig.results.exists():
            shutil.move(rig.results, rig.folder / "shards" / f"shard-{number}")
    verb, pattern = shlex.split(merging)
    command.arbigent(verb, *rig.folder.glob(pattern), cwd=rig.folder, code=0)
    assert rig.verdicts == {"only": "passed"}


def test_the_github_workflows_pass_actionlint(tmp_path):
    if not shutil.which("actionlint"):
        needs.missing("actionlint is not on the PATH")
    page = (needs.ROOT / "docs/ci.md").read_text(encoding="utf-8")
    (tmp_path / "ci.yml").write_text(page.partition("## GitHub Actions\n")[2].split("```")[1].removeprefix("yaml"))
    examples = list(needs.ROOT.glob("examples/*/.github/workflows/*.yml"))
    linted = subprocess.run(["actionlint", tmp_path / "ci.yml", *examples], capture_output=True, text=True, timeout=120)
    assert examples and linted.returncode == 0, linted.stdout + linted.stderr
