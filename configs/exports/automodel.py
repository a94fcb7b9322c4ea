"""Trains MODEL on DATA with NeMo AutoModel and the recipe beside this file.

DATA is a JSON Lines file, a folder or the name of a dataset, with one of the sets of COLUMNS for `causal_lm`, or the
prefix of Megatron's .bin and .idx files. Without DATA, it tries the job on random tokens and saves nothing.
Any key of the recipe may follow, as in `--optimizer.weight_decay 0.1`.
"""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
import yaml
from nemo_automodel.components.config._arg_parser import parse_args_and_load_config
from nemo_automodel.recipes.llm.train_ft import TrainFinetuneRecipeForNextTokenPrediction

from .checks import GLOBAL_BATCH, OUTPUT_DIR, SEQ_LEN, STEPS, check_passes, claim_folder, require
from .torch_checks import check_devices
from .transformers_data import Row, add_job_arguments, check_size, load_data, load_tokenizer, text_samples
from .transformers_models import check_shape

FAMILY: str = ""
PADS_FULLY: bool = False
TRIAL_STEPS = 10
HERE = Path(__file__).parent
# At once, since the next job that starts in this folder writes it again.
RECIPE = yaml.safe_load((HERE / "recipe.yaml").read_text())


class Recipe(TrainFinetuneRecipeForNextTokenPrediction):
    def log_train_metrics(self, log_data: Any) -> None:
        """AutoModel itself would go on to the last step, and save over its good checkpoints."""
        super().log_train_metrics(log_data)
        if not math.isfinite(log_data.metrics["grad_norm"]):
            sys.exit(f"Stopped: the gradient of step {log_data.step} is not finite.")


def parse() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model")
    parser.add_argument("data", nargs="?")
    parser.add_argument("--learning_rate", type=float)
    add_job_arguments(parser)
    parser.set_defaults(task="causal_lm", seq_len=SEQ_LEN, packing=False)
    words = sys.argv[1:]
    first = next((at for at, it in enumerate(words) if it[:2] == "--" and "." in it.split("=")[0]), len(words))
    job = parser.parse_args(words[:first])
    # AutoModel would take a misplaced or misspelt option for a key of its own, and never read it.
    if others := [it for it in words[first:] if it[:2] == "--" and "." not in it.split("=")[0]]:
        parser.error(f"{others[0]} has to come before the keys of the recipe")
    if job.from_scratch and "peft" in RECIPE:
        parser.error("adapters need trained weights, so remove --from_scratch")
    if job.data and not job.learning_rate:
        parser.error("give --learning_rate")
    return job, words[first:]


def check_model(job: argparse.Namespace) -> Any:
    config = transformers.AutoConfig.from_pretrained(job.model, trust_remote_code=job.trust_remote_code)
    check_shape(config, job.model)
    message = f"the plan is for a `{FAMILY}` model, and {job.model} is a `{config.model_type}`."
    is_planned = FAMILY.removesuffix("_text") == config.model_type.removesuffix("_text")
    require(is_planned, "model", f"{message} Export again with its config.json as the model.")
    return config


def collated(rows: list[Row]) -> Row:
    """AutoModel takes each label beside the token before it. Its own collator would take every token 0 for padding."""
    length = (SEQ_LEN or 1) if PADS_FULLY else max(len(it["input_ids"]) for it in rows)

    def padded(lists: list[list[int]], value: int) -> torch.Tensor:
        return torch.tensor([it + [value] * (length - len(it)) for it in lists])

    return {
        # Nemotron routes padding too, and one token over and over would all go to the same experts.
        "input_ids": torch.tensor(
            [(it["input_ids"] * math.ceil(length / len(it["input_ids"])))[:length] for it in rows]
        ),
        "labels": padded([it["labels"][1:] for it in rows], -100),
        "padding_mask": padded([[0] * len(it["input_ids"]) for it in rows], 1).bool(),
    }


def samples() -> Any:
    job = parse()[0]
    if not job.data:
        ids = torch.randint(1, check_model(job).get_text_config().vocab_size, (GLOBAL_BATCH, job.seq_len))
        return [{"input_ids": it, "labels": it} for it in ids.tolist()]
    data = load_data(job)
    check_size(len(data), job)
    data = text_samples(data, load_tokenizer(job), job, STEPS)
    if len(data) < GLOBAL_BATCH:
        sys.exit(f"{job.data} gives {len(data)} samples, and one step takes {GLOBAL_BATCH}")
    return data


