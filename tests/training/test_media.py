"""`--to transformers` with images and audio, and on the assistant's turns."""

import json
import sys

import numpy
import pytest
import safetensors.torch
import soundfile
import tokenizers
import torch
import transformers
from PIL import Image
from test_trainer import losses_in, weights_in
from tiny_models import WITH_TOWER, WORDS, config_of, model_of

JOB = {"model": "model", "global_batch": 8, "steps": 12, "precision": "fp32", "finetune": "full"}
START = "model data.jsonl --learning_rate 1e-2 --logging_steps 4"
COLOURS = ["red", "blue"]
MARKS = ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]
VOCABULARY = [*WORDS[:50], "user", "assistant", *COLOURS, *MARKS]
CHAT = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }} {% if turn.content is string %}{{ turn.content }}{% else %}"
    "{% for part in turn.content %}{{ part.text or '<|vision_start|><|image_pad|><|vision_end|>' }}{% endfor %}"
    "{% endif %}<|im_end|> {% endfor %}"
)


def chat_tokenizer():
    core = tokenizers.Tokenizer(tokenizers.models.WordLevel({it: at for at, it in enumerate(VOCABULARY)}, "w0"))
    core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    options = {"eos_token": "<eos>", "pad_token": "<eos>", "extra_special_tokens": MARKS, "chat_template": CHAT}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **options)


def save_rows(folder, row, side=64):
    """Only the picture tells the answer."""
    for colour in COLOURS:
        Image.new("RGB", (side, side), colour).save(folder / f"{colour}.png")
    (folder / "data.jsonl").write_text("".join(json.dumps(row(it)) + "\n" for it in COLOURS * 32))


def asked(colour):
    turns = [{"role": "user", "content": "<image>w1 w2"}, {"role": "assistant", "content": colour}]
    return {"messages": turns, "images": [f"{colour}.png"]}


def save_vision_language(folder):
    config = config_of("qwen3_vl")
    for name in ("image_token", "video_token", "vision_start_token", "vision_end_token"):
        mark = {"image_token": "image_pad", "video_token": "video_pad"}.get(name, name.removesuffix("_token"))
        setattr(config, f"{name}_id", VOCABULARY.index(f"<|{mark}|>"))
    transformers.set_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder / "model")
    sizes = {"patch_size": 16, "size": {"shortest_edge": 32 * 32, "longest_edge": 1024 * 1024}}
    images, videos = transformers.Qwen2VLImageProcessor(**sizes), transformers.Qwen3VLVideoProcessor()
    transformers.Qwen3VLProcessor(images, chat_tokenizer(), videos, chat_template=CHAT).save_pretrained(
        folder / "model"
    )
    return {**JOB, "images": 1, "image_size": 64, "seq_len": 16}


def run_here(folder, monkeypatch, arguments=START):
    """Without the launcher, which takes most of the time."""
    program = folder.load_program("train.sh")
    own = (folder / "train.sh").read_text().split('"$JOB_FOLDER/train.py" ')[1].split("\\")[0]
    monkeypatch.setattr(sys, "argv", ["train.py", *own.split(), *arguments.split()])
    monkeypatch.setattr(program.datasets.config, "HF_DATASETS_CACHE", folder / "cache")
    training, job = program.parse()
    program.transformers.set_seed(training.seed)
    (program.train if job.data else program.trial)(job, training)
    return program, job


def changed_in(folder, part):
    before, after = safetensors.torch.load_file(folder / "model/model.safetensors"), weights_in(folder)
    return any(not torch.equal(it, after[name]) for name, it in before.items() if part in name)


def test_two_processes_learn_what_is_in_a_picture_and_train_the_tower(folder):
    job = save_vision_language(folder)
    save_rows(folder, asked, side=256)
    folder.export("train.sh", "transformers", {**job, "steps": 32, "vision_tower": "trained"}, devices=2)
    losses = losses_in(folder.run(f"bash train.sh {START} --assistant_only_loss"))
    # Two tokens are learned, of which one is a coin's toss to a model that does not see: ln 2 / 2.
    assert losses[-1] < 0.25
    assert changed_in(folder, "visual")
    assert transformers.AutoProcessor.from_pretrained(folder / "output").image_processor


def test_a_frozen_tower_stays_and_gets_no_adapters(folder, monkeypatch):
    job = save_vision_language(folder)
    save_rows(folder, asked)
    folder.export("train.sh", "transformers", {**job, "steps": 2})
    run_here(folder, monkeypatch)
    assert changed_in(folder, "language_model") and not changed_in(folder, "visual")

    monkeypatch.setenv("OUTPUT_DIR", "adapters")
    folder.export("train.sh", "transformers", {**job, "steps": 2, "finetune": "lora"})
    run_here(folder, monkeypatch)
    adapters = safetensors.torch.load_file(folder / "adapters/adapter_model.safetensors")
    assert adapters and not any("visual" in it for it in adapters)
    run_here(folder, monkeypatch, "model --max_steps 1")


