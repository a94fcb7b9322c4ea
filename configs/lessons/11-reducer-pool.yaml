name: reducer-pool
title: What to put in the pool of reducers
question: >-
  {nodes} GPU machines train {model} through a reduction server. Which pool of reducers makes the run
  cheapest?
criterion: cost
base:
  workload: {model: bert-large, seq_len: 128, global_batch: 512, steps: 100000}
  cluster: {machine: a2-highgpu-8g, nodes: 4}
  strategy: {sync: reduction_server}
options:
  - name: few
    label: "{servers} CPU machines"
    set: {cluster: {servers: {machine: n1-highcpu-16, nodes: 2}}}
    loses_by: servers
  - name: gpus
    label: "{servers} GPU machines like the workers"
    set: {cluster: {servers: {machine: a2-highgpu-8g, nodes: 4}}}
    loses_by: price
  - name: matched
    label: "{servers} CPU machines, to match the workers' bandwidth"
    set: {cluster: {servers: {machine: n1-highcpu-16, nodes: 13}}}
  - name: tpu-workers
    label: the same, with TPUs as the workers
    set: {cluster: {tpu: v4-64, servers: {machine: n1-highcpu-16, nodes: 13}}}
    loses_by: cannot_run
answer: matched
takeaway: >-
  Reducers only add and forward, so they need bandwidth and no GPU. They plug into NCCL, which TPUs do
  not use. The chief and the workers run the training image, and the third pool the reduction image.
assumption: The network is what limits the job. With a large batch it is not, and few reducers do.
flip: workload.global_batch=1048576
control: {label: Samples in a step}