def use_token_files(recipe: Row, job: argparse.Namespace) -> None:
    from nemo_automodel.components.datasets.llm.megatron.indexed_dataset import IndexedDataset

    if not STEPS:
        sys.exit("Token files need the length of the run. Export again with `--tokens`.")
    tokens = int(IndexedDataset(job.data).sequence_lengths.sum(dtype="int64"))
    check_passes(STEPS * GLOBAL_BATCH * job.seq_len / tokens, job.data)
    recipe["dataset"] = {
        "_target_": "nemo_automodel.components.datasets.llm.megatron_dataset.MegatronPretraining",
        "paths": [job.data],
        "index_mapping_dir": str(Path(OUTPUT_DIR, "index")),
        "seq_length": job.seq_len,
        "split": "1, 0, 0",
        "splits_to_build": "train",
    }
    recipe["dataloader"] = {"collate_fn": "torch.utils.data.default_collate", "dataloader_type": "single"}


def completed(recipe: Row, job: argparse.Namespace) -> Row:
    config, model = check_model(job), recipe["model"]
    source = {"pretrained_model_name_or_path": job.model, "trust_remote_code": job.trust_remote_code}
    if job.from_scratch:
        model["_target_"] = "nemo_automodel.NeMoAutoModelForCausalLM.from_config"
        source["config"] = {"_target_": "transformers.AutoConfig.from_pretrained", **source}
        del source["pretrained_model_name_or_path"]
    model.update(source)
    if hasattr(config, "vision_config"):
        model["freeze_config"] = {"freeze_vision_tower": True}
    recipe["optimizer"]["lr"] = job.learning_rate or 1e-5
    recipe["checkpoint"]["checkpoint_dir"] = OUTPUT_DIR
    if not job.data:
        recipe["checkpoint"] = {"enabled": False, "checkpoint_dir": str(HERE)}
        recipe["step_scheduler"].update(max_steps=TRIAL_STEPS, num_epochs=TRIAL_STEPS)
    elif Path(f"{job.data}.idx").is_file():
        use_token_files(recipe, job)
    return recipe


@torch.no_grad()
def initialize(model: Any) -> None:
    """AutoModel leaves some weights as it finds their memory, and all of them if there is a padding token."""
    for module in model.modules():
        if getattr(module, "padding_idx", None) is not None:
            module.padding_idx = None
    for weights in model.parameters():
        weights.fill_(math.nan)
    model.initialize_weights(dtype=torch.float32)
    for name, weights in model.named_parameters():
        shard = weights.to_local() if hasattr(weights, "to_local") else weights
        if shard.isnan().any():
            shard.normal_(std=0.02) if weights.ndim > 1 else shard.fill_(0 if name.endswith("bias") else 1)


def balance_experts(model: Any, replicas: Any) -> None:
    """AutoModel moves a router's bias only for models that have this method, which Nemotron, GLM and MiniMax lack."""
    gates = [it for it in model.modules() if getattr(it, "bias_update_factor", 0) > 0]

    @torch.no_grad()
    def update() -> None:
        for gate in gates:
            # A bias that was loaded from a checkpoint is no DTensor, and would follow this process's tokens alone.
            if replicas is not None and not hasattr(gate.e_score_correction_bias, "to_local"):
                torch.distributed.all_reduce(gate._cumulative_expert_load, group=replicas)
            gate.update_bias()

    model.update_moe_gate_bias = update


def mend_final_norm(model: Any) -> None:
    """Qwen3-Next's norms multiply by one plus their weight, and AutoModel's last one by the weight alone."""
    if FAMILY == "qwen3_next":
        other = next(it for name, it in model.named_modules() if name.endswith("input_layernorm"))
        model.model.norm.__class__, model.model.norm.eps = type(other), other.eps


def configuration(job: argparse.Namespace, overrides: list[str]) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump(completed(RECIPE, job), file)
        file.flush()
        return parse_args_and_load_config(file.name, overrides)


if __name__ == "__main__":
    check_devices()
    given_job, given_keys = parse()
    trainer = Recipe(configuration(given_job, given_keys))
    if given_job.data:
        claim_folder(Path(OUTPUT_DIR), ["epoch_*_step_*"], os.environ.get("RANK", "0") == "0")
    trainer.setup()
    for part in trainer.model_parts:
        mend_final_norm(part)
        if given_job.from_scratch and trainer.step_scheduler.step == 0:
            initialize(part)
        balance_experts(part, trainer._get_dp_group())
    trainer.run_train_validation_loop()
