#include <fmt/format.h>

#include "models/hardware/cluster.hpp"
#include "tools/interop/launch/config_reader.hpp"
#include "tools/interop/torchtitan/flavors.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {
namespace {

/// With the defaults of torchtitan 0.2.2, in `config/job_config.py`.
class TorchtitanImport : ConfigReader {
 public:
  TorchtitanImport(const Node& config, const Catalog& catalog)
      : ConfigReader(config), catalog_(catalog) {}

  Imported run() && {
    read_model();
    read_degrees();
    read_batch();
    read_stages();
    read_precision();
    read_recompute();
    read_compile();
    if (is_on("training.enable_cpu_offload")) strategy_["offload"] = {"optimizer", "parameters"};
    if (is_on("checkpoint.enable") || is_on("checkpoint.enable_checkpoint"))
      workload_["overheads"]["steps_per_checkpoint"] = count("checkpoint.interval").value_or(500);
    return std::move(*this).finish("torchtitan");
  }

 private:
  std::string text(const std::string& key, const char* usual) {
    const Node* given = find(key);
    return given != nullptr ? read_text(*given) : usual;
  }

  /// -1 stands for whatever follows from the rest.
  std::optional<Count> open_count(const std::string& key) {
    const Node* given = find(key);
    return given == nullptr || given->text == "-1" ? std::nullopt : count(key);
  }

  Count degree(std::string_view axis) {
    return std::min(count(fmt::format("parallelism.{}_degree", axis)).value_or(1), kMaxDevices);
  }

  void read_model() {
    const std::string family = text("model.name", "llama3");
    const std::string size = text("model.flavor", "debugmodel");
    job_.unknown_model = family + " " + size;
    if (const std::string_view name = model_of_flavor(family, size); !name.empty()) {
      workload_["model"] = name;
      layers_ = layer_count(*catalog_.models.find(name));
    }
    workload_["software"]["framework"] = "torchtitan";
  }

  void read_degrees() {
    const Count tensor = degree("tensor_parallel");
    const Count context = degree("context_parallel");
    const Count copies = degree("data_parallel_replicate");
    const Count experts = degree("expert_parallel");
    const Count expert_tensor = degree("expert_tensor_parallel");
    const auto shards = open_count("parallelism.data_parallel_shard_degree");
    stages_ = degree("pipeline_parallel");
    const auto product = [](std::initializer_list<Count> degrees) {
      Count all = 1;
      for (const Count its : degrees) all = std::min(all * its, kMaxDevices);
      return all;
    };
    job_.least_devices = std::max(product({tensor, context, stages_, copies}),
                                  product({experts, expert_tensor, stages_}));
    if (shards) job_.devices = product({tensor, context, stages_, copies, *shards});
    const std::size_t resharding =
        at("parallelism.fsdp_reshard_after_forward") != nullptr
            ? read_choice(*find("parallelism.fsdp_reshard_after_forward"),
                          spelled("default", "always", "never"))
            : 0;
    strategy_.update({{"tensor", tensor},
                      {"pipeline", stages_},
                      {"context", context},
                      {"sequence_parallel", tensor > 1},
                      {"sharding", shards == 1 && context == 1 ? "none"
                                   : resharding == 2           ? "gradients"
                                                               : "full"}});
    if (copies > 1 && shards && *shards * context > 1) strategy_["shard_group"] = *shards * context;
    if (copies > 1 && !shards) leave_out("parallelism.data_parallel_replicate_degree", "sharding");
    if (experts > 1) strategy_.update({{"expert", experts}, {"expert_tensor", expert_tensor}});
    if (experts > 1)
      strategy_["expert_dispatch"] =
          text("parallelism.expert_parallel_comm_backend", "") == "deepep" ? "deepep"
                                                                           : "all_to_all";
    if (is_on("debug.moe_force_load_balance")) workload_["routing"] = "even";
    if (is_on("parallelism.enable_async_tensor_parallel") && tensor > 1)
      strategy_["overlap_tensor"] = true;
    if (shards) replicas_ = *shards * copies;
  }

