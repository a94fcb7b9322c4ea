#include "tools/interop/launch/python_module.hpp"

#include <cmath>
#include <set>
#include <sstream>
#include <vector>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/document/document_writer.hpp"
#include "tools/io/phrases.hpp"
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

/// The words that the driver's name for the GPU has, such as "RTX 4090".
std::string device_name(const Accelerator& device) {
  if (!device.provenance.built_in || device.kind != DeviceKind::gpu) return {};
  std::vector<std::string> words;
  boost::split(words, boost::to_upper_copy(device.name), boost::is_any_of("-"));
  std::erase_if(words, [](const std::string& word) {
    return word.ends_with("GB") || word == "SXM" || word == "PCIE";
  });
  return boost::join(words, " ");
}

Json pools_of(const Job& job) {
  Json pools = Json::array();
  for (const Pool& pool : job.cluster->pools) {
    if (job.cluster->pools.size() == 1) break;
    pools.push_back({{"processes", pool.nodes * pool.machine.devices},
                     {"name", device_name(accelerator_of(pool))},
                     {"memory", std::llround(accelerator_of(pool).memory.count())},
                     {"micro_batches", micro_batch_count(job, pools.size())}});
  }
  return pools;
}

void add_module(std::string_view name, const Json& constants, std::set<std::string>& included,
                std::string& text) {
  std::istringstream lines(embedded_sources(fmt::format("exports/{}.py", name)).at(0)->text);
  std::string line;
  // The docstring of one that is included has one line.
  if (!included.empty()) std::getline(lines, line);
  while (std::getline(lines, line)) {
    if (line.starts_with("from .")) {
      const std::string other = line.substr(6, line.find(" import") - 6);
      if (line.ends_with('(')) std::getline(lines, line, ')');
      if (included.insert(other).second) add_module(other, constants, included, text);
      continue;
    }
    const std::string constant = line.substr(0, line.find(':'));
    if (constants.contains(constant))
      line = constant + " = " + python_text(constants[constant], true);
    text += line + "\n";
  }
  text += "\n";
}

}  // namespace

Json plan_constants(const ExportBuilder& builder) {
  const Strategy& strategy = builder.strategy;
  const Workload& workload = builder.workload;
  const Count per_chip = accelerator_of(builder.cluster).devices_per_chip;
  const auto steps = step_count(workload);
  const Accelerator& device = accelerator_of(builder.cluster);
  const bool has_cuda_name = device.kind == DeviceKind::gpu && takes_torchrun(builder.job);
  return {{"JOB", ascii_text(workload_sentence(workload, builder.plan.facts))},
          {"DEVICE", has_cuda_name ? "cuda" : name_of(device.kind)},
          {"DEVICE_NAME", device_name(device)},
          {"DEVICE_MEMORY", std::llround(device.memory.count())},
          {"SAVE_STEPS", builder.save_steps()},
          {"WORLD_SIZE", device_count(builder.cluster) * per_chip / island_count(builder.job)},
          {"NODES", nodes_of_launch(builder.job)},
          {"POOLS", pools_of(builder.job)},
          {"USES_SOCKETS", falls_back_to_sockets(builder.cluster)},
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
          {"ACTIVATION_CHECKPOINTING", checkpoints_layers(strategy)},
          {"COMPILE", builder.job.stack.compiled}};
}

Json data_constants(const ExportBuilder& builder) {
  const Workload& workload = builder.workload;
  const LayerStack& model = *workload.model.layer_stack;
  const auto amount_in = [&](LengthUnit unit) {
    return workload.length && workload.length->unit == unit ? number_json(workload.length->amount)
                                                            : Json();
  };
  const bool has_epochs = !amount_in(LengthUnit::epochs).is_null();
  Json constants = plan_constants(builder);
  constants.update(
      {{"LAYERS", model.encoder ? Json() : Json(model.stack.layers)},
       {"HIDDEN", model.stack.hidden},
       {"MEAN_SEQ_LEN", workload.mean_seq_len.value_or(workload.seq_len)},
       {"TOKENS", amount_in(LengthUnit::tokens)},
       {"SAMPLES", amount_in(LengthUnit::samples)},
       {"EPOCH_SAMPLES", has_epochs ? Json(workload.dataset_samples.value_or(0)) : Json()}});
  return constants;
}

std::string example_arguments(const Workload& workload) {
  const bool has_adapters = workload.finetune.method != FinetuneMethod::full;
  if (generates(workload))
    return has_adapters ? "MODEL DATA --learning_rate 1e-5" : "MODEL DATA --learning_rate 1e-6";
  if (has_adapters) return "MODEL DATA --learning_rate 1e-4";
  return workload.is_pretraining ? "MODEL DATA --from_scratch --learning_rate 3e-4"
                                 : "MODEL DATA --learning_rate 1e-5";
}

std::string model_need(const Workload& workload) {
  return fmt::format(
      "MODEL, a folder or a name on the Hub, with HF_TOKEN if it is gated.{}",
      workload.is_pretraining ? " With --from_scratch, its weights are not read." : "");
}

std::string python_program(std::string_view name, const Json& constants) {
  std::set<std::string> included;
  std::string text;
  add_module(name, constants, included, text);
  text.pop_back();
  return text;
}

void write_python_module(ExportBuilder& builder, std::string_view name, const Json& constants) {
  const std::string program = python_program(name, constants);
  StartCommand& start = builder.start;
  start.add_file("plan.py", program);
  start.environment += "export PYTHONPATH=$JOB_FOLDER${PYTHONPATH:+:$PYTHONPATH}\n";
  if (builder.purpose == Purpose::part)
    builder.needs.emplace_back(
        "No other plan.py beside your program, which Python would take in place of the one below.");
  builder.need_setup();
  std::vector<std::string> words = start.program;
  words.insert(words.begin(),
               takes_torchrun(builder.job) ? torchrun_command(builder.job) : "python3");
  // Python takes an encoding from a comment in the first two lines, so names must come later.
  builder.text =
      "# A module from rehearse. Save it as plan.py.\n#\n" + builder.heading() +
      builder.instructions() +
      comment_lines(fmt::format("Start it{} as in:",
                                node_count(builder.cluster) > 1 ? " on every node" : "")) +
      comment_lines(fmt::format("  {} {}", fmt::join(words, " "), start.example)) + program +
      builder.scenario_hint();
}

void write_training_module(ExportBuilder& builder, std::string_view name, const Json& constants) {
  builder.start.packages.insert(builder.start.packages.begin(), framework_package(builder.job));
  builder.needs.insert(builder.needs.begin(),
                       "A train.py with the model, the data and the learning rate. It runs "
                       "`plan.train`, as the top of plan.py shows.");
  if (!builder.strategy.batch_shares.empty())
    builder.need_and_note(
        "`plan.own_samples` as the loader's sampler, since the pools take unequal shares of the "
        "data.");
  need_assumed_model(builder);
  write_python_module(builder, name, constants);
}

}  // namespace rehearse
