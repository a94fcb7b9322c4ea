workload: {model: gpt-2, seq_len: 1024, global_batch: 64}
cluster: {machine: a2-highgpu-8g}
strategy: {micro_batch: 4}
