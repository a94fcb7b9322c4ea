"""Has PyTorch count the parameters, forward FLOPs and live bytes of the models of small_models.py.

    python tests/oracle/pytorch_layers.py >tests/oracle/pytorch-layers.jsonl

Each line is a run that `rehearse validate` reads, with `x-parameters` and `x-flops` beside it. A model
with a vision tower has its parameters counted alone, but for one. The checked-in figures are from
PyTorch 2.13, Transformers 5.17 and Diffusers 0.35.
"""

import contextlib
import json
import sys
from unittest import mock

import torch
from pytorch_memory import LiveBytes, dropout
from small_models import MODELS, build
from torch.utils._pytree import tree_map_only
from torch.utils.flop_counter import FlopCounterMode

LENGTH, TARGET, IMAGE, BATCH = 512, 128, 256, 4
RUN_WITH_IMAGES = "qwen3_vl"


def inputs(key, config, batch, dtype):
    """Those of the model, and the same as keys of a workload."""
    tokens = torch.randint(8, 2048, (batch, LENGTH))
    labels = tokens[:, :TARGET].contiguous()
    if key == "t5":
        return {"input_ids": tokens, "labels": labels}, {"seq_len": LENGTH, "target_len": TARGET}
    if key == "whisper":
        frames = torch.randn(batch, 80, 2 * config["max_source_positions"], dtype=dtype)
        return {"input_features": frames, "labels": labels}, {"target_len": TARGET}
    if key == "vit":
        return {"pixel_values": torch.randn(batch, 3, 224, 224, dtype=dtype), "labels": tokens[:, 0] % 10}, {}
    patches = (IMAGE // 16) ** 2
    if key == "flux":
        shapes = {"hidden_states": (patches, 64), "encoder_hidden_states": (TARGET, 256), "pooled_projections": (768,)}
        given = {name: torch.randn(batch, *shape, dtype=dtype) for name, shape in shapes.items()}
        given.update(timestep=torch.rand(batch), guidance=torch.rand(batch))
        given.update(img_ids=torch.zeros(patches, 3), txt_ids=torch.zeros(TARGET, 3))
        return given, {"seq_len": TARGET, "image_size": IMAGE}
    given = {"input_ids": tokens, "labels": tokens}
    if "vision_config" not in config:
        return given, {"seq_len": LENGTH}
    if key == RUN_WITH_IMAGES:
        tokens[:, : patches // 4] = config["image_token_id"]
        given["mm_token_type_ids"] = (tokens == config["image_token_id"]).int()
        given["pixel_values"] = torch.randn(batch * patches, 3 * 2 * 16 * 16, dtype=dtype)
        given["image_grid_thw"] = torch.tensor([[1, IMAGE // 16, IMAGE // 16]] * batch)
    return given, {"seq_len": LENGTH, "images": 1, "image_size": IMAGE, "vision_tower": "trained"}


def loss_of(model, given):
    result = model(**given) if "timestep" in given or "pixel_values" in given else model(**given, use_cache=False)
    return result.loss if "labels" in given else result.sample.float().square().mean()


def solve_flops(matrix, values, *args, **kwargs):
    """The counter misses a triangular solve: half of a product with a full matrix."""
    return torch.Size(values).numel() * matrix[-1]


def scan_flops(config):
    """The counter misses Mamba-2's scan, which Transformers writes as products and sums.

    These are the four products of listing 1 in arXiv:2405.21060, with C by B made once a group.
    """
    chunk, state, groups, inner = 128, 128, config["n_groups"], config["mamba_num_heads"] * 64
    each = 2 * chunk * state * groups + 2 * chunk * inner + 2 * 2 * inner * state
    return config["hybrid_override_pattern"].count("M") * LENGTH * each


def forward_flops(key, name, config):
    """For one sample, with every score of attention."""
    options = {} if key == "flux" else {"attn_implementation": "eager", "experts_implementation": "eager"}
    model = build(name, config, **options)
    counter = FlopCounterMode(display=False, custom_mapping={torch.ops.aten.linalg_solve_triangular: solve_flops})
    with counter, torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        loss_of(model, inputs(key, config, 1, torch.float32)[0])
    return counter.get_total_flops() + (scan_flops(config) if key == "nemotron_h" else 0)


class Kernel(torch.autograd.Function):
    """Stands in for a GPU's kernel. `run` gives its result, and what its source saves."""

    @staticmethod
    def forward(ctx, run, *tensors):
        result, kept = run(*tensors)
        ctx.save_for_backward(*kept)
        ctx.kinds = [(it.shape, it.dtype) for it in tensors]
        return result

    @staticmethod
    def backward(ctx, _):
        return None, *(torch.zeros(shape, dtype=dtype) for shape, dtype in ctx.kinds)


def attention(query, key, value, attn_mask=None, **kwargs):
    def run(query, key, value):
        batch, heads, length, _ = query.shape
        result = query.new_zeros(batch, length, heads, value.shape[-1]).transpose(1, 2)
        mask = [] if attn_mask is None else [attn_mask.to(query.dtype)]
        return result, [query, key, value, result, torch.zeros(batch, heads, length), *mask]

    return Kernel.apply(run, query, key, value)


def convolution(values, weight, *args, **kwargs):
    """causal-conv1d 1.5."""
    return Kernel.apply(lambda values, _: (torch.zeros_like(values), [values]), values, weight)


def delta_rule(query, key, value, g, beta, **kwargs):
    """flash-linear-attention 0.4, which norms the queries and keys and makes its inputs contiguous."""

    def run(query, key, value, g, beta):
        kept = [it.clone(memory_format=torch.contiguous_format) for it in (query, key, value, g, g, g, beta)]
        return torch.zeros_like(kept[2]), [*kept, query.new_zeros(*beta.shape, 64)]

    return Kernel.apply(run, query, key, value, g, beta), None


def state_space(projected, *args, outproj_weight, **kwargs):
    """mamba-ssm 2.2."""

    def run(projected, weight):
        rows = projected.shape[:2]
        return projected.new_zeros(*rows, weight.shape[0]), [projected, projected.new_zeros(*rows, weight.shape[1])]

    return Kernel.apply(run, projected, outproj_weight)


KERNELS = {
    "causal_conv1d_fn": convolution,
    "torch_chunk_gated_delta_rule": delta_rule,
    "mamba2_split_conv1d_scan_combined": state_space,
}


class LiveBytesWithoutProducts(LiveBytes):
    """Only the size of a product matters, and a CPU takes minutes over those in bf16."""

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        def zeros(*args, **kwargs):
            shapes = tree_map_only(torch.Tensor, lambda it: it.to("meta"), (args, kwargs))
            return tree_map_only(
                torch.Tensor, lambda it: torch.zeros_like(it, device="cpu"), func(*shapes[0], **shapes[1])
            )

        is_product = func.overloadpacket.__name__.endswith(("mm", "convolution", "convolution_backward"))
        return super().__torch_dispatch__(zeros if is_product else func, types, args, kwargs)


def peak_bytes(key, name, config):
    options = {} if key == "flux" else {"attn_implementation": "eager" if key == "t5" else "sdpa"}
    model = build(name, config, **options).bfloat16().train()
    given = inputs(key, config, BATCH, torch.bfloat16)[0]
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    counter = LiveBytesWithoutProducts()
    for tensor in model.parameters():
        counter.track(tensor)
    with contextlib.ExitStack() as stack:
        source = sys.modules[type(model).__module__]
        for kernel in KERNELS.keys() & vars(source).keys():
            stack.enter_context(mock.patch.object(source, kernel, KERNELS[kernel]))
        stack.enter_context(
            mock.patch.multiple(torch.nn.functional, scaled_dot_product_attention=attention, dropout=dropout)
        )
        stack.enter_context(counter)
        for _ in range(2):
            loss_of(model, given).backward()
            optimizer.step()
            optimizer.zero_grad()
    return counter.peak


def main():
    for key, (name, config) in MODELS.items():
        if sys.argv[1:] and key not in sys.argv[1:]:
            continue
        torch.manual_seed(0)
        with torch.device("meta"):
            parameters = sum(it.numel() for it in build(name, config).parameters())
        sizes = inputs(key, config, 1, torch.float32)[1]
        software = {"library": "transformers", "year": 2026}
        run = {
            "id": key,
            "workload": {"model": config, **sizes, "global_batch": BATCH, "weights": "pure", "software": software},
            "cluster": {"machine": {"accelerator": "h100-sxm", "devices": 1}},
            "strategy": {"micro_batch": BATCH},
            "x-parameters": parameters,
        }
        if "vision_config" not in config or key == RUN_WITH_IMAGES:
            run["x-flops"] = forward_flops(key, name, config)
            run["measured"] = {
                "peak_memory": round(peak_bytes(key, name, config) / 2**30, 5),
                "memory_kind": "allocated",
            }
        print(json.dumps(run), flush=True)


if __name__ == "__main__":
    main()
