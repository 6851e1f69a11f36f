"""Runs one goal many times in one process and one browser, and lets the caller look at the app afterwards."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml
from playwright.sync_api import Browser, sync_playwright

from arbigent.core.results import Status
from arbigent.drivers.web.discovery import chosen_browser, installed_browser
from arbigent.drivers.web.driver import WebDriver
from arbigent.drivers.web.switches import switches
from arbigent.engine.extensions import Extensions
from arbigent.engine.loading import compile_afresh
from arbigent.engine.options import RunOptions
from arbigent.engine.run import run_plan
from arbigent.models.options import ModelOptions
from benchmarks.stand_in import Script, boaster
from tests.support.browser import driver_request
from tests.support.provider_server import ProviderServer
from tests.support.web_page import WebPage

REPLAYED, HEALED, STOPPED = "replayed", "healed", "stopped"
BROKE = "ERROR"


@dataclass(frozen=True)
class Outcome:
    verdict: str
    """`REPLAYED` is a pass with no label and no model."""
    reason: str
    truth: object
    """What the caller saw in the app."""
    asked_model: bool


class _KeptOpen(WebDriver):
    def close(self) -> None:
        """A run closes its driver, and the next run needs it."""


class Rig:
    def __init__(self, folder: Path, driver: WebDriver, provider: ProviderServer, timeout_ms: int) -> None:
        self._folder = folder
        self._driver = driver
        self._provider = provider
        self._timeout_ms = timeout_ms

    def record(
        self,
        goal: str,
        expect: Sequence[str],
        url: str,
        model: Script,
        look: Callable[[WebPage], object],
        variables: Mapping[str, str] | None = None,
        retries: bool = False,
        reset: Callable[[], object] = lambda: None,
    ) -> "Recording":
        """Lets the model solve a goal. `look` gets the page after each attempt. `retries` leaves retries on.

        `reset` is called before each attempt, and so also before the run that verifies the route.
        """
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        step = {"goal": goal, "maxStep": 20, **({"expect": list(expect)} if expect else {})}
        settings = {"os": "web", "timeoutMs": self._timeout_ms, **({} if retries else {"maxRetry": 0})}
        project = {"settings": settings, "scenarios": [{"id": "goal", "steps": [step]}]}
        (folder / "arbigent.yaml").write_text(yaml.safe_dump(project))
        recording = Recording(self, folder, look, variables or {}, reset)
        first = recording.run(url, model)
        if first.verdict != REPLAYED or not recording.route:
            raise RuntimeError(f"{goal}: no route was recorded: {first.reason}")
        recording.truth = first.truth
        return recording


class Recording:
    truth: object
    """What the app showed when the route was recorded."""

    def __init__(
        self,
        rig: Rig,
        folder: Path,
        look: Callable[[WebPage], object],
        variables: Mapping[str, str],
        reset: Callable[[], object],
    ) -> None:
        self._variables = variables
        self._rig = rig
        self._project = compile_afresh(folder / "arbigent.yaml")
        self._look = look
        self._reset = reset

    @property
    def route(self) -> str:
        return "".join(file.read_text() for file in self._project.folder.glob("*.routes/**/*.yaml"))

    def run(self, url: str, model: Script = boaster) -> Outcome:
        driver, provider, folder = self._rig._driver, self._rig._provider, self._project.folder
        driver.base_url, provider.script = url, model
        provider.requests.clear()
        seen = []
        options = RunOptions(
            variables={"baseUrl": url, **self._variables},
            results_folder=folder / "results",
            model=ModelOptions(endpoint=provider.url, model_name="stand-in", api_key="none"),
        )
        extensions = Extensions(
            open_driver=lambda _: driver,
            set_up=[lambda *_: self._reset()],
            clean_up=[lambda *_: seen.append(self._look(WebPage(driver)))],
        )
        (result,) = run_plan(self._project.plan, folder, ["goal"], options, extensions=extensions).scenarios
        if not seen:
            raise RuntimeError(f"the run broke: {result.problem}")
        reasons = [note for step in result.attempts[-1].steps for note in step.notes]
        if result.problem:
            reasons.append(f"{result.problem.message}: {result.problem.found}")
        verdict = {Status.PASSED: HEALED if result.healed else REPLAYED, Status.FAILED: STOPPED}.get(
            result.status, BROKE
        )
        if verdict == REPLAYED and model is boaster and provider.requests:
            raise RuntimeError("a run that asked the model passed with no label")
        return Outcome(verdict, " ".join(" ".join(reasons).split()), seen[-1], bool(provider.requests))


@contextmanager
def plain_browser() -> Iterator[Browser]:
    """For a script that finds out, without our help, what an app does."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chosen_browser() or installed_browser(), args=switches(None))


@contextmanager
def rig(timeout_ms: int) -> Iterator[Rig]:
    driver = _KeptOpen(driver_request())
    try:
        with tempfile.TemporaryDirectory() as scratch, ProviderServer() as provider:
            yield Rig(Path(scratch), driver, provider, timeout_ms)
    finally:
        WebDriver.close(driver)
