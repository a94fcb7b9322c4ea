# On 8 nodes, reducers pay in time and in money. Compare `--set strategy.sync=all_reduce`, and see
# the ring win again with `--set cluster.servers.nodes=10`.
workload: {model: bert-large, seq_len: 128, global_batch: 1024, steps: 100000}
cluster: {machine: a2-highgpu-8g, nodes: 8, servers: {machine: n1-highcpu-16, nodes: 25}}
strategy: {sync: reduction_server, gradient_precision: fp32}
