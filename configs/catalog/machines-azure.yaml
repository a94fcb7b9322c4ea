# Azure machines. Only the NICs that carry training traffic count, and `cpu_cores` counts vCPUs.
# Prices are Linux list prices in US dollars for the whole machine; an absent price is unknown.
# `reserved` is the commitment for one year, from a third party's table of 2026-09-19.
version: 1
machines:
  - name: Standard_NC4as_T4_v3
    provider: azure
    accelerator: t4
    devices: 1
    nics: {count: 1, bandwidth: 8 Gbit/s, transport: tcp}
    host_memory: 28 GiB
    cpu_cores: 4
    price_per_hour: 0.526
    price_date: undated
    spot_price_per_hour: 0.0627
    spot_price_date: undated
    price_region: eastus
    source: &azure-sources
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/ncast4v3-series
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v5/azure/vms.csv
    unverified: [nics]
  - name: Standard_NC64as_T4_v3
    provider: azure
    accelerator: t4
    devices: 4
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
    host_memory: 440 GiB
    cpu_cores: 64
    price_per_hour: 4.352
    price_date: undated
    spot_price_per_hour: 0.5188
    spot_price_date: undated
    price_region: eastus
    source: *azure-sources
    unverified: [nics, interconnect]
  - name: Standard_NC24rs_v3
    provider: azure
    accelerator: v100-16gb
    devices: 4
    interconnect: {kind: pcie, bandwidth: 15.75 GB/s}
    nics: {count: 1, bandwidth: 56 Gbit/s, transport: infiniband}
    host_memory: 448 GiB
    cpu_cores: 24
    price_per_hour: 13.46
    price_date: undated
    spot_price_per_hour: 1.7498
    spot_price_date: undated
    price_region: eastus
    source: &azure-sources-2
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/ncv3-series
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v5/azure/vms.csv
    unverified: [nics, interconnect]
    note: "PCIe V100 (112 TFLOP/s fp16); the series is retired (unverified)."
  - name: Standard_NC24ads_A100_v4
    provider: azure
    accelerator: a100-pcie-80gb
    devices: 1
    nics: {count: 1, bandwidth: 20 Gbit/s, transport: tcp}
    host_memory: 220 GiB
    cpu_cores: 24
    price_per_hour: 3.673
    price_date: undated
    spot_price_per_hour: 0.4444
    spot_price_date: undated
    price_region: eastus
    source: &azure-sources-3
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/nca100v4-series
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v5/azure/vms.csv
    unverified: [nics]
  - name: Standard_NC48ads_A100_v4
    provider: azure
    accelerator: a100-pcie-80gb
    devices: 2
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    nics: {count: 1, bandwidth: 40 Gbit/s, transport: tcp}
    host_memory: 440 GiB
    cpu_cores: 48
    price_per_hour: 7.346
    price_date: undated
    spot_price_per_hour: 0.8889
    spot_price_date: undated
    price_region: eastus
    source: *azure-sources-3
    unverified: [nics, interconnect]
  - name: Standard_NC96ads_A100_v4
    provider: azure
    accelerator: a100-pcie-80gb
    devices: 4
    interconnect: {kind: pcie, bandwidth: 31.5 GB/s}
    nics: {count: 1, bandwidth: 80 Gbit/s, transport: tcp}
    host_memory: 880 GiB
    cpu_cores: 96
    price_per_hour: 14.692
    price_date: undated
    spot_price_per_hour: 1.7777
    spot_price_date: undated
    price_region: eastus
    source: *azure-sources-3
    unverified: [nics, interconnect]
  - name: Standard_ND40rs_v2
    provider: azure
    accelerator: v100-32gb
    devices: 8
    interconnect: {kind: nvlink, bandwidth: 150 GB/s}
    nics: {count: 1, bandwidth: 100 Gbit/s, transport: infiniband}
    host_memory: 672 GiB
    cpu_cores: 40
    price_per_hour: 22.032
    price_date: undated
    spot_price_per_hour: 2.4235
    spot_price_date: undated
    price_region: eastus
    source: &azure-sources-4
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/ndv2-series
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v5/azure/vms.csv
    unverified: [nics]
  - name: Standard_ND96asr_v4
    provider: azure
    accelerator: a100-40gb
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 8, bandwidth: 200 Gbit/s, transport: infiniband}
    host_memory: 900 GiB
    cpu_cores: 96
    price_per_hour: 27.197
    price_date: 2026-08-22
    spot_price_per_hour: 5.98
    spot_price_date: 2026-08-22
    price_region: eastus
    reserved: {price_per_hour: 18.832, min_term: 365 days, availability: contract}
    source: &azure-sources-5
      - https://gpurentalprices.com (CC BY 4.0)
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/ndasra100v4-series
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v5/azure/vms.csv
    note: "The Azure page prints 200 GB/s for HDR links, which run at 200 Gbit/s."
    unverified: [reserved]
  - name: Standard_ND96amsr_A100_v4
    provider: azure
    accelerator: a100-80gb
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 300 GB/s}
    nics: {count: 8, bandwidth: 200 Gbit/s, transport: infiniband}
    host_memory: 1800 GiB
    cpu_cores: 96
    price_per_hour: 32.77
    price_date: 2026-09-01
    spot_price_per_hour: 8.52
    spot_price_date: 2026-08-22
    price_region: eastus
    reserved: {price_per_hour: 20.976, min_term: 365 days, availability: contract}
    source: &azure-sources-6
      - https://gpurentalprices.com (CC BY 4.0)
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/ndma100v4-series
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v5/azure/vms.csv
      - https://prices.azure.com/api/retail/prices
    unverified: [reserved, host_memory]
  - name: Standard_ND96isr_H100_v5
    provider: azure
    accelerator: h100-sxm
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}
    host_memory: 1900 GiB
    cpu_cores: 96
    price_per_hour: 98.32
    price_date: 2026-09-01
    price_region: eastus
    reserved: {price_per_hour: 62.928, min_term: 365 days, availability: contract}
    source: &azure-sources-7
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/ndh100v5-series
      - https://prices.azure.com/api/retail/prices
    unverified: [reserved, spot_price_per_hour]
  - name: Standard_ND96isr_H200_v5
    provider: azure
    accelerator: h200
    devices: 8
    interconnect: {kind: nvswitch, bandwidth: 450 GB/s}
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}
    host_memory: 1850 GiB
    cpu_cores: 96
    price_per_hour: 84.8
    price_date: 2026-09-01
    price_region: westus3
    source: &azure-sources-8
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/nd-h200-v5-series
      - https://prices.azure.com/api/retail/prices
    unverified: [nics, spot_price_per_hour]
  - name: Standard_ND96isr_MI300X_v5
    provider: azure
    accelerator: mi300x
    devices: 8
    interconnect: {kind: xgmi, bandwidth: 448 GB/s}
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}
    host_memory: 1850 GiB
    cpu_cores: 96
    price_per_hour: 48
    price_date: undated
    price_region: eastus2
    source: &azure-sources-9
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/ndmi300xv5-series
    unverified: [nics, price_per_hour, spot_price_per_hour]
  - name: Standard_ND128isr_NDR_GB200_v6
    provider: azure
    accelerator: gb200
    devices: 4
    interconnect: {kind: nvswitch, bandwidth: 900 GB/s}
    nvlink_domain: 72
    nics: {count: 4, bandwidth: 400 Gbit/s, transport: infiniband}
    host_memory: 900 GiB
    cpu_cores: 128
    source: &azure-sources-10
      - https://learn.microsoft.com/en-us/azure/virtual-machines/sizes/gpu-accelerated/nd-gb200-v6-series
    unverified: [nics, price_per_hour, spot_price_per_hour]
