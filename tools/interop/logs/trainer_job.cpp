#include "tools/interop/logs/trainer_job.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "tools/interop/launch/unread_settings.hpp"

namespace rehearse {
namespace {

constexpr std::string_view kTrainerLists = "trainer-log";

/// Messages that show a setting which the import does not map, and its name in the lists.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kTrainerSigns{
    {{"Training with DataParallel", "data_parallel"},
     {"DeepSpeed info:", "deepspeed"},
     {"Detected DeepSpeed ZeRO-3", "deepspeed"},
     {"Quantizing model to", "quantization"},
     {"Fine-tuning method: LoRA", "adapters"},
     {"Fine-tuning method: DoRA", "adapters"},
     {"Fine-tuning method: Freeze", "adapters"},
     {"Liger kernel", "use_liger_kernel"},
     {"Arguments(", "training_arguments"}}};

/// Of the `TrainingArguments` that many scripts print, one on each line.
constexpr std::array<std::string_view, 5> kPrintedArguments{"auto_find_batch_size", "deepspeed",
                                                            "fsdp", "optim", "use_liger_kernel"};

/// Launchers put a rank before it.
std::optional<Node> printed_argument(const LogLine& line, std::string_view name) {
  const std::string label = std::string(name) + "=";
  if (!line.text.ends_with(',') || !(line.text.starts_with(label) || line.has(" " + label)))
    return std::nullopt;
  return line.word_after(label);
}

bool is_printed_true(const LogLine& line, std::string_view name) {
  const std::optional<Node> value = printed_argument(line, name);
  return value && value->text == "True";
}

void map_trainer_message(const LogLine& line, TrainingLog& log) {
  Json& scenario = log.job.scenario;
  if (line.has("compute dtype: torch.bfloat16") || is_printed_true(line, "bf16"))
    scenario["workload"]["precision"] = "bf16";
  if (line.has("compute dtype: torch.float16") || is_printed_true(line, "fp16"))
    scenario["workload"]["precision"] = "fp16";
  if (line.has("is incompatible with gradient checkpointing") ||
      line.has("Gradient checkpointing enabled") || is_printed_true(line, "gradient_checkpointing"))
    scenario["strategy"]["recompute"] = "full";
  if (is_printed_true(line, "torch_compile")) scenario["workload"]["software"]["compiled"] = true;
  if (const auto count = line.count_after("Number of trainable parameters ="))
    log.trainable_parameters = count;
}

}  // namespace

void read_trainer_messages(std::span<const LogLine> lines, TrainingLog& log) {
  // Every rank may print the same.
  std::set<std::string_view> seen;
  for (const LogLine& line : lines) {
    const auto report = [&](std::string_view name, const std::string& value,
                            const std::string& text) {
      if (seen.insert(name).second)
        report_unread(log.job, kTrainerLists, {std::string(name), value, text, line.at});
    };
    map_trainer_message(line, log);
    // PEFT's `print_trainable_parameters`.
    if (line.has("trainable params:") && line.has("|| all params:")) {
      log.trainable_parameters = line.count_after("trainable params:");
      if (log.trainable_parameters < line.count_after("all params:"))
        report("adapters", "true", "trainable params");
    }
    for (const auto& [sign, name] : kTrainerSigns) {
      if (line.has(sign))
        report(name, "true",
               sign.ends_with('(') ? "most of the printed `TrainingArguments`" : std::string(sign));
    }
    for (const std::string_view name : kPrintedArguments) {
      const std::optional<Node> value = printed_argument(line, name);
      if (value && value->text != "[" && value->text != "None" && value->text != "False")
        report(name, value->text, std::string(name) + "=" + value->text);
    }
  }
}

void add_printed_metrics(std::span<const LogLine> lines, MetricNames& names) {
  for (const LogLine& line : lines) {
    const std::string_view text = line.text;
    // Each name is between quotes, and before a colon.
    for (std::size_t end = std::min(text.find("{'loss':"), text.find("{'train_runtime':"));
         (end = text.find("':", end)) != std::string_view::npos; ++end) {
      const std::size_t start = text.rfind('\'', end - 1) + 1;
      names.try_emplace(std::string(text.substr(start, end - start)),
                        Location{line.at.source, line.at.offset + start, end - start});
    }
  }
}

void read_metric_names(const MetricNames& names, Imported& job) {
  // TRL's other preference trainers log these too, beside names of their own that are refused.
  if (names.contains("rewards/chosen")) job.scenario["workload"]["task"] = "dpo";
  for (const auto& [name, at] : names) {
    std::string dotted = boost::replace_all_copy(name, "/", ".");
    if (dotted.starts_with("eval_")) dotted = "eval";
    report_unread(job, kTrainerLists, {dotted, "true", name, at});
  }
}

}  // namespace rehearse
