#pragma once

#include <vector>

#include "models/collective/algorithms.hpp"
#include "sim/folding.hpp"

namespace rehearse {

/// A symmetry of plan and network: turning every run of `span` devices by `shift` changes nothing.
/// Only the first `shift` devices of each run are then looked at.
struct Period {
  Count shift;
  Count span;

  [[nodiscard]] Count copies() const { return span / shift; }
  [[nodiscard]] Count listed(Count devices) const { return devices / copies(); }
  [[nodiscard]] Count index_of(Count device) const {
    return shift == span ? device : device / span * shift + device % shift;
  }
  [[nodiscard]] Count device_at(Count index) const { return index / shift * span + index % shift; }
};

/// The most devices of a period, each of which is listed with its links: about 1.4 GiB.
inline constexpr Count kMostListedDevices = Count{1} << 18U;

/// All the communicators of one purpose, such as every tensor-parallel group.
struct ProcessGroups {
  std::vector<Operation> operations;
  std::vector<Group> groups;
  /// Groups are pairs, and a device may be the first of one and the second of another.
  bool directed = false;
  /// The groups of a team move in lockstep, as one task. Empty where each group moves alone.
  std::vector<std::vector<std::size_t>> teams{};
};

/// One algorithm for one operation, on one kind of group.
struct Method {
  std::size_t kind;
  Operation operation;
  Algorithm algorithm;
};

/// The load that every method of every group puts on every link, before any folding.
struct LinkLoads {
  /// Members are the listed devices, and a load's pattern is an index into `methods`.
  sim::Structure structure;
  std::vector<Link> links;
  std::vector<Method> methods;
  /// For each group: its kind, and each method's latency.
  std::vector<std::size_t> kind_of_group;
  std::vector<std::vector<Latency>> latencies;
};

LinkLoads link_loads_of(const Network& network, Period period,
                        const std::vector<ProcessGroups>& process_groups,
                        const TransferOptions& options, const Coefficients& coefficients);

}  // namespace rehearse
