#include "models/workload/phases.hpp"

#include <algorithm>

namespace rehearse {

std::vector<PhaseWork> phases_of(const Workload& workload) {
  using Kind = PhaseWork::Kind;
  constexpr PhaseWork kUpdate{StepPhase::update, Kind::train};
  if (workload.task == Task::language_modeling) return {kUpdate};
  return {{StepPhase::log_probs, Kind::forward, Role::reference, true}, kUpdate};
}

const PhaseWork* phase_of(Role role, const std::vector<PhaseWork>& phases) {
  const auto found = std::ranges::find(phases, role, &PhaseWork::role);
  return found == phases.end() ? nullptr : &*found;
}

}  // namespace rehearse
