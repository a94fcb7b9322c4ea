#include "tools/io/scenario/scenario.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/keys.hpp"
#include "tools/io/scenario/samples.hpp"
#include "tools/io/scenario/strategy_keys.hpp"
#include "tools/io/scenario/workload_keys.hpp"
#include "tools/io/text/spelling.hpp"

namespace rehearse {
namespace {

ValueType<Operation> collective_type() {
  static constexpr auto kNames = names_of(Operation{});
  constexpr auto kCollectives = std::span(kNames).first(kCollectiveCount);
  return plain_type(
      [=] { return choice_format(kCollectives); },
      [=](const Node& name) { return static_cast<Operation>(read_choice(name, kCollectives)); },
      name_of<Operation>);
}

const Keys<Transfer>& collective_keys() {
  static const Keys<Transfer> kKeys{
      key("op", &Transfer::operation, collective_type()).required().shortened(),
      key("bytes", &Transfer::bytes, size_type()).required().shortened()};
  return kKeys;
}

/// A bare number is seconds.
ValueType<Seconds> measured_time_type() {
  return plain_type([] { return format_of(Measure::number); },
                    [](const Node& time) {
                      return time.text.ends_with('s') ? read_duration(time)
                                                      : Seconds{read_number(time, 1e-9, 1e9)};
                    },
                    write_duration);
}

/// A bare number is GiB.
ValueType<Bytes> measured_memory_type() {
  return plain_type([] { return format_of(Measure::number); },
                    [](const Node& size) {
                      return normalised(size.text).ends_with('b')
                                 ? read_memory(size)
                                 : kGiB * read_number(size, 1e-6, 1e9);
                    },
                    write_size);
}

const Keys<Measurement>& measured_keys() {
  static const Keys<Measurement> kKeys{
      key("step_time", &Measurement::time, measured_time_type()).shortened(),
      key("time", &Measurement::time, measured_time_type()).shortened(),
      key("fits", &Measurement::fits, flag_type()).shortened(),
      key("peak_memory", &Measurement::peak_memory, measured_memory_type()).shortened(),
      key("memory_kind", &Measurement::memory_kind, enum_type<MemoryKind>()).shortened(),
      key("idle", &Measurement::idle, measured_time_type()),
      key("failure", &Measurement::failure, text_type())};
  return kKeys;
}

Format any_format() { return {}; }

const Keys<Scenario>& scenario_keys() {
  static const Keys<Scenario> kKeys =
      Keys<Scenario>{
          {"version", count_type(1, kFormatVersion).format,
           [](const Node& node, Scenario&, const Catalog&) { read_version(node); }},
          {"workload", workload_format,
           [](const Node& node, Scenario& its, const Catalog& catalog) {
             its.workload = std::make_shared<const Workload>(read_workload(node, catalog));
           }},
          key("collective", &Scenario::collective, map_type(collective_keys)),
          {"cluster", cluster_format,
           [](const Node& node, Scenario& its, const Catalog& catalog) {
             its.cluster = std::make_shared<const Cluster>(read_cluster(node, catalog));
           }},
          {"strategy", strategy_format,
           [](const Node& node, Scenario& its, const Catalog& catalog) {
             its.strategy = read_strategy(node, catalog);
           }},
          {"limits", limits_format,
           [](const Node& node, Scenario& its, const Catalog& catalog) {
             its.limits = read_limits(node, catalog);
           }},
      } +
      keys_within(
          &Scenario::measured,
          Keys<Measurement>{
              key("id", &Measurement::id, text_type()),
              key("suite", &Measurement::suite, text_type()),
              key("sweep", &Measurement::sweep, text_type()),
              {"measured", map_type(measured_keys).format,
               [](const Node& node, Measurement& its, const Catalog& catalog) {
                 its = read_map(node, measured_keys(), &its, catalog);
               }},
              {"source", any_format,
               [](const Node& node, Measurement& its, const Catalog&) { its.source = node.text; }},
              {"assumed", any_format},
              {"note", any_format}});
  return kKeys;
}

/// The fewest samples that keep every replica and every stage busy.
Count least_batch(const Scenario& scenario) {
  const StrategyRequest& pinned = scenario.strategy;
  const Count stages = pinned.pipeline.value_or(1);
  const double split = 1.0 * pinned.tensor.value_or(1) * pinned.context.value_or(1) * stages;
  const Count devices = scenario.cluster ? device_count(*scenario.cluster) : 1;
  const double replicas = pinned.data ? *pinned.data : std::max(1.0, std::floor(devices / split));
  return std::llround(std::min<double>(
      kMaxBatch,
      replicas * pinned.micro_batch.value_or(1) * stages * pinned.pipeline_flushes.value_or(1)));
}

}  // namespace

Format scenario_format() { return map_format(scenario_keys()); }

Json write_scenario(const Job& job) {
  Json whole{{"version", kFormatVersion},
             {"workload", write_workload(*job.workload, job.stack)},
             {"cluster", write_cluster(*job.cluster)},
             {"strategy", write_strategy(job.strategy)}};
  if (const auto headroom = job.workload->memory_headroom)
    whole["limits"] = {{"memory_headroom", *headroom}};
  return whole;
}

Json write_run(const Job& job, const Measurement& measured) {
  Json run = write_scenario(job);
  Json& keys = run["measured"] = {{"fits", measured.fits}};
  if (measured.time) keys["step_time"] = measured.time->count();
  if (measured.idle) keys["idle"] = measured.idle->count();
  if (measured.peak_memory)
    keys.update({{"peak_memory", *measured.peak_memory / kGiB},
                 {"memory_kind", name_of(measured.memory_kind)}});
  return run;
}

Scenario read_scenario(Node document, const Catalog& catalog) {
  Scenario scenario;
  scenario.document = std::make_shared<const Node>(std::move(document));
  Fields fields(*scenario.document);

  fields.at_most_one({"workload", "collective"}, "are two different things to time");
  if (fields.find("collective") == nullptr) fields.expect("workload");
  read_keys(fields, scenario_keys(), scenario, catalog);
  fields.finish();

  scenario.describes_strategy = describes_strategy(*scenario.document);
  const Limits& limits = scenario.limits;
  const bool has_pricing =
      scenario.cluster && Fields(*fields.find("cluster")).find("pricing") != nullptr;
  if (scenario.workload) {
    auto workload = std::make_shared<Workload>(*scenario.workload);
    if (std::ranges::count(workload->notes.list, NoteKind::batch, &Note::kind) > 0)
      suit_batch(*workload, least_batch(scenario));
    workload->notes.append(limits.notes);
    if (has_pricing && limits.pricing != Pricing::on_demand &&
        scenario.cluster->pricing != limits.pricing)
      workload->notes.warn(NoteKind::unused_key,
                           "`limits.pricing` has no effect beside `cluster.pricing`.");
    // Our exports turn it on, and PyTorch by itself does not.
    if (fields.find("measured") != nullptr && !workload->expandable_segments)
      workload->expandable_segments = false;
    workload->memory_headroom = limits.memory_headroom;
    scenario.workload = workload;
  }
  const bool takes_pricing = !has_pricing && limits.pricing != Pricing::on_demand;
  if (scenario.cluster && (limits.platform || takes_pricing)) {
    auto cluster = std::make_shared<Cluster>(*scenario.cluster);
    if (limits.platform) move_to_vertex(*cluster);
    if (takes_pricing) cluster->pricing = limits.pricing;
    scenario.cluster = cluster;
  }
  if ((limits.budget || limits.deadline) && !(scenario.workload && scenario.workload->length)) {
    const char* key = limits.budget ? "budget" : "deadline";
    scenario.refuse({fmt::format("limits.{}", key),
                     fmt::format("a {} needs the length of the run", key),
                     "add `tokens`, `samples`, `steps` or `epochs` to `workload`"});
  }
  return scenario;
}

bool describes_strategy(const Node& document) {
  const Node* strategy = document.is_map() ? Fields(document).find("strategy") : nullptr;
  if (strategy == nullptr) return false;
  // No search changes these, so that they leave the plan open.
  return strategy->children.empty() || std::ranges::any_of(strategy->children, [](const Node& its) {
           return normalised(its.key) != "gradientprecision" &&
                  normalised(its.key) != "expertdispatch";
         });
}

}  // namespace rehearse
