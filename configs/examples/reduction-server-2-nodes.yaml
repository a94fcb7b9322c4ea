# On 2 nodes a ring sends the gradient once, just as reducers do, so that they save no bytes.
workload: {model: bert-large, seq_len: 128, global_batch: 256}
cluster: {machine: a2-highgpu-8g, nodes: 2, servers: {machine: n1-highcpu-16, nodes: 7}}
strategy: {sync: reduction_server}
