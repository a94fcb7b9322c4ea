"""Counts the live bytes of real Transformers models in a training step, with no GPU.

    python tests/oracle/pytorch_memory.py >tests/oracle/pytorch-memory.jsonl

The models train on fake tensors, which have shapes and no data. Each line of the output is a run in
the form that `rehearse validate` reads. The checked-in figures are from PyTorch 2.13, Transformers
5.17 and PEFT 0.18.
"""

import contextlib
import itertools
import json
import sys
import weakref

import peft
import torch
import transformers
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


def decoder(model_type, layers, hidden, heads, kv_heads, ffn, vocab, tied=False, **more):
    return {
        "model_type": model_type,
        "num_hidden_layers": layers,
        "hidden_size": hidden,
        "num_attention_heads": heads,
        "num_key_value_heads": kv_heads,
        "intermediate_size": ffn,
        "vocab_size": vocab,
        "tie_word_embeddings": tied,
        **more,
    }


MODELS = {
    "llama-3.2-1b": decoder("llama", 16, 2048, 32, 8, 8192, 128256, tied=True),
    "gemma-2-2b": decoder("gemma2", 26, 2304, 8, 4, 9216, 256000, tied=True, head_dim=256),
    "phi-3-mini": decoder("phi3", 32, 3072, 32, 32, 8192, 32064),
    "pythia-1b": decoder("gpt_neox", 16, 2048, 8, 8, 8192, 50304),
    "gpt2": {
        "model_type": "gpt2",
        "n_layer": 12,
        "n_embd": 768,
        "n_head": 12,
        "n_positions": 8192,
        "vocab_size": 50257,
        "resid_pdrop": 0.1,
    },
    "qwen3-1.7b": decoder("qwen3", 28, 2048, 16, 8, 6144, 151936, tied=True, head_dim=128),
    "mistral-7b": decoder("mistral", 32, 4096, 32, 8, 14336, 32000, sliding_window=None),
    "qwen2.5-7b": decoder("qwen2", 28, 3584, 28, 4, 18944, 152064),
    "olmo-2-1b": decoder("olmo2", 16, 2048, 16, 16, 8192, 100352),
    "opt-1.3b": {
        "model_type": "opt",
        "num_hidden_layers": 24,
        "hidden_size": 2048,
        "num_attention_heads": 32,
        "ffn_dim": 8192,
        "vocab_size": 50272,
        "max_position_embeddings": 8192,
        "dropout": 0.1,
    },
}
METHODS = [("full", "pure"), ("full", "autocast"), ("lora", "master"), ("lora", "pure")]
# Length, micro-batch and micro-batches a step. The cases take them in turn.
SIZES = [(512, 4, 1), (2048, 2, 1), (8192, 1, 1), (1024, 1, 2), (4096, 2, 1)]
RANK = 16
# These train their adapters with dropout.
DROPOUT = {"llama-3.2-1b": 0.05, "phi-3-mini": 0.1, "mistral-7b": 0.05}


class LiveBytes(TorchDispatchMode):
    """PyTorch's own MemTracker fails on frozen parameters."""

    def __init__(self):
        super().__init__()
        self.storages = weakref.WeakSet()
        self.live = self.peak = 0

    def release(self, size):
        self.live -= size

    def track(self, tensor):
        storage = tensor.untyped_storage()
        if storage not in self.storages:
            self.storages.add(storage)
            self.live += storage.nbytes()
            self.peak = max(self.peak, self.live)
            weakref.finalize(storage, self.release, storage.nbytes())

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        for leaf in tree_leaves(result):
            if isinstance(leaf, torch.Tensor):
                self.track(leaf)
        return result


class FlashAttention(torch.autograd.Function):
    """Keeps what the GPU's kernel keeps. On fake tensors, PyTorch would store the scores."""

    @staticmethod
    def forward(ctx, query, key, value):
        batch, heads, length, _ = query.shape
        result = query.new_empty(batch, length, heads, value.shape[-1])
        sums = query.new_empty(batch, heads, length, dtype=torch.float32)
        ctx.save_for_backward(query, key, value, result, sums)
        return result

    @staticmethod
    def backward(ctx, _):
        return tuple(torch.empty_like(it) for it in ctx.saved_tensors[:3])


