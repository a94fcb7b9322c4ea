#include <algorithm>

#include <fmt/format.h>

#include "tools/interop/launch/config_reader.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/scenario/strategy_keys.hpp"

namespace rehearse {
namespace {

class DeepSpeedImport : ConfigReader {
 public:
  explicit DeepSpeedImport(const Node& config) : ConfigReader(config) {}

  Imported run() && {
    workload_["software"]["framework"] = "deepspeed";
    read_precision();
    read_optimizer();
    read_zero();
    read_batch();
    return std::move(*this).finish("deepspeed");
  }

 private:
  void read_precision() {
    const bool bf16 = is_on("bf16.enabled") || is_on("bfloat16.enabled");
    const bool fp16 = is_on("fp16.enabled");
    if (bf16 && fp16)
      fail(at("fp16.enabled")->at, "`bf16` and `fp16` are both enabled", "enable one of the two");
    if (bf16 || fp16 || job_.assumed.empty())
      workload_["precision"] = bf16 ? "bf16" : fp16 ? "fp16" : "fp32";
    if (!bf16 && !fp16 && is_on("torch_autocast.enabled")) {
      const Node* type = find("torch_autocast.dtype");
      // On a GPU, PyTorch casts to fp16 unless it is told otherwise.
      workload_["precision"] =
          name_of(type != nullptr ? read_enum<Precision>(*type) : Precision::fp16);
      job_.assumed.emplace_back(
          "16-bit weights beside an fp32 copy; autocast keeps fp32 weights and gradients instead");
    }
    for (const char* key : {"data_types.grad_accum_dtype", "communication_data_type"}) {
      if (const Node* type = find(key))
        strategy_["gradient_precision"] = name_of(read_enum<Precision>(*type));
    }
  }

  void read_optimizer() {
    const Node* type = at("optimizer.type");
    const std::string name = type != nullptr ? normalised(type->text) : "";
    const Node* momentum = at("optimizer.params.momentum");
    const bool has_momentum =
        momentum != nullptr && momentum->text.find_first_not_of("0.") != std::string::npos;
    const char* ours = name == "adam" || name == "adamw" || name == "fusedadam" ? "adam"
                       : name == "sgd"     ? (has_momentum ? "momentum" : "sgd")
                       : name == "adagrad" ? "adagrad"
                       : name == "lamb"    ? "lamb"
                                           : nullptr;
    if (type == nullptr) job_.assumed.emplace_back("the Adam optimizer");
    if (ours == nullptr) return leave_out("optimizer.type", "optimizer");
    workload_["optimizer"] = ours;
    mark_read("optimizer.type");
    mark_read("optimizer.params.momentum");
  }

  void read_zero() {
    const Node* given = find("zero_optimization.stage");
    const Count stage = given != nullptr ? read_count(*given, 0, 3) : 0;
    const bool is_open = given == nullptr && at("zero_optimization.stage") != nullptr;
    if (!is_open) strategy_["sharding"] = name_of(static_cast<Sharding>(stage));
    if (const Node* group = at("zero_optimization.mics_shard_size");
        group != nullptr && stage == 3 && !group->text.starts_with('-')) {
      if (const auto size = count("zero_optimization.mics_shard_size"))
        strategy_["shard_group"] = *size;
    }
    // Only stage 3 overlaps unless it is told to.
    const Node* overlap = find("zero_optimization.overlap_comm");
    strategy_["overlap_gradients"] = overlap != nullptr ? read_flag(*overlap) : stage == 3;
    Offloads offload;
    const auto is_offloaded = [&](const std::string& section, Count least_stage) {
      const std::string key = "zero_optimization." + section;
      const Node* device = at(key + ".device");
      if (device == nullptr || device->text == "none" || (stage < least_stage && !is_open)) {
        ignore(key);
        return false;
      }
      if (device->text == "cpu") mark_read(key + ".device");
      return device->text == "cpu";
    };
    offload[Offload::optimizer] = is_offloaded("offload_optimizer", 1) ||
                                  (stage > 0 && is_on("zero_optimization.cpu_offload"));
    offload[Offload::parameters] = is_offloaded("offload_param", 3);
    offload[Offload::activations] = is_on("activation_checkpointing.cpu_checkpointing");
    strategy_["offload"] = write_offload(offload);

    const bool recomputes = at("activation_checkpointing") != nullptr;
    strategy_["recompute"] = recomputes ? "full" : "none";
    job_.assumed.push_back(fmt::format(
        "{} recomputation, since the file {} `activation_checkpointing`; your script decides it",
        recomputes ? "full" : "no", recomputes ? "tunes" : "has no"));
  }

  void read_batch() {
    const Node* degree = at("tensor_parallel.autotp_size");
    const Count tensor = degree != nullptr && degree->text == "0"
                             ? 1
                             : count("tensor_parallel.autotp_size").value_or(1);
    const auto whole = count("train_batch_size");
    const auto micro = count("train_micro_batch_size_per_gpu");
    const auto steps = count("gradient_accumulation_steps");
    strategy_["tensor"] = tensor;
    job_.least_devices = tensor;
    if (whole) workload_["global_batch"] = *whole;
    if (micro) strategy_["micro_batch"] = *micro;
    if (whole && micro && steps) {
      if (*whole % (*micro * *steps) != 0) {
        fail(at("train_batch_size")->at,
             fmt::format("`train_batch_size` is not a multiple of {} x {}, the micro-batch and the "
                         "accumulation steps",
                         *micro, *steps),
             "make it their product with the number of replicas");
      }
      strategy_["data"] = *whole / (*micro * *steps);
      job_.devices = tensor * (*whole / (*micro * *steps));
    } else if (!whole && micro) {
      job_.samples_per_replica = *micro * steps.value_or(1);
    } else if (whole && !micro && at("train_micro_batch_size_per_gpu") == nullptr) {
      job_.micro_batches = steps.value_or(1);
    }
  }
};

}  // namespace

Imported from_deepspeed(const Node& config) { return DeepSpeedImport(config).run(); }

}  // namespace rehearse
