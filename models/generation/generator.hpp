#pragma once

#include <tuple>

#include "models/generation/engine.hpp"
#include "models/memo.hpp"

namespace rehearse {

/// The generation of one step's responses.
struct Rollout {
  /// With its degrees and its memory settled.
  EngineStrategy strategy;
  Seconds time;
  /// On each device. Where the engine fits its share, the three add up to that.
  Bytes weights;
  Bytes workspace;
  Bytes cache;
  bool fits = true;
  /// Of one engine.
  double sequences = 0;
  double preemptions = 0;
  /// The time of a token when only the longest response is left.
  Seconds last_token{};
};

/// The most sequences that one engine runs at once.
Count max_sequences_of(const Job& job);

/// Chooses and times the engines of one workload, on any cluster of one kind of device. All calls
/// are safe from several threads.
class Generator {
 public:
  /// The coefficients must outlive it.
  Generator(const Workload& workload, const Coefficients& coefficients, double slowdown);

  /// The fastest whose share of memory is at most `room`, or else the one that needs least. No
  /// rollout is faster than that with the `most` room.
  [[nodiscard]] const Rollout& rollout(const Job& job, double room, double most) const;
  /// What it would save if all responses had the mean length.
  [[nodiscard]] Seconds tail_of(const Rollout& rollout, const Job& job) const;

 private:
  /// All that an engine sees of a machine beside its devices.
  using Links = std::tuple<InterconnectKind, BytesPerSecond, bool, Count, Count, Count,
                           BytesPerSecond, Transport>;

  static Links links_of(const Cluster& cluster, Count devices);
  [[nodiscard]] const Engine& engine(const Job& job, EngineDegrees degrees) const;
  [[nodiscard]] std::vector<EngineDegrees> degrees_to_try(const Job& job, double most) const;
  [[nodiscard]] Drained drained(const Job& job, EngineDegrees degrees, Bytes cache,
                                const ResponseLengths& lengths) const;
  [[nodiscard]] Rollout rollout_with(const Job& job, EngineDegrees degrees, double room,
                                     double most) const;

  const Coefficients& coefficients_;
  double slowdown_;
  ResponseLengths lengths_;
  mutable Memo<std::pair<EngineDegrees, Links>, Engine> engines_;
  mutable Memo<std::tuple<const Engine*, bool, Count, Count, Count, Bytes>, Drained> drains_;
  mutable Memo<std::tuple<EngineStrategy, Count, double, double, Links>, Rollout> rollouts_;
};

}  // namespace rehearse
