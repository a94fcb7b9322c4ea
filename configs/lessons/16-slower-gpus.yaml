name: slower-gpus
title: Slower GPUs beside fast ones
question: >-
  A lab trains {model} on a machine of H100 GPUs, and has an idle machine of A100 GPUs beside it.
  Which is fastest?
base:
  workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 256}
  cluster:
    pools:
      - machine: {base: dgx-h100, nics: {count: 1, bandwidth: 200 Gbit/s}}
      - machine: {base: dgx-a100-80gb, nics: {count: 1, bandwidth: 200 Gbit/s}}
  strategy: {tensor: 1, pipeline: 1, context: 1, micro_batch: 2}
options:
  - name: alone
    label: the H100 machine alone
    set: {cluster.machine: dgx-h100}
    loses_by: arithmetic
  - name: equal
    label: both machines, with equal shares of the batch
    set: {strategy: {batch_shares: [16, 16]}}
    loses_by: arithmetic
  - name: unequal
    label: both machines, with about twice as many samples for an H100 as for an A100
    set: {strategy: {batch_shares: [22, 10]}}
answer: unequal
takeaway: >-
  Every step waits for its slowest GPU. With equal shares that is an A100, and the H100s idle. With
  shares in proportion to their speeds all finish together, and their speeds add up.
assumption: >-
  The network between the two machines can carry the gradients in much less than a step. If it cannot,
  the slower machine is better left out.
flip: "cluster.pools[1].machine.nics.bandwidth=10 Gbit/s"
control: {label: Network bandwidth of the A100 machine}
