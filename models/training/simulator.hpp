#pragma once

#include <memory>

#include "models/training/correction.hpp"
#include "models/training/engine_sharing.hpp"
#include "models/training/update_simulator.hpp"

namespace rehearse {

/// The values of `strategy.generation` that a search tries. Devices are set apart only where
/// generation may run ahead, since shared ones are else never slower.
std::vector<std::optional<EngineStrategy>> engine_splits(
    const Workload& workload, const Cluster& cluster, const std::optional<EngineStrategy>& pinned);

/// Simulates strategies for one workload on one cluster, and keeps what they have in common. Every
/// strategy must be legal (see `validate_strategy`). All calls are safe from several threads.
class Simulator {
 public:
  /// The coefficients must outlive it.
  Simulator(std::shared_ptr<const Workload> workload, std::shared_ptr<const Cluster> cluster,
            const Coefficients& coefficients);
  /// For another cluster of the same devices. The two share the costs of their layers.
  Simulator(const Simulator& sibling, std::shared_ptr<const Cluster> cluster);

  /// Open keys get the format's defaults, and an open `micro_batch` gets 1.
  [[nodiscard]] Job job(const StrategyRequest& request) const;
  /// The same with the fastest micro-batch that is safe, or failing that, that fits.
  [[nodiscard]] Job with_best_micro_batch(Job job) const;

  [[nodiscard]] bool has_own_runs() const { return correction_ && correction_->has_own_runs(); }
  /// The plans of this workload and cluster that measured runs have timed.
  [[nodiscard]] std::vector<Job> measured_jobs() const;

  [[nodiscard]] MemoryReport memory(const Job& job) const;
  /// Whether its memory is at least as safe as `fit`.
  [[nodiscard]] bool fits(const Job& job, Fit fit) const;
  /// Lower bounds on `step_time`: from each device's own links alone, and from the folded network.
  [[nodiscard]] Seconds quick_bound(const Job& job, BoundScope scope = {}) const;
  [[nodiscard]] Seconds bound(const Job& job) const;
  [[nodiscard]] Seconds step_time(const Job& job) const;
  /// Without `fold`, every device and every micro-batch is simulated.
  [[nodiscard]] Result simulate(const Job& job, bool fold = true) const;
  [[nodiscard]] StepTrace trace(const Job& job, bool fold = true) const;

  /// A lower bound for any strategy on a cluster of the same devices: the work, shared out evenly.
  /// Zero with faults or unlike pools.
  [[nodiscard]] Seconds compute_bound(const Cluster& cluster,
                                      const std::optional<EngineStrategy>& pinned = {}) const;
  /// A lower bound that holds for any strategy with the job's tensor and context degrees.
  [[nodiscard]] Seconds split_bound(const Job& job) const;
  /// A lower bound that holds for any strategy with the job's degrees, and no smaller micro-batch.
  /// With `is_plain`, this one and the next hold only for pipelines as in `least_bubble`.
  [[nodiscard]] Seconds degrees_bound(const Job& job, bool is_plain = false) const;
  /// A lower bound that holds for any schedule, sharding, recomputation and offload.
  [[nodiscard]] Seconds parallelism_bound(const Job& job, bool is_plain = false) const;

  [[nodiscard]] const LayerCosts& costs(const Job& job) const;
  /// The time that the input pipeline needs for the batch of one step.
  [[nodiscard]] Seconds input_time(const Job& job) const;

 private:
  Simulator(std::shared_ptr<const Workload> workload, std::shared_ptr<const Cluster> cluster,
            const Coefficients& coefficients, const Simulator* sibling);

  /// Calls `use(simulator, job)` with those of the job's update, on the devices that train.
  template <class Use>
  decltype(auto) on_update(const Job& job, Use use) const;
  [[nodiscard]] MemoryReport memory(const Job& job, Fit worst) const;
  [[nodiscard]] std::optional<EngineSharing::Choice> engine_of(const Job& job) const;
  [[nodiscard]] PhaseTimes phases_with(WorkTimes times,
                                       const std::optional<EngineSharing::Choice>& engine) const;
  /// These two are without what measured runs say of the whole step.
  [[nodiscard]] Result uncorrected(const Job& job, bool fold) const;
  [[nodiscard]] Seconds simulated_time(const Job& job, Seconds least_update) const;
  /// A bound on the prediction, which measured runs may lower, from those on the job's update.
  [[nodiscard]] Seconds step_bound_from(const Job& job, WorkTimes times) const;
  /// The same from a bound for the job's degrees, or with `is_coarse`, for any micro-batch of them.
  template <class Bound>
  [[nodiscard]] Seconds step_bound_by(const Job& job, bool is_coarse, Bound bound) const;

  std::shared_ptr<const Workload> workload_;
  std::shared_ptr<const Cluster> cluster_;
  const Coefficients& coefficients_;
  SoftwareStack stack_;
  std::vector<PhaseWork> phases_;
  std::unique_ptr<const Correction> correction_;
  UpdateSimulator updates_;
  /// By the devices that are set apart for generation.
  mutable Memo<Count, std::unique_ptr<const UpdateSimulator>> updates_beside_;
  /// Null for a task that does not generate. Siblings share it.
  std::shared_ptr<const EngineSharing> engines_;
};

}  // namespace rehearse
