"""Gives the selected scenarios out to the workers, in file order, until all have run or the run must stop."""

import threading
from collections import deque
from contextlib import closing

from arbigent.core.errors import FatalFault
from arbigent.core.events import ScenarioFinished
from arbigent.core.results import Problem, ScenarioResult, Status
from arbigent.engine.config import RunConfig, RunServices
from arbigent.engine.event_sink import EventSink
from arbigent.engine.preparation import Preparation
from arbigent.engine.scenario import ScenarioRun, result_for
from arbigent.engine.worker import Worker


class Schedule:
    def __init__(self, prepared: Preparation, sink: EventSink, cancel: threading.Event) -> None:
        self._prepared = prepared
        self._sink = sink
        self._cancel = cancel
        self._waiting = deque(prepared.selected)
        self._results: dict[str, ScenarioResult] = {}
        self._fault: FatalFault | None = None
        self._failed = False
        self._handed_back: deque[ScenarioRun] = deque()
        self._able_workers = prepared.workers
        self._busy = 0
        self._changed = threading.Condition()

    @property
    def fault(self) -> FatalFault | None:
        return self._fault or self._sink.fault

    def abort(self, fault: FatalFault) -> None:
        self._fault = self._fault or fault

    def work(self, config: RunConfig, services: RunServices) -> None:
        """The first worker is this thread, so that a run with one needs no other."""
        others = [
            threading.Thread(
                target=self._work, args=(config, services, number), name=f"worker {number + 1}", daemon=True
            )
            for number in range(1, self._prepared.workers)
        ]
        for thread in others:
            thread.start()
        try:
            self._work(config, services, 0)
        except BaseException:
            self._cancel.set()
            raise
        finally:
            for thread in others:
                thread.join()

    def finish(self) -> tuple[ScenarioResult, ...]:
        """A result for every selected scenario, also for those that never started."""
        for run in self._handed_back:
            self._record(run.result)
        status, problem = self._why_stopped()
        for scenario in self._prepared.selected:
            if scenario not in self._results and not self._skip_if_excluded(scenario):
                self._record(result_for(self._prepared.plan.scenarios[scenario], status, problem))
        return tuple(self._results[scenario] for scenario in self._prepared.selected)

    def _work(self, config: RunConfig, services: RunServices, number: int) -> None:
        with closing(Worker(config, services, config.extensions.make_clock(self._cancel), number)) as worker:
            able = True
            while able and (run := self._next()):
                try:
                    able = self._skip_if_excluded(run.scenario.id) or self._run(run, worker)
                finally:
                    with self._changed:
                        self._busy -= 1
                        self._changed.notify_all()

    def _run(self, run: ScenarioRun, worker: Worker) -> bool:
        """Returns whether the worker can go on."""
        fatal = run.attempt_on(worker)
        if fatal and self._retire(worker):
            self._sink.log("warn", f"{fatal.message}; the other devices go on without it")
            if run.has_attempts_left and run.result.status is Status.ERROR:
                self._handed_back.append(run)
                return False
        elif fatal:
            self.abort(fatal)
        result = run.result
        self._failed |= result.status in (Status.FAILED, Status.ERROR)
        self._record(result)
        return fatal is None

    def _retire(self, worker: Worker) -> bool:
        """A lost device ends only its own worker, unless that is the last."""
        if self._able_workers == 1 or not worker.has_lost_its_device():
            return False
        with self._changed:
            self._able_workers -= 1
            return self._able_workers > 0

    def _next(self) -> ScenarioRun | None:
        with self._changed:
            # A worker that is still busy may lose its device, and hand its scenario back.
            self._changed.wait_for(lambda: self._waiting or self._handed_back or not self._busy)
            stopped = self._cancel.is_set() or self.fault or (self._failed and self._prepared.options.fail_fast)
            if stopped or not (self._waiting or self._handed_back):
                return None
            self._busy += 1
            if self._handed_back:
                return self._handed_back.popleft()
            return ScenarioRun(self._prepared.plan.scenarios[self._waiting.popleft()], self._prepared)

    def _skip_if_excluded(self, scenario: str) -> bool:
        if reason := self._prepared.exclusion(scenario):
            self._record(result_for(self._prepared.plan.scenarios[scenario], Status.SKIPPED, Problem(reason)))
        return bool(reason)

    def _record(self, result: ScenarioResult) -> None:
        self._results[result.id] = result
        self._sink.emit(ScenarioFinished(result))

    def _why_stopped(self) -> tuple[Status, Problem]:
        if self.fault:
            return Status.ERROR, Problem(f"not run: {self.fault.message}", hint=self.fault.hint)
        if self._failed and self._prepared.options.fail_fast and not self._cancel.is_set():
            return Status.SKIPPED, Problem("not run: another scenario failed, and --fail-fast is set")
        return Status.INTERRUPTED, Problem("not run: the run was interrupted")
