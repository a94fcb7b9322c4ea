#include "tools/interop/launch/python_module.hpp"

#include <cmath>
#include <sstream>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/document/document_writer.hpp"
#include "tools/io/scenario/value_types.hpp"
#include "tools/io/text/embedded_files.hpp"

namespace rehearse {
namespace {

/// Numbers and ASCII strings are the same in Python as in JSON.
std::string python_text(const Json& value, bool is_outermost) {
  if (value.is_null()) return "None";
  if (value.is_boolean()) return value ? "True" : "False";
  if (value.is_primitive()) return value.dump(-1, ' ', true);
  std::vector<std::string> items;
  for (const auto& item : value.items())
    items.push_back((value.is_object() ? Json(item.key()).dump() + ": " : "") +
                    python_text(item.value(), false));
  const bool has_lines =
      is_outermost && !value.empty() && (value.is_object() || value.front().is_object());
  const std::string inside = has_lines ? fmt::format("\n    {},\n", fmt::join(items, ",\n    "))
                                       : fmt::to_string(fmt::join(items, ", "));
  return value.is_object() ? "{" + inside + "}" : "[" + inside + "]";
}

}  // namespace

Json plan_constants(const ExportBuilder& builder) {
  const Strategy& strategy = builder.strategy;
  const Workload& workload = builder.workload;
  const Count per_chip = accelerator_of(builder.cluster).devices_per_chip;
  const auto steps = step_count(workload);
  return {{"DEVICE", name_of(kind_of(builder.cluster))},
          {"WORLD_SIZE", device_count(builder.cluster) * per_chip},
          {"NODES", node_count(builder.cluster)},
          {"DEVICES_PER_NODE", builder.devices_per_node()},
          {"GLOBAL_BATCH", workload.global_batch},
          {"MICRO_BATCH", strategy.micro_batch},
          {"ACCUMULATION_STEPS", micro_batch_count(builder.job)},
          {"SEQ_LEN", has_tokens(workload.model) ? Json(workload.seq_len) : Json()},
          {"STEPS", steps ? number_json(*steps) : Json()},
          {"PRECISION", name_of(builder.job.stack.precision)},
          {"GRADIENT_PRECISION", name_of(strategy.gradient_precision)},
          {"OPTIMIZER", name_of(workload.optimizer)},
          {"SHARDING", name_of(strategy.sharding)},
          {"SHARD_GROUP", strategy.shard_group * per_chip},
          {"OFFLOAD", offloads(strategy)},
          {"ACTIVATION_CHECKPOINTING",
           strategy.recompute == Recompute::full && strategy.recompute_layers != 0},
          {"COMPILE", builder.job.stack.compiled}};
}

void write_python_module(ExportBuilder& builder, std::string_view name, const Json& constants,
                         const std::string& command) {
  if (builder.checks_only() || !builder.errors.empty()) return;
  builder.start = {"plan.py", command};
  // Python takes an encoding from a comment in the first two lines, so names must come later.
  builder.text = fmt::format("# Start it {}with:\n#   {}\n#\n{}",
                             node_count(builder.cluster) > 1 ? "on every node " : "", command,
                             builder.heading());
  std::istringstream lines(embedded_sources(fmt::format("exports/{}.py", name)).at(0)->text);
  for (std::string line; std::getline(lines, line);) {
    const std::string constant = line.substr(0, line.find(':'));
    if (constants.contains(constant))
      line = constant + " = " + python_text(constants[constant], true);
    builder.text += line + "\n";
  }
  builder.text += builder.scenario_hint();
}

}  // namespace rehearse
