#include "tools/interop/megatron/megatron_job.hpp"

#include <algorithm>
#include <numeric>
#include <regex>
#include <utility>

#include <fmt/format.h>

#include "models/training/cost/stages.hpp"
#include "tools/interop/launch/unread_settings.hpp"
#include "tools/interop/megatron/megatron_hybrid.hpp"
#include "tools/interop/megatron/megatron_model.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

class MegatronImport {
 public:
  MegatronImport(MegatronCommand command, Imported job, const Catalog& catalog)
      : catalog_(catalog),
        at_(command.at),
        is_bert_(command.is_bert),
        flags_(std::move(command.flags)),
        job_(std::move(job)) {}

  Imported run() && {
    model_ = megatron_model(flags_, job_);
    if (is_bert_ && !model_.is_null()) model_["causal"] = false;
    const auto pattern = model_.is_null() ? std::nullopt : hybrid_pattern(flags_);
    if (pattern) model_["layers"] = pattern->layers.size();
    if (pattern) pattern_split_ = pattern->layers_per_chunk;
    const Json hybrid = pattern ? hybrid_model(*pattern, model_, flags_) : Json();
    read_training();
    read_intervals();
    read_precision();
    read_kernels();
    read_degrees();
    read_stages();
    read_sharding();
    read_gradient_precision();
    read_recompute();
    list_rest();
    job_.format = "megatron";
    Json workload = Json::object();
    if (!model_.is_null()) workload["model"] = named_if_known();
    if (pattern) workload["model"] = hybrid;
    workload.update(workload_);
    job_.scenario = {{"version", 1}, {"workload", workload}, {"strategy", strategy_}};
    return std::move(job_);
  }

 private:
  void read_training() {
    const auto micro_batch = flags_.count("micro-batch-size");
    auto batch = flags_.count("global-batch-size");
    if (const auto last = flags_.known_count({"step-batch-size-schedule"})) {
      batch = last;
      job_.assumed.push_back(
          fmt::format("a batch of {} throughout, the last of its schedule", *last));
    } else {
      flags_.give_back("step-batch-size-schedule");
    }
    for (const char* flag : {"encoder-seq-length", "seq-length", "decoder-seq-length"}) {
      if (const auto length = flags_.count(flag)) workload_["seq_len"] = *length;
    }
    // With this one, `--seq-length` is that of an encoder or a vision tower.
    flags_.give_back("decoder-seq-length");
    if (batch) workload_["global_batch"] = *batch;
    if (!batch) job_.samples_per_replica = micro_batch;
    if (micro_batch) strategy_["micro_batch"] = *micro_batch;
    if (const auto steps = flags_.count("train-iters")) {
      workload_["steps"] = *steps;
    } else if (const auto samples = flags_.count("train-samples")) {
      workload_["samples"] = *samples;
    } else if (const auto tokens = flags_.count("train-tokens")) {
      workload_["tokens"] = *tokens;
    }
    const std::string optimizer = flags_.text("optimizer", "adam");
    const bool has_momentum =
        flags_.text("sgd-momentum", "0.9").find_first_not_of("0.") != std::string::npos;
    workload_["optimizer"] = optimizer != "sgd" ? "adam" : has_momentum ? "momentum" : "sgd";
    if (optimizer != "adam" && optimizer != "sgd") flags_.give_back("optimizer");
  }

