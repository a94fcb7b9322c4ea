"""Fine-tunes MODEL on DATA with Hugging Face's Trainer and the settings beside this file.

DATA is a JSON Lines file or the name of a dataset, with one of the sets of COLUMNS for its task.
Without DATA, it tries the job on random tokens of the longest length and saves nothing.
"""

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import torch
import transformers

from .checks import GLOBAL_BATCH, MOST_PASSES, OUTPUT_DIR, STEPS, check_passes, claim_folder, require
from .torch_checks import check_devices
from .transformers_models import configure_for_training, freeze_vision_tower, modules_for

LAYERS: int | None = None
HIDDEN: int = 1
MEAN_SEQ_LEN: int | None = None
TOKENS: float | None = None
SAMPLES: float | None = None
EPOCH_SAMPLES: int | None = None
PACKS: list[str] = []
TRIAL_STEPS = 10
MEDIA = ("image", "img", "pixel_values", "video", "audio")
COLUMNS = {
    "causal_lm": [{"messages"}, {"prompt", "completion"}, {"instruction", "output"}, {"text"}],
    "seq2seq": [{"prompt", "completion"}],
    "masked_lm": [{"text"}],
    "classification": [{"text", "label"}],
    "dpo": [{"chosen", "rejected"}],
}
HERE = Path(__file__).parent
# All at once, since the next job that starts in this folder writes them again.
SETTINGS = {path.name: json.loads(path.read_text()) for path in HERE.glob("*.json")}
Row = dict[str, Any]


def settings(name: str) -> Row:
    return dict(SETTINGS.get(name, {}))