def test_a_trained_tower_gets_adapters_under_its_own_names(folder, monkeypatch):
    adapters = {"vision_tower": "trained", "finetune": {"method": "lora", "targets": ["q_proj"]}}
    folder.export("train.sh", "transformers", {**save_vision_language(folder), **adapters, "steps": 1})
    save_rows(folder, asked)
    run_here(folder, monkeypatch)
    assert {name.split(".")[-3] for name in weights_in(folder, "adapter_model")} == {"q_proj", "qkv"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (lambda it: {**asked(it), "images": [f"{it}.png"] * 2}, "--set workload.images=2"),
        (lambda it: {**asked(it), "images": ["gone.png"]}, "There is no file gone.png"),
        (lambda it: {"messages": asked(it)["messages"]}, "needs images and messages"),
    ],
)
def test_other_images_than_planned_stop_it(row, message, folder, monkeypatch):
    folder.export("train.sh", "transformers", save_vision_language(folder))
    save_rows(folder, row)
    with pytest.raises(SystemExit, match=message):
        run_here(folder, monkeypatch)


def test_only_the_assistants_turns_and_their_ends_are_learned(folder, monkeypatch):
    model_of("llama").save_pretrained(folder / "model")
    chat_tokenizer().save_pretrained(folder / "model")
    words = ["w1 w2", "w3", "w3", "w4 w5"]
    turns = [{"role": role, "content": it} for role, it in zip(["user", "assistant"] * 2, words, strict=True)]
    save_rows(folder, lambda _: {"messages": turns})
    folder.export("train.sh", "transformers", {**JOB, "steps": 1, "seq_len": 32})
    program, job = run_here(folder, monkeypatch, START + " --assistant_only_loss")
    labels = program.text_samples(program.load_data(job), chat_tokenizer(), job, 1)[0]["labels"]
    assert [VOCABULARY[it] for it in labels if it >= 0] == ["w3", "<|im_end|>", "w4", "w5", "<|im_end|>"]
    assert [at for at, it in enumerate(labels) if it >= 0] == [7, 8, 15, 16, 17]


@pytest.mark.parametrize(("method", "data"), [("full", "data.jsonl"), ("lora", "classes")])
def test_a_vision_transformer_learns_its_own_classes(method, data, folder, monkeypatch, capsys):
    sizes = {**WITH_TOWER["gemma3"][1], "image_size": 32, "num_labels": 10}
    transformers.ViTForImageClassification(transformers.ViTConfig(**sizes)).save_pretrained(folder / "model")
    transformers.ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained(folder / "model")
    save_rows(folder, lambda it: {"image": f"{it}.png", "label": it})
    for colour in COLOURS:
        (folder / "classes" / colour).mkdir(parents=True)
        for index in range(8):
            Image.new("RGB", (48, 40), colour).save(folder / "classes" / colour / f"{index}.png")
    folder.export("train.sh", "transformers", {**JOB, "finetune": method})
    run_here(folder, monkeypatch, START.replace("data.jsonl", data))
    # A guess has ln 2.
    assert losses_in(capsys.readouterr().out)[-1] < 0.3
    saved = weights_in(folder, "model" if method == "full" else "adapter_model")
    assert [len(it) for name, it in saved.items() if name.endswith("classifier.weight")] == [2]
    assert (folder / "output/preprocessor_config.json").is_file()


def test_whisper_learns_to_tell_two_tones_apart(folder, monkeypatch, capsys):
    marks = ["<|endoftext|>", "<|startoftranscript|>", "<|notimestamps|>"]
    words = {it: at for at, it in enumerate([*marks, "a", "b"])}
    tokenizer = transformers.WhisperTokenizer(vocab=words, merges=[], extra_special_tokens=marks[1:])
    features = transformers.WhisperFeatureExtractor(chunk_length=1)
    transformers.WhisperProcessor(features, tokenizer).save_pretrained(folder / "model")
    sizes = {f"{part}_{key}": it for part in ("encoder", "decoder") for key, it in {"layers": 1, "ffn_dim": 32}.items()}
    ids = {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 0, "decoder_start_token_id": 1}
    config = transformers.WhisperConfig(
        **sizes, **ids, d_model=48, vocab_size=8, max_source_positions=50, max_target_positions=8
    )
    config.begin_suppress_tokens = None
    transformers.set_seed(0)
    transformers.WhisperForConditionalGeneration(config).save_pretrained(folder / "model")

    def record(seconds):
        for colour, pitch in zip(COLOURS, (300, 3000), strict=True):
            soundfile.write(folder / f"{colour}.wav", numpy.sin(numpy.arange(seconds * 44100) * pitch / 7000), 44100)

    save_rows(folder, lambda it: {"audio": f"{it}.wav", "text": "a" if it == "red" else "b"})
    folder.export("train.sh", "transformers", {**JOB, "steps": 60})
    record(2)
    with pytest.raises(SystemExit, match="longer than the 1 s"):
        run_here(folder, monkeypatch)
    record(1)
    run_here(folder, monkeypatch)
    # Three tokens are learned, of which one is a coin's toss to a model that does not hear: ln 2 / 3.
    assert losses_in(capsys.readouterr().out)[-1] < 0.2


def test_pretraining_starts_from_random_weights_on_joined_documents(folder, monkeypatch):
    model_of("llama").config.save_pretrained(folder / "model")
    chat_tokenizer().save_pretrained(folder / "model")
    save_rows(folder, lambda _: {"text": "w1 w2 w3"})
    job = {key: it for key, it in JOB.items() if key != "finetune"}
    assert "--from_scratch --learning_rate" in folder.export("train.sh", "transformers", {**job, "seq_len": 16})
    program, given = run_here(folder, monkeypatch, START + " --from_scratch")
    samples = program.text_samples(program.load_data(given), chat_tokenizer(), given, 12)
    # 64 documents of three words and an end make 16 sequences.
    assert list(samples["input_ids"]) == [[2, 3, 4, 0] * 4] * 16
