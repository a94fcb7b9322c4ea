#pragma once

#include <optional>
#include <vector>

#include "models/training/simulator.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/scenario/validation.hpp"

namespace rehearse {

struct SpaceRules {
  /// The servers are no parameter servers.
  bool only_reducers = false;
  /// Keeps to what this software takes. Without it, the scenario's framework decides.
  const Framework* software = nullptr;
  /// The worst that counts as fitting.
  Fit fit = Fit::tight;
};

/// The legal strategies of one cluster, with the keys of a request pinned. They are grouped by
/// parallelism: the degrees and the micro-batch, which fix the cost of each layer.
class StrategySpace {
 public:
  StrategySpace(const Simulator& simulator, const StrategyRequest& pinned,
                const SpaceRules& rules = {});

  /// One job for each pair of tensor and context degrees. Its other keys mean nothing yet.
  [[nodiscard]] std::vector<Job> splits() const;
  /// One job for each set of degrees of a split, with the smallest micro-batch.
  [[nodiscard]] std::vector<Job> degrees(const Job& split) const;
  /// One plan of each parallelism: with these degrees, and with any.
  [[nodiscard]] std::vector<Job> parallelisms(Job degrees) const;
  [[nodiscard]] std::vector<Job> parallelisms() const;
  /// The schedules, stage splits and orders of axes of a parallelism.
  [[nodiscard]] std::vector<Job> schedules(const Job& parallelism) const;
  /// Whether all of those, with this or a larger micro-batch, have one chunk a stage and defer no
  /// weight gradients.
  [[nodiscard]] bool has_plain_pipeline(const Job& parallelism) const;
  /// The shardings of a schedule, before any memory is saved.
  [[nodiscard]] std::vector<Job> layouts(Job schedule) const;

  /// Those that have been timed, which may be faster than the rules above would have them. For a
  /// task that only generates, its one plan.
  [[nodiscard]] std::vector<Job> measured_plans() const;

  struct Savings {
    /// The least recomputation of each kind that fits, with the activations on the device or on
    /// the host.
    std::vector<Job> plans;
    /// The layout with some of its state on the host, whose own savings are still to be found.
    std::vector<Job> offloaded;
  };
  /// Nothing is saved where the layout fits as it is.
  [[nodiscard]] Savings fitting(const Job& layout) const;

  /// False where all the devices and hosts together cannot hold the state.
  [[nodiscard]] bool could_fit() const;
  /// False where no plan with these degrees can fit, whatever its micro-batch.
  [[nodiscard]] bool could_hold_state(const Job& degrees) const;
  /// False where the tensors of one operator are too large.
  [[nodiscard]] bool could_fit(const Job& parallelism) const;

  /// The plan with these degrees that needs least device memory, or near it.
  [[nodiscard]] Job most_frugal(Job parallelism) const;

 private:
  void add_splits(const std::optional<EngineStrategy>& engine, std::vector<Job>& splits) const;
  /// False where the batch or the software leaves a split no degrees.
  [[nodiscard]] bool could_split(Count devices, Count tensor, Count context) const;
  void add_expert_degrees(StrategyRequest request, std::vector<Job>& jobs) const;
  void add_variants(StrategyRequest request, std::vector<Job>& jobs) const;
  [[nodiscard]] std::vector<Job> pipelines(const Job& parallelism) const;
  [[nodiscard]] std::vector<std::pair<Sharding, Count>> shardings(const Job& job) const;
  [[nodiscard]] bool may_offload() const {
    return !pinned_.offload && base_.cluster->pools.front().machine.host_memory.has_value();
  }
  /// A nearly full allocator can cost more than a little more recomputation.
  void add_more_recompute(std::vector<Job>& jobs) const;
  /// Marks the kinds that it finds, and skips those that are marked.
  void add_least_recompute(Job job, Table<Recompute, bool>& found, std::vector<Job>& jobs) const;
  /// False where the state, spread as far as the software can, is too large.
  [[nodiscard]] bool could_hold_state(const Job& job, Sharding most) const;
  [[nodiscard]] bool knows_memory() const;
  [[nodiscard]] std::optional<Count> least_recomputed_layers(Job job) const;
  [[nodiscard]] bool fits(const Job& job) const { return simulator_.fits(job, fit_); }

  const Simulator& simulator_;
  StrategyRequest pinned_;
  Job base_;
  Support support_;
  std::vector<const Schedule*> schedules_;
  Count devices_;
  Fit fit_;
};

}  // namespace rehearse
