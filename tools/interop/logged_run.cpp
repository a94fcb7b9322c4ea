#include "tools/interop/logged_run.hpp"

#include <fmt/format.h>

#include "tools/interop/import.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/scenario/cluster_keys.hpp"

namespace rehearse {
namespace {

Node reread(const Json& scenario, const Source& log) {
  return parse_json(
      std::make_shared<const Source>(Source{"the scenario from " + log.name, scenario.dump()}));
}

/// `beside` has the user's keys.
void refuse_other_batch(const Json& logged, const Node& beside, const std::string& log_name) {
  for (const auto& [section, key] : {std::pair{"workload", "global_batch"},
                                     {"workload", "seq_len"},
                                     {"strategy", "micro_batch"}}) {
    const Node* given = beside.find(section) != nullptr ? beside.find(section)->find(key) : nullptr;
    if (given == nullptr || !logged.contains(section) || !logged[section].contains(key)) continue;
    if (logged[section][key] == read_count(*given, 1, 1'000'000'000)) continue;
    fail(given->at,
         fmt::format("`{}` is {} here, but {} in {}", key, given->text, logged[section][key].dump(),
                     log_name),
         "give the scenario of the job that ran, or leave the key to the log");
  }
}

/// What torchtitan calls `tps`, turned round.
double tokens_per_device(const Json& scenario, const Source& log, const Catalog& catalog) {
  const Node document = reread(scenario, log);
  const auto count_of = [&](std::string_view key) {
    const Node* value = document.find("workload")->find(key);
    if (value == nullptr || document.find("cluster") == nullptr) {
      fail({std::make_shared<const Source>(Source{log.name, ""})},
           "this log has tokens per second, but not the batch or the devices that make them a step "
           "time",
           "give the log from its start, or a scenario beside it with `global_batch`, `seq_len` "
           "and `cluster`");
    }
    return static_cast<double>(read_count(*value, 1, 1'000'000'000));
  };
  const double tokens = count_of("global_batch") * count_of("seq_len");
  return tokens / device_count(read_cluster(*document.find("cluster"), catalog));
}

}  // namespace

TrainingLog read_training_log(const std::shared_ptr<const Source>& source,
                              const std::shared_ptr<const Source>& state, const Catalog& catalog) {
  if (is_trainer_state(*source)) return read_trainer_log(nullptr, source);
  if (is_megatron_log(*source)) return read_megatron_log(source, catalog);
  return is_torchtitan_log(*source) ? read_torchtitan_log(source) : read_trainer_log(source, state);
}

Imported job_in_log(TrainingLog& log, const std::shared_ptr<const Source>& source,
                    const Node* beside, const std::vector<Setting>& settings,
                    const Catalog& catalog) {
  if (log.steps.spans().empty()) {
    fail({source}, "this log has no step's time",
         is_trainer_state(*source)
             ? "a checkpoint's state has none; give the one that `trainer.save_state()` writes "
               "after "
               "training, or Trainer's output with its progress bar"
             : "give a log that reaches some training steps; Trainer prints its progress bar on "
               "standard error");
  }
  if (!log.steps.steady_time()) {
    fail({source}, "every timed step of this log is part of the warm-up, or follows a pause",
         "let the job run for more steps, or log more often");
  }
  if (beside != nullptr) refuse_other_batch(log.job.scenario, *beside, source->name);
  Node set{Node::Kind::map};
  for (const Setting& setting : settings) apply_setting(set, setting.text, setting.origin);
  refuse_other_batch(log.job.scenario, set, source->name);
  Imported job = settle_import(log.job, *source, beside, settings, catalog);
  if (log.job.devices && job.scenario.contains("cluster")) {
    const Count devices =
        device_count(read_cluster(*reread(job.scenario, *source).find("cluster"), catalog));
    if (devices != *log.job.devices)
      fail({source, 0, 0},
           fmt::format("this job ran on {} devices, but the cluster given has {}", *log.job.devices,
                       devices),
           "give the cluster that it ran on, or name only the machine");
  }
  if (log.per_token) {
    const double tokens = tokens_per_device(job.scenario, *source, catalog);
    for (StepSpan& span : log.steps.spans()) span.step_time *= tokens;
    log.per_token = false;
  }
  job.scenario["measured"]["step_time"] = log.steps.steady_time()->count();
  return job;
}

}  // namespace rehearse
