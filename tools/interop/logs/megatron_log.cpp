#include <algorithm>
#include <cctype>
#include <map>
#include <vector>

#include <fmt/format.h>

#include "models/hardware/cluster.hpp"
#include "tools/interop/logs/log_line.hpp"
#include "tools/interop/logs/training_log.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {
namespace {

// As `_print_args`, `training_log` and `report_memory` of Megatron-LM core 0.19 write them.
constexpr std::string_view kTimeLabel = "elapsed time per iteration (ms):";
constexpr std::string_view kEndOfArguments = "- end of arguments -";
constexpr std::string_view kDots = " ....";

/// The printed arguments whose flag has another name, or is their opposite. Others are alike.
std::string flag_for(const std::string& name, const std::string& value) {
  static const std::map<std::string, std::string> kWhenFalse{
      {"add_bias_linear", "--disable-bias-linear"}};
  static const std::map<std::string, std::string> kRenamed{
      {"fp8", "fp8-format"},
      {"virtual_pipeline_model_parallel_size", "num-virtual-stages-per-pipeline-rank"}};
  if (value == "False") return kWhenFalse.contains(name) ? kWhenFalse.at(name) : "";
  if (value == "None" || value.empty()) return {};
  std::string flag = "--" + (kRenamed.contains(name) ? kRenamed.at(name) : name);
  if (value == "True") return flag;
  if (name == "moe_layer_freq" && value.find_first_not_of("[]01, ") == std::string::npos)
    return flag + " '" + value + "'";
  // Of an enum, its member; of another list, its items.
  std::string word = value.starts_with("AttnBackend.") ? value.substr(value.find('.') + 1) : value;
  std::erase_if(word, [](char letter) {
    return std::string_view("[]()' ").find(letter) != std::string_view::npos;
  });
  const bool is_plain = std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("._,-").find(static_cast<char>(letter)) != std::string_view::npos;
  });
  return is_plain ? flag + " " + word : "";
}

using PrintedArguments = std::map<std::string, Node>;

PrintedArguments arguments_in(std::span<const LogLine> lines) {
  PrintedArguments printed;
  for (const LogLine& line : lines) {
    if (line.has(kTimeLabel) || line.has(kEndOfArguments)) break;
    const std::string_view text = line.text;
    const std::size_t dots = text.find(kDots);
    if (dots == std::string::npos || dots == 0) continue;
    const std::size_t name = text.find_last_of(" :", dots - 1) + 1;
    const std::size_t value = std::min(text.find_first_not_of(". ", dots), text.size());
    printed[std::string(text.substr(name, dots - name))] = {
        Node::Kind::scalar,
        std::string(text.substr(value, text.find_last_not_of(' ') + 1 - value)),
        {line.at.source, line.at.offset + value}};
  }
  // It is known only once the tokenizer is built.
  for (const LogLine& line : lines) {
    const auto size = line.word_after("(new size:");
    if (!size || !line.has("padded vocab") || !size->text.ends_with(')')) continue;
    Node& padded = printed["padded_vocab_size"] = *size;
    padded.text.pop_back();
  }
  return printed;
}

/// One flag on the line of each argument, so that a fault is blamed on that line.
std::string command_of(const PrintedArguments& printed) {
  std::map<std::size_t, std::string> flags;
  for (const auto& [name, value] : printed) flags[line_of(value.at)] = flag_for(name, value.text);
  std::string command = "pretrain_gpt.py ";
  std::size_t line = 1;
  for (const auto& [number, flag] : flags) {
    for (; line < number; ++line) command += " \\\n";
    command += flag + " ";
  }
  return command;
}

Imported job_of(const PrintedArguments& printed, const std::string& name, const Catalog& catalog) {
  if (!printed.contains("hidden_size") || !printed.contains("world_size")) {
    Imported job;
    job.scenario["workload"]["software"]["framework"] = "megatron";
    return job;
  }
  std::string command = command_of(printed);
  const bool lacks_heads = !printed.contains("num_attention_heads");
  if (lacks_heads) {
    command += fmt::format(
        "--num-attention-heads {} ",
        std::max<Count>(1, read_count(printed.at("hidden_size"), 1, kMaxDevices) / 128));
  }
  if (!printed.contains("bf16")) command += "--bf16";
  Imported job =
      from_megatron(std::make_shared<const Source>(Source{name, command + "\n"}), catalog);
  if (lacks_heads || !printed.contains("bf16"))
    job.assumed.emplace_back(
        "heads of 128 and bf16, where the log's list of arguments is cut short, unless a scenario "
        "or `--set workload.model=NAME` gives the model");
  // The list holds hundreds of defaults, which nobody chose.
  job.unmapped.clear();
  job.ignored.clear();
  job.devices = read_count(printed.at("world_size"), 1, kMaxDevices);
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

TrainingLog read_start(std::span<const LogLine> lines, const std::string& name,
                       const Catalog& catalog) {
  TrainingLog log;
  log.job = job_of(arguments_in(lines), name, catalog);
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
    return read_start(lines, source->name, catalog);
  });
}

}  // namespace rehearse
