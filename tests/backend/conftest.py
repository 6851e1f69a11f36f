import pytest

from arbigent.core.clock import Clock
from tests.support.notes_server import notes  # noqa: F401


@pytest.fixture
def run_steps(stage, notes, monkeypatch):  # noqa: F811
    """In real time, and with no device to open."""
    monkeypatch.setattr("tests.support.stage.FakeClock", Clock)

    def run(*steps, **variables):
        stage.steps(*steps, web={"baseUrl": notes.url})
        return stage.run(lambda: pytest.fail("a device was opened"), variables=variables)

    return run
