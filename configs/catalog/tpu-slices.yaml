# TPU slices. The number in a name counts cores for v2 to v5p and v7, and chips for v5e and v6e.
# Prices are US dollars a chip-hour. The first slice of a size is its usual shape.
# `reserved` is the calendar-mode price of https://cloud.google.com/tpu/pricing.
version: 1
tpu_slices:
  - name: v2-8
    aliases: [v2-2x2]
    provider: gcp
    accelerator: tpu-v2
    topology: 2x2
    price_per_hour: 1.125
    price_date: undated
    spot_price_per_hour: 0.3375
    spot_price_date: undated
    price_region: us-central1
    source:
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/gcp/vms.csv
      - https://docs.cloud.google.com/tpu/docs/v2
  - name: v2-32
    aliases: [v2-4x4]
    provider: gcp
    accelerator: tpu-v2
    topology: 4x4
    price_per_hour: 1.5
    price_date: undated
    spot_price_per_hour: 0.3825
    spot_price_date: undated
    price_region: us-central1
    source:
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/gcp/vms.csv
      - https://docs.cloud.google.com/tpu/docs/v2
  - {name: v2-128, aliases: [v2-8x8], base: v2-32, topology: 8x8}
  - {name: v2-256, aliases: [v2-8x16], base: v2-32, topology: 8x16}
  - {name: v2-512, aliases: [v2-16x16], base: v2-32, topology: 16x16}
  - name: v3-8
    aliases: [v3-2x2]
    provider: gcp
    accelerator: tpu-v3
    topology: 2x2
    price_per_hour: 2.0
    price_date: undated
    spot_price_per_hour: 0.51
    spot_price_date: undated
    price_region: us-central1
    source:
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/gcp/vms.csv
      - https://docs.cloud.google.com/tpu/docs/v3
  - name: v3-32
    aliases: [v3-4x4]
    provider: gcp
    accelerator: tpu-v3
    topology: 4x4
    price_per_hour: 2.0
    price_date: undated
    spot_price_per_hour: 0.66
    spot_price_date: undated
    price_region: europe-west4
    source:
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/gcp/vms.csv
      - https://docs.cloud.google.com/tpu/docs/v3
  - {name: v3-64, aliases: [v3-4x8], base: v3-32, topology: 4x8}
  - {name: v3-128, aliases: [v3-8x8], base: v3-32, topology: 8x8}
  - {name: v3-256, aliases: [v3-8x16], base: v3-32, topology: 8x16}
  - {name: v3-512, aliases: [v3-16x16], base: v3-32, topology: 16x16}
  - {name: v3-1024, aliases: [v3-16x32], base: v3-32, topology: 16x32}
  - {name: v3-2048, aliases: [v3-32x32], base: v3-32, topology: 32x32}
  - name: v4-8
    aliases: [v4-2x2x1]
    provider: gcp
    accelerator: tpu-v4
    topology: 2x2x1
    price_per_hour: 3.22
    price_date: 2026-10-15
    spot_price_per_hour: 0.9215
    spot_price_date: undated
    price_region: us-central2
    source:
      - https://docs.cloud.google.com/tpu/docs/v4
      - https://github.com/AI-Hypercomputer/xpk/blob/main/src/xpk/core/system_characteristics.py
      - https://jax-ml.github.io/scaling-book/tpus/
      - https://cloud.google.com/tpu/pricing
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/gcp/vms.csv
  - {name: v4-16, aliases: [v4-2x2x2], base: v4-8, topology: 2x2x2}
  - {name: v4-32, aliases: [v4-2x2x4], base: v4-8, topology: 2x2x4}
  - {name: v4-64, aliases: [v4-2x4x4], base: v4-8, topology: 2x4x4}
  - {name: v4-128, aliases: [v4-4x4x4], base: v4-8, topology: 4x4x4}
  - {name: v4-256, aliases: [v4-4x4x8], base: v4-8, topology: 4x4x8}
  - {name: v4-384, aliases: [v4-4x4x12], base: v4-8, topology: 4x4x12}
  - {name: v4-512, aliases: [v4-4x8x8], base: v4-8, topology: 4x8x8}
  - {name: v4-768, aliases: [v4-4x8x12], base: v4-8, topology: 4x8x12}
  - {name: v4-1024, aliases: [v4-8x8x8], base: v4-8, topology: 8x8x8}
  - {name: v4-1536, aliases: [v4-8x8x12], base: v4-8, topology: 8x8x12}
  - {name: v4-2048, aliases: [v4-8x8x16], base: v4-8, topology: 8x8x16}
  - {name: v4-3072, aliases: [v4-8x12x16], base: v4-8, topology: 8x12x16}
  - {name: v4-4096, aliases: [v4-8x16x16], base: v4-8, topology: 8x16x16}
  - {name: v4-6144, aliases: [v4-12x16x16], base: v4-8, topology: 12x16x16}
  - {name: v4-8192, aliases: [v4-16x16x16], base: v4-8, topology: 16x16x16, note: "Full pod."}
  - {name: v4-4x4x16, base: v4-8, topology: 4x4x16}
  - {name: v4-4x4x32, base: v4-8, topology: 4x4x32}
  - {name: v4-4x8x16, base: v4-8, topology: 4x8x16}
  - {name: v4-4x16x16, base: v4-8, topology: 4x16x16}
  - {name: v4-4x8x64, base: v4-8, topology: 4x8x64}
  - {name: v4-4x16x32, base: v4-8, topology: 4x16x32}
  - name: v5e-1
    aliases: [v5litepod-1, v5e-1x1]
    provider: gcp
    accelerator: tpu-v5e
    topology: 1x1
    price_per_hour: 1.2
    price_date: 2026-10-15
    spot_price_per_hour: 0.2449
    spot_price_date: undated
    price_region: us-central1
    source:
      - https://docs.cloud.google.com/tpu/docs/v5e
      - https://github.com/AI-Hypercomputer/xpk/blob/main/src/xpk/core/system_characteristics.py
      - https://jax-ml.github.io/scaling-book/tpus/
      - https://cloud.google.com/tpu/pricing
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/gcp/vms.csv
  - {name: v5e-4, aliases: [v5litepod-4, v5e-2x2], base: v5e-1, topology: 2x2}
  - {name: v5e-8, aliases: [v5litepod-8, v5e-2x4], base: v5e-1, topology: 2x4, note: "Also offered as two 4-chip VMs."}
  - {name: v5e-16, aliases: [v5litepod-16, v5e-4x4], base: v5e-1, topology: 4x4}
  - {name: v5e-32, aliases: [v5litepod-32, v5e-4x8], base: v5e-1, topology: 4x8}
  - {name: v5e-64, aliases: [v5litepod-64, v5e-8x8], base: v5e-1, topology: 8x8}
  - {name: v5e-128, aliases: [v5litepod-128, v5e-8x16], base: v5e-1, topology: 8x16}
  - {name: v5e-256, aliases: [v5litepod-256, v5e-16x16], base: v5e-1, topology: 16x16, note: "Full pod."}
  - name: v5p-8
    aliases: [v5p-2x2x1]
    provider: gcp
    accelerator: tpu-v5p
    topology: 2x2x1
    price_per_hour: 4.2
    price_date: 2026-10-15
    spot_price_per_hour: 2.415
    spot_price_date: undated
    price_region: us-east5
    reserved: {price_per_hour: 2.94}
    source:
      - https://docs.cloud.google.com/tpu/docs/v5p
      - https://github.com/AI-Hypercomputer/xpk/blob/main/src/xpk/core/system_characteristics.py
      - https://cloud.google.com/tpu/pricing
      - https://github.com/dstackai/gpuhunt/blob/main/src/gpuhunt/resources/tpu_pricing.json
  - {name: v5p-16, aliases: [v5p-2x2x2], base: v5p-8, topology: 2x2x2}
  - {name: v5p-32, aliases: [v5p-2x2x4], base: v5p-8, topology: 2x2x4}
  - {name: v5p-64, aliases: [v5p-2x4x4], base: v5p-8, topology: 2x4x4}
  - {name: v5p-128, aliases: [v5p-4x4x4], base: v5p-8, topology: 4x4x4}
  - {name: v5p-256, aliases: [v5p-4x4x8], base: v5p-8, topology: 4x4x8}
  - {name: v5p-384, aliases: [v5p-4x4x12], base: v5p-8, topology: 4x4x12}
  - {name: v5p-512, aliases: [v5p-4x8x8], base: v5p-8, topology: 4x8x8}
  - {name: v5p-640, aliases: [v5p-4x4x20], base: v5p-8, topology: 4x4x20}
  - {name: v5p-768, aliases: [v5p-4x8x12], base: v5p-8, topology: 4x8x12}
  - {name: v5p-896, aliases: [v5p-4x4x28], base: v5p-8, topology: 4x4x28}
  - {name: v5p-1024, aliases: [v5p-8x8x8], base: v5p-8, topology: 8x8x8}
  - {name: v5p-1152, aliases: [v5p-4x12x12], base: v5p-8, topology: 4x12x12}
  - {name: v5p-1280, aliases: [v5p-4x8x20], base: v5p-8, topology: 4x8x20}
  - {name: v5p-1536, aliases: [v5p-8x8x12], base: v5p-8, topology: 8x8x12}
  - {name: v5p-1792, aliases: [v5p-4x8x28], base: v5p-8, topology: 4x8x28}
  - {name: v5p-1920, aliases: [v5p-4x12x20], base: v5p-8, topology: 4x12x20}
  - {name: v5p-2048, aliases: [v5p-8x8x16], base: v5p-8, topology: 8x8x16}
  - {name: v5p-2304, aliases: [v5p-8x12x12], base: v5p-8, topology: 8x12x12}
  - {name: v5p-2560, aliases: [v5p-8x8x20], base: v5p-8, topology: 8x8x20}
  - {name: v5p-3072, aliases: [v5p-8x12x16], base: v5p-8, topology: 8x12x16}
  - {name: v5p-3456, aliases: [v5p-12x12x12], base: v5p-8, topology: 12x12x12}
  - {name: v5p-3584, aliases: [v5p-8x8x28], base: v5p-8, topology: 8x8x28}
  - {name: v5p-3840, aliases: [v5p-8x12x20], base: v5p-8, topology: 8x12x20}
  - {name: v5p-4096, aliases: [v5p-8x16x16], base: v5p-8, topology: 8x16x16}
  - {name: v5p-4608, aliases: [v5p-12x12x16], base: v5p-8, topology: 12x12x16}
  - {name: v5p-5120, aliases: [v5p-8x16x20], base: v5p-8, topology: 8x16x20}
  - {name: v5p-6144, aliases: [v5p-12x16x16], base: v5p-8, topology: 12x16x16}
  - {name: v5p-6912, aliases: [v5p-12x12x24], base: v5p-8, topology: 12x12x24}
  - {name: v5p-8192, aliases: [v5p-16x16x16], base: v5p-8, topology: 16x16x16}
  - {name: v5p-10240, aliases: [v5p-16x16x20], base: v5p-8, topology: 16x16x20}
  - {name: v5p-12288, aliases: [v5p-16x16x24], base: v5p-8, topology: 16x16x24, note: "Largest slice that can be scheduled."}
  - {name: v5p-17920, aliases: [v5p-16x20x28], base: v5p-8, topology: 16x20x28, note: "Full pod; cannot be scheduled as one slice."}
  - {name: v5p-4x4x16, base: v5p-8, topology: 4x4x16}
  - {name: v5p-4x8x16, base: v5p-8, topology: 4x8x16}
  - {name: v5p-4x16x16, base: v5p-8, topology: 4x16x16}
  - name: v6e-1
    aliases: [trillium-1, v6e-1x1]
    provider: gcp
    accelerator: tpu-v6e
    topology: 1x1
    price_per_hour: 2.7
    price_date: 2026-10-15
    spot_price_per_hour: 0.5442
    spot_price_date: undated
    price_region: us-east1
    reserved: {price_per_hour: 1.89}
    source:
      - https://docs.cloud.google.com/tpu/docs/v6e
      - https://github.com/AI-Hypercomputer/xpk/blob/main/src/xpk/core/system_characteristics.py
      - https://jax-ml.github.io/scaling-book/tpus/
      - https://cloud.google.com/tpu/pricing
      - https://github.com/skypilot-org/skypilot-catalog/blob/master/catalogs/v8/gcp/vms.csv
  - {name: v6e-4, aliases: [trillium-4, v6e-2x2], base: v6e-1, topology: 2x2}
  - {name: v6e-8, aliases: [trillium-8, v6e-2x4], base: v6e-1, topology: 2x4, note: "Also offered as two 4-chip VMs."}
  - {name: v6e-16, aliases: [trillium-16, v6e-4x4], base: v6e-1, topology: 4x4}
  - {name: v6e-32, aliases: [trillium-32, v6e-4x8], base: v6e-1, topology: 4x8}
  - {name: v6e-64, aliases: [trillium-64, v6e-8x8], base: v6e-1, topology: 8x8}
  - {name: v6e-128, aliases: [trillium-128, v6e-8x16], base: v6e-1, topology: 8x16}
  - {name: v6e-256, aliases: [trillium-256, v6e-16x16], base: v6e-1, topology: 16x16, note: "Full pod."}
  - name: tpu7x-8
    aliases: [v7x-8, v7-8, tpu7x-2x2x1]
    provider: gcp
    accelerator: tpu-v7
    topology: 2x2x1
    price_per_hour: 12.0
    price_date: 2026-10-15
    price_region: us-central1
    reserved: {price_per_hour: 8.4}
    source:
      - https://docs.cloud.google.com/tpu/docs/tpu7x
      - https://github.com/AI-Hypercomputer/xpk/blob/main/src/xpk/core/system_characteristics.py
      - https://cloud.google.com/tpu/pricing
  - {name: tpu7x-16, aliases: [v7x-16, v7-16, tpu7x-2x2x2], base: tpu7x-8, topology: 2x2x2}
  - {name: tpu7x-32, aliases: [v7x-32, v7-32, tpu7x-2x2x4], base: tpu7x-8, topology: 2x2x4}
  - {name: tpu7x-64, aliases: [v7x-64, v7-64, tpu7x-2x4x4], base: tpu7x-8, topology: 2x4x4}
  - {name: tpu7x-128, aliases: [v7x-128, v7-128, tpu7x-4x4x4], base: tpu7x-8, topology: 4x4x4}
  - {name: tpu7x-256, aliases: [v7x-256, v7-256, tpu7x-4x4x8], base: tpu7x-8, topology: 4x4x8}
  - {name: tpu7x-384, aliases: [v7x-384, v7-384, tpu7x-4x4x12], base: tpu7x-8, topology: 4x4x12}
  - {name: tpu7x-512, aliases: [v7x-512, v7-512, tpu7x-4x8x8], base: tpu7x-8, topology: 4x8x8}
  - {name: tpu7x-640, aliases: [v7x-640, v7-640, tpu7x-4x4x20], base: tpu7x-8, topology: 4x4x20}
  - {name: tpu7x-768, aliases: [v7x-768, v7-768, tpu7x-4x8x12], base: tpu7x-8, topology: 4x8x12}
  - {name: tpu7x-896, aliases: [v7x-896, v7-896, tpu7x-4x4x28], base: tpu7x-8, topology: 4x4x28}
  - {name: tpu7x-1024, aliases: [v7x-1024, v7-1024, tpu7x-8x8x8], base: tpu7x-8, topology: 8x8x8}
  - {name: tpu7x-1152, aliases: [v7x-1152, v7-1152, tpu7x-4x12x12], base: tpu7x-8, topology: 4x12x12}
  - {name: tpu7x-1280, aliases: [v7x-1280, v7-1280, tpu7x-4x8x20], base: tpu7x-8, topology: 4x8x20}
  - {name: tpu7x-1536, aliases: [v7x-1536, v7-1536, tpu7x-8x8x12], base: tpu7x-8, topology: 8x8x12}
  - {name: tpu7x-2048, aliases: [v7x-2048, v7-2048, tpu7x-8x8x16], base: tpu7x-8, topology: 8x8x16}
  - {name: tpu7x-2304, aliases: [v7x-2304, v7-2304, tpu7x-8x12x12], base: tpu7x-8, topology: 8x12x12}
  - {name: tpu7x-2560, aliases: [v7x-2560, v7-2560, tpu7x-8x8x20], base: tpu7x-8, topology: 8x8x20}
  - {name: tpu7x-3072, aliases: [v7x-3072, v7-3072, tpu7x-8x12x16], base: tpu7x-8, topology: 8x12x16}
  - {name: tpu7x-3456, aliases: [v7x-3456, v7-3456, tpu7x-12x12x12], base: tpu7x-8, topology: 12x12x12}
  - {name: tpu7x-4096, aliases: [v7x-4096, v7-4096, tpu7x-8x16x16], base: tpu7x-8, topology: 8x16x16}
  - {name: tpu7x-4608, aliases: [v7x-4608, v7-4608, tpu7x-12x12x16], base: tpu7x-8, topology: 12x12x16}
  - {name: tpu7x-5120, aliases: [v7x-5120, v7-5120, tpu7x-8x16x20], base: tpu7x-8, topology: 8x16x20}
  - {name: tpu7x-6144, aliases: [v7x-6144, v7-6144, tpu7x-12x16x16], base: tpu7x-8, topology: 12x16x16}
  - {name: tpu7x-6912, aliases: [v7x-6912, v7-6912, tpu7x-12x12x24], base: tpu7x-8, topology: 12x12x24}
  - {name: tpu7x-8192, aliases: [v7x-8192, v7-8192, tpu7x-16x16x16], base: tpu7x-8, topology: 16x16x16}
  - {name: tpu7x-10240, aliases: [v7x-10240, v7-10240, tpu7x-16x16x20], base: tpu7x-8, topology: 16x16x20}
  - {name: tpu7x-12288, aliases: [v7x-12288, v7-12288, tpu7x-16x16x24], base: tpu7x-8, topology: 16x16x24}
  - {name: tpu7x-16384, aliases: [v7x-16384, v7-16384, tpu7x-16x16x32], base: tpu7x-8, topology: 16x16x32}
  - {name: tpu7x-18432, aliases: [v7x-18432, v7-18432, tpu7x-16x24x24], base: tpu7x-8, topology: 16x24x24, note: "Full pod."}
