#include "tools/analysis/predict/ineffective_keys.hpp"

#include <fmt/format.h>

#include "tools/io/text/words.hpp"

namespace rehearse {
std::vector<std::string> ineffective_keys(const Job& job) {
  const Strategy& s = job.strategy;
  const Cluster& cluster = *job.cluster;
  const bool has_sequence = job.workload->model.layer_stack != nullptr;
  std::vector<std::string> found;
  const auto add = [&](bool is_idle, std::string_view key, std::string_view why) {
    if (is_idle) found.push_back(fmt::format("`{}` has no effect {}.", key, why));
  };
  add(s.sharding == Sharding::none && s.shard_group != replica_count(s) / island_count(job),
      "shard_group", "without `sharding`");
  add(s.sharding != Sharding::none && replica_count(s) == 1 && expert_replica_count(s) == 1 &&
          !offloads(s) && !generates(*job.workload),
      "sharding", "without data-parallel replicas");
  add(!s.overlap_gradients && replica_count(s) == 1 && !offloads(s), "overlap_gradients",
      "without data-parallel replicas");
  add(!s.overlap_gradients && s.pipeline > 1 && !job.stack.framework->overlaps_in_pipeline &&
          !offloads(s),
      "overlap_gradients", "in this framework's pipelines, which never overlap them");
  add(s.collective != Algorithm::automatic && device_count(cluster) == 1, "collective",
      "on one device");
  add(s.pipeline == 1 && s.virtual_stages > 1, "virtual_stages", "without a pipeline");
  add(s.pipeline == 1 && s.virtual_stages == 1 && s.schedule != &kOneFOneB, "schedule",
      "without a pipeline");
  add(s.pipeline == 1 && s.pipeline_flushes > 1, "pipeline_flushes", "without a pipeline");
  add(s.pipeline == 1 && !s.layers_per_stage.empty(), "layers_per_stage", "without a pipeline");
  add(s.sequence_parallel && (s.tensor == 1 || !has_sequence), "sequence_parallel",
      "without tensor parallelism of a transformer");
  add(s.overlap_tensor && s.tensor == 1, "overlap_tensor", "without tensor parallelism");
  add(s.overlap_experts == true && s.expert == 1, "overlap_experts", "without expert parallelism");
  add(job.workload->routing == Routing::even && experts_of(job.workload->model) == nullptr,
      "routing", "without experts");
  add(job.workload->fp8_weights == true && !job.stack.fp8_weights, "fp8_weights",
      "without `precision: fp8`, or on 4-bit weights");
  add(job.workload->optimizer_precision != OptimizerPrecision::fp32 && !job.stack.bf16_moments,
      "optimizer_precision", "but for Adam beside fp32 weights, under 16-bit precision");
  add(job.workload->expandable_segments == true && !job.stack.expandable_segments,
      "expandable_segments", "without GPUs, or beside an engine");
  add(overlaps_experts(s) && micro_batch_count(job) == 1, "overlap_experts",
      "with one micro-batch");
  add(s.expert_dispatch == ExpertDispatch::deepep && s.expert == 1, "expert_dispatch",
      "without expert parallelism");
  const auto skipped = [&] {
    return fmt::format("on `{}` models, for which Liger has no such kernels; nothing is saved",
                       job.workload->model.details.family);
  };
  if (job.workload->fused_kernels == true && !job.stack.fused_kernels)
    add(true, "fused_kernels", skipped());
  if (job.workload->loss == Loss::fused && job.stack.loss != Loss::fused)
    add(true, "loss", skipped());
  add(effective_sync(job) != s.sync, "sync", "on one node, whose reducers stand idle");
  add(cluster.servers && s.sync == Sync::all_reduce && !cluster.network, "servers",
      "under `sync: all_reduce`: they stand idle, and are paid for");
  add(s.sync != Sync::diloco && (s.sync_steps || s.sync_precision),
      s.sync_steps ? "sync_steps" : "sync_precision", "without `sync: diloco`");
  add(job.workload->rl.staleness > 0 && engine_devices(s) == 0, "staleness",
      "while generation and training share their devices");
  add(job.workload->rl.partial_rollouts && job.workload->rl.staleness == 0, "partial_rollouts",
      "without `staleness`");
  if (!cluster.fabric || cluster.servers) return found;
  const Fabric& fabric = *cluster.fabric;
  add(node_count(cluster) == 1, "fabric", "on one node");
  add(fabric.core_oversubscription > 1 && !fabric.leaves_per_pod, "core_oversubscription",
      "without `leaves_per_pod`");
  add(fabric.queue_pairs > 1 && routing_of(cluster) == FabricRouting::adaptive, "queue_pairs",
      "under adaptive routing");
  // Only part of a rail's traffic stays on its leaf.
  add(fabric.kind == FabricKind::fat_tree && fabric.oversubscription > 1 &&
          node_count(cluster) > 1 && node_count(cluster) <= fabric.nodes_per_leaf,
      "oversubscription",
      fmt::format("while one leaf switch holds all {}. Give `cluster.fabric.nodes_per_leaf`",
                  plural(node_count(cluster), "node")));
  return found;
}

}  // namespace rehearse
