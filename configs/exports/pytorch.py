"""Plain PyTorch: DistributedDataParallel, or FSDP2 where state is sharded.

Save this as plan.py, and call it from your train.py:

    device = plan.start()
    model = ...  # from Hugging Face, load it with **plan.pretrained_options()
    model = plan.wrap(model, blocks=model.model.layers)  # its repeated layers, wherever they are
    optimizer = plan.optimizer(model, lr=...)
    for micro_batches in ...:  # ACCUMULATION_STEPS batches of MICRO_BATCH samples
        plan.step(model, optimizer, micro_batches, lambda batch: model(**batch).loss)  # or your own loss
"""

import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed.algorithms._checkpoint import checkpoint_wrapper
from torch.distributed.algorithms.ddp_comm_hooks import default_hooks
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import CPUOffloadPolicy, MixedPrecisionPolicy, OffloadPolicy, fully_shard
from torch.nn.parallel import DistributedDataParallel

DEVICE: str = "cuda"
WORLD_SIZE: int = 1
MICRO_BATCH: int = 1
ACCUMULATION_STEPS: int = 1
SEQ_LEN: int | None = None
STEPS: int | None = None
PRECISION: str = "bf16"
GRADIENT_PRECISION: str = "fp32"
OPTIMIZER: str = "adam"
SHARDING: str = "none"
SHARD_GROUP: int = 1
OFFLOAD: bool = False
ACTIVATION_CHECKPOINTING: bool = False
ATTENTION: str | None = None
COMPILE: bool = False
METHOD: str = "full"
FREEZE_VISION_TOWER: bool = False
LORA_RANK: int | None = None
LORA_DROPOUT: float = 0.0
LORA_TARGETS: list[str] | str | None = None

TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp64": torch.float64}
DTYPE = TYPES.get(PRECISION, torch.float32)
MIXED = PRECISION in ("bf16", "fp16")
scaler = torch.amp.GradScaler(DEVICE, enabled=PRECISION == "fp16")


def local_device() -> torch.device:
    return torch.device(DEVICE, int(os.environ["LOCAL_RANK"]) if DEVICE == "cuda" else None)


def start() -> torch.device:
    if DEVICE == "cuda":
        torch.cuda.set_device(local_device())
    dist.init_process_group("cpu:gloo,cuda:nccl" if DEVICE == "cuda" else "gloo")
    if dist.get_world_size() != WORLD_SIZE:
        raise RuntimeError(f"the plan is for {WORLD_SIZE} processes, not {dist.get_world_size()}")
    torch.set_float32_matmul_precision("high" if PRECISION == "tf32" else "highest")
    torch.backends.cudnn.allow_tf32 = PRECISION == "tf32"
    torch.backends.cudnn.benchmark = True
    return local_device()


def pretrained_options() -> dict[str, Any]:
    """Keywords for `from_pretrained`. Weights that are trained stay in fp32."""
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
    if METHOD != "full":
        from peft import LoraConfig, get_peft_model

        names = {name.rpartition(".")[2] for name, _ in model.named_modules()}
        if isinstance(LORA_TARGETS, list) and (missing := set(LORA_TARGETS) - names):
            raise ValueError(f"the model has no {missing}: give LORA_TARGETS its own names for them")
        model = get_peft_model(model, LoraConfig(r=LORA_RANK, lora_dropout=LORA_DROPOUT, target_modules=LORA_TARGETS))
    for name, parameter in model.named_parameters():
        if FREEZE_VISION_TOWER and any(part in name for part in ("visual.", "vision", "multi_modal_projector")):
            parameter.requires_grad = False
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
) -> torch.Tensor:
    """One update. Returns the mean loss of this process."""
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
            scaler.scale(loss).backward()
        losses.append(loss.detach())
    scaler.step(optimizer)
    scaler.update()
    optimizer.zero_grad()
    return torch.stack(losses).sum()
