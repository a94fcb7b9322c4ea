"""Trains MODEL on DATA with Hugging Face's Trainer and the settings beside this file.

DATA is a JSON Lines file, a folder or the name of a dataset, with one of the sets of COLUMNS for its task.
Without DATA, it tries the job on random samples of the longest length and saves nothing.
"""

import argparse
import contextlib
import json
import os
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import torch
import transformers

from .checks import OUTPUT_DIR, claim_folder, require
from .torch_checks import check_devices
from .transformers_data import (
    COLUMNS,
    MEDIA_TASKS,
    Row,
    add_job_arguments,
    check_size,
    load_data,
    load_tokenizer,
    text_samples,
)
from .transformers_media import media_collator
from .transformers_models import TOWER, check_shape, configure_for_training, freeze_vision_tower, modules_for

PACKS: list[str] = []
TRAINS_TOWER: bool = False
PROMPTS: int = 1  # of a step of GRPO
MAX_PROMPT_LEN: int = 1
TRIAL_STEPS = 10
HERE = Path(__file__).parent
# All at once, since the next job that starts in this folder writes them again.
SETTINGS = {path.name: json.loads(path.read_text()) for path in HERE.glob("*.json")}


def settings(name: str) -> Row:
    return dict(SETTINGS.get(name, {}))


def parse() -> tuple[Any, argparse.Namespace]:
    own = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    own.add_argument("--task", choices=COLUMNS)
    own.add_argument("--seq_len", type=int)
    own.add_argument("--target_len", type=int)
    own.add_argument("--packing", action="store_true")
    own.add_argument("--language", help="of the speech, for a model that knows several")
    own.add_argument("--reward", help="for GRPO: a Python file with the function `reward`, or a name of trl.rewards")
    add_job_arguments(own)
    kind = transformers.TrainingArguments
    if (task := own.parse_known_args()[0].task) in ("dpo", "grpo"):
        import trl

        kind = trl.DPOConfig if task == "dpo" else trl.GRPOConfig
    # TRL has a `--trust_remote_code` of its own.
    parser = transformers.HfArgumentParser(kind, parents=[own], description=__doc__, conflict_handler="resolve")
    parser.add_argument("model")
    parser.add_argument("data", nargs="?")
    parser.set_defaults(output_dir=OUTPUT_DIR, **settings("training_args.json"))
    given = parser.parse_args()
    if task == "grpo" and not (given.data and given.reward):
        parser.error("GRPO needs DATA and --reward")
    if given.data is None:
        parser.set_defaults(max_steps=TRIAL_STEPS, logging_steps=1, save_strategy="no", output_dir=str(HERE))
    arguments, job = parser.parse_args_into_dataclasses()
    job.trust_remote_code = given.trust_remote_code
    return arguments, job


def check_model(config: Any, job: argparse.Namespace, arguments: Any) -> None:
    check_shape(config, job.model)
    require(
        not job.packing or config.model_type in PACKS,
        "model",
        f"in `{config.model_type}` models, packed samples may see each other. Export again without packing.",
    )
    if arguments.use_liger_kernel:
        from liger_kernel.transformers.monkey_patch import MODEL_TYPE_TO_APPLY_LIGER_FN

        require(
            config.model_type in MODEL_TYPE_TO_APPLY_LIGER_FN,
            "model",
            f"the plan counts on Liger, which has no kernels for `{config.model_type}` models. Export again without.",
        )


def load_model(job: argparse.Namespace, arguments: Any, **head: Any) -> Any:
    options = {**settings("model_args.json"), "trust_remote_code": job.trust_remote_code}
    if "quantization_config" in options:
        options["quantization_config"] = transformers.BitsAndBytesConfig(**options["quantization_config"])
    kind = {
        "seq2seq": transformers.AutoModelForSeq2SeqLM,
        "masked_lm": transformers.AutoModelForMaskedLM,
        "classification": transformers.AutoModelForSequenceClassification,
        "image_text_to_text": transformers.AutoModelForImageTextToText,
        "image_classification": transformers.AutoModelForImageClassification,
        "speech": transformers.AutoModelForSpeechSeq2Seq,
    }.get(job.task, transformers.AutoModelForCausalLM)
    config = transformers.AutoConfig.from_pretrained(job.model, trust_remote_code=job.trust_remote_code, **head)
    check_model(config, job, arguments)
    is_text_alone = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING or not hasattr(config, "vision_config")
    if kind is transformers.AutoModelForCausalLM and not is_text_alone:
        kind = transformers.AutoModelForImageTextToText
    if job.from_scratch:
        model = kind.from_config(config, **options)
    else:
        # A checkpoint may have a head for other classes.
        model = kind.from_pretrained(job.model, ignore_mismatched_sizes=bool(head), **head, **options)
    if adapters := settings("lora_config.json"):
        import peft

        has_tower = hasattr(model.config, "vision_config")
        if isinstance(targets := adapters["target_modules"], list):
            # A tower has names of its own.
            parts = [".*", TOWER] if has_tower and TRAINS_TOWER else [".*"]
            adapters["target_modules"] = sorted({name for it in parts for name in modules_for(targets, model, it)})
        if has_tower and not TRAINS_TOWER:
            adapters["exclude_modules"] = TOWER
        widens = arguments.bf16 or arguments.fp16
        model = peft.get_peft_model(model, peft.LoraConfig(**adapters), autocast_adapter_dtype=widens)
    if not TRAINS_TOWER:
        freeze_vision_tower(model)
    return model


