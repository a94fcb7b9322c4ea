# Many GPUs with data parallelism shorten training most, since only they add arithmetic.
workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 512, tokens: 20B}
cluster: {machine: a2-highgpu-8g, nodes: 4}
strategy: {data: 32}
