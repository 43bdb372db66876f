import os
import threading

import pytest

from shaderlab.source import RenderError
from shaderlab.vm import threads
from shaderlab.vm.placement import take_a_core


def files(root, **contents):
    for name, text in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture(autouse=True)
def no_hub(monkeypatch):
    monkeypatch.delenv("CPU_LIMIT", raising=False)


def test_a_quota_on_any_group_above_ours_counts(tmp_path):
    root = files(
        tmp_path,
        **{
            "proc/self/cgroup": "0::/hub/student\n",
            "sys/fs/cgroup/hub/student/cpu.max": "max 100000\n",
            "sys/fs/cgroup/hub/cpu.max": "150000 100000\n",
        },
    )
    assert list(threads.quotas(root)) == [1.5]


@pytest.mark.parametrize(("quota", "expected"), [("50000", [0.5]), ("-1", [])])
def test_version_1_groups(tmp_path, quota, expected):
    folder = "sys/fs/cgroup/cpu"
    contents = {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": "100000"}
    assert list(threads.quotas(files(tmp_path, **contents))) == expected


def test_a_hubs_limit_counts(tmp_path, monkeypatch):
    monkeypatch.setenv("CPU_LIMIT", "2.0")
    assert list(threads.quotas(tmp_path)) == [2.0]


def test_the_setting_lowers_the_count_and_never_raises_it(monkeypatch):
    monkeypatch.delenv("SHADERLAB_THREADS", raising=False)
    allowed = threads.cores()
    monkeypatch.setenv("SHADERLAB_THREADS", "1")
    assert threads.cores() == 1
    monkeypatch.setenv("SHADERLAB_THREADS", "9999")
    assert threads.cores() == allowed
    monkeypatch.setenv("SHADERLAB_THREADS", "many")
    with pytest.raises(RenderError, match="SHADERLAB_THREADS"):
        threads.cores()


def test_an_errand_that_fails_raises_in_the_thread_that_waits():
    with pytest.raises(ZeroDivisionError):
        threads.Errand(lambda: 1 / 0).wait()


def test_an_errand_that_is_called_off_before_it_begins_never_runs():
    go, ran = threading.Event(), []
    blockers = [threads.Errand(go.wait) for _ in range(os.cpu_count())]
    errand = threads.Errand(lambda: ran.append(True))
    assert not errand.wait(0)
    errand.call_off()
    assert errand.wait(0)
    go.set()
    assert all(each.wait() for each in (*blockers, threads.Errand(list)))
    assert ran == []


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux's threads are moved")
def test_a_thread_moves_off_a_taken_core_and_is_not_pinned():
    allowed, taken = os.sched_getaffinity(0), set()
    for _ in range(len(allowed) + 1):  # The last time, there is no core left to move to.
        take_a_core(taken)
        assert os.sched_getaffinity(0) == allowed
    assert taken and taken <= allowed
    assert len(taken) > 1 or len(allowed) == 1
