#include "tools/io/framework/features.hpp"

#include <algorithm>
#include <array>

#include "models/training/cost/stages.hpp"

namespace rehearse {

struct FeatureSubject {
  explicit FeatureSubject(const Job& job)
      : job(job), s(job.strategy), model(job.workload->model.layer_stack.get()) {}

  [[nodiscard]] bool splits_layers() const { return model != nullptr && s.tensor > 1; }
  [[nodiscard]] bool has_experts() const {
    return model != nullptr && experts_of(*model) != nullptr;
  }
  template <class Predicate>
  [[nodiscard]] bool has_attention(Predicate holds) const {
    return model != nullptr &&
           std::ranges::any_of(model->stack.layer_types, [&](const LayerType& its) {
             return its.get<Attention>() && holds(*its.get<Attention>());
           });
  }
  [[nodiscard]] bool has_latent_attention() const {
    return has_attention([](const Attention& its) { return its.mla.has_value(); });
  }
  [[nodiscard]] bool splits_model() const {
    return s.tensor * s.pipeline * s.context * s.expert > 1;
  }
  [[nodiscard]] bool shards(Sharding level) const { return s.pipeline == 1 && s.sharding == level; }
  [[nodiscard]] bool replicates_tables() const {
    return job.workload->model.recommender() != nullptr && s.data > 1 &&
           s.embeddings == Embeddings::replicated;
  }
  [[nodiscard]] bool has_table_gradients(EmbeddingGradients kind) const {
    const Recommender* tables = job.workload->model.recommender();
    return tables != nullptr && tables->embedding_gradients == kind;
  }
  [[nodiscard]] Count chunks() const { return s.pipeline > 1 ? s.virtual_stages : 1; }
  [[nodiscard]] bool recomputes_part() const {
    return s.recompute_layers && *s.recompute_layers > 0;
  }