  /// One that is a variable of unknown value stays unread, which need not stop the import.
  void read_intervals() {
    const auto is_known = [&](std::string_view name) {
      return std::ranges::none_of(
          flags_.all(), [&](const Flags::Flag& its) { return its.name == name && !its.known; });
    };
    const Count save = is_known("save-interval") ? flags_.count("save-interval", 0).value_or(0) : 0;
    if (save > 0 && !flags_.is_off("save")) workload_["overheads"]["steps_per_checkpoint"] = save;
    if (!is_known("eval-iters") || !is_known("eval-interval")) return;
    const Count batches = flags_.count("eval-iters", 0).value_or(100);
    const Count interval = flags_.count("eval-interval", 0).value_or(0);
    const Count batch =
        flags_.count("eval-global-batch-size").value_or(workload_.value("global_batch", Count{0}));
    // The second share of `--split` is the validation set.
    static const std::regex kNoValidation(R"([\d.]+(,0(\.0)?(,.*)?)?)");
    const bool has_data =
        !is_known("split") || !std::regex_match(flags_.text("split").substr(0, 64), kNoValidation);
    if (batches == 0 || interval == 0 || !has_data) return;
    if (batch == 0) return flags_.give_back("eval-interval");
    workload_["overheads"]["steps_per_evaluation"] = interval;
    workload_["overheads"]["evaluation_samples"] =
        std::min(batches, kMaxDevices) * std::min(batch, kMaxDevices);
  }

  void read_precision() {
    const bool fp16 = flags_.has("fp16");
    const bool bf16 = flags_.has("bf16");
    if (fp16 && bf16)
      fail(flags_.find("fp16")->key_at, "`--bf16` and `--fp16` are both given",
           "keep one of the two");
    const bool fp8 = flags_.has("fp8-format") || flags_.has("fp8-hybrid") || flags_.has("fp8-e4m3");
    workload_["precision"] = fp8 ? "fp8" : bf16 ? "bf16" : fp16 ? "fp16" : "fp32";
    if (flags_.text("exp-avg-dtype") == "bf16" && flags_.text("exp-avg-sq-dtype") == "bf16") {
      workload_["optimizer_precision"] = "bf16";
    } else {
      for (const char* flag : {"exp-avg-dtype", "exp-avg-sq-dtype"}) flags_.give_back(flag);
    }
  }

  /// After the sharding.
  void read_gradient_precision() {
    bool fp16_narrow = !flags_.has("accumulate-allreduce-grads-in-fp32");
    bool bf16_narrow = flags_.has("grad-reduce-in-bf16");
    for (const char* flag :
         {"main-grads-dtype", "megatron-fsdp-main-grads-dtype", "megatron-fsdp-grad-comm-dtype"})
      bf16_narrow = flags_.text(flag) == "bf16" || bf16_narrow;
    if (flags_.has("deepspeed")) {
      // These flags are for Megatron's own DDP, which DeepSpeed replaces. Its ZeRO keeps gradients
      // in the type of the weights; bf16 without ZeRO gets an optimizer that widens them.
      fp16_narrow = true;
      bf16_narrow = strategy_["sharding"] != "none";
    }
    strategy_["gradient_precision"] = flags_.has("bf16") && bf16_narrow   ? "bf16"
                                      : flags_.has("fp16") && fp16_narrow ? "fp16"
                                                                          : "fp32";
  }

  /// Empty where Transformer Engine chooses.
  std::string attention_kernel() {
    const bool flash = flags_.has("use-flash-attn");
    const std::string layers = flags_.text("transformer-impl");
    if (is_megatron_deepspeed(flags_)) {
      const bool first = flags_.has("use-flash-attn-v1") || flags_.has("use-flash-attn-triton");
      if (flags_.has("use-flash-attn-v2") || flags_.has("use-flash-attn-builder")) return "flash2";
      return first || flash ? "flash1" : layers == "transformer_engine" ? "" : "unfused";
    }
    const std::string backend = flags_.text("attention-backend", flash ? "flash" : "auto");
    if (backend == "flash" || (backend == "auto" && flash)) return "flash2";
    if (backend != "auto") return backend == "fused" ? "flash3" : "unfused";
    // Only releases from before Transformer Engine was the default have `--DDP-impl`.
    return layers == "local" || (layers.empty() && flags_.has("DDP-impl")) ? "unfused" : "";
  }

