#include "models/workload/phases.hpp"

#include <algorithm>

namespace rehearse {

std::vector<PhaseWork> phases_of(const Workload& workload) {
  using Kind = PhaseWork::Kind;
  constexpr PhaseWork kUpdate{StepPhase::update, Kind::train};
  constexpr PhaseWork kGeneration{StepPhase::generation, Kind::generate};
  if (workload.task == Task::language_modeling) return {kUpdate};
  if (workload.task == Task::dpo)
    return {{StepPhase::log_probs, Kind::forward, Role::reference, true}, kUpdate};
  if (workload.task == Task::generation) return {kGeneration};
  std::vector<PhaseWork> phases{
      kGeneration, {StepPhase::rewards, Kind::score}, {StepPhase::log_probs, Kind::forward}};
  if (workload.rl.reference_model)
    phases.push_back({StepPhase::log_probs, Kind::forward, Role::reference});
  if (workload.task == Task::ppo)
    phases.insert(phases.end(), {{StepPhase::critic, Kind::forward, Role::critic},
                                 {StepPhase::critic, Kind::train, Role::critic}});
  phases.insert(phases.end(), {kUpdate, {StepPhase::weight_sync, Kind::send_weights}});
  return phases;
}

const PhaseWork* phase_of(Role role, const std::vector<PhaseWork>& phases) {
  const auto found = std::ranges::find(phases, role, &PhaseWork::role);
  return found == phases.end() ? nullptr : &*found;
}

}  // namespace rehearse
