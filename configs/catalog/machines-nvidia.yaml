# NVIDIA DGX machines. Only the NICs that carry training traffic count, and `cpu_cores` counts vCPUs.
version: 1
machines:
  - name: dgx-1-v100
    provider: nvidia
    accelerator: v100-16gb
    devices: 8
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    nics: {count: 4, bandwidth: 100 Gbit/s, transport: infiniband}
    host_memory: 512 GiB
    cpu_cores: 80
    source: &nvidia-sources
      - https://docs.nvidia.com/dgx/dgx1-user-guide/
    unverified: [cpu_cores, host_memory, nics]
    note: "Owned hardware: no hourly price."
  - name: dgx-1-v100-32gb
    provider: nvidia
    accelerator: v100-32gb
    devices: 8
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    nics: {count: 4, bandwidth: 100 Gbit/s, transport: infiniband}
    host_memory: 512 GiB
    cpu_cores: 80
    source: *nvidia-sources
    unverified: [cpu_cores, host_memory, nics]
    note: "Owned hardware: no hourly price."
  - name: dgx-2
    provider: nvidia
    accelerator: v100-32gb
    devices: 16
    interconnect: {kind: nvswitch, bandwidth: 150 GB/s}
    nics: {count: 8, bandwidth: 100 Gbit/s, transport: infiniband}
    host_memory: 1536 GiB
    cpu_cores: 96
    source: &nvidia-sources-2
      - https://docs.nvidia.com/dgx/dgx2-user-guide/
    unverified: [cpu_cores, host_memory, nics]
    note: "Owned hardware: no hourly price."
  - name: dgx-a100-40gb
    provider: nvidia
    accelerator: a100-40gb
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 8, bandwidth: 200 Gbit/s, transport: infiniband}
    host_memory: 1024 GiB
    cpu_cores: 256
    source: &nvidia-sources-3
      - https://docs.nvidia.com/dgx/dgxa100-user-guide/
    unverified: [cpu_cores, host_memory, nics]
    note: "Owned hardware: no hourly price."
  - name: dgx-a100-80gb
    aliases: [dgx-a100]
    provider: nvidia
    accelerator: a100-80gb
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 8, bandwidth: 200 Gbit/s, transport: infiniband}
    host_memory: 2048 GiB
    cpu_cores: 256
    source: *nvidia-sources-3
    unverified: [cpu_cores, host_memory, nics]
    note: "Owned hardware: no hourly price."
  - name: dgx-h100
    provider: nvidia
    accelerator: h100-sxm
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}
    host_memory: 2048 GiB
    cpu_cores: 224
    source: &nvidia-sources-4
      - https://docs.nvidia.com/dgx/dgxh100-user-guide/introduction-to-dgxh100.html
      - https://github.com/stas00/ml-engineering/blob/master/network/README.md
    unverified: [cpu_cores, host_memory]
    note: "Owned hardware: no hourly price."
  - name: dgx-h200
    provider: nvidia
    accelerator: h200
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}
    host_memory: 2048 GiB
    cpu_cores: 224
    source: *nvidia-sources-4
    unverified: [cpu_cores, host_memory]
    note: "Owned hardware: no hourly price."
  - name: dgx-b200
    provider: nvidia
    accelerator: b200
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}
    host_memory: 2048 GiB
    cpu_cores: 224
    source: &nvidia-sources-5
      - https://docs.nvidia.com/dgx/dgxb200-user-guide/
    unverified: [cpu_cores, host_memory, nics]
    note: "Owned hardware: no hourly price."
  - name: dgx-gb200
    provider: nvidia
    accelerator: gb200
    devices: 4
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    nvlink_domain: 72
    nics: {count: 4, bandwidth: 400 Gbit/s, transport: infiniband}
    host_memory: 960 GiB
    cpu_cores: 144
    source: &nvidia-sources-6
      - https://www.nvidia.com/en-us/data-center/gb200-nvl72/
    unverified: [cpu_cores, host_memory, nics]
    note: "Owned hardware: no hourly price. One compute tray of an NVL72 rack."
