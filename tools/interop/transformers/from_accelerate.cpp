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
    if (type != "FSDP") ignore("fsdp_config");
    if (type != "DEEPSPEED") ignore("deepspeed_config");
    if (type == "NO" && given != nullptr) {
      use_one_process();
    } else {
      read_processes();
      read_degrees();
    }
    const std::string precision = word_at("mixed_precision");
    if (precision.empty() || precision == "no" || precision == "false") {
      mark_read("mixed_precision");
      if (!workload_.contains("precision"))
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
    return std::move(*this).finish("accelerate");
  }

 private:
  /// `accelerate launch` then runs the program once, whatever the counts say.
  void use_one_process() {
    job_.devices = 1;
    if (count("num_processes") > 1)
      job_.assumed.emplace_back("one process, since `distributed_type` is `NO`");
    for (const char* key : {"num_machines", "gpu_ids", "parallelism_config"}) ignore(key);
  }

  void read_processes() {
    job_.nodes = count("num_machines");
    if (const auto processes = count("num_processes")) job_.devices = processes;
    if (const std::string ids = word("gpu_ids"); !job_.devices && !ids.empty() && ids != "all")
      job_.devices_per_node = std::ranges::count(ids, ',') + 1;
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
      return count(fmt::format("parallelism_config.parallelism_config_{}_size", axis));
    };
    const Count ulysses = degree("sp").value_or(1);
    if (ulysses > 1)
      job_.assumed.emplace_back("Ulysses sequence parallelism is timed as context parallelism");
    const Count context = std::min(degree("cp").value_or(1) * ulysses, kMaxDevices);
    const auto copies = degree("dp_replicate");
    const auto shards = degree("dp_shard");
    set_degrees(degree("tp").value_or(1), context, copies ? shards.value_or(1) : shards, copies);
  }

  void read_zero() {
    use_deepspeed();
    read_deepspeed("deepspeed_config.deepspeed_config_file");
    if (const Node* stage = find("deepspeed_config.zero_stage"))
      strategy_["sharding"] = name_of(static_cast<Sharding>(read_count(*stage, 0, 3)));
    for (const auto& [theirs, ours] :
         {std::pair("optimizer", "optimizer"), std::pair("param", "parameters")}) {
      const std::string key = fmt::format("deepspeed_config.offload_{}_device", theirs);
      // NVMe stays unread, and so is refused.
      if (at(key) != nullptr && word_at(key) != "nvme" &&
          read_choice(*find(key), spelled("none", "cpu", "nvme")) == 1)
        add_offload(ours);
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
