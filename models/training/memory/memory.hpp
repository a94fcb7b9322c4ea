#pragma once

#include <optional>

#include "models/schedule/in_flight.hpp"
#include "models/training/cost/stages.hpp"
#include "models/training/memory/memory_report.hpp"

namespace rehearse {

/// With this sharding, no stage split or recomputation of the job's degrees leaves its fullest
/// device less than this of weights, gradients and optimizer state.
Table<MemoryPart, Bytes> least_state(Job job, const Footprint& model, Sharding sharding);

/// The user's headroom takes the place of the error.
bool leaves_margin(const Job& job, const Occupancy& memory, Bytes error);
/// A host also runs the loaders, and rounds pinned blocks up. Tables are counted to the byte.
bool leaves_host_margin(const Job& job, const Occupancy& host, Bytes tables = {});

class MemoryModel {
 public:
  MemoryModel(const SoftwareStack& stack, bool on_tpu, const Coefficients& coefficients);

  /// `largest_server_share` is the part of the parameters on the fullest parameter server. The
  /// report is whole only if it is no worse than `worst`.
  [[nodiscard]] MemoryReport report(const Job& job, const LayerCosts& costs,
                                    const std::vector<Chunk>& chunks, double largest_server_share,
                                    Fit worst) const;

 private:
  void add_activations(const Job& job, const LayerCosts& costs, const std::vector<Chunk>& chunks,
                       const InFlight& passes, const Footprint& held, MemoryReport& stage) const;
  void add_overheads(const Job& job, const Machine& machine, const Footprint& held, Bytes exchanged,
                     MemoryReport& stage) const;

  double activation_factor_;
  Bytes per_logit_;
  Table<DeviceKind, double> slack_;
  Table<DeviceKind, Bytes> runtime_;
  /// On PCIe, and on faster links.
  std::array<Bytes, 2> communicator_;
  double cache_;
  double live_exchanges_;
  double cached_exchanges_;
  double fp8_copies_;
  double pinned_;
};

}  // namespace rehearse
