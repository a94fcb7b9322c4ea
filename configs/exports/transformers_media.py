"""Turns rows with images or audio into batches."""

import argparse
import io
import statistics
import sys
from pathlib import Path
from typing import Any

import datasets
import torch
import transformers

from .checks import WORLD_SIZE, require
from .transformers_data import Row, assistant_labels, assistant_turn, check_labels, check_lengths, spread_over

IMAGES: int = 0
IMAGE_SIZE: list[int] = [224, 224]
SCALES_IMAGES: bool = False
CHECKED_ROWS = 100


class MediaCollator:
    def __init__(self, job: argparse.Namespace, kind: Any) -> None:
        self.job = job
        self.processor = kind.from_pretrained(job.model, trust_remote_code=job.trust_remote_code)

    def file_of(self, item: Any) -> Any:
        """A path counts from the folder of DATA."""
        if isinstance(item, dict) and item.get("bytes"):
            return io.BytesIO(item["bytes"])
        path = Path(self.job.data).parent / (item["path"] if isinstance(item, dict) else item)
        if not path.is_file():
            sys.exit(f"There is no file {path}, which {self.job.data} names")
        return path

    def image_of(self, item: Any) -> Any:
        from PIL import Image, ImageOps

        image = item if isinstance(item, Image.Image) else Image.open(self.file_of(item))
        return ImageOps.exif_transpose(image).convert("RGB")

    def check_files(self, items: Any) -> None:
        """All of them, so that no missing one ends the job after hours."""
        for item in items:
            if isinstance(item, str):
                self.file_of(item)

    def random_image(self) -> Any:
        from PIL import Image

        return Image.effect_noise(tuple(IMAGE_SIZE), 64)


class ImageCollator(MediaCollator):
    def __call__(self, rows: list[Row]) -> Row:
        batch = self.processor([self.image_of(it["image"]) for it in rows], return_tensors="pt")
        return {**batch, "labels": torch.tensor([it["label"] for it in rows])}

    def checked(self, data: Any, steps: int) -> Any:
        if isinstance(data[0]["image"], str):
            self.check_files(data["image"])
        side = self([data[0]])["pixel_values"].shape[-1]
        message = f"the plan is for images of {IMAGE_SIZE[0]} pixels a side, and {self.job.model} takes {side}."
        require(side == IMAGE_SIZE[0], "model", f"{message} Export again with its config.json as the model.")
        return data

    def random_row(self) -> Row:
        return {"image": self.random_image(), "label": 0}


class ChatCollator(MediaCollator):
    def __init__(self, job: argparse.Namespace, kind: Any) -> None:
        super().__init__(job, kind)
        self.tokenizer = self.processor.tokenizer
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        self.tokenizer.padding_side = "right"
        self.turn = assistant_turn(self.processor, True) if job.assistant_only_loss else None
        holders = (self.processor, self.tokenizer)
        self.image_tokens = {getattr(it, "image_token_id", None) for it in holders} - {None}

    def items_of(self, row: Row) -> list[Any]:
        items = row.get("images") or row.get("image") or []
        return items if isinstance(items, list) else [items]

    def scaled(self, item: Any) -> Any:
        """No larger than planned, since a tower's work grows with the pixels."""
        image = self.image_of(item)
        factor = (IMAGE_SIZE[0] * IMAGE_SIZE[1] / (image.width * image.height)) ** 0.5
        if not SCALES_IMAGES or factor >= 1:
            return image
        return image.resize((max(1, int(image.width * factor)), max(1, int(image.height * factor))))

    def text_of(self, row: Row) -> str:
        """An image stands where a part of a turn or `<image>` says so, and else before the first question."""
        turns = []
        for turn in row["messages"]:
            parts = turn["content"]
            if isinstance(parts, str):
                pieces = [it for text in parts.split("<image>") for it in (None, text)][1:]
                parts = [{"type": "image"} if it is None else {"type": "text", "text": it} for it in pieces if it != ""]
            turns.append(
                {**turn, "content": [{key: it for key, it in part.items() if it is not None} for part in parts]}
            )
        unplaced = len(self.items_of(row)) - sum(it["type"] == "image" for turn in turns for it in turn["content"])
        if unplaced < 0:
            sys.exit(f"A sample of {self.job.data} has places for more images than it has")
        next((it for it in turns if it["role"] == "user"), turns[0])["content"][:0] = [{"type": "image"}] * unplaced
        return self.processor.apply_chat_template(turns, tokenize=False)

    def whole(self, rows: list[Row]) -> Row:
        texts = [self.text_of(it) for it in rows]
        images = [[self.scaled(it) for it in self.items_of(row)] for row in rows]
        options = {"padding": True, "add_special_tokens": False, "return_tensors": "pt"}
        batch = dict(self.processor(text=texts, images=images if any(images) else None, **options))
        labels = ids = batch["input_ids"]
        if self.turn:
            pairs = zip(ids.tolist(), texts, strict=True)
            labels = torch.tensor([assistant_labels(*it, self.turn, self.tokenizer) for it in pairs])
        return {**batch, "labels": labels.masked_fill(self.is_image(ids) | (batch["attention_mask"] == 0), -100)}

    def is_image(self, ids: torch.Tensor) -> torch.Tensor:
        return torch.isin(ids, torch.tensor(list(self.image_tokens), dtype=ids.dtype))

    def __call__(self, rows: list[Row]) -> Row:
        batch = self.whole(rows)
        ids = batch["input_ids"]
        # The model wants a token for every patch, so the cut comes after the last image.
        length = max([self.job.seq_len, *(self.is_image(ids).nonzero()[:, 1] + 1).tolist()])
        of_tokens = [
            key for key in batch if key == "labels" or key.endswith(("input_ids", "attention_mask", "type_ids"))
        ]
        return {**batch, **{key: batch[key][:, :length] for key in of_tokens if batch[key].shape == ids.shape}}

    def checked(self, data: Any, steps: int) -> Any:
        name, rows = self.job.data, spread_over(data, CHECKED_ROWS)
        column = "images" if "images" in data.column_names else "image"
        is_named = all(isinstance(it, str) for row in rows for it in self.items_of(row))
        lists = [self.items_of(it) for it in (data.select_columns(column) if is_named else rows)]
        self.check_files(it for items in lists for it in items)
        mean = statistics.mean(map(len, lists))
        require(
            mean <= 1.25 * IMAGES,
            "data",
            f"the plan is for {IMAGES} image(s) in a sample, and {name} has {mean:.1f} on average. "
            f"Export again with `--set workload.images={round(mean + 0.25)}`.",
        )
        require(
            all(lists) or WORLD_SIZE == 1,
            "data",
            f"some samples of {name} have no image, and a process without one would leave the others waiting at the "
            "vision tower. Remove them, or give them a blank image.",
        )
        labels = [self.whole([it])["labels"][0].tolist() for it in rows]
        check_lengths([len(it) for it in labels], self.job, steps, len(data))
        check_labels([it[: self.job.seq_len] for it in labels], self.job)
        return data

    def random_row(self) -> Row:
        turns = [
            {"role": "user", "content": "Go on."},
            {"role": "assistant", "content": "and so on " * self.job.seq_len},
        ]
        return {"messages": turns, "images": [self.random_image()] * IMAGES}


