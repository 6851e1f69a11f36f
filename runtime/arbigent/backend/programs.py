"""The `run` step."""

import os
import re
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from arbigent.backend.answers import LARGEST, Answer, Examiner, hide_what_is_captured
from arbigent.core.clock import Clock
from arbigent.core.errors import LastingFailure, StepFailure
from arbigent.core.processes import ProcessGroup
from arbigent.screen.session import DeviceSession
from arbigent.screen.text import clip, tidy
from arbigent_dsl.language.tree import AnswerPart
from arbigent_dsl.plan.nodes import RunNode

_USUAL_TIMEOUT_MS = 60_000
_POLL_S = 0.01
_GRACE_S = 2


def run_program(node: RunNode, session: DeviceSession, folder: Path) -> None:
    program, values = node.program, session.values
    argv = [word.render(values) for word in program.argv]
    named = re.findall(r"\$\{?(\w+)", argv[0]) if program.in_shell else []
    env = {name: values[name] for name in named if name in values}
    env |= {one.name: one.value.render(values) for one in program.env}
    session.hide(env)
    name, seconds = f"`{clip(tidy(node.command), 80)}`", (node.timeout_ms or _USUAL_TIMEOUT_MS) / 1000
    try:
        code, stdout, stderr = _output(
            argv[0] if program.in_shell else argv, env, folder, session.waiter.clock, seconds
        )
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise LastingFailure(f"{name} could not be started: {reason}") from None
    if len(stdout) + len(stderr) > LARGEST:
        raise LastingFailure(f"{name} printed more than {LARGEST // 10**6} MB")
    summary = f"did not end within {seconds:g} s" if code is None else f"ended with exit code {code}"
    printed = {"stdout": stdout.decode(errors="replace"), "stderr": stderr.decode(errors="replace")}
    answer = Answer(f"{name} {summary}", {"exitCode": code or 0, **printed}, "stdout")
    hide_what_is_captured(answer, program.captures, session)
    examiner = Examiner(answer, values, session.secrets)
    try:
        checks = () if code is None else program.expect
        examiner.require(checks, AnswerPart("exitCode"), succeeded=code == 0, usual="exit code 0")
    except StepFailure as failure:
        failure.hint = "give the step a longer timeoutMs" if code is None else ""
        raise
    session.capture(examiner.capture(program.captures))


def _output(
    command: str | Sequence[str], env: Mapping[str, str], folder: Path, clock: Clock, seconds: float
) -> tuple[int | None, bytes, bytes]:
    """No exit code where it had to be stopped. Whatever it started ends with it."""
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        files, over = (stdout, stderr), threading.Event()
        process = ProcessGroup(command, folder=folder, env={**os.environ, **env}, outputs=files)

        def watch() -> int | None:
            while process.exit_code is None and not over.wait(_POLL_S):
                if sum(os.fstat(file.fileno()).st_size for file in files) > LARGEST:
                    break
            return process.exit_code

        try:
            code = clock.call(watch, seconds)
        except TimeoutError:
            code = None
        finally:
            over.set()
            process.stop(clock.time_to_stop(_GRACE_S))
        for file in files:
            file.seek(0)
        return code, stdout.read(LARGEST + 1), stderr.read(LARGEST + 1)
