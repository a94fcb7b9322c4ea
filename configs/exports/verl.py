"""Checks the job, joins the nodes into a Ray cluster, and starts verl with the overrides among its arguments.

DATA is a Parquet or JSON Lines file in verl's format, with `prompt`, `data_source` and `reward_model`.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import datasets
import torch
import transformers

from .checks import NODES, OUTPUT_DIR, WORLD_SIZE, check_gpu, claim_folder, require
from .transformers_models import check_shape

DEVICES_PER_NODE: int = 1
PROMPTS: int = 1
LONGEST_SAMPLE: int = 1
RAY_PORT = os.environ.get("MASTER_PORT", "6379")
PATIENCE = 1800  # seconds


def check_gpus() -> None:
    found = torch.cuda.device_count()
    require(found >= DEVICES_PER_NODE, "devices", f"the plan is for {DEVICES_PER_NODE} GPUs a node, and finds {found}.")
    if found:
        gpu = torch.cuda.get_device_properties(0)
        check_gpu(gpu.name, gpu.total_memory)


def check_data(path: Path) -> None:
    if not path.is_file():
        sys.exit(f"There is no file {path}")
    data = datasets.load_dataset("parquet" if path.suffix == ".parquet" else "json", data_files=str(path))["train"]
    missing = sorted({"prompt", "data_source", "reward_model"} - set(data.column_names))
    require(not missing, "data", f"{path} lacks the columns {', '.join(missing)}.")
    require(len(data) >= PROMPTS, "data", f"a step takes {PROMPTS} prompts, and {path} has {len(data)}.")


def wait_for_nodes() -> None:
    import ray

    ray.init(address="auto")
    deadline = time.monotonic() + PATIENCE
    while (found := ray.cluster_resources().get("GPU", 0)) < WORLD_SIZE and time.monotonic() < deadline:
        time.sleep(5)
    ray.shutdown()
    require(found >= WORLD_SIZE, "devices", f"the plan is for {WORLD_SIZE} GPUs, and {found:.0f} have joined.")


def serve_first_node() -> None:
    """Until the first node stops Ray. Its exit status is the job's."""
    join = ["ray", "start", f"--address={os.environ['MASTER_ADDR']}:{RAY_PORT}"]
    deadline = time.monotonic() + PATIENCE
    while subprocess.run(join).returncode != 0:
        if time.monotonic() > deadline:
            sys.exit("Stopped: the first node has not started Ray.")
        time.sleep(5)
    while subprocess.run(["ray", "status"], capture_output=True).returncode == 0:
        time.sleep(30)


def train(job: argparse.Namespace, overrides: list[str]) -> int:
    data = Path(job.data).absolute()
    model = str(Path(job.model).absolute()) if Path(job.model).exists() else job.model
    texts = {
        "actor_rollout_ref.model.path": model,
        "critic.model.path": model,
        "data.train_files": str(data),
        "data.val_files": str(data),
        "trainer.default_local_dir": str(Path(OUTPUT_DIR).absolute()),
    }
    # In quotes, Hydra takes no character of a path for its own but the start of an interpolation.
    own = [key + "=" + json.dumps(it, ensure_ascii=False).replace("${", "\\${") for key, it in texts.items()]
    return subprocess.run([sys.executable, "-m", "verl.trainer.main_ppo", *own, *overrides]).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data")
    overrides = [it for it in sys.argv[1:] if "=" in it and not Path(it).exists()]
    job = parser.parse_args([it for it in sys.argv[1:] if it not in overrides])
    is_first = NODES == 1 or os.environ["NODE_RANK"] == "0"
    check_gpus()
    config = transformers.AutoConfig.from_pretrained(job.model)
    check_shape(config, job.model)
    context = getattr(config.get_text_config(), "max_position_embeddings", LONGEST_SAMPLE)
    require(context >= LONGEST_SAMPLE, "model", f"the caps add up to {LONGEST_SAMPLE} tokens, and it takes {context}.")
    check_data(Path(job.data))
    claim_folder(Path(OUTPUT_DIR), ["global_step_*"], is_first)
    if NODES == 1:
        return train(job, overrides)
    try:
        if not is_first:
            serve_first_node()
            return 0
        subprocess.run(["ray", "start", "--head", f"--port={RAY_PORT}", "--include-dashboard=false"], check=True)
        wait_for_nodes()
        return train(job, overrides)
    finally:
        subprocess.run(["ray", "stop"])


if __name__ == "__main__":
    sys.exit(main())
