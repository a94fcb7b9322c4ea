#include "tools/io/framework/supports.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "models/training/cost/stages.hpp"

namespace rehearse {
namespace {

/// What the tests of the features look at.
struct Usage {
  explicit Usage(const Job& job)
      : job(job), s(job.strategy), model(job.workload->model.transformer()) {}

  [[nodiscard]] bool splits_layers() const { return model != nullptr && s.tensor > 1; }
  [[nodiscard]] bool has_experts() const { return model != nullptr && model->experts > 0; }
  [[nodiscard]] bool splits_model() const {
    return s.tensor * s.pipeline * s.context * s.expert > 1;
  }
  [[nodiscard]] bool runs(std::string_view schedule) const {
    return s.pipeline > 1 && s.schedule->name == schedule;
  }
  [[nodiscard]] bool shards(Sharding level) const { return s.pipeline == 1 && s.sharding == level; }
  [[nodiscard]] Count chunks() const { return s.pipeline > 1 ? s.virtual_stages : 1; }
  [[nodiscard]] bool recomputes_part() const {
    return s.recompute_layers && *s.recompute_layers > 0;
  }

  const Job& job;
  const Strategy& s;
  const Transformer* model;
};

struct FeatureUse {
  Feature feature;
  /// The key of `strategy` that avoids it.
  std::string_view key;
  std::string_view what;
  std::string_view instead;
  bool (*holds)(const Usage&);
};

// clang-format off
constexpr std::array<FeatureUse, kFeatureCount> kFeatureUses{{
    {Feature::pipeline, "pipeline", "a pipeline", "use `pipeline: 1`",
     [](const Usage& u) { return u.s.pipeline > 1; }},
    {Feature::context, "context", "context parallelism", "use `context: 1`",
     [](const Usage& u) { return u.s.context > 1; }},
    {Feature::odd_context, "context", "a sequence that twice the context degree does not divide",
     "use another `context`",
     [](const Usage& u) { return u.s.context > 1 && u.job.workload->seq_len % (2 * u.s.context) != 0; }},
    {Feature::expert, "expert", "expert parallelism", "use `expert: 1`",
     [](const Usage& u) { return u.s.expert > 1; }},
    {Feature::fp16_experts, "expert", "expert parallelism in fp16", "use bf16, or `expert: 1`",
     [](const Usage& u) { return u.s.expert > 1 && u.job.stack.precision == Precision::fp16; }},
    {Feature::biased_expert_tensor, "expert_tensor", "tensor parallelism inside experts with biases",
     "use `expert_tensor: 1`",
     [](const Usage& u) { return u.has_experts() && u.model->ffn_bias && u.s.expert_tensor > 1; }},
    {Feature::expert_tensor, "expert_tensor", "a tensor degree of the experts' own", "remove it",
     [](const Usage& u) { return u.s.expert_tensor != u.s.tensor; }},
    {Feature::replicated_kv, "tensor", "a tensor degree that does not divide the key-value heads",
     "use a divisor of `kv_heads`",
     [](const Usage& u) { return u.splits_layers() && u.model->kv_heads % u.s.tensor != 0; }},
    {Feature::latent_context, "context", "context parallelism of latent attention", "use `context: 1`",
     [](const Usage& u) { return u.s.context > 1 && u.model->mla.has_value(); }},
    {Feature::latent_fp8_tensor, "tensor", "tensor parallelism of latent attention in fp8", "use `tensor: 1`",
     [](const Usage& u) { return u.splits_layers() && u.model->mla && u.job.stack.precision == Precision::fp8; }},
    {Feature::qk_norm_pipeline, "pipeline", "a pipeline for a model like Qwen3", "use `pipeline: 1`",
     [](const Usage& u) { return u.s.pipeline > 1 && u.model != nullptr && u.model->qk_norm != QkNorm::none; }},
    {Feature::expert_within_context, "expert", "experts that do not take up the context and tensor degrees",
     "make `expert` x `expert_tensor` a multiple of `context` x `tensor`",
     [](const Usage& u) {
       const bool calls = u.s.expert > 1 || u.s.expert_tensor != u.s.tensor;
       const bool inside = u.s.expert_tensor == 1 || u.s.expert_tensor == u.s.tensor;
       return calls && (!inside || u.s.expert * u.s.expert_tensor % (u.s.context * u.s.tensor) != 0);
     }},
    {Feature::sequence_parallel, "sequence_parallel", "sequence parallelism", "set it to false",
     [](const Usage& u) { return u.splits_layers() && u.s.sequence_parallel; }},
    {Feature::bare_tensor, "sequence_parallel", "tensor parallelism without sequence parallelism",
     "add `sequence_parallel: true`",
     [](const Usage& u) { return u.splits_layers() && !u.s.sequence_parallel; }},
    {Feature::bare_tensor_experts, "sequence_parallel",
     "experts or tensor overlap without sequence parallelism", "add `sequence_parallel: true`",
     [](const Usage& u) {
       return u.splits_layers() && !u.s.sequence_parallel && (u.has_experts() || u.s.overlap_tensor);
     }},
    {Feature::overlap_tensor, "overlap_tensor", "overlapped tensor traffic", "set it to false",
     [](const Usage& u) { return u.s.tensor > 1 && u.s.overlap_tensor; }},
    {Feature::eager_overlap_tensor, "overlap_tensor", "overlapped tensor traffic without compiling",
     "set it to false, or `workload.software.compiled` to true",
     [](const Usage& u) { return u.s.tensor > 1 && u.s.overlap_tensor && !u.job.stack.compiled; }},
    {Feature::reduction_server, "sync", "a reduction server",
     "use `sync: all_reduce`; with `cluster.platform: vertex`, the job spec brings the reducers",
     [](const Usage& u) { return u.s.sync == Sync::reduction_server; }},
    {Feature::parameter_server, "sync", "parameter servers", "use `sync: all_reduce`",
     [](const Usage& u) { return u.s.sync == Sync::parameter_server; }},
    {Feature::split_beside_servers, "sync", "servers for a model that is split", "use `sync: all_reduce`",
     [](const Usage& u) { return u.s.sync != Sync::all_reduce && u.splits_model(); }},
    {Feature::gpipe, "schedule", "the gpipe schedule", "use `schedule: 1f1b`",
     [](const Usage& u) { return u.runs("gpipe"); }},
    {Feature::one_f_one_b, "schedule", "the 1f1b schedule", "use `schedule: gpipe`",
     [](const Usage& u) { return u.runs("1f1b"); }},
    {Feature::interleaved, "schedule", "the interleaved schedule", "use another, with one chunk a stage",
     [](const Usage& u) { return u.runs("interleaved"); }},
    {Feature::zero_bubble, "schedule", "the zero_bubble schedule (ZB-H1)", "use another schedule",
     [](const Usage& u) { return u.runs("zero_bubble"); }},
    {Feature::uneven_stages, "layers_per_stage", "stages of unlike numbers of layers",
     "use a `pipeline` that divides the layers, and split them evenly",
     [](const Usage& u) { return !has_even_chunks(u.job); }},
    {Feature::ragged_micro_batches, "schedule", "micro-batches that the stages do not divide, in this schedule",
     "change `micro_batch` or `workload.global_batch`",
     [](const Usage& u) {
       return (u.chunks() > 1 || u.s.schedule->forwards_first) && micro_batch_count(u.job) % u.s.pipeline != 0;
     }},
    {Feature::order, "order", "another order of the axes", "remove it",
     [](const Usage& u) { return u.s.order != all_of<Axis>(); }},
    {Feature::order_beside_experts, "order", "another order of the axes beside expert parallelism", "remove it",
     [](const Usage& u) { return u.s.order != all_of<Axis>() && expert_replica_count(u.s) != u.s.data; }},
    {Feature::zero1, "sharding", "sharding of the optimizer alone", "use `sharding: gradients`",
     [](const Usage& u) { return u.shards(Sharding::optimizer); }},
    {Feature::zero2, "sharding", "`sharding: gradients`", "use `optimizer` or `full`",
     [](const Usage& u) { return u.shards(Sharding::gradients); }},
    {Feature::zero3, "sharding", "`sharding: full`", "use `sharding: optimizer`",
     [](const Usage& u) { return u.shards(Sharding::full); }},
    {Feature::zero23_in_pipeline, "sharding", "sharded gradients or weights in a pipeline",
     "use `sharding: optimizer`",
     [](const Usage& u) { return effective_sharding(u.s) != u.s.sharding; }},
    {Feature::zero3_beside_tensor, "sharding", "`sharding: full` beside tensor parallelism",
     "use `sharding: gradients`, or `tensor: 1`",
     [](const Usage& u) { return u.shards(Sharding::full) && u.s.tensor > 1; }},
    {Feature::unsharded_split, "sharding", "replicas of a split model without sharding",
     "use `sharding: gradients` or `full`",
     [](const Usage& u) { return u.s.sharding == Sharding::none && replica_count(u.s) > 1 && u.splits_model(); }},
    {Feature::unsharded_context, "sharding", "context or expert parallelism without `sharding: full`",
     "use `sharding: full`, without a pipeline",
     [](const Usage& u) { return !u.shards(Sharding::full) && u.s.context * u.s.expert > 1; }},
    {Feature::partial_shard_group, "shard_group", "a shard group without `sharding: full`", "remove it",
     [](const Usage& u) {
       return u.s.sharding != Sharding::none && !u.shards(Sharding::full) && u.s.shard_group < replica_count(u.s);
     }},
    {Feature::shard_group_in_context, "shard_group", "a shard group that cuts a context or expert group",
     "remove it, or use a multiple of those degrees",
     [](const Usage& u) {
       const Count experts = std::max<Count>(1, u.s.expert * u.s.expert_tensor / u.s.tensor);
       return u.s.sharding != Sharding::none && (u.s.shard_group % u.s.context != 0 || u.s.shard_group % experts != 0);
     }},
    {Feature::selective, "recompute", "selective recomputation of attention alone", "use `none` or `full`",
     [](const Usage& u) { return u.s.recompute == Recompute::selective; }},
    {Feature::partial_recompute, "recompute_layers", "recomputation of some layers only", "remove it",
     [](const Usage& u) { return u.recomputes_part(); }},
    {Feature::partial_chunk_recompute, "recompute_layers", "unlike numbers of recomputed layers in a stage's chunks",
     "use a multiple of `virtual_stages`",
     [](const Usage& u) { return u.recomputes_part() && *u.s.recompute_layers % u.chunks() != 0; }},
    {Feature::compiled_recompute, "recompute", "recomputation under CUDA graphs",
     "set `workload.software.compiled` to false",
     [](const Usage& u) { return u.job.stack.compiled && u.s.recompute != Recompute::none; }},
    {Feature::offload_parameters, "offload", "offloaded parameters", "offload only the optimizer",
     [](const Usage& u) { return u.s.offload[Offload::parameters]; }},
    {Feature::offload_activations, "offload", "offloaded activations", "use `recompute` instead",
     [](const Usage& u) { return u.s.offload[Offload::activations]; }},
    {Feature::offload_unsharded, "offload", "offload of what is not sharded",
     "add `sharding: optimizer` for the optimizer, or `full` for the parameters",
     [](const Usage& u) {
       return (u.s.offload[Offload::optimizer] && u.s.sharding == Sharding::none) ||
              (u.s.offload[Offload::parameters] && u.s.sharding != Sharding::full);
     }},
    {Feature::offload_unlike_parts, "offload", "offload of the optimizer or the parameters alone",
     "use `offload: [optimizer, parameters]`",
     [](const Usage& u) { return u.s.offload[Offload::optimizer] != u.s.offload[Offload::parameters]; }},
    {Feature::lone_replica, "data", "offload, or a split model in mixed precision, without replicas to shard over",
     "use more devices, with `sharding: full`",
     [](const Usage& u) {
       const bool mixes = is_mixed(u.job.stack.precision) && u.splits_model();
       return u.s.shard_group == 1 && (offloads(u.s) || mixes);
     }},
    {Feature::collective, "collective", "the choice of a collective algorithm",
     "use `collective: auto`; NCCL takes its own choice from `NCCL_ALGO`",
     [](const Usage& u) { return u.s.collective != Algorithm::automatic; }},
    {Feature::serial_gradients, "overlap_gradients", "gradient traffic that waits for the backward pass", "remove it",
     [](const Usage& u) { return !u.s.overlap_gradients && replica_count(u.s) > 1; }},
}};
// clang-format on

static_assert(std::ranges::all_of(kFeatureUses, [](const FeatureUse& use) {
  return static_cast<std::ptrdiff_t>(use.feature) == &use - kFeatureUses.data();
}));

bool is_pinned(std::string_view key, const StrategyRequest& pinned) {
  const std::initializer_list<std::pair<std::string_view, bool>> keys{
      {"tensor", pinned.tensor.has_value()},
      {"data", pinned.data.has_value()},
      {"pipeline", pinned.pipeline.has_value()},
      {"context", pinned.context.has_value()},
      {"expert", pinned.expert.has_value()},
      {"expert_tensor", pinned.expert_tensor.has_value()},
      {"sequence_parallel", pinned.sequence_parallel.has_value()},
      {"overlap_tensor", pinned.overlap_tensor.has_value()},
      {"sync", pinned.sync.has_value()},
      {"schedule", pinned.schedule || pinned.virtual_stages > 1},
      {"layers_per_stage", pinned.layers_per_stage.has_value()},
      {"order", pinned.order.has_value()},
      {"sharding", pinned.sharding || pinned.sync > Sync::all_reduce},
      {"shard_group", pinned.shard_group.has_value()},
      {"recompute", pinned.recompute.has_value()},
      {"recompute_layers", pinned.recompute_layers.has_value()},
      {"offload", pinned.offload.has_value()},
      {"collective", pinned.collective.has_value()},
      {"overlap_gradients", pinned.overlap_gradients.has_value()}};
  return std::ranges::count(keys, std::pair(key, true)) > 0;
}

}  // namespace

bool uses_any(const Job& job, const Features& features, Feature last) {
  if (features.empty()) return false;
  const Usage usage(job);
  return std::ranges::any_of(kFeatureUses, [&](const FeatureUse& use) {
    return use.feature <= last && features.has(use.feature) && use.holds(usage);
  });
}

std::vector<ValidationError> errors_for(const Job& job, const Features& features,
                                        std::string_view software) {
  std::vector<ValidationError> errors;
  for (const FeatureUse& use : kFeatureUses) {
    // Reducers are a plugin of NCCL, which the platform starts beside any framework.
    const bool brought = use.feature == Feature::reduction_server && job.cluster->platform;
    if (!features.has(use.feature) || brought || !use.holds(Usage(job))) continue;
    errors.push_back(
        {fmt::format("strategy.{}", use.key),
         fmt::format("{} cannot express {} (`strategy.{}`)", software, use.what, use.key),
         std::string(use.instead)});
  }
  return errors;
}

Features left_open(const Features& features, const StrategyRequest& pinned, Count layers) {
  const Offloads offload = pinned.offload.value_or(Offloads{});
  // Those that a pin of another key leaves no way around.
  Features forced;
  if (layers % pinned.pipeline.value_or(1) != 0) forced.add(Feature::uneven_stages);
  if (pinned.pipeline > 1 && (pinned.context > 1 || pinned.expert > 1))
    forced.add(Feature::unsharded_context);
  if (offload[Offload::parameters] ? features.has(Feature::zero3) || pinned.pipeline > 1
                                   : offload[Offload::optimizer] && features.has(Feature::zero1) &&
                                         features.has(Feature::zero3))
    forced.add(Feature::offload_unsharded);
  Features open;
  for (const FeatureUse& use : kFeatureUses) {
    // Pinned offload still leaves the search the sharding that it needs.
    const std::string_view key = use.feature == Feature::offload_unsharded ? "sharding" : use.key;
    if (features.has(use.feature) && !forced.has(use.feature) && !is_pinned(key, pinned))
      open.add(use.feature);
  }
  return open;
}

Features lacking_in_megatron() {
  using enum Feature;
  return {order_beside_experts,
          odd_context,
          fp16_experts,
          biased_expert_tensor,
          compiled_recompute,
          replicated_kv,
          bare_tensor_experts,
          parameter_server,
          gpipe,
          zero_bubble,
          ragged_micro_batches,
          zero23_in_pipeline,
          partial_chunk_recompute,
          offload_parameters,
          offload_activations,
          offload_unsharded,
          collective};
}

Features lacking_in_deepspeed() {
  using enum Feature;
  return {pipeline,
          context,
          expert,
          expert_tensor,
          replicated_kv,
          sequence_parallel,
          overlap_tensor,
          parameter_server,
          order,
          zero3_beside_tensor,
          partial_shard_group,
          selective,
          partial_recompute,
          offload_activations,
          offload_unsharded,
          collective};
}

Features lacking_in_torchtitan() {
  using enum Feature;
  return {latent_context,
          latent_fp8_tensor,
          qk_norm_pipeline,
          expert_within_context,
          lone_replica,
          odd_context,
          replicated_kv,
          bare_tensor,
          eager_overlap_tensor,
          parameter_server,
          zero_bubble,
          order,
          zero1,
          unsharded_split,
          shard_group_in_context,
          selective,
          partial_recompute,
          offload_activations,
          offload_unsharded,
          offload_unlike_parts,
          collective,
          serial_gradients};
}

Features lacking_in_maxtext() {
  using enum Feature;
  return {overlap_tensor,
          odd_context,
          expert_tensor,
          replicated_kv,
          parameter_server,
          one_f_one_b,
          interleaved,
          zero_bubble,
          uneven_stages,
          ragged_micro_batches,
          order,
          zero2,
          zero23_in_pipeline,
          unsharded_context,
          partial_shard_group,
          shard_group_in_context,
          partial_recompute,
          offload_activations,
          collective,
          serial_gradients};
}

Features lacking_in(Framework framework) {
  using enum Feature;
  const Features data_parallel_only{
      pipeline, context, expert,    sequence_parallel,  overlap_tensor,      zero1,
      zero2,    zero3,   selective, offload_parameters, offload_activations, offload_unsharded};
  switch (framework) {
    // Its FSDP is new, and wants other settings of CUDA than its tensor parallelism does.
    case Framework::megatron:
      return lacking_in_megatron() | Features{zero2, zero3};
    case Framework::deepspeed:
      return lacking_in_deepspeed() | Features{interleaved, zero_bubble};
    case Framework::pytorch:
      return {odd_context, parameter_server, zero_bubble};
    case Framework::nanotron:
      return {context,
              replicated_kv,
              parameter_server,
              interleaved,
              zero_bubble,
              zero2,
              zero3,
              partial_recompute,
              offload_parameters,
              offload_activations,
              offload_unsharded};
    case Framework::jax:
      return lacking_in_maxtext();
    case Framework::tensorflow:
    case Framework::mxnet:
      return data_parallel_only;
    case Framework::paddle:
    case Framework::oneflow:
      return {zero_bubble};
    case Framework::other:
      return {};
  }
  return {};
}

}  // namespace rehearse
