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

# The next tables have, for each provider, parts of the names of our machines.

# Where `network_tier: best` starts the machine's fast network (`sky/clouds/gcp.py`, `aws.py` and `nebius.py`).
fast_network:
  gcp: [a3-highgpu-8g]
  aws: [p4d., p4de., p5.48xlarge, p5e., p5en., p6-b, g4dn., g5., g6., g6e.]
  nebius: [h100-sxm, h200-sxm, b200-sxm, 8x-b300]
# It refuses that key for these as VMs, and takes it on a GKE cluster of them.
fast_through_kubernetes:
  gcp: [a3-megagpu-8g, a3-ultragpu-8g, a4-highgpu-8g, a4x-highgpu-4g]
# Its catalog lacks their accelerator in that cloud.
unlisted:
  azure: [H200, MI300X, GB200]
  digitalocean: [mi300x, mi325x, mi350x]
  gcp: [a4x-highgpu, g4-standard]
  nebius: [b300, rtx6000]
  runpod: [b300]
