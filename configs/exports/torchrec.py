"""TorchRec: tables sharded over all devices, and data-parallel dense layers.

Save this as plan.py, and call it from your train.py:

    device = plan.start()
    tables = plan.tables()  # takes the features table_0, table_1 and so on
    model = ...  # your dense layers around the tables
    model, optimizer = plan.wrap(model, tables, lr=...)
    for micro_batches in ...:  # ACCUMULATION_STEPS batches of MICRO_BATCH samples
        plan.step(optimizer, micro_batches, lambda batch: loss(model(batch)))
"""

import contextlib
import os
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed.optim import _apply_optimizer_in_backward
from torchrec.distributed.model_parallel import DistributedModelParallel
from torchrec.distributed.planner import EmbeddingShardingPlanner, ParameterConstraints, Topology
from torchrec.distributed.sharding_plan import get_default_sharders
from torchrec.distributed.types import CacheParams
from torchrec.modules.embedding_configs import EmbeddingBagConfig
from torchrec.modules.embedding_modules import EmbeddingBagCollection
from torchrec.optim.optimizers import in_backward_optimizer_filter
from torchrec.optim.rowwise_adagrad import RowWiseAdagrad

DEVICE: str = "cuda"
WORLD_SIZE: int = 1
DEVICES_PER_NODE: int = 1
MICRO_BATCH: int = 1
ACCUMULATION_STEPS: int = 1
STEPS: int | None = None
PRECISION: str = "fp32"
OPTIMIZER: str = "adagrad"
CACHE_LOAD_FACTOR: float | None = None  # the share of tables in host memory that the GPUs cache
TABLES: list[dict[str, Any]] = []

EACH_TABLE = {f"table_{n}": it for n, it in enumerate(it for it in TABLES for _ in range(it["count"]))}
DTYPE = {"bf16": torch.bfloat16, "fp16": torch.float16}.get(PRECISION)
# For the tables, and for the dense layers.
OPTIMIZERS = {
    "sgd": (torch.optim.SGD, torch.optim.SGD),
    "adagrad": (torch.optim.Adagrad, torch.optim.Adagrad),
    "rowwise_adagrad": (RowWiseAdagrad, torch.optim.Adagrad),
    "adam": (torch.optim.Adam, torch.optim.Adam),
}


def local_device() -> torch.device:
    return torch.device(DEVICE, int(os.environ["LOCAL_RANK"]) if DEVICE == "cuda" else None)


def start() -> torch.device:
    if DEVICE == "cuda":
        torch.cuda.set_device(local_device())
    dist.init_process_group("nccl" if DEVICE == "cuda" else "gloo")
    if dist.get_world_size() != WORLD_SIZE:
        raise RuntimeError(f"the plan is for {WORLD_SIZE} processes, not {dist.get_world_size()}")
    torch.set_float32_matmul_precision("high" if PRECISION == "tf32" else "highest")
    return local_device()


def tables() -> EmbeddingBagCollection:
    """They take no memory until they are sharded."""
    configs = [
        EmbeddingBagConfig(name=name, num_embeddings=it["rows"], embedding_dim=it["dim"], feature_names=[name])
        for name, it in EACH_TABLE.items()
    ]
    return EmbeddingBagCollection(tables=configs, device=torch.device("meta"))


def wrap(
    model: torch.nn.Module, tables: EmbeddingBagCollection, lr: float
) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
    """The tables are updated inside the backward pass; the optimizer is for the dense layers."""
    for_tables, for_dense = OPTIMIZERS[OPTIMIZER]
    _apply_optimizer_in_backward(for_tables, tables.parameters(), {"lr": lr})
    constraints = {
        name: ParameterConstraints(
            sharding_types=["table_wise", "column_wise", "row_wise", "data_parallel"],
            compute_kernels=["fused_uvm_caching" if CACHE_LOAD_FACTOR else "fused", "dense"],
            min_partition=32,
            pooling_factors=[it["lookups"]],
            cache_params=CacheParams(load_factor=CACHE_LOAD_FACTOR) if CACHE_LOAD_FACTOR else None,
        )
        for name, it in EACH_TABLE.items()
    }
    memory = torch.cuda.get_device_properties(local_device()).total_memory if DEVICE == "cuda" else None
    host = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // DEVICES_PER_NODE
    topology = Topology(WORLD_SIZE, DEVICE, hbm_cap=memory, ddr_cap=host, local_world_size=DEVICES_PER_NODE)
    planner = EmbeddingShardingPlanner(topology=topology, batch_size=MICRO_BATCH, constraints=constraints)
    placement = planner.collective_plan(model, get_default_sharders(), dist.group.WORLD)
    sharded = DistributedModelParallel(model, device=local_device(), plan=placement)
    return sharded, for_dense([it for _, it in in_backward_optimizer_filter(sharded.named_parameters())], lr=lr)


def step(
    optimizer: torch.optim.Optimizer, micro_batches: Sequence[Any], loss_of: Callable[[Any], torch.Tensor]
) -> None:
    for batch in micro_batches:
        with torch.autocast(DEVICE, DTYPE) if DTYPE else contextlib.nullcontext():
            loss = loss_of(batch) / len(micro_batches)
        loss.backward()
    optimizer.step()
    optimizer.zero_grad()
