#pragma once

#include <memory>
#include <mutex>

#include "models/memo.hpp"
#include "models/training/bound/step_bound.hpp"
#include "models/training/result.hpp"

namespace rehearse {

/// One optimizer update on the devices that train: all of a plain step, and one phase of others.
/// `Simulator` explains the functions of the same names.
class UpdateSimulator {
 public:
  /// `slowdown` is as in `DeviceModel`. A sibling is for the same devices, and shares its costs.
  UpdateSimulator(const Job& job, const Coefficients& coefficients, double slowdown,
                  const UpdateSimulator* sibling);

  [[nodiscard]] const std::shared_ptr<const Cluster>& cluster() const { return cluster_; }
  [[nodiscard]] const LayerCosts& costs(const Job& job) const;
  /// The report is whole only if it is no worse than `worst`.
  [[nodiscard]] MemoryReport memory(const Job& job, Fit worst) const;
  [[nodiscard]] Seconds input_time(const Job& job) const;

  /// These leave the input pipeline out. `pressure` is that of the job's `MemoryReport`.
  [[nodiscard]] Seconds time(const Job& job, double pressure) const;
  [[nodiscard]] Seconds bound(const Job& job) const;
  /// Of the forward passes alone, and a bound on that for any schedule and sharding.
  [[nodiscard]] Seconds forward_time(const Job& job) const;
  [[nodiscard]] Seconds forward_bound(const Job& job) const;

  /// Fills in the time, the breakdown and the transfers of a result that has its memory.
  void simulate(const Job& job, bool fold, Result& result) const;
  [[nodiscard]] StepTrace trace(const Job& job, double pressure, bool fold) const;

  /// Of the update and of its forward passes, with the work shared out evenly over that many
  /// devices.
  [[nodiscard]] WorkTimes compute_bound(const Cluster& cluster, Count devices) const;
  [[nodiscard]] Seconds split_bound(Job job) const;
  [[nodiscard]] Seconds degrees_bound(const Job& job, double bubble) const;
  [[nodiscard]] Seconds parallelism_bound(const Job& job, double bubble) const;
  [[nodiscard]] Seconds quick_bound(const Job& job, BoundScope scope) const;

 private:
  [[nodiscard]] const LayerCosts& costs(const Split& split) const;
  [[nodiscard]] Plan plan(const Job& job, double pressure = 0) const;
  /// Empty without parameter servers.
  [[nodiscard]] const std::vector<double>& shares_of(const Job& job) const;
  [[nodiscard]] const LayerCosts& least_costs(const Job& job) const;
  [[nodiscard]] const Layout& layout(const Job& job) const;

  std::shared_ptr<const Workload> workload_;
  std::shared_ptr<const Cluster> cluster_;
  const Coefficients& coefficients_;
  SoftwareStack stack_;
  Network network_;
  std::vector<DeviceModel> devices_;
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
