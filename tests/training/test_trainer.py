"""`--to transformers`."""

import re
import shutil
import sys

import pytest
import safetensors.torch
import torch
from tiny_models import model_of, save_data, save_model

JOB = {
    **{"model": "model", "seq_len": 32, "global_batch": 8, "steps": 12, "precision": "fp32"},
    **{"software": {"library": "transformers"}, "overheads": {"steps_per_checkpoint": 4}},
}
START = "model data.jsonl --learning_rate 1e-2 --logging_steps 4"


def losses_in(printed):
    return [float(it) for it in re.findall(r"'loss': '?([0-9.]+)", printed)]


def weights_in(folder, name="model"):
    return safetensors.torch.load_file(folder / "output" / f"{name}.safetensors")


def prepare(folder, family="llama", **data):
    save_model(family, folder / "model")
    save_data(folder / "data.jsonl", **data)


def train_here(folder, monkeypatch, arguments=START, task="causal_lm"):
    """Without the launcher, which takes most of the time."""
    program = folder.load_program("train.sh")
    monkeypatch.setattr(sys, "argv", ["train.py", "--task", task, "--seq_len", "32", *arguments.split()])
    monkeypatch.setattr(program.datasets.config, "HF_DATASETS_CACHE", folder / "cache")
    training, job = program.parse()
    program.transformers.set_seed(training.seed)
    program.train(job, training)


def test_two_nodes_under_slurm_learn_as_one_process_does_and_resume(folder, monkeypatch, capsys):
    prepare(folder)
    folder.export("train.sh", "transformers", JOB)
    train_here(folder, monkeypatch)
    alone = losses_in(capsys.readouterr().out)
    assert len(alone) == 3 and alone[-1] < 0.9 * alone[0]
    shutil.rmtree(folder / "output")

    (folder / "train.sh").write_text("mine")
    folder.export("job.sbatch", "slurm", JOB, nodes=2)
    assert losses_in(folder.submit(START, nodes=2)) == pytest.approx(alone, rel=0.02)
    assert (folder / "train.sh").read_text() == "mine"
    assert sorted(it.name for it in (folder / "output").glob("checkpoint-*")) == ["checkpoint-12", "checkpoint-8"]
    whole = weights_in(folder)

    # The job dies while it writes its last checkpoint.
    (folder / "output/checkpoint-12/trainer_state.json").unlink()
    (folder / "output/model.safetensors").unlink()
    assert len(losses_in(folder.submit(START, nodes=2))) == 1
    torch.testing.assert_close(weights_in(folder), whole)


def test_packed_adapters_train_in_two_processes(folder):
    prepare(folder)
    job = {**JOB, "finetune": "lora", "packing": True, "mean_seq_len": 16}
    folder.export("train.sh", "transformers", job, devices=2, recompute="full")
    losses = losses_in(folder.run(f"bash train.sh {START}"))
    assert losses[-1] < 0.9 * losses[0]
    assert weights_in(folder, "adapter_model")


def test_a_finished_job_is_not_trained_further(folder, monkeypatch):
    prepare(folder)
    job = {key: it for key, it in JOB.items() if key != "steps"}
    folder.export("train.sh", "transformers", {**job, "epochs": 0.5, "dataset_samples": 128})
    train_here(folder, monkeypatch)
    finished = weights_in(folder)
    train_here(folder, monkeypatch)
    torch.testing.assert_close(weights_in(folder), finished, rtol=0, atol=0)


def test_t5_gets_adapters_on_its_own_modules(folder, monkeypatch):
    prepare(folder, "t5", row=lambda text: {"prompt": text, "completion": "w1 w2"})
    job = {**JOB, "target_len": 8, "finetune": {"method": "lora", "targets": ["q_proj", "v_proj"]}}
    folder.export("train.sh", "transformers", job)
    train_here(folder, monkeypatch, START + " --target_len 8", "seq2seq")
    assert {name.split(".")[-3] for name in weights_in(folder, "adapter_model")} == {"q", "v"}


def test_a_classifier_trains(folder, monkeypatch, capsys):
    prepare(folder, row=lambda text: {"text": text, "label": int(len(text) > 60)})
    folder.export("train.sh", "transformers", {**JOB, "model": {"base": "model", "head": "classification"}})
    train_here(folder, monkeypatch, task="classification")
    assert "score.weight" in weights_in(folder)


def test_experts_get_their_balancing_loss_once_however_many_micro_batches(folder, monkeypatch, capsys):
    prepare(folder, "mixtral", lengths=[20])
    model = model_of("mixtral")
    model.config.router_aux_loss_coef = 0.02
    model.save_pretrained(folder / "model")
    folder.export("train.sh", "transformers", {**JOB, "steps": 1})
    train_here(folder, monkeypatch, "model data.jsonl --logging_steps 1")
    ids = torch.tensor([[*range(1, 20), 0]])
    outputs = model(input_ids=ids, output_router_logits=True)
    plain = model(input_ids=ids, labels=ids).loss
    assert losses_in(capsys.readouterr().out) == pytest.approx([(plain + 0.02 * outputs.aux_loss).item()], abs=2e-3)
    assert '"output_router_logits": false' in (folder / "output/config.json").read_text()


