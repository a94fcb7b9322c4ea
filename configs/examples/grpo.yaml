# GRPO on maths problems: 128 prompts a step, with 8 responses to each.
workload:
  model: qwen3-8b
  task: grpo
  global_batch: 1024
  steps: 300
  generation:
    samples_per_prompt: 8
    prompt_len: 256
    max_prompt_len: 1024
    response_len: 2048
    max_response_len: 8192
