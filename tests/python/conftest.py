import json
import os
import subprocess
import sys

import pytest

# Prices are flagged as old by the date.
os.environ["SOURCE_DATE_EPOCH"] = "1796083200"


@pytest.fixture
def job():
    return {
        "workload": {"model": "gpt-2", "global_batch": 64, "tokens": "1B"},
        "cluster": {"machine": "a2-highgpu-8g", "nodes": 2},
        "strategy": {"micro_batch": 1},
    }


@pytest.fixture
def job_file(job, tmp_path):
    path = tmp_path / "job.yaml"
    path.write_text(json.dumps(job))
    return path


@pytest.fixture
def program():
    """Runs the command, which is the oracle for the functions."""
    return lambda *words: subprocess.run(
        [sys.executable, "-m", "rehearse", *map(str, words)], capture_output=True, text=True
    )
