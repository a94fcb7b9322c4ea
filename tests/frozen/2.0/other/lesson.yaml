title: What a precision costs
question: A model has to be trained in {precision}. What trains it faster?
base:
  workload: {model: gpt-2, seq_len: 1024, global_batch: 64, precision: fp64}
options:
  - {name: l40s, label: an L40S, set: {cluster: {machine: {accelerator: l40s, devices: 1}}}}
  - {name: v100, label: a V100, set: {cluster: {machine: {accelerator: v100-32gb, devices: 1}}}}
answer: v100
flip: workload.precision=bf16
control:
  label: Precision
  choices: [{label: 64 bits}, {label: 16 bits, set: workload.precision=bf16}]
