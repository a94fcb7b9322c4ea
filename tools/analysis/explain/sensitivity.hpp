#pragma once

#include "models/training/result.hpp"
#include "tools/analysis/predict/context.hpp"
#include "tools/io/what_if/change.hpp"

namespace rehearse {

/// What can hold a step back. Those up to `devices` are resources that a sensitivity adds to.
enum class Limit : std::uint8_t {
  arithmetic,
  memory_bandwidth,
  interconnect,
  nic,
  uplinks,
  site_link,
  drawn_links,
  host_link,
  servers,
  storage,
  host_cores,
  straggler,
  degraded_link,
  devices,
  latency,
  micro_batches,
  uneven_stages,
  launches,
  small_kernels,
  memory,
  longest_response,
  weight_sync,
  rewards
};
constexpr auto names_of(Limit /*tag*/) {
  return spelled("arithmetic", "memory_bandwidth", "interconnect", "nic", "uplinks", "site_link",
                 "drawn_links", "host_link", "servers", "storage", "host_cores", "straggler",
                 "degraded_link", "devices", "latency", "micro_batches", "uneven_stages",
                 "launches", "small_kernels", "memory", "longest_response", "weight_sync",
                 "rewards");
}

/// A job with one thing changed.
struct Trial {
  /// Words for a resource, which no scenario need be able to state; else the text of a `Change`.
  std::string change;
  /// Absent for a change of strategy.
  std::optional<Limit> resource;
  Job job;
  /// It moves layers off the slowest stage.
  bool rebalances = false;
  std::optional<Limit> second_resource{};
};

/// Each resource that the job has, doubled, and each kind of fault, healed.
std::vector<Trial> resource_trials(const Job& job);
/// Pairs of resources that lie in series, doubled together. `resource` is the first of the two.
std::vector<Trial> paired_trials(const Job& job);
/// The strategies that are one step away from the job that a scenario describes.
std::vector<Change> nearby_strategies(const Scenario& scenario, const Job& job,
                                      const Coefficients& coefficients);

/// A change, simulated.
struct Sensitivity {
  std::string change;
  std::optional<Limit> resource;
  /// The share of the time of each sample that it saves; negative where it slows the job.
  double gain = 0;
  /// As safely as the job itself.
  bool fits = true;
  /// It is faster for each sample, but with another batch.
  bool changes_training = false;
  bool rebalances = false;
  /// False where it needs something more that the scenario's framework cannot do.
  bool supported = true;
  std::optional<Limit> second_resource{};
};

/// Those of the trials that are legal, with the largest gain first.
std::vector<Sensitivity> sensitivities_of(const Result& base, const std::vector<Trial>& trials,
                                          const Context& context);

}  // namespace rehearse