  const Job& job;
  const Strategy& s;
  const LayerStack* model;
};

namespace {

constexpr bool kCapability = true;
constexpr bool kCombination = false;

// clang-format off
constexpr std::array<FeatureDefinition, kFeatureCount> kFeatures{{
    {Feature::tensor, "tensor", kCombination, "tensor",
   "tensor parallelism", "use `tensor: 1`",
   [](const FeatureSubject& u) { return u.s.tensor > 1; }},
  {Feature::tensor_beyond_decoders, "tensor_beyond_decoders", kCombination, "tensor",
   "tensor parallelism of adapters, or of a model that is no decoder", "use `tensor: 1`",
   [](const FeatureSubject& u) {
     return u.s.tensor > 1 && (kind_of(u.job.workload->model) != ModelKind::decoder ||
            u.job.workload->finetune.method != FinetuneMethod::full);
   }},
  {Feature::multislice, "multislice", kCombination, "data",
   "several TPU slices", "use one slice",
   [](const FeatureSubject& u) { return u.job.cluster->torus && u.job.cluster->torus->slices > 1; }},
  {Feature::pipeline, "pipeline", kCapability,
     "pipeline", "a pipeline", "use `pipeline: 1`",
     [](const FeatureSubject& u) { return u.s.pipeline > 1; }},
    {Feature::context, "context", kCapability,
     "context", "context parallelism", "use `context: 1`",
     [](const FeatureSubject& u) { return u.s.context > 1; }},
    {Feature::odd_context, "odd_context", kCombination,
     "context", "a sequence that twice the context degree does not divide",
     "use another `context`",
     [](const FeatureSubject& u) { return u.s.context > 1 && context_length(*u.job.workload) % (2 * u.s.context) != 0; }},
    {Feature::unfused_context, "unfused_context", kCombination, "context",
   "context parallelism with unfused attention", "use `context: 1`",
   [](const FeatureSubject& u) {
     return u.s.context > 1 && u.job.stack.attention == AttentionKernel::unfused;
   }},
  {Feature::expert, "expert", kCapability,
     "expert", "expert parallelism", "use `expert: 1`",
     [](const FeatureSubject& u) { return u.s.expert > 1; }},
    {Feature::whole_experts, "whole_experts", kCombination,
     "expert", "a plan without expert parallelism in this export", "set `expert` above 1, or use `--to transformers`",
     [](const FeatureSubject& u) { return u.s.expert == 1; }},
    {Feature::fp16_experts, "fp16_experts", kCombination,
     "expert", "expert parallelism in fp16", "use bf16, or `expert: 1`",
     [](const FeatureSubject& u) { return u.s.expert > 1 && u.job.stack.precision == Precision::fp16; }},
    {Feature::biased_expert_tensor, "biased_expert_tensor", kCombination,
     "expert_tensor", "tensor parallelism inside experts with biases",
     "use `expert_tensor: 1`",
     [](const FeatureSubject& u) { return u.has_experts() && experts_of(*u.model)->bias && u.s.expert_tensor > 1; }},
    {Feature::expert_tensor, "expert_tensor", kCapability,
     "expert_tensor", "a tensor degree of the experts' own", "remove it",
     [](const FeatureSubject& u) { return u.s.expert_tensor != u.s.tensor; }},
    {Feature::split_experts, "split_experts", kCombination, "expert_tensor",
   "tensor parallelism inside experts beside expert parallelism", "use `expert_tensor: 1`",
   [](const FeatureSubject& u) {
     return u.s.expert > 1 ? u.s.expert_tensor > 1 : u.s.expert_tensor != u.s.tensor;
   }},
  {Feature::deepep, "deepep", kCapability,
     "expert_dispatch", "DeepEP's dispatcher", "use `expert_dispatch: all_to_all`",
     [](const FeatureSubject& u) { return u.s.expert > 1 && u.s.expert_dispatch == ExpertDispatch::deepep; }},
    {Feature::replicated_kv, "replicated_kv", kCapability,
     "tensor", "a tensor degree that does not divide the key-value heads",
     "use a divisor of `kv_heads`",
     [](const FeatureSubject& u) { return u.splits_layers() && u.has_attention([&](const Attention& its) { return its.kv_heads % u.s.tensor != 0; }); }},
    {Feature::latent_context, "latent_context", kCombination,
     "context", "context parallelism of latent attention", "use `context: 1`",
     [](const FeatureSubject& u) { return u.s.context > 1 && u.has_latent_attention(); }},
    {Feature::latent_fp8_tensor, "latent_fp8_tensor", kCombination,
     "tensor", "tensor parallelism of latent attention in fp8", "use `tensor: 1`",
     [](const FeatureSubject& u) { return u.splits_layers() && u.has_latent_attention() && u.job.stack.precision == Precision::fp8; }},
    {Feature::tied_pipeline, "tied_pipeline", kCombination, "pipeline",
   "a pipeline for a model with tied embeddings", "use `pipeline: 1`",
   [](const FeatureSubject& u) {
     return u.s.pipeline > 1 && u.model != nullptr && u.model->tied_embeddings;
   }},
  {Feature::qk_norm_pipeline, "qk_norm_pipeline", kCombination,
     "pipeline", "a pipeline for a model like Qwen3", "use `pipeline: 1`",
     [](const FeatureSubject& u) { return u.s.pipeline > 1 && u.has_attention([](const Attention& its) { return its.qk_norm != QkNorm::none; }); }},
    // The degrees come with the smallest micro-batch, and a larger one makes still fewer.
    {Feature::few_micro_batches, "few_micro_batches", kCombination,
     "micro_batch", "fewer micro-batches than stages", "use a smaller `micro_batch`, or a larger batch",
     [](const FeatureSubject& u) { return u.s.pipeline > 1 && micro_batch_count(u.job) < u.s.pipeline; }},
    {Feature::expert_within_context, "expert_within_context", kCombination,
     "expert", "experts that do not take up the context and tensor degrees",
     "make `expert` x `expert_tensor` a multiple of `context` x `tensor`",
     [](const FeatureSubject& u) {
       const bool calls = u.s.expert > 1 || u.s.expert_tensor != u.s.tensor;
       const bool inside = u.s.expert_tensor == 1 || u.s.expert_tensor == u.s.tensor;
       return calls && (!inside || u.s.expert * u.s.expert_tensor % (u.s.context * u.s.tensor) != 0);
     }},
    {Feature::sequence_parallel, "sequence_parallel", kCapability,
     "sequence_parallel", "sequence parallelism", "set it to false",
     [](const FeatureSubject& u) { return u.splits_layers() && u.s.sequence_parallel; }},
    {Feature::uneven_sequence, "uneven_sequence", kCombination, "sequence_parallel",
   "sequence parallelism of a sequence that the degrees do not divide", "set it to false",
   [](const FeatureSubject& u) {
     return u.splits_layers() && u.s.sequence_parallel && u.job.workload->seq_len %
            (u.s.tensor * (u.s.context > 1 ? 2 * u.s.context : 1)) != 0;
   }},
  {Feature::bare_tensor, "bare_tensor", kCombination,
     "sequence_parallel", "tensor parallelism without sequence parallelism",
     "add `sequence_parallel: true`",
     [](const FeatureSubject& u) { return u.splits_layers() && !u.s.sequence_parallel; }},
    {Feature::bare_tensor_experts, "bare_tensor_experts", kCombination,
     "sequence_parallel",
     "experts or tensor overlap without sequence parallelism", "add `sequence_parallel: true`",
     [](const FeatureSubject& u) {
       return u.splits_layers() && !u.s.sequence_parallel && (u.has_experts() || u.s.overlap_tensor);
     }},
    {Feature::overlap_tensor, "overlap_tensor", kCapability,
     "overlap_tensor", "overlapped tensor traffic", "set it to false",
     [](const FeatureSubject& u) { return u.s.tensor > 1 && u.s.overlap_tensor; }},
    {Feature::eager_overlap_tensor, "eager_overlap_tensor", kCombination,
     "overlap_tensor", "overlapped tensor traffic without compiling",
     "set it to false, or `workload.software.compiled` to true",
     [](const FeatureSubject& u) { return u.s.tensor > 1 && u.s.overlap_tensor && !u.job.stack.compiled; }},
    {Feature::overlap_without_nvlink, "overlap_without_nvlink", kCombination, "overlap_tensor",
   "overlapped tensor traffic over PCIe", "set it to false",
   [](const FeatureSubject& u) {
     return u.s.tensor > 1 && u.s.overlap_tensor &&
            u.job.cluster->pools.front().machine.interconnect.kind == InterconnectKind::pcie;
   }},
  {Feature::sharded_tables, "sharded_tables", kCombination, "embeddings",
   "sharded embedding tables", "use `--to torchrec`",
   [](const FeatureSubject& u) { return shards_tables(u.s); }},
  {Feature::replicated_tables, "replicated_tables", kCombination, "embeddings",
   "replicated embedding tables", "use `embeddings: sharded`",
   [](const FeatureSubject& u) { return u.replicates_tables(); }},
  {Feature::replicated_sparse_tables, "replicated_sparse_tables", kCombination, "embeddings",
   "replicated tables with sparse gradients", "use `embeddings: sharded`, with `--to torchrec`",
   [](const FeatureSubject& u) {
     return u.replicates_tables() && u.has_table_gradients(EmbeddingGradients::sparse);
   }},
  {Feature::dense_table_gradients, "dense_table_gradients", kCombination, "embeddings",
   "dense gradients of tables", "use `workload.model.embedding_gradients: sparse`",
   [](const FeatureSubject& u) { return u.has_table_gradients(EmbeddingGradients::dense); }},
  {Feature::reduction_server, "reduction_server", kCapability,
     "sync", "a reduction server",
     "use `sync: all_reduce`; with `cluster.platform: vertex`, the job spec brings the reducers",
     [](const FeatureSubject& u) { return u.s.sync == Sync::reduction_server; }},
    {Feature::parameter_server, "parameter_server", kCapability,
     "sync", "parameter servers", "use `sync: all_reduce`",
     [](const FeatureSubject& u) { return u.s.sync == Sync::parameter_server; }},
    {Feature::diloco, "diloco", kCapability,
     "sync", "DiLoCo", "use `--to torchtitan`",
     [](const FeatureSubject& u) { return u.s.sync == Sync::diloco; }},
    {Feature::batch_shares, "batch_shares", kCapability,
     "batch_shares", "unequal shares of the batch", "use `--to pytorch`",
     [](const FeatureSubject& u) { return !u.s.batch_shares.empty(); }},
    {Feature::split_beside_servers, "split_beside_servers", kCombination,
     "sync", "servers for a model that is split", "use `sync: all_reduce`",
     [](const FeatureSubject& u) { return uses_servers(u.s.sync) && u.splits_model(); }},
    // Which schedules a framework has is a list of its own.
    {Feature::schedule, "schedule", kCombination,
     "schedule", "", "",
     [](const FeatureSubject& u) { return u.s.pipeline > 1; }},
    {Feature::uneven_stages, "uneven_stages", kCapability,
     "layers_per_stage", "stages of unlike numbers of layers",
     "use a `pipeline` that divides the layers, and split them evenly",
     [](const FeatureSubject& u) { return !has_even_chunks(u.job); }},
    {Feature::split_layer_pairs, "split_layer_pairs", kCombination,
     "pipeline", "stages that part the pairs of layers of a model like Gemma 2", "use a `pipeline` that divides half the layers",
     [](const FeatureSubject& u) {
       const Transformer* own = u.job.workload->model.transformer();
       return own != nullptr && pairs_its_layers(*own) && own->layers / 2 % u.s.pipeline != 0; }},
    {Feature::ragged_micro_batches, "ragged_micro_batches", kCapability,
     "schedule", "micro-batches that the stages do not divide, in this schedule",
     "change `micro_batch` or `workload.global_batch`",
     [](const FeatureSubject& u) {
       return (u.chunks() > 1 || u.s.schedule->forwards_first) && pipeline_shape(u.job).one_flush().micro_batches % u.s.pipeline != 0;
     }},
    {Feature::pipeline_flushes, "pipeline_flushes", kCapability,
     "pipeline_flushes", "several pipeline flushes in one step", "remove it",
     [](const FeatureSubject& u) { return pipeline_shape(u.job).flushes > 1; }},
    {Feature::fp8_accumulation, "fp8_accumulation", kCombination,
     "micro_batch", "gradient accumulation in fp8", "use bf16, or the whole batch of a replica as `micro_batch`",
     [](const FeatureSubject& u) { return u.job.stack.precision == Precision::fp8 && u.s.pipeline == 1 && micro_batch_count(u.job) > 1; }},
    {Feature::uneven_chip_batch, "uneven_chip_batch", kCombination, "micro_batch",
   "a micro-batch that the devices of a chip cannot share", "use an even `micro_batch`",
   [](const FeatureSubject& u) { return u.s.micro_batch % accelerator_of(*u.job.cluster).devices_per_chip != 0; }},
  {Feature::order, "order", kCapability,
     "order", "another order of the axes", "remove it",
     [](const FeatureSubject& u) { return u.s.order != all_of<Axis>(); }},
    {Feature::order_beside_experts, "order_beside_experts", kCombination,
     "order", "another order of the axes beside expert parallelism", "remove it",
     [](const FeatureSubject& u) { return u.s.order != all_of<Axis>() && expert_replica_count(u.s) != u.s.data; }},
    {Feature::zero1, "zero1", kCapability,
     "sharding", "sharding of the optimizer alone", "use `sharding: gradients`",
     [](const FeatureSubject& u) { return u.shards(Sharding::optimizer); }},
    {Feature::zero1_beyond_llama, "zero1_beyond_llama", kCombination,
     "sharding", "sharding of the optimizer alone for layers other than Llama's or DeepSeek's", "use `sharding: full`",
     [](const FeatureSubject& u) {
       return u.shards(Sharding::optimizer) && !is_like_llama(u.job.workload->model) && !u.has_latent_attention(); }},
    {Feature::zero1_on_split_chips, "zero1_on_split_chips", kCombination,
     "sharding", "sharding of the optimizer alone on TPU v7", "use `sharding: full`",
     [](const FeatureSubject& u) {
       return u.s.sharding == Sharding::optimizer && u.job.cluster->torus && accelerator_of(*u.job.cluster).devices_per_chip > 1; }},
    {Feature::zero2, "zero2", kCapability,
     "sharding", "`sharding: gradients`", "use `optimizer` or `full`",
     [](const FeatureSubject& u) { return u.shards(Sharding::gradients); }},
    {Feature::zero3, "zero3", kCapability,
     "sharding", "`sharding: full`", "use `sharding: optimizer`",
     [](const FeatureSubject& u) { return u.shards(Sharding::full); }},
    {Feature::sharded_qlora, "sharded_qlora", kCombination, "sharding",
   "sharded 4-bit weights", "use `sharding: none`, or `--to deepspeed`",
   [](const FeatureSubject& u) {
     return u.s.sharding != Sharding::none && u.job.workload->finetune.method ==
            FinetuneMethod::qlora;
   }},
  {Feature::sharded_on_cpus, "sharded_on_cpus", kCombination, "sharding",
   "sharding over CPUs", "use `sharding: none`",
   [](const FeatureSubject& u) {
     return u.s.sharding != Sharding::none && kind_of(*u.job.cluster) == DeviceKind::cpu;
   }},
  {Feature::sharded_odd_optimizer, "sharded_odd_optimizer", kCombination, "sharding",
   "sharding of an 8-bit or a factored optimizer", "use `sharding: none`",
   [](const FeatureSubject& u) {
     return u.s.sharding != Sharding::none && (u.job.workload->optimizer ==
            Optimizer::adam_8bit || u.job.workload->optimizer == Optimizer::adafactor);
   }},
  {Feature::zero23_in_pipeline, "zero23_in_pipeline", kCombination,
     "sharding", "sharded gradients or weights in a pipeline",
     "use `sharding: optimizer`",
     [](const FeatureSubject& u) { return effective_sharding(u.s) != u.s.sharding; }},
    
    {Feature::unsharded_low_precision_state, "unsharded_low_precision_state", kCombination, "sharding",
     "weights in fp8 alone, or optimizer state in bf16, without sharding", "use `sharding: optimizer`",
     [](const FeatureSubject& u) { return (u.job.stack.fp8_weights || u.job.stack.bf16_moments) && u.s.sharding == Sharding::none; }},
    {Feature::unsharded_split, "unsharded_split", kCombination,
     "sharding", "replicas of a split model without sharding",
     "use `sharding: gradients` or `full`",
     [](const FeatureSubject& u) { return u.s.sharding == Sharding::none && replica_count(u.s) > 1 && u.splits_model(); }},
    {Feature::unsharded_context, "unsharded_context", kCombination,
     "sharding", "context or expert parallelism without `sharding: full`",
     "use `sharding: full`, without a pipeline",
     [](const FeatureSubject& u) { return !u.shards(Sharding::full) && u.s.context * u.s.expert > 1; }},
    {Feature::partial_shard_group, "partial_shard_group", kCapability,
     "shard_group", "a shard group without `sharding: full`", "remove it",
     [](const FeatureSubject& u) {
       return u.s.sharding != Sharding::none && !u.shards(Sharding::full) && u.s.shard_group < replica_count(u.s);
     }},
    {Feature::shard_group_in_context, "shard_group_in_context", kCombination,
     "shard_group", "a shard group that cuts a context or expert group",
     "remove it, or use a multiple of those degrees",
     [](const FeatureSubject& u) {
       const Count experts = std::max<Count>(1, u.s.expert * u.s.expert_tensor / u.s.tensor);
       return u.s.sharding != Sharding::none && (u.s.shard_group % u.s.context != 0 || u.s.shard_group % experts != 0);
     }},
    {Feature::hybrid_sharding, "hybrid_sharding", kCombination,
     "shard_group", "a shard group of fewer than all replicas", "remove it",
     [](const FeatureSubject& u) { return u.s.sharding != Sharding::none && u.s.shard_group < replica_count(u.s); }},
    {Feature::recompute, "recompute", kCombination, "recompute",
   "recomputation", "use `recompute: none`",
   [](const FeatureSubject& u) { return u.s.recompute != Recompute::none; }},
  {Feature::selective, "selective", kCapability,
     "recompute", "selective recomputation of attention alone", "use `none` or `full`",
     [](const FeatureSubject& u) { return u.s.recompute == Recompute::selective; }},
    {Feature::partial_recompute, "partial_recompute", kCapability,
     "recompute_layers", "recomputation of some layers only", "remove it",
     [](const FeatureSubject& u) { return u.recomputes_part(); }},
    {Feature::partial_chunk_recompute, "partial_chunk_recompute", kCombination,
     "recompute_layers", "unlike numbers of recomputed layers in a stage's chunks",
     "use a multiple of `virtual_stages`",
     [](const FeatureSubject& u) { return u.recomputes_part() && *u.s.recompute_layers % u.chunks() != 0; }},
    {Feature::compiled_recompute, "compiled_recompute", kCombination,
     "recompute", "recomputation under CUDA graphs",
     "set `workload.software.compiled` to false",
     [](const FeatureSubject& u) { return u.job.stack.compiled && u.s.recompute != Recompute::none; }},
    {Feature::overlap_experts_conflict, "overlap_experts_conflict", kCombination, "overlap_experts",
     "overlapped expert traffic with full recomputation, in fp32, or in a pipeline that is not interleaved",
     "remove it",
     [](const FeatureSubject& u) {
       return overlaps_experts(u.s) && (u.s.recompute == Recompute::full ||
              !is_mixed(u.job.stack.precision) || (u.s.pipeline > 1 && u.chunks() == 1));
     }},
    {Feature::offload, "offload", kCombination, "offload",
   "offload", "remove it",
   [](const FeatureSubject& u) { return offloads(u.s); }},
  {Feature::offload_parameters, "offload_parameters", kCapability,
     "offload", "offloaded parameters", "offload only the optimizer",
     [](const FeatureSubject& u) { return u.s.offload[Offload::parameters]; }},
    {Feature::offload_activations, "offload_activations", kCapability,
     "offload", "offloaded activations", "use `recompute` instead",
     [](const FeatureSubject& u) { return u.s.offload[Offload::activations]; }},
    {Feature::offload_without_recompute, "offload_without_recompute", kCombination, "offload",
     "offloaded activations without full recomputation", "use `recompute: full`",
     [](const FeatureSubject& u) { return u.s.offload[Offload::activations] && u.s.recompute != Recompute::full; }},
    {Feature::offload_unsharded, "offload_unsharded", kCombination,
     "offload", "offload of what is not sharded",
     "add `sharding: optimizer` for the optimizer, or `full` for the parameters",
     [](const FeatureSubject& u) {
       return (u.s.offload[Offload::optimizer] && u.s.sharding == Sharding::none) ||
              (u.s.offload[Offload::parameters] && u.s.sharding != Sharding::full);
     }},
    {Feature::offload_unlike_parts, "offload_unlike_parts", kCombination,
     "offload", "offload of the optimizer or the parameters alone",
     "use `offload: [optimizer, parameters]`",
     [](const FeatureSubject& u) { return u.s.offload[Offload::optimizer] != u.s.offload[Offload::parameters]; }},
    {Feature::offloaded_qlora, "offloaded_qlora", kCombination, "offload", "offloaded 4-bit weights", "remove it, or use LoRA",
     [](const FeatureSubject& u) {
       return u.s.offload[Offload::parameters] && u.job.workload->finetune.method == FinetuneMethod::qlora; }},
    {Feature::sharded_gptq, "sharded_gptq", kCombination, "sharding", "sharded GPTQ weights", "use `sharding: none`, or `quantization: nf4`",
     [](const FeatureSubject& u) {
       const Finetune& finetune = u.job.workload->finetune;
       return u.s.sharding != Sharding::none && finetune.method == FinetuneMethod::qlora && finetune.quantization == Quantization::gptq; }},
    {Feature::lone_replica, "lone_replica", kCombination,
     "data", "offload, or a split model in mixed precision, without replicas to shard over",
     "use more devices, with `sharding: full`",
     [](const FeatureSubject& u) {
       const bool mixes = is_mixed(u.job.stack.precision) && u.splits_model();
       return u.s.shard_group == 1 && (offloads(u.s) || mixes);
     }},
    {Feature::collective, "collective", kCapability,
     "collective", "the choice of a collective algorithm",
     "use `collective: auto`; NCCL takes its own choice from `NCCL_ALGO`",
     [](const FeatureSubject& u) { return u.s.collective != Algorithm::automatic; }},
    {Feature::overlap_experts, "overlap_experts", kCapability,
     "overlap_experts", "overlapped expert traffic", "remove it",
     [](const FeatureSubject& u) { return overlaps_experts(u.s); }},
    {Feature::serial_gradients, "serial_gradients", kCapability,
     "overlap_gradients", "gradient traffic that waits for the backward pass", "remove it",
     [](const FeatureSubject& u) { return !u.s.overlap_gradients && replica_count(u.s) > 1; }},
}};
// clang-format on

static_assert(std::ranges::all_of(kFeatures, [](const FeatureDefinition& its) {
  return static_cast<std::ptrdiff_t>(its.feature) == &its - kFeatures.data();
}));

}  // namespace

std::span<const FeatureDefinition> feature_definitions() { return kFeatures; }

bool is_like_llama(const Model& model) {
  const Transformer* shape = model.transformer();
  const ModelDetails& details = model.details;
  return shape != nullptr && shape->norm == Norm::rmsnorm &&
         shape->positions == Positions::rotary && shape->norms_per_layer == 2 && !shape->qkv_bias &&
         !shape->projection_bias && !shape->ffn_bias && !shape->dropout && !shape->mla &&
         shape->experts == 0 && shape->sliding_window == 0 && shape->qk_norm == QkNorm::none &&
         shape->embedding_width == 0 && shape->final_norm &&
         function_of(details.activation, shape->gated_ffn) ==
             function_of(Activation::usual, shape->gated_ffn) &&
         details.rotary_fraction == 1 && !details.yarn && !details.parallel_residual &&
         !details.scaled_embeddings && !details.softcapped_logits &&
         details.other_operations.empty();
}

bool uses(const Job& job, Feature feature) {
  return kFeatures[static_cast<std::size_t>(feature)].holds(FeatureSubject(job));
}

}  // namespace rehearse
