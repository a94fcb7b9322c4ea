#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "tools/interop/launch/python_module.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {
namespace {

/// The catalog's names, and MaxText's.
constexpr std::array<std::pair<std::string_view, std::string_view>, 31> kMaxTextModels{
    {{"llama-2-7b", "llama2-7b"},
     {"llama-2-13b", "llama2-13b"},
     {"llama-2-70b", "llama2-70b"},
     {"llama-3-8b", "llama3-8b"},
     {"llama-3-70b", "llama3-70b"},
     {"llama-3-405b", "llama3.1-405b"},
     {"mistral-7b", "mistral-7b"},
     {"mixtral-8x7b", "mixtral-8x7b"},
     {"mixtral-8x22b", "mixtral-8x22b"},
     {"gemma-2b", "gemma-2b"},
     {"gemma-7b", "gemma-7b"},
     {"gemma-2-2b", "gemma2-2b"},
     {"gemma-2-9b", "gemma2-9b"},
     {"gemma-2-27b", "gemma2-27b"},
     {"gemma-3-4b", "gemma3-4b"},
     {"gemma-3-27b", "gemma3-27b"},
     {"qwen2.5-1.5b", "qwen2.5-1.5b"},
     {"qwen2.5-7b", "qwen2.5-7b"},
     {"qwen2.5-14b", "qwen2.5-14b"},
     {"qwen3-0.6b", "qwen3-0.6b"},
     {"qwen3-4b", "qwen3-4b"},
     {"qwen3-8b", "qwen3-8b"},
     {"qwen3-14b", "qwen3-14b"},
     {"qwen3-32b", "qwen3-32b"},
     {"qwen3-30b-a3b", "qwen3-30b-a3b"},
     {"qwen3-235b-a22b", "qwen3-235b-a22b"},
     {"deepseek-v2-lite", "deepseek2-16b"},
     {"deepseek-v3", "deepseek3-671b"},
     {"gpt-oss-20b", "gpt-oss-20b"},
     {"gpt-oss-120b", "gpt-oss-120b"},
     {"gpt-3-175b", "gpt3-175b"}}};

class MaxTextKeys {
 public:
  explicit MaxTextKeys(ExportBuilder& builder) : builder_(builder), s_(builder.strategy) {}

  std::vector<std::string> list(const Transformer& model) && {
    add_model(model);
    add_details(model);
    add_run();
    add_batch(model);
    add_mesh();
    add_options();
    return std::move(keys_);
  }

 private:
  template <class Value>
  void add(std::string_view key, const Value& value) {
    keys_.push_back(fmt::format("{}={}", key, value));
  }

  [[nodiscard]] bool shards_explicitly() const {
    return s_.sharding == Sharding::optimizer && s_.pipeline == 1;
  }

  void add_model(const Transformer& model) {
    const bool like_llama = is_like_llama(builder_.workload.model);
    for (const auto& [ours, theirs] : kMaxTextModels) {
      // Mistral's layers are Llama's, which alone take explicit sharding.
      if (builder_.trains(ours) && !(ours == "mistral-7b" && shards_explicitly()))
        return add("model_name", theirs);
    }
    builder_.require(like_llama, "workload.model",
                     "a model that is neither one of its own nor a dense Llama of another size",
                     "use such a model");
    add("base_num_decoder_layers", model.layers);
    add("base_emb_dim", model.hidden);
    add("base_mlp_dim", model.ffn);
    add("base_num_query_heads", model.heads);
    add("base_num_kv_heads", model.kv_heads);
    add("head_dim", model.head_dim);
    add("vocab_size", model.vocab);
    add("mlp_activations", model.gated_ffn ? R"('["silu","linear"]')" : R"('["gelu"]')");
    add("logits_via_embedding", model.tied_embeddings);
  }

  /// These may differ from those of its own model of this shape.
  void add_details(const Transformer& model) {
    const ModelDetails& details = builder_.workload.model.details;
    add("override_model_config", true);
    if (details.rope_theta) add("rope_max_timescale", std::llround(*details.rope_theta));
    if (details.norm_epsilon) add("normalization_layer_epsilon", *details.norm_epsilon);
    builder_.require(details.rope_scaling.value_or(8) == 8, "workload.model.rope_scaling",
                     "a scaling of rotary positions by other than 8",
                     "use `--to megatron` or `--to pytorch`, or set it to 8");
    if (details.rope_scaling) add("rope_type", "llama3.1");
    if (model.experts == 0) return;
    // Both default to zero, which leaves the experts' loads to drift.
    add("load_balance_loss_weight", details.router.aux_loss);
    if (details.router.expert_bias) add("routed_bias_update_rate", 0.001);
    if (details.router.groups == 1) return;
    add("n_routing_groups", details.router.groups);
    add("topk_routing_group", details.router.groups_per_token);
  }

  void add_run() {
    add("run_name", job_name(builder_.workload.model));
    add("base_output_directory", R"("${OUTPUT_DIR:-$PWD/output}")");
    if (const auto& length = builder_.workload.length; length && length->unit == LengthUnit::epochs)
      add("num_epoch", std::llround(std::ceil(length->amount)));
    add("checkpoint_period", builder_.save_steps());
    add("max_num_checkpoints_to_keep", 2);
  }