def attention(module, query, key, value, *args, **kwargs):
    return FlashAttention.apply(*(it.bfloat16() for it in (query, key, value))), None


def dropout(tensor, p=0.5, training=True, inplace=False):
    """A GPU keeps a mask of one byte, and a CPU one of the tensor's own type."""
    return torch.native_dropout(tensor, p, True)[0] if training and p > 0 else tensor


def build(config, adapters, weights, recompute):
    dtype = torch.float32 if weights == "autocast" else torch.bfloat16
    settings = transformers.AutoConfig.for_model(**config, use_cache=False, pad_token_id=None)
    model = transformers.AutoModelForCausalLM.from_config(settings, dtype=dtype, attn_implementation="counted")
    if recompute:
        model.gradient_checkpointing_enable({"use_reentrant": False})
    if adapters:
        lora = peft.LoraConfig(r=adapters["rank"], lora_dropout=adapters["dropout"], target_modules="all-linear")
        model = peft.get_peft_model(model, lora)
        for module in model.modules():
            if isinstance(module, torch.nn.Linear) and module.weight.requires_grad:
                wanted = dtype if weights == "pure" else torch.float32
                module.weight = torch.nn.Parameter(module.weight.to(wanted))
    return model.train()


def peak_bytes(config, adapters, weights, recompute, length, micro_batch, micro_batches):
    with FakeTensorMode(allow_non_fake_inputs=True):
        model = build(config, adapters, weights, recompute)
        trained = [it for it in model.parameters() if it.requires_grad]
        optimizer = torch.optim.AdamW(trained, fused=True)
        counter = LiveBytes()
        for tensor in [*model.parameters(), *model.buffers()]:
            counter.track(tensor)
        with counter:
            # The optimizer makes its state in its first step.
            for parameter in trained:
                parameter.grad = torch.zeros_like(parameter)
            optimizer.step()
            optimizer.zero_grad()
            tokens = torch.zeros(micro_batch, length, dtype=torch.long)
            for _ in range(micro_batches):
                with contextlib.nullcontext() if weights == "pure" else torch.autocast("cpu", torch.bfloat16):
                    loss = model(input_ids=tokens, labels=tokens).loss
                loss.backward()
            optimizer.step()
    return counter.peak


def main():
    transformers.AttentionInterface.register("counted", attention)
    torch.nn.functional.dropout = dropout
    # Fake tensors have no values to set or to compare, and cannot be swapped in place.
    transformers.PreTrainedModel.initialize_weights = lambda self: None
    torch.nn.Module._apply = lambda self, *args, **kwargs: self
    torch.rand = lambda *args, **kwargs: 1.0
    cases = itertools.product(MODELS.items(), METHODS, [False, True])
    for ((name, config), (method, weights), recompute), size in zip(cases, itertools.cycle(SIZES)):
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        length, micro_batch, micro_batches = size
        adapters = {"rank": RANK, "dropout": DROPOUT.get(name, 0)} if method == "lora" else {}
        peak = peak_bytes(config, adapters, weights, recompute, *size)
        run = {
            "id": f"{name} {method} {weights} {micro_batches}x{micro_batch}x{length}{' recompute' * recompute}",
            "workload": {
                "model": config,
                "seq_len": length,
                "global_batch": micro_batch * micro_batches,
                "precision": "bf16",
                "weights": weights,
                "finetune": {"method": method, **adapters},
                "software": {"library": "transformers", "year": 2026},
            },
            "cluster": {"machine": {"accelerator": {"base": "h100-sxm", "memory": "1024 GiB"}, "devices": 1}},
            "strategy": {"micro_batch": micro_batch, "recompute": "full" if recompute else "none"},
            "measured": {"peak_memory": round(peak / 2**30, 3), "memory_kind": "allocated"},
        }
        print(json.dumps(run), flush=True)


if __name__ == "__main__":
    main()
