# Rates are dense peaks, and every bandwidth is one direction. docs/catalog.md explains the keys.
# `sustained` is the best measured bf16 matmul over the peak, from
# https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md. Where it is
# listed as unverified, it is a model-labelled estimate from the part's power limit and its siblings.
version: 1
accelerators:
  - name: k80
    title: NVIDIA K80
    maker: NVIDIA
    aliases: [tesla-k80, nvidia-tesla-k80, NVIDIA_TESLA_K80]
    kind: gpu
    architecture: kepler
    year: 2012
    flops: {fp64: 1.46 TFLOP/s, fp32: 4.37 TFLOP/s}
    sustained: 0.8
    memory: 11.17 GiB
    memory_bandwidth: 240 GB/s
    cores: 13
    attention: unfused
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    host_bandwidth: 15.75 GB/s
    source:
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
    unverified: [memory, host_bandwidth, interconnect, sustained]
    note: "One of the two dies of a board, the unit that clouds rent; board figures halved, boost clock (2.8 fp32 at base clock). Retired on Google Cloud."
  - name: p100
    title: NVIDIA P100
    maker: NVIDIA
    aliases: [tesla-p100, nvidia-tesla-p100, NVIDIA_TESLA_P100, p100-pcie]
    kind: gpu
    architecture: pascal
    year: 2016
    flops: {fp64: 4.7 TFLOP/s, fp32: 9.3 TFLOP/s, fp16: 18.7 TFLOP/s}
    sustained: 0.85
    memory: 16 GiB
    memory_bandwidth: 732 GB/s
    cores: 56
    attention: unfused
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    host_bandwidth: 15.75 GB/s
    source:
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [memory, host_bandwidth, sustained]
    note: "PCIe card; no tensor cores. The SXM2 part has 5.3 / 10.6 / 21.2 TFLOP/s, 300 W and NVLink of 80 GB/s. Older drivers report 16280 MiB."
  - name: v100-16gb
    title: NVIDIA V100 16GB
    maker: NVIDIA
    aliases: [v100, tesla-v100, v100-sxm2, v100-sxm2-16gb, nvidia-tesla-v100, NVIDIA_TESLA_V100]
    kind: gpu
    architecture: volta
    year: 2017
    flops: {fp64: 7.8 TFLOP/s, fp32: 15.7 TFLOP/s, fp16: 125 TFLOP/s}
    sustained: 0.85
    memory: 16 GiB
    memory_bandwidth: 900 GB/s
    cores: 80
    attention: unfused
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    host_bandwidth: 15.75 GB/s
    source:
      - https://images.nvidia.com/content/technologies/volta/pdf/volta-v100-datasheet-update-us-1165301-r5.pdf
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [memory, host_bandwidth, sustained]
    note: "SXM2. Eight GPUs form a hybrid cube mesh without a switch, except in DGX-2. The PCIe card has 7 / 14 / 112 TFLOP/s. Older drivers report 16160 MiB."
  - name: v100-32gb
    title: NVIDIA V100 32GB
    maker: NVIDIA
    aliases: [v100-32, v100-sxm2-32gb, v100-sxm3, tesla-v100-32gb]
    kind: gpu
    architecture: volta
    year: 2017
    flops: {fp64: 7.8 TFLOP/s, fp32: 15.7 TFLOP/s, fp16: 125 TFLOP/s}
    sustained: 0.85
    memory: 32 GiB
    memory_bandwidth: 900 GB/s
    cores: 80
    attention: unfused
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    host_bandwidth: 15.75 GB/s
    source:
      - https://images.nvidia.com/content/technologies/volta/pdf/volta-v100-datasheet-update-us-1165301-r5.pdf
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
      - https://github.com/aws/karpenter-provider-aws/blob/main/website/content/en/preview/reference/instance-types.md
    unverified: [host_bandwidth, sustained]
    note: "SXM2. Older drivers report 32510 MiB (unverified)."
  - name: t4
    title: NVIDIA T4
    maker: NVIDIA
    aliases: [tesla-t4, nvidia-t4, nvidia-tesla-t4, NVIDIA_TESLA_T4]
    kind: gpu
    architecture: turing
    year: 2018
    flops: {fp64: 0.25 TFLOP/s, fp32: 8.1 TFLOP/s, fp16: 65 TFLOP/s}
    sustained: 0.42
    memory: 15 GiB
    memory_bandwidth: 320 GB/s
    cores: 40
    attention: flash1
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s, peer_to_peer: false}
    host_bandwidth: 15.75 GB/s
    source:
      - https://www.nvidia.com/content/dam/en-zz/Solutions/Data-Center/tesla-t4/t4-tensor-core-datasheet-951643.pdf
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
    unverified: [interconnect, flops.fp64, host_bandwidth, sustained]
    note: "Peak assumes the 1590 MHz boost clock; the base clock is 585 MHz and the 70 W limit holds sustained rates well under peak."
  - name: l4
    title: NVIDIA L4
    maker: NVIDIA
    aliases: [nvidia-l4, NVIDIA_L4]
    kind: gpu
    architecture: ada
    year: 2022
    flops: {fp64: 0.49 TFLOP/s, fp32: 30.3 TFLOP/s, tf32: 60 TFLOP/s, fp16: 121 TFLOP/s, bf16: 121 TFLOP/s, fp8: 242 TFLOP/s}
    sustained: 0.55
    memory: 22.49 GiB
    memory_bandwidth: 300 GB/s
    cores: 58
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s, peer_to_peer: false}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/l4/
      - https://github.com/winston-zhang-orz/gpu-specs/blob/main/specs.md
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
    unverified: [interconnect, host_bandwidth, sustained]
    note: "Memory with ECC on. Peak assumes the 2040 MHz boost clock; the base clock is 795 MHz."
  - name: a10g
    title: NVIDIA A10G
    maker: NVIDIA
    aliases: [nvidia-a10g]
    kind: gpu
    architecture: ampere
    year: 2020
    flops: {fp64: 0.5 TFLOP/s, fp32: 35 TFLOP/s, tf32: 35 TFLOP/s, fp16: 70 TFLOP/s, bf16: 70 TFLOP/s}
    sustained: 0.9
    memory: 22.49 GiB
    memory_bandwidth: 600 GB/s
    cores: 80
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s, peer_to_peer: false}
    host_bandwidth: 31.5 GB/s
    source:
      - https://d1.awsstatic.com/product-marketing/ec2/NVIDIA_AWS_A10G_DataSheet_FINAL_02_17_2022.pdf
    unverified: [interconnect, flops.fp64, flops.bf16, cores, host_bandwidth, source, sustained]
    note: "The AWS part. Not the A10 (125 TFLOP/s fp16, 150 W), whose figures several public tables give for it. The 35 / 35 / 70 figures are second-hand quotations of the data sheet."
  - name: l40s
    title: NVIDIA L40S
    maker: NVIDIA
    aliases: [nvidia-l40s]
    kind: gpu
    architecture: ada
    year: 2022
    flops: {fp64: 1.4 TFLOP/s, fp32: 91.6 TFLOP/s, tf32: 183 TFLOP/s, fp16: 362 TFLOP/s, bf16: 362 TFLOP/s, fp8: 733 TFLOP/s}
    sustained: 0.65
    memory: 44.99 GiB
    memory_bandwidth: 864 GB/s
    cores: 142
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/l40s/
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/winston-zhang-orz/gpu-specs/blob/main/specs.md
    unverified: [cores, host_bandwidth, sustained]
    note: "Memory with ECC on. Not the L40 (181 TFLOP/s bf16)."
  - name: rtx-pro-6000
    title: NVIDIA RTX PRO 6000
    maker: NVIDIA
    aliases: [nvidia-rtx-pro-6000, NVIDIA_RTX_PRO_6000]
    kind: gpu
    architecture: blackwell_workstation
    year: 2025
    flops: {fp32: 117 TFLOP/s, tf32: 233.9 TFLOP/s, fp16: 467.8 TFLOP/s, bf16: 467.8 TFLOP/s, fp8: 935.6 TFLOP/s}
    sustained: 0.75
    memory: 95.59 GiB
    memory_bandwidth: 1597 GB/s
    cores: 188
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 63 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://github.com/ai-dynamo/aiconfigurator/tree/main/aic-core/src/aiconfigurator_core/systems
      - https://www.nvidia.com/en-us/data-center/rtx-pro-6000-blackwell-server-edition/
    unverified: [flops, memory_bandwidth, cores, sustained]
    note: "The server edition at 2430 MHz. The workstation card has 1792 GB/s. Its kernels are not those of the B200."
  - name: a100-40gb
    title: NVIDIA A100 40GB
    maker: NVIDIA
    aliases: [a100, a100-40, a100-sxm4-40gb, nvidia-tesla-a100, NVIDIA_TESLA_A100]
    kind: gpu
    architecture: ampere
    year: 2020
    flops: {fp64: 19.5 TFLOP/s, fp32: 19.5 TFLOP/s, tf32: 156 TFLOP/s, fp16: 312 TFLOP/s, bf16: 312 TFLOP/s}
    sustained: 0.87
    memory: 40 GiB
    memory_bandwidth: 1555 GB/s
    cores: 108
    attention: flash2
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/a100/
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
      - https://github.com/winston-zhang-orz/gpu-specs/blob/main/specs.md
      - https://github.com/aws/karpenter-provider-aws/blob/main/website/content/en/preview/reference/instance-types.md
    unverified: [host_bandwidth, sustained]
    note: "SXM4. Google Cloud uses the bare name A100 for this part."
  - name: a100-80gb
    title: NVIDIA A100 80GB
    maker: NVIDIA
    aliases: [a100-80, a100-sxm4-80gb, a100-sxm, nvidia-a100-80gb, NVIDIA_A100_80GB]
    kind: gpu
    architecture: ampere
    year: 2020
    flops: {fp64: 19.5 TFLOP/s, fp32: 19.5 TFLOP/s, tf32: 156 TFLOP/s, fp16: 312 TFLOP/s, bf16: 312 TFLOP/s}
    sustained: 0.87
    memory: 80 GiB
    memory_bandwidth: 2039 GB/s
    cores: 108
    attention: flash2
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/a100/
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
      - https://github.com/winston-zhang-orz/gpu-specs/blob/main/specs.md
      - https://github.com/aws/karpenter-provider-aws/blob/main/website/content/en/preview/reference/instance-types.md
    unverified: [host_bandwidth]
    note: "SXM4."
  - name: a100-pcie-40gb
    title: NVIDIA A100 PCIe 40GB
    maker: NVIDIA
    aliases: [a100-pcie, a100-40gb-pcie]
    kind: gpu
    architecture: ampere
    year: 2020
    flops: {fp64: 19.5 TFLOP/s, fp32: 19.5 TFLOP/s, tf32: 156 TFLOP/s, fp16: 312 TFLOP/s, bf16: 312 TFLOP/s}
    sustained: 0.78
    memory: 40 GiB
    memory_bandwidth: 1555 GB/s
    cores: 108
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/a100/
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
      - https://github.com/winston-zhang-orz/gpu-specs/blob/main/specs.md
    unverified: [host_bandwidth, sustained]
    note: "An optional bridge joins pairs of cards by NVLink at 300 GB/s (unverified)."
  - name: a100-pcie-80gb
    title: NVIDIA A100 PCIe 80GB
    maker: NVIDIA
    aliases: [a100-80gb-pcie]
    kind: gpu
    architecture: ampere
    year: 2020
    flops: {fp64: 19.5 TFLOP/s, fp32: 19.5 TFLOP/s, tf32: 156 TFLOP/s, fp16: 312 TFLOP/s, bf16: 312 TFLOP/s}
    sustained: 0.81
    memory: 80 GiB
    memory_bandwidth: 1935 GB/s
    cores: 108
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/a100/
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/winston-zhang-orz/gpu-specs/blob/main/specs.md
    unverified: [host_bandwidth]
    note: "An optional bridge joins pairs of cards by NVLink at 300 GB/s (unverified)."
  - name: a800-80gb
    title: NVIDIA A800
    maker: NVIDIA
    aliases: [a800, a800-sxm4-80gb]
    kind: gpu
    architecture: ampere
    year: 2020
    flops: {fp64: 19.5 TFLOP/s, fp32: 19.5 TFLOP/s, tf32: 156 TFLOP/s, fp16: 312 TFLOP/s, bf16: 312 TFLOP/s}
    sustained: 0.87
    memory: 80 GiB
    memory_bandwidth: 2039 GB/s
    cores: 108
    attention: flash2
    interconnect: {kind: nvswitch, bandwidth: 200 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/a100/
    unverified: [all]
    note: "Export variant: A100 80 GB SXM figures with NVLink cut by a third."
  - name: h100-sxm
    title: NVIDIA H100
    maker: NVIDIA
    aliases: [h100, h100-80gb, h100-sxm5, h100-80gb-hbm3, h100-mega, nvidia-h100-80gb, nvidia-h100-mega-80gb, NVIDIA_H100_80GB, NVIDIA_H100_MEGA_80GB]
    kind: gpu
    architecture: hopper
    year: 2022
    flops: {fp64: 67 TFLOP/s, fp32: 67 TFLOP/s, tf32: 494.5 TFLOP/s, fp16: 989 TFLOP/s, bf16: 989 TFLOP/s, fp8: 1979 TFLOP/s}
    sustained: 0.8
    memory: 79.65 GiB
    memory_bandwidth: 3350 GB/s
    cores: 132
    attention: flash3
    switch_reduction: true
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/h100/
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
    unverified: [host_bandwidth]
    note: "CUDA sees about 79.2 GiB of the reported total. Best measured fp8 matmul: 1402.6 TFLOP/s."
  - name: h100-pcie
    title: NVIDIA H100 PCIe
    maker: NVIDIA
    aliases: [h100-pcie-80gb]
    kind: gpu
    architecture: hopper
    year: 2022
    flops: {fp64: 51 TFLOP/s, fp32: 51.2 TFLOP/s, tf32: 378 TFLOP/s, fp16: 756 TFLOP/s, bf16: 756 TFLOP/s, fp8: 1513 TFLOP/s}
    sustained: 0.62
    memory: 79.65 GiB
    memory_bandwidth: 2000 GB/s
    cores: 114
    attention: flash3
    interconnect: {kind: pcie, bandwidth: 63 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/h100/
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
      - https://github.com/winston-zhang-orz/gpu-specs/blob/main/specs.md
    unverified: [memory, host_bandwidth, sustained]
    note: "Not the H100 NVL (94 GB, 835 TFLOP/s bf16). An optional bridge joins pairs of cards by NVLink at 300 GB/s (unverified)."
  - name: h100-nvl
    title: NVIDIA H100 NVL
    maker: NVIDIA
    kind: gpu
    architecture: hopper
    year: 2022
    flops: {fp32: 60 TFLOP/s, tf32: 417.5 TFLOP/s, fp16: 835.5 TFLOP/s, bf16: 835.5 TFLOP/s, fp8: 1670.5 TFLOP/s}
    sustained: 0.6
    memory: 93.58 GiB
    memory_bandwidth: 3900 GB/s
    cores: 132
    attention: flash3
    interconnect: {kind: pcie, bandwidth: 63 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/h100/
    unverified: [flops, memory, memory_bandwidth, cores, sustained]
    note: "Second-hand. A bridge can join two cards by NVLink, which clouds do not promise."
  - name: h800
    title: NVIDIA H800
    maker: NVIDIA
    aliases: [h800-sxm, h800-80gb]
    kind: gpu
    architecture: hopper
    year: 2022
    flops: {fp64: 1 TFLOP/s, fp32: 67 TFLOP/s, tf32: 494.5 TFLOP/s, fp16: 989 TFLOP/s, bf16: 989 TFLOP/s, fp8: 1979 TFLOP/s}
    sustained: 0.8
    memory: 79.65 GiB
    memory_bandwidth: 3350 GB/s
    cores: 132
    attention: flash3
    switch_reduction: true
    interconnect: {kind: nvswitch, bandwidth: 200 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://github.com/astroC86/gpu-datasheet
      - https://arxiv.org/abs/2505.09343
      - https://arxiv.org/abs/2412.19437
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
    unverified: [flops.fp64, flops.fp32, flops.tf32, memory, host_bandwidth, sustained]
    note: "Export variant of the H100 SXM. NVLink delivers about 160 GB/s in practice."
  - name: h200
    title: NVIDIA H200
    maker: NVIDIA
    aliases: [h200-sxm, h200-141gb, nvidia-h200-141gb, NVIDIA_H200_141GB]
    kind: gpu
    architecture: hopper
    year: 2022
    flops: {fp64: 67 TFLOP/s, fp32: 67 TFLOP/s, tf32: 494.5 TFLOP/s, fp16: 989 TFLOP/s, bf16: 989 TFLOP/s, fp8: 1979 TFLOP/s}
    sustained: 0.8
    memory: 140.4 GiB
    memory_bandwidth: 4800 GB/s
    cores: 132
    attention: flash3
    switch_reduction: true
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/h200/
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
    unverified: [host_bandwidth]
    note: "Same compute as the H100 SXM. Best measured fp8 matmul: 1453.4 TFLOP/s."
  - name: gh200
    title: NVIDIA GH200
    maker: NVIDIA
    aliases: [gh200-96gb]
    kind: gpu
    arm_host: true
    architecture: hopper
    year: 2022
    flops: {fp32: 67 TFLOP/s, tf32: 494.5 TFLOP/s, fp16: 989 TFLOP/s, bf16: 989 TFLOP/s, fp8: 1979 TFLOP/s}
    sustained: 0.82
    memory: 96 GiB
    memory_bandwidth: 4000 GB/s
    cores: 132
    attention: flash3
    interconnect: {kind: pcie, bandwidth: 63 GB/s}
    host_bandwidth: 450 GB/s
    source:
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [memory, cores, interconnect, host_bandwidth, sustained]
    note: "The 96 GB part that Lambda rents, beside an Arm host. The 141 GB part has 4800 GB/s and reached 828.6 TFLOP/s."
  - name: h20
    title: NVIDIA H20
    maker: NVIDIA
    kind: gpu
    architecture: hopper
    year: 2022
    flops: {fp32: 44 TFLOP/s, tf32: 74 TFLOP/s, fp16: 148 TFLOP/s, bf16: 148 TFLOP/s, fp8: 296 TFLOP/s}
    sustained: 0.93
    half_rate: true
    memory: 96 GiB
    memory_bandwidth: 4096 GB/s
    cores: 78
    attention: flash3
    switch_reduction: true
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://github.com/alibaba/InferSim/blob/main/hardware/gpu.py
    unverified: [flops.fp32, flops.tf32, memory, memory_bandwidth, host_bandwidth, sustained]
    note: "Second-hand."
  - name: b200
    title: NVIDIA B200
    maker: NVIDIA
    aliases: [b200-sxm, hgx-b200, b200-180gb, nvidia-b200, NVIDIA_B200]
    kind: gpu
    architecture: blackwell
    year: 2025
    flops: {fp64: 37 TFLOP/s, fp32: 75 TFLOP/s, tf32: 1125 TFLOP/s, fp16: 2250 TFLOP/s, bf16: 2250 TFLOP/s, fp8: 4500 TFLOP/s}
    sustained: 0.78
    memory: 179.06 GiB
    memory_bandwidth: 8000 GB/s
    cores: 148
    attention: flash3
    switch_reduction: true
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://resources.nvidia.com/en-us-dgx-systems/dgx-b200-datasheet
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
      - https://github.com/aws/karpenter-provider-aws/blob/main/website/content/en/preview/reference/instance-types.md
    unverified: [flops.fp64, flops.fp32, cores, host_bandwidth]
    note: "HGX part. Some tables give 80 TFLOP/s fp32 and 7700 GB/s. Best measured fp8 matmul: 3432.5 TFLOP/s."
  - name: gb200
    title: NVIDIA GB200
    maker: NVIDIA
    aliases: [gb200-nvl72, nvidia-gb200, NVIDIA_GB200]
    kind: gpu
    arm_host: true
    architecture: blackwell
    year: 2025
    flops: {fp64: 40 TFLOP/s, fp32: 80 TFLOP/s, tf32: 1250 TFLOP/s, fp16: 2500 TFLOP/s, bf16: 2500 TFLOP/s, fp8: 5000 TFLOP/s}
    sustained: 0.73
    memory: 185.03 GiB
    memory_bandwidth: 8000 GB/s
    cores: 152
    attention: flash3
    switch_reduction: true
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    host_bandwidth: 225 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/gb200-nvl72/
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [flops.fp64, cores, host_bandwidth]
    note: "One GPU, not the two-GPU superchip. The NVLink domain spans 72 GPUs (18 nodes of 4). The host link is NVLink-C2C, not PCIe. Best measured fp8 matmul: 3615.6 TFLOP/s."
  - name: b300
    title: NVIDIA B300
    maker: NVIDIA
    aliases: [hgx-b300]
    kind: gpu
    architecture: blackwell
    year: 2025
    flops: {fp32: 80 TFLOP/s, tf32: 1125 TFLOP/s, fp16: 2250 TFLOP/s, bf16: 2250 TFLOP/s, fp8: 4500 TFLOP/s}
    sustained: 0.79
    memory: 268.59 GiB
    memory_bandwidth: 8000 GB/s
    cores: 148
    attention: flash3
    switch_reduction: true
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    host_bandwidth: 126 GB/s
    source:
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
      - https://github.com/ai-dynamo/aiconfigurator/tree/main/aic-core/src/aiconfigurator_core/systems
    unverified: [cores]
    note: "One source gives 7750 GB/s."
  - name: gb300
    title: NVIDIA GB300
    maker: NVIDIA
    aliases: [gb300-nvl72]
    kind: gpu
    arm_host: true
    architecture: blackwell
    year: 2025
    flops: {fp32: 80 TFLOP/s, tf32: 1250 TFLOP/s, fp16: 2500 TFLOP/s, bf16: 2500 TFLOP/s, fp8: 5000 TFLOP/s}
    sustained: 0.73
    memory: 277.55 GiB
    memory_bandwidth: 8000 GB/s
    cores: 152
    attention: flash3
    switch_reduction: true
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    host_bandwidth: 225 GB/s
    source:
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
      - https://github.com/ai-dynamo/aiconfigurator/tree/main/aic-core/src/aiconfigurator_core/systems
    unverified: [cores, host_bandwidth, sustained]
    note: "4 in a node, and 72 in an NVLink domain."
  - name: mi250x
    title: AMD MI250X
    maker: AMD
    aliases: [mi250-x, instinct-mi250x, amd-mi250x]
    kind: gpu
    architecture: cdna2
    year: 2021
    flops: {fp64: 95.7 TFLOP/s, fp32: 47.9 TFLOP/s, fp16: 383 TFLOP/s, bf16: 383 TFLOP/s}
    sustained: 0.6
    memory: 127.97 GiB
    memory_bandwidth: 3277 GB/s
    cores: 220
    attention: flash2
    interconnect: {kind: xgmi, bandwidth: 350 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.amd.com/en/products/accelerators/instinct/mi200/mi250x.html
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [flops.fp64, memory, host_bandwidth, sustained]
    note: "The whole module. Software sees two devices (GCDs), each with half of every figure, and Frontier and LUMI papers usually count GCDs. Links are point to point at 50 GB/s each. fp32 matrix peak is 95.7 (unverified)."
  - name: mi300x
    title: AMD MI300X
    maker: AMD
    aliases: [mi300, instinct-mi300x, amd-mi300x]
    kind: gpu
    architecture: cdna3
    year: 2023
    flops: {fp64: 163.4 TFLOP/s, fp32: 163.4 TFLOP/s, tf32: 653.7 TFLOP/s, fp16: 1307 TFLOP/s, bf16: 1307 TFLOP/s, fp8: 2615 TFLOP/s}
    sustained: 0.51
    memory: 191.98 GiB
    memory_bandwidth: 5300 GB/s
    cores: 304
    attention: flash2
    interconnect: {kind: xgmi, bandwidth: 448 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://www.amd.com/en/products/accelerators/instinct/mi300/mi300x.html
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [flops.fp64, memory, host_bandwidth]
    note: "Full mesh without a switch: 64 GB/s to each peer, so a group of k devices has (k-1) x 64 GB/s."
  - name: mi325x
    title: AMD MI325X
    maker: AMD
    kind: gpu
    architecture: cdna3
    year: 2023
    flops: {fp32: 163.4 TFLOP/s, tf32: 653.7 TFLOP/s, fp16: 1300 TFLOP/s, bf16: 1300 TFLOP/s, fp8: 2610 TFLOP/s}
    sustained: 0.6
    memory: 256 GiB
    memory_bandwidth: 6000 GB/s
    cores: 304
    attention: flash2
    interconnect: {kind: xgmi, bandwidth: 448 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [memory, cores, host_bandwidth]
    note: "Memory is the nominal figure."
  - name: mi350x
    title: AMD MI350X
    maker: AMD
    kind: gpu
    architecture: cdna4
    year: 2025
    flops: {fp32: 144.2 TFLOP/s, fp16: 2300 TFLOP/s, bf16: 2300 TFLOP/s, fp8: 4600 TFLOP/s}
    sustained: 0.55
    memory: 288 GiB
    memory_bandwidth: 8000 GB/s
    cores: 256
    attention: flash2
    interconnect: {kind: xgmi, bandwidth: 535.5 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://www.amd.com/en/products/accelerators/instinct/mi350/mi350x.html
    unverified: [flops, memory, memory_bandwidth, cores, interconnect, host_bandwidth, sustained]
    note: "Second-hand. The MI355X at 1000 W."
  - name: mi355x
    title: AMD MI355X
    maker: AMD
    kind: gpu
    architecture: cdna4
    year: 2025
    flops: {fp32: 157.3 TFLOP/s, fp16: 2500 TFLOP/s, bf16: 2500 TFLOP/s, fp8: 5000 TFLOP/s}
    sustained: 0.63
    memory: 288 GiB
    memory_bandwidth: 8000 GB/s
    cores: 256
    attention: flash2
    interconnect: {kind: xgmi, bandwidth: 535.5 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [memory, cores, host_bandwidth]
    note: "Memory is the nominal figure."
  - name: a40
    title: NVIDIA A40
    maker: NVIDIA
    kind: gpu
    architecture: ampere
    year: 2020
    flops: {fp32: 37.4 TFLOP/s, tf32: 74.8 TFLOP/s, fp16: 149.7 TFLOP/s, bf16: 149.7 TFLOP/s}
    sustained: 0.75
    memory: 44.99 GiB
    memory_bandwidth: 696 GB/s
    cores: 84
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.nvidia.com/en-us/data-center/a40/
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
    unverified: [flops, memory, memory_bandwidth, cores, sustained]
    note: "Second-hand. Memory with ECC on."
  - name: rtx-a6000
    title: NVIDIA RTX A6000
    maker: NVIDIA
    aliases: [a6000]
    kind: gpu
    architecture: ampere
    year: 2020
    flops: {fp32: 38.7 TFLOP/s, tf32: 77.4 TFLOP/s, fp16: 154.8 TFLOP/s, bf16: 154.8 TFLOP/s}
    sustained: 0.75
    memory: 47.99 GiB
    memory_bandwidth: 768 GB/s
    cores: 84
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
    unverified: [flops, memory, memory_bandwidth, cores, sustained]
    note: "Second-hand."
  - name: rtx-6000-ada
    title: NVIDIA RTX 6000 Ada
    maker: NVIDIA
    kind: gpu
    architecture: ada
    year: 2022
    flops: {fp32: 91.1 TFLOP/s, tf32: 182.1 TFLOP/s, fp16: 364.2 TFLOP/s, bf16: 364.2 TFLOP/s, fp8: 728.5 TFLOP/s}
    sustained: 0.55
    memory: 47.99 GiB
    memory_bandwidth: 960 GB/s
    cores: 142
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://en.wikipedia.org/wiki/List_of_Nvidia_graphics_processing_units
    unverified: [flops, memory, memory_bandwidth, cores, sustained]
    note: "Second-hand. The L40S's chip at 300 W."
  - name: rtx-3090
    title: NVIDIA RTX 3090
    maker: NVIDIA
    aliases: [3090, rtx3090, geforce-rtx-3090]
    kind: gpu
    architecture: ampere
    year: 2020
    flops: {fp64: 0.56 TFLOP/s, fp32: 35.6 TFLOP/s, tf32: 35.6 TFLOP/s, fp16: 71 TFLOP/s, bf16: 71 TFLOP/s}
    sustained: 1
    half_rate: true
    memory: 24 GiB
    memory_bandwidth: 936 GB/s
    cores: 82
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s, peer_to_peer: false}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.nvidia.com/content/PDF/nvidia-ampere-ga-102-gpu-architecture-whitepaper-v2.pdf
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
      - https://github.com/mli/transformers-benchmarks   # a 3090 Ti reaches 81 of its 80 TFLOP/s
    unverified: [flops.fp64, memory, host_bandwidth, sustained]
    note: "Tensor rates with fp32 accumulation, as training uses; 142 with fp16 accumulation. An optional bridge joins two cards at 56 GB/s (unverified)."
  - name: rtx-4090
    title: NVIDIA RTX 4090
    maker: NVIDIA
    aliases: [4090, rtx4090, geforce-rtx-4090]
    kind: gpu
    architecture: ada
    year: 2022
    flops: {fp64: 1.29 TFLOP/s, fp32: 82.6 TFLOP/s, tf32: 82.6 TFLOP/s, fp16: 165.2 TFLOP/s, bf16: 165.2 TFLOP/s, fp8: 330.3 TFLOP/s}
    sustained: 1
    half_rate: true
    memory: 23.99 GiB
    memory_bandwidth: 1008 GB/s
    cores: 128
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s, peer_to_peer: false}
    host_bandwidth: 31.5 GB/s
    source:
      - https://images.nvidia.com/aem-dam/Solutions/geforce/ada/nvidia-ada-gpu-architecture.pdf
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
    unverified: [flops.fp64, host_bandwidth, sustained]
    note: "Tensor rates with fp32 accumulation; twice that with fp16 accumulation. No NVLink, and no peer-to-peer copies with the stock driver (unverified)."
  - name: rtx-5090
    title: NVIDIA RTX 5090
    maker: NVIDIA
    aliases: [5090]
    kind: gpu
    architecture: blackwell_workstation
    year: 2025
    flops: {fp32: 104.8 TFLOP/s, tf32: 104.8 TFLOP/s, fp16: 209.5 TFLOP/s, bf16: 209.5 TFLOP/s, fp8: 419 TFLOP/s}
    sustained: 1
    half_rate: true
    memory: 32 GiB
    memory_bandwidth: 1792 GB/s
    cores: 170
    attention: flash2
    interconnect: {kind: pcie, bandwidth: 63 GB/s, peer_to_peer: false}
    host_bandwidth: 63 GB/s
    source:
      - https://images.nvidia.com/aem-dam/Solutions/geforce/blackwell/nvidia-rtx-blackwell-gpu-architecture.pdf
    unverified: [flops, memory, memory_bandwidth, cores, sustained]
    note: "With fp32 accumulation. Several public tables agree; the whitepaper that they cite was not read."
  - name: tpu-v2
    title: TPU v2
    maker: Google
    aliases: [v2, tpuv2, TPU_V2]
    kind: tpu
    architecture: v2
    year: 2018
    flops: {bf16: 46 TFLOP/s}
    sustained: 0.85
    memory: 16 GiB
    memory_bandwidth: 700 GB/s
    cores: 2
    devices_per_chip: 2
    attention: unfused
    interconnect: {kind: ici, bandwidth: 248 GB/s}
    matrix_size: 128
    torus: {axes: 2, wrap_length: 16, chips_per_host: 4, dcn_bandwidth: 25 Gbit/s}
    host_bandwidth: 16 GB/s
    source:
      - https://github.com/jax-ml/jax/blob/main/jax/_src/pallas/mosaic/tpu_info.py
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
    unverified: [matrix_size, interconnect, host_bandwidth, sustained, torus]
    note: "ICI is 62 GB/s per link; `interconnect` sums all links. Two devices per chip with 8 GiB each. Sources give 45 to 46 TFLOP/s and 600 to 716 GB/s."
  - name: tpu-v3
    title: TPU v3
    maker: Google
    aliases: [v3, tpuv3, TPU_V3]
    kind: tpu
    architecture: v3
    year: 2018
    flops: {bf16: 123 TFLOP/s}
    sustained: 0.85
    memory: 32 GiB
    memory_bandwidth: 900 GB/s
    cores: 2
    devices_per_chip: 2
    attention: unfused
    interconnect: {kind: ici, bandwidth: 328 GB/s}
    matrix_size: 128
    torus: {axes: 2, wrap_length: 32, chips_per_host: 4, dcn_bandwidth: 25 Gbit/s}
    host_bandwidth: 16 GB/s
    source:
      - https://docs.cloud.google.com/tpu/docs/v3
      - https://github.com/Lightning-AI/pytorch-lightning/blob/master/src/lightning/fabric/utilities/throughput.py
      - https://jax-ml.github.io/scaling-book/tpus/
      - https://github.com/jax-ml/jax/blob/main/jax/_src/pallas/mosaic/tpu_info.py
    unverified: [matrix_size, interconnect, host_bandwidth, sustained, torus]
    note: "ICI is 82 GB/s per link; `interconnect` sums all links. Two devices per chip with 16 GiB each. The scaling book gives 140 TFLOP/s and 100 GB/s per link."
  - name: tpu-v4
    title: TPU v4
    maker: Google
    aliases: [v4, tpuv4, v4p, tpu-v4-podslice, TPU_V4_POD]
    kind: tpu
    architecture: v4
    year: 2021
    flops: {bf16: 275 TFLOP/s}
    sustained: 0.85
    memory: 32 GiB
    memory_bandwidth: 1200 GB/s
    cores: 2
    attention: flash3
    interconnect: {kind: ici, bandwidth: 270 GB/s}
    matrix_size: 128
    torus: {axes: 3, wrap_length: 4, chips_per_host: 4, dcn_bandwidth: 50 Gbit/s}
    host_bandwidth: 16 GB/s
    source:
      - https://docs.cloud.google.com/tpu/docs/v4
      - https://jax-ml.github.io/scaling-book/tpus/
      - https://github.com/jax-ml/jax/blob/main/jax/_src/pallas/mosaic/tpu_info.py
    unverified: [sustained]
    note: "ICI is 45 GB/s per link; `interconnect` sums all links. Nominal link rate 50 GB/s (unverified). Power is the measured maximum; the mean is 170 W."
  - name: tpu-v5e
    title: TPU v5e
    maker: Google
    aliases: [v5e, tpuv5e, v5litepod, v5lite, tpu-v5-lite-podslice, TPU_V5_LITEPOD]
    kind: tpu
    architecture: v5e
    year: 2023
    flops: {bf16: 197 TFLOP/s}
    sustained: 0.85
    memory: 16 GiB
    memory_bandwidth: 819 GB/s
    cores: 1
    attention: flash3
    interconnect: {kind: ici, bandwidth: 180 GB/s}
    matrix_size: 128
    torus: {axes: 2, wrap_length: 16, chips_per_host: 8, dcn_bandwidth: 25 Gbit/s}
    host_bandwidth: 15 GB/s
    source:
      - https://docs.cloud.google.com/tpu/docs/v5e
      - https://jax-ml.github.io/scaling-book/tpus/
      - https://github.com/jax-ml/jax/blob/main/jax/_src/pallas/mosaic/tpu_info.py
    unverified: [host_bandwidth, sustained]
    note: "ICI is 45 GB/s per link; `interconnect` sums all links. Nominal link rate 50 GB/s (unverified). int8: 393 TOP/s. Power is unpublished."
  - name: tpu-v5p
    title: TPU v5p
    maker: Google
    aliases: [v5p, tpuv5p, tpu-v5, tpu-v5p-slice]
    kind: tpu
    architecture: v5p
    year: 2023
    flops: {bf16: 459 TFLOP/s, fp8: 459 TFLOP/s}
    sustained: 0.85
    memory: 95 GiB
    memory_bandwidth: 2765 GB/s
    cores: 2
    attention: flash3
    interconnect: {kind: ici, bandwidth: 540 GB/s}
    matrix_size: 128
    torus: {axes: 3, wrap_length: 4, chips_per_host: 4, dcn_bandwidth: 50 Gbit/s}
    host_bandwidth: 15 GB/s
    source:
      - https://docs.cloud.google.com/tpu/docs/v5p
      - https://jax-ml.github.io/scaling-book/tpus/
      - https://github.com/jax-ml/jax/blob/main/jax/_src/pallas/mosaic/tpu_info.py
    unverified: [host_bandwidth, sustained]
    note: "ICI is 90 GB/s per link; `interconnect` sums all links. Nominal link rate 100 GB/s. fp8 is no faster than bf16; int8: 918 TOP/s. Power is unpublished."
  - name: tpu-v6e
    title: TPU v6e
    maker: Google
    aliases: [v6e, tpuv6e, trillium, tpu-v6, tpu-v6e-slice]
    kind: tpu
    architecture: trillium
    year: 2024
    flops: {bf16: 918 TFLOP/s, fp8: 918 TFLOP/s}
    sustained: 0.85
    memory: 32 GiB
    memory_bandwidth: 1638 GB/s
    cores: 1
    attention: flash3
    interconnect: {kind: ici, bandwidth: 360 GB/s}
    matrix_size: 256
    torus: {axes: 2, wrap_length: 16, chips_per_host: 8, dcn_bandwidth: 100 Gbit/s}
    host_bandwidth: 32 GB/s
    source:
      - https://docs.cloud.google.com/tpu/docs/v6e
      - https://jax-ml.github.io/scaling-book/tpus/
      - https://github.com/jax-ml/jax/blob/main/jax/_src/pallas/mosaic/tpu_info.py
    unverified: [sustained]
    note: "ICI is 90 GB/s per link; `interconnect` sums all links. Nominal link rate 100 GB/s. fp8 is no faster than bf16; int8: 1836 TOP/s. Power is unpublished."
  - name: tpu-v7
    title: TPU v7
    maker: Google
    aliases: [v7, v7x, tpu7x, tpu7, tpu-v7x, ironwood]
    kind: tpu
    architecture: ironwood
    year: 2025
    flops: {bf16: 2307 TFLOP/s, fp8: 4614 TFLOP/s}
    sustained: 0.85
    memory: 192 GiB
    memory_bandwidth: 7380 GB/s
    cores: 2
    devices_per_chip: 2
    attention: flash3
    interconnect: {kind: ici, bandwidth: 540 GB/s}
    matrix_size: 256
    torus: {axes: 3, wrap_length: 4, chips_per_host: 4, dcn_bandwidth: 100 Gbit/s}
    host_bandwidth: 32 GB/s
    source:
      - https://docs.cloud.google.com/tpu/docs/tpu7x
      - https://github.com/stas00/ml-engineering/blob/master/compute/accelerator/README.md
    unverified: [matrix_size, interconnect, host_bandwidth, sustained]
    note: "ICI is 90 GB/s per link; `interconnect` sums all links. Nominal link rate 100 GB/s (sourced); 90 follows v5p. Two devices per chip with 96 GiB each. Power is unpublished."
  - name: xeon-skylake-20c
    title: Intel Skylake CPU
    maker: Intel
    aliases: [skylake, xeon-6148, xeon-gold-6148]
    kind: cpu
    architecture: skylake
    flops: {fp64: 1.54 TFLOP/s, fp32: 3.07 TFLOP/s}
    sustained: 0.7
    memory_bandwidth: 128 GB/s
    cores: 20
    attention: unfused
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    host_bandwidth: 15.75 GB/s
    source:
      - https://www.intel.com/content/www/us/en/products/sku/120489/intel-xeon-gold-6148-processor-27-5m-cache-2-40-ghz/specifications.html
    unverified: [all]
    note: "One socket, modelled on the Xeon Gold 6148. Peak = 20 cores x 2.4 GHz base clock x 64 fp32 FLOP/cycle; wide vector code may clock lower. Bandwidth = 6 channels x 2666 MT/s x 8 B. Memory is the host RAM of the machine divided by its sockets."
  - name: xeon-cascadelake-24c
    title: Intel Cascade Lake CPU
    maker: Intel
    aliases: [cascadelake, cascade-lake, xeon-8260]
    kind: cpu
    architecture: cascadelake
    flops: {fp64: 1.84 TFLOP/s, fp32: 3.69 TFLOP/s}
    sustained: 0.7
    memory_bandwidth: 140.8 GB/s
    cores: 24
    attention: unfused
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    host_bandwidth: 15.75 GB/s
    source:
      - https://www.intel.com/content/www/us/en/products/sku/192474/intel-xeon-platinum-8260-processor-35-75m-cache-2-40-ghz/specifications.html
    unverified: [all]
    note: "One socket, modelled on the Xeon Platinum 8260. Peak = 24 cores x 2.4 GHz base clock x 64 fp32 FLOP/cycle; wide vector code may clock lower. Bandwidth = 6 channels x 2933 MT/s x 8 B. Memory is the host RAM of the machine divided by its sockets."
  - name: xeon-icelake-32c
    title: Intel Ice Lake CPU
    maker: Intel
    aliases: [icelake, ice-lake, xeon-8358]
    kind: cpu
    architecture: icelake
    flops: {fp64: 2.66 TFLOP/s, fp32: 5.32 TFLOP/s}
    sustained: 0.7
    memory_bandwidth: 204.8 GB/s
    cores: 32
    attention: unfused
    interconnect: {kind: pcie, bandwidth: 67.2 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.intel.com/content/www/us/en/products/sku/212282/intel-xeon-platinum-8358-processor-48m-cache-2-60-ghz/specifications.html
    unverified: [all]
    note: "One socket, modelled on the Xeon Platinum 8358. Peak = 32 cores x 2.6 GHz base clock x 64 fp32 FLOP/cycle; wide vector code may clock lower. Bandwidth = 8 channels x 3200 MT/s x 8 B. Memory is the host RAM of the machine divided by its sockets."
  - name: xeon-sapphirerapids-56c
    title: Intel Sapphire Rapids CPU
    maker: Intel
    aliases: [sapphirerapids, sapphire-rapids, spr, xeon-8480]
    kind: cpu
    architecture: sapphirerapids
    flops: {fp64: 3.58 TFLOP/s, fp32: 7.17 TFLOP/s, bf16: 114.7 TFLOP/s}
    sustained: 0.3
    memory_bandwidth: 307.2 GB/s
    cores: 56
    attention: unfused
    interconnect: {kind: pcie, bandwidth: 128 GB/s}
    host_bandwidth: 63 GB/s
    source:
      - https://www.intel.com/content/www/us/en/products/sku/231746/intel-xeon-platinum-8480-processor-105m-cache-2-00-ghz/specifications.html
    unverified: [all]
    note: "One socket, modelled on the Xeon Platinum 8480+. Peak = 56 cores x 2.0 GHz base clock x 64 fp32 FLOP/cycle (1024 for bf16 with AMX); wide vector code may clock lower. Bandwidth = 8 channels x 4800 MT/s x 8 B. Memory is the host RAM of the machine divided by its sockets."
  - name: epyc-milan-64c
    title: AMD Milan CPU
    maker: AMD
    aliases: [milan, epyc-milan, epyc-7763]
    kind: cpu
    architecture: zen3
    flops: {fp64: 2.51 TFLOP/s, fp32: 5.02 TFLOP/s}
    sustained: 0.7
    memory_bandwidth: 204.8 GB/s
    cores: 64
    attention: unfused
    interconnect: {kind: pcie, bandwidth: 144 GB/s}
    host_bandwidth: 31.5 GB/s
    source:
      - https://www.amd.com/en/products/processors/server/epyc/7003-series/amd-epyc-7763.html
    unverified: [all]
    note: "One socket, modelled on the EPYC 7763. Peak = 64 cores x 2.45 GHz base clock x 32 fp32 FLOP/cycle; wide vector code may clock lower. Bandwidth = 8 channels x 3200 MT/s x 8 B. Memory is the host RAM of the machine divided by its sockets."
