"""The modules around a user's own program: two processes train, are killed, and resume."""

import shutil
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
MODEL = {"kind": "transformer", "layers": 2, "hidden": 64, "heads": 4, "vocab": 64}
JOB = {"model": MODEL, "seq_len": 16, "global_batch": 8, "steps": 7, "precision": "fp32"}
JOB["overheads"] = {"steps_per_checkpoint": 2}
GPU = {"accelerator": "a100-80gb", "devices": 1, "nics": {"bandwidth": "10 Gbit/s"}}


def job_for(framework, **more):
    return {**JOB, "software": {"framework": framework}, **more}


def check_resumes(folder, start):
    """`start(**variables)` runs the job. Each process reports its losses, and the sum of its weights' sizes."""
    start(OUTPUT_DIR="whole")
    first, second = folder.results()
    assert first["weights"] == second["weights"]
    assert list(first["losses"]) == [str(it) for it in range(1, 8)]

    start(DIE_AT="5", succeeds=False)
    assert "Resuming after step 4." in start()
    resumed, _ = folder.results()
    assert resumed["losses"] == pytest.approx({step: first["losses"][step] for step in "567"}, rel=1e-5)
    assert resumed["weights"] == pytest.approx(first["weights"], rel=1e-6)
    saved = {it.name.split(".")[0][-1] for it in (folder / "output").glob("checkpoint[-_]*")}
    assert saved == {"6", "7"}


@pytest.mark.parametrize(
    ("more", "strategy"),
    [
        ({"finetune": "lora"}, {"recompute": "full"}),
        ({}, {"sharding": "full", "recompute": "full"}),
    ],
    ids=["replicated adapters", "sharded"],
)
def test_pytorch(more, strategy, folder):
    shutil.copy(PROGRAMS / "pytorch_train.py", folder / "train.py")
    job = job_for("pytorch", **more)
    folder.export("job.sbatch", "slurm", job, machine={**GPU, "devices": 2}, on_cpus=True, **strategy)
    check_resumes(folder, lambda **options: folder.submit("train.py", nodes=1, **options))


@pytest.mark.parametrize(
    ("processes", "variables", "message"),
    [
        (1, {}, "the plan is for 2 processes on 1 node(s), and this job has 1"),
        (2, {"SAME_DATA": "1"}, "every process has the same batch"),
        (2, {"BATCHES": "6"}, "the data ended after 3 of 7 steps"),
    ],
)
def test_pytorch_stops_unless_the_job_is_as_planned(processes, variables, message, folder):
    shutil.copy(PROGRAMS / "pytorch_train.py", folder / "train.py")
    folder.export("plan.py", "pytorch", job_for("pytorch"), devices=2)
    command = f"torchrun --nproc_per_node {processes} --master_addr 127.0.0.1 --master_port $MASTER_PORT train.py"
    assert message in folder.run(command, succeeds=False, **variables)


def test_unequal_shares_across_partitions_train_as_one_process_does(folder):
    shutil.copy(PROGRAMS / "pytorch_shares.py", folder / "train.py")
    pools = [{"machine": {**GPU, "name": "fast"}}, {"machine": {**GPU, "name": "slow", "accelerator": "l4"}}]
    job = job_for("pytorch", global_batch=12, steps=4)
    script = folder.export("job.sbatch", "slurm", job, pools=pools, on_cpus=True, batch_shares=[10, 2])
    first, second = script.split("#SBATCH hetjob")
    assert "--partition=fast" in first and "--partition=slow" in second
    folder.submit("train.py", nodes=2, SLURM_JOB_NODELIST_HET_GROUP_0="nodes")
    fast, slow = folder.results()
    assert sorted(fast["order"] + slow["order"]) == list(range(48))

    program = folder.load("train.py")
    model, data = program.model_and_data()
    optimizer = program.torch.optim.SGD(model.parameters(), lr=0.1)
    for step in range(4):
        optimizer.zero_grad()
        rows = fast["order"][10 * step :][:10] + slow["order"][2 * step :][:2]
        program.loss_of(model, data[rows]).backward()
        optimizer.step()
    assert fast["weights"] == slow["weights"] == pytest.approx(program.weights_of(model), abs=1e-6)


def test_tensorflow(keras_folder):
    shutil.copy(PROGRAMS / "tensorflow_train.py", keras_folder / "train.py")
    keras_folder.export("job.sbatch", "slurm", job_for("tensorflow"), nodes=2)
    check_resumes(keras_folder, lambda **options: keras_folder.submit("train.py", nodes=2, **options))
    alone = keras_folder.run("PYTHONPATH=rehearse-job/7 python train.py", succeeds=False)
    assert "the plan is for 2 replicas on 2 node(s), and this job has 1" in alone


def test_jax(keras_folder):
    shutil.copy(PROGRAMS / "jax_train.py", keras_folder / "train.py")
    job = job_for("jax", model={**MODEL, "causal": False})
    keras_folder.export("job.sbatch", "slurm", job, machine=GPU, nodes=2, on_cpus=True, sharding="full")
    check_resumes(keras_folder, lambda **options: keras_folder.submit("train.py", nodes=2, **options))
    keras_folder.export("plan.py", "jax", job, machine=GPU)
    assert "the plan is for GPUs, and JAX runs on the CPU" in keras_folder.run("python train.py", succeeds=False)


def test_a_running_job_keeps_its_folder_and_no_secret_is_written(folder, monkeypatch):
    folder.export("plan.py", "pytorch", job_for("pytorch", model={**MODEL, "name": "caf\u00e9 \U0001f600"}))
    monkeypatch.setattr(sys, "argv", ["train.py", "--key", "secret"])
    folder.load("plan.py").claim_folder(folder / "output", ["checkpoint-*"], True)
    second = "python -c \"import plan; plan.claim_folder(plan.Path('output'), ['checkpoint-*'], True)\""
    assert "another job is running in output" in folder.run(second, succeeds=False)
    assert "secret" not in (folder / "output/rehearse-job.txt").read_text()
