#include "tools/interop/import.hpp"

#include <numeric>

#include <fmt/format.h>

#include "tools/interop/megatron/megatron_log.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/scenario.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr std::string_view kUsualMachine = "dgx-h100";

Imported from_hint(const Source& source, std::size_t at) {
  const std::string& text = source.text;
  const std::size_t start = at + kScenarioHint.size();
  const auto line = static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')) + 1;
  Imported job;
  job.format = "rehearse";
  job.scenario = json_of(parse_document(std::make_shared<const Source>(
      Source{source.name, text.substr(start, text.find_first_of("\r\n", start) - start), line})));
  job.assumed.push_back(
      fmt::format("the file is as it was exported: only its comment on line {} is read, so repeat "
                  "any change with `--set`",
                  line));
  return job;
}

void settle_cluster(Node& document, Imported& job, const Catalog& catalog) {
  const auto given = [&](std::string_view key) {
    const Node* cluster = document.find("cluster");
    return cluster != nullptr ? cluster->find(key) : nullptr;
  };
  if (given("tpu") != nullptr || given("pools") != nullptr) return;
  if (given("machine") == nullptr) {
    if (job.machine.empty() && !job.devices && !job.nodes && given("nodes") == nullptr) {
      job.assumed.emplace_back(
          "no cluster, since the file names none; add `--machine` and `--set cluster.nodes=N`");
      return;
    }
    if (job.machine.empty()) job.machine = kUsualMachine;
    if (!job.machine_is_named)
      job.assumed.push_back(fmt::format(
          "the machines are {}, since the file does not name them; name yours with `--machine`",
          job.machine));
    apply_setting(document, "cluster.machine=" + job.machine, "the file's machine");
  }
  if (given("nodes") != nullptr) {
    // The user's count goes before the file's.
    const Count devices = read_count(*given("nodes"), 1, kMaxDevices) *
                          read_machine(*given("machine"), catalog).devices;
    if (job.devices.value_or(devices) == devices) return;
    job.assumed.push_back(
        fmt::format("the {} devices of the settings, though the file is written for {}", devices,
                    *job.devices));
    Node& strategy = *std::ranges::find(document.children, "strategy", &Node::key);
    std::erase_if(strategy.children, [](const Node& key) {
      return key.key == "data" && key.at.source->name != "--set";
    });
    return;
  }
  if (!job.devices && job.nodes)
    return apply_setting(document, fmt::format("cluster.nodes={}", *job.nodes));
  if (!job.devices) {
    job.assumed.emplace_back(
        "one node, since the file does not say; change it with `--set cluster.nodes=N`");
    return;
  }
  const Count has = read_machine(*given("machine"), catalog).devices;
  const Count each = job.devices_per_node <= has
                         ? job.devices_per_node.value_or(std::gcd(*job.devices, has))
                         : std::gcd(*job.devices, has);
  if (each != has) apply_setting(document, fmt::format("cluster.machine.devices={}", each));
  if (each != job.devices_per_node && *job.devices > each)
    job.assumed.push_back(plural(each, "device") + " on each node");
  apply_setting(document, fmt::format("cluster.nodes={}", *job.devices / each));
}

void settle_batch(Node& document, Imported& job, const Catalog& catalog) {
  if (!job.samples_per_replica && !job.micro_batches) return;
  const Node* cluster = document.find("cluster");
  if (cluster == nullptr) {
    job.assumed.push_back(
        fmt::format("the {} is left open, since it follows from the number of devices",
                    job.micro_batches ? "micro-batch" : "global batch"));
    return;
  }
  const auto given = [&](const char* section, const char* key) -> std::optional<Count> {
    const Node* map = document.find(section);
    const Node* value = map != nullptr ? map->find(key) : nullptr;
    return value != nullptr ? std::optional(read_count(*value, 1, 1'000'000'000)) : std::nullopt;
  };
  Count replicas = device_count(read_cluster(*cluster, catalog));
  for (const char* axis : {"tensor", "pipeline", "context"})
    replicas = std::max<Count>(1, replicas / given("strategy", axis).value_or(1));
  const auto batch = given("workload", "global_batch");
  if (job.samples_per_replica && !batch)
    apply_setting(document, fmt::format("workload.global_batch={:.0f}",
                                        static_cast<double>(replicas) * *job.samples_per_replica));
  if (job.micro_batches && batch && !given("strategy", "micro_batch"))
    apply_setting(document,
                  fmt::format("strategy.micro_batch={}",
                              std::max<Count>(1, *batch / replicas / *job.micro_batches)));
}

}  // namespace

Imported import_job(const std::shared_ptr<const Source>& source,
                    const std::vector<Setting>& settings, const Catalog& catalog) {
  const std::size_t first = source->text.find_first_not_of(" \t\r\n");
  const bool is_json = first != std::string::npos &&
                       (source->text[first] == '{' || source->text.compare(first, 2, "//") == 0 ||
                        source->text.compare(first, 2, "/*") == 0);
  const std::size_t hint = source->text.rfind("\n" + std::string(kScenarioHint));
  Imported job = is_json                     ? from_deepspeed(parse_document(source))
                 : hint != std::string::npos ? from_hint(*source, hint + 1)
                 : is_megatron_log(*source)  ? from_megatron_log(source, catalog)
                                             : from_megatron(source, catalog);

  const auto as_document = [&] {
    return parse_document(std::make_shared<const Source>(
        Source{"the scenario from " + source->name, yaml_text(job.scenario)}));
  };
  Node document = as_document();
  for (const Setting& setting : settings) apply_setting(document, setting.text, setting.origin);
  settle_cluster(document, job, catalog);
  settle_batch(document, job, catalog);
  Json whole = json_of(document);
  job.scenario = Json::object();
  for (const char* key : {"version", "workload", "cluster", "strategy"}) {
    if (whole.contains(key)) job.scenario[key] = whole[key];
  }
  job.scenario.update(whole);

  const Node* workload = document.find("workload");
  if (workload != nullptr && workload->find("model") == nullptr) {
    job.assumed.emplace_back(
        "no model, since the file names none; add `--model` and `--set workload.seq_len=N`");
    // Any model will do to check the other keys.
    apply_setting(document, "workload.model=gpt-2");
  }
  const Scenario read = read_scenario(std::move(document), catalog);
  if (read.cluster && read.workload && job.scenario["workload"].contains("model")) {
    const SoftwareStack stack = stack_for(*read.workload, *read.cluster);
    const Job settled{read.workload, read.cluster, stack,
                      with_defaults(read.strategy, stack, device_count(*read.cluster))};
    if (const auto invalid = validate_strategy(settled))
      job.assumed.push_back("it cannot run as it is: " + invalid->message);
  }
  return job;
}

}  // namespace rehearse
