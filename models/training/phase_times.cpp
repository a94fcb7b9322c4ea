#include "models/training/phase_times.hpp"

#include <numeric>

namespace rehearse {
namespace {

template <class Enum>
Seconds sum_of(const Table<Enum, Seconds>& times) {
  return std::accumulate(times.values.begin(), times.values.end(), Seconds{});
}

/// What the trainer does between two transfers of weights.
Seconds training_time(const PhaseTimes& phases) {
  return phases[StepPhase::rewards] + phases[StepPhase::log_probs] + phases[StepPhase::critic] +
         phases[StepPhase::update];
}

}  // namespace

PhaseTimes phase_times(const std::vector<PhaseWork>& phases, const Workload& workload,
                       const WorkTimes& times) {
  const auto updates = static_cast<double>(workload.rl.updates);
  const std::array by_kind{times.generation, times.rewards, times.forward * updates,
                           times.update * updates, times.weight_sync};
  PhaseTimes all;
  for (const PhaseWork& work : phases) {
    if (!work.is_interleaved) all[work.phase] += by_kind.at(static_cast<std::size_t>(work.kind));
  }
  return all;
}

Seconds step_time_of(const PhaseTimes& phases, const Job& job) {
  if (!generates_ahead(job)) return sum_of(phases);
  return std::max(phases[StepPhase::generation], training_time(phases)) +
         phases[StepPhase::weight_sync];
}

Breakdown breakdown_of(const PhaseTimes& phases, const Job& job, const Breakdown& update,
                       Seconds tail) {
  Breakdown step;
  // The critic is trained as the policy is.
  const Seconds updates =
      phases[StepPhase::update] * (phases[StepPhase::critic] > Seconds{} ? 2 : 1);
  for (const TimeCategory category : all_of<TimeCategory>()) {
    if (updates > Seconds{}) step[category] = update[category] * (updates / sum_of(update));
  }
  step[TimeCategory::rewards] = phases[StepPhase::rewards];
  step[TimeCategory::log_probs] = phases[StepPhase::log_probs] +
                                  (phases[StepPhase::critic] + phases[StepPhase::update] - updates);
  step[TimeCategory::weight_sync] = phases[StepPhase::weight_sync];
  const Seconds awaited =
      generates_ahead(job)
          ? std::max(Seconds{}, phases[StepPhase::generation] - training_time(phases))
          : phases[StepPhase::generation];
  step[TimeCategory::tail] = std::min(tail, awaited);
  step[TimeCategory::generation] = awaited - step[TimeCategory::tail];
  return step;
}

StepTrace with_phases(StepTrace trace, const Breakdown& step) {
  std::vector<StepTrace::Span> before;
  Seconds start;
  for (const TimeCategory its : {TimeCategory::generation, TimeCategory::tail,
                                 TimeCategory::rewards, TimeCategory::log_probs}) {
    if (step[its] > Seconds{}) before.push_back({its, start, start + step[its]});
    start += step[its];
  }
  const Seconds length = sum_of(step) - trace.left_out;
  const Seconds sync = length - step[TimeCategory::weight_sync];
  if (trace.devices.empty()) trace.devices = {{0, 0, {{"compute", {}}}}};
  for (StepTrace::Device& device : trace.devices) {
    for (StepTrace::Stream& stream : device.streams) {
      for (StepTrace::Span& span : stream.spans) {
        span.start += start;
        span.end += start;
      }
    }
    std::vector<StepTrace::Span>& spans = device.streams.front().spans;
    spans.insert(spans.begin(), before.begin(), before.end());
    // The further updates repeat the first.
    if (sync - start - trace.length > 1e-3 * length)
      spans.push_back({TimeCategory::compute, start + trace.length, sync});
    if (length > sync) spans.push_back({TimeCategory::weight_sync, sync, length});
  }
  const auto delay = [&](StepTrace::LoadChanges& changes) {
    for (auto& [time, load] : changes) time += start;
  };
  for (StepTrace::LinkLoad& link : trace.links) {
    delay(link.changes);
    link.mean *= (sync + trace.left_out - start) / sum_of(step);
  }
  for (StepTrace::LoadChanges& changes : trace.loads.values) delay(changes);
  trace.length = length;
  return trace;
}

}  // namespace rehearse
