name: model-parallelism
title: What calls for model parallelism
question: >-
  Each of {devices} GPUs holds a whole copy of the model. Which of these makes that impossible?
criterion: overflow
base:
  workload: {model: gpt-2-xl, seq_len: 1024, global_batch: 256, tokens: 10B}
  cluster: {machine: a2-ultragpu-8g}
options:
  - name: small-model
    label: a small model, of {parameters} parameters
    set: {workload: {model: gpt-2}}
    loses_by: fits
  - {name: huge-data, label: a huge data set, set: {workload: {tokens: 100T}}, loses_by: fits}
  - {name: learning-rate, label: a high learning rate, loses_by: fits}
  - name: huge-model
    label: a model of {parameters} parameters
    set: {workload: {model: gpt-neox-20b}}
answer: huge-model
takeaway: >-
  A model has to be split when its weights, gradients and optimizer state exceed one device. Data is
  streamed, and a learning rate takes no memory.
assumption: >-
  Every replica keeps all of its state. Sharding the state also cures this, and stays data parallel.
flip: &flip strategy.sharding=full
control:
  label: What is sharded over the GPUs
  choices:
    - {label: Nothing}
    - {label: The optimizer's state (ZeRO-1), set: strategy.sharding=optimizer}
    - {label: The gradients too (ZeRO-2), set: strategy.sharding=gradients}
    - {label: The weights too (ZeRO-3), set: *flip}
