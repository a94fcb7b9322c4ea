"""The loop of a run in PyTorch, with its checks and checkpoints."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp

from .checks import (
    DEVICE,
    GLOBAL_BATCH,
    OUTPUT_DIR,
    SAVE_STEPS,
    SEQ_LEN,
    WORLD_SIZE,
    check_finished,
    claim_folder,
    own_pool,
    pools_by_rank,
    remaining_steps,
    require,
)

MICRO_BATCH: int = 1
ACCUMULATION_STEPS: int = 1
ACCUMULATION_STEPS = own_pool().get("micro_batches", ACCUMULATION_STEPS)


def own_samples(samples: int, epochs: int = 1, seed: int = 0) -> Iterator[int]:
    """A sampler: this process's share of each shuffled batch, so that an epoch has each sample once."""
    counts = [pool["micro_batches"] for pool in pools_by_rank()] or [ACCUMULATION_STEPS] * WORLD_SIZE
    first = MICRO_BATCH * sum(counts[: dist.get_rank()])
    for epoch in range(epochs):
        order = torch.randperm(samples, generator=torch.Generator().manual_seed(seed + epoch))
        for start in range(first, first + samples // GLOBAL_BATCH * GLOBAL_BATCH, GLOBAL_BATCH):
            yield from order[start : start + MICRO_BATCH * ACCUMULATION_STEPS].tolist()


def local_device() -> torch.device:
    return torch.device(DEVICE, int(os.environ["LOCAL_RANK"]) if DEVICE == "cuda" else None)


def checkpoints() -> list[Path]:
    """The whole ones, oldest first. `.metadata` is written last."""
    folders = [it.parent for it in Path(OUTPUT_DIR).glob("checkpoint-*/.metadata")]
    return sorted(folders, key=step_of)


def step_of(checkpoint: Path) -> int:
    return int(checkpoint.name.rpartition("-")[2])


def save(state: dict[str, Any], step: int) -> None:
    dcp.save(state, checkpoint_id=Path(OUTPUT_DIR) / f"checkpoint-{step}")
    if dist.get_rank() == 0:
        for old in checkpoints()[:-2]:
            shutil.rmtree(old)


def tensors_in(batch: Any) -> list[torch.Tensor]:
    parts = batch.values() if isinstance(batch, Mapping) else batch if isinstance(batch, list | tuple) else []
    return [batch] if torch.is_tensor(batch) else [tensor for part in parts for tensor in tensors_in(part)]


def check_batch(batch: Any) -> None:
    tensors = [it for it in tensors_in(batch) if it.dim() > 0]
    if not tensors:
        return
    tokens = batch.get("input_ids") if isinstance(batch, Mapping) else None
    if tokens is not None and SEQ_LEN:
        # Packed samples may come as one row.
        fits = tokens.numel() <= MICRO_BATCH * (SEQ_LEN + 8) and len(tokens) in (1, MICRO_BATCH)
        found = f"{len(tokens)} of {tokens.shape[-1]}"
        require(fits, "data", f"the plan is for batches of {MICRO_BATCH} samples of {SEQ_LEN} tokens, not {found}.")
    else:
        sizes = [len(it) for it in tensors]
        require(MICRO_BATCH in sizes, "data", f"the plan is for batches of {MICRO_BATCH} samples, not {sizes[0]}.")
    checksums = [0] * dist.get_world_size()
    dist.all_gather_object(checksums, zlib.crc32(repr([it.flatten()[:9999].tolist() for it in tensors]).encode()))
    require(
        len(checksums) == 1 or len(set(checksums)) > 1,
        "data",
        "every process has the same batch. Give each its own share, as DistributedSampler does.",
    )


def in_steps(batches: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    return zip(*[iter(batches)] * ACCUMULATION_STEPS, strict=False)


def all_have(batch: Any) -> bool:
    """A process that ran out of data alone would leave the others waiting."""
    have = torch.tensor(int(batch is not None), device="cpu" if "gloo" in dist.get_backend() else local_device())
    dist.all_reduce(have, dist.ReduceOp.MIN)
    return bool(have)


def run_steps(state: dict[str, Any], batches: Iterable[Any], update: Callable[[Any], Any]) -> Iterator[tuple[int, Any]]:
    claim_folder(Path(OUTPUT_DIR), ["checkpoint-*"], dist.get_rank() == 0)
    saved = 0
    if found := checkpoints():
        dcp.load(state, checkpoint_id=found[-1])
        saved = step_of(found[-1])
    done = start = saved
    steps = remaining_steps(in_steps(batches), start)
    while all_have(numbered := next(steps, None)) and numbered:
        done, micro_batches = numbered
        if done == start + 1:
            check_batch(micro_batches[0])
        yield done, update(micro_batches)
        if done % SAVE_STEPS == 0:
            save(state, saved := done)
    if done > saved:
        save(state, done)
    check_finished(done)
