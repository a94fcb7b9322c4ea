name: double-precision
title: What a precision rules out
question: A model has to be trained in {precision}. What trains it fastest?
base:
  workload: {model: gpt-2, seq_len: 1024, global_batch: 64, precision: fp64}
options:
  - {name: tpu, label: "a {accelerator} chip", set: {cluster: {tpu: v6e-1}}, loses_by: cannot_run}
  - name: inference-gpu
    label: an {accelerator}, which is made for inference
    set: {cluster: {machine: g2-standard-8}}
    loses_by: arithmetic
  - name: hpc-gpu
    label: an {accelerator}, which is made for science too
    set: {cluster: {machine: a2-highgpu-1g}}
answer: hpc-gpu
takeaway: >-
  What a workload needs rules hardware out before speed counts. TPUs have no double precision, nor
  do they run CUDA kernels, and inference GPUs have only a token of it.
assumption: The precision is really needed. Most training is content with far less.
flip: &flip workload.precision=bf16
control:
  label: Precision
  choices:
    - {label: 64 bits (fp64)}
    - {label: 32 bits (fp32), set: workload.precision=fp32}
    - {label: 16 bits (bf16), set: *flip}
