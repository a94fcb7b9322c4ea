#include <fmt/format.h>

#include "models/training/cost/stages.hpp"
#include "models/training/simulator.hpp"
#include "models/training/stage_balance.hpp"
#include "tools/analysis/explain/sensitivity.hpp"
#include "tools/io/framework/supports.hpp"

namespace rehearse {
namespace {

class StrategyTrials {
 public:
  explicit StrategyTrials(const Job& job) : job_(job), given_(job.strategy) {}

  std::vector<Trial> list() && {
    for (const Count size : {given_.micro_batch * 2, given_.micro_batch / 2}) {
      if (size > 0) add(fmt::format("micro_batch={}", size)).micro_batch = size;
    }
    add_degree("tensor", &Strategy::tensor);
    add_degree("pipeline", &Strategy::pipeline);
    add_degree("context", &Strategy::context);
    add_experts();
    add_schedules();
    add_each_other("recompute", &Strategy::recompute);
    add_state_traffic();
    add_tensor_traffic();
    add_workloads();
    return std::move(trials_);
  }

 private:
  Strategy& add(const std::string& setting) {
    trials_.push_back({"strategy." + setting, std::nullopt, job_});
    return trials_.back().job.strategy;
  }

  template <class Enum>
  void add_each_other(std::string_view key, Enum Strategy::*field) {
    for (const Enum value : all_of<Enum>()) {
      if (value == given_.*field) continue;
      Strategy& strategy = add(fmt::format("{}={}", key, name_of(value)));
      strategy.*field = value;
      if (strategy.recompute != Recompute::full) strategy.recompute_layers.reset();
    }
  }

  /// The data degree takes what is left.
  void add_degree(std::string_view key, Count Strategy::*field) {
    const Count now = given_.*field;
    for (const bool up : {true, false}) {
      if ((up ? given_.data : now) % 2 != 0) continue;
      const Count degree = up ? now * 2 : now / 2;
      Strategy& strategy = add(fmt::format("{}={}", key, degree));
      set_data_degree(strategy, given_.data * now / degree,
                      field == &Strategy::context ? degree : given_.context,
                      job_.workload->global_batch);
      strategy.*field = degree;
      if (given_.expert_tensor == given_.tensor) strategy.expert_tensor = strategy.tensor;
      if (field == &Strategy::pipeline) strategy.layers_per_stage.clear();
    }
  }

  void add_experts() {
    if (experts_of(job_.workload->model) == nullptr) return;
    for (const Count degree : {given_.expert * 2, given_.expert / 2}) {
      if (degree == 0) continue;
      Strategy& strategy = add(fmt::format("expert={}", degree));
      strategy.expert = degree;
      if (given_.expert == 1) strategy.expert_dispatch = job_.stack.expert_dispatch;
    }
  }

  void add_schedules() {
    if (given_.pipeline == 1) return;
    const std::vector<const Schedule*> own = Support::for_search(job_).schedules_to_search();
    for (const Schedule* schedule : schedules()) {
      if (schedule->superseded_by != nullptr ||
          (!schedule->searched_by_default && std::ranges::count(own, schedule) == 0))
        continue;
      const bool deepens = schedule->chunks == kAnyChunks &&
                           (schedule == given_.schedule || given_.virtual_stages == 1);
      if (schedule == given_.schedule && !deepens) continue;
      const Count chunks = schedule->chunks != kAnyChunks
                               ? schedule->chunks
                               : given_.virtual_stages * (deepens ? 2 : 1);
      Strategy& strategy = add(deepens ? fmt::format("virtual_stages={}", chunks)
                                       : fmt::format("schedule={}", name_of(schedule)));
      strategy.schedule = schedule;
      strategy.virtual_stages = chunks;
      if (chunks != given_.virtual_stages) strategy.layers_per_stage.clear();
    }
  }

  void add_state_traffic() {
    if (offloads(given_)) add("offload=none").offload = {};
    if (replica_count(given_) == 1) return;
    add_each_other("sharding", &Strategy::sharding);
    if (job_.cluster->servers) add_each_other("sync", &Strategy::sync);
    if (job_.workload->model.recommender() != nullptr)
      add_each_other("embeddings", &Strategy::embeddings);
    if (!given_.overlap_gradients) add("overlap_gradients=true").overlap_gradients = true;
    const Precision narrow =
        job_.stack.precision == Precision::fp16 ? Precision::fp16 : Precision::bf16;
    if (given_.gradient_precision == Precision::fp32)
      add(fmt::format("gradient_precision={}", name_of(narrow))).gradient_precision = narrow;
  }

  void add_tensor_traffic() {
    if (given_.tensor == 1 || job_.workload->model.layer_stack == nullptr) return;
    if (!given_.sequence_parallel) {
      add("sequence_parallel=true").sequence_parallel = true;
    } else if (!given_.overlap_tensor) {
      add("overlap_tensor=true").overlap_tensor = true;
    }
  }

  void add_workloads() {
    const auto add_workload = [&](std::string change, const Workload& workload) {
      trials_.push_back({std::move(change), std::nullopt,
                         Job{std::make_shared<const Workload>(workload), job_.cluster,
                             stack_for(workload, *job_.cluster), given_}});
    };
    Workload changed = *job_.workload;
    changed.compiled = true;
    if (!job_.stack.compiled) add_workload("workload.software.compiled=true", changed);
    changed = *job_.workload;
    changed.global_batch *= 2;
    add_workload(fmt::format("workload.global_batch={}", changed.global_batch), changed);
  }

  const Job& job_;
  const Strategy& given_;
  std::vector<Trial> trials_;
};

}  // namespace

std::vector<Trial> strategy_trials(const Job& job, const Coefficients& coefficients) {
  std::vector<Trial> trials = StrategyTrials(job).list();
  const Strategy& given = job.strategy;
  if (given.pipeline == 1 || given.virtual_stages > 1) return trials;
  const Simulator simulator(job.workload, job.cluster, coefficients);
  const std::vector<Count> split = balanced_split(job, simulator.costs(job));
  if (split != layers_per_chunk(job)) {
    trials.push_back(
        {fmt::format("strategy.layers_per_stage=[{}]", fmt::join(split, ",")), {}, job, true});
    trials.back().job.strategy.layers_per_stage = split;
  }
  return trials;
}

}  // namespace rehearse
