"""Fine-tunes MODEL on DATA with Hugging Face's Trainer and the settings beside this file.

DATA is a JSON Lines file or the name of a dataset, with the column `text` or `messages`, or with
`prompt` and `completion`. Classification needs `text` and `label`, and DPO `prompt`, `chosen` and
`rejected`. Without DATA, it tries the job on random tokens of the longest length and saves nothing.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import torch
import transformers

TRIAL_STEPS = 10
Row = dict[str, Any]


def settings(name: str) -> Row:
    path = Path(__file__).with_name(name)
    return json.loads(path.read_text()) if path.exists() else {}


def parse() -> tuple[Any, argparse.Namespace]:
    own = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    own.add_argument("--task", choices=["causal_lm", "masked_lm", "classification", "dpo"])
    own.add_argument("--seq_len", type=int)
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
        if given.task == "dpo":
            parser.error("DPO needs DATA")
        parser.set_defaults(max_steps=TRIAL_STEPS, logging_steps=1, save_strategy="no")
    arguments, job = parser.parse_args_into_dataclasses()
    return arguments, job


def load_model(job: argparse.Namespace, arguments: Any, **options: Any) -> Any:
    options.update(settings("model_args.json"))
    if "quantization_config" in options:
        options["quantization_config"] = transformers.BitsAndBytesConfig(**options["quantization_config"])
    kind = {
        "masked_lm": transformers.AutoModelForMaskedLM,
        "classification": transformers.AutoModelForSequenceClassification,
    }.get(job.task, transformers.AutoModelForCausalLM)
    model = kind.from_pretrained(job.model, **options)
    model.config.use_cache = False
    if adapters := settings("lora_config.json"):
        import peft

        widens = arguments.bf16 or arguments.fp16
        model = peft.get_peft_model(model, peft.LoraConfig(**adapters), autocast_adapter_dtype=widens)
    return model


def tokenized(row: Row, tokenizer: Any, job: argparse.Namespace) -> Row:
    if "messages" in row:
        ids = tokenizer.apply_chat_template(row["messages"], return_dict=True)["input_ids"]
    else:
        ids = tokenizer(row["text"] if "text" in row else row["prompt"])["input_ids"]
    prompt = len(ids) if "completion" in row else 0
    if "completion" in row:
        ids += tokenizer(row["completion"], add_special_tokens=False)["input_ids"]
    if job.task == "causal_lm" and "messages" not in row:
        ids.append(tokenizer.eos_token_id)
    ids = ids[: job.seq_len]
    if job.task == "causal_lm":
        return {"input_ids": ids, "labels": [-100] * min(prompt, len(ids)) + ids[prompt:]}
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


def trial(job: argparse.Namespace, arguments: Any) -> None:
    model = load_model(job, arguments)
    batch = arguments.per_device_train_batch_size * arguments.gradient_accumulation_steps * arguments.world_size
    ids = torch.randint(1, model.config.get_text_config().vocab_size, (batch, job.seq_len))
    if job.task == "classification":
        model.config.pad_token_id = 0
    rows = [{"input_ids": it, "labels": 0 if job.task == "classification" else it} for it in ids]
    transformers.Trainer(model, arguments, train_dataset=rows).train()
    if torch.cuda.is_available():
        print(f"Peak memory: {torch.cuda.max_memory_allocated() / 2**30:.1f} GiB")


def train(job: argparse.Namespace, arguments: Any) -> None:
    source = {"path": "json", "data_files": job.data} if Path(job.data).is_file() else {"path": job.data}
    data = datasets.load_dataset(**source, split="train")
    tokenizer = transformers.AutoTokenizer.from_pretrained(job.model)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    head = {"num_labels": max(data["label"]) + 1} if job.task == "classification" else {}
    model = load_model(job, arguments, **head)
    model.config.pad_token_id = tokenizer.pad_token_id
    if job.task == "dpo":
        import trl

        trainer = trl.DPOTrainer(model, args=arguments, train_dataset=data, processing_class=tokenizer)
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
