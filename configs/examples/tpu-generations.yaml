# TPU v4 is faster for each chip, and v5e does more for each dollar.
#   rehearse advise configs/examples/tpu-generations.yaml --set cluster.tpu.accelerator=tpu-v4
workload:
  model: llama-2-7b
  seq_len: 2048
  global_batch: 512
  tokens: 50B
  software: {framework: jax}
cluster: {tpu: {accelerator: tpu-v5e, chips: 64}}
