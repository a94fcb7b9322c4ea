version: 1
workload:
  model: qwen3-4b
  task: grpo
  global_batch: 512
  steps: 100
  generation: {samples_per_prompt: 8, prompt_len: 256, max_prompt_len: 768, response_len: 1024, max_response_len: 3072, engine: sglang}
  rl: {updates: 4, reference_model: true, staleness: 1}
cluster: {machine: dgx-h100, nodes: 2}
strategy: {sharding: full, micro_batch: 2, generation: {devices: 8, tensor: 2}}
