#include <fmt/format.h>

#include "tools/interop/transformers/trainer_import.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {
namespace {

/// What `accelerate config` writes, as of Accelerate 1.13.
class AccelerateImport : TrainerImport {
 public:
  AccelerateImport(const Node& config, const Catalog& catalog) : TrainerImport(config, catalog) {}

  Imported run() && {
    constexpr auto kTypes = spelled("NO", "MULTI_GPU", "FSDP", "DEEPSPEED");
    const Node* given = find("distributed_type");
    const std::string_view type = given != nullptr ? kTypes.at(read_choice(*given, kTypes)) : "NO";
    if (type == "FSDP") read_fsdp();
    if (type == "DEEPSPEED") read_zero();
    read_processes();
    read_degrees();
    const std::string precision = word_at("mixed_precision");
    if (precision.empty() || precision == "no" || precision == "false") {
      mark_read("mixed_precision");
      job_.assumed.emplace_back("the precision is left open, since the program may set it");
    } else {
      workload_["precision"] = name_of(read_enum<Precision>(*find("mixed_precision")));
    }
    if (const std::string backend = word("dynamo_config.dynamo_backend");
        !backend.empty() && backend != "no")
      workload_["software"]["compiled"] = true;
    job_.assumed.emplace_back(
        "a model of Transformers, trained in full; the batch, adapters and checkpointing are your "
        "program's, so give them with `--set`");
    return std::move(*this).done("accelerate");
  }

 private:
  void read_processes() {
    job_.nodes = count("num_machines");
    job_.devices = count("num_processes");
    if (!job_.nodes || !job_.devices) return;
    if (*job_.devices % *job_.nodes != 0)
      fail(at("num_processes")->at,
           fmt::format("{} processes cannot be shared out among {} machines", *job_.devices,
                       *job_.nodes),
           "`num_processes` counts the devices of all machines");
    job_.devices_per_node = *job_.devices / *job_.nodes;
  }

  void read_degrees() {
    const auto degree = [&](const char* axis) {
      return count(fmt::format("parallelism_config.parallelism_config_{}_size", axis)).value_or(1);
    };
    const Count context = degree("cp");
    const Count shards = degree("dp_shard");
    if (const Count tensor = degree("tp"); tensor > 1) strategy_["tensor"] = tensor;
    if (context > 1) strategy_["context"] = context;
    if (degree("dp_replicate") > 1) strategy_["shard_group"] = shards * context;
  }

  void read_zero() {
    use_deepspeed();
    read_deepspeed("deepspeed_config.deepspeed_config_file");
    if (const Node* stage = find("deepspeed_config.zero_stage"))
      strategy_["sharding"] = name_of(static_cast<Sharding>(read_count(*stage, 0, 3)));
    for (const auto& [theirs, ours] :
         {std::pair("optimizer", "optimizer"), std::pair("param", "parameters")}) {
      const std::string key = fmt::format("deepspeed_config.offload_{}_device", theirs);
      // NVMe stays unread, and so is listed as unmapped.
      if (at(key) == nullptr || word_at(key) == "nvme" ||
          read_choice(*find(key), spelled("none", "cpu", "nvme")) == 0)
        continue;
      if (!strategy_["offload"].is_array()) strategy_["offload"] = Json::array();
      strategy_["offload"].push_back(ours);
    }
    if (const auto steps = count("deepspeed_config.gradient_accumulation_steps"))
      job_.micro_batches = steps;
  }
};

}  // namespace

Imported from_accelerate(const Node& config, const Catalog& catalog) {
  return AccelerateImport(config, catalog).run();
}

}  // namespace rehearse
