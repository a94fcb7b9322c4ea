# A TensorFlow job on the GPUs of several machines: synchronous data parallelism with all-reduce.
# If one machine holds enough GPUs, it is faster: add
#   --set cluster.nodes=1 --set cluster.machine.devices=16 --set cluster.machine.interconnect.kind=nvswitch
workload: {model: resnet-50, global_batch: 2048, software: {framework: tensorflow}}
cluster:
  machine:
    accelerator: v100-16gb
    devices: 4
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
  nodes: 4
strategy: {data: 16, sync: all_reduce}
