import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import rehearse

# Each takes minutes.
LONG_CALLS = [
    "rehearse.advise(model='deepseek-v3', max_devices=65536, threads=1)",
    "rehearse.sweep('{workload: {model: llama-3-70b}, cluster: {machine: dgx-h100, nodes: 64}}',"
    " {'workload.steps': range(1, 10000)})",
]


def test_threads_get_the_same_answers(job):
    calls = [lambda: rehearse.advise(job), lambda: rehearse.simulate(job), lambda: rehearse.explain(job)] * 4
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda call: call(), calls)) == [call() for call in calls]


def test_threads_may_write_the_same_file(job, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: rehearse.simulate(job, html=tmp_path / "a.html"), range(24)))
    assert [path.name for path in tmp_path.iterdir()] == ["a.html"]


def test_a_call_lets_other_threads_run(tmp_path):
    # The call cannot end before this thread has written its scenario.
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with ThreadPoolExecutor(1) as pool:
        summary = pool.submit(rehearse.model, path)
        path.write_text("workload: {model: gpt-2}")
        assert summary.result().name == "gpt-2"


@pytest.mark.parametrize("call", LONG_CALLS, ids=["advise", "sweep"])
def test_ctrl_c_stops_a_call(call):
    code = f"""
import signal, threading, rehearse
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print(rehearse.model("gpt-2").name)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=30).stdout == "gpt-2\n"


def test_python_may_exit_during_a_call():
    code = f"""
import threading, time, rehearse
threading.Thread(target=lambda: {LONG_CALLS[1]}, daemon=True).start()
time.sleep(0.5)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=30)
    assert (done.returncode, done.stderr) == (0, "")
