#include "tools/io/scenario/short_keys.hpp"

#include <algorithm>
#include <map>

#include "tools/io/text/diagnostic.hpp"

namespace rehearse {

std::string full_key(const std::string& key) {
  static const std::map<std::string_view, std::vector<std::string_view>> kSections{
      {"workload.",
       {"model", "global_batch", "seq_len", "precision", "optimizer", "finetune", "finetune.method",
        "tokens"}},
      {"workload.finetune.", {"method", "rank"}},
      {"limits.", {"max_devices", "budget", "deadline", "platform"}},
      {"workload.software.", {"framework", "year", "attention", "compiled"}},
      {"cluster.", {"machine", "nodes", "tpu", "servers", "pricing"}},
      {"cluster.machine.", {"accelerator", "devices"}},
      {"collective.", {"op", "bytes"}},
      {"measured.", {"step_time", "time", "fits", "peak_memory", "memory_kind"}},
      {"strategy.", {"data",
                     "tensor",
                     "pipeline",
                     "context",
                     "expert",
                     "expert_tensor",
                     "micro_batch",
                     "schedule",
                     "virtual_stages",
                     "layers_per_stage",
                     "sharding",
                     "shard_group",
                     "sequence_parallel",
                     "recompute",
                     "recompute_layers",
                     "offload",
                     "sync",
                     "gradient_precision",
                     "overlap_gradients",
                     "overlap_tensor",
                     "embeddings"}}};
  static const std::map<std::string_view, std::string> kShort{
      {"tp", "tensor"}, {"pp", "pipeline"},     {"dp", "data"},          {"cp", "context"},
      {"ep", "expert"}, {"mbs", "micro_batch"}, {"gbs", "global_batch"}, {"gpu", "accelerator"}};
  if (const auto found = kShort.find(normalised(key)); found != kShort.end())
    return full_key(found->second);
  for (const auto& [section, words] : kSections) {
    const auto word = std::ranges::find(words, normalised(key), normalised);
    if (word != words.end()) return std::string(section).append(*word);
  }
  return key;
}

}  // namespace rehearse
