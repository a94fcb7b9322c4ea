// What the Trainer of Transformers 4.57 and 5.17 prints (`trainer.py`, `trainer_callback.py`), with
// the bars of tqdm 4.67, and its `TrainerState`.

#include <algorithm>
#include <cmath>
#include <regex>

#include <fmt/format.h>

#include "tools/interop/logs/log_line.hpp"
#include "tools/interop/logs/trainer_batch.hpp"
#include "tools/interop/logs/trainer_job.hpp"
#include "tools/interop/logs/training_log.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr Count kMostSteps = 1'000'000'000'000;
constexpr Seconds kClockTick{1};

/// ` 10%|#   | 10/100 [00:12<01:48,  1.20s/it]`. Other bars have a title before the percentage.
struct Bar {
  Count step;
  Count total;
  /// To the second.
  Seconds elapsed;
  /// A moving mean.
  Seconds step_time;
};

std::optional<Bar> bar_in(const LogLine& line) {
  static const std::regex kBar(
      R"((?:^|[\])]:?|\d[:Z]|\[A|\[0m) *\d+%\|[^|]*\| *(\d{1,12})/(\d{1,12}) \[(?:(\d{1,6}):)?(\d\d):(\d\d)<[^,]*, *(\d{1,9}\.\d+)(s/it|it/s))");
  constexpr std::size_t kLongestBar = 1000;
  if (!line.has("%|")) return std::nullopt;
  const std::string text(line.text.substr(0, kLongestBar));
  std::smatch match;
  if (!std::regex_search(text, match, kBar)) return std::nullopt;
  const double rate = leading_number(match[6].str());
  if (rate == 0) return std::nullopt;
  const double hours = match[3].matched ? leading_number(match[3].str()) : 0;
  return Bar{
      std::stoll(match[1]), std::stoll(match[2]),
      Seconds{(hours * 60 + leading_number(match[4].str())) * 60 + leading_number(match[5].str())},
      Seconds{match[7] == "s/it" ? rate : 1 / rate}};
}

/// The totals at the end of a run.
struct RunTotals {
  Count steps = 0;
  std::optional<Seconds> training;
  Seconds evaluation;
  TrainerRates rates;
};

/// What `trainer_state.json` adds to the output.
struct TrainerState {
  RunTotals totals;
  LoggedSteps steps;
  Count save_steps = 0;
  std::vector<Count> evaluated_at;
  std::optional<Count> micro_batch;
  MetricNames metrics;
};

/// It may be longer than any document of ours, and Python writes NaN and Infinity into it.
Json state_document(const std::shared_ptr<const Source>& file) {
  static const std::regex kNotFinite(R"(: (NaN|-?Infinity))");
  const std::string text = std::regex_replace(file->text, kNotFinite, ": null");
  Json document = Json::parse(text, nullptr, false);
  if (!document.is_object())
    fail({file}, "this state is not a whole JSON object", "copy the file again, once it is saved");
  return document;
}

TrainerState state_in(const std::shared_ptr<const Source>& file) {
  const auto number_in = [&](const Json& map, const std::string& key) {
    if (!map.contains(key) || map[key].is_null()) return 0.0;
    if (!map[key].is_number() || map[key] < 0 || map[key] > kMostSteps)
      fail({file}, fmt::format("a `{}` of this state is not a count or a time", key),
           "give the file as Trainer wrote it");
    return map[key].get<double>();
  };
  const auto count_in = [&](const Json& map, const std::string& key) {
    return static_cast<Count>(number_in(map, key));
  };
  const Json document = state_document(file);
  TrainerState state;
  state.save_steps = count_in(document, "save_steps");
  if (const Count size = count_in(document, "train_batch_size"); size > 0) state.micro_batch = size;
  if (!document.contains("log_history")) return state;
  std::pair<Count, Seconds> before{};
  for (const Json& entry : document["log_history"]) {
    const Count step = count_in(entry, "step");
    for (const auto& item : entry.items()) {
      if (entry.is_object() && !state.metrics.contains(item.key())) {
        const std::size_t at = file->text.find('"' + item.key() + '"');
        state.metrics[item.key()] = {file, at == std::string::npos ? 0 : at + 1, item.key().size()};
      }
      // With several sets to evaluate on, the name of each is in the key.
      if (!item.key().starts_with("eval_") || !item.key().ends_with("_runtime")) continue;
      state.evaluated_at.push_back(step);
      if (step > 0 && !state.totals.training)
        state.totals.evaluation += Seconds{number_in(entry, item.key())};
    }
    if (!entry.contains("train_runtime")) continue;
    const Seconds time{number_in(entry, "train_runtime")};
    if (entry.contains("train_loss")) {
      state.totals.training = time;
      state.totals.steps = step;
      // A run that stops early still has its rates from the steps that were planned.
      const Count planned = std::max(step, count_in(document, "max_steps"));
      state.totals.rates = {time.count(), number_in(entry, "train_samples_per_second"),
                            number_in(entry, "train_steps_per_second"), planned,
                            number_in(entry, "epoch") * planned / std::max<Count>(1, step)};
    } else if (entry.contains("loss") && step > before.first) {
      // With `include_num_input_tokens_seen`, each entry has the time since the process started.
      if (time <= before.second) state.steps.restart();
      state.steps.add(step, (time - before.second) / (step - before.first));
      before = {step, time};
    }
  }
  return state;
}

