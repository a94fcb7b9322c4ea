#include <cmath>

#include <fmt/format.h>

#include "models/training/cost/stages.hpp"
#include "tools/interop/launch/export_builder.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {
namespace {

class MegatronFlags {
 public:
  MegatronFlags(ExportBuilder& builder, const Transformer& model)
      : builder_(builder), model_(model), s_(builder.strategy) {}

  std::vector<std::string> list() && {
    check_model();
    add_model();
    add_attention();
    add_experts();
    add_training();
    add_degrees();
    add_stages();
    add_memory_savers();
    return std::move(flags_);
  }

 private:
  template <class Value>
  void add(std::string_view flag, const Value& value) {
    flags_.push_back(fmt::format("--{} {}", flag, value));
  }
  void add_if(bool wanted, std::string_view flag) {
    if (wanted) flags_.push_back(fmt::format("--{}", flag));
  }

  void check_model() {
    const auto require = [&](bool holds, const char* key, const char* what) {
      builder_.require(holds, fmt::format("workload.model.{}", key), what,
                       "`--to deepspeed` and `--to slurm` take any model");
    };
    const ExtraParameters& extra = model_.extra_parameters;
    require(model_.positions != Positions::alibi, "positions", "ALiBi positions");
    require(model_.norms_per_layer == 2, "norms_per_layer", "other than two norms in a layer");
    require(model_.final_norm && model_.norm_vectors == (model_.norm == Norm::layernorm ? 2 : 1),
            "norm", "these norms");
    require(model_.qk_norm != QkNorm::per_head, "qk_norm", "a norm with weights for every head");
    require(model_.embedding_width == 0, "embedding_width", "projected embeddings");
    require(model_.projection_bias == model_.ffn_bias && (model_.qkv_bias || !model_.ffn_bias),
            "bias", "this choice of biases");
    require(extra.embedding + extra.layer + extra.expert_layer + extra.output == 0,
            "extra_parameters", "the model's extra parameters");
  }

  void add_model() {
    add("num-layers", model_.layers);
    add("hidden-size", model_.hidden);
    add("ffn-hidden-size", model_.ffn);
    add("vocab-size", model_.vocab);
    add_if(model_.gated_ffn, "swiglu");
    add_if(!model_.tied_embeddings, "untie-embeddings-and-output-weights");
    add_if(!model_.ffn_bias, "disable-bias-linear");
    add_if(!model_.ffn_bias && model_.qkv_bias, "add-qkv-bias");
    add("normalization", model_.norm == Norm::rmsnorm ? "RMSNorm" : "LayerNorm");
    add("position-embedding-type",
        model_.positions == Positions::rotary ? "rope" : "learned_absolute");
    if (const ModelDetails& details = builder_.workload.model.details;
        model_.positions == Positions::rotary) {
      if (details.rope_theta) add("rotary-base", std::llround(*details.rope_theta));
      add_if(details.rope_scaling.has_value(), "use-rope-scaling");
      if (details.rope_scaling) add("rope-scaling-factor", *details.rope_scaling);
    }
    add("max-position-embeddings", std::max(model_.max_positions, builder_.workload.seq_len));
    if (model_.dropout) return;
    add("attention-dropout", 0);
    add("hidden-dropout", 0);
  }

  void add_attention() {
    add("num-attention-heads", model_.heads);
    if (model_.kv_heads != model_.heads) {
      add_if(true, "group-query-attention");
      add("num-query-groups", model_.kv_heads);
    }
    if (model_.head_dim * model_.heads != model_.hidden) add("kv-channels", model_.head_dim);
    // Under latent attention, this flag gives the norms of the low-rank projections.
    add_if(model_.qk_norm == QkNorm::shared || model_.mla, "qk-layernorm");
    if (model_.sliding_window > 0)
      add("window-size", fmt::format("{},0", model_.sliding_window - 1));
    if (model_.full_attention_every > 0) add("window-attn-skip-freq", model_.full_attention_every);
    if (!model_.mla) return;
    add_if(true, "multi-latent-attention");
    if (model_.mla->q_rank > 0) add("q-lora-rank", model_.mla->q_rank);
    add("kv-lora-rank", model_.mla->kv_rank);
    add("qk-head-dim", model_.mla->nope_dim);
    add("qk-pos-emb-head-dim", model_.mla->rope_dim);
    add("v-head-dim", model_.mla->v_dim);
  }

