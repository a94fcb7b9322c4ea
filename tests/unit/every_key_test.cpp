#include "tests/support/checks.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse::testing {

namespace {

/// Each setting, alone, has to change a figure of the result.
void check_each_matters(const std::string& yaml, const Settings& settings) {
  const auto figures = [&](const Settings& changed) {
    Json result = result_json(simulate(yaml, changed));
    for (const char* echo : {"scenario", "assumptions", "accelerator", "kind", "transfers"})
      result.erase(echo);
    return result;
  };
  const Json before = figures({});
  for (const std::string& setting : settings) {
    INFO(setting);
    CHECK(figures({setting}) != before);
  }
}

}  // namespace

TEST_CASE("every key of fabrics and sites changes the result") {
  check_each_matters(
      R"(
workload: {model: llama-3.2-1b, seq_len: 1024, global_batch: 128}
cluster:
  machine: dgx-h100
  nodes: 16
  fabric: {nodes_per_leaf: 2, oversubscription: 4, leaves_per_pod: 2, core_oversubscription: 2, routing: ecmp}
  sites: {count: 2, bandwidth: 10 Gbit/s, latency: 10 ms}
strategy: {micro_batch: 1, sync: diloco, sharding: full})",
      {"cluster.fabric.routing=adaptive", "cluster.fabric.queue_pairs=4",
       "cluster.fabric.placement=scattered", "cluster.fabric.leaves_per_pod=4",
       "cluster.fabric.core_oversubscription=4", "cluster.sites.count=4",
       "cluster.sites.bandwidth=1 Gbit/s", "cluster.sites.latency=1 s", "strategy.sync=all_reduce",
       "strategy.sync_steps=10", "strategy.sync_precision=fp8"});
}

TEST_CASE("every key of generation changes the result") {
  check_each_matters(
      R"(
workload:
  model: qwen3-30b-a3b
  task: grpo
  global_batch: 256
  generation: {prompt_len: 256, response_len: 1024, max_response_len: 4096}
  rl: {staleness: 1}
cluster: {machine: dgx-h100, nodes: 4}
strategy: {sharding: full, recompute: full, micro_batch: 1, generation: {devices: 16, tensor: 2}})",
      {"workload.task=ppo",
       "workload.generation.samples_per_prompt=2",
       "workload.generation.prompt_len=512",
       "workload.generation.response_len=512",
       "workload.generation.max_prompt_len=2048",
       "workload.generation.max_response_len=8192",
       "workload.generation.engine=sglang",
       "workload.generation.precision=fp8",
       "workload.generation.kv_precision=fp8",
       "workload.generation.cuda_graphs=false",
       "workload.generation.tool_time=5 s",
       "workload.rl.updates=4",
       "workload.rl.reference_model=true",
       "workload.rl.staleness=0",
       "workload.rl.partial_rollouts=false",
       "workload.rl.reward_time=5 s",
       "strategy.generation.devices=24",
       "strategy.generation.tensor=4",
       "strategy.generation.expert=4",
       "strategy.generation.memory=50%",
       "strategy.generation.max_sequences=4"});
}

TEST_CASE("every key of a transformer job changes the result") {
  check_each_matters(
      R"(
workload:
  model: {kind: transformer, layers: 8, hidden: 1024, heads: 16, vocab: 32000, sliding_window: 512,
          experts: 8, experts_per_token: 2}
  seq_len: 2048
  global_batch: 128
  epochs: 1
  dataset_samples: 1M
cluster: {machine: {base: a3-megagpu-8g, devices: 4, nics: {count: 4, bandwidth: 25 Gbit/s}}, nodes: 8,
          fabric: {kind: fat_tree, nodes_per_leaf: 2, oversubscription: 8}}
strategy: {tensor: 2, pipeline: 2, expert: 4, micro_batch: 1, sharding: optimizer, recompute: full})",
      {"workload.model.layers=10",
       "workload.model.hidden=2048",
       "workload.model.heads=8",
       "workload.model.vocab=64000",
       "workload.model.kv_heads=4",
       "workload.model.head_dim=128",
       "workload.model.ffn=2048",
       "workload.model.gated_ffn=true",
       "workload.model.tied_embeddings=true",
       "workload.model.bias=true",
       "workload.model.norm=layernorm",
       "workload.model.positions=learned",
       "workload.model.positions=alibi",
       "workload.model.dropout=true",
       "workload.model.causal=false",
       "workload.model.sliding_window=128",
       "workload.model.full_attention_every=2",
       "workload.model.experts=16",
       "workload.model.experts_per_token=1",
       "workload.model.expert_ffn=512",
       "workload.model.shared_expert_ffn=512",
       "workload.model.dense_layers=1",
       "workload.model.experts_every=2",
       "workload.model.mla={kv_rank: 64, rope_dim: 16, nope_dim: 32, v_dim: 32}",
       "workload.seq_len=4096",
       "workload.global_batch=256",
       "workload.tokens=1B",
       "workload.samples=5000",
       "workload.steps=7",
       "workload.epochs=2",
       "workload.dataset_samples=2M",
       "workload.precision=fp8",
       "workload.precision=tf32",
       "workload.optimizer=sgd",
       "workload.finetune.method=lora",
       "workload.software.framework=megatron",
       "workload.software.year=2021",
       "workload.software.attention=flash2",
       "workload.software.compiled=true",
       "workload.software.tuned=true",
       "workload.software.loss=16bit",
       "workload.software.expandable_segments=false",
       "workload.optimizer_precision=bf16",
       "workload.routing=even",
       "strategy.overlap_experts=true",
       "cluster.machine.accelerator={base: h100-sxm, year: 2026}",
       "workload.input.cpu_per_sample=10 s",
       "cluster.nodes=16",
       "cluster.pricing=spot",
       "cluster.machine.accelerator=h200",
       "cluster.machine.devices=8",
       "cluster.machine.interconnect.kind=pcie",
       "cluster.machine.interconnect.bandwidth=50 GB/s",
       "cluster.machine.nvlink_domain=8",
       "cluster.machine.nics.count=1",
       "cluster.machine.nics.bandwidth=400 Gbit/s",
       "cluster.machine.nics.transport=tcp",
       "cluster.machine.price_per_hour=3",
       "cluster.machine.accelerator={base: h100-sxm, flops: {bf16: 100 TFLOP/s}}",
       "cluster.machine.accelerator={base: h100-sxm, memory: 1 GiB}",
       "cluster.machine.accelerator={base: h100-sxm, memory_bandwidth: 1 TB/s}",
       "cluster.fabric.kind=rail",
       "cluster.fabric.nodes_per_leaf=4",
       "cluster.fabric.oversubscription=2",
       "cluster.faults=[{node: 1, compute_factor: 0.1}]",
       "cluster.faults=[{node: 1, device: 2, bandwidth_factor: 0.01}]",
       "cluster.pools=[{machine: a3-megagpu-8g, nodes: 2}, {machine: a2-highgpu-8g, nodes: 2}]",
       "strategy.tensor=4",
       "strategy.pipeline=4",
       "strategy.context=2",
       "strategy.expert=8",
       "strategy.expert_tensor=1",
       "strategy.expert_dispatch=deepep",
       "workload.software.fused_kernels=true",
       "strategy.micro_batch=2",
       "strategy.schedule=gpipe",
       "strategy.schedule=zero_bubble",
       "strategy.virtual_stages=2",
       "strategy.pipeline_flushes=2",
       "strategy.layers_per_stage=[6, 2]",
       "strategy.order=[data, pipeline, tensor]",
       "strategy.collective=tree",
       "strategy.sharding=none",
       "strategy.shard_group=2",
       "strategy.sequence_parallel=true",
       "strategy.recompute=selective",
       "strategy.recompute_layers=1",
       "strategy.offload=optimizer",
       "strategy.offload=parameters",
       "strategy.offload=activations",
       "strategy.gradient_precision=bf16",
       "strategy.overlap_tensor=true"});
}

