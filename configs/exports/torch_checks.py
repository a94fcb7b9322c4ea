"""What every program in PyTorch checks."""

import os

import torch

from .checks import DEVICE, check_count, check_gpu, require


def check_devices() -> None:
    check_count(int(os.environ.get("WORLD_SIZE", 1)), "processes")
    if DEVICE == "cpu":
        return
    index = int(os.environ.get("LOCAL_RANK", 0))
    found = torch.cuda.device_count() if torch.cuda.is_available() else 0
    build = f"PyTorch {torch.__version__}"
    require(index < found, "devices", f"the plan is for GPUs, and {build} finds {found} on this node.")
    if index >= found:
        return
    torch.cuda.set_device(index)
    gpu = torch.cuda.get_device_properties(index)
    check_gpu(gpu.name, gpu.total_memory)
    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        require(False, "devices", f"{build} cannot run on {gpu.name}. Install a build for it. {error}")
