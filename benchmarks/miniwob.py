"""A model solves 20 MiniWoB tasks and a Django admin journey; then their routes are replayed with no model.

    OPENAI_API_KEY=... python -m benchmarks.miniwob --endpoint https://api.openai.com/v1 --model gpt-6.2-sol

The truth is not the run's own verdict: it is the raw reward that a task's page sends to this server, and the group
that Django lists afterwards. A page only says that its task has ended, whatever the reward. Without --expect, the judge
confirms each claim, and each route's proof is derived. With it, a run passes once its task ends, rightly or not.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from arbigent.drivers.web.discovery import chosen_browser, installed_browser
from benchmarks.timing import ARBIGENT, table
from tests.support import subjects

if TYPE_CHECKING:
    from playwright.sync_api import Page

TASKS = (
    *("login-user-popup", "form-sequence", "multi-layouts", "click-checkboxes-large", "book-flight"),
    *("choose-list", "click-scroll-list", "click-menu"),
    *("drag-items", "drag-box", "drag-shapes", "highlight-text"),
    *("scroll-text-2", "social-media", "email-inbox"),
    *("use-autocomplete", "choose-date", "enter-date"),
    *("text-editor", "terminal"),
)
DJANGO = "django-admin"
GROUP = "Night editors"
JOURNEY = [
    {"goal": "Log in as {{user}} with the password {{password}}", "expect": 'visible "Site administration"'},
    {"goal": f'Add a group named "{GROUP}"', "expect": "visible /was added successfully/"},
    {"goal": f'Search the groups for "Night", and open "{GROUP}"'},
]

# Starts one seeded episode with no time limit, and leaves the task on the screen when it ends.
EPISODE = """
<style>#reward-display, #click-canvas, #sync-task-cover { display: none !important }</style>
<script>
addEventListener("load", () => {
  const end = core.endEpisode;
  core.endEpisode = (...given) => {
    if (WOB_DONE_GLOBAL) return;
    end(...given);
    navigator.sendBeacon(location.pathname, String(WOB_RAW_REWARD_GLOBAL));
    document.body.insertAdjacentHTML("beforeend", "<p>The task has ended.</p>");
  };
  core.countdownTimer = () => {};
  core.EPISODE_MAX_TIME = 86400000;
  Math.seedrandom(SEED);
  core.startEpisodeReal();
});
</script>
"""


@dataclass(frozen=True)
class Outcome:
    green: bool
    reward: float | None
    """Nothing if the task never ended."""

    @property
    def solved(self) -> bool:
        return self.green and self.reward == 1

    @property
    def false_pass(self) -> bool:
        return self.green and self.reward != 1

    def __str__(self) -> str:
        verdict = "FALSE PASS" if self.false_pass else "passed" if self.green else "failed"
        return f"{verdict}, " + ("no reward" if self.reward is None else f"reward {self.reward:g}")


class TaskServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, seed: int) -> None:
        super().__init__(("127.0.0.1", 0), partial(TaskHandler, directory=subjects.FOLDER / "miniwob/miniwob/html"))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.episode = EPISODE.replace("SEED", str(seed)).encode()
        self.rewards: dict[str, float] = {}


class TaskHandler(SimpleHTTPRequestHandler):
    server: TaskServer

    def do_GET(self) -> None:
        page = Path(self.translate_path(self.path))
        if page.suffix != ".html" or not page.is_file():
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(page.read_bytes() + self.server.episode)
        return None

    def do_POST(self) -> None:
        reward = float(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.rewards.setdefault(Path(self.path).stem, reward)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving_tasks(seed: int) -> Iterator[TaskServer]:
    with TaskServer(seed) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def own_page() -> Iterator["Page"]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chosen_browser() or installed_browser()).new_page()


def write_project(folder: Path, tasks: Sequence[str], seed: int, *, expect: bool) -> None:
    def scenario(name: str, link: str, **rest: object) -> dict[str, object]:
        return {"id": name, "initializationMethods": [{"type": "OpenLink", "link": link}], **rest}

    scenarios = []
    with serving_tasks(seed) as server, own_page() as page:
        for task in tasks:
            if task == DJANGO:
                scenarios.append(scenario(task, "{{django}}/admin/", steps=JOURNEY))
                continue
            page.goto(f"{server.url}/miniwob/{task}.html")
            page.wait_for_function("WOB_TASK_READY")
            goal = page.evaluate("(said => said.utterance ?? said)(core.getUtterance())")
            check = {"expect": 'visible "The task has ended."'} if expect else {}
            scenarios.append(scenario(task, f"/miniwob/{task}.html", goal=goal, maxStep=25, **check))
    settings: dict[str, Any] = {"os": "web", "maxRetry": 0, "web": {"baseUrl": "{{tasks}}"}}
    if DJANGO in tasks:
        settings |= {"variables": {"user": subjects.DJANGO_USER}, "secrets": {"password": "DJANGO_PASSWORD"}}
    (folder / "arbigent.yaml").write_text(json.dumps({"settings": settings, "scenarios": scenarios}, indent=1))


def django_reward(url: str) -> float:
    with own_page() as page:
        page.goto(f"{url}/admin/auth/group/")
        page.fill("#id_username", subjects.DJANGO_USER)
        page.fill("#id_password", subjects.DJANGO_PASSWORD)
        page.click("[type=submit]")
        page.wait_for_selector("#changelist")
        return 1 if page.locator("#result_list tbody th").all_inner_texts() == [GROUP] else -1


def run(folder: Path, tasks: Sequence[str], seed: int, mode: str, flags: Sequence[str]) -> dict[str, Outcome]:
    env = {**os.environ, "DJANGO_PASSWORD": subjects.DJANGO_PASSWORD}
    if mode == "frozen":
        env.pop("OPENAI_API_KEY", None)
    report = folder / mode / "junit.xml"
    report.unlink(missing_ok=True)
    with ExitStack() as servers:
        server = servers.enter_context(serving_tasks(seed))
        django = servers.enter_context(subjects.django_admin()) if DJANGO in tasks else ""
        variables = f"tasks={server.url}" + (f",django={django}" if django else "")
        command = [ARBIGENT, "run", "--routes", mode, "--results-dir", mode, "--variables", variables, *flags]
        ended = subprocess.run(command, cwd=folder, env=env, stdout=sys.stderr, check=False)
        if ended.returncode not in (0, 1):
            sys.exit(f"arbigent exited with {ended.returncode}")
        rewards = server.rewards | ({DJANGO: django_reward(django)} if django else {})
    green = {
        case.get("name")
        for case in ElementTree.parse(report).iter("testcase")
        if not any(part.tag in ("failure", "error", "skipped") for part in case)
    }
    return {task: Outcome(task in green, rewards.get(task)) for task in tasks}


def report(tasks: Sequence[str], runs: dict[str, dict[str, Outcome]]) -> str:
    rows = [[task, *(outcomes[task] for outcomes in runs.values())] for task in tasks]
    solved = [f"{sum(one.solved for one in outcomes.values())} of {len(tasks)}" for outcomes in runs.values()]
    false_passes = [sum(one.false_pass for one in outcomes.values()) for outcomes in runs.values()]
    return table(["Task", *runs], [*rows, ["Solved", *solved], ["False passes", *false_passes]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--endpoint", help="any OpenAI-compatible server; its key is $OPENAI_API_KEY")
    parser.add_argument("--model", default="gpt-6.2-sol")
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--tasks", nargs="+", default=[*TASKS, DJANGO], metavar="NAME")
    parser.add_argument("--expect", action="store_true", help="check that a task ended, instead of asking the judge")
    parser.add_argument("--workers", default="1")
    parser.add_argument("--folder", type=Path, help="keep the project, its routes and the reports here")
    parser.add_argument("--replay-only", action="store_true", help="replay the routes in --folder; needs no model")
    given = parser.parse_args()
    if not given.endpoint and not given.replay_only:
        print("This benchmark needs a model: python -m benchmarks.miniwob --endpoint URL --model NAME")
        return
    subjects.install()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        write_project(folder, given.tasks, given.seed, expect=given.expect)
        runs = {}
        if not given.replay_only:
            model = ["--openai-endpoint", given.endpoint, "--openai-model-name", given.model, "--ai-timeout", "15m"]
            runs[given.model] = run(folder, given.tasks, given.seed, "refresh", [*model, "--workers", given.workers])
        runs["Replay, no model"] = run(folder, given.tasks, given.seed, "frozen", [])
    print(report(given.tasks, runs))


if __name__ == "__main__":
    main()