  /// The local batch is what a pipeline takes between two flushes.
  void read_batch() {
    const Count local = count("training.local_batch_size").value_or(8);
    const Count piece = count("parallelism.pipeline_parallel_microbatch_size").value_or(1);
    workload_.update({{"seq_len", count("training.seq_len").value_or(2048)},
                      {"steps", count("training.steps").value_or(10'000)}});
    strategy_["micro_batch"] = stages_ > 1 ? piece : local;
    const auto batch = open_count("training.global_batch_size");
    if (!batch) {
      job_.samples_per_replica = local;
      return;
    }
    workload_["global_batch"] = *batch;
    if (stages_ == 1) return;
    if (!replicas_) return leave_out("training.global_batch_size");
    if (const Count flushes = *batch / local / *replicas_; flushes > 1)
      strategy_["pipeline_flushes"] = flushes;
  }

  void read_stages() {
    constexpr const char* kSchedule = "parallelism.pipeline_parallel_schedule";
    constexpr const char* kLayers = "parallelism.pipeline_parallel_layers_per_stage";
    const std::string name = text(kSchedule, "1F1B");
    const auto layers = count(kLayers);
    if (stages_ == 1) return;
    const auto known = std::ranges::find_if(kPyTorchSchedules, [&](const auto& its) {
      return normalised(its.second) == normalised(name);
    });
    if (known == kPyTorchSchedules.end()) return leave_out(kSchedule, "parallelism");
    strategy_["schedule"] = known->first;
    if (known->first == "gpipe" || known->first == "1f1b") return;
    if (layers && !layers_) return leave_out(kLayers, "parallelism");
    // The embedding and the output count as a layer each.
    strategy_["virtual_stages"] =
        layers ? std::max<Count>(1, ceil_div(*layers_ + 2, *layers) / stages_) : 2;
  }

  void read_precision() {
    const bool is_pure = text("training.dtype", "float32") == "bfloat16";
    const bool is_mixed = text("training.mixed_precision_param", "bfloat16") == "bfloat16";
    workload_["precision"] = is_mixed || is_pure ? "bf16" : "fp32";
    if (is_pure) workload_["weights"] = "pure";
    const Node* converters = find("model.converters");
    if (converters == nullptr) return;
    const auto is_float8 = [](const Node& its) { return its.text.ends_with("float8"); };
    const std::vector<Node> names =
        converters->is_list() ? converters->children : std::vector{*converters};
    if (!std::ranges::all_of(names, is_float8)) return leave_out("model.converters", "precision");
    if (!names.empty()) workload_["precision"] = "fp8";
  }

  void read_recompute() {
    const std::string mode = text("activation_checkpoint.mode", "selective");
    const std::string option = text("activation_checkpoint.selective_ac_option", "2");
    if (mode != "none" && mode != "full" && mode != "selective")
      return leave_out("activation_checkpoint.mode", "recompute");
    strategy_["recompute"] = mode;
    if (mode != "selective" || option == "op") return;
    // A number n stands for one layer in n.
    const Count every = count("activation_checkpoint.selective_ac_option").value_or(2);
    strategy_["recompute"] = "full";
    if (layers_) {
      strategy_["recompute_layers"] = *layers_ / stages_ / every;
    } else {
      job_.assumed.push_back(fmt::format(
          "every layer is recomputed, and not one in {}; give `strategy.recompute_layers`", every));
    }
  }

  void read_compile() {
    const Node* parts = find("compile.components");
    const bool has_model =
        parts == nullptr || std::ranges::count(parts->children, "model", &Node::text) > 0;
    const bool is_older = is_on("training.compile");
    workload_["software"]["compiled"] = (is_on("compile.enable") && has_model) || is_older;
  }

  const Catalog& catalog_;
  std::optional<Count> layers_;
  std::optional<Count> replicas_;
  Count stages_ = 1;
};

}  // namespace

Imported from_torchtitan(const Node& config, const Catalog& catalog) {
  return TorchtitanImport(config, catalog).run();
}

}  // namespace rehearse
