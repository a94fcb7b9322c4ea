version: 1
workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 512}
cluster:
  machine: dgx-h100
  nodes: 8
  fabric: {nodes_per_leaf: 2, oversubscription: 2, routing: ecmp, queue_pairs: 4, placement: scattered}
  sites: {count: 2, bandwidth: 10 Gbit/s, latency: 20 ms}
strategy: {micro_batch: 2, sync: diloco, sync_steps: 50, sync_precision: bf16}
