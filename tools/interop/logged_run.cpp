#include "tools/interop/logged_run.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "models/workload/model_facts.hpp"
#include "tools/interop/import.hpp"
#include "tools/interop/logs/logged_machine.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/workload_keys.hpp"
#include "tools/io/text/words.hpp"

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

/// Those of a step that its rate counts.
double tokens_in_rate(const Json& scenario, const Source& log, bool is_total,
                      const Catalog& catalog) {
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
  return is_total ? tokens
                  : tokens / device_count(read_cluster(*document.find("cluster"), catalog));
}

void refuse_batch_off_rates(const TrainingLog& log, const Node& workload,
                            const std::shared_ptr<const Source>& source) {
  if (!log.batches) return;
  const Node* given = workload.find("global_batch");
  const Count batch = given != nullptr ? read_count(*given, 1, kMaxBatch) : 0;
  if (log.batches->least <= batch && batch <= log.batches->most) return;
  const std::string range = log.batches->most > kMaxBatch / 2
                                ? fmt::format("{} or more", log.batches->least)
                                : fmt::format("{} to {}", log.batches->least, log.batches->most);
  fail(
      {source, 0, 0},
      given != nullptr
          ? fmt::format("this log's rates mean a global batch of {}, but {} is given", range, batch)
          : fmt::format("this log's rates tell only that its global batch is {}", range),
      "give the batch that it ran with, as in `--set workload.global_batch=N`");
}

/// Other settings of the model, or other adapters, show only in these counts.
void note_other_parameters(const TrainingLog& log, const Node& workload, const Catalog& catalog,
                           std::vector<std::string>& notes) {
  if (workload.find("model") == nullptr || (!log.parameters && !log.trainable_parameters)) return;
  const ModelFacts facts = facts_of(read_workload(workload, catalog));
  const auto compare = [&](std::optional<Count> logged, Count own, std::string_view what) {
    if (logged && std::abs(*logged - own) > own / 20)
      notes.push_back(fmt::format("the scenario's {} {}, though the log counts {}", count_text(own),
                                  what, count_text(*logged)));
  };
  compare(log.parameters, facts.parameters, "parameters");
  compare(log.trainable_parameters, facts.trainable_parameters, "trainable parameters");
}

}  // namespace

void refuse_untimed(const TrainingLog& log, const std::shared_ptr<const Source>& source) {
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
}

bool gives_machine(const Node* beside, const std::vector<Setting>& settings) {
  const Node* cluster = beside != nullptr ? beside->find("cluster") : nullptr;
  const auto is_more_than_a_count = [](const Node& its) { return its.key != "nodes"; };
  return (cluster != nullptr && std::ranges::any_of(cluster->children, is_more_than_a_count)) ||
         std::ranges::any_of(settings, [](const Setting& its) {
           return its.text.starts_with("cluster") && !its.text.starts_with("cluster.nodes");
         });
}

TrainingLog read_training_log(const std::shared_ptr<const Source>& source,
                              const std::shared_ptr<const Source>& state, const Catalog& catalog) {
  if (is_trainer_state(*source)) return read_trainer_log(nullptr, source);
  if (is_step_log(*source)) return read_step_log(source);
  if (is_megatron_log(*source)) return read_megatron_log(source, catalog);
  return is_torchtitan_log(*source) ? read_torchtitan_log(source) : read_trainer_log(source, state);
}

Imported job_in_log(TrainingLog& log, const std::shared_ptr<const Source>& source,
                    const Node* beside, const std::vector<Setting>& settings,
                    const Catalog& catalog) {
  const bool is_timed = log.steps.steady_time().has_value();
  if (!log.out_of_memory) refuse_untimed(log, source);
  if (!gives_machine(beside, settings)) name_logged_machine(log, catalog);
  if (beside != nullptr) refuse_other_batch(log.job.scenario, *beside, source->name);
  Node set{Node::Kind::map};
  for (const Setting& setting : settings) apply_setting(set, setting.text, setting.origin);
  refuse_other_batch(log.job.scenario, set, source->name);
  Imported job = settle_import(log.job, *source, beside, settings, catalog);
  const Node document = reread(job.scenario, *source);
  if (const Node* given = document.find("cluster")) {
    const Cluster cluster = read_cluster(*given, catalog);
    if (const Count devices = device_count(cluster); devices != log.job.devices.value_or(devices))
      fail({source, 0, 0},
           fmt::format("this job ran on {} devices, but the cluster given has {}", *log.job.devices,
                       devices),
           "give the cluster that it ran on, or name only the machine");
    note_other_accelerator(log, cluster.pools.front().machine, catalog, job.assumed);
  }
  refuse_batch_off_rates(log, *document.find("workload"), source);
  note_other_parameters(log, *document.find("workload"), catalog, job.assumed);
  if (!is_timed) {
    job.scenario["measured"] = {{"fits", false}};
    return job;
  }
  if (log.out_of_memory)
    job.assumed.push_back(
        fmt::format("it fits, since it took steady steps before it ran out of memory on line {}",
                    line_of(*log.out_of_memory)));
  if (log.per_token) {
    const double tokens = tokens_in_rate(job.scenario, *source, log.has_total_rate, catalog);
    for (StepSpan& span : log.steps.spans()) span.step_time *= tokens;
    log.per_token = false;
  }
  job.scenario["measured"]["step_time"] = log.steps.steady_time()->count();
  return job;
}

}  // namespace rehearse
