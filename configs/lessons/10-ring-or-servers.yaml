name: ring-or-servers
title: Ring, reduction server or parameter server
question: >-
  {nodes} machines train {model} over a network that cannot keep up with them. How are the gradients
  best summed?
base:
  workload: {model: bert-large, seq_len: 128, global_batch: 1024, steps: 100000}
  cluster: {machine: a2-highgpu-8g, nodes: 8, servers: {machine: n1-highcpu-16, nodes: 25}}
options:
  - name: ring
    label: an all-reduce among the workers
    set: {cluster: {servers: null}}
    loses_by: nic
  - name: reducers
    label: "{servers} reducers, which each sum an equal slice"
    set: {strategy: {sync: reduction_server}}
  - name: parameter-servers
    label: "{servers} parameter servers, which each hold whole tensors"
    set: {strategy: {sync: parameter_server}}
    loses_by: servers
answer: reducers
takeaway: >-
  A ring sends nearly twice the gradient from each node, and reducers take it just once. Parameter
  servers take it once too, but the one with the largest tensor holds all the others up.
assumption: The reducers together have the bandwidth of the workers.
flip: cluster.servers.nodes=8
control: {label: Number of servers}
