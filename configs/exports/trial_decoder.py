"""Stands in for a user's own decoder of this shape, with fused projections and PyTorch's attention."""

import contextlib
from types import SimpleNamespace
from typing import Any

SHAPE: dict[str, Any] = {}


def plain_decoder() -> tuple[Any, list[Any]]:
    """The model, and its layers."""
    import torch
    from torch import nn
    from torch.nn.attention import SDPBackend, sdpa_kernel

    shape = SimpleNamespace(**SHAPE)
    heads = [shape.heads, shape.kv_heads, shape.kv_heads]

    def norm() -> Any:
        return (nn.RMSNorm if shape.norm == "rmsnorm" else nn.LayerNorm)(shape.hidden)

    def rotated(x: Any) -> Any:
        half = shape.head_dim // 2
        rates = 1e4 ** -(torch.arange(half, device=x.device) / half)
        angles = torch.arange(x.shape[2], device=x.device)[:, None] * rates
        cos, sin, first, second = angles.cos().to(x.dtype), angles.sin().to(x.dtype), x[..., :half], x[..., half:]
        return torch.cat([first * cos - second * sin, first * sin + second * cos], -1)

    class Layer(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.attention_norm, self.mlp_norm = norm(), norm()
            self.qkv = nn.Linear(shape.hidden, sum(heads) * shape.head_dim, shape.bias)
            self.output = nn.Linear(shape.heads * shape.head_dim, shape.hidden, shape.bias)
            self.up = nn.Linear(shape.hidden, shape.ffn * (2 if shape.gated else 1), shape.bias)
            self.down = nn.Linear(shape.ffn, shape.hidden, shape.bias)

        def forward(self, x: Any) -> Any:
            q, k, v = self.qkv(self.attention_norm(x)).unflatten(-1, (sum(heads), -1)).transpose(1, 2).split(heads, 1)
            if shape.rotary:
                q, k = rotated(q), rotated(k)
            with sdpa_kernel(SDPBackend.MATH) if shape.unfused else contextlib.nullcontext():
                attended = nn.functional.scaled_dot_product_attention(
                    q, k, v, is_causal=True, enable_gqa=shape.kv_heads < shape.heads
                )
            x = x + self.output(attended.transpose(1, 2).flatten(2))
            wide = self.up(self.mlp_norm(x))
            if not shape.gated:
                return x + self.down(nn.functional.gelu(wide))
            gate, up = wide.chunk(2, -1)
            return x + self.down(nn.functional.silu(gate) * up)

    class Decoder(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.embedding = nn.Embedding(shape.vocab, shape.hidden)
            nn.init.normal_(self.embedding.weight, std=0.02)
            self.layers = nn.ModuleList(Layer() for _ in range(shape.layers))
            self.norm, self.head = norm(), nn.Linear(shape.hidden, shape.vocab, bias=False)
            if shape.tied:
                self.head.weight = self.embedding.weight

        def forward(self, input_ids: Any, labels: Any) -> dict[str, Any]:
            x = self.embedding(input_ids)
            for layer in self.layers:
                x = layer(x)
            logits = self.head(self.norm(x)).flatten(0, 1).float()
            return {"loss": nn.functional.cross_entropy(logits, labels.roll(-1, 1).flatten())}

    model = Decoder()
    return model, list(model.layers)
