#pragma once

#include <vector>

#include "models/workload/workload.hpp"

namespace rehearse {

enum class StepPhase : std::uint8_t { generation, rewards, log_probs, critic, update, weight_sync };
constexpr auto names_of(StepPhase /*tag*/) {
  return spelled("generation", "rewards", "log_probs", "critic", "update", "weight_sync");
}

/// All three have the shape of the workload's model.
enum class Role : std::uint8_t { policy, reference, critic };

/// What one model does with the whole batch of a step.
struct PhaseWork {
  enum class Kind : std::uint8_t { generate, score, forward, train, send_weights };

  StepPhase phase;
  Kind kind;
  Role role = Role::policy;
  /// It runs within each forward pass of the training, and so has no time of its own.
  bool is_interleaved = false;
};

/// In their order. Plain training has one.
std::vector<PhaseWork> phases_of(const Workload& workload);

/// Null where no phase is of that model.
const PhaseWork* phase_of(Role role, const std::vector<PhaseWork>& phases);

}  // namespace rehearse
