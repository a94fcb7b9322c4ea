#pragma once

#include <memory>
#include <vector>

#include "models/training/result.hpp"

namespace rehearse {

/// What measured runs say of the plans of one workload on one cluster.
class Correction {
 public:
  Correction() = default;
  Correction(const Correction&) = delete;
  Correction& operator=(const Correction&) = delete;
  virtual ~Correction() = default;

  /// How many times longer operators take. It depends on the workload and the device alone, and is
  /// simulated, so that traffic hides behind slower work as it would.
  [[nodiscard]] virtual double slowdown() const = 0;
  /// No plan's step time is less than this share of that simulation's.
  [[nodiscard]] virtual double least_factor() const = 0;
  /// Turns that simulation into the prediction.
  virtual void correct(Result& simulated) const = 0;
  virtual void correct(const Job& job, MemoryReport& memory) const = 0;
  /// Whether this workload has run in this software on such devices, however many.
  [[nodiscard]] virtual bool has_own_runs() const = 0;
  /// Those that have run on this cluster.
  [[nodiscard]] virtual const std::vector<Strategy>& measured_strategies() const = 0;
};

class Measurements {
 public:
  Measurements() = default;
  Measurements(const Measurements&) = delete;
  Measurements& operator=(const Measurements&) = delete;
  virtual ~Measurements() = default;

  /// The job's strategy does not count. Null where no run is of its kind of device.
  [[nodiscard]] virtual std::unique_ptr<const Correction> correction_for(const Job& job) const = 0;
};

}  // namespace rehearse