TEST_CASE("every key of latent attention, adapters, offload and a TPU changes the result") {
  check_each_matters(
      "{workload: {model: deepseek-v2-lite, global_batch: 64, finetune: {method: lora}}, cluster: "
      "{tpu: {accelerator: tpu-v4, chips: 64}},"
      "strategy: {sharding: full, micro_batch: 1, tensor: 2}}",
      {"workload.model.mla.q_rank=256", "workload.model.mla.kv_rank=256",
       "workload.model.mla.rope_dim=32", "workload.model.mla.nope_dim=64",
       "workload.model.mla.v_dim=64", "workload.finetune.method=qlora", "workload.finetune.rank=4",
       "workload.finetune.targets=[q_proj]", "cluster.tpu.accelerator=tpu-v5p",
       "cluster.tpu.chips=32", "cluster.tpu.topology=2x4x8", "cluster.tpu.slices=2"});
  check_each_matters(
      "{workload: {model: llama-2-7b, global_batch: 1}, cluster: {machine: a2-ultragpu-1g}, "
      "strategy: {offload: optimizer}}",
      {"strategy.overlap_gradients=false", "cluster.machine.host_memory=64 GiB",
       "cluster.machine.cpu_cores=48"});
}

TEST_CASE("every key of a recommender, of plain layers and of servers changes the result") {
  check_each_matters(
      example("recommender"),
      {"workload.model.tables[0].count=20", "workload.model.tables[0].rows=1M",
       "workload.model.tables[0].dim=32", "workload.model.tables[0].lookups=8",
       "workload.model.tables=[{count: 10, size: 2 GB, dim: 64}]",
       "workload.model.dense_features=500", "workload.model.bottom_mlp=[64]",
       "workload.model.top_mlp=[1]", "workload.model.interaction=concat",
       "workload.model.interaction=cross", "workload.model.embedding_gradients=dense",
       "strategy.embeddings=replicated"});
  check_each_matters(
      R"(
workload: {model: {kind: layers, layers: [{count: 8, parameters: 20M, flops: 1 GFLOP, output_bytes: 1 MB, activation_bytes: 1 MB}]}, global_batch: 64,
           input: {bytes_per_sample: 1 kB, storage_bandwidth: 1 GB/s}}
cluster: {machine: g2-standard-4, nodes: 4, servers: {nodes: 1}}
strategy: {sync: reduction_server, pipeline: 2, micro_batch: 8})",
      {"workload.model.layers[0].count=4", "workload.model.layers[0].parameters=1M",
       "workload.model.layers[0].flops=9 GFLOP", "workload.model.layers[0].bytes_moved=1 GB",
       "workload.model.layers[0].activation_bytes=9 MB",
       "workload.model.layers[0].output_bytes=9 MB", "workload.model.backward_factor=5",
       "workload.input.bytes_per_sample=1 GB", "workload.input.storage_bandwidth=1 kB/s",
       "cluster.servers.nodes=2", "cluster.servers.machine=n1-standard-4",
       "cluster.servers.colocated=true", "strategy.sync=all_reduce",
       "strategy.sync=parameter_server"});
  check_each_matters(example("drawn-network"), {"cluster.network.links[2].bandwidth=10 Gbit/s",
                                                "cluster.network.links[2].latency=50 ms",
                                                "cluster.network.links[1].to=rack-a"});
}

}  // namespace rehearse::testing
