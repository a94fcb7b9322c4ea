"""What `--to automodel` adds to NeMo AutoModel, which needs GPUs and is imitated here."""

import math
import sys
import types

import pytest
import torch
from tiny_models import save_model

JOB = {"model": "model", "seq_len": 8, "global_batch": 8, "steps": 4, "finetune": "full"}


@pytest.fixture
def program(folder, monkeypatch):
    stand_in = types.SimpleNamespace(parse_args_and_load_config=None, TrainFinetuneRecipeForNextTokenPrediction=object)
    for name in ("components.config._arg_parser", "recipes.llm.train_ft"):
        monkeypatch.setitem(sys.modules, f"nemo_automodel.{name}", stand_in)
    save_model("qwen3_moe", folder / "model")
    folder.export("train.sh", "automodel", JOB, machine={"base": "dgx-h100", "devices": 2}, expert=2, sharding="full")
    return folder.load_program("train.sh")


def test_each_label_stands_beside_the_token_before_it(program):
    batch = program.collated(
        [{"input_ids": [5, 0, 7], "labels": [-100, 0, 7]}, {"input_ids": [8, 9], "labels": [8, 9]}]
    )
    assert batch["input_ids"][0].tolist() == [5, 0, 7]
    assert batch["labels"].tolist() == [[0, 7, -100], [9, -100, -100]]
    assert batch["padding_mask"].tolist() == [[False, False, False], [False, False, True]]


def test_a_missing_rate_or_a_misplaced_option_stops_it(program, monkeypatch):
    def parsed(words):
        monkeypatch.setattr(sys, "argv", ["train.py", "model", "data.jsonl", *words.split()])
        return program.parse()

    job, keys = parsed("--learning_rate 1e-5 --from_scratch --optimizer.eps 1e-6")
    assert keys == ["--optimizer.eps", "1e-6"]
    assert program.completed(program.RECIPE, job)["model"]["_target_"].endswith("from_config")
    for words in ("", "--learning_rate 1e-5 --optimizer.eps 1e-6 --from_scratch", "--learning_rate 1e-5 --lr 1"):
        with pytest.raises(SystemExit):
            parsed(words)


def test_weights_that_the_model_leaves_out_are_initialized(program):
    model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.Linear(64, 64))
    model.initialize_weights = lambda dtype: model[0].weight.fill_(3)
    program.initialize(model)
    assert model[0].weight.unique().tolist() == [3]
    assert math.isclose(model[1].weight.std().item(), 0.02, rel_tol=0.1) and not model[1].bias.any()


def test_every_router_with_a_bias_has_it_updated(program):
    model, updated = torch.nn.Sequential(torch.nn.Identity(), torch.nn.Identity()), []
    for index, gate in enumerate(model):
        gate.bias_update_factor, gate.update_bias = 0.001 * index, lambda index=index: updated.append(index)
    program.balance_experts(model, None)
    model.update_moe_gate_bias()
    assert updated == [1]
