"""Writes a tiny Llama with its tokenizer, and data that it can learn, into a folder."""

import json
import random
import sys
from pathlib import Path

import tokenizers
import transformers

folder = Path(sys.argv[1])
words = ["<eos>", *(f"w{index}" for index in range(63))]
core = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: index for index, word in enumerate(words)}, "w0"))
core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<eos>").save_pretrained(folder / "model")

transformers.set_seed(0)
config = transformers.LlamaConfig(
    vocab_size=64, hidden_size=64, intermediate_size=128, num_hidden_layers=2, num_attention_heads=4
)
transformers.LlamaForCausalLM(config).save_pretrained(folder / "model")

with (folder / "data.jsonl").open("w") as data:
    for _ in range(256):
        length = random.randrange(4, 30)
        print(json.dumps({"text": " ".join(words[1:length]), "label": int(length > 16)}), file=data)
