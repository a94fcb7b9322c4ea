"""Runs the Megatron program that is its first argument, with checks and with what its flags cannot say."""

import os
import runpy
import sys
from pathlib import Path
from typing import Any

import torch

from .checks import check_passes, claim_folder, require
from .torch_checks import check_devices

ACTIVATION: str = "silu"
PARALLEL_RESIDUAL: bool = False
SCALED_EMBEDDINGS: bool = False
KEPT_CHECKPOINTS = 4  # beside the latest, spread over the run


def prepare_checkpoints(args: Any) -> None:
    folder = Path(args.save)
    claim_folder(folder, ["iter_*"], os.environ.get("RANK", "0") == "0")
    # Once the job has saved, it goes on from there, and not from the weights that it started with.
    if (folder / "latest_checkpointed_iteration.txt").exists():
        args.load = args.save
        args.finetune = args.no_load_optim = args.no_load_rng = False
    if args.train_iters and not args.save_retain_interval:
        args.save_retain_interval = args.save_interval * (
            args.train_iters // args.save_interval // KEPT_CHECKPOINTS + 1
        )
    # Its default is beside the data.
    args.data_cache_path = args.data_cache_path or str(folder / "data-cache")


def check_data(args: Any, tokenizer: Any) -> None:
    require(
        tokenizer.vocab_size <= args.padded_vocab_size,
        "data",
        f"the tokenizer has {tokenizer.vocab_size} tokens, and the model {args.vocab_size}. Use the model's own.",
    )
    files = [Path(f"{prefix}.bin") for prefix in args.train_data_path or args.data_path or []]
    size = sum(it.stat().st_size for it in files if it.exists())
    if size and args.train_iters:
        tokens = size / (2 if tokenizer.vocab_size < 65500 else 4)
        check_passes(args.train_iters * args.global_batch_size * args.seq_length / tokens, f"its {tokens:,.0f} tokens")


def scale_embeddings() -> None:
    from megatron.core.models.common.embeddings.language_model_embedding import LanguageModelEmbedding

    embed = LanguageModelEmbedding.forward
    LanguageModelEmbedding.forward = lambda self, *a, **k: embed(self, *a, **k) * self.config.hidden_size**0.5


def run_sublayers_side_by_side() -> None:
    """The MLP reads the layer's input, and its result is added to that of attention."""
    from megatron.core.transformer.transformer_layer import TransformerLayer

    attend, add_residual = TransformerLayer._forward_attention, TransformerLayer._forward_post_mlp

    def keep_input(self: Any, hidden_states: Any, *args: Any, **kwargs: Any) -> Any:
        self.__dict__["attended"], context = attend(self, hidden_states, *args, **kwargs)
        return hidden_states, context

    def add_to_attention(self: Any, output: Any, _: Any) -> Any:
        return add_residual(self, output, self.__dict__.pop("attended"))

    TransformerLayer._forward_attention = keep_input
    TransformerLayer._forward_post_mlp = add_to_attention


def complete_model(model: Any, args: Any) -> None:
    # Core 0.19 reads --rope-scaling-factor, and does not pass it on.
    model.rope_scaling_factor = args.rope_scaling_factor
    layers = model.transformer
    if ACTIVATION in ("gelu", "relu"):
        layers.activation_func = getattr(torch.nn.functional, ACTIVATION)
        has_kernel = ACTIVATION == "gelu" and not args.num_experts
        layers.bias_activation_fusion = has_kernel and (layers.gated_linear_unit or layers.bias_activation_fusion)
    if ACTIVATION == "relu2":
        layers.bias_activation_fusion = False
    if SCALED_EMBEDDINGS:
        scale_embeddings()
    if PARALLEL_RESIDUAL:
        run_sublayers_side_by_side()


def main() -> None:
    sys.argv.pop(0)
    program = Path(sys.argv[0])
    if not program.exists():
        sys.exit(f"There is no {program} here. Start the job in a checkout of Megatron-LM.")
    check_devices()
    # Its default is no warm-up at all.
    if not any(it.startswith("--lr-warmup") for it in sys.argv):
        sys.argv += ["--lr-warmup-fraction", "0.01"]
    sys.path.insert(0, str(program.resolve().parent))
    from megatron.training import argument_utils, get_tokenizer

    configure = argument_utils.gpt_config_from_args

    def checked(args: Any, **options: Any) -> Any:
        check_data(args, get_tokenizer())
        prepare_checkpoints(args)
        model = configure(args, **options)
        complete_model(model, args)
        return model

    argument_utils.gpt_config_from_args = checked
    runpy.run_path(str(program), run_name="__main__")


if __name__ == "__main__":
    main()
