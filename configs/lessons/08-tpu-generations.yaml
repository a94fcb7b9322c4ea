name: tpu-generations
title: A faster chip or a cheaper one
question: Which TPU trains {model} for less money?
criterion: cost
search: true
base:
  workload: {model: llama-2-7b, seq_len: 2048, global_batch: 512, tokens: 50B, software: {framework: jax}}
options:
  - name: v4
    label: "{devices} {accelerator} chips"
    set: {cluster: {tpu: {accelerator: tpu-v4, chips: 64}}}
    loses_by: price
  - name: v5e
    label: "{devices} {accelerator} chips"
    set: {cluster: {tpu: {accelerator: tpu-v5e, chips: 64}}}
answer: v5e
takeaway: >-
  The v4 is the faster chip, with more memory and a torus of more axes, and yet the v5e does more for
  each dollar.
assumption: List prices, and a model that fits the smaller memory of the v5e.
flip: &flip workload.model=llama-3-70b
control:
  label: Model
  choices:
    - {label: Llama 3.2 1B, set: workload.model=llama-3.2-1b}
    - {label: Llama 2 7B}
    - {label: Llama 2 13B, set: workload.model=llama-2-13b}
    - {label: Llama 3 70B, set: *flip}
