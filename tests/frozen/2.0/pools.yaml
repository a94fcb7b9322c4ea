version: 1
workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 256}
cluster:
  pools: [{machine: dgx-h100, nodes: 1}, {machine: dgx-a100-80gb, nodes: 1}]
strategy: {micro_batch: 2, batch_shares: [22, 10]}