def parse() -> tuple[Any, argparse.Namespace]:
    own = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    own.add_argument("--task", choices=COLUMNS)
    own.add_argument("--seq_len", type=int)
    own.add_argument("--target_len", type=int)
    own.add_argument("--packing", action="store_true")
    kind = transformers.TrainingArguments
    if own.parse_known_args()[0].task == "dpo":
        import trl

        kind = trl.DPOConfig
    parser = transformers.HfArgumentParser(kind, parents=[own], description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", nargs="?")
    parser.set_defaults(output_dir=OUTPUT_DIR, **settings("training_args.json"))
    given = parser.parse_args()
    if given.data is None:
        parser.set_defaults(max_steps=TRIAL_STEPS, logging_steps=1, save_strategy="no", output_dir=str(HERE))
    arguments, job = parser.parse_args_into_dataclasses()
    return arguments, job


def check_model(config: Any, job: argparse.Namespace, arguments: Any) -> None:
    text = config.get_text_config()
    layers, hidden = getattr(text, "num_hidden_layers", LAYERS), getattr(text, "hidden_size", HIDDEN)
    size = (layers / LAYERS if layers and LAYERS else 1) * (hidden / HIDDEN) ** 2
    require(
        0.8 < size < 1.25,
        "model",
        f"the plan is for {LAYERS or 'its'} layers of width {HIDDEN}, and {job.model} has {layers} of width {hidden}. "
        "Export again with its config.json as the model.",
    )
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


def load_model(job: argparse.Namespace, arguments: Any, **options: Any) -> Any:
    options.update(settings("model_args.json"))
    if "quantization_config" in options:
        options["quantization_config"] = transformers.BitsAndBytesConfig(**options["quantization_config"])
    kind = {
        "seq2seq": transformers.AutoModelForSeq2SeqLM,
        "masked_lm": transformers.AutoModelForMaskedLM,
        "classification": transformers.AutoModelForSequenceClassification,
    }.get(job.task, transformers.AutoModelForCausalLM)
    config = transformers.AutoConfig.from_pretrained(job.model)
    check_model(config, job, arguments)
    if kind is transformers.AutoModelForCausalLM and type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        kind = transformers.AutoModelForImageTextToText
    model = kind.from_pretrained(job.model, **options)
    if adapters := settings("lora_config.json"):
        import peft

        if isinstance(adapters["target_modules"], list):
            adapters["target_modules"] = modules_for(adapters["target_modules"], model)
        widens = arguments.bf16 or arguments.fp16
        model = peft.get_peft_model(model, peft.LoraConfig(**adapters), autocast_adapter_dtype=widens)
    # No image reaches a vision tower here.
    freeze_vision_tower(model)
    return model


def configured_for_training(trainer: Any, job: argparse.Namespace) -> contextlib.ExitStack:
    # The Trainer adds the load-balancing loss up over all micro-batches, where it averages the other.
    arguments, terms = trainer.args, 1
    if trainer.model_accepts_loss_kwargs:
        processes = arguments.world_size if arguments.average_tokens_across_devices else 1
        terms = arguments.gradient_accumulation_steps * processes
    trains_router = job.task == "causal_lm" and not settings("lora_config.json")
    return configure_for_training(trainer.model, trains_router, terms)


def has_media(row: Row) -> bool:
    turns = [turn for value in row.values() if isinstance(value, list) for turn in value if isinstance(turn, dict)]
    parts = [part for turn in turns if isinstance(turn.get("content"), list) for part in turn["content"]]
    return any(it and key.lower().startswith(MEDIA) for key, it in row.items()) or any(
        it.get("type") != "text" for it in parts if isinstance(it, dict)
    )


def load_data(job: argparse.Namespace) -> Any:
    path = Path(job.data)
    is_file = path.is_file() or path.suffix in {".json", ".jsonl"}
    if is_file and not path.is_file():
        sys.exit(f"There is no file {path}")
    data = datasets.load_dataset(
        "json" if is_file else job.data, data_files=job.data if is_file else None, split="train"
    )
    if not any(columns <= set(data.column_names) for columns in COLUMNS[job.task]):
        wanted = ", or ".join(" and ".join(sorted(columns)) for columns in COLUMNS[job.task])
        sys.exit(f"{job.data} has the columns {', '.join(data.column_names)}, and needs {wanted}")
    require(
        not any(has_media(data[index]) for index in range(0, len(data), len(data) // 1000 + 1)),
        "data",
        f"{job.data} has images, video or audio, and this job would train on its text alone. "
        "Give the scenario `workload.images`, and export it with `--to pytorch`.",
    )
    if job.task == "classification" and isinstance(data[0]["label"], str):
        return data.class_encode_column("label")
    return data


def prompt_and_whole(row: Row, tokenizer: Any) -> tuple[list[int], list[int]]:
    """The tokens that take no part in the loss, and all of them."""

    def chat(messages: list[Row], **options: Any) -> list[int]:
        return tokenizer.apply_chat_template(messages, return_dict=True, **options)["input_ids"]

    if "messages" in row:
        return [], chat(row["messages"])
    if "instruction" in row and "output" in row:
        prompt = "".join(f"{row[key]}\n\n" for key in ("instruction", "input") if row.get(key))
        row = {"prompt": prompt, "completion": row["output"]}
    if "prompt" not in row or "completion" not in row:
        return [], [*tokenizer(row["text"])["input_ids"], tokenizer.eos_token_id]
    if isinstance(row["prompt"], list):
        return chat(row["prompt"], add_generation_prompt=True), chat(row["prompt"] + row["completion"])
    ids = tokenizer(row["prompt"])["input_ids"]
    return ids, [*ids, *tokenizer(row["completion"], add_special_tokens=False)["input_ids"], tokenizer.eos_token_id]


def tokenized(row: Row, tokenizer: Any, job: argparse.Namespace) -> Row:
    """`length` is that of the sample before it is cut."""
    if job.task == "causal_lm":
        prompt, ids = prompt_and_whole(row, tokenizer)
        labels = [-100] * len(prompt) + ids[len(prompt) :]
        return {"input_ids": ids[: job.seq_len], "labels": labels[: job.seq_len], "length": len(ids)}
    text = row["prompt" if job.task == "seq2seq" else "text"]
    sample = {
        "input_ids": tokenizer(text, truncation=True, max_length=job.seq_len)["input_ids"],
        "length": len(tokenizer(text, verbose=False)["input_ids"]),
    }
    if job.task == "seq2seq":
        sample["labels"] = tokenizer(row["completion"], truncation=True, max_length=job.target_len)["input_ids"]
    if job.task == "classification":
        sample["labels"] = row["label"]
    return sample


def check_size(samples: int, job: argparse.Namespace) -> None:
    if EPOCH_SAMPLES:
        require(
            0.5 < samples / EPOCH_SAMPLES < 1.1,
            "data",
            f"the plan is for {EPOCH_SAMPLES} samples, and {job.data} has {samples}. "
            f"Export again with `--set workload.dataset_samples={samples}`.",
        )
    if SAMPLES:
        check_passes(SAMPLES / samples, job.data)
    elif STEPS and STEPS * GLOBAL_BATCH > MOST_PASSES * samples and not (TOKENS or EPOCH_SAMPLES):
        print(f"Warning: the run goes over {job.data} at least {STEPS * GLOBAL_BATCH // samples} times.")


def check_lengths(lengths: list[int], job: argparse.Namespace, arguments: Any) -> None:
    kept = sum(min(it, job.seq_len) for it in lengths)
    require(
        kept > 0.8 * sum(lengths),
        "data",
        f"{1 - kept / sum(lengths):.0%} of the tokens of {job.data} lie beyond the planned {job.seq_len} of a sample, "
        f"and would be lost. Split the samples, or export again with a `workload.seq_len` of up to {max(lengths)}.",
    )
    mean, planned = kept / len(lengths), MEAN_SEQ_LEN or job.seq_len
    # A packed sequence has the same tokens in any case, but an epoch has not.
    is_slower = mean > 1.25 * planned and bool(EPOCH_SAMPLES or not job.packing)
    is_shorter = mean < 0.75 * planned and bool(TOKENS) and not job.packing and arguments.max_steps == STEPS
    require(
        not is_slower and not is_shorter,
        "data",
        f"the plan is for samples of {planned} tokens on average, and those of {job.data} have {mean:.0f}, so that the "
        f"run would {'cost more' if is_slower else 'see fewer tokens'} than planned. "
        f"Export again with `--set workload.mean_seq_len={mean:.0f}`.",
    )
    if TOKENS and arguments.max_steps == STEPS:
        check_passes(TOKENS / kept, job.data)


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


def load_tokenizer(job: argparse.Namespace) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(job.model)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def dpo_trainer(model: Any, data: Any, job: argparse.Namespace, arguments: Any) -> Any:
    import trl

    # Left to itself, TRL loads the reference in fp32.
    reference = None if settings("lora_config.json") else load_model(job, arguments)
    return trl.DPOTrainer(model, reference, args=arguments, train_dataset=data, processing_class=load_tokenizer(job))


def trial(job: argparse.Namespace, arguments: Any) -> None:
    model = load_model(job, arguments)
    batch = arguments.per_device_train_batch_size * arguments.gradient_accumulation_steps * arguments.world_size
    ids = torch.randint(1, model.config.get_text_config().vocab_size, (batch, job.seq_len))
    if job.task == "dpo":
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


def prepared(data: Any, tokenizer: Any, job: argparse.Namespace, arguments: Any) -> Any:
    workers = min(os.cpu_count() or 1, len(data) // 20_000) or None
    options = {"tokenizer": tokenizer, "job": job}
    data = data.map(tokenized, fn_kwargs=options, remove_columns=data.column_names, num_proc=workers)
    check_lengths(list(data["length"]), job, arguments)
    if job.task == "causal_lm":
        labels = [data[index]["labels"] for index in range(0, len(data), len(data) // 1000 + 1)]
        idle = sum(it[-1] == -100 for it in labels) / len(labels)
        message = f"in {idle:.0%} of the samples, the prompt fills all {job.seq_len} tokens and leaves none to learn."
        require(idle < 0.2, "data", f"{message} Export again with a longer `workload.seq_len`.")
    data = data.remove_columns("length")
    if job.packing:
        data = data.map(packed, batched=True, fn_kwargs={"length": job.seq_len}, remove_columns=data.column_names)
    return data


def last_checkpoint(folder: Path) -> str | None:
    """The Trainer writes its state last, so a checkpoint without it was cut short."""
    whole = [it.parent for it in folder.glob("checkpoint-*/trainer_state.json") if it.stat().st_size]
    return str(max(whole, key=lambda it: int(it.name.rpartition("-")[2]))) if whole else None


def is_finished(folder: Path) -> bool:
    """Resumed at its last step, the Trainer may take one more."""
    last = last_checkpoint(folder)
    state = json.loads(Path(last, "trainer_state.json").read_text()) if last else {"global_step": 0, "max_steps": 1}
    return state["global_step"] >= state["max_steps"] and any(folder.glob("*.safetensors"))


def train(job: argparse.Namespace, arguments: Any) -> None:
    folder = Path(arguments.output_dir)
    claim_folder(folder, ["checkpoint-*", "*.safetensors"], arguments.process_index == 0)
    # Under REHEARSE_ALLOW, the arguments may ask for a longer run than the checkpoint's.
    if is_finished(folder) and "output" not in os.environ.get("REHEARSE_ALLOW", ""):
        return print(f"The job has finished, and its model is in {folder}.")
    tokenizer = load_tokenizer(job)
    with arguments.main_process_first():
        data = load_data(job)
        check_size(len(data), job)
        head = {"num_labels": max(data["label"]) + 1} if job.task == "classification" else {}
        if job.task != "dpo":
            data = prepared(data, tokenizer, job, arguments)
    model = load_model(job, arguments, **head)
    model.config.pad_token_id = tokenizer.pad_token_id
    if job.task == "dpo":
        trainer = dpo_trainer(model, data, job, arguments)
    else:
        trainer = transformers.Trainer(model, arguments, collator(tokenizer, job), data, processing_class=tokenizer)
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
