#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/names.hpp"
#include "sim/units.hpp"

namespace rehearse {

/// One `machineSpec` that Vertex AI training accepts.
struct VmShape {
  std::string machine_type;
  /// Empty for a CPU machine, and for a TPU that is sized by its topology.
  std::string accelerator_type;
  Count accelerator_count = 0;
  std::string topology;

  /// What the catalog calls it, or would; empty for a TPU.
  std::string name;
  /// The catalog machine to scale it from, and for attached GPUs the one that has them.
  std::string host_like;
  std::string gpus_like;
  /// Zero and absent where the machine comes with its accelerators.
  Count vcpus = 0;
  std::optional<BytesPerSecond> egress;

  /// The catalog's name for a TPU's chip.
  std::string chip;
  Count chips = 0;

  /// The default quotas, where they are published.
  std::optional<Count> device_quota;
  std::optional<Count> vcpu_quota;
  std::string support_ended;
  /// Empty where the default will do.
  std::string boot_disk;
  bool needs_reservation = false;
  bool flex_start = false;
  bool spot = true;
  bool tensorflow = true;

  [[nodiscard]] bool is_tpu() const { return chips > 0; }
  [[nodiscard]] Count gpus() const { return is_tpu() ? 0 : accelerator_count; }
  /// Such as `n1`: machines of a series share a quota.
  [[nodiscard]] std::string series() const {
    return machine_type.substr(0, machine_type.find('-'));
  }
};

/// `configs/platforms/vertex.yaml`, with every shape spelled out.
struct VertexRules {
  Seconds default_timeout;
  Seconds flex_start_timeout;
  Count most_name_length = 0;
  Count most_variables = 0;
  Count least_disk_gb = 0;
  Count most_disk_gb = 0;
  /// Without their tags.
  std::vector<std::string> reduction_images;
  std::vector<std::string> unused_types;
  std::vector<VmShape> shapes;
};

const VertexRules& vertex_rules();

}  // namespace rehearse
