"""Loads and tokenizes text, and holds it to the plan."""

import argparse
import os
import re
import sys
from pathlib import Path
from typing import Any

import datasets
import transformers

from .checks import GLOBAL_BATCH, MOST_PASSES, STEPS, check_passes, require

MEAN_SEQ_LEN: int | None = None
TOKENS: float | None = None
SAMPLES: float | None = None
EPOCH_SAMPLES: int | None = None
MEDIA = ("image", "img", "pixel_values", "video", "audio")
COLUMNS = {
    "causal_lm": [{"messages"}, {"prompt", "completion"}, {"instruction", "output"}, {"text"}],
    "seq2seq": [{"prompt", "completion"}],
    "masked_lm": [{"text"}],
    "classification": [{"text", "label"}],
    "grpo": [{"prompt"}],
    "dpo": [{"chosen", "rejected"}],
    "image_text_to_text": [{"messages", "images"}, {"messages", "image"}],
    "image_classification": [{"image", "label"}],
    "speech": [{"audio", "text"}, {"audio", "sentence"}, {"audio", "transcription"}],
}
MEDIA_TASKS = ("image_text_to_text", "image_classification", "speech")
Row = dict[str, Any]


def has_media(row: Row) -> bool:
    turns = [turn for value in row.values() if isinstance(value, list) for turn in value if isinstance(turn, dict)]
    parts = [part for turn in turns if isinstance(turn.get("content"), list) for part in turn["content"]]
    return any(it and key.lower().startswith(MEDIA) for key, it in row.items()) or any(
        it.get("type") != "text" for it in parts if isinstance(it, dict)
    )


def spread_over(data: Any, most: int = 1000) -> list[Row]:
    return [data[index] for index in range(0, len(data), len(data) // most + 1)]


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
    if job.assistant_only_loss and "messages" not in data.column_names:
        sys.exit(f"--assistant_only_loss needs the column messages, which {job.data} lacks")
    require(
        job.task in MEDIA_TASKS or not any(has_media(it) for it in spread_over(data)),
        "data",
        f"{job.data} has images, video or audio, and this job would train on its text alone. "
        "Give the scenario `workload.images`, and export it again.",
    )
    if job.task.endswith("classification") and getattr(data.features["label"], "dtype", "") == "string":
        return data.class_encode_column("label")
    return data


def load_tokenizer(job: argparse.Namespace) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(job.model, trust_remote_code=job.trust_remote_code)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def assistant_turn(chat: Any, has_parts: bool) -> re.Pattern[str]:
    """Few chat templates mark the assistant's turns, so this sees what the template puts around one."""
    turns = [
        {"role": role, "content": [{"type": "text", "text": "@@"}] if has_parts else "@@"}
        for role in ("user", "assistant", "user")
    ]
    _, header, inner_end, _ = chat.apply_chat_template(turns, tokenize=False).split("@@")
    last_end = chat.apply_chat_template(turns[:2], tokenize=False).split("@@")[-1]
    ends = [re.escape(word) for it in (inner_end, last_end) for word in re.findall(r"<[^>]*>|\S+", it)[:1]]
    return re.compile(f"{re.escape(header)}(.*?(?:{'|'.join([*ends, '$'])}))", re.DOTALL)


def assistant_labels(ids: list[int], text: str, turn: re.Pattern[str], tokenizer: Any) -> list[int]:
    """`ids` are the tokens of `text`, in which those of images may have been multiplied."""
    plain = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    tokens = list(zip(plain["input_ids"], plain["offset_mapping"], strict=True))
    labels, place = [-100] * len(ids), 0
    for found in turn.finditer(text):
        own = [(it, stop > found.start(1)) for it, (start, stop) in tokens if found.start() < stop <= found.end()]
        run = [it for it, _ in own]
        place = next((at for at in range(place, len(ids)) if ids[at : at + len(run)] == run), len(ids))
        if place < len(ids):
            labels[place : place + len(run)] = [it if is_learned else -100 for it, is_learned in own]
            place += len(run)
    return labels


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


def tokenized(row: Row, tokenizer: Any, job: argparse.Namespace, turn: re.Pattern[str] | None) -> Row:
    """`length` is that of the sample before it is cut."""
    if job.task == "causal_lm":
        prompt, ids = prompt_and_whole(row, tokenizer)
        labels = [-100] * len(prompt) + ids[len(prompt) :]
        if turn:
            labels = assistant_labels(
                ids, tokenizer.apply_chat_template(row["messages"], tokenize=False), turn, tokenizer
            )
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


def check_lengths(lengths: list[int], job: argparse.Namespace, steps: int | None, samples: int) -> None:
    """`lengths` are those of some or all of the `samples`."""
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
    is_shorter = mean < 0.75 * planned and bool(TOKENS) and not job.packing and steps == STEPS
    require(
        not is_slower and not is_shorter,
        "data",
        f"the plan is for samples of {planned} tokens on average, and those of {job.data} have {mean:.0f}, so that the "
        f"run would {'cost more' if is_slower else 'see fewer tokens'} than planned. "
        f"Export again with `--set workload.mean_seq_len={mean:.0f}`.",
    )
    if TOKENS and steps == STEPS:
        check_passes(TOKENS / (mean * samples), job.data)


def check_labels(labels: list[list[int]], job: argparse.Namespace) -> None:
    idle = sum(all(label == -100 for label in it) for it in labels) / len(labels)
    require(
        idle < 0.2,
        "data",
        f"in {idle:.0%} of the samples, the prompt fills all {job.seq_len} tokens and leaves none to learn. "
        "Export again with a longer `workload.seq_len`"
        + (", or see that the samples have an assistant's turn." if job.assistant_only_loss else "."),
    )


def joined(batch: Row, tokenizer: Any, length: int) -> Row:
    """Documents end to end, cut into sequences of one length."""
    documents = tokenizer(batch["text"], verbose=False)["input_ids"]
    ids = [it for document in documents for it in (*document, tokenizer.eos_token_id)]
    rows = [ids[start : start + length] for start in range(0, len(ids) - length + 1, length)]
    return {"input_ids": rows, "labels": rows, "length": [length] * len(rows)}


def text_samples(data: Any, tokenizer: Any, job: argparse.Namespace, steps: int | None) -> Any:
    """`steps` are those of the run, which the arguments may have changed."""
    options = {"remove_columns": data.column_names, "num_proc": min(os.cpu_count() or 1, len(data) // 20_000) or None}
    is_corpus = job.task == "causal_lm" and not any(it <= set(data.column_names) for it in COLUMNS[job.task][:-1])
    if job.from_scratch and is_corpus and not job.packing and MEAN_SEQ_LEN == job.seq_len:
        data = data.map(joined, batched=True, fn_kwargs={"tokenizer": tokenizer, "length": job.seq_len}, **options)
        if not len(data):
            sys.exit(f"{job.data} has too little text for one sequence of {job.seq_len} tokens")
    else:
        turn = assistant_turn(tokenizer, False) if job.assistant_only_loss else None
        data = data.map(tokenized, fn_kwargs={"tokenizer": tokenizer, "job": job, "turn": turn}, **options)
    check_lengths(list(data["length"]), job, steps, len(data))
    if job.task == "causal_lm":
        check_labels([it["labels"] for it in spread_over(data)], job)
    return data.remove_columns("length")


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--from_scratch", action="store_true", help="start from random weights")
    parser.add_argument("--assistant_only_loss", action="store_true", help="learn the assistant's turns alone")
    parser.add_argument("--trust_remote_code", action="store_true", help="run the code that comes with MODEL")
