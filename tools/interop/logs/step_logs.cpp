// Logs that hold steps, and next to nothing of the job: `trainer_log.jsonl` of LLaMA-Factory 0.9.6
// (`train/callbacks.py`), and the lines of NeMo 1 and 2 and of NeMo AutoModel (`train_ft.py`).

#include <algorithm>
#include <regex>

#include "tools/interop/logs/training_log.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {
namespace {

constexpr std::string_view kElapsedTime = "\"elapsed_time\":";
constexpr std::string_view kNemoTiming = "train_step_timing in s";
constexpr std::string_view kLabelTokens = "/gpu) | num_label_tokens";

/// As Python prints a `timedelta`.
Seconds elapsed_in(const LogLine& line) {
  static const std::regex kTime(R"(^ *"(?:(\d{1,5}) days?, )?(\d\d?):(\d\d):(\d\d))");
  const std::string text(line.text.substr(line.text.find(kElapsedTime) + kElapsedTime.size(), 40));
  std::smatch parts;
  if (!std::regex_search(text, parts, kTime))
    fail(line.at, "this `elapsed_time` is not a time", "give the file as LLaMA-Factory wrote it");
  const auto part = [&](std::size_t index) {
    return parts[index].matched ? leading_number(parts[index].str()) : 0;
  };
  return Seconds{((part(1) * 24 + part(2)) * 60 + part(3)) * 60 + part(4)};
}

TrainingLog llama_factory_log(std::span<const LogLine> lines) {
  // Its clock counts whole seconds.
  constexpr Seconds kLongEnough{30};
  TrainingLog log;
  log.job.format = "LLaMA-Factory's log";
  log.job.scenario["workload"]["software"]["library"] = "transformers";
  std::pair<Count, Seconds> before{};
  for (const LogLine& line : lines) {
    const auto step = line.count_after("\"current_steps\":");
    if (!step || !line.has(kElapsedTime)) continue;
    if (!line.has("\"loss\":")) {
      log.steps.disturb_next(Disturbance::evaluation);
      continue;
    }
    const Seconds elapsed = elapsed_in(line);
    if (elapsed < before.second || *step < before.first) {
      log.steps.restart();
      before = {0, Seconds{}};
    }
    if (*step == before.first || elapsed - before.second < kLongEnough) continue;
    log.steps.add(*step, (elapsed - before.second) / (*step - before.first));
    before = {*step, elapsed};
  }
  return log;
}

/// NeMo 1 has `=` in its progress bar, where NeMo 2 has `:`.
TrainingLog nemo_log(std::span<const LogLine> lines) {
  TrainingLog log;
  log.job.format = "a NeMo log";
  Json& workload = log.job.scenario["workload"];
  workload["software"]["framework"] = "megatron";
  for (const LogLine& line : lines) {
    if (line.has("Validation")) log.steps.disturb_next(Disturbance::evaluation);
    const std::string sign = line.has(std::string(kNemoTiming) + "=") ? "=" : ":";
    const auto time = line.number_after(std::string(kNemoTiming) + sign);
    const auto step = line.number_after("global_step" + sign);
    if (!time || !step || *time == 0) continue;
    const Count number = static_cast<Count>(*step) + 1;
    if (!log.steps.spans().empty() && log.steps.spans().back().last == number) continue;
    if (const auto batch = line.count_after("global_batch_size:")) {
      // The steps before the batch has ramped up are those of another job.
      if (workload.value("global_batch", *batch) != *batch) {
        for (StepSpan& span : log.steps.spans()) span.disturbance = Disturbance::other_batch;
      }
      workload["global_batch"] = *batch;
    }
    log.steps.add(number, Seconds{*time});
  }
  return log;
}

TrainingLog automodel_log(std::span<const LogLine> lines) {
  TrainingLog log;
  log.job.format = "a NeMo AutoModel log";
  log.job.scenario["workload"]["software"]["framework"] = "automodel";
  log.job.assumed.emplace_back(
      "samples of the full length, since the log has only tokens a second");
  // Its rate for each GPU takes no notice of a pipeline's stages.
  log.per_token = log.has_total_rate = true;
  double peak = 0;
  for (const LogLine& line : lines) {
    if (line.has("Saving checkpoint to")) log.steps.disturb_next(Disturbance::checkpoint);
    if (line.has("[val] name")) log.steps.disturb_next(Disturbance::evaluation);
    if (!line.has(kLabelTokens)) continue;
    peak = std::max(peak, line.number_after("| mem ").value_or(0));
    const double rate = line.number_after("| tps ").value_or(0);
    if (const auto step = line.count_after("step "); step && rate > 0)
      log.steps.add(*step + 1, Seconds{1 / rate});
  }
  if (peak > 0)
    log.job.scenario["measured"] = {{"peak_memory", peak}, {"memory_kind", "allocated"}};
  return log;
}

bool mentions(const Source& source, std::string_view text) {
  return source.text.find(text) != std::string::npos;
}

}  // namespace

bool is_step_log(const Source& source) {
  return (mentions(source, "\"current_steps\":") && mentions(source, kElapsedTime)) ||
         mentions(source, kNemoTiming) || mentions(source, kLabelTokens);
}

TrainingLog read_step_log(const std::shared_ptr<const Source>& source) {
  if (mentions(*source, kLabelTokens))
    return read_last_start(source, "> initializing torch distributed", automodel_log);
  return read_last_start(source, "Initializing distributed: GLOBAL_RANK: 0,",
                         mentions(*source, kNemoTiming) ? nemo_log : llama_factory_log);
}

}  // namespace rehearse
