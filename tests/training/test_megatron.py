"""What the Megatron export does around `pretrain_gpt.py`, which itself needs GPUs."""

from types import SimpleNamespace

import pytest


@pytest.fixture
def program(folder):
    job = {"model": "gpt-2", "global_batch": 16, "steps": 100, "software": {"framework": "megatron"}}
    folder.export("pretrain.sh", "megatron", job, machine="dgx-h100")
    return folder.load_program("pretrain.sh")


def test_it_resumes_its_own_checkpoint_and_not_the_first_weights(program, folder):
    given = {"save": "out", "load": "pretrained", "finetune": True, "train_iters": 1000, "save_interval": 50}
    given.update(no_load_optim=True, save_retain_interval=None, data_cache_path=None)
    program.prepare_checkpoints(args := SimpleNamespace(**given))
    assert (args.load, args.finetune, args.data_cache_path) == ("pretrained", True, "out/data-cache")
    # Of 20 checkpoints, every sixth stays.
    assert args.save_retain_interval == 300
    (folder / "out/latest_checkpointed_iteration.txt").write_text("50")
    program.prepare_checkpoints(args := SimpleNamespace(**given))
    assert (args.load, args.finetune, args.no_load_optim) == ("out", False, False)


def test_it_stops_on_too_little_data_or_too_large_a_tokenizer(program, folder):
    (folder / "web.bin").write_bytes(bytes(2000))
    args = SimpleNamespace(padded_vocab_size=128, vocab_size=100, train_data_path=None, data_path=["1.0", "web"])
    args.global_batch_size, args.seq_length, args.train_iters = 2, 50, 50
    program.check_data(args, SimpleNamespace(vocab_size=100))
    with pytest.raises(SystemExit, match="the tokenizer has 200 tokens"):
        program.check_data(args, SimpleNamespace(vocab_size=200))
    args.train_iters = 80
    with pytest.raises(SystemExit, match="its 1,000 tokens 8 times"):
        program.check_data(args, SimpleNamespace(vocab_size=100))


@pytest.mark.parametrize(
    ("machine", "name", "gibibytes", "is_planned"),
    [
        ("dgx-h100", "NVIDIA H100 80GB HBM3", 79.2, True),
        ("dgx-h100", "NVIDIA A100-SXM4-80GB", 79.2, False),
        ("a2-ultragpu-8g", "NVIDIA A100-SXM4-40GB", 39.4, False),
        ("g2-standard-96", "NVIDIA L40S", 44.4, False),
        ("runpod-8x-rtx-4090", "NVIDIA GeForce RTX 4090", 23.5, True),
    ],
)
def test_a_gpu_is_known_by_its_name_and_memory(machine, name, gibibytes, is_planned, folder):
    folder.export("plan.py", "pytorch", {"model": "gpt-2", "global_batch": 16}, machine=machine)
    plan = folder.load("plan.py")
    if is_planned:
        plan.check_gpu(name, gibibytes * 2**30)
    else:
        with pytest.raises(SystemExit, match=f"and this is {name}"):
            plan.check_gpu(name, gibibytes * 2**30)