  /// Its batch is for each device, and a fraction where devices share a sample.
  void add_batch(const Transformer& model) {
    const Count accumulated = s_.pipeline > 1 ? 1 : micro_batch_count(builder_.job);
    add("max_target_length", builder_.workload.seq_len);
    add("per_device_batch_size", static_cast<double>(builder_.workload.global_batch) /
                                     (accumulated * device_count(builder_.cluster) * per_chip_));
    add("gradient_accumulation_steps", accumulated);
    if (const auto steps = step_count(builder_.workload)) add("steps", std::llround(*steps));
    if (s_.pipeline == 1) return;
    add("num_layers_per_pipeline_stage",
        model.layers / (pairs_its_layers(model) ? 2 : 1) / s_.pipeline);
    add("num_pipeline_microbatches", micro_batch_count(builder_.job));
  }

  /// The inner axes fill a slice or a node, and the rest of them spans the network. Its expert axis
  /// multiplies into the devices, so that it is taken out of the data degree.
  void add_mesh() {
    const bool full = effective_sharding(s_) == Sharding::full;
    const Count group = full ? s_.shard_group / s_.context : 1;
    // The devices of a chip are replicas, or shard together.
    const std::string_view chip_axis = full ? "fsdp" : "data";
    builder_.require(group % s_.expert == 0 || !full, "strategy.expert",
                     "an expert degree that does not divide the data degree", "lower it");
    Count inside = builder_.cluster.torus ? product_of(builder_.cluster.torus->shape)
                                          : builder_.devices_per_node();
    const std::initializer_list<std::pair<std::string_view, Count>> axes{
        {s_.sequence_parallel ? "tensor_sequence" : "tensor", s_.tensor},
        {"expert", s_.expert},
        {"context", s_.context},
        {"fsdp", std::max<Count>(1, group / s_.expert)},
        {"data", s_.data / std::max<Count>(1, group)},
        {"pipeline", s_.pipeline}};
    for (const auto& [axis, degree] : axes) {
      const Count within = std::gcd(inside, degree);
      inside /= within;
      // These two default to all that is left.
      const Count devices = within * (axis == chip_axis ? per_chip_ : 1);
      if (devices > 1 || axis == "fsdp") add(fmt::format("ici_{}_parallelism", axis), devices);
      if (degree > within || axis == "data")
        add(fmt::format("dcn_{}_parallelism", axis), degree / within);
    }
    if (s_.sharding == Sharding::optimizer) add("shard_optimizer_over_data", true);
    // Otherwise the gradients are all-reduced after every micro-batch.
    if (shards_explicitly()) add("shard_mode", "explicit");
  }

  void add_options() {
    const SoftwareStack& stack = builder_.job.stack;
    const auto type = [](Precision precision) {
      return precision == Precision::fp32 ? "float32" : "bfloat16";
    };
    constexpr Table<Recompute, std::string_view> kPolicies{{"none", "minimal", "full"}};
    if (s_.offload[Offload::activations]) {
      add("remat_policy", "custom");
      for (const char* kept :
           {"decoder_layer_input", "query_proj", "key_proj", "value_proj", "out_proj"})
        add(kept, "offload");
    } else {
      add("remat_policy", kPolicies[s_.recompute_layers == 0 ? Recompute::none : s_.recompute]);
    }
    add("dtype", type(stack.precision));
    if (stack.precision == Precision::fp8) add("quantization", "fp8");
    add("grad_dtype", type(s_.gradient_precision));
    add("opt_type", builder_.workload.optimizer == Optimizer::adam ? "adamw" : "sgd");
    if (s_.offload[Offload::optimizer]) add("optimizer_memory_host_offload", true);
    if (s_.offload[Offload::parameters]) add("parameter_memory_host_offload", true);
    const bool tpu = builder_.cluster.torus.has_value();
    add("attention", stack.attention == AttentionKernel::unfused ? "dot_product"
                     : tpu                                       ? "flash"
                                                                 : "cudnn_flash_te");
    // Without it, each document is padded to the whole length, and the run sees far fewer tokens.
    add("packing", true);
    if (!tpu) add("max_segments_per_seq", 32);
    if (!tpu && s_.context > 1) add("context_parallel_strategy", "ring");
    // It is on by default, and is a kernel for TPUs.
    if (!tpu && builder_.workload.model.transformer()->experts > 0) add("megablox", false);
    add("hardware", tpu ? "tpu" : "gpu");
  }

  ExportBuilder& builder_;
  const Strategy& s_;
  Count per_chip_ = accelerator_of(builder_.cluster).devices_per_chip;
  std::vector<std::string> keys_;
};

}  // namespace

void write_maxtext(ExportBuilder& builder) {
  builder.require_support();
  builder.require_schedule({"gpipe"});
  const Transformer* model = plain_transformer(builder);
  if (model == nullptr || !model->causal) return;
  StartCommand& start = builder.start;
  start.program = MaxTextKeys(builder).list(*model);
  if (!builder.has_text()) return;
  start.program.insert(
      start.program.begin(),
      R"("$JOB_FOLDER/train.py" maxtext.trainers.pre_train.train src/maxtext/configs/base.yml)");
  start.add_file("train.py", python_program("maxtext", plan_constants(builder)));
  start.example =
      "dataset_type=hf hf_path=DATASET tokenizer_type=huggingface tokenizer_path=NAME "
      "learning_rate=3e-4";
  start.packages = {builder.cluster.torus ? "'maxtext[tpu]==0.2.4'" : "'maxtext[cuda12]==0.2.4'"};
  builder.needs = {
      fmt::format(
          "As arguments: the data, the model's tokenizer and the learning rate{}. Without "
          "`load_parameters_path`, it trains from random weights. It fails if the data ends early.",
          builder.workload.length ? "" : ", and `steps`"),
      "Python 3.12 or later."};
  builder.checks_data = false;
  builder.need_setup();
  builder.text = builder.script("pretrain.sh") + builder.scenario_hint();
}

}  // namespace rehearse