@pytest.mark.parametrize(
    ("job", "data", "message"),
    [
        ({}, {"row": lambda text: {"text": text, "images": ["a.png"]}}, "has images"),
        ({}, {"row": lambda text: {"messages": [{"role": "user", "content": [{"type": "image"}]}]}}, "has images"),
        ({}, {"row": lambda text: {"question": text}}, "has the columns question, and needs"),
        ({}, {"row": lambda text: {"text": text, "image_path": "a.png"}}, "has images"),
        ({}, {"row": lambda text: {"prompt": text, "completion": "w1"}, "lengths": [34]}, "leaves none to learn"),
        ({}, {"lengths": [64]}, "50% of the tokens"),
        ({"mean_seq_len": 8}, {"lengths": [20]}, "--set workload.mean_seq_len=20"),
        ({"steps": None, "tokens": 2560}, {"lengths": [8]}, "see fewer tokens"),
        ({"steps": None, "tokens": 40960}, {"lengths": [32]}, "data.jsonl 10 times"),
        ({"steps": None, "epochs": 1, "dataset_samples": 64}, {}, "--set workload.dataset_samples=128"),
        ({"model": {"base": "model", "layers": 4}}, {}, "the plan is for 4 layers"),
    ],
)
def test_other_data_or_another_model_than_planned_stops_it(job, data, message, folder, monkeypatch):
    prepare(folder, **data)
    folder.export("train.sh", "transformers", {key: it for key, it in {**JOB, **job}.items() if it is not None})
    with pytest.raises(SystemExit, match=message):
        train_here(folder, monkeypatch)
    assert not any((folder / "output").glob("checkpoint-*"))


def test_it_neither_writes_into_nor_resumes_the_work_of_another(folder, monkeypatch):
    prepare(folder)
    folder.export("train.sh", "transformers", {**JOB, "steps": 1})
    (folder / "output").mkdir()
    (folder / "output/model.safetensors").write_text("mine")
    with pytest.raises(SystemExit, match="holds files of something else"):
        train_here(folder, monkeypatch)
    assert (folder / "output/model.safetensors").read_text() == "mine"

    monkeypatch.setenv("OUTPUT_DIR", "second")
    with pytest.raises(SystemExit, match="There is no file"):
        train_here(folder, monkeypatch, "model misspelt.jsonl")
    train_here(folder, monkeypatch)
    with pytest.raises(SystemExit, match="holds the checkpoints of another job"):
        train_here(folder, monkeypatch, "model data.jsonl --learning_rate 1e-3")
    monkeypatch.setenv("REHEARSE_ALLOW", "output")
    train_here(folder, monkeypatch, "model data.jsonl --learning_rate 1e-3")


def test_a_plan_for_a_gpu_does_not_fall_back_on_the_cpu(folder):
    prepare(folder)
    folder.export("train.sh", "transformers", JOB, machine="p3.2xlarge")
    assert "the plan is for GPUs" in folder.run(f"bash train.sh {START}", succeeds=False, CUDA_VISIBLE_DEVICES="")


def test_grpo_raises_the_reward_and_stops_at_a_prompt_that_is_too_long(folder):
    pytest.importorskip("trl", minversion="1.0")
    prepare(folder, row=lambda text: {"prompt": text}, lengths=range(3, 8))
    (folder / "reward.py").write_text(
        "def reward(completions, **_):\n    return [it.count('w1') for it in completions]\n"
    )
    job = {key: it for key, it in JOB.items() if key != "seq_len"}
    lengths = {
        "prompt_len": 4,
        "max_prompt_len": 8,
        "response_len": 8,
        "samples_per_prompt": 4,
        "engine": "transformers",
    }
    job.update(task="grpo", global_batch=32, generation=lengths, rl={"updates": 2})
    folder.export("train.sh", "transformers", job, machine={"accelerator": "l4", "devices": 1}, on_cpus=True)
    printed = folder.run(f"bash train.sh {START} --reward reward.py")
    rewards = [float(it) for it in re.findall(r"'reward': '?([0-9.]+)", printed)]
    assert len(rewards) == 6 and rewards[-1] > 2 * rewards[0]

    save_data(folder / "data.jsonl", row=lambda text: {"prompt": text}, lengths=[20])
    assert "max_prompt_len" in folder.run(f"OUTPUT_DIR=other bash train.sh {START} --reward reward.py", succeeds=False)
