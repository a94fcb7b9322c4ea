# What calls for model parallelism is a model whose state exceeds one device. `simulate` shows that
# plain replicas do not fit, and `advise` finds the ways to split it.
workload: {model: gpt-neox-20b, seq_len: 2048, global_batch: 256}
cluster: {machine: a2-ultragpu-8g}
strategy: {}
