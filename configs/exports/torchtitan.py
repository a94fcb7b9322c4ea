"""A configuration of torchtitan, which starts from one of its own recipes. Change it in `job`."""

import dataclasses
import importlib
import os
from pathlib import Path
from typing import Any

from torchtitan.components.loss import CrossEntropyLoss
from torchtitan.components.quantization import Float8GroupedExpertsConverter, Float8LinearConverter
from torchtitan.config import CompileConfig, ParallelismConfig, TrainingConfig
from torchtitan.distributed.activation_checkpoint import FullAC, SelectiveAC
from torchtitan.models.common.config_utils import decoder_vocab_size
from torchtitan.trainer import Trainer

from .checks import OUTPUT_DIR, SAVE_STEPS, claim_folder
from .torch_checks import check_devices

MODEL: str = "llama3"
FLAVOR: str = "8B"
RECIPE: str = "llama3_8b"
ATTENTION: str = "flex"
ROPE: dict[str, Any] = {}
FLOAT8: bool = False
EXPERTS: bool = False
RECOMPUTE: str = "none"
TRAINING: dict[str, Any] = {}
PARALLELISM: dict[str, Any] = {}
COMPILE: dict[str, Any] = {}
DILOCO: dict[str, Any] = {}


def own_site() -> int:
    site = os.environ.get("SITE", "")
    if site not in map(str, range(DILOCO["group_size"])) or "TORCHFT_LIGHTHOUSE" not in os.environ:
        raise SystemExit(f"Stopped: set SITE, from 0 to {DILOCO['group_size'] - 1}, and TORCHFT_LIGHTHOUSE.")
    return int(site)


def with_diloco(config: Trainer.Config) -> Trainer.Config:
    from torchtitan.experiments.torchft.checkpoint import TorchFTCheckpointManager
    from torchtitan.experiments.torchft.config.job_config import FaultTolerance
    from torchtitan.experiments.torchft.optimizer import TorchFTOptimizersContainer
    from torchtitan.experiments.torchft.trainer import FaultTolerantTrainer

    def recast(old: Any, kind: Any) -> Any:
        return kind(**{it.name: getattr(old, it.name) for it in dataclasses.fields(old) if it.init})

    config = recast(config, FaultTolerantTrainer.Config)
    config.optimizer = recast(config.optimizer, TorchFTOptimizersContainer.Config)
    config.checkpoint = recast(config.checkpoint, TorchFTCheckpointManager.Config)
    config.fault_tolerance = FaultTolerance(
        enable=True, semi_sync_method="diloco", process_group="nccl", replica_id=own_site(), **DILOCO
    )
    # The sites start from the same weights.
    config.debug.seed = config.debug.seed or 0
    config.comm.train_timeout_seconds = DILOCO["process_group_timeout_ms"] // 1000
    for name in ("TORCHFT_TIMEOUT_SEC", "TORCHFT_QUORUM_TIMEOUT_SEC"):
        os.environ.setdefault(name, str(config.comm.train_timeout_seconds))
    return config


def job() -> Trainer.Config:
    check_devices()
    folder = Path(OUTPUT_DIR, f"site-{own_site()}" if DILOCO else "")
    claim_folder(folder, ["checkpoint/step-*"], os.environ.get("RANK", "0") == "0")
    package = f"torchtitan.models.{MODEL}"
    config = getattr(importlib.import_module(f"{package}.config_registry"), RECIPE)()
    config.training = TrainingConfig(**TRAINING)
    config.parallelism = ParallelismConfig(**PARALLELISM)
    config.compile = CompileConfig(**COMPILE)
    config.activation_checkpoint = {"none": None, "selective": SelectiveAC.Config(), "full": FullAC.Config()}[RECOMPUTE]
    config.dump_folder = str(folder)
    config.checkpoint.enable = True
    config.checkpoint.interval = SAVE_STEPS
    config.checkpoint.keep_latest_k = 2
    config.checkpoint.last_save_model_only = False
    # Some recipes leave it on, and it writes a trace of every device every hundred steps.
    config.profiler.enable_profiling = False
    converters = []
    if FLOAT8:
        compiled = config.compile.enable
        converters.append(
            Float8LinearConverter.Config(filter_fqns=["lm_head", "router.gate"], model_compile_enabled=compiled)
        )
        if EXPERTS:
            converters.append(Float8GroupedExpertsConverter.Config(model_compile_enabled=compiled))
    registry = importlib.import_module(package).model_registry
    config.model_spec = registry(FLAVOR, attn_backend=ATTENTION, converters=converters)
    for layer in config.model_spec.model.layers:
        for key, value in ROPE.items():
            setattr(layer.attention.rope, key, value)
    config.loss = CrossEntropyLoss.Config(global_vocab_size=decoder_vocab_size(config.model_spec))
    return with_diloco(config) if DILOCO else config
