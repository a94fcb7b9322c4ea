#pragma once

#include "tools/interop/launch/imported.hpp"
#include "tools/interop/shell/flags.hpp"

namespace rehearse {

/// Megatron's arguments, from a script or from the table in a log.
struct MegatronCommand {
  Flags flags{};
  /// Where a missing flag is blamed.
  Location at;
  bool is_bert = false;
};

/// `job` has what is known of the launch.
Imported megatron_job(MegatronCommand command, Imported job, const Catalog& catalog);

}  // namespace rehearse
