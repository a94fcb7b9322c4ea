# AWS machines. Only the NICs that carry training traffic count, and `cpu_cores` counts vCPUs.
# Prices are Linux list prices in US dollars for the whole machine; an absent price is unknown.
# `reserved` is a Capacity Block (https://aws.amazon.com/ec2/capacityblocks/pricing/) from 2026-10-07, second-hand.
version: 1
machines:
  - name: p3.2xlarge
    provider: aws
    accelerator: v100-16gb
    devices: 1
    nics: {count: 1, bandwidth: 2.5 Gbit/s, transport: tcp}
    host_memory: 61 GiB
    cpu_cores: 8
    price_per_hour: 3.06
    price_date: 2026-07-20
    spot_price_per_hour: 0.3941
    spot_price_date: undated
    price_region: us-east-1
    source: &aws-sources
      - https://github.com/aws/karpenter-provider-aws
      - https://docs.aws.amazon.com/ec2/latest/instancetypes/ac.html
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/aws/vms.csv
    note: "Baseline network rate; short bursts run faster."
  - name: p3.8xlarge
    provider: aws
    accelerator: v100-16gb
    devices: 4
    interconnect: {kind: nvlink, bandwidth: 100 GB/s}
    nics: {count: 1, bandwidth: 10 Gbit/s, transport: tcp}
    host_memory: 244 GiB
    cpu_cores: 32
    price_per_hour: 12.24
    price_date: 2026-07-20
    spot_price_per_hour: 1.478
    spot_price_date: undated
    price_region: us-east-1
    source: *aws-sources
    unverified: [interconnect]
  - name: p3.16xlarge
    provider: aws
    accelerator: v100-16gb
    devices: 8
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    nics: {count: 1, bandwidth: 25 Gbit/s, transport: tcp}
    host_memory: 488 GiB
    cpu_cores: 64
    price_per_hour: 24.48
    price_date: 2026-07-20
    spot_price_per_hour: 2.7845
    spot_price_date: undated
    price_region: us-east-1
    source: *aws-sources
  - name: p3dn.24xlarge
    provider: aws
    accelerator: v100-32gb
    devices: 8
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 768 GiB
    cpu_cores: 96
    price_per_hour: 31.212
    price_date: 2026-07-20
    price_region: us-east-1
    source: &aws-sources-2
      - https://github.com/aws/karpenter-provider-aws
      - https://docs.aws.amazon.com/ec2/latest/instancetypes/ac.html
    unverified: [nics, spot_price_per_hour]
    note: "EFA without GPUDirect RDMA."
  - name: p4d.24xlarge
    provider: aws
    accelerator: a100-40gb
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 4, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 1152 GiB
    cpu_cores: 96
    price_per_hour: 21.9576
    price_date: 2026-07-20
    spot_price_per_hour: 8.0001
    spot_price_date: undated
    price_region: us-east-1
    reserved: {price_per_hour: 13.568, min_term: 1 day, max_nodes: 64}
    source: &aws-sources-3
      - https://github.com/aws/karpenter-provider-aws
      - https://docs.aws.amazon.com/ec2/latest/instancetypes/ac.html
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/aws/vms.csv
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [reserved]
  - name: p4de.24xlarge
    provider: aws
    accelerator: a100-80gb
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 4, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 1152 GiB
    cpu_cores: 96
    price_per_hour: 27.4471
    price_date: 2026-07-20
    spot_price_per_hour: 9.3119
    spot_price_date: undated
    price_region: us-east-1
    reserved: {price_per_hour: 20.368, min_term: 1 day, max_nodes: 64}
    source: *aws-sources-3
    unverified: [reserved]
  - name: p5.4xlarge
    provider: aws
    accelerator: h100-sxm
    devices: 1
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 256 GiB
    cpu_cores: 16
    price_per_hour: 6.88
    price_date: 2026-07-20
    price_region: us-east-1
    source: &aws-sources-4
      - https://github.com/aws/karpenter-provider-aws
      - https://docs.aws.amazon.com/ec2/latest/instancetypes/ac.html
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [nics, spot_price_per_hour]
  - name: p5.48xlarge
    provider: aws
    accelerator: h100-sxm
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 32, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 2048 GiB
    cpu_cores: 192
    price_per_hour: 55.04
    price_date: 2026-07-20
    spot_price_per_hour: 23.4532
    spot_price_date: undated
    price_region: us-east-1
    reserved: {price_per_hour: 47.76, min_term: 1 day, max_nodes: 64}
    source: *aws-sources-3
    unverified: [reserved]
  - name: p5en.48xlarge
    provider: aws
    accelerator: h200
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 16, bandwidth: 200 Gbit/s, transport: efa}
    host_memory: 2048 GiB
    cpu_cores: 192
    price_per_hour: 63.296
    price_date: 2026-07-20
    spot_price_per_hour: 17.4021
    spot_price_date: undated
    price_region: us-east-1
    reserved: {price_per_hour: 63.16, min_term: 1 day, max_nodes: 64}
    source: *aws-sources-3
    unverified: [reserved]
  - name: p6-b200.48xlarge
    provider: aws
    accelerator: b200
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: efa}
    host_memory: 2048 GiB
    cpu_cores: 192
    price_per_hour: 113.9328
    price_date: 2026-07-20
    spot_price_per_hour: 21.0148
    spot_price_date: undated
    price_region: us-east-1
    reserved: {price_per_hour: 113.664, min_term: 1 day, max_nodes: 64}
    source: *aws-sources-3
    unverified: [reserved]
  - name: g4dn.xlarge
    provider: aws
    accelerator: t4
    devices: 1
    nics: {count: 1, bandwidth: 5 Gbit/s, transport: tcp}
    host_memory: 16 GiB
    cpu_cores: 4
    price_per_hour: 0.526
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [spot_price_per_hour]
    note: "Baseline network rate; short bursts run faster."
  - name: g4dn.2xlarge
    provider: aws
    accelerator: t4
    devices: 1
    nics: {count: 1, bandwidth: 10 Gbit/s, transport: tcp}
    host_memory: 32 GiB
    cpu_cores: 8
    price_per_hour: 0.752
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [spot_price_per_hour]
    note: "Baseline network rate; short bursts run faster."
  - name: g4dn.12xlarge
    provider: aws
    accelerator: t4
    devices: 4
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: efa}
    host_memory: 192 GiB
    cpu_cores: 48
    price_per_hour: 3.912
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [interconnect, nics, spot_price_per_hour]
  - name: g4dn.metal
    provider: aws
    accelerator: t4
    devices: 8
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 384 GiB
    cpu_cores: 96
    price_per_hour: 7.824
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [interconnect, nics, spot_price_per_hour]
  - name: g5.xlarge
    provider: aws
    accelerator: a10g
    devices: 1
    nics: {count: 1, bandwidth: 2.5 Gbit/s, transport: tcp}
    host_memory: 16 GiB
    cpu_cores: 4
    price_per_hour: 1.006
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [spot_price_per_hour]
    note: "Baseline network rate; short bursts run faster."
  - name: g5.2xlarge
    provider: aws
    accelerator: a10g
    devices: 1
    nics: {count: 1, bandwidth: 5 Gbit/s, transport: tcp}
    host_memory: 32 GiB
    cpu_cores: 8
    price_per_hour: 1.212
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [spot_price_per_hour]
    note: "Baseline network rate; short bursts run faster."
  - name: g5.12xlarge
    provider: aws
    accelerator: a10g
    devices: 4
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    nics: {count: 1, bandwidth: 40 Gbit/s, transport: efa}
    host_memory: 192 GiB
    cpu_cores: 48
    price_per_hour: 5.672
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [interconnect, nics, spot_price_per_hour]
  - name: g5.24xlarge
    provider: aws
    accelerator: a10g
    devices: 4
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: efa}
    host_memory: 384 GiB
    cpu_cores: 96
    price_per_hour: 8.144
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [interconnect, nics, spot_price_per_hour]
  - name: g5.48xlarge
    provider: aws
    accelerator: a10g
    devices: 8
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 768 GiB
    cpu_cores: 192
    price_per_hour: 16.288
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [interconnect, nics, spot_price_per_hour]
  - name: g6.xlarge
    provider: aws
    accelerator: l4
    devices: 1
    nics: {count: 1, bandwidth: 2.5 Gbit/s, transport: tcp}
    host_memory: 16 GiB
    cpu_cores: 4
    price_per_hour: 0.8048
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [spot_price_per_hour]
    note: "Baseline network rate; short bursts run faster."
  - name: g6.48xlarge
    provider: aws
    accelerator: l4
    devices: 8
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 768 GiB
    cpu_cores: 192
    price_per_hour: 13.3504
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [interconnect, nics, spot_price_per_hour]
  - name: g6e.xlarge
    provider: aws
    accelerator: l40s
    devices: 1
    nics: {count: 1, bandwidth: 2.5 Gbit/s, transport: tcp}
    host_memory: 32 GiB
    cpu_cores: 4
    price_per_hour: 1.861
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [spot_price_per_hour]
    note: "Baseline network rate; short bursts run faster."
  - name: g6e.2xlarge
    provider: aws
    accelerator: l40s
    devices: 1
    nics: {count: 1, bandwidth: 5 Gbit/s, transport: tcp}
    host_memory: 64 GiB
    cpu_cores: 8
    price_per_hour: 2.2421
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [spot_price_per_hour]
    note: "Baseline network rate; short bursts run faster."
  - name: g6e.12xlarge
    provider: aws
    accelerator: l40s
    devices: 4
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s, peer_to_peer: false}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 384 GiB
    cpu_cores: 48
    price_per_hour: 10.4926
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [interconnect, nics, spot_price_per_hour]
  - name: g6e.24xlarge
    provider: aws
    accelerator: l40s
    devices: 4
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s, peer_to_peer: false}
    nics: {count: 2, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 768 GiB
    cpu_cores: 96
    price_per_hour: 15.0656
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [interconnect, nics, spot_price_per_hour]
  - name: g6e.48xlarge
    provider: aws
    accelerator: l40s
    devices: 8
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s, peer_to_peer: false}
    nics: {count: 4, bandwidth: 100 Gbit/s, transport: efa}
    host_memory: 1536 GiB
    cpu_cores: 192
    price_per_hour: 30.1312
    price_date: 2026-07-20
    price_region: us-east-1
    source: *aws-sources-2
    unverified: [interconnect, nics, spot_price_per_hour]
  - name: p6-b300.48xlarge
    provider: aws
    accelerator: b300
    devices: 8
    nics: {count: 16, bandwidth: 400 Gbit/s, transport: efa}
    host_memory: 4096 GiB
    cpu_cores: 192
    price_per_hour: 142.416
    price_date: 2026-07-20
    price_region: us-east-1
    reserved: {price_per_hour: 129.168, min_term: 1 day, max_nodes: 64}
    source: https://github.com/aws/karpenter-provider-aws
    unverified: [reserved]
  - name: g7e.2xlarge
    provider: aws
    accelerator: rtx-pro-6000
    devices: 1
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: tcp}
    host_memory: 64 GiB
    cpu_cores: 8
    price_per_hour: 3.36312
    price_date: 2026-07-20
    price_region: us-east-1
    source: https://github.com/aws/karpenter-provider-aws
    unverified: [nics]
  - name: g7e.12xlarge
    provider: aws
    accelerator: rtx-pro-6000
    devices: 2
    nics: {count: 1, bandwidth: 400 Gbit/s, transport: efa}
    host_memory: 512 GiB
    cpu_cores: 48
    price_per_hour: 8.28608
    price_date: 2026-07-20
    price_region: us-east-1
    source: https://github.com/aws/karpenter-provider-aws
    unverified: [nics]
  - name: g7e.24xlarge
    provider: aws
    accelerator: rtx-pro-6000
    devices: 4
    nics: {count: 2, bandwidth: 400 Gbit/s, transport: efa}
    host_memory: 1024 GiB
    cpu_cores: 96
    price_per_hour: 16.57216
    price_date: 2026-07-20
    price_region: us-east-1
    source: https://github.com/aws/karpenter-provider-aws
    unverified: [nics]
  - name: g7e.48xlarge
    provider: aws
    accelerator: rtx-pro-6000
    devices: 8
    nics: {count: 4, bandwidth: 400 Gbit/s, transport: efa}
    host_memory: 2048 GiB
    cpu_cores: 192
    price_per_hour: 33.14432
    price_date: 2026-07-20
    price_region: us-east-1
    source: https://github.com/aws/karpenter-provider-aws
    unverified: [nics]
