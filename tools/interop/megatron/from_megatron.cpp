#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "models/training/cost/stages.hpp"
#include "tools/interop/megatron/megatron_model.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/scenario/model_keys.hpp"

namespace rehearse {
namespace {

/// Starts of flags that bear on convergence, data, logging, saving or the launch, and not on a
/// step's time or memory.
constexpr auto kIdleMegatronFlags = spelled(
    "lr", "min-lr", "weight-decay", "clip-grad", "adam-", "init-", "seed", "log", "tensorboard",
    "wandb", "save", "load", "no-load", "no-save", "ckpt", "eval-", "data-path", "data-cache",
    "split", "vocab-file", "merge-file", "tokenizer", "mock-data", "rotary-", "rope-scaling",
    "use-rope-scaling", "norm-epsilon", "exit-", "distributed-", "master-", "node-rank", "rdzv",
    "standalone", "max-restarts", "tee", "loss-scale", "initial-loss", "min-loss", "hysteresis",
    "use-mcore-models", "transformer-impl", "moe-aux", "moe-z-loss", "moe-router-load",
    "moe-router-pre-softmax", "moe-grouped-gemm", "moe-router-dtype", "fp8-amax", "fp8-margin",
    "fp8-recipe", "use-precision-aware", "no-gradient-accumulation-fusion", "finetune",
    "container-", "mpi", "label", "decoupled-", "profile", "tiktoken", "no-position-embedding",
    "apply-layernorm-1p", "calculate-per-token-loss", "no-mmap");

class MegatronImport {
 public:
  MegatronImport(const std::shared_ptr<const Source>& source, const Catalog& catalog)
      : source_(source), catalog_(catalog) {}

  Imported run() && {
    ShellScript script = read_shell_script(source_, HereDocuments::skip);
    // A job may be handed to `sbatch`, `ssh` or a container as a here-document.
    if (training_command(script) == nullptr)
      script = read_shell_script(source_, HereDocuments::read);
    if (training_command(script) == nullptr) {
      fail({source_},
           "this is neither a Megatron command nor a configuration of DeepSpeed, Accelerate, "
           "Axolotl or LLaMA-Factory: no command in it has flags "
           "such as `--num-layers`",
           "give the script or the command line that starts `pretrain_gpt.py`");
    }
    const ShellCommand& command = *training_command(script);
    flags_.add(command);
    for (const ShellCommand& other : script.commands) {
      if (&other == &command || !other.front().text.starts_with("--")) continue;
      job_.assumed.push_back(
          fmt::format("line {} is left out, as a shell would: a comment or a missing backslash "
                      "cuts it off the command",
                      line_of(other.front().at)));
    }
    if (script.has_branches)
      job_.assumed.emplace_back(
          "the script has loops or tests that cannot be decided here, and their lines are all "
          "read, once");
    read_hardware(script);
    model_ = megatron_model(flags_, job_);
    flags_.has("deepspeed");
    read_kind(command);
    read_training();
    read_precision();
    read_degrees();
    read_stages();
    read_sharding();
    read_recompute();
    list_rest();
    job_.format = "megatron";
    Json workload = Json::object();
    if (!model_.is_null()) workload["model"] = named_if_known(command);
    workload.update(workload_);
    job_.scenario = {{"version", 1}, {"workload", workload}, {"strategy", strategy_}};
    return std::move(job_);
  }

 private:
  /// The last command that has most of Megatron's flags, and does not just print them.
  static const ShellCommand* training_command(const ShellScript& script) {
    constexpr auto kSigns = spelled("numlayers", "hiddensize", "microbatchsize",
                                    "tensormodelparallelsize", "globalbatchsize");
    const ShellCommand* found = nullptr;
    Count most = 1;
    for (const ShellCommand& command : script.commands) {
      const Count signs = std::ranges::count_if(command, [&](const ShellWord& word) {
        return word.text.starts_with("--") &&
               std::ranges::count(kSigns, normalised(word.text.substr(0, word.text.find('=')))) > 0;
      });
      const bool prints = command.front().text == "echo" || command.front().text == "printf";
      if (signs < most || (signs == most && prints && found != nullptr)) continue;
      most = signs;
      found = &command;
    }
    return found;
  }

