#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tools/interop/targets.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {

/// What is left for the user to write, from the least on.
enum class OwnCode : std::uint8_t {
  none,
  /// An export sets the strategy up, but the model has to be written for it.
  model,
  /// Only a launcher can be exported.
  program,
  /// Any strategy, whether or not a framework has it.
  framework
};

/// A workload as one export would run it.
struct Software {
  std::shared_ptr<const Workload> workload;
  /// Absent for a program of the user's own.
  std::optional<Target> target{};
  /// Nobody asked for it, so that it is offered only where people usually turn to it.
  bool is_unasked = false;

  /// Whether it trains the model on such devices at all.
  [[nodiscard]] bool runs_on(const std::shared_ptr<const Cluster>& cluster,
                             const Scenario& scenario, const Catalog& catalog) const;
  [[nodiscard]] bool takes(const Job& job, const Scenario& scenario, const Catalog& catalog) const;
  /// The strategies that it has on that kind of device; null for any.
  [[nodiscard]] const Framework* support_on(DeviceKind kind) const;
  /// Whether the scenario's job would run in it anyway.
  [[nodiscard]] bool is_usual_for(const Workload& given, DeviceKind kind) const;
};

/// All that competes for a scenario or, with a target that is no launcher, that one.
std::vector<Software> software_for(const Scenario& scenario, OwnCode own_code,
                                   std::optional<Target> target);

/// What a job's code needs on other hardware than NVIDIA's GPUs in x86 hosts.
enum class Port : std::uint8_t { none, xla, rocm, arm, cpu };
constexpr auto names_of(Port /*tag*/) { return spelled("none", "xla", "rocm", "arm", "cpu"); }
/// Unless the workload names its framework, it is taken to be in PyTorch.
Port port_to(const Cluster& cluster, const Workload& workload);

}  // namespace rehearse
