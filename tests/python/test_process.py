"""Threads, signals, processes and start-up."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import streamfuse as sf

pytestmark = pytest.mark.usefixtures("on_host")


def run(script):
    finished = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60, check=False
    )
    assert (finished.returncode, finished.stderr) == (0, "")
    return finished.stdout.strip()


def total(x):
    return (x * 2).sum()


def test_importing_starts_no_gpu_and_exit_is_quiet():
    script = """
import streamfuse as sf, numpy
with sf.device("auto"):
    kept = sf.asarray(numpy.ones(3), copy=False), sf.ones(3) * 2
maps = open("/proc/self/maps").read()
print([name for name in ("libcuda", "libOpenCL", "libnvrtc") if name in maps])
"""
    assert run(script) == "[]"


def test_ctrl_c_stops_hours_of_work_while_other_threads_run():
    script = """
import os, signal, threading, streamfuse as sf
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    sf.iota(2**50).on("cpu").map(lambda i: i * i % 7).sum()
except KeyboardInterrupt:
    print(int(sf.iota(4).on("cpu").sum()))
"""
    assert run(script) == "6"


def test_a_handler_that_does_not_raise_loses_no_work():
    script = """
import os, signal, threading, streamfuse as sf
signal.signal(signal.SIGINT, lambda *_: None)
threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
print(sf.iota(2**31).on("cpu").filter(lambda i: i % 3 == 0).count())
"""
    assert run(script) == str(2**31 // 3 + 1)


def test_threads_each_get_their_own_results_and_scopes():
    def work(number):
        with sf.device("cpu" if number % 2 else "auto"):
            x = sf.full(50000, number)
            x[0] = 0
            return int(total(x)), x.device

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(32))) == [(99998 * n, "cpu" if n % 2 else "auto") for n in range(32)]


@pytest.mark.filterwarnings("ignore:This process")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    x = sf.ones(1 << 20, device="cpu")
    assert float(total(x)) == 1 << 21
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert [float(each) for each in pool.map(total, [x, x[:3]])] == [1 << 21, 6]


def test_single_elements_compile_and_launch_nothing():
    x = sf.asarray([[1.0, 2.0], [3.0, 4.0]])
    sf.reset_counters()
    x[1, 0] = x[0, -1]
    x[0, 0] = 7
    assert (float(x[1, 0]), float(x[0][0])) == (2, 7)
    assert sf.counters()["compiles"] == sf.counters()["launches"] == 0


def test_explain_says_where_a_factorisation_ran():
    assert "LAPACK" in sf.explain(sf.linalg.inv(sf.eye(2)))