  [[nodiscard]] std::string expert_layers() const {
    if (model_.dense_layers == 0) return std::to_string(model_.experts_every);
    const Count rest = model_.layers - model_.dense_layers;
    if (model_.experts_every <= 1)
      return fmt::format("'([0]*{}+[1]*{})'", model_.dense_layers, rest);
    std::vector<int> flags(model_.layers);
    for (Count layer = 0; layer < model_.layers; ++layer)
      flags[layer] = model_.has_experts_in(layer) ? 1 : 0;
    return fmt::format("'[{}]'", fmt::join(flags, ","));
  }

  void add_experts() {
    if (model_.experts == 0) return;
    add("num-experts", model_.experts);
    add("moe-router-topk", model_.experts_per_token);
    add_if(model_.experts_per_token == 1, "moe-router-pre-softmax");
    add("moe-ffn-hidden-size", model_.expert_ffn);
    if (model_.shared_expert_ffn > 0)
      add("moe-shared-expert-intermediate-size", model_.shared_expert_ffn);
    if (model_.dense_layers > 0 || model_.experts_every > 1) add("moe-layer-freq", expert_layers());
    const bool deepep = uses(builder_.job, Feature::deepep);
    add("moe-token-dispatcher-type", deepep ? "flex" : "alltoall");
    if (deepep) {
      add_if(true, "moe-enable-deepep");
      // DeepEP takes its probabilities in fp32 only.
      add("moe-router-dtype", "fp32");
      builder_.notes.emplace_back(
          "The prediction is for DeepEP, which has to be installed and needs RDMA between nodes. "
          "Without it, add `--set strategy.expert_dispatch=all_to_all`.");
    }
    add_if(true, "moe-grouped-gemm");
    add("expert-model-parallel-size", s_.expert);
    add("expert-tensor-parallel-size", s_.expert_tensor);
  }

  void add_training() {
    const Workload& workload = builder_.workload;
    const SoftwareStack& stack = builder_.job.stack;
    add("seq-length", workload.seq_len);
    add("global-batch-size", workload.global_batch);
    add("micro-batch-size", s_.micro_batch);
    if (const auto steps = step_count(workload)) add("train-iters", std::llround(*steps));
    // It has no default from core 0.19 on, and the run fails without it.
    add("eval-interval", 1000);
    add("optimizer", workload.optimizer == Optimizer::adam ? "adam" : "sgd");
    if (workload.optimizer == Optimizer::sgd) add("sgd-momentum", 0);
    const Precision narrow = stack.precision == Precision::fp8 ? Precision::bf16 : stack.precision;
    add_if(narrow != Precision::fp32, name_of(narrow));
    if (stack.precision == Precision::fp8) add("fp8-format", "hybrid");
    const bool in_fp32 = s_.gradient_precision == Precision::fp32;
    builder_.require(
        in_fp32 || s_.gradient_precision == narrow, "strategy.gradient_precision",
        fmt::format("{} gradients of {} weights", name_of(s_.gradient_precision), name_of(narrow)),
        "remove it");
    add_if(narrow == Precision::bf16 && !in_fp32, "grad-reduce-in-bf16");
    add_if(narrow == Precision::fp16 && in_fp32, "accumulate-allreduce-grads-in-fp32");
    constexpr Table<AttentionKernel, std::string_view> kBackends{
        {"unfused", "flash", "flash", "fused"}};
    add("attention-backend", kBackends[stack.attention]);
    if (stack.compiled) add("cuda-graph-impl", "local");
  }

  void add_degrees() {
    add("tensor-model-parallel-size", s_.tensor);
    add("pipeline-model-parallel-size", s_.pipeline);
    add("context-parallel-size", s_.context);
    add_if(s_.sequence_parallel, "sequence-parallel");
    add_if(s_.overlap_tensor && s_.sequence_parallel && s_.tensor > 1, "tp-comm-overlap");
    const bool pipeline_inside =
        s_.order == AxisOrder{Axis::tensor, Axis::context, Axis::pipeline, Axis::data};
    builder_.require(pipeline_inside || s_.order == all_of<Axis>(), "strategy.order",
                     "this order of the axes",
                     "remove it, or use [tensor, context, pipeline, data]");
    add_if(pipeline_inside, "use-tp-pp-dp-mapping");
    add_if(s_.overlap_gradients, "overlap-grad-reduce");
  }

  void add_stages() {
    if (s_.pipeline == 1) return;
    const std::vector<Count> layers = layers_per_chunk(builder_.job);
    if (has_even_chunks(builder_.job)) {
      if (s_.virtual_stages > 1) add("num-layers-per-virtual-pipeline-stage", layers.front());
      return;
    }
    std::vector<std::string> chunks;
    chunks.reserve(layers.size());
    for (const Count count : layers) chunks.push_back(count > 0 ? fmt::format("t*{}", count) : "");
    add("pipeline-model-parallel-layout", fmt::format("'E{}L'", fmt::join(chunks, "|")));
  }

