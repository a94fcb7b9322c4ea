#pragma once

#include <memory>

#include "models/training/result.hpp"

namespace rehearse {

/// A workload on no hardware in particular.
struct ModelSummary {
  /// One sample on one GPU that has every precision and kernel.
  Job job;
  ModelFacts facts;
  MemoryReport memory;
};

ModelSummary summarise(const std::shared_ptr<const Workload>& workload,
                       const Coefficients& coefficients);

}  // namespace rehearse
