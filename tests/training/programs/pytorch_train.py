"""A user's program. Each process starts from other weights, as where no seed is set."""

import json
import os
from pathlib import Path

import plan
import torch
import transformers

plan.start()
rank = torch.distributed.get_rank()
torch.manual_seed(rank)
sizes = {"num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4, "intermediate_size": 64}
model = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=64, **sizes))
model = plan.wrap(model, model.model.layers)
optimizer = plan.optimizer(model, lr=1e-2)
scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.8)
torch.manual_seed(0 if "SAME_DATA" in os.environ else rank)
batches = [{"input_ids": it, "labels": it} for it in torch.randint(64, (int(os.environ.get("BATCHES", 20)), 2, 16))]
losses = {}
for step, loss in plan.train(model, optimizer, batches, lambda batch: model(**batch).loss, scheduler=scheduler):
    scheduler.step()
    losses[step] = loss.item()
    if step == int(os.environ.get("DIE_AT", 0)):
        os._exit(1)
whole = [it.full_tensor() if hasattr(it, "full_tensor") else it for it in model.parameters()]
weights = sum(it.abs().sum().item() for it in whole)
Path(f"result-{rank}.json").write_text(json.dumps({"losses": losses, "weights": weights}))
torch.distributed.destroy_process_group()
