"""Exports jobs for CPUs, and runs them on loopback, by hand or under an imitation of Slurm."""

import importlib.util
import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

# Nothing may look for a cloud's metadata service, or for the Hub.
os.environ.update(HF_HUB_OFFLINE="1", NO_GCE_CHECK="true", TPU_SKIP_MDS_QUERY="1", JAX_PLATFORMS="cpu")
os.environ.update(OMP_NUM_THREADS="1", GLOO_SOCKET_IFNAME="lo", TF_CPP_MIN_LOG_LEVEL="2")

CPU = {"accelerator": "xeon-icelake-32c", "devices": 1, "host_memory": "64 GiB", "nics": {"bandwidth": "10 Gbit/s"}}
SRUN = """#!/bin/bash
while [[ $1 == --* ]]; do shift; done
for ((node = 0; node < SLURM_NNODES; node++)); do SLURM_NODEID=$node SLURM_PROCID=$node "$@" & tasks+=($!); done
status=0
for task in "${tasks[@]}"; do wait "$task" || status=$?; done
exit $status
"""
SCONTROL = """#!/bin/bash
if [[ $2 == job ]]; then echo "   Command=$SLURM_COMMAND"; else yes 127.0.0.1 | head -n $SLURM_NNODES; fi
"""


class Folder:
    """The folder that a user starts a job in."""

    def __init__(self, path):
        self.path = path
        self.python = Path(sys.executable).parent

    def __truediv__(self, name):
        return self.path / name

    def try_export(self, target, workload, devices=1, nodes=1, machine=None, pools=None, **strategy):
        cluster = {"pools": pools} if pools else {"machine": machine or {**CPU, "devices": devices}, "nodes": nodes}
        scenario = {"workload": workload, "cluster": cluster, "strategy": {"micro_batch": 2, **strategy}}
        (self / "job.json").write_text(json.dumps(scenario, ensure_ascii=False))
        command = [os.environ["REHEARSE_PROGRAM"], "export", "job.json", "--to", target]
        return subprocess.run(command, cwd=self.path, capture_output=True, text=True)

    def export(self, name, *arguments, on_cpus=False, **options):
        """`on_cpus` runs a plan here that its target takes for GPUs only."""
        done = self.try_export(*arguments, **options)
        assert done.returncode == 0, done.stderr
        text = re.sub(r'(?m)^DEVICE = "\w+"', 'DEVICE = "cpu"', done.stdout) if on_cpus else done.stdout
        (self / name).write_text(text)
        return text

    def run(self, command, succeeds=True, **variables):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        path = os.pathsep.join([str(self / "bin"), str(self.python), os.environ["PATH"]])
        own = {"PATH": path, "HF_HOME": str(self / "cache"), "MASTER_PORT": str(port), **variables}
        done = subprocess.run(
            command, shell=True, cwd=self.path, env=os.environ | own, capture_output=True, text=True, timeout=400
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    def submit(self, arguments, nodes, **options):
        (self / "bin").mkdir(exist_ok=True)
        for name, text in {"srun": SRUN, "scontrol": SCONTROL}.items():
            (self / "bin" / name).write_text(text)
            (self / "bin" / name).chmod(0o755)
        slurm = {"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": "nodes", "SLURM_NNODES": str(nodes)}
        return self.run(f"bash job.sbatch {arguments}", **slurm, **options)

    def load(self, name):
        spec = importlib.util.spec_from_file_location("exported", self / name)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def load_program(self, script):
        """The train.py that a script holds, beside its settings."""
        self.run(f"sed '/^accelerate \\|^torchrun /,$d' {script} | bash")
        return self.load("rehearse-job/train.py")

    def results(self):
        """What each process of a user's program wrote at its end."""
        files = sorted(self.path.glob("result-*.json"))
        found = [json.loads(it.read_text()) for it in files]
        for it in files:
            it.unlink()
        return found


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path)


@pytest.fixture
def keras_folder(folder):
    if "REHEARSE_KERAS" not in os.environ:
        pytest.skip("REHEARSE_KERAS names no environment with TensorFlow and JAX")
    folder.python = Path(os.environ["REHEARSE_KERAS"]) / "bin"
    return folder
