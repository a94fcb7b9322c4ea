"""Prepares a model of Transformers as the plan has it."""

import contextlib
import re
import sys
from typing import Any

from .checks import require

LAYERS: int | None = None
HIDDEN: int = 1
TOWER = r".*(visual\.|vision|multi_modal_projector).*"
# What other families call Llama's projections.
FUSED_QKV = ["qkv_proj", "c_attn", "query_key_value", "Wqkv", "in_proj_qkv", "in_proj_qkvz", "attn.qkv"]
MODULES = {
    "q_proj": [*FUSED_QKV, "query", "q", "q_a_proj", "q_b_proj", "to_q"],
    "k_proj": [*FUSED_QKV, "key", "k", "to_k", "kv_a_proj_with_mqa", "kv_b_proj"],
    "v_proj": [*FUSED_QKV, "value", "v", "to_v", "kv_a_proj_with_mqa", "kv_b_proj"],
    "o_proj": [
        *["out_proj", "o", "to_out.0", "attn.c_proj", "attn.proj"],
        *["attention.dense", "self_attention.dense", "self_attn.dense", "attention.output.dense"],
    ],
    "gate_proj": ["gate_up_proj", "wi_0"],
    "up_proj": [
        "gate_up_proj",
        "c_fc",
        "dense_h_to_4h",
        "fc1",
        "fc_in",
        "intermediate.dense",
        "wi",
        "wi_1",
        "linear_fc1",
    ],
    "down_proj": ["mlp.c_proj", "dense_4h_to_h", "fc2", "fc_out", "output.dense", "wo", "linear_fc2"],
}


def check_shape(config: Any, name: str) -> None:
    text = config.get_text_config()
    layers, hidden = getattr(text, "num_hidden_layers", LAYERS), getattr(text, "hidden_size", HIDDEN)
    size = (layers / LAYERS if layers and LAYERS else 1) * (hidden / HIDDEN) ** 2
    require(
        0.8 < size < 1.25,
        "model",
        f"the plan is for {LAYERS or 'its'} layers of width {HIDDEN}, and {name} has {layers} of width {hidden}. "
        "Export again with its config.json as the model.",
    )


def modules_for(targets: list[str], model: Any, within: str = ".*") -> list[str]:
    has_weights = {path: hasattr(it, "weight") or hasattr(it, "qweight") for path, it in model.named_modules()}

    def matching(name: str) -> list[str]:
        paths = [path for path in has_weights if f".{path}".endswith(f".{name}") and re.fullmatch(within, path)]
        usable = [path for path in paths if has_weights[path]]
        # A tower may give the same name to a module that PEFT cannot adapt.
        return [name] if paths and paths == usable else usable

    def present(names: list[str]) -> list[str]:
        return [found for name in names for found in matching(name)]

    found = {target: present([target]) or present(MODULES.get(target, [])) for target in targets}
    # An MLP may have no gate, or be made of experts, which are no modules.
    missing = [it for it in targets if not found[it] and it not in ("gate_proj", "up_proj", "down_proj")]
    if missing or not any(found.values()):
        sys.exit(f"The model has no module for {', '.join(missing or targets)}. Give the adapters its own names.")
    return sorted({name for names in found.values() for name in names})


def freeze_vision_tower(model: Any) -> None:
    for name, parameter in model.named_parameters():
        if re.fullmatch(TOWER, name):
            parameter.requires_grad = False


def configure_for_training(model: Any, trains_router: bool, terms: int = 1) -> contextlib.ExitStack:
    """Closing the result restores the model's own settings. The load-balancing loss is divided by `terms`."""
    configs = [it.config for it in model.modules() if hasattr(getattr(it, "config", None), "get_text_config")]
    holders = [*configs, *(it.get_text_config() for it in configs), *model.modules()]
    # A layer that is recomputed would add to the cache a second time.
    changes: dict[str, Any] = {"use_cache": False}
    # A sparse attention's indexer gets no gradient, for which DistributedDataParallel would wait.
    for name, parameter in model.named_parameters():
        if ".indexer." in name:
            parameter.requires_grad = False
    # DBRX has the option, and fails under it.
    recorded = {key for it in model.modules() for key in getattr(it, "_can_record_outputs", None) or {}}
    if trains_router and configs and (not recorded or "router_logits" in recorded):
        # gpt-oss states 0.9, which would outweigh the data.
        weight = min(getattr(configs[0].get_text_config(), "router_aux_loss_coef", 0) or 0.001, 0.02)
        changes.update(output_router_logits=True, router_aux_loss_coef=weight / terms)
    restore = contextlib.ExitStack()
    for holder in holders:
        for key in changes.keys() & vars(holder).keys():
            restore.callback(setattr, holder, key, getattr(holder, key))
            setattr(holder, key, changes[key])
    return restore
