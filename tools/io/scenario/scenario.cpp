#include "tools/io/scenario/scenario.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tools/interop/vertex/vertex_shapes.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/hardware_keys.hpp"
#include "tools/io/scenario/model_keys.hpp"
#include "tools/io/scenario/workload_keys.hpp"

namespace rehearse {
namespace {

/// Axes that are left out go outermost, in their usual order.
AxisOrder read_order(const Node& node) {
  std::vector<Axis> axes = list_of(read_enum<Axis>)(node);
  if (std::set(axes.begin(), axes.end()).size() != axes.size()) {
    fail(node.at, "`order` names an axis twice",
         "write it like `[tensor, context, data, pipeline]`");
  }
  for (const Axis axis : all_of<Axis>()) {
    if (std::ranges::find(axes, axis) == axes.end()) axes.push_back(axis);
  }
  AxisOrder order{};
  std::ranges::copy(axes, order.begin());
  return order;
}

const Schedule* read_schedule(const Node& node) {
  std::vector<std::string_view> names;
  for (const Schedule* schedule : schedules()) {
    if (!schedule->alias.empty() && normalised(schedule->alias) == normalised(node.text))
      return schedule;
    names.push_back(schedule->name);
  }
  return schedules()[read_choice(node, names)];
}

Offloads read_offload(const Node& node) {
  constexpr auto kChoices = spelled("optimizer", "parameters", "activations", "none");
  Offloads offload;
  for (const std::size_t index :
       list_of([&](const Node& item) { return read_choice(item, kChoices); })(node)) {
    if (index < offload.values.size()) offload.values[index] = true;
  }
  return offload;
}

StrategyRequest read_strategy(const Node& node) {
  const auto degree = count_in(1, kMaxDevices);
  StrategyRequest strategy;
  Fields fields(node);
  fields.read("data", strategy.data, degree);
  fields.read("tensor", strategy.tensor, count_in(1, 65536));
  fields.read("pipeline", strategy.pipeline, count_in(1, 4096));
  fields.read("context", strategy.context, count_in(1, 65536));
  fields.read("expert", strategy.expert, count_in(1, 65536));
  fields.read("expert_tensor", strategy.expert_tensor, count_in(1, 65536));
  fields.read("micro_batch", strategy.micro_batch, count_in(1, 1'000'000'000));
  fields.read("schedule", strategy.schedule, read_schedule);
  fields.read("virtual_stages", strategy.virtual_stages, count_in(1, 1024));
  fields.read("layers_per_stage", strategy.layers_per_stage,
              nonempty_list_of(count_in(0, kMaxLayers)));
  fields.read("order", strategy.order, read_order);
  fields.read("collective", strategy.collective, read_enum<Algorithm>);
  fields.read("sharding", strategy.sharding, read_enum<Sharding>);
  fields.read("shard_group", strategy.shard_group, degree);
  fields.read("sequence_parallel", strategy.sequence_parallel, read_flag);
  fields.read("recompute", strategy.recompute, read_enum<Recompute>);
  fields.read("recompute_layers", strategy.recompute_layers, count_in(0, kMaxLayers));
  fields.read("offload", strategy.offload, read_offload);
  fields.read("sync", strategy.sync, read_enum<Sync>);
  fields.read("gradient_precision", strategy.gradient_precision, read_enum<Precision>);
  fields.read("overlap_gradients", strategy.overlap_gradients, read_flag);
  fields.read("overlap_tensor", strategy.overlap_tensor, read_flag);
  fields.read("embeddings", strategy.embeddings, read_enum<Embeddings>);
  fields.finish();
  return strategy;
}

std::string read_provider(const Node& node, const Catalog& catalog) {
  std::set<std::string_view> providers;
  for (const Machine& machine : catalog.machines.entries()) providers.insert(machine.provider);
  for (const TpuSlice& slice : catalog.tpu_slices.entries()) providers.insert(slice.provider);
  providers.erase("");
  const auto found = std::ranges::find(providers, normalised(read_text(node)), normalised);
  if (found != providers.end()) return std::string(*found);
  throw InputError(
      unknown_name(node.at, node.text, "provider", {providers.begin(), providers.end()}));
}

Limits read_limits(const Node& node, const Catalog& catalog) {
  Limits limits;
  const auto accelerator_name = [&](const Node& name) {
    read_text(name);
    const std::string& known =
        catalog.accelerators.at(name, "accelerator", "add it with `--catalog`").name;
    if (normalised(known) != normalised(name.text))
      limits.assumptions.push_back(fmt::format("`{}` means {}", name.text, known));
    return known;
  };
  Fields fields(node);
  fields.read("max_devices", limits.max_devices, count_in(1, kMaxDevices));
  fields.read("quota", limits.quota, [&](const Node& map) {
    std::map<std::string, Count> quota;
    Fields entries(map);
    for (const Node& entry : map.children) {
      entries.optional(entry.key, [&](const Node& most) {
        const std::string name = accelerator_name({Node::Kind::scalar, entry.key, entry.key_at});
        if (quota.contains(name))
          fail(entry.key_at, fmt::format("the quota of {} is given twice", name),
               "remove one of the two");
        return quota[name] = read_count(most, 0, kMaxDevices);
      });
    }
    entries.finish();
    return quota;
  });
  fields.read("budget", limits.budget,
              [](const Node& amount) { return read_money(without_point_thousands(amount)); });
  fields.read("deadline", limits.deadline, read_duration);
  fields.read("kinds", limits.kinds, nonempty_list_of(read_enum<DeviceKind>));
  fields.read("accelerators", limits.accelerators, nonempty_list_of(accelerator_name));
  fields.read("machines", limits.machines, nonempty_list_of([&](const Node& name) {
                const TpuSlice* slice = catalog.tpu_slices.find(read_text(name));
                return slice != nullptr
                           ? slice->name
                           : catalog.machines.at(name, "machine", "add it with `--catalog`").name;
              }));
  fields.read("providers", limits.providers,
              nonempty_list_of([&](const Node& name) { return read_provider(name, catalog); }));
  fields.read("pricing", limits.pricing, read_enum<Pricing>);
  fields.read("platform", limits.platform, read_enum<Platform>);
  fields.finish();
  return limits;
}

Transfer read_collective(const Node& node) {
  static constexpr auto kNames = names_of(Operation{});
  Transfer transfer;
  Fields fields(node);
  fields.require("op", transfer.operation, [](const Node& name) {
    return static_cast<Operation>(read_choice(name, std::span(kNames).first(kCollectiveCount)));
  });
  fields.require("bytes", transfer.bytes, read_size);
  fields.finish();
  return transfer;
}

void read_measured(const Node& node, Measurement& measured) {
  const auto seconds = [](const Node& time) {
    return time.text.ends_with('s') ? read_duration(time) : Seconds{read_number(time, 1e-9, 1e9)};
  };
  Fields fields(node);
  fields.read("step_time", measured.time, seconds);
  fields.read("time", measured.time, seconds);
  fields.read("fits", measured.fits, read_flag);
  fields.read("peak_memory", measured.peak_memory, [](const Node& size) {
    return normalised(size.text).ends_with('b') ? read_memory(size)
                                                : kGiB * read_number(size, 1e-6, 1e9);
  });
  fields.read("memory_kind", measured.memory_kind, read_enum<MemoryKind>);
  fields.finish();
}

}  // namespace

Scenario read_scenario(Node document, const Catalog& catalog) {
  Scenario scenario;
  scenario.document = std::make_shared<const Node>(std::move(document));
  Fields fields(*scenario.document);
  fields.optional("version", read_version);
  fields.at_most_one({"workload", "collective"}, "are two different things to time");
  fields.require(
      "workload", scenario.workload,
      [&](const Node& node) {
        return std::make_shared<const Workload>(read_workload(node, catalog));
      },
      fields.find("collective") == nullptr);
  fields.read("cluster", scenario.cluster, [&](const Node& node) {
    return std::make_shared<const Cluster>(read_cluster(node, catalog));
  });
  fields.read("strategy", scenario.strategy, read_strategy);
  fields.read("limits", scenario.limits,
              [&](const Node& node) { return read_limits(node, catalog); });
  fields.read("collective", scenario.collective, read_collective);
  fields.read("id", scenario.measured.id, read_text);
  fields.read("suite", scenario.measured.suite, read_text);
  fields.read("sweep", scenario.measured.sweep, read_text);
  if (const Node* node = fields.find("measured"))
    fields.attempt([&] { read_measured(*node, scenario.measured); });
  if (const Node* source = fields.find("source")) scenario.measured.source = source->text;
  for (const char* key : {"assumed", "note"}) fields.find(key);
  fields.finish();

  Limits& limits = scenario.limits;
  if (scenario.workload && !limits.assumptions.empty()) {
    auto noted = std::make_shared<Workload>(*scenario.workload);
    std::ranges::copy(limits.assumptions, std::back_inserter(noted->assumptions));
    scenario.workload = noted;
  }
  if (scenario.cluster && scenario.cluster->platform) limits.platform = scenario.cluster->platform;
  if (scenario.cluster && limits.platform) {
    auto rented = std::make_shared<Cluster>(*scenario.cluster);
    move_to_vertex(*rented);
    scenario.cluster = rented;
  }
  if ((limits.budget || limits.deadline) && !(scenario.workload && scenario.workload->length)) {
    const char* key = limits.budget ? "budget" : "deadline";
    scenario.refuse({fmt::format("limits.{}", key),
                     fmt::format("a {} needs the length of the run", key),
                     "add `tokens`, `samples`, `steps` or `epochs` to `workload`"});
  }
  return scenario;
}

Scenario with_settings(const Scenario& scenario, const std::vector<std::string>& settings,
                       const Catalog& catalog, const std::string& origin) {
  Node document = *scenario.document;
  const auto changes_finetune = [](const std::string& setting) {
    return setting.starts_with("workload.finetune");
  };
  if (scenario.workload && std::ranges::any_of(settings, changes_finetune))
    apply_setting(document,
                  fmt::format("workload.global_batch={}", scenario.workload->global_batch));
  for (const std::string& setting : settings) apply_setting(document, setting, origin);
  return read_scenario(std::move(document), catalog);
}

}  // namespace rehearse
