#include "tools/report/change_report.hpp"

#include <algorithm>
#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "tools/io/scenario/scenario.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// By a whole setting, or by its key with `{}` for the value.
const std::map<std::string, std::string_view>& wordings() {
  static const std::map<std::string, std::string_view> kAll{
      {"cluster=null", "rent the hardware"},
      {"cluster.machine", "use the machine {}"},
      {"cluster.machine.devices", "use {} devices in each node"},
      {"cluster.nodes", "use {} nodes"},
      {"cluster.nodes=1", "use one node"},
      {"cluster.platform=vertex", "run on Vertex AI"},
      {"cluster.pricing=spot", "use spot machines"},
      {"cluster.servers=null", "drop the servers"},
      {"cluster.servers.nodes", "use {} servers"},
      {"cluster.tpu.slices", "use {} slices"},
      {"limits.accelerators", "allow {}, which needs a port"},
      {"limits.accelerators=null", "allow any accelerator"},
      {"limits.budget", "raise the budget to ${}"},
      {"limits.budget=null", "drop the budget"},
      {"limits.deadline", "allow {}"},
      {"limits.kinds=cpu", "use CPUs"},
      {"limits.max_devices", "allow {} devices"},
      {"limits.max_devices=1", "allow one device"},
      {"limits.memory_headroom=0", "accept a plan that is tight on memory"},
      {"limits.pricing=spot", "use spot machines"},
      {"limits.pricing=null", "pay on-demand prices"},
      {"limits.providers=null", "allow any provider"},
      {"strategy=null", "leave the strategy open"},
      {"strategy.context", "use context parallel {}"},
      {"strategy.embeddings=host", "keep the embedding tables on the host"},
      {"strategy.embeddings=sharded", "shard the embedding tables"},
      {"strategy.expert", "use expert parallel {}"},
      {"strategy.generation.memory=null", "leave the engine's share of memory open"},
      {"strategy.generation.tensor=null", "leave the engine's tensor degree open"},
      {"strategy.gradient_precision", "send the gradients in {}"},
      {"strategy.micro_batch", "use a micro-batch of {}"},
      {"strategy.offload", "move the {} to the host"},
      {"strategy.offload=none", "offload nothing"},
      {"strategy.pipeline", "use pipeline parallel {}"},
      {"strategy.recompute", "use {} activation checkpointing"},
      {"strategy.recompute=none", "use no activation checkpointing"},
      {"strategy.sharding=full", "shard everything (ZeRO-3)"},
      {"strategy.sharding=gradients", "shard the gradients too (ZeRO-2)"},
      {"strategy.sharding=none", "shard nothing"},
      {"strategy.sharding=optimizer", "shard the optimizer (ZeRO-1)"},
      {"strategy.sync=diloco", "use DiLoCo, which changes how the model converges"},
      {"strategy.sync=reduction_server", "sum the gradients on reducers"},
      {"strategy.tensor", "use tensor parallel {}"},
      {"workload.finetune.method=lora", "use LoRA"},
      {"workload.finetune.method=qlora", "use QLoRA"},
      {"workload.generation.max_response_len", "cap responses at {} tokens"},
      {"workload.generation.precision", "generate with {} weights"},
      {"workload.precision", "train in {}"},
      {"workload.rl.staleness=1", "generate one step ahead, which changes what is learned"},
      {"workload.software.compiled=true", "compile the model"},
      {"workload.software.framework=null", "allow any framework"},
      {"workload.software.framework=other", "write your own training code"},
      {"workload.software.fused_kernels=true", "use Liger's fused kernels"},
      {"workload.software.loss=fused", "fuse the loss"}};
  return kAll;
}

std::string spaced_word(std::string_view key) {
  return boost::replace_all_copy(std::string(key.substr(key.rfind('.') + 1)), "_", " ");
}

std::string value_phrase(const std::string& key, std::string value) {
  // As `deadline_for` writes it.
  if (key == "limits.deadline" && value.find(' ') == std::string::npos &&
      (value.ends_with('d') || value.ends_with('h')))
    return value.substr(0, value.size() - 1) + (value.ends_with('d') ? " days" : " hours");
  if (value.size() < 16 && !value.empty() &&
      value.find_first_not_of("0123456789") == std::string::npos)
    return exact_text(std::stoll(value));
  if (value.starts_with('['))
    value = boost::replace_all_copy(value.substr(1, value.size() - 2), ",", ", ");
  std::erase(value, '"');
  return value;
}

std::string setting_phrase(const std::string& setting) {
  const std::string key = setting.substr(0, setting.find('='));
  const std::string value = setting.substr(key.size() + 1);
  if (const auto found = wordings().find(setting); found != wordings().end())
    return std::string(found->second);
  if (value == "null") return fmt::format("leave the {} open", spaced_word(key));
  const std::string words = value_phrase(key, value);
  if (const auto found = wordings().find(key); found != wordings().end())
    return fmt::format(fmt::runtime(found->second), words);
  if (key.starts_with("limits.quota."))
    return fmt::format("raise the quota to {} x {}", words, key.substr(key.find("quota.") + 6));
  return fmt::format("set {} to {}", spaced_word(key), words);
}

}  // namespace

std::string change_phrase(const std::vector<std::string>& settings) {
  // These only follow from the other settings.
  const auto is_derived = [](const std::string& its) {
    return its == "strategy.data=null" || its == "strategy.shard_group=null" ||
           its == "strategy.recompute_layers=null";
  };
  std::vector<std::string> phrases;
  for (const std::string& setting : settings) {
    if (!is_derived(setting) || std::ranges::all_of(settings, is_derived))
      phrases.push_back(setting_phrase(setting));
  }
  return capitalised(fmt::to_string(fmt::join(phrases, ", and ")));
}

std::string key_phrase(std::string_view key) { return capitalised(spaced_word(key)); }

void add_change(Page& page, std::string_view label, std::string_view text,
                const OfferedChange& change) {
  if (!page.is_for_web()) return page.item(label, text);
  page.block("change", {{"words", change_phrase(change.settings)},
                        {"outcome", change.outcome},
                        {"settings", change.settings},
                        {"scenario", write_scenario(change.then.job)}});
}

}  // namespace rehearse