def configured_for_training(trainer: Any, job: argparse.Namespace) -> contextlib.ExitStack:
    # The Trainer adds the load-balancing loss up over all micro-batches, where it averages the other.
    arguments, terms = trainer.args, 1
    if trainer.model_accepts_loss_kwargs:
        processes = arguments.world_size if arguments.average_tokens_across_devices else 1
        terms = arguments.gradient_accumulation_steps * processes
    trains_router = job.task in ("causal_lm", "image_text_to_text") and not settings("lora_config.json")
    return configure_for_training(trainer.model, trains_router, terms)


def packed(batch: Row, length: int) -> Row:
    """Whole samples, the longest first, each in the first sequence that has room for it."""
    rows: list[list[Row]] = []
    room: list[int] = []
    for ids, labels in sorted(zip(batch["input_ids"], batch["labels"], strict=True), key=lambda it: -len(it[0])):
        index = next((index for index, free in enumerate(room) if free >= len(ids)), len(rows))
        if index == len(rows):
            rows.append([])
            room.append(length)
        rows[index].append({"input_ids": ids, "labels": labels})
        room[index] -= len(ids)
    return {"samples": rows}


def collator(tokenizer: Any, job: argparse.Namespace) -> Callable[[list[Row]], Any]:
    if job.packing:
        flatten = transformers.DataCollatorWithFlattening()
        return lambda rows: flatten([sample for row in rows for sample in row["samples"]])
    if job.task == "masked_lm":
        return transformers.DataCollatorForLanguageModeling(tokenizer, pad_to_multiple_of=8)
    if job.task == "classification":
        return transformers.DataCollatorWithPadding(tokenizer, pad_to_multiple_of=8)
    return transformers.DataCollatorForSeq2Seq(tokenizer, pad_to_multiple_of=8)


def dpo_trainer(model: Any, data: Any, job: argparse.Namespace, arguments: Any) -> Any:
    import trl

    # Left to itself, TRL loads the reference in fp32.
    reference = None if settings("lora_config.json") else load_model(job, arguments)
    return trl.DPOTrainer(model, reference, args=arguments, train_dataset=data, processing_class=load_tokenizer(job))


def grpo_trainer(data: Any, job: argparse.Namespace, arguments: Any) -> Any:
    import trl.rewards

    is_file = Path(job.reward).is_file()
    reward = runpy.run_path(job.reward).get("reward") if is_file else getattr(trl.rewards, job.reward, None)
    if not callable(reward):
        sys.exit(f"{job.reward} is neither a file with a function `reward` nor a function of trl.rewards")
    tokenizer = load_tokenizer(job)
    tokenizer.padding_side = "left"

    def length_of(row: Row) -> Row:
        text = row["prompt"]
        if not isinstance(text, str):
            text = tokenizer.apply_chat_template(text, add_generation_prompt=True, tokenize=False)
        return {"length": len(tokenizer(text)["input_ids"])}

    with arguments.main_process_first():
        longest = max(data.map(length_of)["length"])
    message = f"a prompt has {longest} tokens, and the plan at most {MAX_PROMPT_LEN}. Raise `max_prompt_len`."
    require(longest <= MAX_PROMPT_LEN, "data", message)
    require(len(data) >= PROMPTS, "data", f"a step takes {PROMPTS} prompts, and {job.data} has {len(data)}.")
    # TRL loads the reference model with these.
    arguments.model_init_kwargs = {"dtype": settings("model_args.json")["dtype"]}
    return trl.GRPOTrainer(load_model(job, arguments), reward, arguments, data, processing_class=tokenizer)


