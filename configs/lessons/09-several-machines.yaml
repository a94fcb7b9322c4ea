name: several-machines
title: One machine or several
question: >-
  A TensorFlow job trains {model}, and has {nodes} machines with {devices} GPUs in all. Which strategy
  finishes first?
base:
  workload: {model: resnet-50, global_batch: 2048, software: {framework: tensorflow}}
  cluster:
    machine: {accelerator: v100-16gb, devices: 4, nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}}
    nodes: 4
options:
  - name: mirrored
    label: MirroredStrategy, which stays on one machine
    set: {cluster: {nodes: 1}}
    loses_by: arithmetic
  - name: multi-worker
    label: MultiWorkerMirroredStrategy, with one chief and the rest as workers
  - name: parameter-server
    label: ParameterServerStrategy, with one more machine as the server
    set: {cluster: {servers: {nodes: 1}}, strategy: {sync: parameter_server}}
    loses_by: servers
answer: multi-worker
takeaway: >-
  An all-reduce among the workers uses every GPU, and no one machine has to carry all the traffic. On
  Vertex AI that is a custom job with the chief in the first pool and the workers in the second.
assumption: >-
  The network is fast enough for the gradients. One machine that held all the GPUs would be faster.
flip: cluster.machine.nics.bandwidth=1 Gbit/s
control: {label: Network bandwidth of each machine}
