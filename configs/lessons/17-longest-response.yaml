name: longest-response
title: What sets the pace of generation
question: >-
  A step of reinforcement learning starts by generating {batch} responses from {model}, on one machine
  with {devices} GPUs. Most are short, and a few run on for many times as long. What shortens it most?
base:
  workload:
    model: qwen3-8b
    task: generation
    global_batch: 512
    generation: {samples_per_prompt: 8, prompt_len: 256, response_len: 1000, max_response_len: 16000}
  cluster: {machine: dgx-h100}
  strategy: {generation: {tensor: 1}}
options:
  - name: machines
    label: four such machines, with a copy of the model on every GPU
    set: {cluster.nodes: 4}
    loses_by: longest_response
  - name: tensor
    label: the one machine, with each copy of the model split over four GPUs
    set: {strategy.generation.tensor: 4}
  - name: as-is
    label: nothing, since one copy on each GPU needs no communication
    loses_by: longest_response
answer: tensor
takeaway: >-
  A response grows one token at a time, and each token reads all the weights. Training waits for the last response,
  so more copies of the model only leave more GPUs idle. Splitting a copy makes each token faster.
assumption: >-
  The batch is small enough that the long responses take longer than all the others together. With many more
  responses, throughput counts, and more machines win.
flip: workload.global_batch=16384
control: {label: Responses in a step}
