import os
import subprocess
import sys

import joblib
import pytest
from widemargin import resources
from widemargin.resources import cache_bytes, device_ordinal, thread_count


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Pretend to be on 16 cores, in the cgroup that the given files describe."""

    def describe(membership="", files=None):
        for name, text in {"membership": membership, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        forget()

    def forget():
        resources._cgroup_cores.cache_clear()
        resources.memory_bytes.cache_clear()

    monkeypatch.setattr(resources, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(resources, "CGROUP_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    for name in resources.THREAD_LIMIT_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    describe()
    yield describe
    forget()


def test_n_jobs_counts_from_the_affinity(machine):
    assert [thread_count(n) for n in (None, -1, -2, -99, 3)] == [16, 16, 15, 1, 3]


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/pod/job",
            {
                "pod/job/cpu.max": "max 100000",
                "pod/cpu.max": "250000 100000",
                "pod/job/memory.max": "4000000",
                "memory.max": "max",
            },
        ),
        (
            "3:cpu,cpuacct:/job\n2:memory:/job",
            {
                "cpu/job/cpu.cfs_quota_us": "-1",
                "cpu/job/cpu.cfs_period_us": "100000",
                "cpu/cpu.cfs_quota_us": "300000",
                "cpu/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "4000000",
            },
        ),
    ],
)
def test_a_cgroup_limits_the_threads_and_the_cache(machine, membership, files):
    machine(membership, files)
    assert thread_count(None) == 3
    assert cache_bytes("auto") == 1_000_000
    assert cache_bytes(2) == 2 << 20


def test_joblib_limits_the_threads_and_shares_out_the_cache(machine):
    whole = cache_bytes("auto")
    with joblib.parallel_config(n_jobs=4):
        assert thread_count(None) == 4
        assert cache_bytes("auto") == whole / 4


@pytest.mark.parametrize(("workers", "expected"), [(1, 16), (2, 1)])
def test_joblibs_threads_start_no_more(machine, workers, expected):
    run = joblib.Parallel(workers, backend="threading")
    assert run([joblib.delayed(thread_count)(None)]) == [expected]


def test_joblibs_processes_keep_to_their_share():
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)([joblib.delayed(thread_count)(None)]) == [1]


def test_device_names():
    assert [device_ordinal(name) for name in ("cpu", "cuda", "cuda:3")] == [-1, 0, 3]


def test_training_needs_neither_scikit_learn_nor_joblib():
    script = """
import sys, widemargin.training as t
model = t.train([[0], [1]], ["a", "b"], t.Settings())
print(*model.predict([[2]]), *{"sklearn", "joblib"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"b"]
