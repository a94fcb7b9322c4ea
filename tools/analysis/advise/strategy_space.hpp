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

  /// One plan of each parallelism.
  [[nodiscard]] std::vector<Job> parallelisms() const;

  /// The schedules, stage splits and shardings of a parallelism, before any memory is saved.
  [[nodiscard]] std::vector<Job> layouts(const Job& parallelism) const;

  /// The least recomputation of each kind with which a layout fits. Offload comes last, where
  /// recomputing everything is not enough and the host's memory is known.
  [[nodiscard]] std::vector<Job> fitting(Job layout) const;

  /// False where no plan with these degrees can fit: the state, spread perfectly, is too large, or
  /// the tensors of one operator are.
  [[nodiscard]] bool could_fit(const Job& parallelism) const;

  /// The plan with these degrees that needs least device memory, or near it.
  [[nodiscard]] Job most_frugal(Job parallelism) const;

 private:
  void add_expert_degrees(StrategyRequest request, std::vector<Job>& parallelisms) const;
  void add_micro_batches(StrategyRequest request, std::vector<Job>& parallelisms) const;
  [[nodiscard]] std::vector<Job> schedules(const Job& parallelism) const;
  [[nodiscard]] std::vector<std::pair<Sharding, Count>> shardings(const Job& job) const;
  [[nodiscard]] bool may_offload() const {
    return !pinned_.offload && base_.cluster->pools.front().machine.host_memory.has_value();
  }
  bool add_least_recompute(Job job, std::vector<Job>& jobs) const;
  [[nodiscard]] std::optional<Count> least_recomputed_layers(Job job) const;
  [[nodiscard]] bool fits(const Job& job) const { return simulator_.fits(job, fit_); }

  const Simulator& simulator_;
  StrategyRequest pinned_;
  Job base_;
  Support support_;
  Count devices_;
  Fit fit_;
};

}  // namespace rehearse
