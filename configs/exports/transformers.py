"""Fine-tunes MODEL on DATA with Hugging Face's Trainer and the settings beside this file.

DATA is a JSON Lines file or the name of a dataset, with one of the sets of COLUMNS for its task.
Without DATA, it tries the job on random tokens of the longest length and saves nothing.
"""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import torch
import transformers

TRIAL_STEPS = 10
COLUMNS = {
    "causal_lm": [{"messages"}, {"prompt", "completion"}, {"instruction", "output"}, {"text"}],
    "seq2seq": [{"prompt", "completion"}],
    "masked_lm": [{"text"}],
    "classification": [{"text", "label"}],
    "dpo": [{"chosen", "rejected"}],
}
# What other families call Llama's projections.
FUSED_QKV = ["qkv_proj", "c_attn", "query_key_value", "Wqkv"]
MODULES = {
    "q_proj": [*FUSED_QKV, "query", "q_a_proj", "q_b_proj"],
    "k_proj": [*FUSED_QKV, "key"],
    "v_proj": [*FUSED_QKV, "value", "kv_a_proj_with_mqa", "kv_b_proj"],
    "o_proj": [
        "out_proj",
        "attn.c_proj",
        "attention.dense",
        "self_attention.dense",
        "self_attn.dense",
        "attention.output.dense",
    ],
    "gate_proj": ["gate_up_proj"],
    "up_proj": ["gate_up_proj", "c_fc", "dense_h_to_4h", "fc1", "fc_in", "intermediate.dense"],
    "down_proj": ["mlp.c_proj", "dense_4h_to_h", "fc2", "fc_out", "output.dense"],
}
Row = dict[str, Any]


def settings(name: str) -> Row:
    path = Path(__file__).with_name(name)
    return json.loads(path.read_text()) if path.exists() else {}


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
    parser.set_defaults(**settings("training_args.json"))
    given = parser.parse_args()
    if given.data is None:
        parser.set_defaults(max_steps=TRIAL_STEPS, logging_steps=1, save_strategy="no")
    arguments, job = parser.parse_args_into_dataclasses()
    return arguments, job


def modules_for(targets: list[str], model: Any) -> list[str]:
    def has(name: str) -> bool:
        return any(path.endswith("." + name) for path, _ in model.named_modules())

    return sorted({name for target in targets for name in ([target] if has(target) else MODULES.get(target, [target]))})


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
    if kind is transformers.AutoModelForCausalLM and type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        kind = transformers.AutoModelForImageTextToText
    model = kind.from_pretrained(job.model, **options)
    model.config.use_cache = False
    if adapters := settings("lora_config.json"):
        import peft

        if isinstance(adapters["target_modules"], list):
            adapters["target_modules"] = modules_for(adapters["target_modules"], model)
        widens = arguments.bf16 or arguments.fp16
        model = peft.get_peft_model(model, peft.LoraConfig(**adapters), autocast_adapter_dtype=widens)
    # No image reaches a vision tower here.
    for name, parameter in model.named_parameters():
        if any(part in name for part in ("visual.", "vision", "multi_modal_projector")):
            parameter.requires_grad = False
    return model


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
    if job.task == "causal_lm":
        prompt, ids = (it[: job.seq_len] for it in prompt_and_whole(row, tokenizer))
        return {"input_ids": ids, "labels": [-100] * len(prompt) + ids[len(prompt) :]}
    if job.task == "seq2seq":
        return {
            "input_ids": tokenizer(row["prompt"], truncation=True, max_length=job.seq_len)["input_ids"],
            "labels": tokenizer(row["completion"], truncation=True, max_length=job.target_len)["input_ids"],
        }
    ids = tokenizer(row["text"], truncation=True, max_length=job.seq_len)["input_ids"]
    return {"input_ids": ids, "labels": row["label"]} if job.task == "classification" else {"input_ids": ids}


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
        dpo_trainer(model, datasets.Dataset.from_list(pairs), job, arguments).train()
    else:
        if job.task == "classification":
            model.config.pad_token_id = 0
        rows = [{"input_ids": it, "labels": 0 if job.task == "classification" else it[: job.target_len]} for it in ids]
        transformers.Trainer(model, arguments, train_dataset=rows).train()
    if torch.cuda.is_available():
        print(f"Peak memory: {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB")


def train(job: argparse.Namespace, arguments: Any) -> None:
    data = load_data(job)
    tokenizer = load_tokenizer(job)
    head = {"num_labels": max(data["label"]) + 1} if job.task == "classification" else {}
    model = load_model(job, arguments, **head)
    model.config.pad_token_id = tokenizer.pad_token_id
    if job.task == "dpo":
        trainer = dpo_trainer(model, data, job, arguments)
    else:
        with arguments.main_process_first():
            data = data.map(tokenized, fn_kwargs={"tokenizer": tokenizer, "job": job}, remove_columns=data.column_names)
            if job.packing:
                data = data.map(
                    packed, batched=True, fn_kwargs={"length": job.seq_len}, remove_columns=data.column_names
                )
        trainer = transformers.Trainer(model, arguments, collator(tokenizer, job), data, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    training_arguments, given_job = parse()
    transformers.set_seed(training_arguments.seed)
    (train if given_job.data else trial)(given_job, training_arguments)
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()