  void read_kernels() {
    Json software{{"framework", is_megatron_deepspeed(flags_) ? "deepspeed" : "megatron"}};
    if (const std::string kernel = attention_kernel(); !kernel.empty())
      software["attention"] = kernel;
    if (flags_.text("cuda-graph-impl", flags_.has("enable-cuda-graph") ? "local" : "none") !=
        "none")
      software["compiled"] = true;
    if (flags_.has("fp8-param-gather")) software["fp8_weights"] = true;
    if (flags_.has("fp16-lm-cross-entropy") || (flags_.has("cross-entropy-loss-fusion") &&
                                                flags_.text("cross-entropy-fusion-impl") == "te"))
      software["loss"] = "16bit";
    if (flags_.has("moe-router-force-load-balancing")) workload_["routing"] = "even";
    if (flags_.has("dataloader-inter-document-masking")) workload_["packing"] = true;
    workload_["software"] = software;
  }

  Count degree(const char* flag, const char* key) {
    const Node* given = flags_.find(flag);
    const Count value = given != nullptr ? read_count(*given, 1, 65536) : 1;
    strategy_[key] = value;
    return value;
  }

  void read_degrees() {
    const Count tensor = degree("tensor-model-parallel-size", "tensor");
    stages_ = degree("pipeline-model-parallel-size", "pipeline");
    const bool has_ulysses = flags_.count("ds-sequence-parallel-size") > 1;
    if (has_ulysses)
      job_.assumed.emplace_back("Ulysses sequence parallelism is timed as context parallelism");
    const Count context =
        degree(has_ulysses ? "ds-sequence-parallel-size" : "context-parallel-size", "context");
    const Count split = tensor * stages_ * context;
    const Count experts =
        flags_.known_count({"expert-model-parallel-size", "moe-expert-parallel-size"}).value_or(1);
    const Count least =
        std::min(kMaxDevices, stages_ * std::min(kMaxDevices, std::lcm(tensor * context, experts)));
    job_.least_devices = least;
    if (job_.devices && *job_.devices % least != 0) {
      const Count launched = std::exchange(
          *job_.devices, std::min(kMaxDevices, std::lcm(least, job_.devices_per_node.value_or(1))));
      job_.assumed.push_back(
          fmt::format("{} devices, the fewest that the degrees allow: it cannot launch on the {} "
                      "that it names; "
                      "give yours with `--set cluster.nodes=N`",
                      *job_.devices, launched));
    }
    if (job_.devices) {
      strategy_["data"] = std::max<Count>(1, *job_.devices / split);
      replicas_ = *job_.devices / split * context;
    }
    if (model_.contains("experts") && is_megatron_deepspeed(flags_)) {
      degree("moe-expert-parallel-size", "expert");
      strategy_["expert_tensor"] = flags_.has("enable-expert-tensor-parallelism") ? tensor : 1;
    } else if (model_.contains("experts") || model_.is_null()) {
      degree("expert-model-parallel-size", "expert");
      flags_.has("moe-enable-deepep");
      if (flags_.has("overlap-moe-expert-parallel-comm")) strategy_["overlap_experts"] = true;
      strategy_["expert_dispatch"] =
          flags_.text("moe-token-dispatcher-type") == "flex" ? "deepep" : "all_to_all";
      if (const auto inside = flags_.count("expert-tensor-parallel-size"))
        strategy_["expert_tensor"] = *inside;
    }
    strategy_["sequence_parallel"] = flags_.has("sequence-parallel");
    strategy_["overlap_tensor"] = flags_.has("tp-comm-overlap");
    strategy_["overlap_gradients"] = flags_.has("overlap-grad-reduce");
    if (flags_.has("use-tp-pp-dp-mapping"))
      strategy_["order"] = {"tensor", "context", "pipeline", "data"};
  }

