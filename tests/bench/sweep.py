"""`rehearse.sweep` against `simulate --batch`, on the same jobs. PYTHONPATH names build/python."""

import itertools
import json
import statistics
import subprocess
import tempfile
import time

import rehearse
from rehearse._program import PROGRAM

SWEEPS = {
    "light": ({"model": "gpt-2"}, {"micro_batch": 1}, [256 * step for step in range(1, 251)]),
    "pipelined": (
        {"model": "llama-3-8b", "seq_len": 4096},
        {"micro_batch": 1, "tensor": 2, "pipeline": 4},
        [256 * step for step in range(1, 101)],
    ),
}
NODES = [1, 2, 4, 8, 16, 32]


def seconds_of(call, *arguments, **keywords):
    start = time.perf_counter()
    call(*arguments, **keywords)
    return time.perf_counter() - start


def read_sweep(scenario, values):
    """With one figure read from each result, which parses its JSON."""
    return [result.step_time for result in rehearse.sweep(scenario, values)]


for name, (workload, strategy, batches) in SWEEPS.items():
    scenario = {"workload": workload, "cluster": {"machine": "dgx-h100"}, "strategy": strategy}
    values = {"cluster.nodes": NODES, "workload.global_batch": batches}
    with tempfile.NamedTemporaryFile("w") as file:
        for nodes, batch in itertools.product(NODES, batches):
            print(
                json.dumps(
                    scenario
                    | {
                        "workload": workload | {"global_batch": batch},
                        "cluster": {"machine": "dgx-h100", "nodes": nodes},
                    }
                ),
                file=file,
                flush=True,
            )
        command = [PROGRAM, "simulate", "--batch", file.name]
        rounds = [
            (
                seconds_of(subprocess.run, command, stdout=subprocess.DEVNULL, check=True),
                seconds_of(rehearse.sweep, scenario, values),
                seconds_of(read_sweep, scenario, values),
            )
            for _ in range(5)
        ]
    batch, sweep, read = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"{len(NODES) * len(batches)} {name} jobs: --batch {batch:.2f} s; "
        f"sweep {sweep / batch:.2f} times that, and {read / batch:.2f} with each result read"
    )