/// At its default log level, Trainer saves without a word, but the clock jumps.
void mark_jumps(const std::vector<Bar>& bars, LoggedSteps& steps) {
  const std::optional<Seconds> usual = steps.steady_time();
  std::vector<StepSpan>& spans = steps.spans();
  for (std::size_t index = 1; usual && index < spans.size(); ++index) {
    const Seconds expected = *usual * (bars[index].step - bars[index - 1].step);
    if (spans[index].disturbance == Disturbance::none &&
        bars[index].elapsed - bars[index - 1].elapsed > expected * 3 + kClockTick)
      spans[index].disturbance = Disturbance::pause;
  }
}

/// The moving mean remembers a pause for some steps. Over a long stretch the clock is exact enough,
/// and does not. Over a short one, it shows which means are too far off.
LoggedSteps timed_by_clock(const std::vector<Bar>& bars, const LoggedSteps& by_rate) {
  constexpr Seconds kLongEnough{50};
  LoggedSteps steps = by_rate;
  mark_jumps(bars, steps);
  std::vector<StepSpan>& spans = steps.spans();
  for (std::size_t begin = 1; begin < spans.size(); ++begin) {
    std::size_t end = begin;
    while (end < spans.size() && spans[end].disturbance == Disturbance::none &&
           (end == begin || bars[end - 1].elapsed - bars[begin - 1].elapsed < kLongEnough))
      ++end;
    const Seconds stretch = bars[end - 1].elapsed - bars[begin - 1].elapsed;
    const Count count = bars[end - 1].step - bars[begin - 1].step;
    if (count <= 0) continue;
    for (std::size_t index = begin; index < end; ++index) {
      Seconds& time = spans[index].step_time;
      if (stretch >= kLongEnough || (stretch > Seconds{} && time * count > stretch + kClockTick))
        time = stretch / count;
    }
    begin = end - 1;
  }
  return steps;
}

/// Of the bar that is drawn last before a loss is printed, or else of the one that runs longest. A
/// bar that disagrees with the run's own count of its steps is another's.
Count steps_without_header(std::span<const LogLine> lines) {
  std::optional<double> counted;
  double rounding = 0;
  for (const LogLine& line : lines) {
    const auto rate = line.number_after("'train_steps_per_second':");
    const auto time = line.number_after("'train_runtime':");
    if (!rate || !time) continue;
    counted = *rate * *time;
    rounding = 0.001 * (*time + *counted) + 1;
  }
  std::pair<Seconds, Count> longest{};
  Count latest = 0;
  for (const LogLine& line : lines) {
    if (const auto bar = bar_in(line);
        bar && !line.text.ends_with("\x1b[A") &&
        (!counted || std::abs(*counted - static_cast<double>(bar->total)) <= rounding)) {
      longest = std::max(longest, {bar->elapsed, bar->total});
      latest = bar->total;
    }
    if (latest > 0 && line.has("{'loss':")) return latest;
  }
  return longest.second;
}

class TrainerOutput {
 public:
  TrainerOutput(std::span<const LogLine> lines, Imported& job) : job_(job) {
    for (const LogLine& line : lines) read_header(line);
    if (totals.steps == 0) totals.steps = steps_without_header(lines);
    for (const LogLine& line : lines) read(line);
    steps = timed_by_clock(bars_, steps);
    if (micro_batch_ && batch_ && *micro_batch_ > 0 && accumulation_ > 0)
      job.devices = std::max<Count>(1, *batch_ / *micro_batch_ / accumulation_);
  }

  LoggedSteps steps;
  RunTotals totals;

 private:
  void read_header(const LogLine& line) {
    if (const auto size = line.count_after("Instantaneous batch size per device ="))
      job_.scenario["strategy"]["micro_batch"] = *(micro_batch_ = size);
    if (const auto size = line.count_after("distributed & accumulation) ="))
      job_.scenario["workload"]["global_batch"] = *(batch_ = size);
    accumulation_ = line.count_after("Gradient Accumulation steps =").value_or(accumulation_);
    totals.steps = line.count_after("Total optimization steps =").value_or(totals.steps);
  }

