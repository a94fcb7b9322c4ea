name: placement
title: Placement on an oversubscribed tree
question: >-
  {model} is fully sharded, on leaf switches whose uplinks are oversubscribed. The scheduler offers
  {nodes} machines leaf by leaf, or twice as many wherever they are free. Which is faster?
base:
  workload: {model: llama-3-8b, seq_len: 4096, global_batch: 256}
  cluster: {machine: dgx-h100, nodes: 16, fabric: {nodes_per_leaf: 8, oversubscription: 8}}
  strategy: {sharding: full, micro_batch: 1, tensor: 1, pipeline: 1, context: 1}
options:
  - name: packed
    label: "{nodes} machines, leaf by leaf"
    set: {cluster: {fabric: {placement: packed}}}
  - name: scattered
    label: twice as many, in random order
    set: {cluster: {nodes: 32, fabric: {placement: scattered}}}
    loses_by: uplinks
answer: packed
takeaway: >-
  A ring whose neighbours share a leaf leaves each leaf only once, so a few uplinks are enough for it.
  In random order nearly every hop goes up to the spine, and waits for those few uplinks.
assumption: >-
  The uplinks are too few for all the machines of a leaf at once. With enough of them, and with
  routing that spreads the flows, the order does not matter.
flip: "cluster.fabric.oversubscription=1"
control: {label: Oversubscription of the uplinks}
