# Two racks joined by one slow link, and a straggler in the second.
workload: {model: llama-3-8b, seq_len: 4096, global_batch: 256}
cluster:
  machine: dgx-a100-80gb
  nodes: 4
  network:
    switches: [rack-a, rack-b]
    links:
      - {from: "node[0-1]", to: rack-a, bandwidth: 1600 Gbit/s}
      - {from: "node[2-3]", to: rack-b, bandwidth: 1600 Gbit/s}
      - {from: rack-a, to: rack-b, bandwidth: 100 Gbit/s, latency: 20 us}
  faults: [{node: 3, device: 0, compute_factor: 0.9}]
strategy: {pipeline: 2, sharding: optimizer}