  /// The first and the last stage may be given; the others share what is left.
  std::vector<Count> layers_from_ends(Count layers) {
    const Count embedding = flags_.has("account-for-embedding-in-pipeline-split") ? 1 : 0;
    const Count loss = flags_.has("account-for-loss-in-pipeline-split") ? 1 : 0;
    chunks_ = flags_.count("num-virtual-stages-per-pipeline-rank").value_or(1);
    if (const auto each = flags_.count("num-layers-per-virtual-pipeline-stage"))
      chunks_ = std::max<Count>(1, (layers + embedding + loss) / stages_ / *each);
    const auto first = flags_.count("decoder-first-pipeline-num-layers", 0);
    const auto last = flags_.count("decoder-last-pipeline-num-layers", 0);
    const Count middle = stages_ - (first ? 1 : 0) - (last ? 1 : 0);
    const Count rest = layers + embedding + loss - first.value_or(0) - last.value_or(0);
    std::vector<Count> split =
        middle > 0 && rest >= 0 ? even_split(rest, middle) : std::vector<Count>{};
    if (first) split.insert(split.begin(), *first);
    if (last) split.push_back(*last);
    split.front() -= embedding;
    split.back() -= loss;
    return first || last || embedding + loss > 0 ? split : std::vector<Count>{};
  }

  void read_stages() {
    const Count layers = model_.is_null() ? 0 : model_.value("layers", Count{0});
    if (stages_ == 1 || layers == 0) return;
    const Node* layout = flags_.find("pipeline-model-parallel-layout");
    const std::vector<Count> split = layout != nullptr         ? read_pipeline_layout(*layout)
                                     : !pattern_split_.empty() ? pattern_split_
                                                               : layers_from_ends(layers);
    if (layout != nullptr || !pattern_split_.empty())
      chunks_ = std::max<Count>(1, std::ssize(split) / stages_);
    strategy_["schedule"] = chunks_ > 1 ? "interleaved" : "1f1b";
    strategy_["virtual_stages"] = chunks_;
    const bool is_even =
        std::ssize(split) == stages_ * chunks_ && split == even_split(layers, std::ssize(split));
    if (!split.empty() && !is_even) strategy_["layers_per_stage"] = split;
  }

  void read_sharding() {
    Sharding sharding =
        flags_.has("use-distributed-optimizer") ? Sharding::optimizer : Sharding::none;
    if (flags_.has("use-torch-fsdp2"))
      sharding =
          flags_.has("torch-fsdp2-no-reshard-after-forward") ? Sharding::gradients : Sharding::full;
    if (flags_.has("use-megatron-fsdp") || flags_.has("use-custom-fsdp")) {
      const Node* level = flags_.find("data-parallel-sharding-strategy");
      sharding = static_cast<Sharding>(
          level != nullptr ? read_choice(*level, spelled("no_shard", "optim", "optim_grads",
                                                         "optim_grads_params"))
                           : 3);
      if (level == nullptr)
        job_.assumed.emplace_back(
            "full sharding, which is the default of Megatron's FSDP since core 0.18; before that "
            "it sharded nothing");
    }
    if (const Node* stage = flags_.is_off("deepspeed") ? nullptr : flags_.find("zero-stage")) {
      sharding = static_cast<Sharding>(read_count(*stage, 0, 3));
      // Only stage 3 overlaps unless it is told to.
      strategy_["overlap_gradients"] = sharding == Sharding::full;
    } else if (flags_.has("deepspeed")) {
      const auto file = std::ranges::find(flags_.all(), "deepspeed-config", &Flags::Flag::name);
      if (file != flags_.all().end() && flags_.has("deepspeed-config"))
        job_.unmapped.push_back(
            {"--deepspeed-config " + file->value.text, file->value.key_at, "sharding"});
      job_.assumed.emplace_back(
          "no ZeRO, since only the DeepSpeed JSON names its stage; give it with `--set "
          "strategy.sharding=zero1`");
    }
    const bool gathers_late = !flags_.has("overlap-param-gather");
    if (gathers_late && sharding == Sharding::optimizer && flags_.has("overlap-grad-reduce")) {
      job_.assumed.emplace_back(
          "updated weights are gathered beside the forward pass, which needs "
          "`--overlap-param-gather`; without it a step is longer");
    }
    strategy_["sharding"] = name_of(sharding);
    if (const Count copies =
            replicas_ ? flags_.count("num-distributed-optimizer-instances").value_or(1) : 1;
        copies > 1)
      strategy_["shard_group"] = std::max<Count>(1, *replicas_ / copies);
    strategy_["offload"] =
        flags_.has("optimizer-cpu-offload") || flags_.has("cpu-optimizer") ? "optimizer" : "none";
  }

