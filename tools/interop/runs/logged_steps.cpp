#include "tools/interop/runs/logged_steps.hpp"

#include <algorithm>
#include <utility>

namespace rehearse {

void LoggedSteps::add(Count step, Seconds step_time) {
  // Kernels are chosen and compiled, and the optimizer's state is made, in the first few.
  constexpr Count kWarmUpSteps = 3;
  if (!spans_.empty() && step < spans_.back().last) restart();
  const bool follows = !spans_.empty() && spans_.back().last <= step;
  const Count first = follows ? std::min(spans_.back().last + 1, step) : 1;
  const bool is_first = !started_at_;
  if (is_first) started_at_ = step;
  const Disturbance cause = std::exchange(next_, Disturbance::none);
  // The first line of a resumed run does not say where it began.
  const bool warms_up = is_first || first <= kWarmUpSteps || step < *started_at_ + kWarmUpSteps;
  spans_.push_back({first, step, step_time, warms_up ? Disturbance::warm_up : cause});
}

void LoggedSteps::disturb(Count step, Disturbance cause) {
  for (auto span = spans_.rbegin(); span != spans_.rend() && span->last >= step; ++span) {
    if (span->first <= step && span->disturbance == Disturbance::none) span->disturbance = cause;
  }
}

std::optional<Seconds> LoggedSteps::steady_time() const {
  std::vector<Seconds> times;
  for (const StepSpan& span : spans_) {
    if (span.disturbance == Disturbance::none) times.push_back(span.step_time);
  }
  if (times.empty()) return std::nullopt;
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

std::vector<StepSpan> joined(const std::vector<StepSpan>& spans) {
  std::vector<StepSpan> all;
  for (const StepSpan& span : spans) {
    if (all.empty() || all.back().disturbance != span.disturbance ||
        all.back().last + 1 != span.first) {
      all.push_back(span);
      continue;
    }
    StepSpan& whole = all.back();
    const double share =
        static_cast<double>(span.last - whole.last) / (span.last - whole.first + 1);
    whole.step_time += (span.step_time - whole.step_time) * share;
    whole.last = span.last;
  }
  return all;
}

}  // namespace rehearse
