workload: {model: llama-3-8b, seq_len: 1024, finetune: lora, global_batch: 16}
cluster: {machine: a2-ultragpu-2g}
