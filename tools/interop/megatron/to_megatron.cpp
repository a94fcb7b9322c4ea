#include <cmath>

#include <fmt/format.h>

#include "models/training/cost/stages.hpp"
#include "tools/interop/launch/python_module.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {
namespace {

class MegatronFlags {
 public:
  MegatronFlags(ExportBuilder& builder, const Transformer& model)
      : builder_(builder),
        model_(model),
        details_(builder.workload.model.details),
        s_(builder.strategy) {}

  std::vector<std::string> list() && {
    check_model();
    add_model();
    add_positions();
    add_attention();
    add_experts();
    add_router();
    add_training();
    add_run();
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

  [[nodiscard]] Activation activation() const {
    return function_of(details_.activation, model_.gated_ffn);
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
    const bool takes_activation = activation() == Activation::silu ? model_.gated_ffn
                                  : activation() == Activation::relu2
                                      ? !model_.gated_ffn
                                      : activation() != Activation::other;
    require(takes_activation, "activation", "this activation function");
    require(!details_.softcapped_logits, "softcapped_logits", "soft-capped logits");
    // Its flags for YaRN reach latent attention alone, and not its original length.
    require(!details_.yarn ||
                (model_.mla && details_.yarn->original_seq_len == Yarn{}.original_seq_len),
            "yarn", "YaRN for this model");
    require(model_.experts == 0 || !details_.router.expert_bias ||
                details_.router.score == RouterScore::sigmoid,
            "router", "an expert bias beside softmax scores");
    require(model_.experts == 0 || details_.router.score == RouterScore::softmax ||
                details_.router.normalized,
            "router", "sigmoid scores that are not normalized");
  }

  void add_model() {
    add("num-layers", model_.layers);
    add("hidden-size", model_.hidden);
    add("ffn-hidden-size", model_.ffn);
    add("vocab-size", model_.vocab);
    // Without it, the vocabulary is that of the tokenizer.
    const Count multiple = 128 * s_.tensor;
    add("padded-vocab-size", ceil_div(model_.vocab, multiple) * multiple);
    // No flag gives another gate than these two, so megatron.py changes the function.
    add_if(model_.gated_ffn, activation() == Activation::silu ? "swiglu" : "quick-geglu");
    add_if(activation() == Activation::relu2, "squared-relu");
    add_if(!model_.tied_embeddings, "untie-embeddings-and-output-weights");
    add_if(!model_.ffn_bias, "disable-bias-linear");
    add_if(!model_.ffn_bias && model_.qkv_bias, "add-qkv-bias");
    add("normalization", model_.norm == Norm::rmsnorm ? "RMSNorm" : "LayerNorm");
    if (details_.norm_epsilon) add("norm-epsilon", *details_.norm_epsilon);
    add_if(details_.zero_centered_norms, "apply-layernorm-1p");
    if (model_.dropout) return;
    add("attention-dropout", 0);
    add("hidden-dropout", 0);
  }

  void add_positions() {
    const bool rotates = model_.positions == Positions::rotary;
    add("position-embedding-type", rotates ? "rope" : "learned_absolute");
    add("max-position-embeddings", std::max(model_.max_positions, builder_.workload.seq_len));
    if (!rotates) return;
    if (details_.rope_theta) {
      add("rotary-base", std::llround(*details_.rope_theta));
    } else {
      builder_.need_and_note(
          "`--rotary-base` with the model's `rope_theta`; Megatron's default is 10000.");
    }
    if (details_.rotary_fraction < 1) add("rotary-percent", details_.rotary_fraction);
    add_if(details_.rope_scaling.has_value(), "use-rope-scaling");
    if (details_.rope_scaling) add("rope-scaling-factor", *details_.rope_scaling);
    if (!details_.yarn) return;
    add("rotary-scaling-factor", details_.yarn->factor);
    add("mscale", details_.yarn->mscale);
    add("mscale-all-dim", details_.yarn->mscale_all_dim);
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
    add("moe-ffn-hidden-size", model_.expert_ffn);
    if (model_.shared_expert_ffn > 0)
      add("moe-shared-expert-intermediate-size", model_.shared_expert_ffn);
    if (model_.dense_layers > 0 || model_.experts_every > 1) add("moe-layer-freq", expert_layers());
    const bool deepep = uses(builder_.job, Feature::deepep);
    add("moe-token-dispatcher-type", deepep ? "flex" : "alltoall");
    add_if(deepep, "moe-enable-deepep");
    if (deepep)
      builder_.need_and_note(
          "DeepEP, which the prediction is for, with RDMA between nodes. "
          "Without it, add `--set strategy.expert_dispatch=all_to_all`.");
    // DeepEP takes its probabilities in fp32 only, and many experts' scores are too close in bf16.
    if (deepep || model_.experts >= 32) add("moe-router-dtype", "fp32");
    add_if(true, "moe-grouped-gemm");
    add_if(overlaps_experts(s_), "overlap-moe-expert-parallel-comm");
    add("expert-model-parallel-size", s_.expert);
    add("expert-tensor-parallel-size", s_.expert_tensor);
  }

  void add_router() {
    if (model_.experts == 0) return;
    const ExpertRouter& router = details_.router;
    add("moe-router-load-balancing-type", router.sequence_aux_loss ? "seq_aux_loss" : "aux_loss");
    add("moe-aux-loss-coeff", router.aux_loss);
    add("moe-router-score-function", name_of(router.score));
    // One expert's weight would always be one, and so have no gradient.
    add_if(router.score == RouterScore::softmax &&
               (!router.normalized || model_.experts_per_token == 1),
           "moe-router-pre-softmax");
    if (router.scale != 1) add("moe-router-topk-scaling-factor", router.scale);
    if (router.groups > 1) {
      add("moe-router-num-groups", router.groups);
      add("moe-router-group-topk", router.groups_per_token);
    }
    add_if(router.expert_bias, "moe-router-enable-expert-bias");
  }

  void add_run() {
    const Workload& workload = builder_.workload;
    if (const auto steps = step_count(workload)) add("train-iters", std::llround(*steps));
    add("save", R"("${OUTPUT_DIR:-output}")");
    add("load", R"("${OUTPUT_DIR:-output}")");
    add("save-interval", builder_.save_steps());
    // The interval has no default from core 0.19 on, and the run fails without it.
    const Overheads& given = workload.overheads;
    add("eval-interval", given.steps_per_evaluation.value_or(1000));
    add("eval-iters", given.steps_per_evaluation
                          ? ceil_div(given.evaluation_samples.value_or(0), workload.global_batch)
                          : 0);
    add("log-interval", 10);
    // The other ranks wait while the first builds the index of the data.
    add("distributed-timeout-minutes", 60);
    // By default the loader builds a square mask for each sample, which fused attention ignores.
    add_if(builder_.job.stack.attention != AttentionKernel::unfused,
           "no-create-attention-mask-in-dataloader");
    add_if(workload.packing, "dataloader-inter-document-masking");
  }

  void add_training() {
    const Workload& workload = builder_.workload;
    const SoftwareStack& stack = builder_.job.stack;
    add("seq-length", workload.seq_len);
    add("global-batch-size", workload.global_batch);
    add("micro-batch-size", s_.micro_batch);
    add("optimizer", workload.optimizer == Optimizer::adam ? "adam" : "sgd");
    if (workload.optimizer == Optimizer::sgd) add("sgd-momentum", 0);
    const Precision narrow = stack.precision == Precision::fp8 ? Precision::bf16 : stack.precision;
    add_if(narrow != Precision::fp32, name_of(narrow));
    if (stack.precision == Precision::fp8) add("fp8-format", "hybrid");
    add_if(stack.fp8_weights, "fp8-param-gather");
    if (stack.bf16_moments) {
      add("exp-avg-dtype", "bf16");
      add("exp-avg-sq-dtype", "bf16");
    }
    const bool in_fp32 = s_.gradient_precision == Precision::fp32;
    builder_.require(
        in_fp32 || s_.gradient_precision == narrow, "strategy.gradient_precision",
        fmt::format("{} gradients of {} weights", name_of(s_.gradient_precision), name_of(narrow)),
        "remove it");
    add_if(narrow == Precision::bf16 && !in_fp32, "grad-reduce-in-bf16");
    add_if(narrow == Precision::fp16 && in_fp32, "accumulate-allreduce-grads-in-fp32");
    constexpr Table<AttentionKernel, std::string_view> kBackends{
        {"unfused", "flash", "flash", "fused"}};
    // Under latent attention the values are narrower than the keys, which FlashAttention 2 refuses.
    add("attention-backend",
        model_.mla && kBackends[stack.attention] == "flash" ? "auto" : kBackends[stack.attention]);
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
    add("pipeline-model-parallel-layout", fmt::format("'{}'", megatron_layout(layers)));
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
    add_if(s_.offload[Offload::optimizer] || builder_.job.stack.bf16_moments,
           "use-precision-aware-optimizer");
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
  const ModelDetails& details_;
  const Strategy& s_;
  std::vector<std::string> flags_;
};

}  // namespace

void write_megatron(ExportBuilder& builder) {
  builder.require_support();
  builder.require_schedule({"1f1b", "interleaved"});
  const Transformer* model = plain_transformer(builder);
  if (model == nullptr) return;
  builder.needs = {"A checkout of Megatron-LM as the working folder.",
                   fmt::format("As arguments: the data, from its tools/preprocess_data.py; the "
                               "model's tokenizer; the learning rate{}. "
                               "Without `--pretrained-checkpoint`, it trains from random weights.",
                               builder.workload.length ? "" : "; and --train-iters")};
  StartCommand& start = builder.start;
  start.program = MegatronFlags(builder, *model).list();
  if (!builder.has_text()) return;
  start.program.insert(start.program.begin(), R"("$JOB_FOLDER/train.py" pretrain_gpt.py)");
  const ModelDetails& details = builder.workload.model.details;
  Json constants = plan_constants(builder);
  constants.update({{"ACTIVATION", name_of(function_of(details.activation, model->gated_ffn))},
                    {"PARALLEL_RESIDUAL", details.parallel_residual},
                    {"SCALED_EMBEDDINGS", details.scaled_embeddings}});
  start.add_file("train.py", python_program("megatron", constants));
  // Its tensor and context parallelism insist on one queue, and its FSDP and overlapped experts on
  // more.
  if (builder.strategy.sharding <= Sharding::optimizer && !overlaps_experts(builder.strategy))
    start.environment = "export CUDA_DEVICE_MAX_CONNECTIONS=1\n";
  // Its CUDA graphs insist on this beside expandable segments.
  if (builder.job.stack.compiled) start.environment += "export NCCL_GRAPH_REGISTER=0\n";
  start.environment += machine_hint(builder.cluster);
  start.example =
      "--data-path PREFIX --tokenizer-type HuggingFaceTokenizer --tokenizer-model FOLDER --lr 3e-4";
  start.image = "nvcr.io/nvidia/pytorch:26.06-py3";
  builder.need_setup();
  builder.text = builder.script("pretrain.sh");
}

}  // namespace rehearse
