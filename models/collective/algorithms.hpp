#pragma once

#include <span>
#include <vector>

#include "models/coefficients.hpp"
#include "models/collective/group.hpp"
#include "models/collective/operation.hpp"

namespace rehearse {

struct TransferOptions {
  Algorithm pinned = Algorithm::automatic;
  /// The part of the gradients that each parameter server holds.
  std::vector<double> server_shares{};
  /// What a parameter server can unpack, and pack, of remote calls; zero for no limit.
  BytesPerSecond call_rate{};
  /// In a training step, as with `NCCL_ALGO`, gathers and exchanges keep their usual algorithm.
  bool pins_all_reduce_only = false;
  /// Reducers that are all reached alike are loaded alike, so that the first can stand for them.
  bool folds_reducers = false;
  /// For a picture, which shows links that are folded away.
  bool keeps_places = false;
};

/// Whether the cluster has the hardware that an algorithm needs.
bool can_run(Algorithm algorithm, const Cluster& cluster);

/// The algorithms that the library would choose among, the preferred first: the pinned one where
/// it can carry the operation.
std::vector<Algorithm> algorithms_for(Operation operation, const TransferOptions& options,
                                      std::span<const Group> groups, const Network& network);

/// Reports the links that one pass crosses, and returns its latencies. Phases
/// stream into one another, so that they load their links at the same time.
Latency add_traffic(Operation operation, Algorithm algorithm, const Group& group,
                    const Network& network, const TransferOptions& options,
                    const Coefficients& coefficients, Traffic& traffic);

}  // namespace rehearse