class SpeechCollator(MediaCollator):
    def __init__(self, job: argparse.Namespace, kind: Any) -> None:
        super().__init__(job, kind)
        self.features, self.tokenizer = self.processor.feature_extractor, self.processor.tokenizer
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        if job.language:
            self.tokenizer.set_prefix_tokens(language=job.language, task="transcribe")

    def sound_of(self, item: Any) -> Any:
        import soundfile
        import soxr

        if isinstance(item, torch.Tensor):
            return item.numpy()
        channels, rate = soundfile.read(self.file_of(item), dtype="float32", always_2d=True)
        return soxr.resample(channels.mean(axis=1), rate, self.features.sampling_rate)

    def tokens_of(self, row: Row) -> list[int]:
        """Without the first, which the model puts before its labels itself."""
        text = next(row[key] for key in ("text", "sentence", "transcription") if key in row)
        return self.tokenizer(text, verbose=False)["input_ids"][1:]

    def __call__(self, rows: list[Row]) -> Row:
        sounds = [self.sound_of(it["audio"]) for it in rows]
        batch = self.features(sounds, sampling_rate=self.features.sampling_rate, return_tensors="pt")
        labels = [torch.tensor(self.tokens_of(it)[: self.job.seq_len]) for it in rows]
        return {**batch, "labels": torch.nn.utils.rnn.pad_sequence(labels, batch_first=True, padding_value=-100)}

    def checked(self, data: Any, steps: int) -> Any:
        if isinstance(data.features["audio"], datasets.Audio):
            data = data.cast_column("audio", datasets.Audio(decode=False))
        if isinstance(data[0]["audio"], str):
            self.check_files(data["audio"])
        rows = spread_over(data, CHECKED_ROWS)
        cut = sum(len(self.sound_of(it["audio"])) > self.features.n_samples for it in rows) / len(rows)
        require(
            cut < 0.05,
            "data",
            f"{cut:.0%} of the recordings of {self.job.data} are longer than the {self.features.chunk_length} s that "
            "the model hears, so it would learn to write what was not said. Split them.",
        )
        config = transformers.AutoConfig.from_pretrained(self.job.model, trust_remote_code=self.job.trust_remote_code)
        # As in Whisper itself, the size of the vocabulary tells the models that know several languages.
        if config.vocab_size >= 51865 and not self.job.language:
            sys.exit(f"{self.job.model} knows several languages. Name that of the speech, as in --language english")
        check_lengths([len(self.tokens_of(it)) for it in rows], self.job, steps, len(data))
        return data

    def random_row(self) -> Row:
        return {"audio": torch.randn(self.features.n_samples), "text": "and so on " * self.job.seq_len}


def media_collator(job: argparse.Namespace) -> Any:
    if job.task == "image_classification":
        return ImageCollator(job, transformers.AutoImageProcessor)
    return (SpeechCollator if job.task == "speech" else ChatCollator)(job, transformers.AutoProcessor)
