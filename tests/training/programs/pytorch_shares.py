"""A user's program that takes its samples from the plan, and trains with plain SGD."""

import json
import os
from pathlib import Path

import torch


def model_and_data():
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Tanh(), torch.nn.Linear(8, 1))
    return model, torch.randn(48, 4)


def loss_of(model, rows):
    return (model(rows) - rows.sum(1, keepdim=True).sin()).square().mean()


def weights_of(model):
    return torch.cat([it.flatten() for it in model.parameters()]).tolist()


if __name__ == "__main__":
    import plan

    plan.start()
    model, data = model_and_data()
    model = plan.wrap(model, [])
    order = list(plan.own_samples(len(data)))
    batches = torch.utils.data.DataLoader(data, plan.MICRO_BATCH, sampler=order)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in plan.train(model, optimizer, batches, lambda rows: loss_of(model, rows), max_grad_norm=None):
        pass
    Path(f"result-{os.environ['RANK']}.json").write_text(json.dumps({"weights": weights_of(model), "order": order}))
    torch.distributed.destroy_process_group()
