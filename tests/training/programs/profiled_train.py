"""Profiles a few steps of a small job in which FAULT is `loader`, `late` (on rank 1) or nothing."""

import os
import time

import torch
import torch.distributed as dist

FAULT = os.environ.get("FAULT")
DELAY = 0.3


class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return 1000

    def __getitem__(self, index):
        time.sleep(DELAY / 4 if FAULT == "loader" else 0)
        return torch.randn(64, 256)


dist.init_process_group("gloo")
layers = [it for _ in range(4) for it in (torch.nn.Linear(256, 256), torch.nn.ReLU())]
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Sequential(*layers))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
with torch.profiler.profile(
    schedule=torch.profiler.schedule(wait=1, warmup=1, active=4, repeat=1),
    on_trace_ready=torch.profiler.tensorboard_trace_handler("traces", use_gzip=True),
) as profiler:
    for _, batch in zip(range(7), torch.utils.data.DataLoader(Samples(), batch_size=4), strict=False):
        loss = model(batch).square().mean()
        time.sleep(DELAY if FAULT == "late" and dist.get_rank() == 1 else 0)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        profiler.step()
dist.destroy_process_group()