def trial(job: argparse.Namespace, arguments: Any) -> None:
    model = load_model(job, arguments)
    batch = arguments.per_device_train_batch_size * arguments.gradient_accumulation_steps * arguments.world_size
    ids = torch.randint(1, getattr(model.config.get_text_config(), "vocab_size", 2), (batch, job.seq_len))
    if job.task in MEDIA_TASKS:
        collate = media_collator(job)
        trainer = transformers.Trainer(model, arguments, collate, [collate.random_row()] * batch * TRIAL_STEPS)
    elif job.task == "dpo":
        texts = load_tokenizer(job).batch_decode(ids.repeat(1, 2))
        pairs = [{"prompt": "Go on: ", "chosen": it, "rejected": it} for it in texts]
        trainer = dpo_trainer(model, datasets.Dataset.from_list(pairs), job, arguments)
    else:
        if job.task == "classification":
            model.config.pad_token_id = 0
        rows = [{"input_ids": it, "labels": 0 if job.task == "classification" else it[: job.target_len]} for it in ids]
        trainer = transformers.Trainer(model, arguments, train_dataset=rows)
    with configured_for_training(trainer, job):
        trainer.train()
    if torch.cuda.is_available():
        print(f"Peak memory: {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB")


def last_checkpoint(folder: Path) -> str | None:
    """The Trainer writes its state last, so a checkpoint without it was cut short."""
    whole = [it.parent for it in folder.glob("checkpoint-*/trainer_state.json") if it.stat().st_size]
    return str(max(whole, key=lambda it: int(it.name.rpartition("-")[2]))) if whole else None


def is_finished(folder: Path) -> bool:
    """Resumed at its last step, the Trainer may take one more."""
    last = last_checkpoint(folder)
    state = json.loads(Path(last, "trainer_state.json").read_text()) if last else {"global_step": 0, "max_steps": 1}
    return state["global_step"] >= state["max_steps"] and any(folder.glob("*.safetensors"))


def head_for(data: Any, job: argparse.Namespace) -> Row:
    if not job.task.endswith("classification"):
        return {}
    names = getattr(data.features["label"], "names", None) or [str(it) for it in range(max(data["label"]) + 1)]
    return {"id2label": dict(enumerate(names)), "label2id": {name: index for index, name in enumerate(names)}}


def text_trainer(data: Any, job: argparse.Namespace, arguments: Any) -> Any:
    tokenizer, head = load_tokenizer(job), head_for(data, job)
    with arguments.main_process_first():
        if job.task != "dpo":
            data = text_samples(data, tokenizer, job, arguments.max_steps)
        if job.packing:
            data = data.map(packed, batched=True, fn_kwargs={"length": job.seq_len}, remove_columns=data.column_names)
    model = load_model(job, arguments, **head)
    model.config.pad_token_id = tokenizer.pad_token_id
    if job.task == "dpo":
        return dpo_trainer(model, data, job, arguments)
    return transformers.Trainer(model, arguments, collator(tokenizer, job), data, processing_class=tokenizer)


def media_trainer(data: Any, job: argparse.Namespace, arguments: Any) -> Any:
    """Images and audio are decoded batch by batch, since they would fill the disk."""
    collate = media_collator(job)
    data = collate.checked(data, arguments.max_steps)
    model = load_model(job, arguments, **head_for(data, job))
    return transformers.Trainer(model, arguments, collate, data, processing_class=collate.processor)


def train(job: argparse.Namespace, arguments: Any) -> None:
    folder = Path(arguments.output_dir)
    claim_folder(folder, ["checkpoint-*", "*.safetensors"], arguments.process_index == 0)
    # Under REHEARSE_ALLOW, the arguments may ask for a longer run than the checkpoint's.
    if is_finished(folder) and "output" not in os.environ.get("REHEARSE_ALLOW", ""):
        return print(f"The job has finished, and its model is in {folder}.")
    with arguments.main_process_first():
        data = load_data(job)
    if job.task == "grpo":
        trainer = grpo_trainer(data, job, arguments)
    else:
        check_size(len(data), job)
        trainer = (media_trainer if job.task in MEDIA_TASKS else text_trainer)(data, job, arguments)
    with configured_for_training(trainer, job):
        trainer.train(resume_from_checkpoint=arguments.resume_from_checkpoint or last_checkpoint(folder))
    if trainer.is_fsdp_enabled:
        trainer.accelerator.state.fsdp_plugin.set_state_dict_type("FULL_STATE_DICT")
    trainer.save_model()


if __name__ == "__main__":
    check_devices()
    # Between CPUs, the Trainer asks for the optimizer's state on `cpu:0`, which PyTorch does not know.
    torch.serialization.register_package(5, lambda _: None, lambda it, place: it if place[:4] == "cpu:" else None)
    training_arguments, given_job = parse()
    transformers.set_seed(training_arguments.seed)
    (train if given_job.data else trial)(given_job, training_arguments)
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()
