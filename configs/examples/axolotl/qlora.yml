# A configuration of Axolotl, for `rehearse import`.
base_model: meta-llama/Llama-3.1-8B
adapter: qlora
load_in_4bit: true
lora_r: 16
lora_target_linear: true
sequence_len: 2048
micro_batch_size: 2
gradient_accumulation_steps: 8
max_steps: 1000
gradient_checkpointing: true
bf16: auto
learning_rate: 0.0002
datasets:
  - {path: data.jsonl, type: chat_template}
