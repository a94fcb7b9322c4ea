"""Plain PyTorch: DistributedDataParallel, or FSDP2 where state is sharded.

Call it from your train.py:

    device = plan.start()
    model = ...  # from Hugging Face, load it with **plan.pretrained_options()
    model = plan.wrap(model, blocks=model.model.layers)  # its repeated layers, wherever they are
    optimizer = plan.optimizer(model, lr=...)
    batches = ...  # this process's batches of MICRO_BATCH samples, over all epochs and in a repeatable order
    for step, loss in plan.train(model, optimizer, batches, lambda batch: model(**batch).loss):  # or your own loss
        print(step, loss)

`train` saves and resumes. Give it what else has state, as in `scheduler=scheduler`. `plan.step` is one update alone.
`plan.own_samples(len(dataset), epochs)` is a sampler for the `DataLoader`.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed.algorithms._checkpoint import checkpoint_wrapper
from torch.distributed.algorithms.ddp_comm_hooks import default_hooks
from torch.distributed.checkpoint.state_dict import StateDictOptions, get_state_dict, set_state_dict
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import CPUOffloadPolicy, MixedPrecisionPolicy, OffloadPolicy, fully_shard
from torch.nn.parallel import DistributedDataParallel

from .checks import DEVICE, GLOBAL_BATCH, WORLD_SIZE, require, warn_of_own_loop
from .torch_checks import check_devices
from .torch_loop import ACCUMULATION_STEPS, MICRO_BATCH, local_device, run_steps
from .transformers_models import configure_for_training, freeze_vision_tower, modules_for

PRECISION: str = "bf16"
GRADIENT_PRECISION: str = "fp32"
OPTIMIZER: str = "adam"
SHARDING: str = "none"
SHARD_GROUP: int = 1
OFFLOAD: bool = False
ACTIVATION_CHECKPOINTING: bool = False
ATTENTION: str | None = None
HAS_OWN_LAYERS: bool = False
COMPILE: bool = False
METHOD: str = "full"
FREEZE_VISION_TOWER: bool = False
LORA_RANK: int | None = None
LORA_DROPOUT: float = 0.0
LORA_TARGETS: list[str] | str | None = None

TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp64": torch.float64}
DTYPE = TYPES.get(PRECISION, torch.float32)
MIXED = PRECISION in ("bf16", "fp16")
# Gradients are averaged over processes, so one with more of the batch has to count for more.
WEIGHT = ACCUMULATION_STEPS * MICRO_BATCH * WORLD_SIZE / GLOBAL_BATCH
scaler = torch.amp.GradScaler(DEVICE, enabled=PRECISION == "fp16")


def start() -> torch.device:
    check_devices()
    dist.init_process_group("cpu:gloo,cuda:nccl" if DEVICE == "cuda" else "gloo")
    torch.set_float32_matmul_precision("high" if PRECISION == "tf32" else "highest")
    torch.backends.cudnn.allow_tf32 = PRECISION == "tf32"
    torch.backends.cudnn.benchmark = True
    return local_device()


def pretrained_options() -> dict[str, Any]:
    """Keywords for `from_pretrained`. Weights that are trained stay in fp32."""
    require(
        not HAS_OWN_LAYERS,
        "model",
        "the plan is timed for model code of your own, and that of Transformers needs more time and memory. "
        "Export again with `--set workload.software.library=transformers`.",
    )
    options: dict[str, Any] = {
        "dtype": torch.float32 if MIXED and METHOD == "full" else DTYPE,
        "attn_implementation": ATTENTION,
    }
    if METHOD == "qlora":
        from transformers import BitsAndBytesConfig

        options["device_map"] = {"": local_device()}
        options["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=DTYPE,
        )
    return options


def shard(model: torch.nn.Module, blocks: list[torch.nn.Module]) -> torch.nn.Module:
    # Unlike DistributedDataParallel, FSDP does not make the processes start from the same weights.
    for tensor in model.state_dict().values():
        if not tensor.is_meta:
            shared = tensor.to(local_device())
            dist.broadcast(shared, 0)
            tensor.copy_(shared)
    shape = (WORLD_SIZE // SHARD_GROUP, SHARD_GROUP)
    mesh = init_device_mesh(DEVICE, shape, mesh_dim_names=("replicate", "shard"))
    for module in [*blocks, model]:
        fully_shard(
            module,
            mesh=mesh if SHARD_GROUP < WORLD_SIZE else mesh["shard"],
            reshard_after_forward=SHARDING == "full",
            mp_policy=MixedPrecisionPolicy(DTYPE, TYPES.get(GRADIENT_PRECISION, torch.float32)),
            offload_policy=CPUOffloadPolicy() if OFFLOAD else OffloadPolicy(),
        )
    return model


def replicate(model: torch.nn.Module) -> torch.nn.Module:
    model.to(local_device())
    if WORLD_SIZE == 1:
        return model
    replica = DistributedDataParallel(model, gradient_as_bucket_view=True)
    if GRADIENT_PRECISION in ("bf16", "fp16"):
        replica.register_comm_hook(None, getattr(default_hooks, f"{GRADIENT_PRECISION}_compress_hook"))
    return replica


def wrap(model: torch.nn.Module, blocks: Iterable[torch.nn.Module] = ()) -> torch.nn.Module:
    layers = list(blocks)
    if not layers and (ACTIVATION_CHECKPOINTING or SHARDING != "none"):
        raise ValueError("this plan works layer by layer, so name the model's `blocks`")
    # `from_pretrained` leaves dropout off.
    model.train()
    configure_for_training(model, trains_router=METHOD == "full")
    if METHOD != "full":
        from peft import LoraConfig, get_peft_model

        targets = modules_for(LORA_TARGETS, model) if isinstance(LORA_TARGETS, list) else LORA_TARGETS
        model = get_peft_model(model, LoraConfig(r=LORA_RANK, lora_dropout=LORA_DROPOUT, target_modules=targets))
    if FREEZE_VISION_TOWER:
        freeze_vision_tower(model)
    if PRECISION == "fp64":
        model.double()
    if ACTIVATION_CHECKPOINTING:
        checkpoint_wrapper.apply_activation_checkpointing(model, check_fn=lambda it: it in layers)
        layers = [it for it in model.modules() if isinstance(it, checkpoint_wrapper.CheckpointWrapper)]
    if COMPILE:
        for module in layers or [model]:
            module.compile()
    return replicate(model) if SHARDING == "none" else shard(model, layers)


def optimizer(model: torch.nn.Module, **options: Any) -> torch.optim.Optimizer:
    trained = [it for it in model.parameters() if it.requires_grad]
    if OPTIMIZER == "adam_8bit":
        import bitsandbytes

        return bitsandbytes.optim.AdamW8bit(trained, **options)
    kinds: dict[str, Any] = {
        "adam": (torch.optim.AdamW, {"fused": True}),
        "sgd": (torch.optim.SGD, {}),
        "momentum": (torch.optim.SGD, {"momentum": 0.9}),
        "adagrad": (torch.optim.Adagrad, {}),
        "adafactor": (torch.optim.Adafactor, {}),
    }
    kind, usual = kinds[OPTIMIZER]
    return kind(trained, **{**usual, **options})


def step(
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    micro_batches: Sequence[Any],
    loss_of: Callable[[Any], torch.Tensor],
    max_grad_norm: float | None = None,
) -> torch.Tensor:
    """One update. Returns the mean loss of this process."""
    warn_of_own_loop()
    losses = []
    for index, batch in enumerate(micro_batches, 1):
        last = index == len(micro_batches)
        if SHARDING != "none":
            model.set_reshard_after_backward(last or SHARDING == "full")
            model.set_requires_all_reduce(last)
        waits = isinstance(model, DistributedDataParallel) and not last
        with model.no_sync() if waits else contextlib.nullcontext():
            with torch.autocast(DEVICE, DTYPE) if MIXED else contextlib.nullcontext():
                loss = loss_of(batch) / len(micro_batches)
            scaler.scale(loss * WEIGHT).backward()
        losses.append(loss.detach())
    if max_grad_norm is not None:
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(model.parameters(), max_grad_norm)
    scaler.step(optimizer)
    scaler.update()
    optimizer.zero_grad()
    return torch.stack(losses).sum()


class TrainedState:
    """What a checkpoint holds of the model and the optimizer. Frozen weights are left out."""

    def __init__(self, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
        self.parts = model, optimizer

    def state_dict(self) -> dict[str, Any]:
        weights, moments = get_state_dict(*self.parts)
        if METHOD != "full":
            trained = {name for group in moments["param_groups"] for name in group["params"]}
            weights = {name: it for name, it in weights.items() if name in trained}
        return {"model": weights, "optimizer": moments}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        set_state_dict(
            *self.parts,
            model_state_dict=state["model"],
            optim_state_dict=state["optimizer"],
            options=StateDictOptions(strict=METHOD == "full"),
        )


def train(
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    batches: Iterable[Any],
    loss_of: Callable[[Any], torch.Tensor],
    max_grad_norm: float | None = 1.0,
    **more_state: Any,
) -> Iterator[tuple[int, torch.Tensor]]:
    """The whole run. Yields each step's number, and the mean loss of this process."""
    state = {"trained": TrainedState(model, optimizer), "scaler": scaler, **more_state}
    return run_steps(state, batches, lambda it: step(model, optimizer, it, loss_of, max_grad_norm))