  /// Its default is `core_attn`, which saves nothing beside fused attention.
  void add_recomputed_modules() {
    if (builder_.job.stack.attention == AttentionKernel::unfused)
      return add("recompute-modules", "core_attn");
    std::vector<std::string_view> modules;
    if (model_.experts == 0 || model_.dense_layers > 0 || model_.experts_every > 1)
      modules.emplace_back("mlp");
    if (model_.experts > 0) {
      modules.insert(modules.end(), {"layernorm", "moe_act"});
      if (model_.mla) modules.emplace_back("mla_up_proj");
      // The default, delayed scaling, cannot recompute these.
      if (builder_.job.stack.precision == Precision::fp8) add("fp8-recipe", "tensorwise");
    }
    add("recompute-modules", fmt::to_string(fmt::join(modules, " ")));
  }

  void add_memory_savers() {
    const bool sharded = s_.sharding != Sharding::none;
    add_if(sharded, "use-distributed-optimizer");
    add_if(sharded && s_.overlap_gradients, "overlap-param-gather");
    if (sharded && s_.shard_group < replica_count(s_))
      add("num-distributed-optimizer-instances", replica_count(s_) / s_.shard_group);
    if (s_.sharding > Sharding::optimizer) {
      add_if(true, "use-megatron-fsdp");
      add("data-parallel-sharding-strategy",
          s_.sharding == Sharding::full ? "optim_grads_params" : "optim_grads");
      add("ckpt-format", "fsdp_dtensor");
      add_if(true, "no-gradient-accumulation-fusion");
    }
    add_if(s_.offload[Offload::optimizer], "optimizer-cpu-offload");
    add_if(s_.offload[Offload::optimizer], "use-precision-aware-optimizer");
    if (s_.recompute == Recompute::none || s_.recompute_layers == 0) return;
    add("recompute-granularity", name_of(s_.recompute));
    if (s_.recompute == Recompute::selective) return add_recomputed_modules();
    // Megatron counts the recomputed layers of each chunk, and the scenario those of a stage.
    add("recompute-method", s_.recompute_layers ? "block" : "uniform");
    add("recompute-num-layers",
        s_.recompute_layers ? *s_.recompute_layers / pipeline_shape(builder_.job).chunks : 1);
  }

  ExportBuilder& builder_;
  const Transformer& model_;
  const Strategy& s_;
  std::vector<std::string> flags_;
};

}  // namespace

std::vector<std::string> megatron_flags(ExportBuilder& builder) {
  builder.require_support();
  builder.require_schedule({"1f1b", "interleaved"});
  const Transformer* model = plain_transformer(builder);
  if (model != nullptr && model->positions == Positions::rotary &&
      !builder.workload.model.details.rope_theta)
    builder.notes.emplace_back(
        "Add `--rotary-base` with the model's `rope_theta`; Megatron's default is 10000.");
  return model != nullptr ? MegatronFlags(builder, *model).list() : std::vector<std::string>{};
}

std::string megatron_environment(const Job& job) {
  // Its tensor and context parallelism insist on one queue, and its FSDP on more.
  return job.strategy.sharding > Sharding::optimizer ? ""
                                                     : "export CUDA_DEVICE_MAX_CONNECTIONS=1\n";
}

void write_megatron(ExportBuilder& builder) {
  std::vector<std::string> lines = megatron_flags(builder);
  if (!builder.errors.empty()) return;
  const Count nodes = node_count(builder.cluster);
  lines.insert(
      lines.begin(),
      {fmt::format("torchrun --nnodes {} --nproc_per_node {}", nodes, builder.devices_per_node()),
       nodes == 1
           ? "--standalone"
           : R"(--node_rank "$NODE_RANK" --master_addr "$MASTER_ADDR" --master_port "${MASTER_PORT:-29500}")",
       "pretrain_gpt.py"});
  lines.emplace_back(R"("$@")");
  builder.start = {"pretrain.sh", "bash pretrain.sh"};
  builder.text =
      "#!/usr/bin/env bash\n" + builder.heading() +
      comment_lines(fmt::format(
          "Run it in a checkout of Megatron-LM{}. Add your data, tokenizer, learning rate "
          "and the like as arguments, "
          "such as: --mock-data --tokenizer-type NullTokenizer --lr 3e-4{}",
          nodes > 1 ? " on every node, with NODE_RANK and MASTER_ADDR set" : "",
          builder.workload.length ? "" : " --train-iters 100")) +
      machine_hint(builder.cluster) + "set -euo pipefail\n" + megatron_environment(builder.job) +
      "\n" + continued(lines);
}

}  // namespace rehearse
