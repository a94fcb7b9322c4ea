#pragma once

#include "tools/io/document/document.hpp"

namespace rehearse {

/// How well the projections stand for the modules. `near` leaves out a few small adapters, or adds
/// some. `far` would change time or memory by much.
enum class TargetMatch : std::uint8_t { exact, near, far };

struct LoraTargets {
  /// As `finetune.targets` takes them; empty for its default.
  std::vector<std::string> projections;
  TargetMatch match = TargetMatch::exact;
};

/// PEFT's `target_modules`: the ends of module names, or one regular expression for whole names.
LoraTargets lora_targets_of(const Node& modules);

}  // namespace rehearse
