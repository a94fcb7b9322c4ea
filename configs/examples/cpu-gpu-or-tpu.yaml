# Work that is nearly all matrix multiplication: the generation matters more than the family.
#   rehearse advise configs/examples/cpu-gpu-or-tpu.yaml --set 'limits.kinds=[cpu]'
workload: {model: bert-large, seq_len: 512, global_batch: 256, steps: 100000}