  void read_hardware(const ShellScript& script) {
    Flags slurm;
    slurm.add(script.directives);
    const auto either = [&](std::initializer_list<std::string_view> names) {
      const auto own = flags_.known_count(names);
      return own ? own : slurm.known_count(names);
    };
    job_.devices_per_node = either({"nproc-per-node", "num-gpus", "gpus-per-node", "gres"});
    // Under torchrun there is one task on a node, and otherwise one for each GPU.
    if (const auto tasks = either({"ntasks-per-node"}); !job_.devices_per_node && tasks > 1)
      job_.devices_per_node = tasks;
    const auto nodes = either({"nnodes", "num-nodes", "nodes", "N"});
    job_.nodes = nodes;
    const bool names_nodes = std::ranges::count(flags_.all(), "nnodes", &Flags::Flag::name) > 0;
    if (job_.devices_per_node && (nodes || !names_nodes))
      job_.devices = *job_.devices_per_node * nodes.value_or(1);
    for (const Flags::Flag& option : slurm.all()) {
      if (option.name != "gres" && option.name != "gpus-per-node") continue;
      for (const std::string label : {"a100", "h100", "h200", "b200"}) {
        if (normalised(option.value.text).find(label) != std::string::npos)
          job_.machine = "dgx-" + label;
      }
    }
    const std::string& text = source_->text;
    if (const std::size_t hint = text.find("\n" + std::string(kMachineHint));
        hint != std::string::npos) {
      const std::size_t start = hint + 1 + kMachineHint.size();
      job_.machine = text.substr(start, text.find_first_of("\r\n", start) - start);
      job_.machine_is_named = true;
    }
  }

  void read_training() {
    const auto micro_batch = flags_.count("micro-batch-size");
    const auto batch = flags_.count("global-batch-size");
    if (const auto length = flags_.count("seq-length")) workload_["seq_len"] = *length;
    if (batch) workload_["global_batch"] = *batch;
    if (!batch) job_.samples_per_replica = micro_batch;
    if (micro_batch) strategy_["micro_batch"] = *micro_batch;
    if (const auto steps = flags_.count("train-iters")) {
      workload_["steps"] = *steps;
    } else if (const auto samples = flags_.count("train-samples")) {
      workload_["samples"] = *samples;
    }
    const std::string optimizer = flags_.text("optimizer", "adam");
    const bool has_momentum =
        flags_.text("sgd-momentum", "0.9").find_first_not_of("0.") != std::string::npos;
    workload_["optimizer"] = optimizer != "sgd" ? "adam" : has_momentum ? "momentum" : "sgd";
    if (optimizer != "adam" && optimizer != "sgd") flags_.give_back("optimizer");
  }

