#include <fmt/ranges.h>

#include "models/training/cost/stages.hpp"
#include "models/training/simulator.hpp"
#include "models/training/stage_balance.hpp"
#include "tools/analysis/explain/sensitivity.hpp"
#include "tools/io/framework/supports.hpp"

namespace rehearse {
namespace {

class Neighbours {
 public:
  Neighbours(const Scenario& scenario, const Job& job)
      : scenario_(scenario), job_(job), given_(job.strategy) {}

  std::vector<Change> list() && {
    if (generates(*job_.workload)) add_engines();
    if (!trains(*job_.workload)) return std::move(changes_);
    add_double_and_half("micro_batch", given_.micro_batch, {});
    add_double_and_half("tensor", given_.tensor, {"data", "shard_group", "expert_tensor"});
    add_double_and_half("pipeline", given_.pipeline, {"data", "shard_group", "layers_per_stage"});
    add_double_and_half("context", given_.context, {"data"});
    if (experts_of(job_.workload->model) != nullptr)
      add_double_and_half("expert", given_.expert, {});
    add_schedules();
    add_each_other("recompute", given_.recompute, {"recompute_layers"});
    add_state_traffic();
    if (given_.tensor > 1 && job_.workload->model.layer_stack &&
        !(given_.sequence_parallel && given_.overlap_tensor))
      add(given_.sequence_parallel ? "overlap_tensor" : "sequence_parallel", true);
    if (!job_.stack.compiled) changes_.emplace_back("workload.software.compiled", true);
    changes_.emplace_back("workload.global_batch", 2 * job_.workload->global_batch);
    return std::move(changes_);
  }

 private:
  using Keys = std::initializer_list<const char*>;

  /// `following` are the keys that have to change with it.
  template <class Value>
  void add(const std::string& key, const Value& value, Keys following = {}) {
    changes_.push_back(Change("strategy." + key, value) + Change::opening(scenario_, following));
  }

  template <class Enum>
  void add_each_other(const char* key, Enum own, Keys following = {}) {
    for (const Enum value : all_of<Enum>()) {
      if (value != own) add(key, name_of(value), following);
    }
  }

  void add_double_and_half(const char* key, Count own, Keys following) {
    add(key, own * 2, following);
    if (own > 1) add(key, own / 2, following);
  }

  void add_engines() {
    const Count tensor = given_.generation->tensor.value_or(1);
    for (const Count other : {2 * tensor, tensor / 2}) {
      if (other > 0)
        changes_.push_back(Change("strategy.generation.tensor", other) +
                           Change("strategy.generation.memory", "null"));
    }
    if (!job_.workload->generation.cuda_graphs)
      changes_.emplace_back("workload.generation.cuda_graphs", true);
  }

  void add_schedules() {
    if (given_.pipeline == 1) return;
    const std::vector<const Schedule*> own = Support::for_search(job_).schedules_to_search();
    for (const Schedule* schedule : schedules()) {
      if (schedule->superseded_by != nullptr ||
          (!schedule->searched_by_default && std::ranges::count(own, schedule) == 0))
        continue;
      if (schedule->chunks == kAnyChunks &&
          (schedule == given_.schedule || given_.virtual_stages == 1)) {
        add("virtual_stages", given_.virtual_stages * 2, {"schedule", "layers_per_stage"});
      } else if (schedule != given_.schedule && schedule->chunks == given_.virtual_stages) {
        add("schedule", name_of(schedule));
      } else if (schedule != given_.schedule) {
        add("schedule", name_of(schedule), {"virtual_stages", "layers_per_stage"});
      }
    }
  }

  void add_state_traffic() {
    if (offloads(given_)) add("offload", "none");
    if (replica_count(given_) == 1) return;
    add_each_other("sharding", given_.sharding);
    if (job_.cluster->servers) add_each_other("sync", given_.sync);
    if (job_.workload->model.recommender() != nullptr)
      add_each_other("embeddings", given_.embeddings);
    if (!given_.overlap_gradients) add("overlap_gradients", true);
    if (given_.gradient_precision == Precision::fp32)
      add("gradient_precision", job_.stack.precision == Precision::fp16 ? "fp16" : "bf16");
  }

  const Scenario& scenario_;
  const Job& job_;
  const Strategy& given_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> nearby_strategies(const Scenario& scenario, const Job& job,
                                      const Coefficients& coefficients) {
  std::vector<Change> changes = Neighbours(scenario, job).list();
  if (job.strategy.pipeline == 1 || job.strategy.virtual_stages > 1) return changes;
  const std::vector<Count> split =
      balanced_split(job, Simulator(job.workload, job.cluster, coefficients).costs(job));
  if (split != layers_per_chunk(job))
    changes.emplace_back("strategy.layers_per_stage", fmt::format("[{}]", fmt::join(split, ",")));
  return changes;
}

}  // namespace rehearse
