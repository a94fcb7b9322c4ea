"""TorchRec: tables sharded over all devices, and data-parallel dense layers.

Call it from your train.py:

    device = plan.start()
    tables = plan.tables()  # takes the features table_0, table_1 and so on
    model = ...  # your dense layers around the tables
    model, optimizer = plan.wrap(model, tables, lr=...)
    batches = ...  # this process's batches of MICRO_BATCH samples, over all epochs and in a repeatable order
    for step, loss in plan.train(model, optimizer, batches, lambda batch: loss_of(model(batch))):
        print(step, loss)

`train` saves and resumes. `plan.step` is one update alone.
"""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from torchrec.optim.keyed import CombinedOptimizer, KeyedOptimizerWrapper
from torchrec.optim.optimizers import in_backward_optimizer_filter
from torchrec.optim.rowwise_adagrad import RowWiseAdagrad

from .checks import DEVICE, WORLD_SIZE, warn_of_own_loop
from .torch_checks import check_devices
from .torch_loop import MICRO_BATCH, local_device, run_steps

DEVICES_PER_NODE: int = 1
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


def start() -> torch.device:
    check_devices()
    dist.init_process_group("nccl" if DEVICE == "cuda" else "gloo")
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
    dense = dict(in_backward_optimizer_filter(sharded.named_parameters()))
    return sharded, KeyedOptimizerWrapper(dense, lambda parameters: for_dense(parameters, lr=lr))


def step(
    optimizer: torch.optim.Optimizer, micro_batches: Sequence[Any], loss_of: Callable[[Any], torch.Tensor]
) -> torch.Tensor:
    """One update. Returns the mean loss of this process."""
    warn_of_own_loop()
    losses = []
    for batch in micro_batches:
        with torch.autocast(DEVICE, DTYPE) if DTYPE else contextlib.nullcontext():
            loss = loss_of(batch) / len(micro_batches)
        loss.backward()
        losses.append(loss.detach())
    optimizer.step()
    optimizer.zero_grad()
    return torch.stack(losses).sum()


def train(
    model: DistributedModelParallel,
    optimizer: KeyedOptimizerWrapper,
    batches: Iterable[Any],
    loss_of: Callable[[Any], torch.Tensor],
) -> Iterator[tuple[int, torch.Tensor]]:
    """The whole run. Yields each step's number, and the mean loss of this process."""
    # A checkpoint is loaded into the optimizer's state, which its first step makes.
    optimizer.init_state()
    state = {"model": model, "optimizer": CombinedOptimizer([model.fused_optimizer, optimizer])}
    return run_steps(state, batches, lambda it: step(optimizer, it, loss_of))