  void read_recompute() {
    const Node* given = flags_.find("recompute-granularity");
    Recompute recompute =
        flags_.has("recompute-activations") ? Recompute::selective : Recompute::none;
    if (flags_.has("checkpoint-activations")) recompute = Recompute::full;
    if (given != nullptr) recompute = read_enum<Recompute>(*given);
    const std::string attention = workload_["software"].value("attention", "");
    const bool is_fused = attention != "unfused" && workload_["precision"] != "fp32" &&
                          !is_megatron_deepspeed(flags_);

    if (recompute == Recompute::selective &&
        flags_.text("recompute-modules", "core_attn") == "core_attn" && is_fused) {
      recompute = Recompute::none;
      job_.assumed.emplace_back(
          "no recomputation, since `core_attn` saves nothing beside fused attention; "
          "`--recompute-modules` names others");
    }
    strategy_["recompute"] = name_of(recompute);
    if (recompute != Recompute::full) return;
    const Count layers = flags_.count("recompute-num-layers", 0).value_or(1);
    if (flags_.text("recompute-method") == "block") {
      strategy_["recompute_layers"] = std::min(layers, kMaxLayers) * std::min(chunks_, kMaxLayers);
    } else if (layers > 1) {
      flags_.give_back("recompute-num-layers");
    }
  }

  /// A fault in the model is blamed on the flag that gave the value, or else on the command.
  [[nodiscard]] Model checked_model() {
    for (const char* flag : {"num-layers", "hidden-size", "num-attention-heads"}) {
      if (!model_.contains(key_of_flag(flag)))
        fail(at_, fmt::format("this command lacks `--{}`", flag), "add it to the command");
    }
    const Node node = parse_json(std::make_shared<const Source>(Source{"model", model_.dump()}));
    try {
      return read_model(node, catalog_);
    } catch (const InputError& error) {
      Diagnostic fault = error.diagnostics().front();
      const auto value = std::ranges::find(node.children, fault.at.offset,
                                           [](const Node& its) { return its.at.offset; });
      const auto flag = std::ranges::find_if(flags_.all(), [&](const Flags::Flag& its) {
        return value != node.children.end() && key_of_flag(its.name) == value->key;
      });
      fault.at = flag != flags_.all().end() ? flag->value.at : at_;
      throw InputError(std::move(fault));
    }
  }

  [[nodiscard]] Json named_if_known() {
    const Model model = checked_model();
    for (const Model& known : catalog_.models.entries()) {
      if (has_same_shape(known, model)) return known.name;
    }
    return model_;
  }

  void list_rest() {
    for (const Flags::Flag& flag : flags_.all()) {
      if (flag.used) continue;
      const Node& value = flag.value;
      report_unread(job_, "megatron",
                    {flag.name, value.text.empty() ? "true" : value.text,
                     value.key + (value.text.empty() ? "" : " " + value.text), value.key_at});
    }
    for (const ShellWord& word : flags_.unknown_words()) {
      if (word.text != "$@" && word.text.find('/') == std::string::npos)
        job_.unmapped.push_back({word.text, word.at});
    }
  }

  const Catalog& catalog_;
  Location at_;
  bool is_bert_;
  Flags flags_;
  Json model_;
  std::vector<Count> pattern_split_;
  Json workload_ = Json::object();
  Json strategy_ = Json::object();
  Count stages_ = 1;
  Count chunks_ = 1;
  std::optional<Count> replicas_;
  Imported job_;
};

}  // namespace

Imported megatron_job(MegatronCommand command, Imported job, const Catalog& catalog) {
  return MegatronImport(std::move(command), std::move(job), catalog).run();
}

}  // namespace rehearse
