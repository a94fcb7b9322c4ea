# Google Cloud machines. Only the NICs that carry training traffic count, and `cpu_cores` counts vCPUs.
# Prices are Linux list prices in US dollars for the whole machine; an absent price is unknown.
# `reserved` is the commitment for one year, from a third party's table of 2026-09-19.
version: 1
machines:
  - name: a2-highgpu-1g
    provider: gcp
    accelerator: a100-40gb
    devices: 1
    nics: {count: 1, bandwidth: 24 Gbit/s, transport: tcp}
    host_memory: 85 GiB
    cpu_cores: 12
    price_per_hour: 3.6734
    price_date: 2026-07-30
    spot_price_per_hour: 1.928
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: &gcp-sources
      - https://github.com/Cyclenerd/google-cloud-pricing-cost-calculator
      - https://github.com/Cyclenerd/google-cloud-compute-machine-types
      - https://docs.cloud.google.com/compute/docs/accelerator-optimized-machines
      - https://docs.cloud.google.com/gemini-enterprise-agent-platform/machine-learning/training/configure-compute
  - name: a2-highgpu-2g
    provider: gcp
    accelerator: a100-40gb
    devices: 2
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 170 GiB
    cpu_cores: 24
    price_per_hour: 7.3468
    price_date: 2026-07-30
    spot_price_per_hour: 3.856
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources
  - name: a2-highgpu-4g
    provider: gcp
    accelerator: a100-40gb
    devices: 4
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: tcp}
    host_memory: 340 GiB
    cpu_cores: 48
    price_per_hour: 14.6935
    price_date: 2026-07-30
    spot_price_per_hour: 7.7121
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources
  - name: a2-highgpu-8g
    provider: gcp
    accelerator: a100-40gb
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 680 GiB
    cpu_cores: 96
    price_per_hour: 29.3871
    price_date: 2026-07-30
    spot_price_per_hour: 15.4242
    spot_price_date: 2026-07-30
    price_region: us-central1
    reserved: {price_per_hour: 18.512, min_term: 365 days, availability: contract}
    source: *gcp-sources
    unverified: [reserved]
  - name: a2-megagpu-16g
    provider: gcp
    accelerator: a100-40gb
    devices: 16
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 1360 GiB
    cpu_cores: 96
    price_per_hour: 55.7395
    price_date: 2026-07-30
    spot_price_per_hour: 29.2557
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources
  - name: a2-ultragpu-1g
    provider: gcp
    accelerator: a100-80gb
    devices: 1
    nics: {count: 1, bandwidth: 24 Gbit/s, transport: tcp}
    host_memory: 170 GiB
    cpu_cores: 12
    price_per_hour: 5.0688
    price_date: 2026-07-30
    spot_price_per_hour: 2.7595
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources
  - name: a2-ultragpu-2g
    provider: gcp
    accelerator: a100-80gb
    devices: 2
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 340 GiB
    cpu_cores: 24
    price_per_hour: 10.1376
    price_date: 2026-07-30
    spot_price_per_hour: 5.5191
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources
  - name: a2-ultragpu-4g
    provider: gcp
    accelerator: a100-80gb
    devices: 4
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: tcp}
    host_memory: 680 GiB
    cpu_cores: 48
    price_per_hour: 20.2752
    price_date: 2026-07-30
    spot_price_per_hour: 11.0382
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources
  - name: a2-ultragpu-8g
    provider: gcp
    accelerator: a100-80gb
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 1360 GiB
    cpu_cores: 96
    price_per_hour: 40.5504
    price_date: 2026-07-30
    spot_price_per_hour: 22.0764
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources
  - name: a3-highgpu-1g
    provider: gcp
    accelerator: h100-sxm
    devices: 1
    nics: {count: 1, bandwidth: 25 Gbit/s, transport: tcp}
    host_memory: 234 GiB
    cpu_cores: 26
    price_per_hour: 11.0612
    price_date: 2026-07-30
    spot_price_per_hour: 6.3262
    spot_price_date: 2026-07-30
    price_region: us-central1
    availability: spot
    source: &gcp-sources-2
      - https://github.com/Cyclenerd/google-cloud-pricing-cost-calculator
      - https://docs.cloud.google.com/compute/docs/accelerator-optimized-machines
      - https://docs.cloud.google.com/gemini-enterprise-agent-platform/machine-learning/training/configure-compute
    note: "Compute Engine offers this size only as Spot or flex-start."
  - name: a3-highgpu-2g
    provider: gcp
    accelerator: h100-sxm
    devices: 2
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: tcp}
    host_memory: 468 GiB
    cpu_cores: 52
    price_per_hour: 22.1225
    price_date: 2026-07-30
    spot_price_per_hour: 12.6524
    spot_price_date: 2026-07-30
    price_region: us-central1
    availability: spot
    source: *gcp-sources-2
    note: "Compute Engine offers this size only as Spot or flex-start."
  - name: a3-highgpu-4g
    provider: gcp
    accelerator: h100-sxm
    devices: 4
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 936 GiB
    cpu_cores: 104
    price_per_hour: 44.245
    price_date: 2026-07-30
    spot_price_per_hour: 25.3048
    spot_price_date: 2026-07-30
    price_region: us-central1
    availability: spot
    source: *gcp-sources-2
    note: "Compute Engine offers this size only as Spot or flex-start."
  - name: a3-highgpu-8g
    provider: gcp
    accelerator: h100-sxm
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 4, bandwidth: 200 Gbit/s, transport: tcpx}
    host_memory: 1872 GiB
    cpu_cores: 208
    price_per_hour: 88.49
    price_date: 2026-07-30
    spot_price_per_hour: 50.6095
    spot_price_date: 2026-07-30
    price_region: us-central1
    reserved: {price_per_hour: 61.384, min_term: 365 days, availability: contract}
    source: &gcp-sources-3
      - https://github.com/Cyclenerd/google-cloud-pricing-cost-calculator
      - https://docs.cloud.google.com/compute/docs/accelerator-optimized-machines
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
      - https://docs.cloud.google.com/gemini-enterprise-agent-platform/machine-learning/training/configure-compute
    note: "Plus one 200 Gbit/s host NIC. The Vertex AI page lists GPUDirect for a3-megagpu-8g and later only, so TCPX on Vertex AI is unconfirmed."
    unverified: [reserved]
  - name: a3-megagpu-8g
    provider: gcp
    accelerator: h100-sxm
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 8, bandwidth: 200 Gbit/s, transport: tcpxo}
    host_memory: 1872 GiB
    cpu_cores: 208
    price_per_hour: 93.4007
    price_date: 2026-09-17
    spot_price_per_hour: 55.8945
    spot_price_date: undated
    price_region: us-central1
    reserved: {price_per_hour: 64.208, min_term: 365 days, availability: contract}
    source: &gcp-sources-4
      - https://github.com/Cyclenerd/google-cloud-pricing-cost-calculator
      - https://docs.cloud.google.com/compute/docs/accelerator-optimized-machines
      - https://cloud.google.com/products/compute/gpus-pricing
      - https://docs.cloud.google.com/gemini-enterprise-agent-platform/machine-learning/training/configure-compute
    note: "Plus one 200 Gbit/s host NIC."
    unverified: [reserved]
  - name: a3-ultragpu-8g
    provider: gcp
    accelerator: h200
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: roce}
    host_memory: 2952 GiB
    cpu_cores: 224
    price_per_hour: 84.8069
    price_date: 2026-09-17
    spot_price_per_hour: 50.8744
    spot_price_date: undated
    price_region: us-central1
    reserved: {price_per_hour: 58.472, min_term: 365 days, availability: contract}
    source: &gcp-sources-5
      - https://github.com/Cyclenerd/google-cloud-pricing-cost-calculator
      - https://cloud.google.com/products/compute/gpus-pricing
      - https://docs.cloud.google.com/gemini-enterprise-agent-platform/machine-learning/training/configure-compute
    note: "Plus two host NICs, 400 Gbit/s together."
    unverified: [reserved]
  - name: a4-highgpu-8g
    provider: gcp
    accelerator: b200
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: roce}
    host_memory: 3968 GiB
    cpu_cores: 224
    price_per_hour: 90.22
    price_date: 2026-09-17
    spot_price_per_hour: 39.6336
    spot_price_date: 2026-09-17
    price_region: us-central1
    availability: reservation
    source: *gcp-sources-5
    note: "No on-demand price exists: the price is the calendar-mode reservation rate; flex-start is 64.44. Plus two host NICs, 400 Gbit/s together."
  - name: a4x-highgpu-4g
    provider: gcp
    accelerator: gb200
    devices: 4
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    nvlink_domain: 72
    nics: {count: 4, bandwidth: 400 Gbit/s, transport: roce}
    host_memory: 884 GiB
    cpu_cores: 140
    availability: reservation
    source: &gcp-sources-6
      - https://github.com/Cyclenerd/google-cloud-pricing-cost-calculator
      - https://docs.cloud.google.com/compute/docs/gpus/gpu-network-bandwidth
      - https://docs.cloud.google.com/vertex-ai/docs/training/training-clusters/compute-resources
      - https://docs.cloud.google.com/gemini-enterprise-agent-platform/machine-learning/training/configure-compute
    unverified: [nics, price_per_hour]
    note: "Reservation only, in blocks of 18 nodes; no public price. Arm host. Compute Engine gives 6 NICs and 2000 Gbit/s, read here as 4 x 400 for the GPUs and 2 x 200 for the host; the Vertex AI page gives 2400."
  - name: g2-standard-4
    provider: gcp
    accelerator: l4
    devices: 1
    nics: {count: 1, bandwidth: 10 Gbit/s, transport: tcp}
    host_memory: 16 GiB
    cpu_cores: 4
    price_per_hour: 0.7068
    price_date: 2026-07-30
    spot_price_per_hour: 0.3973
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: &gcp-sources-7
      - https://github.com/Cyclenerd/google-cloud-pricing-cost-calculator
      - https://github.com/Cyclenerd/google-cloud-compute-machine-types
      - https://docs.cloud.google.com/gemini-enterprise-agent-platform/machine-learning/training/configure-compute
  - name: g2-standard-8
    provider: gcp
    accelerator: l4
    devices: 1
    nics: {count: 1, bandwidth: 16 Gbit/s, transport: tcp}
    host_memory: 32 GiB
    cpu_cores: 8
    price_per_hour: 0.8536
    price_date: 2026-07-30
    spot_price_per_hour: 0.4799
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
  - name: g2-standard-12
    provider: gcp
    accelerator: l4
    devices: 1
    nics: {count: 1, bandwidth: 16 Gbit/s, transport: tcp}
    host_memory: 48 GiB
    cpu_cores: 12
    price_per_hour: 1.0004
    price_date: 2026-07-30
    spot_price_per_hour: 0.5624
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
  - name: g2-standard-16
    provider: gcp
    accelerator: l4
    devices: 1
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 64 GiB
    cpu_cores: 16
    price_per_hour: 1.1472
    price_date: 2026-07-30
    spot_price_per_hour: 0.6449
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
  - name: g2-standard-24
    provider: gcp
    accelerator: l4
    devices: 2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 96 GiB
    cpu_cores: 24
    price_per_hour: 2.0008
    price_date: 2026-07-30
    spot_price_per_hour: 1.1248
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [interconnect]
  - name: g2-standard-32
    provider: gcp
    accelerator: l4
    devices: 1
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 128 GiB
    cpu_cores: 32
    price_per_hour: 1.7344
    price_date: 2026-07-30
    spot_price_per_hour: 0.9751
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
  - name: g2-standard-48
    provider: gcp
    accelerator: l4
    devices: 4
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: tcp}
    host_memory: 192 GiB
    cpu_cores: 48
    price_per_hour: 4.0017
    price_date: 2026-07-30
    spot_price_per_hour: 2.2496
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [interconnect]
  - name: g2-standard-96
    provider: gcp
    accelerator: l4
    devices: 8
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 384 GiB
    cpu_cores: 96
    price_per_hour: 8.0033
    price_date: 2026-07-30
    spot_price_per_hour: 4.4993
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [interconnect]
  - name: g4-standard-48
    provider: gcp
    accelerator: rtx-pro-6000
    devices: 1
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: tcp}
    host_memory: 180 GiB
    cpu_cores: 48
    price_per_hour: 4.5
    price_date: 2025-10-22
    price_region: us-central1
    source: &g4-sources [https://github.com/dstackai/dstack/pull/3213]
    unverified: [nics]
  - name: g4-standard-96
    provider: gcp
    accelerator: rtx-pro-6000
    devices: 2
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 360 GiB
    cpu_cores: 96
    price_per_hour: 9
    price_date: 2025-10-22
    price_region: us-central1
    source: *g4-sources
    unverified: [nics]
  - name: g4-standard-192
    provider: gcp
    accelerator: rtx-pro-6000
    devices: 4
    nics: {count: 1, bandwidth: 200 Gbit/s, transport: tcp}
    host_memory: 720 GiB
    cpu_cores: 192
    price_per_hour: 18
    price_date: 2025-10-22
    price_region: us-central1
    source: *g4-sources
    unverified: [nics]
  - name: g4-standard-384
    provider: gcp
    accelerator: rtx-pro-6000
    devices: 8
    nics: {count: 2, bandwidth: 200 Gbit/s, transport: tcp}
    host_memory: 1440 GiB
    cpu_cores: 384
    price_per_hour: 36
    price_date: 2025-10-22
    price_region: us-central1
    source: *g4-sources
    unverified: [nics]
  - name: n1-standard-4-1xt4
    provider: gcp
    accelerator: t4
    devices: 1
    nics: {count: 1, bandwidth: 10 Gbit/s, transport: tcp}
    host_memory: 15 GiB
    cpu_cores: 4
    price_per_hour: 0.54
    price_date: 2026-07-30
    spot_price_per_hour: 0.242
    spot_price_date: undated
    price_region: us-central1
    source: &gcp-sources-8
      - https://github.com/Cyclenerd/google-cloud-pricing-cost-calculator
      - https://docs.cloud.google.com/compute/docs/gpus/gpu-network-bandwidth
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/gcp/vms.csv
      - https://docs.cloud.google.com/gemini-enterprise-agent-platform/machine-learning/training/configure-compute
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-8-1xt4
    provider: gcp
    accelerator: t4
    devices: 1
    nics: {count: 1, bandwidth: 16 Gbit/s, transport: tcp}
    host_memory: 30 GiB
    cpu_cores: 8
    price_per_hour: 0.73
    price_date: 2026-07-30
    spot_price_per_hour: 0.309
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-16-1xt4
    provider: gcp
    accelerator: t4
    devices: 1
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 60 GiB
    cpu_cores: 16
    price_per_hour: 1.11
    price_date: 2026-07-30
    spot_price_per_hour: 0.443
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-16-2xt4
    provider: gcp
    accelerator: t4
    devices: 2
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 60 GiB
    cpu_cores: 16
    price_per_hour: 1.46
    price_date: 2026-07-30
    spot_price_per_hour: 0.618
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect]
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-32-2xt4
    provider: gcp
    accelerator: t4
    devices: 2
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: tcp}
    host_memory: 120 GiB
    cpu_cores: 32
    price_per_hour: 2.22
    price_date: 2026-07-30
    spot_price_per_hour: 0.8861
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect]
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-32-4xt4
    provider: gcp
    accelerator: t4
    devices: 4
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 64 Gbit/s, transport: tcp}
    host_memory: 120 GiB
    cpu_cores: 32
    price_per_hour: 2.92
    price_date: 2026-07-30
    spot_price_per_hour: 1.2361
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect]
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-64-4xt4
    provider: gcp
    accelerator: t4
    devices: 4
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 240 GiB
    cpu_cores: 64
    price_per_hour: 4.44
    price_date: 2026-07-30
    spot_price_per_hour: 1.7722
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect]
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-8-1xv100
    provider: gcp
    accelerator: v100-16gb
    devices: 1
    nics: {count: 1, bandwidth: 16 Gbit/s, transport: tcp}
    host_memory: 30 GiB
    cpu_cores: 8
    price_per_hour: 2.86
    price_date: 2026-07-30
    spot_price_per_hour: 1.2225
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-16-2xv100
    provider: gcp
    accelerator: v100-16gb
    devices: 2
    interconnect: {kind: nvlink, bandwidth: 50 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 60 GiB
    cpu_cores: 16
    price_per_hour: 5.72
    price_date: 2026-07-30
    spot_price_per_hour: 2.445
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect]
    note: "The name is coined here; price is VM plus GPUs. A part of the 8-GPU mesh reaches only some of its six NVLinks."
  - name: n1-standard-32-4xv100
    provider: gcp
    accelerator: v100-16gb
    devices: 4
    interconnect: {kind: nvlink, bandwidth: 100 GB/s}
    nics: {count: 1, bandwidth: 50 Gbit/s, transport: tcp}
    host_memory: 120 GiB
    cpu_cores: 32
    price_per_hour: 11.44
    price_date: 2026-07-30
    spot_price_per_hour: 4.8901
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect]
    note: "The name is coined here; price is VM plus GPUs. A part of the 8-GPU mesh reaches only some of its six NVLinks."
  - name: n1-standard-64-8xv100
    provider: gcp
    accelerator: v100-16gb
    devices: 8
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 240 GiB
    cpu_cores: 64
    price_per_hour: 22.88
    price_date: 2026-07-30
    spot_price_per_hour: 9.7802
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect]
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-96-8xv100
    provider: gcp
    accelerator: v100-16gb
    devices: 8
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 360 GiB
    cpu_cores: 96
    price_per_hour: 24.4
    price_date: 2026-07-30
    spot_price_per_hour: 10.3162
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect]
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-highmem-96-8xv100
    provider: gcp
    accelerator: v100-16gb
    devices: 8
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 624 GiB
    cpu_cores: 96
    price_per_hour: 25.5185
    price_date: 2026-07-30
    spot_price_per_hour: 10.7107
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect]
    note: "The name is coined here; price is VM plus GPUs."
  - name: n1-standard-8-1xp100
    provider: gcp
    retired: true
    accelerator: p100
    devices: 1
    nics: {count: 1, bandwidth: 16 Gbit/s, transport: tcp}
    host_memory: 30 GiB
    cpu_cores: 8
    price_per_hour: 1.84
    price_date: 2026-07-30
    spot_price_per_hour: 0.8374
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [nics]
    note: "The name is coined here; price is VM plus GPUs. Support ends 2026-09-15."
  - name: n1-standard-16-2xp100
    provider: gcp
    retired: true
    accelerator: p100
    devices: 2
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 60 GiB
    cpu_cores: 16
    price_per_hour: 3.68
    price_date: 2026-07-30
    spot_price_per_hour: 1.6748
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect, nics]
    note: "The name is coined here; price is VM plus GPUs. Support ends 2026-09-15."
  - name: n1-standard-32-4xp100
    provider: gcp
    retired: true
    accelerator: p100
    devices: 4
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 120 GiB
    cpu_cores: 32
    price_per_hour: 7.36
    price_date: 2026-07-30
    spot_price_per_hour: 3.3497
    spot_price_date: undated
    price_region: us-central1
    source: *gcp-sources-8
    unverified: [interconnect, nics]
    note: "The name is coined here; price is VM plus GPUs. Support ends 2026-09-15."
  - name: n1-standard-4
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 1
    device_share: 0.1
    nics: {count: 1, bandwidth: 10 Gbit/s, transport: tcp}
    host_memory: 15 GiB
    cpu_cores: 4
    price_per_hour: 0.19
    price_date: 2026-07-30
    spot_price_per_hour: 0.067
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n1-standard-8
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 1
    device_share: 0.2
    nics: {count: 1, bandwidth: 16 Gbit/s, transport: tcp}
    host_memory: 30 GiB
    cpu_cores: 8
    price_per_hour: 0.38
    price_date: 2026-07-30
    spot_price_per_hour: 0.134
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n1-standard-16
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 1
    device_share: 0.4
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 60 GiB
    cpu_cores: 16
    price_per_hour: 0.76
    price_date: 2026-07-30
    spot_price_per_hour: 0.268
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n1-standard-32
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 1
    device_share: 0.8
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 120 GiB
    cpu_cores: 32
    price_per_hour: 1.52
    price_date: 2026-07-30
    spot_price_per_hour: 0.5361
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n1-standard-96
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 2
    device_share: 1.2
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 360 GiB
    cpu_cores: 96
    price_per_hour: 4.56
    price_date: 2026-07-30
    spot_price_per_hour: 1.6082
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: n1-highcpu-16
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 1
    device_share: 0.4
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 14.4 GiB
    cpu_cores: 16
    price_per_hour: 0.5668
    price_date: 2026-07-30
    spot_price_per_hour: 0.1999
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
    note: "The reducer that Google recommends."
  - name: n1-highcpu-32
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 1
    device_share: 0.8
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 28.8 GiB
    cpu_cores: 32
    price_per_hour: 1.1336
    price_date: 2026-07-30
    spot_price_per_hour: 0.3998
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n1-highcpu-64
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 2
    device_share: 0.8
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 57.6 GiB
    cpu_cores: 64
    price_per_hour: 2.2672
    price_date: 2026-07-30
    spot_price_per_hour: 0.7997
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: n1-highcpu-96
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 2
    device_share: 1.2
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 86.4 GiB
    cpu_cores: 96
    price_per_hour: 3.4007
    price_date: 2026-07-30
    spot_price_per_hour: 1.1995
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: n1-highmem-16
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 1
    device_share: 0.4
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 104 GiB
    cpu_cores: 16
    price_per_hour: 0.9464
    price_date: 2026-07-30
    spot_price_per_hour: 0.3338
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n1-highmem-96
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 2
    device_share: 1.2
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 624 GiB
    cpu_cores: 96
    price_per_hour: 5.6785
    price_date: 2026-07-30
    spot_price_per_hour: 2.0027
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: n2-standard-16
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 1
    device_share: 0.333
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 64 GiB
    cpu_cores: 16
    price_per_hour: 0.7769
    price_date: 2026-07-30
    spot_price_per_hour: 0.3685
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n2-standard-32
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 1
    device_share: 0.667
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 128 GiB
    cpu_cores: 32
    price_per_hour: 1.5539
    price_date: 2026-07-30
    spot_price_per_hour: 0.737
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n2-standard-80
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 2
    device_share: 0.833
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 320 GiB
    cpu_cores: 80
    price_per_hour: 3.8847
    price_date: 2026-07-30
    spot_price_per_hour: 1.8424
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: n2-standard-128
    provider: gcp
    accelerator: xeon-icelake-32c
    devices: 2
    interconnect: {kind: pcie, bandwidth: 67.2 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 512 GiB
    cpu_cores: 128
    price_per_hour: 6.2156
    price_date: 2026-07-30
    spot_price_per_hour: 2.9478
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: n2-highcpu-16
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 1
    device_share: 0.333
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 16 GiB
    cpu_cores: 16
    price_per_hour: 0.5736
    price_date: 2026-07-30
    spot_price_per_hour: 0.272
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n2-highcpu-32
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 1
    device_share: 0.667
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 32 GiB
    cpu_cores: 32
    price_per_hour: 1.1471
    price_date: 2026-07-30
    spot_price_per_hour: 0.544
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n2-highcpu-64
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 1
    device_share: 1.333
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 64 GiB
    cpu_cores: 64
    price_per_hour: 2.2943
    price_date: 2026-07-30
    spot_price_per_hour: 1.088
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n2-highcpu-80
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 2
    device_share: 0.833
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 80 GiB
    cpu_cores: 80
    price_per_hour: 2.8678
    price_date: 2026-07-30
    spot_price_per_hour: 1.36
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: n2-highmem-32
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 1
    device_share: 0.667
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 256 GiB
    cpu_cores: 32
    price_per_hour: 2.0962
    price_date: 2026-07-30
    spot_price_per_hour: 0.9942
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: n2-highmem-80
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 2
    device_share: 0.833
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 640 GiB
    cpu_cores: 80
    price_per_hour: 5.2406
    price_date: 2026-07-30
    spot_price_per_hour: 2.4856
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: n2-highmem-128
    provider: gcp
    accelerator: xeon-icelake-32c
    devices: 2
    interconnect: {kind: pcie, bandwidth: 67.2 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 864 GiB
    cpu_cores: 128
    price_per_hour: 7.707
    price_date: 2026-07-30
    spot_price_per_hour: 3.6554
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: n2d-standard-128
    provider: gcp
    accelerator: epyc-milan-64c
    devices: 1
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 512 GiB
    cpu_cores: 128
    price_per_hour: 5.4075
    price_date: 2026-07-30
    spot_price_per_hour: 1.5652
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: c2-standard-16
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 1
    device_share: 0.333
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 64 GiB
    cpu_cores: 16
    price_per_hour: 0.8352
    price_date: 2026-07-30
    spot_price_per_hour: 0.3987
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: c2-standard-30
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 1
    device_share: 0.625
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 120 GiB
    cpu_cores: 30
    price_per_hour: 1.5661
    price_date: 2026-07-30
    spot_price_per_hour: 0.7476
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: c2-standard-60
    provider: gcp
    accelerator: xeon-cascadelake-24c
    devices: 1
    device_share: 1.25
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 240 GiB
    cpu_cores: 60
    price_per_hour: 3.1321
    price_date: 2026-07-30
    spot_price_per_hour: 1.4952
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: c3-standard-44
    provider: gcp
    accelerator: xeon-sapphirerapids-56c
    devices: 1
    device_share: 0.393
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 176 GiB
    cpu_cores: 44
    price_per_hour: 2.2177
    price_date: 2026-07-30
    spot_price_per_hour: 0.5434
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: c3-standard-88
    provider: gcp
    accelerator: xeon-sapphirerapids-56c
    devices: 1
    device_share: 0.786
    nics: {count: 1, bandwidth: 62 Gbit/s, transport: tcp}
    host_memory: 352 GiB
    cpu_cores: 88
    price_per_hour: 4.4354
    price_date: 2026-07-30
    spot_price_per_hour: 1.0868
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
  - name: c3-standard-176
    provider: gcp
    accelerator: xeon-sapphirerapids-56c
    devices: 2
    device_share: 0.786
    interconnect: {kind: pcie, bandwidth: 128 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 704 GiB
    cpu_cores: 176
    price_per_hour: 8.8708
    price_date: 2026-07-30
    spot_price_per_hour: 2.1736
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: c3-highmem-176
    provider: gcp
    accelerator: xeon-sapphirerapids-56c
    devices: 2
    device_share: 0.786
    interconnect: {kind: pcie, bandwidth: 128 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: tcp}
    host_memory: 1408 GiB
    cpu_cores: 176
    price_per_hour: 11.6431
    price_date: 2026-07-30
    spot_price_per_hour: 2.853
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: m1-megamem-96
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 2
    device_share: 1.2
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 1433.6 GiB
    cpu_cores: 96
    price_per_hour: 10.6522
    price_date: 2026-07-30
    spot_price_per_hour: 1.8648
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: m1-ultramem-40
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 1
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 961 GiB
    cpu_cores: 40
    price_per_hour: 6.2931
    price_date: 2026-07-30
    spot_price_per_hour: 1.1018
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share]
    note: "Broadwell E7 host; Skylake is the nearest catalog socket."
  - name: m1-ultramem-80
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 2
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 1922 GiB
    cpu_cores: 80
    price_per_hour: 12.5862
    price_date: 2026-07-30
    spot_price_per_hour: 2.2035
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
    note: "Broadwell E7 host; Skylake is the nearest catalog socket."
  - name: m1-ultramem-160
    provider: gcp
    accelerator: xeon-skylake-20c
    devices: 4
    interconnect: {kind: pcie, bandwidth: 41.6 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 3844 GiB
    cpu_cores: 160
    price_per_hour: 25.1724
    price_date: 2026-07-30
    spot_price_per_hour: 4.4071
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
    note: "Broadwell E7 host; Skylake is the nearest catalog socket."
  - name: m3-megamem-128
    provider: gcp
    accelerator: xeon-icelake-32c
    devices: 2
    interconnect: {kind: pcie, bandwidth: 67.2 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 1952 GiB
    cpu_cores: 128
    price_per_hour: 14.4096
    price_date: 2026-07-30
    spot_price_per_hour: 8.3435
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
  - name: m3-ultramem-128
    provider: gcp
    accelerator: xeon-icelake-32c
    devices: 2
    interconnect: {kind: pcie, bandwidth: 67.2 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 3904 GiB
    cpu_cores: 128
    price_per_hour: 24.3648
    price_date: 2026-07-30
    spot_price_per_hour: 14.1077
    spot_price_date: 2026-07-30
    price_region: us-central1
    source: *gcp-sources-7
    unverified: [device_share, interconnect]
