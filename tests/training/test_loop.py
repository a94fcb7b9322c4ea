"""From advice to a trial and back, and from a profiler's traces to the cause, with real jobs on the CPU."""

import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import CPU
from tiny_models import save_model

PROGRAMS = Path(__file__).parent / "programs"
MODEL = {"kind": "transformer", "layers": 2, "hidden": 64, "heads": 4, "vocab": 64, "gated_ffn": True}
JOB = {"model": MODEL, "seq_len": 16, "global_batch": 8, "steps": 1000, "precision": "fp32"}
OWN_CODE = {**JOB, "software": {"framework": "pytorch"}}
FAULTY = """
import os, time, torch, plan
plan.start()
model = plan.wrap(layer := torch.nn.Linear(4, 4), [layer])
def loss_of(batch):
    if torch.distributed.get_rank() == 1 and os.environ["JOB_FOLDER"].endswith("plan-1"):
        torch.empty(2**50)
    if torch.distributed.get_rank() == 1 and os.environ["JOB_FOLDER"].endswith("plan-2"):
        open("hung.pid", "w").write(str(os.getpid()))
        time.sleep(600)
    return model(batch).sum()
batches = (torch.randn(plan.MICRO_BATCH, 4) + torch.distributed.get_rank() for _ in range(1000))
for _ in plan.train(model, plan.optimizer(model), batches, loss_of):
    pass
"""


def rehearse(folder, arguments):
    return json.loads(folder.run(f"{os.environ['REHEARSE_PROGRAM']} {arguments} --json 2>warnings"))


def write_trial(folder, workload, devices=1, nodes=1, plans=2):
    scenario = {"workload": workload, "cluster": {"machine": {**CPU, "devices": devices}, "nodes": nodes}}
    (folder / "job.json").write_text(json.dumps(scenario))
    return rehearse(folder, f"trial job.json -o 'a trial' --plans {plans}")


def results_of(folder):
    return [json.loads(it) for it in (folder / "a trial/results.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("kind", ["own code", "adapters"])
def test_advice_after_a_trial_has_the_measured_times(kind, folder):
    save_model("llama", folder / "model")
    (folder / "model/model.safetensors").unlink()
    workload = OWN_CODE if kind == "own code" else {**JOB, "model": "model", "finetune": "lora"}
    tried = write_trial(folder, workload, devices=2)["plans"]
    before = rehearse(folder, "advise job.json")["recommended"]
    assert before["scenario"] == tried[0]["scenario"] and not before["measured"]

    folder.run("'a trial/run.sh'")
    results = results_of(folder)
    assert sorted(os.listdir(folder / "a trial")) == ["logs", "plans.jsonl", "results.jsonl", "run.sh", "task.yaml"]
    again = folder.run(f"{os.environ['REHEARSE_PROGRAM']} simulate --batch 'a trial/plans.jsonl' --measured 'a trial'")
    for line, result in zip(map(json.loads, again.splitlines()), results, strict=True):
        assert line["measured"] and line["step_time"] == pytest.approx(result["measured"]["step_time"])
        assert 0.1 < result["measured"]["peak_memory"] < 4
    after = rehearse(folder, "advise job.json --measured 'a trial/results.jsonl'")["recommended"]
    assert after["step_time"] <= 1.2 * min(it["measured"]["step_time"] for it in results)
    assert after["step_time"] > before["step_time"], "Python takes far longer than so small a model's arithmetic"


def test_two_nodes_go_on_after_a_plan_runs_out_of_memory_or_hangs(folder):
    (folder / "train.py").write_text(FAULTY)
    tried = write_trial(folder, OWN_CODE, nodes=2, plans=3)["plans"]
    # Slurm runs a copy of the script.
    shutil.copy(folder / "a trial/run.sh", folder / "job.sbatch")
    folder.submit("train.py", nodes=2, SLURM_COMMAND=str(folder / "a trial/run.sh"), REHEARSE_TIMEOUT="30")
    failed, hung, finished = (it["measured"] for it in results_of(folder))
    assert failed == {"fits": False} and "hung" in hung["failure"] and finished["step_time"] > 0
    process = Path("/proc", (folder / "hung.pid").read_text(), "cmdline")
    assert not process.exists() or not process.read_text()

    plans = rehearse(folder, "advise job.json --measured 'a trial' --top 100")["plans"]
    assert tried[0]["scenario"] not in [it["scenario"] for it in plans]
    assert "plan 2 is skipped: it hung" in (folder / "warnings").read_text()


def test_the_task_for_skypilot_runs_the_trial(folder):
    import yaml

    write_trial(folder, OWN_CODE, plans=1)
    task = yaml.safe_load((folder / "a trial/task.yaml").read_text())
    (folder / "task.sh").write_text(task["run"])
    folder.run("bash task.sh", HOME=str(folder.path), SKYPILOT_NODE_IPS="127.0.0.1", SKYPILOT_NODE_RANK="0", ARGS="")
    assert json.loads((folder / "trial/results.jsonl").read_text())["measured"]["step_time"] > 0


@pytest.mark.parametrize(("fault", "cause", "rank"), [("loader", "input", None), ("late", "straggler", 1)])
def test_a_planted_delay_is_found_in_the_traces(fault, cause, rank, folder):
    program = PROGRAMS / "profiled_train.py"
    folder.run(f"torchrun --nproc_per_node 2 --master_port $MASTER_PORT {program}", FAULT=fault)
    found = rehearse(folder, "diagnose traces")
    first = found["suspects"][0]
    assert (found["steps"], first["cause"], first["rank"]) == (4, cause, rank)
    assert first["time"] == pytest.approx(0.3, abs=0.08)
