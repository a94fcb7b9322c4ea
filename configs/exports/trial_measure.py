"""Runs an export's program on random tokens in each process of a trial, and notes when its steps end."""

import fcntl
import importlib
import json
import os
import resource
import runpy
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .trial_decoder import plain_decoder

TARGET: str = "pytorch"
STEPS: int = 10
VOCABULARY: int = 2
NEEDS_PROCESSOR: bool = False


def save_random_weights(source: str, folder: str, *options: str) -> None:
    """So that the job loads and quantizes a checkpoint as the real one will."""
    import torch
    import transformers

    trust = {"trust_remote_code": "--trust_remote_code" in options}
    config = transformers.AutoConfig.from_pretrained(source, **trust)
    kinds = [transformers.AutoModelForImageTextToText, transformers.AutoModelForSeq2SeqLM]
    if not config.is_encoder_decoder:
        kinds.append(transformers.AutoModelForCausalLM)
    kind = next((it for it in kinds if type(config) in it._model_mapping), transformers.AutoModel)
    # A checkpoint's own quantization does not hold for these weights.
    vars(config).pop("quantization_config", None)
    kind.from_config(config, dtype=torch.bfloat16, **trust).save_pretrained(folder)
    if NEEDS_PROCESSOR:
        transformers.AutoProcessor.from_pretrained(source, **trust).save_pretrained(folder)


def time_steps(owner: Any, name: str) -> None:
    """`name` is called once in each step, and returns at its end."""
    import torch

    step, ends, peaks = getattr(owner, name), [], []
    path = Path(os.environ["JOB_FOLDER"], f"{os.getpid()}.steps")

    def timed(*args: Any, **kwargs: Any) -> Any:
        result = step(*args, **kwargs)
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
            # Frameworks reset the peak when they log.
            peaks.append(torch.cuda.max_memory_allocated())
        else:
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
        ends.append(time.monotonic())
        path.with_suffix(".new").write_text(json.dumps({"ends": ends, "peak": max(peaks)}))
        path.with_suffix(".new").replace(path)
        if len(ends) == STEPS:
            # Other ranks may still need this one. It is stopped when all are done.
            time.sleep(3600)
            os._exit(1)
        return result

    setattr(owner, name, timed)


def run_program() -> None:
    if sys.argv[0] == "-m":
        sys.argv.pop(0)
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))
        runpy.run_path(sys.argv[0], run_name="__main__")


def run_pytorch() -> None:
    import torch

    plan = importlib.import_module("plan")
    time_steps(plan, "step")
    if sys.argv and sys.argv[0].endswith(".py"):
        return run_program()
    device = plan.start()
    torch.manual_seed(torch.distributed.get_rank())
    if plan.HAS_OWN_LAYERS:
        model, blocks = plain_decoder()
    else:
        import transformers

        model = transformers.AutoModelForCausalLM.from_pretrained(sys.argv[0], **plan.pretrained_options())
        blocks = [it for it in model.modules() if type(it).__name__ in model._no_split_modules]
    model = plan.wrap(model, blocks)
    optimizer = plan.optimizer(model, lr=1e-5)
    for _ in range(STEPS):
        batches = torch.randint(VOCABULARY, (plan.ACCUMULATION_STEPS, plan.MICRO_BATCH, plan.SEQ_LEN), device=device)
        plan.step(model, optimizer, list(batches), lambda it: model(input_ids=it, labels=it)["loss"], 1.0)


def run_megatron() -> None:
    sys.path[:0] = [os.environ["JOB_FOLDER"], os.getcwd()]
    if not Path("pretrain_gpt.py").exists():
        sys.exit("Stopped: there is no pretrain_gpt.py here. Start the trial in a checkout of Megatron-LM.")
    program: Any = importlib.import_module("train")
    # Nothing is saved, and the nodes may share no folder for the index of the data.
    program.prepare_checkpoints = lambda args: None
    time_steps(importlib.import_module("megatron.training.training"), "train_step")
    program.main()


def random_batches(_: Any, max_context_length: int, num_tokens_per_batch: int, **others: Any) -> Iterator[Any]:
    """As torchtitan's `TextCollator` makes them."""
    import torch

    random = torch.Generator().manual_seed(others["dp_rank"])
    positions = torch.arange(num_tokens_per_batch) % max_context_length
    while True:
        tokens = torch.randint(VOCABULARY, (num_tokens_per_batch + 1,), generator=random)
        yield {"input": tokens[:-1], "positions": positions}, tokens[1:]


def run_torchtitan() -> None:
    sys.path.insert(0, os.getcwd())
    plan: Any = importlib.import_module("plan")
    job = plan.job

    def without_files() -> Any:
        config = job()
        config.checkpoint.enable = config.metrics.enable_tensorboard = False
        loader: Any = type(config.dataloader)
        tokenizer: Any = type(config.tokenizer)
        loader.build, tokenizer.build = random_batches, lambda *_, **__: None
        return config

    plan.job = without_files
    time_steps(plan.Trainer, "train_step")
    run_program()


def run_transformers() -> None:
    time_steps(importlib.import_module("transformers").DefaultFlowCallback, "on_step_end")
    run_program()


def run_automodel() -> None:
    recipes = importlib.import_module("nemo_automodel.recipes.llm.train_ft")
    time_steps(recipes.TrainFinetuneRecipeForNextTokenPrediction, "_run_train_optim_step")
    run_program()


if __name__ == "__main__":
    sys.argv.pop(0)
    if sys.argv[:1] == ["--weights"]:
        save_random_weights(*sys.argv[1:])
    else:
        mark = Path(os.environ["JOB_FOLDER"], f"{os.getpgrp()}-{os.getpid()}.group")
        fcntl.flock(os.open(mark, os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX)
        globals()[f"run_{TARGET}"]()
