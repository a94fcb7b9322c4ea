#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "models/memo.hpp"
#include "models/training/bound/step_bound.hpp"
#include "models/training/correction.hpp"
#include "models/training/lowering/step_trace.hpp"
#include "models/training/result.hpp"

namespace rehearse {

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
  [[nodiscard]] Seconds compute_bound(const Cluster& cluster) const;
  /// A lower bound that holds for any strategy with the job's tensor and context degrees.
  [[nodiscard]] Seconds split_bound(Job job) const;
  /// A lower bound that holds for any strategy with the job's degrees, and no smaller micro-batch.
  [[nodiscard]] Seconds degrees_bound(const Job& job) const;
  /// A lower bound that holds for any schedule, sharding, recomputation and offload.
  [[nodiscard]] Seconds parallelism_bound(const Job& job) const;

  [[nodiscard]] const LayerCosts& costs(const Job& job) const;
  /// The time that the input pipeline needs for the batch of one step.
  [[nodiscard]] Seconds input_time(const Job& job) const;

 private:
  [[nodiscard]] const LayerCosts& costs(const Split& split) const;
  [[nodiscard]] Plan plan(const Job& job) const;
  /// With what depends on its memory.
  [[nodiscard]] Plan timed_plan(const Job& job) const;
  /// Empty without parameter servers.
  [[nodiscard]] const std::vector<double>& shares_of(const Job& job) const;
  [[nodiscard]] MemoryReport memory(const Job& job, Fit worst) const;
  [[nodiscard]] const LayerCosts& least_costs(const Job& job) const;
  /// A bound on the simulation as one on the prediction, which measured runs may lower.
  [[nodiscard]] Seconds corrected(Seconds bound) const {
    return correction_ ? bound * correction_->least_factor() : bound;
  }
  [[nodiscard]] const Layout& layout(const Job& job) const;

  std::shared_ptr<const Workload> workload_;
  std::shared_ptr<const Cluster> cluster_;
  const Coefficients& coefficients_;
  SoftwareStack stack_;
  Network network_;
  std::vector<DeviceModel> devices_;
  std::unique_ptr<const Correction> correction_;
  MemoryModel memory_model_;
  StepConstants constants_;
  CommLowerBound comm_bound_;
  /// Made when they are first needed.
  mutable std::once_flag has_shares_;
  mutable std::vector<double> server_shares_;

  std::shared_ptr<Memo<Split, LayerCosts>> costs_ = std::make_shared<Memo<Split, LayerCosts>>();
  std::shared_ptr<Memo<Split, LayerCosts>> least_costs_ =
      std::make_shared<Memo<Split, LayerCosts>>();
  mutable Memo<ProcessGrid, Layout> layouts_;
};

}  // namespace rehearse
