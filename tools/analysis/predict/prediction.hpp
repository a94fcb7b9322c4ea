#pragma once

#include "models/collective/lone_collective.hpp"
#include "models/training/lowering/step_trace.hpp"
#include "models/training/result.hpp"
#include "tools/analysis/predict/context.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {

/// Simulates a legal job, and notes what was assumed.
Result predict(const Job& job, const Context& context);

/// Each throws `InputError` for a scenario that cannot run as it is written, or is too large.
Job described_job(const Scenario& scenario, const Coefficients& coefficients);
Result predict_training(const Scenario& scenario, const Coefficients& coefficients,
                        bool fold = true);
/// The same, with the exports that take it.
Result predict_training(const Scenario& scenario, const Context& context, bool fold = true);
CollectiveResult predict_collective(const Scenario& scenario, const Coefficients& coefficients,
                                    bool fold = true);

StepTrace trace_of(const Job& job, const Coefficients& coefficients, bool fold = true);

}  // namespace rehearse
