from types import SimpleNamespace

import pytest

from arbigent.drivers.options import DeviceOptions
from arbigent.engine import sizing
from arbigent.engine.options import RunOptions


@pytest.mark.parametrize(
    ("cpu", "memory", "workers"),
    [
        ("max 100000", "max", 6),
        ("200000 100000", "max", 2),
        ("50000 100000", "max", 1),
        ("max 100000", "2200000000", 3),
    ],
)
def test_auto_fits_the_cores_and_the_memory_of_a_container(tmp_path, monkeypatch, cpu, memory, workers):
    (tmp_path / "cpu.max").write_text(cpu)
    (tmp_path / "memory.max").write_text(memory)
    monkeypatch.setattr(sizing, "_CGROUP", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=64 * 10**9))
    assert sizing.workers_for(RunOptions(workers="auto"), "web") == workers


def test_auto_takes_every_listed_phone():
    assert sizing.workers_for(RunOptions(workers="auto", devices=DeviceOptions(devices=("a", "b"))), "android") == 2
