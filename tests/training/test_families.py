"""Every family of decoder, as Transformers builds it."""

import argparse
import json
import os
import subprocess

import pytest
import torch
from tiny_models import DECODERS, config_of, model_of

# Each is known to leak, and so shows that the measurement can fail.
LEAKY = ["bloom", "falcon", "gpt_oss", "nemotron_h", "opt", "qwen3_5"]


def workload_of(family, folder, **more):
    # Transformers adds it to what Gemma 4's own files have.
    fields = json.loads(config_of(family).to_json_string())
    fields.get("text_config", fields).pop("per_layer_config", None)
    (folder / "config.json").write_text(json.dumps(fields))
    return {"model": "config.json", "seq_len": 32, "global_batch": 2, "precision": "fp32", **more}


def packing(family, folder):
    return workload_of(family, folder, packing=True, mean_seq_len=8, software={"library": "transformers"})


@pytest.fixture(scope="module")
def collate(tmp_path_factory):
    from conftest import Folder

    folder = Folder(tmp_path_factory.mktemp("packing"))
    folder.export("train.sh", "transformers", packing("llama", folder))
    return folder.load_program("train.sh").collator(None, argparse.Namespace(packing=True))


def leak(family, collate):
    """How far the logits of a packed sample are from those that it has alone."""
    model = model_of(family).eval()
    first, second = list(range(1, 12)), list(range(20, 30))
    batch = collate([{"samples": [{"input_ids": it, "labels": it} for it in (first, second)]}])
    with torch.no_grad():
        packed = model(**batch, use_cache=False).logits[0, len(first) :]
        alone = model(input_ids=torch.tensor([second]), use_cache=False).logits[0]
    return ((packed - alone).abs().max() / alone.abs().max()).item()


@pytest.mark.parametrize("family", DECODERS)
def test_packing_is_offered_only_where_samples_stay_apart(family, folder, collate):
    done = folder.try_export("transformers", packing(family, folder))
    if done.returncode == 0:
        assert leak(family, collate) < 1e-4
    else:
        assert "packed samples may see each other" in done.stderr
    if family in LEAKY:
        assert leak(family, collate) > 1e-3


def test_no_family_is_left_out():
    listed = subprocess.run([os.environ["REHEARSE_PROGRAM"], "catalog", "families", "--json"], capture_output=True)
    names = set(json.loads(listed.stdout)["families"])
    others = {
        "bert",
        "camembert",
        "modernbert",
        "roberta",
        "xlm-roberta",
        "t5",
        "vit",
        "whisper",
        "FluxTransformer2DModel",
        "WanTransformer3DModel",
    }
    # These are other names, or the language model of one that is tested with its tower.
    same = {"RefinedWeb", "RefinedWebModel", "kimi_k2", "qwen2_5_vl_text", "qwen3_vl_text", "qwen3_vl_moe_text"}
    assert names - others - same <= set(DECODERS)


@pytest.mark.parametrize("finetune", ["full", {"method": "lora", "rank": 2, "targets": ["q_proj", "v_proj"]}], ids=str)
@pytest.mark.parametrize("family", [*DECODERS, "t5"])
def test_the_pytorch_module_trains_on_padded_batches_under_recomputation(family, finetune, folder):
    workload = workload_of(family, folder, finetune=finetune, software={"framework": "pytorch"})
    folder.export("plan.py", "pytorch", workload, recompute="full")
    plan = folder.load("plan.py")
    model = model_of(family).eval()
    blocks = [it for it in model.modules() if type(it).__name__.endswith(("DecoderLayer", "Block", "NeoXLayer"))]
    outermost = [it for it in blocks if not any(it is not other and it in other.modules() for other in blocks)]
    model = plan.wrap(model, outermost)
    optimizer = plan.optimizer(model, lr=1e-3)
    ids = torch.arange(1, 25).reshape(2, 12)
    batch = {"input_ids": ids, "labels": ids, "attention_mask": (ids < 20).long()}

    def loss_of(batch):
        torch.manual_seed(0)
        return model(**batch).loss

    # DistributedDataParallel waits for the gradient of every parameter that is trained.
    loss_of(batch).backward()
    assert model.training
    assert not [name for name, it in model.named_parameters() if it.requires_grad and it.grad is None]
    losses = [plan.step(model, optimizer, [batch], loss_of).item() for _ in range(3)]
    assert losses[-1] < losses[0]
