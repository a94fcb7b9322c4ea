#pragma once

#include "models/training/job/job.hpp"
#include "tools/io/scenario/keys.hpp"
#include "tools/io/text/validation_error.hpp"

namespace rehearse {

ValueType<Generation> generation_type();
ValueType<Reinforcement> reinforcement_type();
ValueType<EngineStrategy> engine_strategy_type();

/// Fills in the lengths and the batch of a task that generates, and refuses these keys on any
/// other.
void settle_generation(Workload& workload, Fields& fields);

/// Of the keys of `strategy.generation`.
std::optional<ValidationError> validate_engine(const Workload& workload, const Cluster& cluster,
                                               const std::optional<EngineStrategy>& engine);

}  // namespace rehearse
