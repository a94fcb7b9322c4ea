#pragma once

#include "models/training/result.hpp"
#include "tools/analysis/predict/context.hpp"
#include "tools/interop/runs/measured_runs.hpp"

namespace rehearse {

enum class Cause : std::uint8_t {
  host,
  input,
  straggler,
  network,
  kernels,
  memory,
  strategy,
  unknown
};
constexpr auto names_of(Cause /*tag*/) {
  return spelled("host", "input", "straggler", "network", "kernels", "memory", "strategy",
                 "unknown");
}

struct Suspect {
  Cause cause;
  /// The most that it may account for in a step. Those of several suspects may overlap.
  Seconds time;
  std::string evidence;
  std::string to_try;
  std::optional<Count> rank{};
};

/// The parts of a step that a trace and a simulation can both show.
enum class StepPart : std::uint8_t { work, communication, input, idle };
constexpr auto names_of(StepPart /*tag*/) {
  return spelled("work", "communication", "input", "idle");
}
using StepParts = Table<StepPart, Seconds>;

StepParts parts_of(const Activities& measured);
/// A pipeline's bubble is spent inside its send and receive kernels.
StepParts parts_of(const Result& predicted);

struct Diagnosis {
  MeasuredRun run;
  /// That of the traces, if there are any, since they explain only their own.
  Seconds step_time;
  std::optional<Count> steps{};
  /// The mean over the traced ranks, but for a straggler.
  std::optional<Activities> activities{};
  std::optional<Result> predicted{};
  /// Most time first.
  std::vector<Suspect> suspects{};
};

/// Throws `InputError` for a run without a step time.
Diagnosis diagnose(const MeasuredRun& run, const Context& context);

/// From a step time alone. Nothing where the prediction explains it.
std::vector<Suspect> suspects_for_gap(const MeasuredRun& run, const Result& predicted);

/// Less than this share of a step makes no suspect.
inline constexpr double kLeastSuspected = 0.03;

}  // namespace rehearse