  void read_precision() {
    const bool fp16 = flags_.has("fp16");
    const bool bf16 = flags_.has("bf16");
    if (fp16 && bf16)
      fail(flags_.find("fp16")->key_at, "`--bf16` and `--fp16` are both given",
           "keep one of the two");
    workload_["precision"] = flags_.has("fp8-format") ? "fp8"
                             : bf16                   ? "bf16"
                             : fp16                   ? "fp16"
                                                      : "fp32";
    const bool widens = flags_.has("accumulate-allreduce-grads-in-fp32");
    strategy_["gradient_precision"] = bf16 && flags_.has("grad-reduce-in-bf16") ? "bf16"
                                      : fp16 && !widens                         ? "fp16"
                                                                                : "fp32";
    Json software{{"framework", is_megatron_deepspeed(flags_) ? "deepspeed" : "megatron"}};
    const std::string backend =
        flags_.text("attention-backend", flags_.has("use-flash-attn") ? "flash" : "auto");
    if (backend != "auto")
      software["attention"] = backend == "flash"   ? "flash2"
                              : backend == "fused" ? "flash3"
                                                   : "unfused";
    if (flags_.text("cuda-graph-impl", flags_.has("enable-cuda-graph") ? "local" : "none") !=
        "none")
      software["compiled"] = true;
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
    const Count context = degree("context-parallel-size", "context");
    const Count split = tensor * stages_ * context;
    const Count experts =
        flags_.known_count({"expert-model-parallel-size", "moe-expert-parallel-size"}).value_or(1);
    if (const Count least = stages_ * std::lcm(tensor * context, experts);
        job_.devices && *job_.devices % least != 0) {
      const Count launched = std::exchange(
          *job_.devices, std::min(kMaxDevices, std::lcm(least, *job_.devices_per_node)));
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
    const std::vector<Count> split =
        layout != nullptr ? read_pipeline_layout(*layout) : layers_from_ends(layers);
    if (layout != nullptr) chunks_ = std::max<Count>(1, std::ssize(split) / stages_);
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
    if (const Node* stage = flags_.find("zero-stage")) {
      sharding = static_cast<Sharding>(read_count(*stage, 0, 3));
      // Only stage 3 overlaps unless it is told to.
      strategy_["overlap_gradients"] = sharding == Sharding::full;
    } else if (flags_.has("deepspeed")) {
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
  [[nodiscard]] Model checked_model(const ShellCommand& command) {
    for (const char* flag : {"num-layers", "hidden-size", "num-attention-heads"}) {
      if (!model_.contains(key_of_flag(flag)))
        fail(command.front().at, fmt::format("this command lacks `--{}`", flag),
             "add it to the command");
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
      fault.at = flag != flags_.all().end() ? flag->value.at : command.front().at;
      throw InputError(std::move(fault));
    }
  }

  [[nodiscard]] Json named_if_known(const ShellCommand& command) {
    const Model model = checked_model(command);
    for (const Model& known : catalog_.models.entries()) {
      if (has_same_shape(known, model)) return known.name;
    }
    return model_;
  }

  /// Megatron has a script for each kind of model.
  void read_kind(const ShellCommand& command) {
    for (const ShellWord& word : command) {
      const std::string script = word.text.substr(word.text.rfind('/') + 1);
      if (!script.starts_with("pretrain_") || script.starts_with("pretrain_gpt")) continue;
      if (script.starts_with("pretrain_bert") && !model_.is_null()) {
        model_["causal"] = false;
      } else {
        job_.unmapped.push_back({script + ", whose model is taken for a decoder", word.at});
      }
    }
  }

  void list_rest() {
    for (const Flags::Flag& flag : flags_.all()) {
      if (flag.used) continue;
      const bool idle = flag.value.text != "local" && flag.value.text != "gloo" &&
                        std::ranges::any_of(kIdleMegatronFlags, [&](std::string_view start) {
                          return flag.name.starts_with(start);
                        });
      const std::string& value = flag.value.text;
      (idle ? job_.ignored : job_.unmapped)
          .push_back(
              {flag.value.key + (idle || value.empty() ? "" : " " + value), flag.value.key_at});
    }
    for (const ShellWord& word : flags_.unknown_words()) {
      if (word.text != "$@" && word.text.find('/') == std::string::npos)
        job_.unmapped.push_back({word.text, word.at});
    }
  }

  std::shared_ptr<const Source> source_;
  const Catalog& catalog_;
  Flags flags_;
  Json model_;
  Json workload_ = Json::object();
  Json strategy_ = Json::object();
  Count stages_ = 1;
  Count chunks_ = 1;
  std::optional<Count> replicas_;
  Imported job_;
};

}  // namespace

Imported from_megatron(const std::shared_ptr<const Source>& source, const Catalog& catalog) {
  return MegatronImport(source, catalog).run();
}

}  // namespace rehearse