  void read(const LogLine& line) {
    if (line.has("***** Running training")) steps.restart();
    if (const auto bar = bar_in(line)) add(*bar, line);
    if (line.has("Saving model checkpoint to")) steps.disturb_next(Disturbance::checkpoint);
    if (const auto time = line.number_after("'eval_runtime':")) {
      steps.disturb_next(Disturbance::evaluation);
      if (!totals.training) totals.evaluation += Seconds{*time};
    }
    if (line.has("'train_runtime':") && line.has("'train_loss':")) {
      totals.training = Seconds{*line.number_after("'train_runtime':")};
      totals.rates = {totals.training->count(),
                      line.number_after("'train_samples_per_second':").value_or(0),
                      line.number_after("'train_steps_per_second':").value_or(0), totals.steps,
                      line.number_after("'epoch':").value_or(0)};
      if (totals.steps == 0)
        totals.steps = std::llround(totals.rates.runtime * totals.rates.steps_per_second);
    }
  }

  void add(const Bar& bar, const LogLine& line) {
    // An evaluation's bar is drawn on the line below, and moves the cursor back up.
    if (bar.total != totals.steps || line.text.ends_with("\x1b[A")) return;
    // It is drawn again after each message.
    if (!bars_.empty() && bar.step == bars_.back().step) return;
    bars_.push_back(bar);
    steps.add(bar.step, bar.step_time);
  }

  Imported& job_;
  std::vector<Bar> bars_;

  std::optional<Count> micro_batch_;
  std::optional<Count> batch_;
  Count accumulation_ = 1;
};

void mark_pauses(const TrainerState& state, LoggedSteps& steps) {
  for (StepSpan& span : steps.spans()) {
    if (span.disturbance != Disturbance::none) continue;
    // A pause after one step is part of the next one's time.
    const auto evaluation = std::ranges::lower_bound(state.evaluated_at, span.first - 1);
    if (evaluation != state.evaluated_at.end() && *evaluation < span.last) {
      span.disturbance = Disturbance::evaluation;
    } else if (state.save_steps > 0 && (span.last - 1) / state.save_steps * state.save_steps >=
                                           std::max<Count>(span.first - 1, 1)) {
      span.disturbance = Disturbance::checkpoint;
    }
  }
}

void settle_trainer_batch(const TrainerRates& rates, Count micro_batch, TrainingLog& log) {
  Json& workload = log.job.scenario["workload"];
  if (workload.contains("global_batch")) return;
  log.batches = batches_from_rates(rates, micro_batch);
  if (log.batches && log.batches->least == log.batches->most)
    workload["global_batch"] = log.batches->least;
}

}  // namespace

bool is_trainer_state(const Source& source) {
  return source.text.find("\"log_history\"") != std::string::npos;
}

bool is_trainer_output(const Source& source) {
  return std::ranges::any_of(
      std::array{"***** Running training", "'train_runtime':", "{'loss':", "s/it]", "it/s]"},
      [&](const char* sign) { return source.text.find(sign) != std::string::npos; });
}

TrainingLog read_trainer_log(const std::shared_ptr<const Source>& output,
                             const std::shared_ptr<const Source>& state_file) {
  TrainerState state = state_file ? state_in(state_file) : TrainerState{};
  std::ranges::sort(state.evaluated_at);
  mark_pauses(state, state.steps);
  RunTotals printed_totals;
  const auto read = [&](std::span<const LogLine> lines) {
    TrainingLog start;
    const TrainerOutput printed(lines, start.job);
    start.steps = printed.steps;
    mark_pauses(state, start.steps);
    settle_trainer_batch(state.totals.training ? state.totals.rates : printed.totals.rates,
                         state.micro_batch.value_or(1), start);
    printed_totals = printed.totals;
    return start;
  };
  TrainingLog log = output ? read_last_start(output, "***** Running training", read) : read({});
  log.job.format = "Trainer's output";
  log.job.scenario["workload"]["software"]["library"] = "transformers";
  if (output) {
    // A job is set up before the line that marks its start.
    const std::vector<LogLine> lines = log_lines(output);
    read_trainer_messages(lines, log);
    add_printed_metrics(lines, state.metrics);
  }
  read_metric_names(state.metrics, log.job);
  if (state.micro_batch) {
    Json& size = log.job.scenario["strategy"]["micro_batch"];
    if (!size.is_null() && size != *state.micro_batch)
      fail({state_file},
           fmt::format("the batch for each device is {} here, but {} in {}", *state.micro_batch,
                       size.dump(), output->name),
           "give the output and the state of one run, or check each by itself");
    size = *state.micro_batch;
  }
  if (state.steps.steady_time() || !output) log.steps = state.steps;
  const RunTotals totals = state.totals.training ? state.totals : printed_totals;
  if (log.steps.steady_time() || !totals.training || totals.steps == 0) return log;
  if (*totals.training <= totals.evaluation)
    fail({output ? output : state_file}, "the evaluations of this run take longer than all of it",
         "a resumed run times only its last part; give its output with the progress bar");
  log.steps.spans() = {{1, totals.steps, (*totals.training - totals.evaluation) / totals.steps}};
  log.caveat =
      "only the whole run is timed. Evaluations are taken off, but the time still holds the "
      "warm-up and any checkpoints, and is too short if the run was resumed";
  return log;
}

}  // namespace rehearse
