# GPU clouds. Prices are in US dollars for the whole machine: the price of one GPU, from
# gpurentalprices.com (CC BY 4.0, https://github.com/adriannutiu/gpu-rental-prices at ae6435a), times the GPUs.
# Names and shapes are from SkyPilot's catalog. Where it has none, a machine is named PROVIDER-Nx-ACCELERATOR, and
# where only the price of a GPU is known, its `devices` are unverified.
# A machine is sold as one node unless its cloud documents a fabric for it. A cluster without a price is a product of its
# own, whose price was not found. Lambda's cluster prices and DigitalOcean's MI350X contract are from a third
# party's table of 2026-09-19.
version: 1
machines:
  - <<: &lambda
      provider: lambda
      price_date: 2026-08-22
      source: ["https://lambda.ai/service/gpu-cloud", "https://gpurentalprices.com (CC BY 4.0)",
               "https://docs.lambda.ai/public-cloud/1-click-clusters/"]
    name: gpu_8x_h100_sxm5
    accelerator: h100-sxm
    devices: 8
    price_per_hour: 31.92
    host_memory: 1800 GiB
    cpu_cores: 208
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}
    max_nodes: 64
    clusters: [
       {min_nodes: 2, price_per_hour: 49.28, availability: reservation, min_term: 14 days},
       {min_nodes: 8, price_per_hour: 46.8, availability: reservation, min_term: 14 days},
       {min_nodes: 32, price_per_hour: 44.32, availability: reservation, min_term: 14 days}]
    unverified: [clusters]
  - {<<: *lambda, name: gpu_8x_b200_sxm6, accelerator: b200, devices: 8, price_per_hour: 53.52, host_memory: 2900 GiB,
     cpu_cores: 208, nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}, max_nodes: 64, clusters: [
       {min_nodes: 2, price_per_hour: 78.88, availability: reservation, min_term: 14 days},
       {min_nodes: 8, price_per_hour: 74.88, availability: reservation, min_term: 14 days},
       {min_nodes: 32, price_per_hour: 70.96, availability: reservation, min_term: 14 days}], unverified: [clusters]}
  - {<<: *lambda, name: gpu_1x_gh200, accelerator: gh200, devices: 1, price_per_hour: 2.29, host_memory: 432 GiB,
     cpu_cores: 64, max_nodes: 1}
  - {<<: *lambda, name: gpu_1x_a6000, accelerator: rtx-a6000, devices: 1, price_per_hour: 1.09, host_memory: 100 GiB,
     cpu_cores: 14, max_nodes: 1}
  - {<<: *lambda, name: gpu_8x_a100_80gb_sxm4, accelerator: a100-80gb, devices: 8, price_per_hour: 22.32,
     unverified: [devices], max_nodes: 1}
  - {<<: *lambda, name: gpu_1x_h100_pcie, accelerator: h100-pcie, devices: 1, price_per_hour: 3.29, max_nodes: 1}
  - <<: &nebius
      provider: nebius
      price_date: 2026-08-22
      source: ["https://docs.nebius.com/compute/resources/pricing", "https://gpurentalprices.com (CC BY 4.0)",
               "https://docs.nebius.com/compute/clusters/gpu"]
    name: gpu-h100-sxm_8gpu-128vcpu-1600gb
    accelerator: h100-sxm
    devices: 8
    price_per_hour: 30.8
    host_memory: 1600 GiB
    cpu_cores: 128
    price_region: eu-north1
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}
  - {<<: *nebius, name: gpu-h200-sxm_8gpu-128vcpu-1600gb, accelerator: h200, devices: 8, price_per_hour: 36,
     host_memory: 1600 GiB, cpu_cores: 128, price_region: eu-north1,
     nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}}
  - {<<: *nebius, name: gpu-b200-sxm_8gpu-160vcpu-1792gb, accelerator: b200, devices: 8, price_per_hour: 57.2,
     host_memory: 1792 GiB, cpu_cores: 160, price_region: us-central1,
     nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}}
  - {<<: *nebius, name: gpu-rtx6000_8gpu-192vcpu-1744gb, accelerator: rtx-pro-6000, devices: 8, price_per_hour: 14.4,
     host_memory: 1744 GiB, cpu_cores: 192, price_region: us-central1, max_nodes: 1}
  - {<<: *nebius, name: nebius-1x-b300, accelerator: b300, devices: 1, price_per_hour: 7.85, max_nodes: 1}
  - {<<: *nebius, name: nebius-8x-b300, accelerator: b300, devices: 8, price_per_hour: 62.8,
     nics: {count: 8, bandwidth: 800 Gbit/s, transport: infiniband}, unverified: [nics]}
  - <<: &datacrunch
      provider: datacrunch
      price_date: 2026-08-22
      source: ["https://datacrunch.io/pricing", "https://gpurentalprices.com (CC BY 4.0)",
               "https://docs.verda.com/clusters/instant-clusters"]
    name: 8B300.240V
    accelerator: b300
    devices: 8
    price_per_hour: 60
    host_memory: 2200 GiB
    cpu_cores: 240
    price_region: FIN-03
    max_nodes: 16
    clusters: [{min_nodes: 2}]
  - {<<: *datacrunch, name: 8B200.240V, accelerator: b200, devices: 8, price_per_hour: 48.88, host_memory: 1472 GiB,
     cpu_cores: 240, price_region: FIN-03, nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband},
     max_nodes: 16, clusters: [{min_nodes: 2}]}
  - {<<: *datacrunch, name: 8H200.141S.176V, accelerator: h200, devices: 8, price_per_hour: 32, host_memory: 1450 GiB,
     cpu_cores: 176, price_region: FIN-03, nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband},
     max_nodes: 16, clusters: [{min_nodes: 2}]}
  - {<<: *datacrunch, name: 8H100.80S.176V, accelerator: h100-sxm, devices: 8, price_per_hour: 26,
     host_memory: 1480 GiB, cpu_cores: 176, price_region: FIN-03, max_nodes: 1}
  - {<<: *datacrunch, name: 8A100.176V, accelerator: a100-80gb, devices: 8, price_per_hour: 14.32,
     host_memory: 960 GiB, cpu_cores: 176, price_region: FIN-03, max_nodes: 1}
  - {<<: *datacrunch, name: 8RTXPRO6000.240V, accelerator: rtx-pro-6000, devices: 8, price_per_hour: 15.12,
     host_memory: 720 GiB, cpu_cores: 240, price_region: FIN-03, max_nodes: 1}
  - {<<: *datacrunch, name: datacrunch-1x-gb300, accelerator: gb300, devices: 1, price_per_hour: 8.62, max_nodes: 1}
  - {<<: *datacrunch, name: datacrunch-4x-gb300, accelerator: gb300, devices: 4, price_per_hour: 34.48,
     unverified: [devices], max_nodes: 1}
  - <<: &coreweave
      provider: coreweave
      price_date: 2026-08-22
      source: ["https://www.coreweave.com/pricing", "https://gpurentalprices.com (CC BY 4.0)",
               "https://docs.coreweave.com/docs/platform/networking/hpc-interconnect"]
    name: coreweave-8x-h100-sxm
    accelerator: h100-sxm
    devices: 8
    price_per_hour: 49.24
    nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}
  - {<<: *coreweave, name: coreweave-8x-h200, accelerator: h200, devices: 8, price_per_hour: 50.44,
     nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}}
  - {<<: *coreweave, name: coreweave-8x-b200, accelerator: b200, devices: 8, price_per_hour: 68.8,
     nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}}
  - {<<: *coreweave, name: coreweave-8x-a100-80gb, accelerator: a100-80gb, devices: 8, price_per_hour: 21.6,
     nics: {count: 4, bandwidth: 200 Gbit/s, transport: infiniband}}
  - {<<: *coreweave, name: coreweave-8x-l40s, accelerator: l40s, devices: 8, price_per_hour: 18}
  - {<<: *coreweave, name: coreweave-8x-rtx-pro-6000, accelerator: rtx-pro-6000, devices: 8, price_per_hour: 20}
  - <<: &runpod
      provider: runpod
      price_date: 2026-08-22
      source: ["https://www.runpod.io/pricing", "https://gpurentalprices.com (CC BY 4.0)",
               "https://github.com/runpod/docs"]
    name: runpod-1x-h100-sxm
    accelerator: h100-sxm
    devices: 1
    price_per_hour: 3.29
    max_nodes: 1
  - {<<: *runpod, name: runpod-2x-h100-sxm, accelerator: h100-sxm, devices: 2, price_per_hour: 6.58,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-h100-sxm, accelerator: h100-sxm, devices: 4, price_per_hour: 13.16,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-h100-sxm, accelerator: h100-sxm, devices: 8, price_per_hour: 26.32,
     nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}, max_nodes: 8, clusters: [{min_nodes: 2}],
     unverified: [nics]}
  - {<<: *runpod, name: runpod-1x-h100-pcie, accelerator: h100-pcie, devices: 1, price_per_hour: 2.89, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-h100-pcie, accelerator: h100-pcie, devices: 2, price_per_hour: 5.78,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-h100-pcie, accelerator: h100-pcie, devices: 4, price_per_hour: 11.56,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-h100-pcie, accelerator: h100-pcie, devices: 8, price_per_hour: 23.12,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-h100-nvl, accelerator: h100-nvl, devices: 1, price_per_hour: 3.19, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-h100-nvl, accelerator: h100-nvl, devices: 2, price_per_hour: 6.38,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-h100-nvl, accelerator: h100-nvl, devices: 4, price_per_hour: 12.76,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-h100-nvl, accelerator: h100-nvl, devices: 8, price_per_hour: 25.52,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-h200, accelerator: h200, devices: 1, price_per_hour: 4.59, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-h200, accelerator: h200, devices: 2, price_per_hour: 9.18, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-h200, accelerator: h200, devices: 4, price_per_hour: 18.36, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-h200, accelerator: h200, devices: 8, price_per_hour: 36.72,
     nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}, max_nodes: 8, clusters: [{min_nodes: 2}],
     unverified: [nics]}
  - {<<: *runpod, name: runpod-1x-b200, accelerator: b200, devices: 1, price_per_hour: 6.79, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-b200, accelerator: b200, devices: 2, price_per_hour: 13.58, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-b200, accelerator: b200, devices: 4, price_per_hour: 27.16, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-b200, accelerator: b200, devices: 8, price_per_hour: 54.32,
     nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}, max_nodes: 8, clusters: [{min_nodes: 2}],
     unverified: [nics]}
  - {<<: *runpod, name: runpod-1x-b300, accelerator: b300, devices: 1, price_per_hour: 7.89, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-b300, accelerator: b300, devices: 2, price_per_hour: 15.78, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-b300, accelerator: b300, devices: 4, price_per_hour: 31.56, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-b300, accelerator: b300, devices: 8, price_per_hour: 63.12, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-mi300x, accelerator: mi300x, devices: 1, price_per_hour: 2.39, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-mi300x, accelerator: mi300x, devices: 2, price_per_hour: 4.78, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-mi300x, accelerator: mi300x, devices: 4, price_per_hour: 9.56, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-mi300x, accelerator: mi300x, devices: 8, price_per_hour: 19.12, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-a100-80gb, accelerator: a100-80gb, devices: 1, price_per_hour: 1.59, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-a100-80gb, accelerator: a100-80gb, devices: 2, price_per_hour: 3.18,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-a100-80gb, accelerator: a100-80gb, devices: 4, price_per_hour: 6.36,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-a100-80gb, accelerator: a100-80gb, devices: 8, price_per_hour: 12.72,
     nics: {count: 8, bandwidth: 200 Gbit/s, transport: infiniband}, max_nodes: 8, clusters: [{min_nodes: 2}],
     unverified: [nics]}
  - {<<: *runpod, name: runpod-1x-a100-pcie-80gb, accelerator: a100-pcie-80gb, devices: 1, price_per_hour: 1.39,
     max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-a100-pcie-80gb, accelerator: a100-pcie-80gb, devices: 2, price_per_hour: 2.78,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-a100-pcie-80gb, accelerator: a100-pcie-80gb, devices: 4, price_per_hour: 5.56,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-a100-pcie-80gb, accelerator: a100-pcie-80gb, devices: 8, price_per_hour: 11.12,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-l40s, accelerator: l40s, devices: 1, price_per_hour: 0.99, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-l40s, accelerator: l40s, devices: 2, price_per_hour: 1.98, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-l40s, accelerator: l40s, devices: 4, price_per_hour: 3.96, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-l40s, accelerator: l40s, devices: 8, price_per_hour: 7.92, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-l4, accelerator: l4, devices: 1, price_per_hour: 0.49, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-l4, accelerator: l4, devices: 2, price_per_hour: 0.98, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-l4, accelerator: l4, devices: 4, price_per_hour: 1.96, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-l4, accelerator: l4, devices: 8, price_per_hour: 3.92, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-a40, accelerator: a40, devices: 1, price_per_hour: 0.44, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-a40, accelerator: a40, devices: 2, price_per_hour: 0.88, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-a40, accelerator: a40, devices: 4, price_per_hour: 1.76, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-a40, accelerator: a40, devices: 8, price_per_hour: 3.52, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-rtx-3090, accelerator: rtx-3090, devices: 1, price_per_hour: 0.5, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-rtx-3090, accelerator: rtx-3090, devices: 2, price_per_hour: 1, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-rtx-3090, accelerator: rtx-3090, devices: 4, price_per_hour: 2, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-rtx-3090, accelerator: rtx-3090, devices: 8, price_per_hour: 4, unverified: [devices],
     max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-rtx-4090, accelerator: rtx-4090, devices: 1, price_per_hour: 0.74, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-rtx-4090, accelerator: rtx-4090, devices: 2, price_per_hour: 1.48,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-rtx-4090, accelerator: rtx-4090, devices: 4, price_per_hour: 2.96,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-rtx-4090, accelerator: rtx-4090, devices: 8, price_per_hour: 5.92,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-rtx-5090, accelerator: rtx-5090, devices: 1, price_per_hour: 0.99, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-rtx-5090, accelerator: rtx-5090, devices: 2, price_per_hour: 1.98,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-rtx-5090, accelerator: rtx-5090, devices: 4, price_per_hour: 3.96,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-rtx-5090, accelerator: rtx-5090, devices: 8, price_per_hour: 7.92,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-rtx-a6000, accelerator: rtx-a6000, devices: 1, price_per_hour: 0.53, max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-rtx-a6000, accelerator: rtx-a6000, devices: 2, price_per_hour: 1.06,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-rtx-a6000, accelerator: rtx-a6000, devices: 4, price_per_hour: 2.12,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-rtx-a6000, accelerator: rtx-a6000, devices: 8, price_per_hour: 4.24,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-rtx-6000-ada, accelerator: rtx-6000-ada, devices: 1, price_per_hour: 0.84,
     max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-rtx-6000-ada, accelerator: rtx-6000-ada, devices: 2, price_per_hour: 1.68,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-rtx-6000-ada, accelerator: rtx-6000-ada, devices: 4, price_per_hour: 3.36,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-rtx-6000-ada, accelerator: rtx-6000-ada, devices: 8, price_per_hour: 6.72,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-1x-rtx-pro-6000, accelerator: rtx-pro-6000, devices: 1, price_per_hour: 2.09,
     max_nodes: 1}
  - {<<: *runpod, name: runpod-2x-rtx-pro-6000, accelerator: rtx-pro-6000, devices: 2, price_per_hour: 4.18,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-4x-rtx-pro-6000, accelerator: rtx-pro-6000, devices: 4, price_per_hour: 8.36,
     unverified: [devices], max_nodes: 1}
  - {<<: *runpod, name: runpod-8x-rtx-pro-6000, accelerator: rtx-pro-6000, devices: 8, price_per_hour: 16.72,
     unverified: [devices], max_nodes: 1}
  - <<: &crusoe
      provider: crusoe
      price_date: 2026-08-22
      source: ["https://www.crusoe.ai/cloud/pricing", "https://gpurentalprices.com (CC BY 4.0)",
               "https://docs.crusoecloud.com/networking/infiniband/managing-infiniband-networks/"]
    name: crusoe-1x-h100-sxm
    accelerator: h100-sxm
    devices: 1
    price_per_hour: 3.9
    max_nodes: 1
  - {<<: *crusoe, name: crusoe-8x-h100-sxm, accelerator: h100-sxm, devices: 8, price_per_hour: 31.2,
     nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}, availability: reservation}
  - {<<: *crusoe, name: crusoe-1x-h200, accelerator: h200, devices: 1, price_per_hour: 4.29, max_nodes: 1}
  - {<<: *crusoe, name: crusoe-8x-h200, accelerator: h200, devices: 8, price_per_hour: 34.32,
     nics: {count: 8, bandwidth: 400 Gbit/s, transport: infiniband}, availability: contract}
  - {<<: *crusoe, name: crusoe-1x-mi300x, accelerator: mi300x, devices: 1, price_per_hour: 3.45, max_nodes: 1}
  - {<<: *crusoe, name: crusoe-8x-mi300x, accelerator: mi300x, devices: 8, price_per_hour: 27.6, unverified: [devices],
     availability: reservation}
  - <<: &digitalocean
      provider: digitalocean
      price_date: 2026-08-22
      source: ["https://www.digitalocean.com/pricing/gpu-droplets", "https://gpurentalprices.com (CC BY 4.0)"]
    name: digitalocean-1x-mi300x
    accelerator: mi300x
    devices: 1
    price_per_hour: 2.59
    max_nodes: 1
  - {<<: *digitalocean, name: digitalocean-8x-mi300x, accelerator: mi300x, devices: 8, price_per_hour: 20.72,
     unverified: [devices], max_nodes: 1}
  - {<<: *digitalocean, name: digitalocean-1x-mi325x, accelerator: mi325x, devices: 1, price_per_hour: 3.8,
     max_nodes: 1}
  - {<<: *digitalocean, name: digitalocean-8x-mi325x, accelerator: mi325x, devices: 8, price_per_hour: 30.4,
     unverified: [devices], max_nodes: 1}
  - {<<: *digitalocean, name: digitalocean-1x-mi350x, accelerator: mi350x, devices: 1, price_per_hour: 4.76,
     availability: contract,
     min_term: 365 days, max_nodes: 1}
  - {<<: *digitalocean, name: digitalocean-8x-mi350x, accelerator: mi350x, devices: 8, price_per_hour: 38.08,
     unverified: [devices], availability: contract,
     min_term: 365 days, max_nodes: 1}
  - <<: &gmicloud
      provider: gmicloud
      price_date: 2026-08-22
      source: ["https://www.gmicloud.ai/en/pricing", "https://gpurentalprices.com (CC BY 4.0)"]
    name: gmicloud-1x-gb200
    accelerator: gb200
    devices: 1
    price_per_hour: 8
  - {<<: *gmicloud, name: gmicloud-4x-gb200, accelerator: gb200, devices: 4, price_per_hour: 32, unverified: [devices]}
