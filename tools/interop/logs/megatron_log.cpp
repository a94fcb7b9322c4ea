#include <algorithm>
#include <map>
#include <regex>
#include <vector>

#include <fmt/format.h>

#include "models/hardware/cluster.hpp"
#include "tools/interop/logs/log_line.hpp"
#include "tools/interop/logs/training_log.hpp"
#include "tools/interop/megatron/megatron_job.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {
namespace {

// As `_print_args`, `training_log` and `report_memory` of Megatron-LM core 0.19 write them.
constexpr std::string_view kTimeLabel = "elapsed time per iteration (ms):";
constexpr std::string_view kEndOfArguments = "- end of arguments -";

/// A Python value as its flag takes it: of an enum or a type, its member; of a list, its items.
std::string flag_value(std::string value) {
  static const std::map<std::string, std::string> kTypes{
      {"torch.float32", "fp32"}, {"torch.float16", "fp16"}, {"torch.bfloat16", "bf16"}};
  if (kTypes.contains(value)) return kTypes.at(value);
  if (value.starts_with("AttnBackend.")) return value.substr(value.find('.') + 1);
  std::erase_if(value, [](char letter) {
    return std::string_view("[]()' ").find(letter) != std::string_view::npos;
  });
  return value.empty() ? "None" : value;
}

/// Some printed arguments have a flag of another name, or of the opposite sense.
Flags::Flag flag_for(const std::string& name, Node value) {
  static const std::map<std::string, std::string> kOpposite{
      {"add_bias_linear", "disable-bias-linear"},
      {"torch_fsdp2_reshard_after_forward", "torch-fsdp2-no-reshard-after-forward"}};
  static const std::map<std::string, std::string> kRenamed{
      {"fp8", "fp8-format"},
      {"virtual_pipeline_model_parallel_size", "num-virtual-stages-per-pipeline-rank"}};
  std::string flag = kRenamed.contains(name) ? kRenamed.at(name) : name;
  std::ranges::replace(flag, '_', '-');
  if (name != "moe_layer_freq" && name != "pipeline_model_parallel_layout")
    value.text = flag_value(value.text);
  if (kOpposite.contains(name)) {
    flag = kOpposite.at(name);
    value.text = value.text == "False" ? "True" : "False";
  }
  value.key = name;
  value.key_at = value.at;
  const bool off = value.text == "False" || value.text == "None";
  return {.name = std::move(flag), .value = std::move(value), .off = off};
}

using PrintedArguments = std::map<std::string, Node>;

/// Dots fill each name up to 48 letters, so the longest have few or none.
void add_argument(const LogLine& line, PrintedArguments& printed) {
  static const std::regex kRow(R"((?:^|[ :])(?:(\w+) \.{4,}|(\w{45,}) \.{0,3})(?: +|$))");
  const std::string start(line.text.substr(0, 200));
  std::smatch row;
  if (!std::regex_search(start, row, kRow)) return;
  const auto offset = static_cast<std::size_t>(row.position() + row.length());
  const std::string_view value = line.text.substr(offset);
  // Other ranks print DeepSpeed's report on its kernels meanwhile, in the same form.
  if (line.has("[NO]") || line.has("[YES]") || line.has("[OKAY]")) return;
  printed[row.str(row[1].matched ? 1 : 2)] = {
      Node::Kind::scalar,
      std::string(value.substr(0, value.find_last_not_of(' ') + 1)),
      {line.at.source, line.at.offset + offset}};
}

PrintedArguments arguments_in(std::span<const LogLine> lines) {
  PrintedArguments printed;
  for (const LogLine& line : lines) {
    if (line.has(kTimeLabel) || line.has(kEndOfArguments)) break;
    if (line.has(" ...") || line.text.starts_with("  ")) add_argument(line, printed);
  }
  // `--zero-stage` is this unless it is given. DeepSpeed prints the stage that it really runs.
  if (printed.contains("zero_stage") && printed.at("zero_stage").text == "1.0")
    printed.erase("zero_stage");
  for (const LogLine& line : lines) {
    if (PrintedArguments engine; line.has(" zero_optimization_stage ...")) {
      add_argument(line, engine);
      if (engine.contains("zero_optimization_stage"))
        printed["zero_stage"] = engine.at("zero_optimization_stage");
    }
    // It is known only once the tokenizer is built.
    const auto size = line.word_after("(new size:");
    if (!size || !line.has("padded vocab") || !size->text.ends_with(')')) continue;
    Node& padded = printed["padded_vocab_size"] = *size;
    padded.text.pop_back();
  }
  return printed;
}

/// An excerpt of the table may lack what every job has.
void fill_gaps(PrintedArguments& printed, Imported& job) {
  const Node hidden = printed.at("hidden_size");
  const auto fill = [&](const std::string& name, const std::string& text) {
    printed[name] = {Node::Kind::scalar, text, hidden.at};
  };
  if (!printed.contains("num_attention_heads")) {
    fill("num_attention_heads",
         std::to_string(std::max<Count>(1, read_count(hidden, 1, kMaxDevices) / 128)));
    job.assumed.emplace_back(
        "heads of 128, where the log's list of arguments is cut short, unless a scenario or `--set "
        "workload.model=NAME` gives the model");
  }
  if (printed.contains("bf16") || (printed.contains("fp16") && printed.at("fp16").text == "True"))
    return;
  if (printed.contains("params_dtype")) {
    const std::string type = flag_value(printed.at("params_dtype").text);
    if (type != "fp32") fill(type, "True");
    return;
  }
  fill("bf16", "True");
  job.unmapped.push_back({"bf16, which the list of arguments lacks", hidden.at, "precision"});
}

Imported job_of(PrintedArguments printed, const Catalog& catalog) {
  Imported job;
  if (!printed.contains("hidden_size") || !printed.contains("world_size")) {
    job.scenario["workload"]["software"]["framework"] = "megatron";
    return job;
  }
  fill_gaps(printed, job);
  const Count devices = read_count(printed.at("world_size"), 1, kMaxDevices);
  job.devices = devices;
  MegatronCommand command{.at = printed.at("hidden_size").at};
  for (const auto& [name, value] : printed) command.flags.add(flag_for(name, value));
  job = megatron_job(std::move(command), std::move(job), catalog);
  job.devices = devices;
  job.scenario["strategy"].erase("data");
  // The list holds hundreds of defaults, which nobody chose.
  job.ignored.clear();
  // Those for inference are among them, and this job did train.
  for (Leftover& its : job.unmapped) {
    if (its.kind == "no_training") its.kind.clear();
  }
  return job;
}

void add_iteration(const LogLine& line, TrainingLog& log) {
  const std::optional<Count> step = line.count_after("iteration ");
  log.steps.add(*step, Seconds{*line.number_after(kTimeLabel) / 1000});
  if (line.count_after("number of skipped iterations:") > 0)
    log.steps.disturb(*step, Disturbance::skipped_update);
  // A ramp starts with smaller batches.
  const std::optional<Count> batch = line.count_after("global batch size:");
  Json& workload = log.job.scenario["workload"];
  if (batch && workload.contains("global_batch") && workload["global_batch"] != *batch)
    log.steps.disturb(*step, Disturbance::other_batch);
}

/// A job that is killed leaves a line without its end.
bool is_iteration(const LogLine& line) {
  const std::size_t label = line.text.find(kTimeLabel);
  return label != std::string_view::npos && line.text.find('|', label) != std::string_view::npos;
}

TrainingLog read_start(std::span<const LogLine> lines, const Catalog& catalog) {
  TrainingLog log;
  log.job = job_of(arguments_in(lines), catalog);
  log.job.format = "a Megatron log";
  Json& workload = log.job.scenario["workload"];
  for (std::size_t left = lines.size(); left > 0; --left) {
    const LogLine& line = lines[left - 1];
    if (workload.contains("global_batch")) break;
    if (is_iteration(line) && line.has("global batch size:"))
      workload["global_batch"] = *line.count_after("global batch size:");
  }
  Bytes peak;
  for (const LogLine& line : lines) {
    if (is_iteration(line)) {
      add_iteration(line, log);
    } else if (line.has(kEndOfArguments)) {
      log.steps.restart();
    } else if (line.has("saving checkpoint at iteration")) {
      // Its timer stops meanwhile, but a save in the background goes on.
      log.steps.disturb_next(Disturbance::checkpoint);
    } else if (line.has("validation loss at")) {
      log.steps.disturb_next(Disturbance::evaluation);
    } else if (line.has("memory (MB)")) {
      peak = std::max(peak, kMiB * line.number_after("max allocated:").value_or(0));
    }
  }
  if (peak > Bytes{})
    log.job.scenario["measured"] = {{"peak_memory", peak / kGiB}, {"memory_kind", "allocated"}};
  return log;
}

}  // namespace

bool is_megatron_log(const Source& source) {
  return source.text.find(kTimeLabel) != std::string::npos ||
         source.text.find(kEndOfArguments) != std::string::npos;
}

TrainingLog read_megatron_log(const std::shared_ptr<const Source>& source, const Catalog& catalog) {
  return read_last_start(source, "- arguments -", [&](std::span<const LogLine> lines) {
    return read_start(lines, catalog);
  });
}

}  // namespace rehearse
