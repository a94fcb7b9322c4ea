# SkyPilot's names, from its catalog v8 (https://github.com/skypilot-org/skypilot-catalog).

# Our provider, and its `infra`. The last three rent Kubernetes clusters.
clouds: {aws: aws, azure: azure, gcp: gcp, lambda: lambda, nebius: nebius, runpod: runpod, datacrunch: verda,
  digitalocean: do, cudo: cudo, fluidstack: fluidstack, hyperbolic: hyperbolic, ibm: ibm, oci: oci,
  paperspace: paperspace, primeintellect: primeintellect, scp: scp, seeweb: seeweb, shadeform: shadeform, vast: vast,
  coreweave: k8s, crusoe: k8s, gmicloud: k8s}
# Where it rents one node at a time.
one_node_only: [runpod, datacrunch, vast, hyperbolic]

# The first row that applies counts, both ways. `provider`, and `machine` as a part of its name, narrow a row.
accelerators:
  - {ours: h100-sxm, theirs: H100-MEGA, machine: megagpu}
  - {ours: h100-sxm, theirs: H100-SXM, provider: runpod}
  - {ours: h100-pcie, theirs: H100, provider: runpod}
  - {ours: h100-pcie, theirs: H100, machine: pcie}
  - {ours: h100-nvl, theirs: H100, provider: azure, machine: Standard_NC}
  - {ours: h100-sxm, theirs: H100}
  - {ours: h100-pcie, theirs: H100}
  - {ours: h100-nvl, theirs: H100-NVL}
  - {ours: h200, theirs: H200-SXM, provider: runpod}
  - {ours: h200, theirs: H200}
  - {ours: a100-80gb, theirs: A100-80GB-SXM, provider: runpod}
  - {ours: a100-pcie-80gb, theirs: A100-80GB, provider: runpod}
  - {ours: a100-pcie-80gb, theirs: A100-80GB, provider: azure, machine: Standard_NC}
  - {ours: a100-80gb, theirs: A100-80GB}
  - {ours: a100-pcie-80gb, theirs: A100-80GB}
  - {ours: a100-40gb, theirs: A100, machine: sxm}
  - {ours: a100-pcie-40gb, theirs: A100, provider: lambda, machine: x_a100}
  - {ours: a100-40gb, theirs: A100}
  - {ours: a100-pcie-40gb, theirs: A100}
  - {ours: rtx-pro-6000, theirs: RTX6000, provider: nebius}
  - {ours: rtx-pro-6000, theirs: RTX-PRO-6000, provider: datacrunch}
  - {ours: rtx-pro-6000, theirs: RTXPRO6000}
  - {ours: rtx-a6000, theirs: A6000, provider: lambda}
  - {ours: rtx-a6000, theirs: RTXA6000}
  - {ours: rtx-6000-ada, theirs: RTX6000-Ada}
  - {ours: rtx-3090, theirs: RTX3090}
  - {ours: rtx-4090, theirs: RTX4090}
  - {ours: rtx-5090, theirs: RTX5090}
  - {ours: v100-16gb, theirs: V100}
  - {ours: a800-80gb, theirs: A800}
  # Any other GPU has our name in capitals. A TPU has its size after the name.
  - {ours: tpu-v5e, theirs: tpu-v5litepod}

# What `setup` installs for each export, where the plan does not decide it. One that is not here needs the
# user's own checkout or image.
packages:
  pytorch: [torch]
  torchrec: [torch, torchrec]
  deepspeed: [torch, deepspeed]
  tensorflow: [tensorflow]
