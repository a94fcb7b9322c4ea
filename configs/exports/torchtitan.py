"""A configuration of torchtitan. Save it as plan.py in a checkout.

It starts from one of torchtitan's own recipes, and so trains on C4 at that recipe's learning rate.
Change those in `job`, and give the folder of your tokenizer with --hf_assets_path.
"""

import importlib
from typing import Any

from torchtitan.components.loss import CrossEntropyLoss
from torchtitan.components.quantization import Float8GroupedExpertsConverter, Float8LinearConverter
from torchtitan.config import CompileConfig, ParallelismConfig, TrainingConfig
from torchtitan.distributed.activation_checkpoint import FullAC
from torchtitan.models.common.config_utils import decoder_vocab_size
from torchtitan.trainer import Trainer

MODEL: str = "llama3"
FLAVOR: str = "8B"
RECIPE: str = "llama3_8b"
ATTENTION: str = "flex"
FLOAT8: bool = False
EXPERTS: bool = False
ACTIVATION_CHECKPOINTING: bool = False
TRAINING: dict[str, Any] = {}
PARALLELISM: dict[str, Any] = {}
COMPILE: dict[str, Any] = {}


def job() -> Trainer.Config:
    package = f"torchtitan.models.{MODEL}"
    config = getattr(importlib.import_module(f"{package}.config_registry"), RECIPE)()
    config.training = TrainingConfig(**TRAINING)
    config.parallelism = ParallelismConfig(**PARALLELISM)
    config.compile = CompileConfig(**COMPILE)
    config.activation_checkpoint = FullAC.Config() if ACTIVATION_CHECKPOINTING else None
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
    config.loss = CrossEntropyLoss.Config(global_vocab_size=decoder_vocab_size(config.model_spec))
    return config
