# A transformer that exceeds one GPU and trains for weeks. A pod slice runs it; a CPU fleet, a large
# CPU host and one large GPU do not come near.
#   rehearse advise configs/examples/tpu-pod.yaml
workload:
  model: llama-3-70b
  seq_len: 4096
  global_batch: 1024
  tokens: 200B
  software: {framework: jax}
cluster: {tpu: {accelerator: tpu-v4, chips: 512}}
